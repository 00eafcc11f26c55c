//! The occlusion buffer, after the idea in Hasselgren, Andersson and Akenine-Möller, "Masked Software
//! Occlusion Culling" (2016).
//!
//! Coverage is one bit for each sample of the real picture, so a slit that the GPU would show stays open.
//! Depth is kept only per cell of 8 × 4 samples, as `1/w`: larger is nearer, and 0 is infinitely far.
//! With MSAA a row of pixels is four rows of samples, each shifted as in the standard pattern.

use super::{scalar, vector};
use crate::camera::View;
use crate::geometry::Aabb;
use crate::visibility::CullOptions;
use fearless_simd::Level;
use glam::{IVec2, UVec2, Vec2, Vec3};

/// The samples in a cell, whose coverage fills 32 bits, a byte to a row.
pub(super) const CELL: IVec2 = IVec2::new(8, 4);
/// The samples in a tile: 4 × 2 cells, one to a vector lane.
pub(super) const TILE: IVec2 = IVec2::new(32, 8);
/// Where each lane's cell starts in its tile.
pub(super) const CELL_X: [f32; 8] = [0.0, 8.0, 16.0, 24.0, 0.0, 8.0, 16.0, 24.0];
pub(super) const CELL_Y: [f32; 8] = [0.0, 0.0, 0.0, 0.0, 4.0, 4.0, 4.0, 4.0];
/// GPUs round vertices to this fraction of a pixel; doing the same gives the same coverage.
pub(super) const SUBPIXELS: f32 = 256.0;
/// Triangles that reach beyond this many half-screens from the middle are clipped, to keep floats exact.
pub(super) const GUARD_BAND: f32 = 2.0;
/// A box must be this much further than an occluder to be hidden. It covers rounding on both
/// processors, and the renderer's bias of back faces.
const DEPTH_SLACK: f32 = 1.002;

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

#[doc(hidden)]
#[derive(Debug, Default)]
pub struct OcclusionBuffer {
    tiles: Vec<Tile>,
    screen: Screen,
    level: Option<Level>,
}

impl OcclusionBuffer {
    pub fn clear(&mut self, view: &View, options: &CullOptions) {
        let rows_per_pixel = if options.multisampled { 4 } else { 1 };
        let samples = view.size().max(UVec2::ONE).as_ivec2() * IVec2::new(1, rows_per_pixel);
        let pattern = if options.multisampled { [0.375, 0.875, 0.125, 0.625] } else { [0.5; 4] };
        self.screen = Screen {
            eye: view.eye(),
            rows: [0, 1, 3].map(|row| view.clip_from_relative().row(row).truncate()),
            // A little past the real near plane: what the GPU may clip must not occlude.
            near: view.near() * DEPTH_SLACK,
            half: view.size().as_vec2() / 2.0,
            rows_per_pixel: rows_per_pixel as f32,
            sample_x: std::array::from_fn(|row| pattern[row % 4]),
            tiles: (samples + TILE - 1) / TILE,
            least_double_area: 2.0 * options.smallest_occluder.max(0.0) * rows_per_pixel as f32,
            one_sided: options.one_sided,
        };
        self.level = options.simd.level();
        self.tiles.clear();
        let empty = Tile { whole: [0.0; 8], part: [f32::INFINITY; 8], mask: [0; 8] };
        self.tiles.resize(self.screen.tiles.element_product() as usize, empty);
    }

    /// Draws the triangles that are large enough, and returns how many those were.
    pub fn draw(&mut self, positions: &[Vec3], triangles: &[[u32; 3]]) -> usize {
        match self.level {
            Some(level) => vector::draw(level, &mut self.tiles, &self.screen, positions, triangles),
            None => scalar::draw(&mut self.tiles, &self.screen, positions, triangles),
        }
    }

    pub(super) fn footprint(&self, bounds: &Aabb) -> Footprint {
        self.screen.footprint(match self.level {
            Some(level) => vector::project_box(level, &self.screen, bounds),
            None => scalar::project(&self.screen, bounds.corners().map(|corner| self.screen.clip_of(corner))),
        })
    }

    /// Whether each triangle is off the screen, or has a hidden footprint of its own.
    pub(super) fn hides_triangles(&self, positions: &[Vec3], triangles: &[[u32; 3]]) -> bool {
        let screen = &self.screen;
        if let Some(level) = self.level {
            return vector::hides_triangles(level, &self.tiles, screen, positions, triangles);
        }
        let mut corners =
            triangles.iter().map(|triangle| triangle.map(|index| screen.clip_of(positions[index as usize])));
        corners.all(|corners| {
            scalar::is_off_screen(screen, corners) || self.hides(&screen.footprint(scalar::project(screen, corners)))
        })
    }

    /// Whether every cell of the footprint is wholly covered by something nearer.
    pub(super) fn hides(&self, footprint: &Footprint) -> bool {
        if let Some(level) = self.level {
            return vector::hides(level, &self.tiles, &self.screen, footprint);
        }
        let [first, last] = footprint.cells;
        (first.y..=last.y).all(|y| (first.x..=last.x).all(|x| self.depth(IVec2::new(x, y)) > footprint.nearest))
    }

    /// The cells across and down, and how many of them the picture spans.
    pub fn cells(&self) -> Vec2 {
        self.screen.half * 2.0 * Vec2::new(1.0, self.screen.rows_per_pixel) / CELL.as_vec2()
    }

    /// The `1/w` behind which a cell hides everything.
    pub fn depth(&self, cell: IVec2) -> f32 {
        let (tile, within) = (cell / (TILE / CELL), cell % (TILE / CELL));
        self.tiles[(tile.y * self.screen.tiles.x + tile.x) as usize].whole[(within.y * 4 + within.x) as usize]
    }
}

impl PartialEq for OcclusionBuffer {
    fn eq(&self, other: &Self) -> bool {
        self.tiles == other.tiles
    }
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

    /// The tiles that hold samples from `start` up to `end` along an axis.
    #[inline(always)]
    pub fn tile_range(&self, axis: usize, start: f32, end: f32) -> std::ops::Range<i32> {
        let samples = self.tiles[axis] * TILE[axis];
        (start as i32).max(0) / TILE[axis]..((end as i32 + 1).clamp(0, samples) + TILE[axis] - 1) / TILE[axis]
    }
}
