//! A level's triangles and vertices.

use glam::{Vec2, Vec3};
use std::ops::Range;

/// Indexed triangles, in the order of the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Geometry {
    /// Where each vertex is.
    pub positions: Vec<Vec3>,
    /// The rest of each vertex.
    pub attributes: Vec<Attributes>,
    /// Three vertices for each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// Each triangle's index into [`Level::materials`](super::Level::materials).
    pub materials: Vec<u32>,
    /// Which material and object each triangle came from.
    pub parts: Parts,
}

impl Geometry {
    /// The triangles of each part, as ranges.
    pub(crate) fn part_ranges(&self) -> impl Iterator<Item = (&Part, Range<usize>)> {
        let starts = self.parts.runs.iter().map(|part| part.first_triangle as usize);
        let ends = starts.clone().skip(1).chain([self.triangles.len()]);
        self.parts.runs.iter().zip(starts.zip(ends).map(|(start, end)| start..end))
    }
}

/// What a vertex has beside its position, ready for a vertex buffer.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Attributes {
    /// As in the file, with v pointing up.
    pub uv: Vec2,
    /// A unit vector times 127, and a spare byte.
    pub normal: [i8; 4],
    /// Linear red, green and blue, and an opacity that counts in blended materials.
    pub color: [u8; 4],
}

/// The material and object of every triangle, stored once for each run of them.
#[derive(Clone, Debug, Default)]
pub struct Parts {
    pub(crate) runs: Vec<Part>,
    pub(crate) objects: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub first_triangle: u32,
    pub material: u32,
    pub object: u32,
}

impl Parts {
    /// The name of a triangle's object and group, which may be empty.
    pub fn object(&self, triangle: u32) -> &str {
        &self.objects[self.part(triangle).object as usize]
    }

    /// A triangle's index into [`Level::materials`](super::Level::materials).
    pub fn material(&self, triangle: u32) -> u32 {
        self.part(triangle).material
    }

    pub(crate) fn run_of(&self, triangle: u32) -> usize {
        self.runs.partition_point(|part| part.first_triangle <= triangle) - 1
    }

    fn part(&self, triangle: u32) -> &Part {
        &self.runs[self.run_of(triangle)]
    }
}
