//! Telling that a level has Z up. In doubt, Y stays up.

use super::extent::percentiles;
use crate::geometry::{Aabb, Triangle};
use crate::level::Geometry;
use glam::{DVec3, Vec3};

const SAMPLED_VERTICES: usize = 1 << 13;
/// Few triangles may have most of the area, so only a very large level is sampled.
const SAMPLED_TRIANGLES: usize = 1 << 20;
/// Most levels are flat: their height is less than this share of their depth. Eleven real ones had 0 to 0.54.
const FLAT: f32 = 0.6;
/// The size is taken without this share of the vertices at each end, which leaves out masts and strays.
const OUTLIERS: f32 = 0.02;
/// A face is a floor if its normal has this much of the up axis.
const LEVEL: f64 = 0.9;
/// A level has at least this share of its area in floors. A figure or a tree, seen from the front, has less.
const MIN_FLOORS: f64 = 0.15;
/// A level that is not flat must have this many times as much floor along Z as along Y.
const CLEAR_LEAD: f64 = 1.6;
/// Things stand on floors, so their mean height is at most this share of the level's. A door's front is not.
const HIGHEST_FLOORS: f64 = 0.75;
/// A level this many times as long as it is wide may be a corridor, whose walls look just like floors.
const CORRIDOR: f32 = 5.0;
/// Ground has no underside, so the mean normal of a level under the sky points up by at least this much.
const MIN_MEAN_NORMAL: f64 = 0.03;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UpGuess {
    Y,
    /// One sign points to Z, but the floors do not bear it out.
    InDoubt,
    Z,
}

/// For geometry that was loaded with Y up.
pub(super) fn guess(geometry: &Geometry) -> UpGuess {
    let Geometry { positions, triangles, .. } = geometry;
    let sample: Vec<Vec3> = positions.iter().copied().step_by((positions.len() / SAMPLED_VERTICES) | 1).collect();
    let (bounds, size) = (Aabb::around(positions.iter().copied()), percentiles(&sample, OUTLIERS).size());

    // The sums are weighted by area. `floors` has what faces along each of +X, +Y and +Z.
    let (mut all, mut normals, mut floors, mut floor_height) = (0.0, DVec3::ZERO, DVec3::ZERO, 0.0);
    let mut has_walls = false;
    for &indices in triangles.iter().step_by((triangles.len() / SAMPLED_TRIANGLES) | 1) {
        let triangle = Triangle::indexed(positions, indices);
        let (normal, area) = (triangle.scaled_normal().as_dvec3().normalize_or_zero(), triangle.area());
        let floor = normal.map(|along| if along > LEVEL { area } else { 0.0 });
        (all, normals, floors) = (all + area, normals + normal * area, floors + floor);
        floor_height += floor.z * f64::from((triangle.center().z - bounds.min.z) / bounds.size().z);
        has_walls |= area > 0.0 && normal.z.abs() < LEVEL;
    }

    let is_flat = size.z < FLAT * size.y;
    let faces_up = normals.z > (MIN_MEAN_NORMAL * all).max(normals.y.abs());
    let has_floors = floors.z > (MIN_FLOORS * all).max(if is_flat { floors.y } else { CLEAR_LEAD * floors.y });
    let could_be_level = has_walls && floor_height < HIGHEST_FLOORS * floors.z && size.x < CORRIDOR * size.y;
    if has_floors && could_be_level {
        UpGuess::Z
    } else if has_walls && (is_flat || faces_up) {
        UpGuess::InDoubt
    } else {
        UpGuess::Y
    }
}
