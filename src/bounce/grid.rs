//! Where the probes are: one grid over the level and, if that is too coarse for a person, finer ones round the eye.

use crate::geometry::Aabb;
use glam::{UVec3, Vec3};

pub const MAX_GRIDS: usize = 5;
/// The most probes of a grid that serves alone, and of each of several. Only those near a surface are traced.
const MAX_PROBES_ALONE: u32 = 96 * 1024;
const MAX_PROBES: u32 = 40 * 1024;
/// A grid gives way to the next coarser over this many cells at its sides.
pub const FADE_CELLS: f32 = 3.0;
/// A grid starts this many cells before the level. The odd numbers keep probes out of walls that lie on round ones.
const MARGIN: Vec3 = Vec3::new(1.37, 1.43, 1.31);
/// Spacings in eye heights: the finest that is of use, that of the finest grid round the eye, and the widest with which
/// one grid will do.
const FINEST: f32 = 1.0 / 6.0;
const NEAR: f32 = 1.0 / 3.0;
const WIDEST: f32 = 1.0 / 2.2;
/// However small a level is, it is this many cells long.
const FEWEST_CELLS: f32 = 20.0;
/// The most that one grid is finer than the next, unless that would take too many.
const RATIO: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ProbeGrid {
    /// The first probe.
    pub origin: Vec3,
    pub spacing: f32,
    pub counts: UVec3,
    /// The cells at which it has wholly given way. Where the level ends first, they lie beyond the grid.
    pub fade_min: Vec3,
    pub fade_max: Vec3,
}

impl ProbeGrid {
    /// The finest first. They change only when the eye has moved a quarter of the finest one's width.
    pub fn all(level: &Aabb, eye: Vec3, eye_height: f32) -> Vec<Self> {
        let longest = level.size().max_element().max(1e-12);
        let fitting = |probes: u32| {
            let mut spacing = (FINEST * eye_height).clamp(longest / 4096.0, longest / FEWEST_CELLS);
            while counts_for(level, spacing).as_vec3().element_product() > probes as f32 {
                spacing *= 1.02;
            }
            spacing
        };
        let is_alone = fitting(MAX_PROBES_ALONE) <= WIDEST * eye_height;
        let widest = fitting(if is_alone { MAX_PROBES_ALONE } else { MAX_PROBES });
        let shrink = if is_alone { 1.0 } else { widest / (NEAR * eye_height) };
        let steps = shrink.log(RATIO).ceil().min(MAX_GRIDS as f32 - 1.0);
        // Beyond this the steps between grids would show more than the finest one gains.
        let ratio = shrink.powf(steps.recip()).min(2.0 * RATIO);
        let finer = (1..=steps as i32).rev().filter_map(|step| Self::around(level, eye, widest / ratio.powi(step)));
        finer.chain([Self::part_of(level, widest, UVec3::ZERO, counts_for(level, widest))]).collect()
    }

    /// As much as fits of the grid with this spacing, half as high as it is wide. `None` if the level is too far off.
    fn around(level: &Aabb, eye: Vec3, spacing: f32) -> Option<Self> {
        let whole = counts_for(level, spacing);
        let sized = |side: u32| UVec3::new(side, side / 2, side).min(whole);
        let side = (8..512).take_while(|&side| sized(side).element_product() <= MAX_PROBES).last()?;
        let (wanted, counts) = (Vec3::new(1.0, 0.5, 1.0) * side as f32, sized(side));
        let step = (wanted / 4.0).floor();
        let middle = (((eye - level.min) / spacing + MARGIN) / step).round() * step;
        let is_near = middle.cmpgt(-wanted / 2.0).all() && middle.cmplt(whole.as_vec3() + wanted / 2.0).all();
        let first = (middle - counts.as_vec3() / 2.0).as_uvec3().min(whole - counts);
        is_near.then(|| Self::part_of(level, spacing, first, counts))
    }

    fn part_of(level: &Aabb, spacing: f32, first: UVec3, counts: UVec3) -> Self {
        let beyond = |is_at_end| Vec3::select(is_at_end, Vec3::splat(FADE_CELLS), Vec3::ZERO);
        Self {
            origin: level.min + (first.as_vec3() - MARGIN) * spacing,
            spacing,
            counts,
            fade_min: -beyond(first.cmpeq(UVec3::ZERO)),
            fade_max: (counts - 1).as_vec3() + beyond((first + counts).cmpeq(counts_for(level, spacing))),
        }
    }

    pub fn probe_count(&self) -> usize {
        self.counts.element_product() as usize
    }

    /// From one probe to the next along each axis, in the order in which they are stored.
    pub(super) fn strides(&self) -> UVec3 {
        UVec3::new(1, self.counts.x, self.counts.x * self.counts.y)
    }

    pub(super) fn cell_of(&self, probe: usize) -> UVec3 {
        UVec3::splat(probe as u32) / self.strides() % self.counts
    }
}

fn counts_for(level: &Aabb, spacing: f32) -> UVec3 {
    (level.size() / spacing + MARGIN).as_uvec3() + 3
}
