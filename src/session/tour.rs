//! A tour: a smooth path through poses that keeps to open space.
//!
//! It is a Catmull-Rom spline, limited so that it never overshoots a stop. Where that would pass through something,
//! it takes a detour, or cuts to the next stop if it finds none.

use crate::camera::Pose;
use crate::geometry::Aabb;
use crate::slim::par_map;
use crate::survey::first_hit_within;
use crate::world::World;
use glam::Vec3;
use std::f32::consts::{PI, TAU};

/// A leg's spline is checked for obstacles as this many straight segments.
const CHECKED_SEGMENTS: u32 = 48;
/// How many seeded random points are scattered round a blocked leg. A detour goes through one or two of them.
const WAYPOINTS: usize = 512;
/// From each end of the leg, only this many of the visible waypoints are tried.
const MAX_PAIRED: usize = 40;
/// How many rounds of corner cutting smooth a detour.
const ROUNDINGS: usize = 4;

/// Position, yaw and pitch.
type Channels = [f32; 5];

/// A path through poses that spends equal time between each pair.
#[derive(Clone, Debug)]
pub struct Tour {
    stops: Vec<Channels>,
    legs: Vec<Leg>,
}

/// How the eye gets from one stop to the next.
#[derive(Clone, Debug, PartialEq)]
enum Leg {
    Spline,
    /// Along straight lines through these points, the stops included.
    Detour(Vec<Vec3>),
    /// It stays for half the time, and is then at the next stop.
    Cut,
}

impl Tour {
    /// The plain spline through `poses`, whatever is in its way. `None` if there are no poses.
    pub fn new(poses: impl IntoIterator<Item = Pose>) -> Option<Self> {
        let mut stops: Vec<Channels> = Vec::new();
        for Pose { eye, yaw, pitch } in poses {
            // Turn the short way round.
            let yaw = stops.last().map_or(yaw, |last| last[3] + (yaw - last[3] + PI).rem_euclid(TAU) - PI);
            stops.push([eye.x, eye.y, eye.z, yaw, pitch]);
        }
        (!stops.is_empty()).then(|| Self { legs: vec![Leg::Spline; stops.len() - 1], stops })
    }

    /// The number of stretches between stops.
    pub fn legs(&self) -> usize {
        self.stops.len() - 1
    }

    /// The pose at `progress`, from 0 at the first stop to 1 at the last.
    pub fn pose_at(&self, progress: f64) -> Pose {
        let along = progress.clamp(0.0, 1.0) * self.legs() as f64;
        let (leg, t) = (along as usize, along.fract() as f32);
        let way = self.legs.get(leg).unwrap_or(&Leg::Spline);
        let (leg, t) = if *way == Leg::Cut { (leg + usize::from(t >= 0.5), 0.0) } else { (leg, t) };
        let stop = |index: usize| self.stops[index.min(self.legs())];
        let [before, from, to, after] = [leg.saturating_sub(1), leg, leg + 1, leg + 2].map(stop);
        let [x, y, z, yaw, pitch] = std::array::from_fn(|i| {
            let change = to[i] - from[i];
            let (leaving, arriving) = (slope(from[i] - before[i], change), slope(change, after[i] - to[i]));
            from[i]
                + t * (leaving
                    + t * (3.0 * change - 2.0 * leaving - arriving + t * (leaving + arriving - 2.0 * change)))
        });
        let eye = if let Leg::Detour(points) = way { along_lines(points, t * t * (3.0 - 2.0 * t)) } else { None };
        Pose { eye: eye.unwrap_or(Vec3::new(x, y, z)), yaw, pitch }
    }
}

/// The point at `share` of the way along a polyline.
fn along_lines(points: &[Vec3], share: f32) -> Option<Vec3> {
    let mut left = share * length(points);
    points.windows(2).find_map(|ends| {
        let length = ends[0].distance(ends[1]);
        left -= length;
        (left < 0.0).then(|| ends[1].lerp(ends[0], -left / length))
    })
}

/// The spline's slope at a stop: the harmonic mean of the changes before and after it, or zero at a turning point.
/// That keeps the curve between its stops, and so above the floor.
fn slope(before: f32, after: f32) -> f32 {
    if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
}

/// The tour through `stops` that avoids the level. `None` if there are no stops.
pub fn routed_tour(world: &World, stops: &[Pose]) -> Option<Tour> {
    let mut tour = Tour::new(stops.iter().copied())?;
    let route = |leg: usize| {
        let eye_at = |segment| {
            tour.pose_at((leg as f64 + f64::from(segment) / f64::from(CHECKED_SEGMENTS)) / tour.legs() as f64).eye
        };
        if is_clear(world, &(0..=CHECKED_SEGMENTS).map(eye_at).collect::<Vec<_>>()) {
            return Leg::Spline;
        }
        detour(world, stops[leg].eye, stops[leg + 1].eye).map_or(Leg::Cut, |points| Leg::Detour(rounded(world, points)))
    };
    tour.legs = par_map(0..tour.legs(), route);
    Some(tour)
}

/// Whether a polyline hits nothing.
fn is_clear(world: &World, points: &[Vec3]) -> bool {
    points.windows(2).all(|ends| {
        let (direction, length) = (ends[1] - ends[0]).normalize_and_length();
        first_hit_within(world, ends[0], direction, length).is_none()
    })
}

/// The shortest clear way between two points that is found among the waypoints.
fn detour(world: &World, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
    if is_clear(world, &[from, to]) {
        return Some(vec![from, to]);
    }
    let (ends, mut random) = (Aabb::around([from, to]), fastrand::Rng::with_seed(5));
    let margin = Vec3::new(0.5, 0.25, 0.5) * from.distance(to);
    let lowest = (ends.min - margin).with_y(ends.min.y);
    let point = |_| lowest + (ends.max + margin - lowest) * Vec3::new(random.f32(), random.f32().powi(3), random.f32());
    let mut points: Vec<Vec3> = (0..WAYPOINTS).map(point).collect();
    points.sort_by_cached_key(|&point| length(&[from, point, to]).to_bits());
    let seen_from = |end: Vec3| -> Vec<Vec3> {
        points.iter().copied().filter(|&point| is_clear(world, &[end, point])).take(MAX_PAIRED).collect()
    };
    let (firsts, seconds) = (seen_from(from), seen_from(to));
    let mut ways: Vec<[Vec3; 4]> =
        firsts.iter().flat_map(|&first| seconds.iter().map(move |&second| [from, first, second, to])).collect();
    ways.sort_by_cached_key(|way| length(way).to_bits());
    ways.into_iter().find(|way| is_clear(world, &way[1..3])).map(Vec::from)
}

fn length(points: &[Vec3]) -> f32 {
    points.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

/// Chaikin's corner cutting, but a corner stays where cutting it would hit something.
fn rounded(world: &World, mut points: Vec<Vec3>) -> Vec<Vec3> {
    points.dedup();
    for _ in 0..ROUNDINGS {
        let corners = points.windows(3).flat_map(|three| {
            let cuts = [0.25, 0.1].map(|share| vec![three[1].lerp(three[0], share), three[1].lerp(three[2], share)]);
            cuts.into_iter().find(|cut| is_clear(world, cut)).unwrap_or(vec![three[1]])
        });
        points = points.first().copied().into_iter().chain(corners).chain(points.last().copied()).collect();
    }
    points
}
