//! Where the camera goes when no view is saved.

use super::floors::{BEARINGS, Floors, Spot, bearing};
use super::probe::{first_hit, normal_at};
use crate::camera::Pose;
use crate::world::World;
use glam::{Quat, Vec3};

/// How many views `bench`, `compare` and the tour get when none is saved.
const CHOSEN_VIEWS: usize = 12;
/// How many of the longest sight lines get a fan of rays.
const CANDIDATES: usize = 96;

struct SightLine {
    pose: Pose,
    length: f32,
}

/// Inside at eye height, facing a long open line; else from outside.
pub(super) fn first_look(world: &World, floors: &Floors, fov_degrees: f32) -> Pose {
    let mut lines = sight_lines(world, floors);
    lines.sort_by(|a, b| b.length.total_cmp(&a.length));
    let rated = lines.iter().take(CANDIDATES).map(|line| (openness(world, floors, &line.pose), line.pose));
    let best = rated.max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or_else(|| seen_from_outside(world, 0.0, fov_degrees), |(_, pose)| pose)
}

/// The first look, and then seeded poses.
pub(super) fn chosen_poses(world: &World, floors: &Floors, fov_degrees: f32) -> Vec<Pose> {
    let lines = sight_lines(world, floors);
    let pose = |index: usize| match lines.get(index) {
        _ if index == 0 => first_look(world, floors, fov_degrees),
        Some(line) => line.pose,
        None => seen_from_outside(world, index as f32 * std::f32::consts::TAU / CHOSEN_VIEWS as f32, fov_degrees),
    };
    (0..CHOSEN_VIEWS).map(pose).collect()
}

/// The longest line from each spot that is indoors and clear of the walls; none if the level has no inside.
fn sight_lines(world: &World, floors: &Floors) -> Vec<SightLine> {
    let eye_height = floors.eye_height;
    let indoors = floors.spots.iter().filter(|spot| spot.is_enclosed() && spot.least_clearance() > eye_height * 0.25);
    let longest_from = |spot: &Spot| {
        let ending = (0..BEARINGS).filter(|&index| spot.clearance[index].is_finite());
        let longest = ending.max_by(|&a, &b| spot.clearance[a].total_cmp(&spot.clearance[b]))?;
        let (direction, length) = (bearing(longest), spot.clearance[longest]);
        // A ledge or a table top has a fine view too, but is no place to walk from.
        let has_floor_ahead = || {
            let ahead = spot.floor + (direction + Vec3::Y) * eye_height;
            first_hit(world, ahead, Vec3::NEG_Y).is_some_and(|hit| hit.distance < eye_height * 1.35)
        };
        let pose = Pose::looking_along(spot.floor + Vec3::Y * eye_height, direction);
        (length > eye_height * 1.5 && has_floor_ahead()).then_some(SightLine { pose, length })
    };
    let lines: Vec<SightLine> = indoors.filter_map(longest_from).collect();
    // A few hollows do not make an object or a landscape an interior.
    if lines.len() * 16 >= floors.spots.len() { lines } else { Vec::new() }
}

/// Minus the sum of 1/distance over a fan of rays, so that one pillar in the way spoils a long hall.
/// Empty sky and the backs of faces count as near.
fn openness(world: &World, floors: &Floors, pose: &Pose) -> f32 {
    let fan = (-4..=4).flat_map(|across| [0.0, 0.2].map(|up| Vec3::new(across as f32 * 0.12, up, -1.0).normalize()));
    let distance = |direction: Vec3| {
        let hit = first_hit(world, pose.eye, direction).filter(|hit| normal_at(world, hit).dot(direction) < 0.0);
        hit.map_or(floors.eye_height, |hit| hit.distance)
    };
    -fan.map(|direction| distance(pose.rotation() * direction).recip()).sum::<f32>()
}

fn seen_from_outside(world: &World, turn: f32, fov_degrees: f32) -> Pose {
    let away = Quat::from_rotation_y(turn) * Vec3::new(0.55, 0.55, 1.0).normalize();
    let distance = world.extent.size / 2.0 / (fov_degrees.to_radians() / 2.0).sin();
    Pose::looking_along(world.extent.core.center() + away * distance, -away)
}
