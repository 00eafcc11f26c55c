//! The survey's rays, each with a bound on its cost.

use crate::geometry::{Ray, Triangle};
use crate::tree::{Hit, TreeKind};
use crate::world::World;
use glam::Vec3;

/// Several times what a ray needs in a real level. A stack of coincident triangles would take minutes without it.
const MOST_TESTS_PER_RAY: usize = 1 << 15;

pub(super) fn cast(world: &World, ray: &Ray, reach: f32, accept: impl Fn(&Hit) -> bool) -> Option<Hit> {
    world.forest(TreeKind::Abt).cast_ray_limited(&world.positions, ray, reach, MOST_TESTS_PER_RAY, accept)
}

pub(super) fn first_hit(world: &World, origin: Vec3, direction: Vec3) -> Option<Hit> {
    cast(world, &Ray { origin, direction }, world.extent.size, |_| true)
}

pub(super) fn normal_at(world: &World, hit: &Hit) -> Vec3 {
    let indices = world.forest(TreeKind::Abt).triangles()[hit.triangle as usize];
    Triangle::indexed(&world.positions, indices).scaled_normal().normalize_or_zero()
}
