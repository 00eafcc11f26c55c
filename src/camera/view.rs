use super::projection::{Analysis, from_opengl};
use super::{ClipDepth, Pose, Projection};
use crate::geometry::{Frustum, Ray};
use glam::{Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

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

/// A camera, ready to cull with.
///
/// Its matrix takes positions relative to the eye, which keeps a picture steady far from the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    eye: Vec3,
    clip_from_relative: Mat4,
    projection: Projection,
    /// Whether the top of the picture has a clip-space y of −1, as in Vulkan.
    is_y_down: bool,
    near: f32,
    size: UVec2,
}

impl View {
    /// The view from a pose. Depth is reversed: 1 at the near plane and 0 at infinity.
    pub fn new(pose: &Pose, lens: &Lens) -> Self {
        let aspect = lens.size.x as f32 / lens.size.y as f32;
        let projection = glam::camera::rh::proj::directx::perspective_infinite_reverse(lens.fov, aspect, lens.near);
        let clip_from_relative = projection * Mat4::from_quat(pose.rotation().inverse());
        let Analysis { projection, .. } = Analysis::of(clip_from_relative, None);
        let projection = if pose.eye.is_finite() { projection } else { Projection::Invalid };
        Self { eye: pose.eye, clip_from_relative, projection, is_y_down: false, near: lens.near, size: lens.size }
    }

    /// The view of a game's own camera, whose depth runs from 0 to 1 in either direction. It may be perspective or
    /// orthographic, right- or left-handed, with +Y up or down. Matrices that make no sense cull nothing.
    ///
    /// Of an orthographic camera's two planes, the one closer to the eye is taken for the near one. Where that may be
    /// wrong, as in a shadow cascade, use [`with_depth`](Self::with_depth).
    pub fn from_matrices(view_from_world: Mat4, clip_from_view: Mat4, size: UVec2) -> Self {
        Self::analysed(view_from_world, clip_from_view, size, None)
    }

    /// Like [`from_matrices`](Self::from_matrices), for a projection whose depth runs from −1 to 1.
    pub fn from_opengl_matrices(view_from_world: Mat4, clip_from_view: Mat4, size: UVec2) -> Self {
        Self::with_depth(view_from_world, clip_from_view, size, ClipDepth::MinusOneToOne)
    }

    /// Like [`from_matrices`](Self::from_matrices), for a projection whose range of depth is stated.
    pub fn with_depth(view_from_world: Mat4, clip_from_view: Mat4, size: UVec2, depth: ClipDepth) -> Self {
        let projection = if depth == ClipDepth::MinusOneToOne { from_opengl(clip_from_view) } else { clip_from_view };
        Self::analysed(view_from_world, projection, size, Some(depth))
    }

    /// [`with_depth`](Self::with_depth) for plain arrays. Each matrix is four columns.
    pub fn from_arrays(
        view_from_world: [[f32; 4]; 4],
        clip_from_view: [[f32; 4]; 4],
        size: [u32; 2],
        depth: ClipDepth,
    ) -> Self {
        let [view, clip] = [view_from_world, clip_from_view].map(|columns| Mat4::from_cols_array_2d(&columns));
        Self::with_depth(view, clip, size.into(), depth)
    }

    fn analysed(view_from_world: Mat4, clip_from_view: Mat4, size: UVec2, depth: Option<ClipDepth>) -> Self {
        let matrix = clip_from_view * Mat4::from_mat3(Mat3::from_mat4(view_from_world));
        // A projection may move the eye too, as one for stereo does.
        let is_perspective = matrix.row(3).truncate() != Vec3::ZERO;
        let shift = if is_perspective { solve([0, 1, 3].map(|row| matrix.row(row)), Vec3::ZERO) } else { Vec3::ZERO };
        let clip_from_relative = matrix * Mat4::from_translation(shift);
        let eye = view_from_world.as_dmat4().inverse().w_axis.truncate().as_vec3() + shift;

        let Analysis { projection, near } = Analysis::of(clip_from_relative, depth);
        let is_affine = view_from_world.row(3).abs_diff_eq(Vec4::W, 1e-5);
        let projection = if is_affine && eye.is_finite() { projection } else { Projection::Invalid };
        Self { eye, clip_from_relative, projection, is_y_down: clip_from_view.y_axis.y < 0.0, near, size }
    }

    /// Where the camera is.
    pub fn eye(&self) -> Vec3 {
        self.eye
    }

    /// The direction of view, of unit length.
    pub fn forward(&self) -> Vec3 {
        let row = self.picture_rows()[2].truncate();
        if row.is_normalized() { row } else { row.normalize_or(Vec3::NEG_Z) }
    }

    /// Takes `position - eye` to clip space, with depth from 0 to 1 in either direction.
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

    /// The pixels that one unit covers at a distance of one unit, or at any distance if the camera is orthographic.
    pub fn focal_length(&self) -> f32 {
        self.clip_from_relative.row(1).truncate().length() * self.size.y as f32 / 2.0
    }

    /// The planes round what the camera sees.
    pub fn frustum(&self) -> Frustum {
        match self.projection {
            Projection::Invalid => Frustum::EVERYTHING,
            _ => Frustum::from_matrix(self.clip_from_relative).translated(self.eye),
        }
    }

    /// The ray through a point of the picture, in pixels from its top left. Its direction has unit length.
    /// It starts at the eye, or on an orthographic camera's near plane.
    pub fn ray_through(&self, pixel: Vec2) -> Ray {
        let clip = (pixel / self.size.as_vec2() * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        let rows = self.picture_rows();
        let towards = |clip: Vec3| solve(rows.map(|row| row.with_w(0.0)), clip).normalize();
        if self.is_orthographic() {
            Ray { origin: self.eye + solve(rows, clip.extend(0.0)), direction: towards(Vec3::Z) }
        } else {
            Ray { origin: self.eye, direction: towards(clip.extend(1.0)) }
        }
    }

    pub(crate) fn projection(&self) -> Projection {
        self.projection
    }

    /// The rows that take a position relative to the eye to x, y and distance, with y up. The distance is clip-space
    /// w, or for an orthographic camera the share of the way from the near plane to the far one.
    pub(crate) fn picture_rows(&self) -> [Vec4; 3] {
        let [x, y, z, w] = std::array::from_fn(|row| self.clip_from_relative.row(row));
        let y = if self.is_y_down { -y } else { y };
        match self.projection {
            Projection::Orthographic { depth } => [x / w.w, y / w.w, depth],
            _ if self.is_orthographic() => [x / w.w, y / w.w, z / w.w],
            _ => [x, y, w],
        }
    }

    fn is_orthographic(&self) -> bool {
        self.clip_from_relative.row(3).truncate() == Vec3::ZERO
    }
}

/// The point at which the three rows have these values.
fn solve(rows: [Vec4; 3], values: Vec3) -> Vec3 {
    let [x, y, z] = rows;
    let inverse = Mat3::from_cols(x.truncate(), y.truncate(), z.truncate()).transpose().inverse();
    inverse * (values - Vec3::new(x.w, y.w, z.w))
}
