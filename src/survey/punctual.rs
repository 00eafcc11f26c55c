//! The lights of a level's own file, as ranged lights.
//!
//! Exporters disagree on units by factors of thousands, so only the ratios between lights are believed. The unit of
//! brightness is what the usual light gives to the surfaces round it.

use super::probe::first_hit_within;
use crate::level::{Light, PunctualKind, PunctualLight};
use crate::world::World;
use glam::{DVec3, Vec3};

/// A light with no range gets this many times the distance at which it gives the unit, so ends at a ninth of that.
const RANGE_FACTOR: f32 = 3.0;
/// In units. A real sun is a thousand times a room's lights, and one exposure has to serve both.
const BRIGHTEST_SUN: f32 = 2.0;
const BRIGHTEST_LIGHT: f32 = 8.0;
const MAX_PROBED_LIGHTS: usize = 128;
const RAYS: usize = 32;

/// What the usual light does.
struct Usual {
    /// How far it is from the surfaces round it.
    distance: f32,
    /// The illuminance there.
    unit: f64,
}

pub(super) fn ranged(world: &World) -> Vec<Light> {
    let Usual { distance: usual_distance, unit } = usual(world);
    let ranged = |light: &PunctualLight| {
        let strength = f64::from(light.intensity) / unit;
        let (placed, intensity) = match light.kind {
            PunctualKind::Sun { direction } => {
                (sun(world, -world.coordinates.up.to_level(direction)), (strength as f32).min(BRIGHTEST_SUN))
            }
            PunctualKind::Point { position, range } | PunctualKind::Spot { position, range, .. } => {
                // Our falloff is flat near the light, so it can agree with the inverse square at one distance only.
                let matched = range.map_or(strength.sqrt() as f32, |range| usual_distance.min(range / RANGE_FACTOR));
                let matched = matched.clamp(1e-15, 1e15);
                let placed = Light::new(world.coordinates.to_level(position), range.unwrap_or(RANGE_FACTOR * matched));
                (placed, ((strength / f64::from(matched).powi(2)) as f32).min(BRIGHTEST_LIGHT))
            }
        };
        Light { color: light.color, intensity, ..placed }
    };
    world.authored.lights.iter().map(ranged).filter(|light| light.position.is_finite()).collect()
}

/// One far light stands in for the sun. `toward` points at it.
pub(super) fn sun(world: &World, toward: Vec3) -> Light {
    let extent = &world.extent;
    Light::new(extent.core.center() + toward * extent.size * 2.0, extent.size * 8.0)
}

fn usual(world: &World) -> Usual {
    let lights = &world.authored.lights;
    let probe = |light: &PunctualLight| {
        let distance = match light.kind {
            PunctualKind::Sun { .. } => return None,
            PunctualKind::Point { position, range } => distance_to_surfaces(world, position, None, range),
            PunctualKind::Spot { position, range, direction } => {
                distance_to_surfaces(world, position, Some(direction), range)
            }
        };
        Some(Usual { distance, unit: f64::from(light.intensity) / f64::from(distance).powi(2) })
    };
    let mut probed: Vec<Usual> =
        lights.iter().step_by(lights.len().div_ceil(MAX_PROBED_LIGHTS).max(1)).filter_map(probe).collect();
    probed.sort_by(|a, b| a.unit.total_cmp(&b.unit));
    let middle = probed.len() / 2;
    probed.into_iter().nth(middle).unwrap_or_else(|| {
        let strongest_sun = lights.iter().map(|light| light.intensity).fold(0.0, f32::max);
        Usual { distance: world.extent.size, unit: strongest_sun.into() }
    })
}

/// The median length of the rays from a light that hit something. A spot's go forward only.
fn distance_to_surfaces(world: &World, position: DVec3, axis: Option<Vec3>, range: Option<f32>) -> f32 {
    let (from, extent) = (world.coordinates.to_level(position), &world.extent);
    let lean = axis.map_or(Vec3::ZERO, |axis| world.coordinates.up.to_level(axis) * 2.0);
    let hit = |ray| first_hit_within(world, from, (fibonacci_direction(ray) + lean).normalize(), f32::INFINITY);
    // What is this near is the light's own bulb or shade.
    let least = extent.size / 200.0;
    let mut lengths: Vec<f32> = (0..RAYS).filter_map(hit).map(|hit| hit.distance).filter(|&at| at > least).collect();
    lengths.sort_by(f32::total_cmp);
    let distance = lengths.get(lengths.len() / 2).copied();
    let distance = distance.unwrap_or_else(|| from.distance(extent.core.center()).max(extent.size / 4.0));
    distance.min(range.map_or(f32::INFINITY, |range| range / RANGE_FACTOR)).clamp(1e-15, 1e15)
}

/// One of `RAYS` directions that are spread evenly over the sphere.
fn fibonacci_direction(index: usize) -> Vec3 {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let height = 1.0 - (2 * index + 1) as f32 / RAYS as f32;
    let (sin, cos) = (index as f32 * GOLDEN_ANGLE).sin_cos();
    (Vec3::new(cos, 0.0, sin) * (1.0 - height * height).sqrt()).with_y(height)
}
