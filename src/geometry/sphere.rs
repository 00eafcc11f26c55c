use super::{Aabb, Triangle};
use glam::Vec3;

/// A ball, surface included.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Sphere {
    /// Its middle.
    pub center: Vec3,
    /// Its radius.
    pub radius: f32,
}

impl Sphere {
    /// Whether it shares a point with the box.
    pub fn touches_box(&self, bounds: &Aabb) -> bool {
        bounds.distance_squared(self.center) <= self.radius * self.radius
    }

    /// Whether it shares a point with the triangle.
    pub fn touches_triangle(&self, triangle: &Triangle) -> bool {
        self.touches_box(&triangle.bounds())
            && triangle.closest_point(self.center).distance_squared(self.center) <= self.radius * self.radius
    }
}
