//! Things that move and hide: doors, vehicles, lifts.

use crate::geometry::Aabb;
use glam::{Mat4, Vec3};

/// A solid mesh with a matrix of its own, for [`Culler::cull_with_occluders`](super::Culler::cull_with_occluders).
///
/// It must cover no more than what is really drawn. Make it once, and [`move_to`](Self::move_to) each new place.
#[derive(Clone, Debug)]
pub struct Occluder {
    model: Vec<Vec3>,
    world: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    is_mirrored: bool,
    bounds: Aabb,
}

impl Occluder {
    /// Copies the mesh. A triangle whose index is past the positions hides nothing.
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]], world_from_model: Mat4) -> Self {
        let is_whole = |corners: &[u32; 3]| corners.iter().all(|&corner| (corner as usize) < positions.len());
        let mut occluder = Self {
            model: positions.to_vec(),
            world: Vec::new(),
            triangles: triangles.iter().copied().filter(is_whole).collect(),
            is_mirrored: false,
            bounds: Aabb::EMPTY,
        };
        occluder.move_to(world_from_model);
        occluder
    }

    /// [`new`](Self::new) for plain arrays. The matrix is four columns.
    pub fn from_arrays(positions: &[[f32; 3]], triangles: &[[u32; 3]], world_from_model: [[f32; 4]; 4]) -> Self {
        Self::new(bytemuck::cast_slice(positions), triangles, Mat4::from_cols_array_2d(&world_from_model))
    }

    /// Gives it a new matrix, and allocates nothing. As in glTF, a mirrored mesh keeps its outside out.
    pub fn move_to(&mut self, world_from_model: Mat4) {
        self.world.clear();
        self.world.extend(self.model.iter().map(|&position| world_from_model.project_point3(position)));
        self.bounds = Aabb::around(self.world.iter().copied());
        if self.is_mirrored != (world_from_model.determinant() < 0.0) {
            self.is_mirrored = !self.is_mirrored;
            self.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
    }

    /// [`move_to`](Self::move_to) for four plain columns.
    pub fn move_to_array(&mut self, world_from_model: [[f32; 4]; 4]) {
        self.move_to(Mat4::from_cols_array_2d(&world_from_model));
    }

    /// Its box in the world.
    pub fn bounds(&self) -> &Aabb {
        &self.bounds
    }

    pub(super) fn positions(&self) -> &[Vec3] {
        &self.world
    }

    pub(super) fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }
}
