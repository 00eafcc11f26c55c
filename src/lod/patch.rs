//! A small mesh with vertices of its own, as it is passed up a tree and simplified on the way.

use crate::geometry::Triangle;
use crate::level::Attributes;
use glam::Vec3;
use std::ops::Range;

/// The first and last leaf, of all the trees, that have a corner at one position.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Users {
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub attributes: Attributes,
    pub users: Users,
}

impl Vertex {
    /// Whether a triangle outside these leaves touches it. Moving it would then open a crack.
    pub fn is_shared_beyond(&self, leaves: &Range<u32>) -> bool {
        self.users.first < leaves.start || self.users.last >= leaves.end
    }
}

#[derive(Default)]
pub(super) struct Patch {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    /// How far it is from the exact surface, in the level's unit.
    pub error: f32,
}

impl Patch {
    pub fn append(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.vertices);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
        self.error = self.error.max(other.error);
    }

    /// Merges equal vertices, drops unused ones, and puts the rest in their order of use.
    pub fn weld(&mut self) {
        let (count, numbers) = meshopt::generate_vertex_remap(&self.vertices, Some(self.triangles.as_flattened()));
        let mut welded = vec![bytemuck::Zeroable::zeroed(); count];
        for (&vertex, &number) in self.vertices.iter().zip(&numbers).filter(|&(_, &number)| number != u32::MAX) {
            welded[number as usize] = vertex;
        }
        self.vertices = welded;
        self.triangles.as_flattened_mut().iter_mut().for_each(|index| *index = numbers[*index as usize]);
    }

    pub fn corners(&self, triangle: &[u32; 3]) -> [&Vertex; 3] {
        triangle.map(|index| &self.vertices[index as usize])
    }

    pub fn area(&self) -> f32 {
        self.triangles.iter().map(|triangle| self.area_of(triangle)).sum()
    }

    pub fn area_of(&self, triangle: &[u32; 3]) -> f32 {
        Triangle(self.corners(triangle).map(|corner| corner.position)).scaled_normal().length() / 2.0
    }
}

/// Vertices that start with their position, as meshopt takes them.
pub(super) fn positions_of<T: bytemuck::Pod>(vertices: &[T]) -> meshopt::VertexDataAdapter<'_> {
    meshopt::VertexDataAdapter::new(bytemuck::cast_slice(vertices), size_of::<T>(), 0)
        .expect("a slice holds whole vertices")
}
