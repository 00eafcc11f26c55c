//! Seeing a level from outside, as large as the picture allows.

use crate::camera::Pose;
use crate::geometry::Aabb;
use crate::world::World;
use glam::{Vec2, Vec3};

/// The share of the picture's width or height that the level spans.
const SPAN: f32 = 0.94;

/// The shape of the picture that a level is to fill.
#[derive(Clone, Copy, Debug)]
pub(super) struct Framing {
    /// Vertical.
    pub fov_degrees: f32,
    /// Width over height.
    pub aspect: f32,
}

impl Framing {
    /// How far right and up the picture's corner is, one unit ahead.
    pub fn slopes(&self) -> Vec2 {
        Vec2::new(self.aspect, 1.0) * (self.fov_degrees.to_radians() / 2.0).tan()
    }

    /// The nearest pose that looks along `direction` and has all of `part` in view.
    pub fn fit(&self, world: &World, part: Aabb, direction: Vec3) -> Pose {
        let slopes = self.slopes() * SPAN;
        let rotation = Pose::looking_along(Vec3::ZERO, direction).rotation();
        // Each side of the frustum is moved in until it touches a vertex.
        let reach = |side: Vec3| world.unfiltered().support(&part, part.center(), rotation * side);
        let sides = |sign: f32| Vec2::new(reach(Vec3::new(sign, 0.0, slopes.x)), reach(Vec3::new(0.0, sign, slopes.y)));
        let (high, low, front) = (sides(1.0), sides(-1.0), reach(Vec3::Z));
        let back = ((high + low) / (2.0 * slopes)).max_element().max(front + part.size().length().max(1e-12) * 0.05);
        Pose::looking_along(part.center() + rotation * ((high - low) / 2.0).extend(back), direction)
    }
}
