//! Lights for a level whose scene file has none. Every length comes from the level, so its unit does not matter.

use super::exposure::{self, Exposure, headlamp};
use super::first_look::{first_look, has_inside};
use super::floors::{BEARINGS, Floors, Spot};
use super::framing::Framing;
use super::probe::{attenuation, is_lit_by};
use super::punctual;
use crate::geometry::{Aabb, Sphere};
use crate::level::{Light, LightBalance};
use crate::lights::SHADOW_BUDGET;
use crate::tree::TreeKind;
use crate::world::World;
use glam::Vec3;

const MAX_LIGHTS: usize = 160;
/// A place gets a light if the attenuations of those that it sees add up to less than this.
const DARK: f32 = 0.4;
const WARM: Vec3 = Vec3::new(1.0, 0.84, 0.64);
const COOL: Vec3 = Vec3::new(0.66, 0.8, 1.0);
/// Toward the sun. Of the two walls that a view from outside shows, it lights one, and no two sides of a box alike.
const SUNWARD: Vec3 = Vec3::new(-0.35, 0.8, 0.42);
/// The intensities before exposure.
const ROOM_LIGHT: f32 = 1.0;
const SUN: f32 = 1.2;
/// A factor on both where a level has no inside. Its shade has only the ambient light, which so counts for more.
const OUTDOORS: f32 = 0.42;
const HEADLAMP: f32 = 0.15;
/// A view may show a place that the file's lights leave dark. Exposing for that would burn out all others.
const MAX_OWN_GAIN: f32 = 3.0;
/// The triangles that one frame may draw into the room lights' shadow maps, or twice the level's if that is more.
const MAX_CASTERS: usize = 4_000_000;
/// No level gets more than this, and a sun that would need more casts no shadow either.
const MAX_CASTERS_EVER: usize = 64_000_000;
/// The lights are the same whatever the size of the picture, so they are exposed for this one.
const METERED: Framing = Framing { fov_degrees: 60.0, aspect: 16.0 / 9.0 };

/// The lights, exposed for the first look.
pub(super) fn light(world: &World, floors: &Floors) -> (Vec<Light>, LightBalance) {
    let (mut lights, pose) = (place(world, floors), first_look(world, floors, METERED));
    let headlamp = headlamp(world, pose.eye, HEADLAMP);
    let Exposure { gain, unshadowed } = exposure::measure(world, &pose, METERED, &lights, &headlamp);
    lights.iter_mut().for_each(|light| light.intensity *= gain);
    (lights, LightBalance { ambient: gain, headlamp: HEADLAMP * gain, unshadowed })
}

/// The lights of the level's own file, exposed for its first camera, or else for the first look.
pub(super) fn own_lights<'a>(world: &World, floors: impl FnOnce() -> &'a Floors) -> (Vec<Light>, LightBalance) {
    let mut lights = punctual::ranged(world);
    limit_shadows(world, &mut lights);
    let camera = world.authored.cameras.first();
    let pose = camera.map_or_else(|| first_look(world, floors(), METERED), |camera| world.pose_of(camera));
    let exposure = exposure::measure(world, &pose, METERED, &lights, &headlamp(world, pose.eye, 0.0));
    let gain = exposure.gain.min(MAX_OWN_GAIN);
    lights.iter_mut().for_each(|light| light.intensity *= gain);
    (lights, LightBalance { ambient: gain, headlamp: 0.0, unshadowed: exposure.unshadowed })
}

