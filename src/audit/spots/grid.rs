//! A square grid on the ground, fixed to the file's coordinates so that no edit to the level moves it.

use crate::level::{Coordinates, Up};
use glam::{DVec2, IVec2, Vec2};

/// Its points are at the multiples of the spacing. It takes and gives a level's x and z.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub spacing: f64,
    /// How far the level's origin is past a point.
    offset: DVec2,
}

impl Grid {
    pub fn new(Coordinates { origin, up }: Coordinates, spacing: f64) -> Self {
        let origin = DVec2::new(origin.x, if up == Up::Y { origin.z } else { -origin.y });
        Self { spacing, offset: origin.rem_euclid(DVec2::splat(spacing)) }
    }

    pub fn point(&self, cell: IVec2) -> Vec2 {
        (cell.as_dvec2() * self.spacing - self.offset).as_vec2()
    }

    /// The cell round the nearest point.
    pub fn cell(&self, place: Vec2) -> IVec2 {
        ((place.as_dvec2() + self.offset) / self.spacing).round().as_ivec2()
    }

    pub fn cell_area(&self) -> f64 {
        self.spacing * self.spacing
    }

    /// The least multiple of `step` at which `area` has about `most` points or fewer.
    pub fn spacing_for(area: f64, step: f64, most: usize) -> f64 {
        step * ((area / most as f64).sqrt() / step).ceil().max(1.0)
    }
}
