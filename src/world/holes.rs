//! The holes of cut-outs, kept on the CPU so that a click goes through them.

use crate::geometry::Triangle;
use crate::level::{Geometry, Map, Material, Texture, Transparency, Wrap};
use glam::{UVec2, Vec2, Vec3};
use std::collections::HashMap;

pub(super) struct Holes {
    /// By texture.
    masks: HashMap<usize, Mask>,
    /// The vertices of cut-outs in rising order, and their UVs.
    vertices: Vec<u32>,
    uvs: Vec<Vec2>,
}

/// A bit for each texel that is drawn.
struct Mask {
    size: UVec2,
    bits: Vec<u8>,
}

impl Holes {
    pub fn new(geometry: &Geometry, materials: &[Material], textures: &[Texture]) -> Self {
        let (mut masks, mut is_used) = (HashMap::new(), vec![false; geometry.positions.len()]);
        for (part, triangles) in geometry.part_ranges() {
            let Some(Map { texture, .. }) = mask_of(&materials[part.material as usize]) else { continue };
            masks.entry(texture).or_insert_with(|| Mask::new(&textures[texture]));
            geometry.triangles[triangles].as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
        }
        let vertices: Vec<u32> = (0..).zip(is_used).filter_map(|(vertex, is_used)| is_used.then_some(vertex)).collect();
        let uvs = vertices.iter().map(|&vertex| geometry.attributes[vertex as usize].uv).collect();
        Self { masks, vertices, uvs }
    }

    /// Whether a material is cut away at a point of one of its triangles.
    pub fn has_hole(&self, material: &Material, indices: [u32; 3], Triangle([a, b, c]): Triangle, point: Vec3) -> bool {
        let Some(map) = mask_of(material) else { return false };
        let uvs = indices.map(|vertex| self.uvs[self.vertices.partition_point(|&other| other < vertex)]);
        let [u, v, w] = [[b, c], [c, a], [a, b]].map(|[from, to]| (from - point).cross(to - point).length());
        let uv = (uvs[0] * u + uvs[1] * v + uvs[2] * w) / (u + v + w) * map.scale + map.offset;
        let Mask { size, bits } = &self.masks[&map.texture];
        let place = Vec2::new(wrapped(uv.x, map.wrap[0]), 1.0 - wrapped(uv.y, map.wrap[1]));
        let texel = (place * size.as_vec2()).as_uvec2().min(size - 1);
        let index = (texel.y * size.x + texel.x) as usize;
        bits[index / 8] >> (index % 8) & 1 == 0
    }
}

impl Mask {
    fn new(texture: &Texture) -> Self {
        let byte = |texels: &[u8]| texels.iter().rev().fold(0, |bits, texel| bits << 1 | texel >> 7);
        Self { size: texture.size, bits: texture.mips[0].chunks(8).map(byte).collect() }
    }
}

fn mask_of(material: &Material) -> Option<Map> {
    material.look.mask.filter(|_| material.look.transparency == Transparency::CutOut)
}

fn wrapped(at: f32, wrap: Wrap) -> f32 {
    match wrap {
        Wrap::Repeat => at.rem_euclid(1.0),
        Wrap::Clamp => at.clamp(0.0, 1.0),
        Wrap::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
    }
}
