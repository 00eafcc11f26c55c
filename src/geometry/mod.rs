//! Boxes, planes, frusta, spheres and rays.

mod aabb;
mod frustum;
mod plane;
mod ray;
mod sphere;
mod triangle;

pub use aabb::Aabb;
pub use frustum::{Frustum, PlaneMask};
pub use plane::{Plane, Side};
pub use ray::Ray;
pub use sphere::Sphere;
pub use triangle::Triangle;

use glam::{UVec2, Vec2};

/// Rounds a place on a screen up, and clamps it to zero. It avoids `ceil`, which is a function call without SSE4.1.
#[inline]
pub(crate) fn ceiling(value: Vec2) -> UVec2 {
    let whole = value.min(Vec2::splat(65536.0)).max(Vec2::ZERO).as_ivec2().as_uvec2();
    whole + UVec2::from(whole.as_ivec2().as_vec2().cmplt(value))
}
