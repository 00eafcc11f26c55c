//! Drawing occluders eight at a time: triangles in setup, rows in coverage, and cells in the merge.
//!
//! Each step does the arithmetic of its namesake in `scalar`, in the same order and with nothing fused.

use super::scalar::clipped_setups;
use super::screen::{CELL, CELL_X, CELL_Y, Footprint, GUARD_BAND, SUBPIXELS, Screen, Setup, TILE, Tile};
use crate::geometry::Aabb;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8, prelude::*, u8x32, u32x8};
use glam::{Vec2, Vec3};

/// Eight points.
#[derive(Clone, Copy)]
struct Points<S: Simd> {
    x: f32x8<S>,
    y: f32x8<S>,
    z: f32x8<S>,
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    fn gather(simd: S, positions: &[Vec3], triangles: &[[u32; 3]; 8], corner: usize) -> Self {
        let [mut x, mut y, mut z] = [[0.0; 8]; 3];
        for (lane, triangle) in triangles.iter().enumerate() {
            [x[lane], y[lane], z[lane]] = positions[triangle[corner] as usize].to_array();
        }
        Self { x: f32x8::load_array(simd, x), y: f32x8::load_array(simd, y), z: f32x8::load_array(simd, z) }
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    fn dot(self, row: Vec3) -> f32x8<S> {
        self.x * row.x + self.y * row.y + self.z * row.z
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }

    #[inline(always)]
    fn to_clip(self, screen: &Screen) -> Self {
        let relative = Self { x: self.x - screen.eye.x, y: self.y - screen.eye.y, z: self.z - screen.eye.z };
        Self { x: relative.dot(screen.rows[0]), y: relative.dot(screen.rows[1]), z: relative.dot(screen.rows[2]) }
    }

    #[inline(always)]
    fn is_inside(self, screen: &Screen) -> mask32x8<S> {
        self.z.simd_ge(screen.near) & self.x.abs().max(self.y.abs()).simd_le(self.z * GUARD_BAND)
    }

    #[inline(always)]
    fn to_pixels(self, simd: S, screen: &Screen) -> Self {
        let one = f32x8::splat(simd, 1.0);
        let z = one / self.z;
        Self { x: (one + self.x * z) * screen.half.x, y: (one - self.y * z) * screen.half.y, z }
    }

    #[inline(always)]
    fn to_samples(self, simd: S, screen: &Screen) -> Self {
        let Self { x, y, z } = self.to_pixels(simd, screen);
        let x = (x * SUBPIXELS).round_ties_even() * (1.0 / SUBPIXELS);
        Self { x, y: (y * SUBPIXELS).round_ties_even() * (1.0 / SUBPIXELS) * screen.rows_per_pixel, z }
    }

    /// The upper and the lower of each pair.
    #[inline(always)]
    fn order(self, other: Self) -> (Self, Self) {
        let swap = other.y.simd_lt(self.y);
        (self.replaced(swap, other), other.replaced(swap, self))
    }

    #[inline(always)]
    fn replaced(self, lanes: mask32x8<S>, other: Self) -> Self {
        Self { x: lanes.select(other.x, self.x), y: lanes.select(other.y, self.y), z: lanes.select(other.z, self.z) }
    }
}

/// Up to eight triangles in clip space.
struct Triangles<S: Simd> {
    corners: [Points<S>; 3],
    /// The lanes that hold a triangle which is not off the screen.
    on_screen: u64,
}

impl<S: Simd> Triangles<S> {
    #[inline(always)]
    fn new(simd: S, screen: &Screen, positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let padded = std::array::from_fn(|lane| triangles[lane.min(triangles.len() - 1)]);
        let p = Points::gather(simd, positions, &padded, 0).to_clip(screen);
        let q = Points::gather(simd, positions, &padded, 1).to_clip(screen);
        let r = Points::gather(simd, positions, &padded, 2).to_clip(screen);
        let off_screen = p.z.max(q.z).max(r.z).simd_lt(screen.near / 2.0)
            | (p.x.simd_gt(p.z) & q.x.simd_gt(q.z) & r.x.simd_gt(r.z))
            | (p.y.simd_gt(p.z) & q.y.simd_gt(q.z) & r.y.simd_gt(r.z))
            | ((-p.x).simd_gt(p.z) & (-q.x).simd_gt(q.z) & (-r.x).simd_gt(r.z))
            | ((-p.y).simd_gt(p.z) & (-q.y).simd_gt(q.z) & (-r.y).simd_gt(r.z));
        Self { corners: [p, q, r], on_screen: ((1 << triangles.len()) - 1) & !off_screen.to_bitmask() }
    }
}

#[inline(always)]
fn lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % 8);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

