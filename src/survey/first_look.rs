//! Where the camera goes when no view is saved.

use super::floors::{BEARINGS, Floors, Spot, bearing};
use super::framing::Framing;
use super::probe::{first_hit, normal_at};
use crate::camera::Pose;
use crate::slim::SlimSort;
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
pub(super) fn first_look(world: &World, floors: &Floors, framing: Framing) -> Pose {
    if let Some(opening) = open_side(world, floors) {
        return framing.fit(world, world.extent.core, -opening);
    }
    let mut lines = sight_lines(world, floors);
    lines.slim_sort_by(|a, b| b.length.total_cmp(&a.length));
    let rated = lines.iter().take(CANDIDATES).map(|line| (openness(world, floors, &line.pose), line.pose));
    let best = rated.max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or_else(|| seen_from_outside(world, 0.0, framing), |(_, pose)| pose)
}

/// The first look, and then seeded poses.
pub(super) fn chosen_poses(world: &World, floors: &Floors, framing: Framing) -> Vec<Pose> {
    let lines = sight_lines(world, floors);
    let pose = |index: usize| match lines.get(index) {
        _ if index == 0 => first_look(world, floors, framing),
        Some(line) => line.pose,
        None => seen_from_outside(world, index as f32 * std::f32::consts::TAU / CHOSEN_VIEWS as f32, framing),
    };
    (0..CHOSEN_VIEWS).map(pose).collect()
}

fn sight_lines(world: &World, floors: &Floors) -> Vec<SightLine> {
    let eye_height = floors.eye_height;
    let indoors = floors.spots.iter().filter(|spot| spot.is_enclosed() && spot.least_clearance() > eye_height * 0.25);
    let longest_from = |spot: &Spot| {
        let ending = (0..BEARINGS).filter(|&index| spot.clearance[index].is_finite());
        let longest = ending.max_by(|&a, &b| spot.clearance[a].total_cmp(&spot.clearance[b]))?;
        let (direction, length) = (bearing(longest), spot.clearance[longest]);
        // A ledge or a table top has a fine view too, but is no place to walk from.
        let has_floor_ahead = || {
            let mut paces = [1.0, 2.0, 3.5].into_iter().filter(|&pace| pace == 1.0 || pace * eye_height < length / 2.0);
            paces.all(|pace| {
                let ahead = spot.floor + (direction * pace + Vec3::Y) * eye_height;
                first_hit(world, ahead, Vec3::NEG_Y).is_some_and(|hit| hit.distance < eye_height * (1.0 + 0.35 * pace))
            })
        };
        let pose = Pose::looking_along(spot.floor + Vec3::Y * eye_height, direction);
        (length > eye_height * 1.5 && has_floor_ahead()).then_some(SightLine { pose, length })
    };
    let lines: Vec<SightLine> = indoors.filter_map(longest_from).collect();
    // A few hollows do not make an object or a landscape an interior, and nor do streets make a town one.
    let roofed = floors.spots.iter().filter(|spot| spot.is_enclosed() && spot.headroom.is_finite()).count();
    if lines.len().min(roofed) * 16 >= floors.spots.len() { lines } else { Vec::new() }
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

/// The way out of a lone room that lacks a wall, as a stage or a doll's house does. That is how it is meant to be seen.
fn open_side(world: &World, floors: &Floors) -> Option<Vec3> {
    let size = world.extent.core.size();
    let covered: Vec<&Spot> = floors.spots.iter().filter(|spot| spot.headroom.is_finite()).collect();
    let way_out = |spot: &&Spot| {
        (0..BEARINGS)
            .filter(|&index| spot.clearance[index].is_infinite())
            .map(bearing)
            .sum::<Vec3>()
            .normalize_or_zero()
    };
    let mean = covered.iter().map(way_out).sum::<Vec3>() / covered.len().max(1) as f32;
    let is_compact = size.y * 2.0 > size.x.max(size.z) && size.x.min(size.z) * 4.0 > size.x.max(size.z);
    let is_one_room = is_compact && covered.len() * 3 > floors.spots.len();
    let squarest = (0..BEARINGS).step_by(BEARINGS / 4).map(bearing).max_by(|a, b| a.dot(mean).total_cmp(&b.dot(mean)));
    squarest.filter(|side| is_one_room && side.dot(mean) > 0.55)
}

/// A flat level is seen from higher up than a tall one, since its plan is what there is to see.
fn seen_from_outside(world: &World, turn: f32, framing: Framing) -> Pose {
    let size = world.extent.detail.size();
    let tallness = (size.y / size.x.max(size.z)).min(1.0);
    let away = Vec3::new(0.5, 1.05 - 0.6 * tallness, 1.0).normalize();
    framing.fit(world, world.extent.detail, Quat::from_rotation_y(turn) * -away)
}
