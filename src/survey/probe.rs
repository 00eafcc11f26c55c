//! The survey's rays, each with a bound on its cost.

use crate::geometry::{Aabb, Ray};
use crate::level::Light;
use crate::tree::{Hit, TreeKind};
use crate::world::World;
use glam::Vec3;

/// Several times what a ray needs in a real level. A stack of coincident triangles would take minutes without it.
const MAX_TESTS_PER_RAY: usize = 1 << 15;
/// What a ray right through a real level may pass. Where it is more, fewer rays are cast.
const USUAL_TESTS_PER_RAY: usize = 2048;

pub(super) fn cast(world: &World, ray: &Ray, max_distance: f32, accept: impl Fn(&Hit) -> bool) -> Option<Hit> {
    world.shown(TreeKind::Abt).cast(ray, max_distance, MAX_TESTS_PER_RAY, accept)
}

pub(super) fn first_hit(world: &World, origin: Vec3, direction: Vec3) -> Option<Hit> {
    first_hit_within(world, origin, direction, world.extent.size)
}

pub fn first_hit_within(world: &World, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Hit> {
    cast(world, &Ray { origin, direction }, max_distance, |_| true)
}

pub(super) fn attenuation(light: &Light, point: Vec3) -> f32 {
    (1.0 - (light.position.distance(point) / light.range).powi(2)).max(0.0).powi(2)
}

pub(super) fn is_lit_by(world: &World, light: &Light, point: Vec3) -> bool {
    let (direction, distance) = (light.position - point).normalize_and_length();
    distance < light.range && first_hit_within(world, point, direction, distance).is_none()
}

/// By how much to divide the number of rays. It is 1 unless long thin triangles, as of slanting pipes, make
/// the leaves overlap.
pub(super) fn thinning(world: &World) -> usize {
    const RAYS: usize = 32;
    let (shown, core) = (world.shown(TreeKind::Abt), world.extent.core);
    let (mut random, mut tests) = (fastrand::Rng::with_seed(3), 0);
    for index in 0..RAYS {
        let origin = core.min + core.size() * Vec3::new(random.f32(), random.f32(), random.f32());
        let ray = Ray { origin, direction: Vec3::AXES[index % 3] };
        let is_met = |bounds: &Aabb| ray.enters(bounds).is_some();
        let batches = shown.placed_where(is_met).flat_map(|placed| placed.batches_where(is_met));
        tests += batches.take(MAX_TESTS_PER_RAY).map(|batch| batch.triangles.len()).sum::<usize>();
    }
    (tests / RAYS / USUAL_TESTS_PER_RAY).clamp(1, MAX_TESTS_PER_RAY / USUAL_TESTS_PER_RAY)
}

pub(super) fn normal_at(world: &World, hit: &Hit) -> Vec3 {
    world.shown(TreeKind::Abt).triangle_at(hit).scaled_normal().normalize_or_zero()
}
