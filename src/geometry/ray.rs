use super::{Aabb, Triangle};
use glam::Vec3;

/// A half-line. Distances along it are in lengths of `direction`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it goes.
    pub direction: Vec3,
}

impl Ray {
    /// The point at `distance`.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The distance at which the ray enters the box, rounded down: zero from inside.
    pub fn enters(&self, bounds: &Aabb) -> Option<f32> {
        // Keeps a ray that grazes a flat box from missing the triangles in it.
        const SLACK: f32 = 1e-5;
        let (mut entry, mut exit) = (0.0_f32, f32::INFINITY);
        for axis in 0..3 {
            let low = bounds.min[axis] - self.origin[axis];
            let high = bounds.max[axis] - self.origin[axis];
            let speed = self.direction[axis];
            if speed != 0.0 {
                entry = entry.max((low / speed).min(high / speed));
                exit = exit.min((low / speed).max(high / speed));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        entry *= 1.0 - SLACK;
        (entry <= exit).then_some(entry)
    }

    /// The distance at which the ray meets either side of the triangle (Möller and Trumbore, 1997).
    pub fn hits(&self, triangle: &Triangle) -> Option<f32> {
        // Neighbours overlap by this share, so that no ray slips through their common edge.
        const OVERLAP: f32 = 1e-6;
        let [a, b, c] = triangle.0;
        let (ab, ac, from_a) = (b - a, c - a, self.origin - a);
        let (across, up) = (self.direction.cross(ac), from_a.cross(ab));
        let scale = ab.dot(across).recip();
        let (u, v) = (from_a.dot(across) * scale, self.direction.dot(up) * scale);
        let distance = ac.dot(up) * scale;
        let inside = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP;
        (inside && distance >= 0.0 && distance.is_finite()).then_some(distance)
    }
}