pub(super) fn draw(
    instructions: Level,
    tiles: &mut [Tile],
    screen: &Screen,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
) -> usize {
    let mut drawn = 0;
    dispatch!(instructions, simd => {
        for chunk in triangles.chunks(8) {
            drawn += draw_eight(simd, tiles, screen, Triangles::new(simd, screen, positions, chunk));
        }
    });
    drawn
}

#[inline(always)]
fn draw_eight<S: Simd>(simd: S, tiles: &mut [Tile], screen: &Screen, triangles: Triangles<S>) -> usize {
    let Triangles { corners: [p, q, r], on_screen } = triangles;
    let unclipped = (p.is_inside(screen) & q.is_inside(screen) & r.is_inside(screen)).to_bitmask();

    let (a, b, c) = (p.to_samples(simd, screen), q.to_samples(simd, screen), r.to_samples(simd, screen));
    let (ab, ac) = (b.minus(a), c.minus(a));
    let double_area = ab.x * ac.y - ac.x * ab.y;
    let size = if screen.one_sided { -double_area } else { double_area.abs() };
    let wanted = on_screen & (size.simd_gt(screen.least_double_area).to_bitmask() | !unclipped);
    if wanted == 0 {
        return 0;
    }
    let gradient_x = (ab.z * ac.y - ac.z * ab.y) / double_area;
    let gradient_y = (ac.z * ab.x - ab.z * ac.x) / double_area;

    let (a, b) = a.order(b);
    let (b, c) = b.order(c);
    let (a, b) = a.order(b);
    let slopes = [(c.x - a.x) / (c.y - a.y), (b.x - a.x) / (b.y - a.y), (c.x - b.x) / (c.y - b.y)];
    let (left, right) = (a.x.min(b.x).min(c.x), a.x.max(b.x).max(c.x));
    let (furthest, nearest) = (a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z));
    let depth = a.z + ((gradient_x * CELL.x as f32).min(0.0) + (gradient_y * CELL.y as f32).min(0.0));

    for lane in lanes(wanted) {
        if unclipped >> lane & 1 == 0 {
            for setup in clipped_setups(screen, [p.lane(lane), q.lane(lane), r.lane(lane)]) {
                fill(simd, tiles, screen, &setup);
            }
            continue;
        }
        let setup = Setup {
            top: a.lane(lane).truncate(),
            middle: b.lane(lane).truncate(),
            bottom_y: c.y[lane],
            slopes: [slopes[0][lane], slopes[1][lane], slopes[2][lane]],
            left: left[lane],
            right: right[lane],
            depth: depth[lane],
            gradient: Vec2::new(gradient_x[lane], gradient_y[lane]),
            furthest: furthest[lane],
            nearest: nearest[lane],
        };
        fill(simd, tiles, screen, &setup);
    }
    wanted.count_ones() as usize
}

