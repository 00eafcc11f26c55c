//! Lights for a level that has none. Every length comes from the level, so its unit does not matter.

use super::floors::{BEARINGS, Floors, Spot};
use super::probe::first_hit;
use crate::level::Light;
use crate::world::World;
use glam::Vec3;

const MOST_LIGHTS: usize = 160;
/// A place gets a light if the attenuations of those that it sees add up to less than this.
const DARK: f32 = 0.4;
const WARM: Vec3 = Vec3::new(1.0, 0.76, 0.5);
const COOL: Vec3 = Vec3::new(0.66, 0.8, 1.0);

pub(super) fn place(world: &World, floors: &Floors) -> Vec<Light> {
    let extent = &world.extent;
    let mut random = fastrand::Rng::with_seed(2);
    let mut lights: Vec<Light> = Vec::new();
    let is_room = |spot: &&Spot| {
        (spot.is_enclosed() || spot.headroom.is_finite()) && spot.least_clearance() > floors.eye_height * 0.3
    };
    let mut rooms: Vec<Light> =
        floors.spots.iter().filter(is_room).map(|spot| light_for(spot, floors.eye_height, extent.size)).collect();
    // Large rooms get their lights first, and small ones only where they are still dark.
    rooms.sort_by(|a, b| b.range.total_cmp(&a.range));
    for light in rooms {
        if lights.len() < MOST_LIGHTS && light_at(world, &lights, light.position) < DARK {
            let color = WARM.lerp(COOL, random.f32().powi(3));
            lights.push(Light { color, intensity: 1.1 * light_exposure(world), ..light });
        }
    }
    // One high light stands in for the sun on roofs, terrain and lone objects. A sealed level has no use for it.
    let sun = Light::new(extent.core.center() + Vec3::new(0.3, 0.7, 0.4) * extent.size, extent.size * 3.0);
    let sees_sun = |spot: &Spot| light_at(world, &[sun], spot.floor + Vec3::Y * floors.eye_height) > 0.0;
    if lights.is_empty() || floors.spots.iter().any(sees_sun) {
        lights.push(Light { color: Vec3::new(1.0, 0.95, 0.86), intensity: light_exposure(world), ..sun });
    }
    lights
}

/// The factor on automatic lights: below 1 for a white model, and about 2 for dark stone.
pub fn light_exposure(world: &World) -> f32 {
    (0.32 / world.albedo.clamp(0.04, 1.0)).powf(0.6)
}

fn light_at(world: &World, lights: &[Light], point: Vec3) -> f32 {
    let arriving = |light: &Light| {
        let (direction, distance) = (light.position - point).normalize_and_length();
        let is_seen =
            distance < light.range && first_hit(world, point, direction).is_none_or(|hit| hit.distance > distance);
        if is_seen { (1.0 - (distance / light.range).powi(2)).powi(2) } else { 0.0 }
    };
    lights.iter().map(arriving).sum()
}

fn light_for(spot: &Spot, eye_height: f32, size: f32) -> Light {
    let mut clearance = spot.clearance;
    clearance.sort_by(f32::total_cmp);
    let width = clearance[BEARINGS / 2].min(eye_height * 7.0);
    let height = (spot.headroom * 0.6).min(eye_height.max(width * 0.6));
    Light::new(spot.floor + Vec3::Y * height, (2.0 * width.hypot(height)).max(eye_height * 4.0).min(size * 0.75))
}
