//! The lights of a level whose scene file has none: its own file's, exposed, or else a sun and a light in each dark
//! room. Every length comes from the level, so its unit does not matter.

use super::exposure::{LightMeter, SourceGains, tidy};
use super::floors::{BEARINGS, Floors, Spot};
use super::framing::Framing;
use super::probe::{attenuation, first_hit, is_lit_by};
use crate::bounce::spread_directions;
use crate::camera::Pose;
use crate::geometry::Aabb;
use crate::level::{Light, LightBalance};
use crate::lights::{LightVolume, SHADOW_BUDGET};
use crate::slim::{SlimSort, par_map};
use crate::tree::TreeKind;
use crate::world::{Lighting, ShineOptions, World};
use glam::{DVec3, Vec3};

const MAX_LIGHTS: usize = 160;
/// A place is open if at least this many of so many rays upwards reach the sky.
const SKY_RAYS: [usize; 2] = [2, 16];
/// Any other gets a light if the attenuations of those that it sees add up to less than this.
const DARK: f32 = 0.4;
const WARM: Vec3 = Vec3::new(1.0, 0.84, 0.64);
const COOL: Vec3 = Vec3::new(0.66, 0.8, 1.0);
/// Toward the sun. Of the two walls that a view from outside shows, it lights one, and no two sides of a box alike.
const SUNWARD: Vec3 = Vec3::new(-0.35, 0.8, 0.42);
/// The intensities beside the viewer's own sky, before the gain on all three.
const ROOM_LIGHT: f32 = 0.5;
const SUN: f32 = 0.62;
/// The triangles that one frame may draw into the room lights' shadow maps, or twice the level's if that is more.
const MAX_CASTERS: usize = 4_000_000;
/// No level gets more than this, nor do a glTF's own lights.
const MAX_CASTERS_EVER: usize = 64_000_000;

/// The viewer's own lights, made as bright as suits one view.
pub(super) fn light(world: &World, floors: &Floors, pose: &Pose, framing: Framing) -> Lighting {
    let in_file = |light: &Light| light.moved_to(world.coordinates.to_file(light.position));
    let mut lights: Vec<Light<DVec3>> = room_lights(world, floors).iter().map(in_file).collect();
    let sees_sun = |spot: &Spot| first_hit(world, spot.floor + Vec3::Y * floors.eye_height, SUNWARD).is_none();
    // A sealed level has no use for the sun.
    if lights.is_empty() || floors.spots.iter().any(sees_sun) {
        let sun = Light::sun(world.coordinates.up.to_file(-SUNWARD));
        lights.push(Light { color: Vec3::new(1.0, 0.94, 0.8), intensity: SUN, ..sun });
    }
    let balance = LightBalance { unbounced: Some(1.0), ..LightBalance::default() };
    let mut lighting = Lighting { lights, balance, ..Lighting::default() };
    limit_shadows(world, &mut lighting, (2 * world.triangle_count()).clamp(MAX_CASTERS, MAX_CASTERS_EVER));

    let (meter, gains) = (LightMeter::read(world, pose, framing, &lighting), |gain| SourceGains::new(gain, gain, 1.0));
    let gain = meter.gain(true, true, gains).map_or(2.0, |gain| tidy(gain.clamp(0.25, 24.0)));
    lighting.lights.iter_mut().for_each(|light| light.intensity *= gain);
    Lighting { balance: LightBalance { ambient: gain, ..meter.balance(gains(gain)) }, ..lighting }
}

/// The lights of the level's own file, with the exposure that suits them in one view.
pub(super) fn expose(world: &World, pose: &Pose, framing: Framing, mut lighting: Lighting) -> Lighting {
    let (meter, has_bounce) = (LightMeter::read(world, pose, framing, &lighting), lighting.ambient.is_none());
    // The viewer's own sky is not in the file's unit.
    let is_own_sky = lighting.ambient.or(lighting.sky).is_none();
    let gains = |gain| SourceGains::new(gain, if is_own_sky { 1.0 } else { gain }, gain);
    let gain = meter.gain(has_bounce, true, gains).unwrap_or_else(|| {
        // None of the light is in view, so the brightest is made to give white at a quarter of the level's size.
        let reach = |light: &Light<DVec3>| if light.is_sun() { 1.0 } else { world.extent.size / 4.0 };
        lighting.lights.iter().map(|light| reach(light).powi(2) / light.intensity).fold(f32::MAX, f32::min)
    });
    lighting.balance = LightBalance { exposure: tidy(gain.log2().clamp(-100.0, 100.0)), ..meter.balance(gains(gain)) };
    limit_shadows(world, &mut lighting, MAX_CASTERS_EVER);
    lighting
}

fn room_lights(world: &World, floors: &Floors) -> Vec<Light> {
    // If most spots seem to be in solids, they are in rooms whose faces are wound the other way.
    let has_solids = floors.spots.iter().filter(|spot| spot.is_in_solid).count() * 5 < floors.spots.len() * 2;
    let is_open = |spot: &Spot| {
        let upwards = spread_directions(2 * SKY_RAYS[1]).take(SKY_RAYS[1]);
        let eye = spot.floor + Vec3::Y * floors.eye_height;
        upwards.filter(|&way| first_hit(world, eye, way).is_none()).nth(SKY_RAYS[0] - 1).is_some()
    };
    let is_room = |spot: &&Spot| {
        !(has_solids && spot.is_in_solid) && spot.least_clearance() > floors.eye_height * 0.3 && !is_open(spot)
    };
    let light = |spot| is_room(&spot).then(|| light_for(spot, floors.eye_height, world.extent.size));
    let mut rooms: Vec<Light> = par_map(&floors.spots, light).into_iter().flatten().collect();
    // Large rooms get their lights first, and small ones only where they are still dark.
    rooms.slim_sort_by(|a, b| b.range.total_cmp(&a.range));
    let (mut random, mut lights) = (fastrand::Rng::with_seed(2), Vec::new());
    for light in rooms {
        if lights.len() < MAX_LIGHTS && is_dark(world, &lights, light.position) {
            lights.push(Light { color: WARM.lerp(COOL, random.f32().powi(3)), intensity: ROOM_LIGHT, ..light });
        }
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
    clearance.slim_sort_by(f32::total_cmp);
    let width = clearance[BEARINGS / 2].min(eye_height * 7.0);
    let height = (spot.headroom * 0.6).min(eye_height.max(width * 0.6));
    Light::new(spot.floor + Vec3::Y * height, (2.0 * width.hypot(height)).max(eye_height * 4.0).min(size * 0.75))
}
