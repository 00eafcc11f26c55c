//! What a world takes from a level's materials and textures before their pixels are freed: the groups that are drawn
//! together, the masks of cut-outs, and inset UVs for pixel art.

use super::cache::Digester;
use crate::level::{Geometry, Look, Map, Material, Texture, Transparency, Wrap};
use crate::slim::{SlimSort, par_map};
use crate::tree::PlacedMesh;
use crate::visibility::Surface;
use glam::{UVec2, Vec2, Vec3};
use std::collections::{BTreeMap, HashMap};

/// The weights of linear red, green and blue in luminance.
pub const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);
/// The viewer loads vertex colours as square roots: [`LoadOptions::color_gamma`](crate::level::LoadOptions).
pub const COLOR_GAMMA: u8 = 2;
/// In a level of up to this many materials, each has its own tree, since so few draw calls cost next to nothing. In a
/// level of more, materials that look alike share one.
const MAX_SEPARATE_MATERIALS: usize = 256;
/// The share of a pixel-art tile that is trimmed from each edge. It is enough for a tile of two pixels or more.
const INSET: f32 = 1.0 / 512.0;
const MAX_INSET_TEXELS: f32 = 1.0 / 16.0;

/// Materials that look the same, and so share one tree and one bind group.
#[derive(Clone, Debug)]
pub struct MaterialGroup {
    pub look: Look,
    /// Indices into the level's materials.
    pub members: Vec<usize>,
    /// Every placement's, and the part of those that is in instanced meshes.
    pub triangles: usize,
    pub instanced_triangles: usize,
}

impl MaterialGroup {
    pub fn surface(&self) -> Surface {
        match self.look.transparency {
            Transparency::Solid => Surface::Solid,
            Transparency::CutOut => Surface::CutOut,
            Transparency::Blended => Surface::Blended,
        }
    }
}

/// Makes the groups, solid ones first, and turns each triangle's material into its group.
pub(super) fn assign_groups(materials: &[Material], meshes: &mut [Geometry]) -> Vec<MaterialGroup> {
    let mut order: Vec<usize> = (0..materials.len()).collect();
    order.slim_sort_by_key(|&material| materials[material].look.transparency);

    let (mut groups, mut group_of) = (Vec::new(), vec![0; materials.len()]);
    let mut by_look = HashMap::new();
    for material in order {
        let look = &materials[material].look;
        let shared =
            (materials.len() > MAX_SEPARATE_MATERIALS).then(|| *by_look.entry(look.key()).or_insert(groups.len()));
        let group = shared.unwrap_or(groups.len());
        if group == groups.len() {
            groups.push(MaterialGroup {
                look: look.clone(),
                members: Vec::new(),
                triangles: 0,
                instanced_triangles: 0,
            });
        }
        groups[group].members.push(material);
        group_of[material] = group as u32;
    }
    let chunks = meshes.iter_mut().flat_map(|mesh| mesh.materials.chunks_mut(1 << 16));
    par_map(chunks, |chunk| chunk.iter_mut().for_each(|id| *id = group_of[*id as usize]));
    groups
}

/// Where cut-outs have holes. It is kept on the CPU so that a click or a ray of light can go through them.
pub(super) struct CutOutMasks {
    /// By the index of their texture.
    masks: BTreeMap<usize, TexelMask>,
    /// For each mesh that is stored.
    meshes: Vec<CutOutVertices>,
}

/// The vertices of a mesh's cut-outs in rising order, and their UVs.
struct CutOutVertices {
    vertices: Vec<u32>,
    uvs: Vec<Vec2>,
}

/// A bit for each texel that is drawn.
struct TexelMask {
    size: UVec2,
    bits: Vec<u8>,
}

impl CutOutMasks {
    pub fn new(meshes: &[Geometry], materials: &[Material], textures: &[Texture]) -> Self {
        let mut masks = BTreeMap::new();
        let meshes = meshes.iter().map(|geometry| {
            let mut is_used = vec![false; geometry.positions.len()];
            for (part, triangles) in geometry.part_ranges() {
                let Some(Map { texture, .. }) = mask_of(&materials[part.material as usize]) else { continue };
                masks.entry(texture).or_insert_with(|| TexelMask::new(&textures[texture]));
                geometry.triangles[triangles].as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
            }
            let vertices: Vec<u32> =
                (0..).zip(is_used).filter_map(|(vertex, is_used)| is_used.then_some(vertex)).collect();
            let uvs = vertices.iter().map(|&vertex| geometry.attributes[vertex as usize].uv).collect();
            CutOutVertices { vertices, uvs }
        });
        Self { meshes: meshes.collect(), masks }
    }

