use super::{Aabb, Plane, Side};
use glam::{Affine3, Mat4, Vec3};

/// The planes of a frustum that a box may still cross.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlaneMask(u8);

impl PlaneMask {
    /// Whether no plane is left, so that the box is wholly inside.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// How many planes are left.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The planes that are left, as indices into [`Frustum::planes`].
    #[inline]
    pub fn indices(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let index = (self.0 != 0).then(|| self.0.trailing_zeros() as usize);
            self.0 &= self.0.wrapping_sub(1);
            index
        })
    }
}

/// What a camera sees: six planes that face inward, or five with an infinite far plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    planes: [Plane; 6],
    count: usize,
}

impl Frustum {
    /// It has no planes, and so excludes nothing.
    pub const EVERYTHING: Self = Self { planes: [Plane { normal: Vec3::ZERO, offset: 0.0 }; 6], count: 0 };

    /// Reads the planes from a view-projection matrix (Gribb and Hartmann, 2001).
    /// Clip depth runs from 0 to 1, in either direction. A matrix that is singular or not finite gives no planes.
    pub fn from_matrix(clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = std::array::from_fn(|row| clip_from_world.row(row));
        let mut frustum = Self::EVERYTHING;
        if !clip_from_world.as_dmat4().determinant().is_normal() {
            return frustum;
        }
        for row in [w + x, w - x, w - z, w + y, w - y, z] {
            // A plane at infinity has no normal.
            let row = row / row.truncate().length();
            if row.is_finite() {
                frustum.planes[frustum.count] = Plane { normal: row.truncate(), offset: row.w };
                frustum.count += 1;
            }
        }
        frustum
    }

    /// [`from_matrix`](Self::from_matrix) for four plain columns.
    pub fn from_array(clip_from_world: [[f32; 4]; 4]) -> Self {
        Self::from_matrix(Mat4::from_cols_array_2d(&clip_from_world))
    }

    /// The same frustum, moved by `step`.
    #[must_use]
    pub fn translated(mut self, step: Vec3) -> Self {
        for plane in &mut self.planes {
            plane.offset -= plane.normal.dot(step);
        }
        self
    }

    /// The same frustum in a mesh's own space. A plane goes there by the transpose of the mesh's matrix, so the
    /// single-point test then works on the mesh's own boxes. Normals lose their unit length.
    pub(crate) fn in_mesh_space(mut self, world_from_mesh: &Affine3) -> Self {
        for plane in &mut self.planes {
            let offset = plane.distance(world_from_mesh.translation);
            *plane = Plane { normal: world_from_mesh.matrix3.transpose() * plane.normal, offset };
        }
        self
    }

    /// The planes, with normals of unit length.
    pub fn planes(&self) -> &[Plane] {
        &self.planes[..self.count]
    }

    /// The mask with which a walk starts.
    pub fn all_planes(&self) -> PlaneMask {
        PlaneMask((1 << self.count) - 1)
    }

    /// Whether some plane has the whole box behind it.
    pub fn excludes(&self, bounds: &Aabb) -> bool {
        self.planes().iter().any(|plane| plane.excludes(bounds))
    }

    /// Tests the box against the planes in `mask`, and adds their number to `tests`.
    /// Gives `None` for a box outside, or else the planes that its children still need.
    #[inline]
    pub fn classify(&self, bounds: &Aabb, mask: PlaneMask, tests: &mut usize) -> Option<PlaneMask> {
        let mut left = mask;
        for index in mask.indices() {
            *tests += 1;
            match self.planes[index].classify(bounds) {
                Side::Behind => return None,
                Side::InFront => left.0 &= !(1 << index),
                Side::Across => {}
            }
        }
        Some(left)
    }

    /// How far `point` is behind the plane that it is furthest behind: negative inside.
    pub fn distance_outside(&self, point: Vec3) -> f32 {
        self.planes().iter().map(|plane| -plane.distance(point)).fold(f32::NEG_INFINITY, f32::max)
    }
}
