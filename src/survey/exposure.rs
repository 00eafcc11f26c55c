//! A light meter: rays through a view find how strong automatic lights must be for it to be well exposed.

use super::framing::Framing;
use super::probe::{attenuation, cast, is_lit_by, normal_at};
use crate::camera::Pose;
use crate::geometry::Ray;
use crate::level::Light;
use crate::tree::{Hit, TreeKind};
use crate::world::{LUMINANCE, World};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

/// The ambient light of a level that states none.
pub const DEFAULT_AMBIENT: Vec3 = Vec3::new(0.1, 0.1, 0.12);
const COLUMNS: usize = 16;
const ROWS: usize = 9;
/// The mean brightness on the screen, from 0 to 1, for black and for white surfaces: plaster should look
/// lighter than basalt, though by less than it is.
const TARGETS: [f32; 2] = [0.39, 0.63];
/// At most a tenth of the level's pixels get more linear light than this.
const HIGHLIGHT: f32 = 0.7;
const MIN_GAIN: f32 = 0.1;
const MAX_GAIN: f32 = 12.0;

/// The light at the eye that leaves no corner black. From outside the level its range grows, so that it still lights it.
pub fn headlamp(world: &World, eye: Vec3, intensity: f32) -> Light {
    let range = world.extent.size * 0.7 + 2.0 * world.extent.core.distance_squared(eye).sqrt();
    Light { intensity, shadow: false, ..Light::new(eye, range) }
}

pub(super) struct Exposure {
    /// The factor on all light.
    pub gain: f32,
    /// A further factor on the placed lights where there are no shadows, and they shine through walls.
    pub unshadowed: f32,
}

/// The luminance that one point sends to the eye, by its source.
struct MeteredPoint {
    albedo: f32,
    /// From the ambient light and the headlamp.
    fill: f32,
    with_shadows: f32,
    without_shadows: f32,
}

pub(super) fn measure(world: &World, pose: &Pose, framing: Framing, lights: &[Light], headlamp: &Light) -> Exposure {
    let reading = |cell: usize| {
        let place = Vec2::new((cell % COLUMNS) as f32, (cell / COLUMNS) as f32) + 0.5;
        let across = place / Vec2::new(COLUMNS as f32, ROWS as f32) * 2.0 - 1.0;
        read(world, pose.eye, pose.rotation() * (across * framing.slopes()).extend(-1.0).normalize(), lights, headlamp)
    };
    let readings: Vec<MeteredPoint> = (0..COLUMNS * ROWS).into_par_iter().filter_map(reading).collect();
    if readings.is_empty() {
        return Exposure { gain: 1.0, unshadowed: 1.0 };
    }
    let albedo = readings.iter().map(|reading| reading.albedo).sum::<f32>() / readings.len() as f32;
    let target = TARGETS[0] + (TARGETS[1] - TARGETS[0]) * albedo.min(1.0);
    let is_too_bright = |luminance: &dyn Fn(&MeteredPoint) -> f32| {
        let mean = readings.iter().map(|reading| on_screen(luminance(reading))).sum::<f32>() / readings.len() as f32;
        mean > target || readings.iter().filter(|reading| luminance(reading) > HIGHLIGHT).count() * 10 > readings.len()
    };
    let gain = bisect(MIN_GAIN, MAX_GAIN, |gain| is_too_bright(&|at| gain * (at.fill + at.with_shadows)));
    let unshadowed = bisect(0.15, 1.0, |share| is_too_bright(&|at| gain * (at.fill + share * at.without_shadows)));
    Exposure { gain, unshadowed }
}

fn read(world: &World, eye: Vec3, direction: Vec3, lights: &[Light], headlamp: &Light) -> Option<MeteredPoint> {
    let is_seen = |hit: &Hit| !world.is_unseen_back(TreeKind::Abt, hit, direction);
    let hit = cast(world, &Ray { origin: eye, direction }, f32::INFINITY, is_seen)?;
    let normal = normal_at(world, &hit);
    let normal = if normal.dot(direction) > 0.0 { -normal } else { normal };
    let point = eye + direction * hit.distance + normal * hit.distance * 1e-3;
    let albedo = world.albedo_at(&hit);
    let reflected = |light: &Light| {
        let n_dot_l = normal.dot((light.position - point).normalize_or_zero()).max(0.0);
        albedo * light.intensity * light.color.dot(LUMINANCE) * attenuation(light, point) * n_dot_l
    };
    let arrives = |light: &&Light| reflected(light) > 0.0 && (!light.shadow || is_lit_by(world, light, point));
    Some(MeteredPoint {
        albedo,
        fill: albedo * DEFAULT_AMBIENT.dot(LUMINANCE) + reflected(headlamp),
        with_shadows: lights.iter().filter(arrives).map(reflected).sum(),
        without_shadows: lights.iter().map(reflected).sum(),
    })
}

/// Roughly the tone map's toe, which is weaker on colours than on greys, and then sRGB.
fn on_screen(luminance: f32) -> f32 {
    let darkest = (0.7 * luminance).min(0.08);
    (luminance - darkest * (1.0 - 6.25 * darkest)).clamp(0.0, 1.0).powf(1.0 / 2.2)
}

/// The largest value that is not too much, to three decimals, which read well in a scene file.
fn bisect(mut low: f32, mut high: f32, is_too_much: impl Fn(f32) -> bool) -> f32 {
    for _ in 0..16 {
        let middle = (low * high).sqrt();
        *(if is_too_much(middle) { &mut high } else { &mut low }) = middle;
    }
    (low * 1000.0).round() / 1000.0
}