    pub fn add_to(&self, digester: Digester) -> Digester {
        let digester = self.masks.values().fold(digester, |digester, mask| digester.array(&mask.bits));
        self.meshes.iter().fold(digester, |digester, mesh| digester.array(&mesh.uvs))
    }

    /// Whether a material is cut away at a point of one of its triangles, which is given in the order of the trees.
    pub fn has_hole(&self, material: &Material, placed: PlacedMesh, triangle: u32, point: Vec3) -> bool {
        let Some(map) = mask_of(material) else { return false };
        let CutOutVertices { vertices, uvs } = &self.meshes[placed.placement.mesh() as usize % self.meshes.len()];
        let indices = placed.mesh.forest.triangles()[triangle as usize];
        let uvs = indices.map(|vertex| uvs[vertices.partition_point(|&other| other < vertex)]);
        let [a, b, c] =
            indices.map(|vertex| placed.placement.transform().transform_point3(placed.mesh.positions[vertex as usize]));
        let [u, v, w] = [[b, c], [c, a], [a, b]].map(|[from, to]| (from - point).cross(to - point).length());
        let uv = (uvs[0] * u + uvs[1] * v + uvs[2] * w) / (u + v + w) * map.scale + map.offset;
        let TexelMask { size, bits } = &self.masks[&map.texture];
        let texel = (place_on(&map, uv) * size.as_vec2()).as_uvec2().min(size - 1);
        let index = (texel.y * size.x + texel.x) as usize;
        bits[index / 8] >> (index % 8) & 1 == 0
    }
}

impl TexelMask {
    fn new(texture: &Texture) -> Self {
        let byte = |texels: &[u8]| texels.iter().rev().fold(0, |bits, texel| bits << 1 | texel >> 7);
        Self { size: texture.size, bits: texture.mips[0].chunks(8).map(byte).collect() }
    }
}

fn mask_of(material: &Material) -> Option<Map> {
    material.look.mask.filter(|_| material.look.transparency == Transparency::CutOut)
}

/// Where on its texture a map shows a UV, from 0 to 1 and from the top left.
pub(super) fn place_on(map: &Map, uv: Vec2) -> Vec2 {
    Vec2::new(wrapped(uv.x, map.wrap[0]), 1.0 - wrapped(uv.y, map.wrap[1]))
}

fn wrapped(at: f32, wrap: Wrap) -> f32 {
    match wrap {
        Wrap::Repeat => at - at.floor(),
        Wrap::Clamp => at.clamp(0.0, 1.0),
        Wrap::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
    }
}

/// Keeps the tiles of a pixel-art atlas apart, by moving each corner's UV slightly toward the middle of its tile.
///
/// A GPU rounds vertices to 1/256 of a pixel, so a pixel on a face's edge can lie that far outside it. With no
/// filtering, it would then show the next tile at full strength.
pub(super) fn inset_tiles(geometry: &mut Geometry, materials: &[Material], textures: &[Texture]) {
    let most_inset = |material: &Material| {
        let map = material.look.color_map.filter(|map| textures[map.texture].crisp_mips.is_some())?;
        Some(MAX_INSET_TEXELS / (textures[map.texture].size.as_vec2() * map.scale.abs()))
    };
    let most_insets: Vec<Option<Vec2>> = materials.iter().map(most_inset).collect();
    if most_insets.iter().all(Option::is_none) {
        return;
    }
    let mut is_moved = vec![false; geometry.attributes.len()];
    for (triangle, &material) in geometry.triangles.iter().zip(&geometry.materials) {
        let Some(most) = most_insets[material as usize] else { continue };
        let [a, b, c] = triangle.map(|vertex| geometry.attributes[vertex as usize].uv);
        let middle = (a.min(b).min(c) + a.max(b).max(c)) / 2.0;
        for vertex in triangle.map(|vertex| vertex as usize) {
            if !std::mem::replace(&mut is_moved[vertex], true) {
                let uv = &mut geometry.attributes[vertex].uv;
                *uv += ((middle - *uv) * 2.0 * INSET).max(-most).min(most);
            }
        }
    }
}
