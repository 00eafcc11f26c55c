//! The buffer's storage, after the idea in Hasselgren, Andersson and Akenine-Möller, "Masked Software
//! Occlusion Culling" (2016).
//!
//! Coverage is one bit for each sample of the real picture, so a slit that the GPU would show stays open.
//! Depth is kept only per cell of 8 × 4 samples: larger is nearer, and 0 is infinitely far.
//! With MSAA a row of pixels is four rows of samples, each shifted as in the standard pattern.

use glam::IVec2;
use std::ops::Range;

/// The samples in a cell, whose coverage fills 32 bits, a byte to a row.
pub(super) const CELL: IVec2 = IVec2::new(8, 4);
/// The samples in a tile: 4 × 2 cells, one to a vector lane.
pub(super) const TILE: IVec2 = IVec2::new(32, 8);
/// Where each lane's cell starts in its tile.
pub(super) const CELL_X: [f32; 8] = [0.0, 8.0, 16.0, 24.0, 0.0, 8.0, 16.0, 24.0];
pub(super) const CELL_Y: [f32; 8] = [0.0, 0.0, 0.0, 0.0, 4.0, 4.0, 4.0, 4.0];

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(32))]
pub(super) struct Tile {
    /// Every sample of the cell is at least this near.
    pub whole: [f32; 8],
    /// The samples in `mask` are at least this near.
    pub part: [f32; 8],
    pub mask: [u32; 8],
}

/// Some columns of tiles, from the top of the picture to its bottom. A row of tiles is a band.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Strip {
    pub columns: Range<i32>,
    pub bands: i32,
    tiles: Vec<Tile>,
}

impl Strip {
    pub fn clear(&mut self) {
        self.tiles.clear();
        let empty = Tile { whole: [0.0; 8], part: [f32::INFINITY; 8], mask: [0; 8] };
        self.tiles.resize(self.columns.len() * self.bands as usize, empty);
    }

    /// Its columns that hold samples from `first` to `last`.
    #[inline(always)]
    pub fn columns_over(&self, first: i32, last: i32) -> Range<i32> {
        column_of(first).max(self.columns.start)..(column_of(last) + 1).min(self.columns.end)
    }

    /// The bands that hold samples from `first` to `last`.
    #[inline(always)]
    pub fn bands_over(&self, first: i32, last: i32) -> Range<i32> {
        band_of(first).max(0)..(band_of(last) + 1).min(self.bands)
    }

    #[inline(always)]
    pub fn tile(&self, band: i32, column: i32) -> &Tile {
        &self.tiles[self.index(band, column)]
    }

    #[inline(always)]
    pub fn tile_mut(&mut self, band: i32, column: i32) -> &mut Tile {
        let index = self.index(band, column);
        &mut self.tiles[index]
    }

    #[inline(always)]
    fn index(&self, band: i32, column: i32) -> usize {
        (band * (self.columns.end - self.columns.start) + column - self.columns.start) as usize
    }

    /// The depth behind which a sample's whole cell hides everything, if the sample is in this strip.
    pub fn cell_depth(&self, sample: IVec2) -> Option<f32> {
        self.tile_at(sample).map(|tile| tile.whole[lane_of(sample)])
    }

    /// The same for the sample alone.
    #[inline(always)]
    pub fn sample_depth(&self, sample: IVec2) -> Option<f32> {
        let (tile, lane, within) = (self.tile_at(sample)?, lane_of(sample), sample & (CELL - 1));
        let is_masked = tile.mask[lane] >> (within.y * CELL.x + within.x) & 1 != 0;
        Some(std::hint::select_unpredictable(is_masked, tile.part[lane], tile.whole[lane]))
    }

    /// Whether every sample of a rectangle that is in this strip has something nearer than `depth` on it.
    pub fn covers(&self, [first, last]: [IVec2; 2], depth: f32) -> bool {
        let (first, last) = (
            first.with_x(first.x.max(self.columns.start * TILE.x)),
            last.with_x(last.x.min(self.columns.end * TILE.x - 1)),
        );
        let covers_cell = |corner: IVec2| {
            let (tile, lane) = (self.tile(band_of(corner.y), column_of(corner.x)), lane_of(corner));
            let (from, to) = ((first - corner).max(IVec2::ZERO), (last - corner + 1).min(CELL));
            let (row, rows) = ((1_u64 << to.x) - (1 << from.x), (1_u64 << (to.y * CELL.x)) - (1 << (from.y * CELL.x)));
            let samples = ((row * 0x0101_0101) & rows) as u32;
            tile.whole[lane] > depth || (samples & !tile.mask[lane] == 0 && tile.part[lane] > depth)
        };
        let (start, end) = (first / CELL, last / CELL);
        first.x > last.x || (start.y..=end.y).all(|y| (start.x..=end.x).all(|x| covers_cell(IVec2::new(x, y) * CELL)))
    }

    #[inline(always)]
    fn tile_at(&self, sample: IVec2) -> Option<&Tile> {
        let (column, band) = (column_of(sample.x), band_of(sample.y));
        (self.columns.contains(&column) && (0..self.bands).contains(&band)).then(|| self.tile(band, column))
    }
}

#[inline(always)]
fn lane_of(sample: IVec2) -> usize {
    let cell = (sample & (TILE - 1)) / CELL;
    (cell.y * 4 + cell.x) as usize
}

#[inline(always)]
fn column_of(x: i32) -> i32 {
    x >> TILE.x.ilog2()
}

#[inline(always)]
fn band_of(y: i32) -> i32 {
    y >> TILE.y.ilog2()
}
