//! A tour that keeps to open space: round what is in the way, or with a cut where no way is found.

use super::tour::{Leg, Tour};
use crate::camera::Pose;
use crate::geometry::Aabb;
use crate::survey::first_hit_within;
use crate::world::World;
use glam::Vec3;
use rayon::prelude::*;

/// The straight pieces in which a leg's spline is checked.
const CHECKED_PIECES: u32 = 48;
/// Seeded points round a leg, of which a detour takes one or two.
const WAYPOINTS: usize = 512;
/// How many of those that each end sees are paired.
const MOST_PAIRED: usize = 40;
/// How often a detour's corners are cut, where there is room.
const ROUNDINGS: usize = 4;

/// `None` if there are no stops.
pub fn routed_tour(world: &World, stops: &[Pose]) -> Option<Tour> {
    let mut tour = Tour::new(stops.iter().copied())?;
    let route = |leg: usize| {
        let eye_at =
            |piece| tour.pose_at((leg as f64 + f64::from(piece) / f64::from(CHECKED_PIECES)) / tour.legs() as f64).eye;
        if is_clear(world, &(0..=CHECKED_PIECES).map(eye_at).collect::<Vec<_>>()) {
            return Leg::Spline;
        }
        detour(world, stops[leg].eye, stops[leg + 1].eye).map_or(Leg::Cut, |points| Leg::Detour(rounded(world, points)))
    };
    let legs: Vec<Leg> = (0..tour.legs()).into_par_iter().map(route).collect();
    legs.into_iter().enumerate().for_each(|(index, leg)| tour.set_leg(index, leg));
    Some(tour)
}

fn is_clear(world: &World, points: &[Vec3]) -> bool {
    points.windows(2).all(|ends| {
        let (direction, length) = (ends[1] - ends[0]).normalize_and_length();
        first_hit_within(world, ends[0], direction, length).is_none()
    })
}

/// The shortest that is found.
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
        points.iter().copied().filter(|&point| is_clear(world, &[end, point])).take(MOST_PAIRED).collect()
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

/// Chaikin's corner cutting, with a corner left where a cut would meet something.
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
