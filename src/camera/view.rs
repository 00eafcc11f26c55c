use super::Pose;
use crate::geometry::{Frustum, Ray};
use glam::{Mat3, Mat4, UVec2, Vec2, Vec3};

/// A perspective projection with no far plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The vertical field of view, in radians.
    pub fov: f32,
    /// The distance of the near plane.
    pub near: f32,
    /// The picture's size in pixels.
    pub size: UVec2,
}

/// A perspective camera, ready to cull with.
///
/// Its matrix takes positions relative to the eye, which keeps a picture steady far from the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    eye: Vec3,
    clip_from_relative: Mat4,
    near: f32,
    size: UVec2,
}

impl View {
    /// The view from a pose. Depth is reversed: 1 at the near plane and 0 at infinity.
    pub fn new(pose: &Pose, lens: &Lens) -> Self {
        let aspect = lens.size.x as f32 / lens.size.y as f32;
        let projection = glam::camera::rh::proj::directx::perspective_infinite_reverse(lens.fov, aspect, lens.near);
        let clip_from_relative = projection * Mat4::from_quat(pose.rotation().inverse());
        Self { eye: pose.eye, clip_from_relative, near: lens.near, size: lens.size }
    }

    /// The view of a game's own camera: a rigid `view_from_world`, and a perspective projection with
    /// +Y up whose depth runs from 0 to 1 in either direction.
    pub fn from_matrices(view_from_world: Mat4, clip_from_view: Mat4, size: UVec2) -> Self {
        let view_from_clip = clip_from_view.inverse();
        let [start, end] = [0.0, 1.0].map(|depth| view_from_clip.project_point3(Vec3::Z * depth).z.abs());
        Self {
            eye: view_from_world.inverse().transform_point3(Vec3::ZERO),
            clip_from_relative: clip_from_view * Mat4::from_mat3(Mat3::from_mat4(view_from_world)),
            near: start.min(end),
            size,
        }
    }

    /// Where the camera is.
    pub fn eye(&self) -> Vec3 {
        self.eye
    }

    /// The direction of view, of unit length.
    pub fn forward(&self) -> Vec3 {
        self.clip_from_relative.row(3).truncate()
    }

    /// Takes `position - eye` to clip space.
    pub fn clip_from_relative(&self) -> Mat4 {
        self.clip_from_relative
    }

    /// The distance of the near plane.
    pub fn near(&self) -> f32 {
        self.near
    }

    /// The picture's size in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The pixels that one unit covers at a distance of one unit.
    pub fn focal_length(&self) -> f32 {
        self.clip_from_relative.row(1).truncate().length() * self.size.y as f32 / 2.0
    }

    /// The planes round what the camera sees.
    pub fn frustum(&self) -> Frustum {
        Frustum::from_matrix(self.clip_from_relative).translated(self.eye)
    }

    /// The ray through a point of the picture, in pixels from its top left. Its direction has unit length.
    pub fn ray_through(&self, pixel: Vec2) -> Ray {
        let clip = (pixel / self.size.as_vec2() * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        let [x, y, w] = [0, 1, 3].map(|row| self.clip_from_relative.row(row).truncate());
        let direction = Mat3::from_cols(x, y, w).transpose().inverse() * clip.extend(1.0);
        Ray { origin: self.eye, direction: direction.normalize() }
    }
}
