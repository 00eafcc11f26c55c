//! Drawing occluders.

use super::points::{Points, Triangles, lanes};
use crate::visibility::occlusion::scalar::{BackFaceSamples, OccluderFaces, Setup, Target, clipped_setups};
use crate::visibility::occlusion::screen::SampleSpace;
use crate::visibility::occlusion::strip::{CELL, CELL_X, CELL_Y, TILE, Tile};
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8, prelude::*, u8x32, u32x8};
use glam::{Vec2, Vec3};

pub fn draw(
    instructions: Level,
    target: &mut Target,
    screen: &SampleSpace,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
    faces: OccluderFaces,
) -> BackFaceSamples {
    dispatch!(instructions, simd => {
        let zero = f32x8::splat(simd, 0.0);
        let mut largest = Largest { middle: Points { x: zero, y: zero, z: zero }, area: zero };
        for chunk in triangles.chunks(8) {
            draw_eight(simd, target, screen, Triangles::new(simd, screen, positions, chunk), faces, &mut largest);
        }
        let Largest { middle: Points { x, y, z }, area } = largest;
        BackFaceSamples { x: x.to_array(), y: y.to_array(), depth: z.to_array(), area: area.to_array() }
    })
}

/// [`BackFaceSamples`] in registers.
struct Largest<S: Simd> {
    middle: Points<S>,
    area: f32x8<S>,
}

#[inline(always)]
fn draw_eight<S: Simd>(
    simd: S,
    target: &mut Target,
    screen: &SampleSpace,
    triangles: Triangles<S>,
    faces: OccluderFaces,
    largest: &mut Largest<S>,
) {
    let Triangles { corners: [p, q, r], on_screen } = triangles;
    let unclipped = (p.is_inside(screen) & q.is_inside(screen) & r.is_inside(screen)).to_bitmask();

    let (a, b, c) = (p.to_samples(simd, screen), q.to_samples(simd, screen), r.to_samples(simd, screen));
    let (ab, ac) = (b.minus(a), c.minus(a));
    let double_area = ab.x * ac.y - ab.y * ac.x;
    let signed_area = double_area * screen.front;
    let size = if screen.one_sided { signed_area } else { signed_area.abs() };
    let [lowest, highest] = screen.sample_x_range();
    let rows = [(a.y.min(b.y).min(c.y) - 0.5).ceil(), (a.y.max(b.y).max(c.y) - 0.5).ceil()];
    let columns = [(a.x.min(b.x).min(c.x) - highest).ceil(), (a.x.max(b.x).max(c.x) - lowest).ceil()];
    let is_wanted = size.simd_gt(screen.least_double_area) & rows[0].simd_lt(rows[1]) & columns[0].simd_lt(columns[1]);
    let wanted = on_screen & unclipped & is_wanted.to_bitmask();

    let small_backs =
        wanted & (signed_area.simd_lt(0.0) & (-signed_area).simd_lt(screen.small_double_area)).to_bitmask();
    let all = wanted | on_screen & !unclipped;
    let drawn = match faces {
        OccluderFaces::All => all,
        OccluderFaces::SmallBacks => small_backs,
        OccluderFaces::AllButSmallBacks => {
            let is_larger = mask32x8::from_bitmask(simd, small_backs) & (-signed_area).simd_gt(largest.area);
            let [x, y, z] = [a.x + b.x + c.x, a.y + b.y + c.y, a.z + b.z + c.z];
            let middle = Points { x: x * (1.0 / 3.0), y: y * (1.0 / 3.0), z: z * (1.0 / 3.0) };
            largest.middle = largest.middle.replaced(is_larger, middle);
            largest.area = is_larger.select(-signed_area, largest.area);
            all & !small_backs
        }
    };
    if drawn == 0 {
        return;
    }
    target.triangles += drawn.count_ones() as usize;
    let gradient_x = (ab.z * ac.y - ac.z * ab.y) / double_area;
    let gradient_y = (ac.z * ab.x - ab.z * ac.x) / double_area;

    let (a, b) = a.order(b);
    let (b, c) = b.order(c);
    let (a, b) = a.order(b);
    let slopes = [(c.x - a.x) / (c.y - a.y), (b.x - a.x) / (b.y - a.y), (c.x - b.x) / (c.y - b.y)];
    let (furthest, nearest) = (a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z));
    let depth = a.z + ((gradient_x * CELL.x as f32).min(0.0) + (gradient_y * CELL.y as f32).min(0.0));
    let rows: [i32x8<S>; 2] = [rows[0].to_int(), rows[1].to_int()];
    let columns: [i32x8<S>; 2] = [columns[0].to_int(), columns[1].to_int()];

    for lane in lanes(drawn) {
        if unclipped >> lane & 1 == 0 {
            for setup in clipped_setups(screen, [p.lane(lane), q.lane(lane), r.lane(lane)]) {
                fill(simd, target, screen, &setup);
            }
            continue;
        }
        let setup = Setup {
            top: a.lane(lane).truncate(),
            middle: b.lane(lane).truncate(),
            rows: [rows[0][lane], rows[1][lane]],
            columns: [columns[0][lane], columns[1][lane]],
            slopes: [slopes[0][lane], slopes[1][lane], slopes[2][lane]],
            depth: depth[lane],
            gradient: Vec2::new(gradient_x[lane], gradient_y[lane]),
            furthest: furthest[lane],
            nearest: nearest[lane],
        };
        fill(simd, target, screen, &setup);
    }
}

