//! Lights for a level that has none. Every length comes from the level, so its unit does not matter.

use super::World;
use super::survey::{BEARINGS, Spot};
use crate::level::Light;
use glam::Vec3;

const MOST_LIGHTS: usize = 160;
/// Lights keep this share of their range apart, so that a few overlap everywhere.
const SPACING: f32 = 0.6;
const WARM: Vec3 = Vec3::new(1.0, 0.78, 0.52);
const COOL: Vec3 = Vec3::new(0.72, 0.84, 1.0);

pub(super) fn place(world: &World) -> Vec<Light> {
    let (survey, extent) = (world.survey(), &world.extent);
    let mut random = fastrand::Rng::with_seed(2);
    let mut lights: Vec<Light> = Vec::new();
    let is_room = |spot: &&Spot| {
        (spot.is_enclosed() || spot.headroom.is_finite()) && spot.least_clearance() > survey.eye_height * 0.5
    };
    let mut rooms: Vec<Light> =
        survey.spots.iter().filter(is_room).map(|spot| light_for(spot, survey.eye_height, extent.size)).collect();
    // Halls are served first, and closets get what light is still missing.
    rooms.sort_by(|a, b| b.range.total_cmp(&a.range));
    for light in rooms {
        let crowds =
            |other: &Light| other.position.distance(light.position) < SPACING * (other.range + light.range) / 2.0;
        if lights.len() < MOST_LIGHTS && !lights.iter().any(crowds) {
            lights.push(Light { color: WARM.lerp(COOL, random.f32().powi(3)), intensity: 1.3, ..light });
        }
    }
    // One high light stands in for the sun on roofs, terrain and lone objects.
    let sun = Light::new(extent.core.center() + Vec3::new(0.3, 0.7, 0.4) * extent.size, extent.size * 3.0);
    lights.push(Light { color: Vec3::new(1.0, 0.95, 0.86), intensity: 1.15, ..sun });
    lights
}

fn light_for(spot: &Spot, eye_height: f32, size: f32) -> Light {
    let mut clearance = spot.clearance;
    clearance.sort_by(f32::total_cmp);
    let width = clearance[BEARINGS / 2].min(eye_height * 12.0);
    let height = (spot.headroom * 0.6).min(eye_height.max(width * 0.6));
    Light::new(spot.floor + Vec3::Y * height, (2.2 * width.hypot(height)).max(eye_height * 4.0).min(size * 0.75))
}
