//! Where a material's triangles lie on its textures.

use crate::level::{Geometry, Map, Texture};
use glam::Vec2;
use std::ops::Range;

/// One material's triangles.
#[derive(Clone)]
pub(super) struct Faces<'a> {
    geometry: &'a Geometry,
    runs: Vec<Range<usize>>,
}

impl<'a> Faces<'a> {
    pub fn by_material(geometry: &'a Geometry, materials: usize) -> Vec<Self> {
        let mut faces = vec![Self { geometry, runs: Vec::new() }; materials];
        geometry.part_ranges().for_each(|(part, triangles)| faces[part.material as usize].runs.push(triangles));
        faces
    }

    pub fn count(&self) -> usize {
        self.runs.iter().map(Range::len).sum()
    }

    /// The least and greatest texel coordinates of each triangle, with y pointing down.
    pub fn rectangles(&self, map: &Map, texture: &Texture, stride: usize) -> impl Iterator<Item = [Vec2; 2]> {
        self.runs.iter().cloned().flatten().step_by(stride).map(move |triangle| {
            let [a, b, c] = self.geometry.triangles[triangle].map(|vertex| {
                let uv = self.geometry.attributes[vertex as usize].uv * map.scale + map.offset;
                Vec2::new(uv.x, 1.0 - uv.y) * texture.size.as_vec2()
            });
            [a.min(b).min(c), a.max(b).max(c)]
        })
    }
}
