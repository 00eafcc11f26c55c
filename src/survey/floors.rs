//! Rays find where a level's floors are, and how much room there is above and around them.

use super::eye_height;
use super::probe::{cast, first_hit, first_hit_within, normal_at, thinning};
use crate::geometry::Ray;
use crate::slim::{SlimSort, par_map};
use crate::tree::Hit;
use crate::visibility::Surface;
use crate::world::World;
use glam::{Quat, Vec3};
use std::cell::RefCell;
use std::f32::consts::TAU;

const VERTICAL_RAYS: usize = 384;
const MAX_SPOTS: usize = 512;
/// The horizontal rays round each spot.
pub(super) const BEARINGS: usize = 12;

#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Floors {
    pub eye_height: f32,
    /// In seeded random order.
    pub spots: Vec<Spot>,
}

/// A place where a person could stand.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Spot {
    pub floor: Vec3,
    /// Infinite under the sky.
    pub headroom: f32,
    /// Whether it is roofed by the back of a face, and so inside something, such as a hill or a solid block.
    pub is_in_solid: bool,
    /// The distance to what is in the way on each bearing, at eye height; infinite if nothing is.
    pub clearance: [f32; BEARINGS],
    /// How many of those bearings end on the front of a steep face.
    pub walls: usize,
}

impl Spot {
    pub fn is_enclosed(&self) -> bool {
        !self.is_in_solid && self.walls * 3 >= BEARINGS * 2
    }

    pub fn least_clearance(&self) -> f32 {
        self.clearance.into_iter().fold(f32::INFINITY, f32::min)
    }
}

pub(super) fn bearing(index: usize) -> Vec3 {
    Quat::from_rotation_y(index as f32 * TAU / BEARINGS as f32) * Vec3::NEG_Z
}

impl Floors {
    /// The eye height is guessed if none is given.
    pub fn new(world: &World, eye_height: Option<f32>) -> Self {
        let thinning = thinning(world);
        let mut random = fastrand::Rng::with_seed(1);
        let core = world.extent.core;
        let places: Vec<Vec3> = (0..VERTICAL_RAYS / thinning.min(4))
            .map(|_| core.min + core.size() * Vec3::new(random.f32(), 0.0, random.f32()))
            .collect();
        let lines: Vec<Vec<Spot>> = par_map(&places, |&place| floors_above(world, place));

        let headrooms: Vec<Vec<f32>> =
            lines.iter().map(|line| line.iter().map(|spot| spot.headroom).collect()).collect();
        let eye_height = eye_height.unwrap_or_else(|| eye_height::guess(world, &headrooms));
        let mut spots: Vec<Spot> =
            lines.into_iter().flatten().filter(|spot| spot.headroom > eye_height * 1.1).collect();
        random.shuffle(&mut spots);
        spots.truncate(MAX_SPOTS / thinning);
        let survey = |mut spot| {
            is_wide(world, &spot, eye_height).then(|| look_around(world, &mut spot, eye_height)).map(|()| spot)
        };
        let spots: Vec<Spot> = par_map(spots, survey).into_iter().flatten().collect();
        Self { eye_height, spots }
    }
}

/// The faces on a vertical line that point up and have no solid lying on them.
fn floors_above(world: &World, place: Vec3) -> Vec<Spot> {
    let (core, margin) = (world.extent.core, world.extent.size * 0.1);
    let ray = Ray { origin: place - Vec3::Y * margin, direction: Vec3::Y };
    let hits = RefCell::new(Vec::new());
    cast(world, &ray, core.size().y + 2.0 * margin, |hit| {
        hits.borrow_mut().extend((world.surfaces[hit.material as usize] == Surface::Solid).then_some(*hit));
        false
    });
    let mut hits = hits.into_inner();
    // Where a floor is doubled, its upper side comes last.
    hits.slim_sort_by(|a, b| {
        a.distance.total_cmp(&b.distance).then(normal_at(world, a).y.total_cmp(&normal_at(world, b).y))
    });
    let floors = hits.iter().enumerate().filter(|(_, hit)| normal_at(world, hit).y > 0.7);
    let spots = floors.filter_map(|(index, hit)| {
        let above = hits.get(index + 1);
        let headroom = above.map_or(f32::INFINITY, |above| above.distance - hit.distance);
        let (floor, roof_normal) = (ray.at(hit.distance), above.map_or(0.0, |above| normal_at(world, above).y));
        // Close under another floor, this one is buried.
        let is_buried = roof_normal >= 0.7 && headroom <= margin / 10.0;
        let clearance = [f32::INFINITY; BEARINGS];
        (!is_buried).then_some(Spot { floor, headroom, is_in_solid: roof_normal > 0.0, clearance, walls: 0 })
    });
    spots.collect()
}

/// Whether there is room for two feet, as there is not on a pipe, a rail or a slat.
fn is_wide(world: &World, spot: &Spot, eye_height: f32) -> bool {
    let step = eye_height * 0.15;
    let has_floor =
        |side: Vec3| first_hit_within(world, spot.floor + (side + Vec3::Y) * step, Vec3::NEG_Y, 2.0 * step).is_some();
    [Vec3::X, Vec3::Z].into_iter().all(|side| has_floor(side) || has_floor(-side))
}

fn look_around(world: &World, spot: &mut Spot, eye_height: f32) {
    for index in 0..BEARINGS {
        if let Some(hit) = first_hit(world, spot.floor + Vec3::Y * eye_height, bearing(index)) {
            let normal = normal_at(world, &hit);
            // Of two faces back to back the ray may meet either, so look for a front face there too.
            let is_front = |hit: &Hit| normal_at(world, hit).dot(bearing(index)) < 0.0;
            let ray = Ray { origin: spot.floor + Vec3::Y * eye_height, direction: bearing(index) };
            let faces_us = is_front(&hit) || cast(world, &ray, hit.distance * 1.001, is_front).is_some();
            spot.clearance[index] = hit.distance;
            spot.walls += usize::from(faces_us && normal.y.abs() < 0.5);
        }
    }
}
