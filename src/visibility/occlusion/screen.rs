//! What the buffer and both rasterisers share: tiles, the mapping to samples, and a triangle's setup.

use crate::geometry::Aabb;
use glam::{IVec2, Vec2, Vec3};

/// The samples in a cell, whose coverage fills 32 bits, a byte to a row.
pub(super) const CELL: IVec2 = IVec2::new(8, 4);
/// The samples in a tile: 4 × 2 cells, one to a vector lane.
pub(super) const TILE: IVec2 = IVec2::new(32, 8);
/// Where each lane's cell starts in its tile.
pub(super) const CELL_X: [f32; 8] = [0.0, 8.0, 16.0, 24.0, 0.0, 8.0, 16.0, 24.0];
pub(super) const CELL_Y: [f32; 8] = [0.0, 0.0, 0.0, 0.0, 4.0, 4.0, 4.0, 4.0];
/// GPUs round vertices to this fraction of a pixel; doing the same gives the same coverage.
pub(super) const SUBPIXELS: f32 = 256.0;
/// Covers that rounding, and the rounding of both processors before it.
const SNAP_MARGIN: f32 = 4.0 / SUBPIXELS;
/// Triangles that reach beyond this many half-screens from the middle are clipped, to keep floats exact.
pub(super) const GUARD_BAND: f32 = 2.0;
/// A box must be this much further than an occluder to be hidden. It covers rounding on both
/// processors, and the renderer's bias of back faces.
pub(super) const DEPTH_SLACK: f32 = 1.002;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(32))]
pub(super) struct Tile {
    /// Every sample of the cell is at least this near.
    pub whole: [f32; 8],
    /// The samples in `mask` are at least this near.
    pub part: [f32; 8],
    pub mask: [u32; 8],
}

/// From the world to samples.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Screen {
    pub eye: Vec3,
    /// The rows that give clip-space x, y and w from a position relative to the eye.
    pub rows: [Vec3; 3],
    pub near: f32,
    /// Half the picture's size, in pixels.
    pub half: Vec2,
    pub rows_per_pixel: f32,
    /// Where in its pixel the sample of each of a tile's rows is.
    pub sample_x: [f32; 8],
    pub tiles: IVec2,
    /// Twice the area, in samples, below which a triangle is left out.
    pub least_double_area: f32,
    pub one_sided: bool,
}

/// A triangle ready to be drawn, in samples, with its corners from top to bottom.
#[derive(Clone, Copy)]
pub(super) struct Setup {
    pub top: Vec2,
    pub middle: Vec2,
    pub bottom_y: f32,
    /// The change in x for each row, from top to bottom, top to middle and middle to bottom.
    pub slopes: [f32; 3],
    pub left: f32,
    pub right: f32,
    /// Depth at `top`, lowered so that the plane gives a cell's furthest depth at its first corner.
    pub depth: f32,
    pub gradient: Vec2,
    pub furthest: f32,
    pub nearest: f32,
}

/// The rectangle round a box or a triangle on the screen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    /// The first and last cell.
    pub cells: [IVec2; 2],
    pub nearest: f32,
    pub pixels: f32,
}

impl Screen {
    /// Clip-space x, y and w.
    #[inline(always)]
    pub fn clip_of(&self, position: Vec3) -> Vec3 {
        Vec3::from_array(self.rows.map(|row| row.dot(position - self.eye)))
    }

    /// From a box in pixels and `1/w`. Without one, the thing reaches the near plane and may be anywhere.
    #[inline(always)]
    pub fn footprint(&self, projected: Option<Aabb>) -> Footprint {
        let (size, to_samples) = (self.half * 2.0, Vec2::new(1.0, self.rows_per_pixel));
        let Aabb { min, max } = projected.unwrap_or(Aabb { min: Vec3::ZERO, max: size.extend(f32::INFINITY) });
        let on_screen = |pixel: Vec3| pixel.truncate().max(Vec2::ZERO).min(size - 0.01);
        let (low, high) = (on_screen(min), on_screen(max));
        let cell = |pixel: Vec2| (pixel * to_samples / CELL.as_vec2()).as_ivec2();
        Footprint {
            cells: [cell(low), cell(high)],
            nearest: max.z * DEPTH_SLACK,
            pixels: (high - low).element_product(),
        }
    }

    /// Whether a box in pixels lies between the middles of two rows or columns, even once its corners are snapped.
    #[inline(always)]
    pub fn misses_samples(&self, Aabb { min, max }: &Aabb) -> bool {
        let (first, last) = ((min.truncate() - (0.5 + SNAP_MARGIN)).ceil(), max.truncate() - (0.5 - SNAP_MARGIN));
        self.rows_per_pixel == 1.0 && first.cmpgt(last).any()
    }

    /// The tiles that hold samples from `start` up to `end` along an axis.
    #[inline(always)]
    pub fn tile_range(&self, axis: usize, start: f32, end: f32) -> std::ops::Range<i32> {
        let samples = self.tiles[axis] * TILE[axis];
        (start as i32).max(0) / TILE[axis]..((end as i32 + 1).clamp(0, samples) + TILE[axis] - 1) / TILE[axis]
    }
}
