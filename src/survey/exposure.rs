//! A light meter: rays through a view find the factor on its light with which it is well exposed.

use super::framing::Framing;
use super::probe::{cast, first_hit_within, normal_at};
use crate::camera::Pose;
use crate::geometry::Ray;
use crate::lights::{Arrival, FrameLight};
use crate::tree::{Hit, TreeKind};
use crate::world::{LUMINANCE, World};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

const COLUMNS: usize = 16;
const ROWS: usize = 9;
/// The mean brightness on the screen, from 0 to 1, for black and for white surfaces: plaster should look
/// lighter than basalt, though by less than it is.
const TARGETS: [f32; 2] = [0.39, 0.63];
/// At most a tenth of the level's pixels get more linear light than the first, and only one more than the second.
const HIGHLIGHTS: [f32; 2] = [0.7, 4.0];
/// Only this many of the lights at a point, the brightest, are tested for shadows.
const MAX_SHADOW_RAYS: usize = 16;

/// The luminance that one point sends to the eye, by its source.
pub(super) struct MeteredPoint {
    /// From an ambient light of 1.
    pub albedo: f32,
    pub with_shadows: f32,
    pub without_shadows: f32,
}

pub(super) struct LightMeter(Vec<MeteredPoint>);

impl LightMeter {
    pub fn read(world: &World, pose: &Pose, framing: Framing, lights: &[FrameLight]) -> Self {
        let reading = |cell: usize| {
            let place = Vec2::new((cell % COLUMNS) as f32, (cell / COLUMNS) as f32) + 0.5;
            let across = place / Vec2::new(COLUMNS as f32, ROWS as f32) * 2.0 - 1.0;
            read(world, pose.eye, pose.rotation() * (across * framing.slopes()).extend(-1.0).normalize(), lights)
        };
        Self((0..COLUMNS * ROWS).into_par_iter().filter_map(reading).collect())
    }

    /// The largest gain with which the picture is not too bright, given each point's luminance at a gain. `None` if
    /// that light does not show.
    pub fn gain(&self, luminance: impl Fn(&MeteredPoint, f32) -> f32) -> Option<f32> {
        let (points, count) = (&self.0, self.0.len() as f32);
        let albedo = points.iter().map(|point| point.albedo).sum::<f32>() / count;
        let target = TARGETS[0] + (TARGETS[1] - TARGETS[0]) * albedo.min(1.0);
        let is_too_bright = |stops: f32| {
            let all = points.iter().map(|point| luminance(point, stops.exp2()));
            let [bright, burnt] = HIGHLIGHTS.map(|limit| all.clone().filter(|&value| value > limit).count());
            all.map(on_screen).sum::<f32>() / count > target || bright * 10 > points.len() || burnt > 1
        };
        let (mut low, mut high) = (-80.0, 80.0);
        if !is_too_bright(high) {
            return None;
        }
        for _ in 0..20 {
            let middle = (low + high) / 2.0;
            *(if is_too_bright(middle) { &mut high } else { &mut low }) = middle;
        }
        Some(f32::exp2(low))
    }
}

fn read(world: &World, eye: Vec3, direction: Vec3, lights: &[FrameLight]) -> Option<MeteredPoint> {
    let is_seen = |hit: &Hit| !world.is_unseen_back(TreeKind::Abt, hit, direction);
    let hit = cast(world, &Ray { origin: eye, direction }, f32::INFINITY, is_seen)?;
    let normal = normal_at(world, &hit);
    let normal = if normal.dot(direction) > 0.0 { -normal } else { normal };
    let point = eye + direction * hit.distance + normal * hit.distance * 1e-3;
    let albedo = world.albedo_at(&hit);
    let reflected = |light: &FrameLight| {
        albedo * light.arrival_at(point).color.dot(LUMINANCE) * normal.dot(light.arrival_at(point).toward).max(0.0)
    };
    let arrives = |light: &&FrameLight| {
        let Arrival { toward, distance, .. } = light.arrival_at(point);
        !light.casts_shadow || first_hit_within(world, point, toward, distance.min(world.extent.size)).is_none()
    };
    let mut shining: Vec<&FrameLight> = lights.iter().filter(|light| reflected(light) > 0.0).collect();
    shining.sort_by(|a, b| reflected(b).total_cmp(&reflected(a)));
    Some(MeteredPoint {
        albedo,
        without_shadows: shining.iter().copied().map(reflected).sum(),
        with_shadows: shining.into_iter().take(MAX_SHADOW_RAYS).filter(arrives).map(reflected).sum(),
    })
}

/// Roughly the tone map's toe, which is weaker on colours than on greys, and then sRGB.
fn on_screen(luminance: f32) -> f32 {
    let darkest = (0.7 * luminance).min(0.08);
    (luminance - darkest * (1.0 - 6.25 * darkest)).clamp(0.0, 1.0).powf(1.0 / 2.2)
}