fn place(world: &World, floors: &Floors) -> Vec<Light> {
    let extent = &world.extent;
    // One high light stands in for the sun on roofs, terrain and lone objects.
    let sun = punctual::sun(world, SUNWARD);
    let sees_sun = |spot: &Spot| is_lit_by(world, &sun, spot.floor + Vec3::Y * floors.eye_height);
    let has_inside = has_inside(world, floors);
    let strength = if has_inside { 1.0 } else { OUTDOORS };
    // If most spots seem to be in solids, they are in rooms whose faces are wound the other way.
    let has_solids = floors.spots.iter().filter(|spot| spot.is_in_solid).count() * 5 < floors.spots.len() * 2;
    let is_room = |spot: &&Spot| {
        let is_sheltered = spot.headroom.is_finite() || (has_inside && spot.is_enclosed() && !sees_sun(spot));
        is_sheltered && !(has_solids && spot.is_in_solid) && spot.least_clearance() > floors.eye_height * 0.3
    };
    let mut rooms: Vec<Light> =
        floors.spots.iter().filter(is_room).map(|spot| light_for(spot, floors.eye_height, extent.size)).collect();
    // Large rooms get their lights first, and small ones only where they are still dark.
    rooms.sort_by(|a, b| b.range.total_cmp(&a.range));
    let (mut random, mut lights) = (fastrand::Rng::with_seed(2), Vec::new());
    for light in rooms {
        if lights.len() < MAX_LIGHTS && is_dark(world, &lights, light.position) {
            lights.push(Light {
                color: WARM.lerp(COOL, random.f32().powi(3)),
                intensity: ROOM_LIGHT * strength,
                ..light
            });
        }
    }
    limit_shadows(world, &mut lights);
    // A sealed level has no use for the sun.
    if lights.is_empty() || floors.spots.iter().any(sees_sun) {
        let shadow = world.triangle_count() <= MAX_CASTERS_EVER;
        lights.push(Light { color: Vec3::new(1.0, 0.95, 0.86), intensity: SUN * strength, shadow, ..sun });
    }
    lights
}

fn is_dark(world: &World, lights: &[Light], point: Vec3) -> bool {
    let mut sum = 0.0;
    lights.iter().filter(|light| is_lit_by(world, light, point)).all(|light| {
        sum += attenuation(light, point);
        sum < DARK
    })
}

/// Takes the shadow from the lights that would put a frame over its budget, whichever of them it chose.
fn limit_shadows(world: &World, lights: &mut [Light]) {
    let budget = (2 * world.triangle_count()).clamp(MAX_CASTERS, MAX_CASTERS_EVER);
    let mut kept: Vec<usize> = Vec::new();
    for light in lights {
        let cost = casters(world, light);
        let place = kept.partition_point(|&other| other > cost);
        kept.insert(place, cost);
        if kept.iter().take(SHADOW_BUDGET).sum::<usize>() > budget {
            kept.remove(place);
            light.shadow = false;
        }
    }
}

/// What a light's shadow maps cost, in small triangles. A leaf "looms" if it is far larger than its distance from the
/// light. Every light has a few, such as its floor; any more hold long thin triangles, which cross whole maps.
fn casters(world: &World, light: &Light) -> usize {
    const USUAL_LOOMING: usize = 2048;
    const LOOMING_COST: usize = 96;
    let is_in_range = |bounds: &Aabb| Sphere { center: light.position, radius: light.range }.touches_box(bounds);
    let looms = |bounds: &Aabb| bounds.size().length_squared() > 16.0 * bounds.distance_squared(light.position);
    let (mut all, mut looming) = (0, 0);
    for placed in world.shown(TreeKind::Abt).placed_where(is_in_range) {
        let count = |wanted: &dyn Fn(&Aabb) -> bool| {
            placed.batches_where(wanted).map(|batch| batch.triangles.len()).sum::<usize>()
        };
        all += count(&is_in_range);
        looming += count(&|bounds| is_in_range(bounds) && looms(bounds));
        if all > MAX_CASTERS_EVER {
            break;
        }
    }
    all + looming.saturating_sub(USUAL_LOOMING) * LOOMING_COST
}

fn light_for(spot: &Spot, eye_height: f32, size: f32) -> Light {
    let mut clearance = spot.clearance;
    clearance.sort_by(f32::total_cmp);
    let width = clearance[BEARINGS / 2].min(eye_height * 7.0);
    let height = (spot.headroom * 0.6).min(eye_height.max(width * 0.6));
    Light::new(spot.floor + Vec3::Y * height, (2.0 * width.hypot(height)).max(eye_height * 4.0).min(size * 0.75))
}
