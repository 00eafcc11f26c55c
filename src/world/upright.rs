//! Telling from its floors that a level has Z up, and standing it upright. In doubt, Y is up.

use crate::geometry::{Aabb, Triangle};
use crate::level::{Geometry, Level, Up};
use glam::Vec3;
use rayon::prelude::*;

/// A face is a floor if its normal has this much of the up axis.
const LEVEL: f64 = 0.9;
/// Real levels with Z up had 0.31 or more of their area facing +Z, and 1.7 times what faced +Y.
/// Those with Y up had at most 0.22, and 1.2 times.
const LEAST_SHARE: f64 = 0.26;
const LEAST_LEAD: f64 = 1.45;
/// Vaults and caves have less floor, so a smaller share will do if it leads by more, and leads what faces +X too.
const LEAST_CLEAR_SHARE: f64 = 0.2;
const CLEAR_LEAD: f64 = 1.8;
/// Fewer triangles than a box has show no floor.
const LEAST_TRIANGLES: usize = 12;
/// A corridor along X has more wall than floor, but not this many times as much.
const CORRIDOR_LEAD: f64 = 3.0;
/// Things stand on floors, so their mean height is at most this share of the level's. A door's front is not.
const HIGHEST_FLOORS: f64 = 0.8;

#[derive(Clone, Copy, Default)]
struct Areas {
    all: f64,
    facing_x: f64,
    facing_y: f64,
    facing_z: f64,
    /// Area times z, over what faces +Z.
    moment_z: f64,
    /// Whether any face does not lie across Z, as none does in a picture or a stack of them.
    has_relief: bool,
}

impl Areas {
    fn of(triangle: Triangle) -> Self {
        let [a, b, c] = triangle.0.map(|corner| corner.as_dvec3());
        let (normal, area) = (b - a).cross(c - a).normalize_and_length();
        let facing = |along: f64| if along > LEVEL { area } else { 0.0 };
        Self {
            all: area,
            facing_x: facing(normal.x),
            facing_y: facing(normal.y),
            facing_z: facing(normal.z),
            moment_z: facing(normal.z) * (a.z + b.z + c.z) / 3.0,
            has_relief: area > 0.0 && normal.z.abs() < 0.999,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            all: self.all + other.all,
            facing_x: self.facing_x + other.facing_x,
            facing_y: self.facing_y + other.facing_y,
            facing_z: self.facing_z + other.facing_z,
            moment_z: self.moment_z + other.moment_z,
            has_relief: self.has_relief || other.has_relief,
        }
    }
}

/// For geometry that was loaded with Y up.
pub(super) fn has_z_up(geometry: &Geometry) -> bool {
    let sum = |triangles: &[[u32; 3]]| {
        let areas = triangles.iter().map(|&indices| Areas::of(Triangle::indexed(&geometry.positions, indices)));
        areas.fold(Areas::default(), Areas::plus)
    };
    // Summed in fixed pieces, so that the answer does not depend on the threads.
    let pieces: Vec<Areas> = geometry.triangles.par_chunks(1 << 16).map(sum).collect();
    let areas = pieces.into_iter().fold(Areas::default(), Areas::plus);
    let is_clear = areas.facing_z > (CLEAR_LEAD * areas.facing_y).max(LEAST_LEAD * areas.facing_x);
    let least_share = if is_clear { LEAST_CLEAR_SHARE } else { LEAST_SHARE };
    if geometry.triangles.len() < LEAST_TRIANGLES || !areas.has_relief || areas.facing_z < least_share * areas.all {
        return false;
    }
    let bounds = Aabb::around(geometry.positions.iter().copied());
    let size = bounds.size().as_dvec3();
    let lead = if size.x > 3.0 * size.y { CORRIDOR_LEAD } else { LEAST_LEAD };
    let floor_height = areas.moment_z / areas.facing_z - f64::from(bounds.min.z);
    areas.facing_z > lead * areas.facing_y && floor_height < HIGHEST_FLOORS * size.z
}

/// Makes a level that was loaded with Y up what it would have been with Z up.
pub(super) fn turn_z_up(level: &mut Level) {
    let Geometry { positions, attributes, .. } = &mut level.geometry;
    positions.par_iter_mut().zip(attributes).for_each(|(position, attributes)| {
        *position = Up::Z.to_level(*position);
        let normal = Up::Z.to_level(Vec3::from_slice(&attributes.normal.map(f32::from)));
        attributes.normal = normal.extend(0.0).to_array().map(|value| value as i8);
    });
    level.coordinates.up = Up::Z;
}
