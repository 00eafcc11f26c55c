//! A light meter: paths through a view find the factors on its light with which it is well exposed.

use super::framing::Framing;
use super::probe::cast;
use crate::bounce::{LightSources, RayHit, Rays, Strike, Transport, on_sphere};
use crate::camera::Pose;
use crate::geometry::Ray;
use crate::level::LightBalance;
use crate::slim::par_map;
use crate::tree::{Hit, TreeKind};
use crate::world::{LUMINANCE, Lighting, ShineOptions, Surroundings, World};
use fastrand::Rng;
use glam::{Vec2, Vec3};

const COLUMNS: usize = 16;
const ROWS: usize = 9;
/// The paths from each point. One ends when less than this share of its light would get back.
const PATHS: usize = 4;
const FAINTEST_PATH: f32 = 0.15;
const MAX_BOUNCES: usize = 4;
/// The mean brightness on the screen, from 0 to 1, for black and for white surfaces: plaster should look
/// lighter than basalt, though by less than it is.
const TARGETS: [f32; 2] = [0.39, 0.63];
/// At most a tenth of the level's pixels get more linear light than the first, and only one more than the second.
const HIGHLIGHTS: [f32; 2] = [0.8, 6.0];

/// The luminance of the light that falls on a point, by its source.
#[derive(Clone, Copy, Default)]
struct MeteredPoint {
    albedo: f32,
    direct: f32,
    unshadowed: f32,
    /// By way of other surfaces: from the lights, from the sky, and from emission.
    bounced: Vec3,
}

pub(super) struct LightMeter {
    points: Vec<MeteredPoint>,
    surroundings: Surroundings,
}

/// Factors on the lights, on the sky and the ambient light, and on emission.
pub(super) type SourceGains = Vec3;

impl LightMeter {
    pub fn read(world: &World, pose: &Pose, framing: Framing, lighting: &Lighting) -> Self {
        // At this exposure no light's range ends for want of it.
        let lights = lighting.shining(world, ShineOptions { exposure: Some(100.0), ..ShineOptions::PLAIN });
        let surroundings = lighting.surroundings(world, 1.0);
        let sources = LightSources { lights: lights.collect(), surroundings, emission: lighting.unit() };
        let transport = Transport::new(world, world, &sources);
        let reading = |cell: usize| {
            let place = Vec2::new((cell % COLUMNS) as f32, (cell / COLUMNS) as f32) + 0.5;
            let across = place / Vec2::new(COLUMNS as f32, ROWS as f32) * 2.0 - 1.0;
            let direction = pose.rotation() * (across * framing.slopes()).extend(-1.0).normalize();
            read(&transport, &Ray { origin: pose.eye, direction }, &mut Rng::with_seed(cell as u64))
        };
        let mut points: Vec<MeteredPoint> = par_map(0..COLUMNS * ROWS, reading).into_iter().flatten().collect();
        // So few paths tell only how much bounce light the whole view has.
        let bounced = points.iter().map(|point| point.bounced).sum::<Vec3>() / points.len() as f32;
        points.iter_mut().for_each(|point| point.bounced = bounced);
        Self { points, surroundings }
    }

    /// The gain that suits the picture, with or without bounce light and shadows. `gains` says what a gain does to each
    /// source. `None` if that light does not show.
    pub fn gain(&self, has_bounce: bool, has_shadows: bool, gains: impl Fn(f32) -> SourceGains) -> Option<f32> {
        let Surroundings { ambient, beside_bounce, .. } = self.surroundings;
        let even = Vec3::Y * LUMINANCE.dot(if has_bounce { beside_bounce } else { ambient });
        let by_source = |point: &MeteredPoint| {
            let direct = Vec3::X * if has_shadows { point.direct } else { point.unshadowed };
            point.albedo * (direct + even + if has_bounce { point.bounced } else { Vec3::ZERO })
        };
        let (points, count) = (&self.points, self.points.len() as f32);
        let albedo = points.iter().map(|point| point.albedo).sum::<f32>() / count;
        let target = TARGETS[0] + (TARGETS[1] - TARGETS[0]) * albedo;
        let is_too_bright = |stops: f32| {
            let all = points.iter().map(|point| by_source(point).dot(gains(stops.exp2())));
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

    /// The factors that keep the picture as bright where it has no bounce light, and where it has no shadows either.
    pub fn balance(&self, gains: SourceGains) -> LightBalance {
        let unbounced = self.gain(false, true, |gain| gain * gains).map_or(1.0, |gain| gain.clamp(0.002, 8.0));
        let unshadowed = self.gain(false, false, |share| unbounced * gains * Vec3::new(share, 1.0, 1.0));
        let unshadowed = unshadowed.map_or(1.0, |share| share.clamp(0.1, 1.0));
        LightBalance { unbounced: Some(tidy(unbounced)), unshadowed: tidy(unshadowed), ..LightBalance::default() }
    }
}

/// To three decimals, which read well in a scene file.
pub(super) fn tidy(value: f32) -> f32 {
    (value * 1000.0).round() / 1000.0
}

fn read(transport: &Transport<World>, ray: &Ray, random: &mut Rng) -> Option<MeteredPoint> {
    let world = transport.world;
    let is_seen = |hit: &Hit| !world.is_unseen_back(TreeKind::Abt, hit, ray.direction);
    let Hit { distance, placement, triangle, .. } = cast(world, ray, f32::INFINITY, is_seen)?;
    let mut first = transport.strike(ray, &RayHit { distance, placement, triangle, is_solid: true });
    // Shadow maps and probes are looked up a little off a surface too, and so see past a shell that outlines it.
    first.point -= ray.direction * (distance / 100.0);
    let direct = |at: &Strike, random: &mut Rng| transport.direct_light(at.point, at.normal, random).dot(LUMINANCE);
    let mut metered = MeteredPoint { albedo: first.paint.albedo.dot(LUMINANCE), ..MeteredPoint::default() };
    // No light changes a surface that is black or has its own.
    if metered.albedo == 0.0 {
        return None;
    }
    for _ in 0..PATHS {
        let (mut at, mut share) = (first, 1.0 / PATHS as f32);
        metered.direct += share * direct(&at, random);
        metered.unshadowed += share * transport.choose_light(at.point, at.normal, random).0;
        for _ in 0..MAX_BOUNCES {
            let direction = (at.normal + on_sphere(Vec2::new(random.f32(), random.f32()))).normalize_or(at.normal);
            let ray = Ray { origin: at.point, direction };
            let Some(hit) = world.first_hit(&ray, f32::INFINITY) else {
                metered.bounced.y += share * transport.sources.surroundings.sky_towards(direction).dot(LUMINANCE);
                break;
            };
            at = transport.strike(&ray, &hit);
            metered.bounced.z += share * transport.sources.emission * at.paint.emission.dot(LUMINANCE);
            share *= at.bounced.dot(LUMINANCE);
            metered.bounced.x += share * direct(&at, random);
            if share * (PATHS as f32) < FAINTEST_PATH {
                break;
            }
        }
    }
    Some(metered)
}

/// Roughly the tone map's toe, which is weaker on colours than on greys, and then sRGB.
fn on_screen(luminance: f32) -> f32 {
    let darkest = (0.7 * luminance).min(0.08);
    (luminance - darkest * (1.0 - 6.25 * darkest)).clamp(0.0, 1.0).powf(1.0 / 2.2)
}