#[inline(always)]
fn fill<S: Simd>(simd: S, tiles: &mut [Tile], screen: &Screen, setup: &Setup) {
    /// Turns four rows of 32 bits into four cells of 8 × 4, in each half of a vector.
    const ROWS_TO_CELLS: [u8; 32] =
        [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];
    let row_middles = f32x8::load_array(simd, [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5]);
    let sample_x = f32x8::load_array(simd, screen.sample_x);
    let box_columns = screen.tile_range(0, setup.left, setup.right);

    for band in screen.tile_range(1, setup.top.y, setup.bottom_y) {
        let top = (band * TILE.y) as f32;
        let y = row_middles + top;
        let long = (y - setup.top.y) * setup.slopes[0] + setup.top.x;
        let upper = (y - setup.top.y) * setup.slopes[1] + setup.top.x;
        let lower = (y - setup.middle.y) * setup.slopes[2] + setup.middle.x;
        let short = y.simd_lt(setup.middle.y).select(upper, lower);
        let rows = y.simd_ge(setup.top.y) & y.simd_lt(setup.bottom_y);
        let start = rows.select((long.min(short) - sample_x).ceil(), f32x8::splat(simd, setup.right + 1.0));
        let end = rows.select((long.max(short) - sample_x).ceil(), f32x8::splat(simd, setup.left - 1.0));

        // Finding the band's own columns costs about as much as a tile.
        let columns = if box_columns.len() > 2 {
            screen.tile_range(0, start.reduce_min(), end.reduce_max() - 1.0)
        } else {
            box_columns.clone()
        };
        let (start, end) = (start.to_int::<i32x8<S>>(), end.to_int::<i32x8<S>>());
        let at_row = (f32x8::load_array(simd, CELL_Y) + (top - setup.top.y)) * setup.gradient.y + setup.depth;
        for column in columns {
            let left = column * TILE.x;
            let covered_rows = samples_from(simd, start - left) & !samples_from(simd, end - left);
            let cover = covered_rows.swizzle_dyn_within_blocks(u8x32::load_array(simd, ROWS_TO_CELLS));
            let depth = at_row + (f32x8::load_array(simd, CELL_X) + (left as f32 - setup.top.x)) * setup.gradient.x;
            let tile = &mut tiles[(band * screen.tiles.x + column) as usize];
            merge(simd, tile, cover, depth.max(setup.furthest).min(setup.nearest));
        }
    }
}

/// In each row, the bits from `x` upward.
#[inline(always)]
fn samples_from<S: Simd>(simd: S, x: i32x8<S>) -> u32x8<S> {
    let shifted = u32x8::splat(simd, u32::MAX) << x.max(0).min(31).bitcast::<u32x8<S>>();
    x.simd_gt(31).select(u32x8::splat(simd, 0), shifted)
}

#[inline(always)]
fn merge<S: Simd>(simd: S, tile: &mut Tile, cover: u32x8<S>, depth: f32x8<S>) {
    let (no_part, no_mask) = (f32x8::splat(simd, f32::INFINITY), u32x8::splat(simd, 0));
    let (whole, part) = (f32x8::load_array_ref(simd, &tile.whole), f32x8::load_array_ref(simd, &tile.part));
    let mask = u32x8::load_array_ref(simd, &tile.mask);

    let live = !cover.simd_eq(0) & depth.simd_gt(whole);
    let (full, partial) = (live & cover.simd_eq(u32::MAX), live & !cover.simd_eq(u32::MAX));
    let restart = (depth - part).simd_gt(part - whole);
    let part = partial.select(restart.select(depth, part.min(depth)), part);
    let mask = partial.select(restart.select(cover, mask | cover), mask);
    let whole = full.select(depth, mask.simd_eq(u32::MAX).select(part, whole));
    let spent = part.simd_le(whole);
    tile.whole = whole.to_array();
    tile.part = spent.select(no_part, part).to_array();
    tile.mask = spent.select(no_mask, mask).to_array();
}

pub(super) fn project_box(instructions: Level, screen: &Screen, bounds: &Aabb) -> Option<Aabb> {
    let Aabb { min, max } = *bounds;
    dispatch!(instructions, simd => {
        let x = f32x8::load_array(simd, [min.x, max.x, min.x, max.x, min.x, max.x, min.x, max.x]);
        let y = f32x8::load_array(simd, [min.y, min.y, max.y, max.y, min.y, min.y, max.y, max.y]);
        let z = f32x8::load_array(simd, [min.z, min.z, min.z, min.z, max.z, max.z, max.z, max.z]);
        let clip = Points { x, y, z }.to_clip(screen);
        let Points { x, y, z } = clip.to_pixels(simd, screen);
        let min = Vec3::new(x.reduce_min(), y.reduce_min(), z.reduce_min());
        let max = Vec3::new(x.reduce_max(), y.reduce_max(), z.reduce_max());
        clip.z.simd_ge(screen.near).all_true().then_some(Aabb { min, max })
    })
}

