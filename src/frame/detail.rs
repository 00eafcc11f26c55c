//! How closely a frame follows the exact picture.

use crate::camera::{Lens, Pose, View};
use glam::Vec2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detail {
    /// The share of the picture's size that is drawn, a side.
    pub scale: f32,
    /// The most that simplified geometry may be off, in pixels of what is drawn.
    pub lod: f32,
}

impl Detail {
    pub const EXACT: Self = Self { scale: 1.0, lod: 0.0 };

    /// The camera that draws this much of `full`. Its pixels stay square, and it sees a little more,
    /// so that enlarging never filters across its edge.
    pub(super) fn drawn_view(&self, pose: &Pose, full: &View) -> View {
        if self.scale == 1.0 {
            return *full;
        }
        let size = ((full.size().as_vec2() - 1.0) * self.scale + 1.0).ceil().max(Vec2::ONE);
        let fov = 2.0 * (size.y / 2.0 / (full.focal_length() * self.scale)).atan();
        View::new(pose, &Lens { fov, near: full.near(), size: size.as_uvec2().min(full.size()) })
    }
}
