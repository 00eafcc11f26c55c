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