pub(super) fn hides(instructions: Level, tiles: &[Tile], screen: &Screen, footprint: &Footprint) -> bool {
    dispatch!(instructions, simd => all_nearer(simd, tiles, screen, footprint))
}

#[inline(always)]
fn all_nearer<S: Simd>(simd: S, tiles: &[Tile], screen: &Screen, footprint: &Footprint) -> bool {
    let [first, last] = footprint.cells.map(|cell| cell * CELL);
    for band in first.y / TILE.y..=last.y / TILE.y {
        let y = f32x8::load_array(simd, CELL_Y) + (band * TILE.y) as f32;
        let rows = y.simd_ge(first.y as f32) & y.simd_le(last.y as f32);
        for column in first.x / TILE.x..last.x / TILE.x + 1 {
            let x = f32x8::load_array(simd, CELL_X) + (column * TILE.x) as f32;
            let cells = rows & x.simd_ge(first.x as f32) & x.simd_le(last.x as f32);
            let whole = f32x8::load_array_ref(simd, &tiles[(band * screen.tiles.x + column) as usize].whole);
            if (cells & !whole.simd_gt(footprint.nearest)).any_true() {
                return false;
            }
        }
    }
    true
}

pub(super) fn hides_triangles(
    instructions: Level,
    tiles: &[Tile],
    screen: &Screen,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
) -> bool {
    dispatch!(instructions, simd => {
        for chunk in triangles.chunks(8) {
            if !hides_eight(simd, tiles, screen, Triangles::new(simd, screen, positions, chunk)) {
                return false;
            }
        }
        true
    })
}

#[inline(always)]
fn hides_eight<S: Simd>(simd: S, tiles: &[Tile], screen: &Screen, triangles: Triangles<S>) -> bool {
    let boxes = Boxes::new(simd, screen, &triangles);
    for lane in lanes(triangles.on_screen) {
        if !all_nearer(simd, tiles, screen, &screen.footprint(boxes.lane(lane))) {
            return false;
        }
    }
    true
}

pub(super) fn sift(
    instructions: Level,
    tiles: &[Tile],
    screen: &Screen,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
    mut keep: impl FnMut(usize),
) {
    dispatch!(instructions, simd => {
        for (eighth, chunk) in triangles.chunks(8).enumerate() {
            let triangles = Triangles::new(simd, screen, positions, chunk);
            let boxes = Boxes::new(simd, screen, &triangles);
            for lane in lanes(triangles.on_screen) {
                let projected = boxes.lane(lane);
                let is_missed = matches!(&projected, Some(bounds) if screen.misses_samples(bounds));
                if !is_missed && !all_nearer(simd, tiles, screen, &screen.footprint(projected)) {
                    keep(8 * eighth + lane);
                }
            }
        }
    })
}

/// The boxes round eight triangles, in pixels and `1/w`.
struct Boxes<S: Simd> {
    min: Points<S>,
    max: Points<S>,
    is_past_near: u64,
}

impl<S: Simd> Boxes<S> {
    #[inline(always)]
    fn new(simd: S, screen: &Screen, triangles: &Triangles<S>) -> Self {
        let [p, q, r] = triangles.corners;
        let (a, b, c) = (p.to_pixels(simd, screen), q.to_pixels(simd, screen), r.to_pixels(simd, screen));
        Self {
            min: Points { x: a.x.min(b.x).min(c.x), y: a.y.min(b.y).min(c.y), z: a.z.min(b.z).min(c.z) },
            max: Points { x: a.x.max(b.x).max(c.x), y: a.y.max(b.y).max(c.y), z: a.z.max(b.z).max(c.z) },
            is_past_near: p.z.min(q.z).min(r.z).simd_ge(screen.near).to_bitmask(),
        }
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> Option<Aabb> {
        (self.is_past_near >> lane & 1 != 0).then_some(Aabb { min: self.min.lane(lane), max: self.max.lane(lane) })
    }
}
