//! Lights for a level whose scene file has none. Every length comes from the level, so its unit does not matter.

use super::exposure::{LightMeter, MeteredPoint};
use super::first_look::{first_look, has_inside};
use super::floors::{BEARINGS, Floors, Spot};
use super::framing::Framing;
use super::probe::{attenuation, first_hit, is_lit_by};
use crate::camera::Pose;
use crate::geometry::Aabb;
use crate::level::{Light, LightBalance};
use crate::lights::{LightVolume, SHADOW_BUDGET};
use crate::tree::TreeKind;
use crate::world::{LUMINANCE, Lighting, ShineOptions, Surroundings, World};
use glam::{DVec3, Vec3};

const MAX_LIGHTS: usize = 160;
/// A place gets a light if the attenuations of those that it sees add up to less than this.
const DARK: f32 = 0.4;
const WARM: Vec3 = Vec3::new(1.0, 0.84, 0.64);
const COOL: Vec3 = Vec3::new(0.66, 0.8, 1.0);
/// Toward the sun. Of the two walls that a view from outside shows, it lights one, and no two sides of a box alike.
const SUNWARD: Vec3 = Vec3::new(-0.35, 0.8, 0.42);
/// The intensities before exposure.
const ROOM_LIGHT: f32 = 1.0;
const SUN: f32 = 1.05;
/// A factor on both where a level has no inside. Its shade has only the ambient light, which so counts for more.
const OUTDOORS: f32 = 0.42;
const HEADLAMP: f32 = 0.15;
/// The triangles that one frame may draw into the room lights' shadow maps, or twice the level's if that is more.
const MAX_CASTERS: usize = 4_000_000;
/// No level gets more than this, nor do a glTF's own lights.
const MAX_CASTERS_EVER: usize = 64_000_000;
/// The lights are the same whatever the size of the picture, so they are exposed for this one.
pub(super) const METERED: Framing = Framing { fov_degrees: 60.0, aspect: 16.0 / 9.0 };

/// The viewer's own lights, exposed for the first look.
pub(super) fn light(world: &World, floors: &Floors) -> Lighting {
    let lights =
        place(world, floors).iter().map(|light| light.moved_to(world.coordinates.to_file(light.position))).collect();
    let mut lighting = Lighting { lights, ..Lighting::default() };
    limit_shadows(world, &mut lighting, (2 * world.triangle_count()).clamp(MAX_CASTERS, MAX_CASTERS_EVER));
    let meter = read(world, &first_look(world, floors, METERED), METERED, &lighting);
    let fill = lighting.surroundings(world).ambient.dot(LUMINANCE) + 0.7 * HEADLAMP;
    let gain = meter
        .gain(|at, gain| gain * (at.albedo * fill + at.with_shadows))
        .map_or(1.0, |gain| tidy(gain.clamp(0.1, 12.0)));
    let unshadowed = meter.gain(|at, share| gain * (at.albedo * fill + share * at.without_shadows));
    lighting.lights.iter_mut().for_each(|light| light.intensity *= gain);
    let unshadowed = unshadowed.map_or(1.0, |share| tidy(share.clamp(0.15, 1.0)));
    lighting.balance = LightBalance { ambient: gain, headlamp: HEADLAMP * gain, unshadowed, exposure: 0.0 };
    lighting
}

/// The lights of the level's own file, with the exposure that suits them in one view.
pub(super) fn expose(world: &World, pose: &Pose, framing: Framing, mut lighting: Lighting) -> Lighting {
    let meter = read(world, pose, framing, &lighting);
    let Surroundings { ambient, is_own_ambient, .. } = lighting.surroundings(world);
    let fill =
        |at: &MeteredPoint, gain: f32| at.albedo * ambient.dot(LUMINANCE) * if is_own_ambient { 1.0 } else { gain };
    let gain = meter.gain(|at, gain| fill(at, gain) + gain * at.with_shadows);
    let gain = gain.or_else(|| meter.gain(|at, gain| gain * at.without_shadows)).unwrap_or_else(|| {
        // None of the light is in view, so the brightest is made to give white at a quarter of the level's size.
        let reach = |light: &Light<DVec3>| if light.is_sun() { 1.0 } else { world.extent.size / 4.0 };
        lighting.lights.iter().map(|light| reach(light).powi(2) / light.intensity).fold(f32::MAX, f32::min)
    });
    let unshadowed = meter.gain(|at, share| fill(at, gain) + gain * share * at.without_shadows);
    lighting.balance.exposure = tidy(gain.log2().clamp(-100.0, 100.0));
    lighting.balance.unshadowed = unshadowed.map_or(1.0, |share| tidy(share.min(1.0)).max(0.001));
    limit_shadows(world, &mut lighting, MAX_CASTERS_EVER);
    lighting
}

/// With the exposure so high that no light's range ends for want of it.
pub(super) fn read(world: &World, pose: &Pose, framing: Framing, lighting: &Lighting) -> LightMeter {
    let options = ShineOptions { exposure: Some(100.0), ..ShineOptions::PLAIN };
    LightMeter::read(world, pose, framing, &lighting.shining(world, options).collect::<Vec<_>>())
}

/// To three decimals, which read well in a scene file.
fn tidy(value: f32) -> f32 {
    (value * 1000.0).round() / 1000.0
}

fn place(world: &World, floors: &Floors) -> Vec<Light> {
    let extent = &world.extent;
    let sees_sun =
        |spot: &Spot| first_hit(world, spot.floor + Vec3::Y * floors.eye_height, SUNWARD.normalize()).is_none();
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
    // A sealed level has no use for the sun.
    if lights.is_empty() || floors.spots.iter().any(sees_sun) {
        let sun = Light::sun(world.coordinates.up.to_file(-SUNWARD));
        lights.push(Light { color: Vec3::new(1.0, 0.95, 0.86), intensity: SUN * strength, ..sun });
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
fn limit_shadows(world: &World, lighting: &mut Lighting, budget: usize) {
    let volumes: Vec<LightVolume> = lighting.shining(world, ShineOptions::PLAIN).map(|light| light.volume).collect();
    let mut kept: Vec<usize> = Vec::new();
    for (light, volume) in lighting.lights.iter_mut().zip(volumes).filter(|(light, _)| !light.is_sun()) {
        let cost = casters(world, &volume);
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
fn casters(world: &World, light: &LightVolume) -> usize {
    const USUAL_LOOMING: usize = 2048;
    const LOOMING_COST: usize = 96;
    let is_in_range = |bounds: &Aabb| light.may_touch(bounds);
    let looms = |bounds: &Aabb| bounds.size().length_squared() > 16.0 * bounds.distance_squared(light.sphere.center);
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