#[inline(always)]
fn fill<S: Simd>(simd: S, target: &mut Target, screen: &SampleSpace, setup: &Setup) {
    /// Turns four rows of 32 bits into four cells of 8 × 4, in each half of a vector.
    const ROWS_TO_CELLS: [u8; 32] =
        [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];
    let sample_x = f32x8::load_array(simd, screen.sample_x);
    let bands = target.strip.bands_over(setup.rows[0], setup.rows[1] - 1);
    let box_columns = target.strip.columns_over(setup.columns[0], setup.columns[1] - 1);
    target.tiles += bands.len() * box_columns.len();
    // Finding a band's own columns costs about as much as a tile, and only in a long run is a branch predictable.
    let is_wide = box_columns.len() > 2;

    for band in bands {
        let row = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + band * TILE.y;
        let y = row.to_float::<f32x8<S>>() + 0.5;
        let long = (y - setup.top.y) * setup.slopes[0] + setup.top.x;
        let upper = (y - setup.top.y) * setup.slopes[1] + setup.top.x;
        let lower = (y - setup.middle.y) * setup.slopes[2] + setup.middle.x;
        let short = y.simd_lt(setup.middle.y).select(upper, lower);
        let rows = row.simd_ge(setup.rows[0]) & row.simd_lt(setup.rows[1]);
        let start = rows.select((long.min(short) - sample_x).ceil().to_int(), i32x8::splat(simd, setup.columns[1]));
        let end = rows.select((long.max(short) - sample_x).ceil().to_int(), i32x8::splat(simd, setup.columns[0]));

        let columns = if is_wide {
            target.strip.columns_over(start.reduce_min(), end.reduce_max() - 1)
        } else {
            box_columns.clone()
        };
        let top = (band * TILE.y) as f32;
        let at_row = (f32x8::load_array(simd, CELL_Y) + (top - setup.top.y)) * setup.gradient.y + setup.depth;
        for column in columns {
            let (left, tile) = (column * TILE.x, target.strip.tile_mut(band, column));
            let depth = at_row + (f32x8::load_array(simd, CELL_X) + (left as f32 - setup.top.x)) * setup.gradient.x;
            let depth = depth.max(setup.furthest).min(setup.nearest);
            if is_wide && !depth.simd_gt(f32x8::load_array_ref(simd, &tile.whole)).any_true() {
                continue;
            }
            let covered_rows = samples_from(simd, start - left) & !samples_from(simd, end - left);
            merge(simd, tile, covered_rows.swizzle_dyn_within_blocks(u8x32::load_array(simd, ROWS_TO_CELLS)), depth);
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

    // All that does not wait for the coverage comes first.
    let (is_nearer, restart) = (depth.simd_gt(whole), (depth - part).simd_gt(part - whole));
    let (merged_part, kept_mask) = (restart.select(depth, part.min(depth)), restart.select(no_mask, mask));
    let is_full = cover.simd_eq(u32::MAX);
    let partial = is_nearer & !(cover.simd_eq(0) | is_full);
    let part = partial.select(merged_part, part);
    let mask = partial.select(kept_mask | cover, mask);
    let whole = (is_nearer & is_full).select(depth, mask.simd_eq(u32::MAX).select(part, whole));
    let spent = part.simd_le(whole);
    tile.whole = whole.to_array();
    tile.part = spent.select(no_part, part).to_array();
    tile.mask = spent.select(no_mask, mask).to_array();
}
