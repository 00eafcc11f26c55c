//! The space that a light can reach: its sphere, or for a spot the part of that within a cone.

use crate::geometry::{Aabb, Frustum, Sphere};
use glam::Vec3;

/// Less than any cosine, so that the tests of a cone pass in every direction.
const ALL_ROUND: f32 = -2.0;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct LightVolume {
    /// Round the light. A sun's has no end.
    pub sphere: Sphere,
    /// The way that a spot or a sun shines.
    pub axis: Vec3,
    /// The cosine of the angle from the axis to a spot's edge, which is at most a right angle.
    pub cos_outer: f32,
}

impl LightVolume {
    pub fn all_round(sphere: Sphere) -> Self {
        Self { sphere, axis: Vec3::ZERO, cos_outer: ALL_ROUND }
    }

    pub fn is_spot(&self) -> bool {
        self.cos_outer != ALL_ROUND
    }

    pub fn sin_outer(&self) -> f32 {
        (1.0 - self.cos_outer * self.cos_outer).sqrt()
    }

    /// The same volume as seen from `origin`.
    pub fn relative_to(self, origin: Vec3) -> Self {
        Self { sphere: Sphere { center: self.sphere.center - origin, ..self.sphere }, ..self }
    }

    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        let offset = point - self.sphere.center;
        offset.length_squared() < self.sphere.radius * self.sphere.radius
            && (!self.is_spot() || offset.dot(self.axis) > self.cos_outer * offset.length())
    }

    /// It may say so of a box that only comes near the cone.
    pub fn may_touch(&self, bounds: &Aabb) -> bool {
        let around = || Sphere { center: bounds.center(), radius: bounds.size().length() / 2.0 };
        self.sphere.touches_box(bounds) && (!self.is_spot() || self.cone_touches(around()))
    }

    /// By the ball's distance from the side of a spot's cone, or else from its tip.
    pub fn cone_touches(&self, ball: Sphere) -> bool {
        let offset = ball.center - self.sphere.center;
        let (along, aside) = (offset.dot(self.axis), offset.cross(self.axis).length());
        let is_behind_tip = along * self.cos_outer + aside * self.sin_outer() < 0.0;
        ball.radius >= if is_behind_tip { offset.length() } else { aside * self.cos_outer - along * self.sin_outer() }
    }

    /// How far it reaches from the light along a unit vector.
    pub fn reach_along(&self, direction: Vec3) -> f32 {
        let cos = direction.dot(self.axis);
        if cos >= self.cos_outer {
            return self.sphere.radius;
        }
        self.sphere.radius * (cos * self.cos_outer + direction.cross(self.axis).length() * self.sin_outer()).max(0.0)
    }

    pub fn bounds(&self) -> Aabb {
        let [back, forth] = [-1.0, 1.0].map(|sign| Vec3::from(Vec3::AXES.map(|axis| self.reach_along(axis * sign))));
        Aabb { min: self.sphere.center - back, max: self.sphere.center + forth }
    }

    /// Whether it lies wholly behind one of the planes.
    pub fn is_outside(&self, frustum: &Frustum) -> bool {
        frustum.planes().iter().any(|plane| plane.distance(self.sphere.center) + self.reach_along(plane.normal) < 0.0)
    }
}
