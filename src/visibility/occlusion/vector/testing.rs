//! Testing boxes and triangles against the buffer.

use super::points::{Points, Triangles, lanes};
use crate::geometry::Aabb;
use crate::visibility::occlusion::screen::{Footprint, SampleSpace};
use crate::visibility::occlusion::strip::{CELL, CELL_X, CELL_Y, Strip, TILE};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8};
use glam::{IVec2, Vec3};

pub fn project_box(instructions: Level, screen: &SampleSpace, bounds: &Aabb) -> Option<Aabb> {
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

pub fn hides(instructions: Level, strips: &[Strip], footprint: &Footprint) -> bool {
    dispatch!(instructions, simd => all_nearer(simd, strips, footprint))
}

#[inline(always)]
fn all_nearer<S: Simd>(simd: S, strips: &[Strip], footprint: &Footprint) -> bool {
    let [first, last] = footprint.samples;
    let (cell_x, cell_y) = (f32x8::load_array(simd, CELL_X), f32x8::load_array(simd, CELL_Y));
    let (cell_x, cell_y): (i32x8<S>, i32x8<S>) = (cell_x.to_int(), cell_y.to_int());
    for strip in strips {
        let columns = strip.columns_over(first.x, last.x);
        if columns.is_empty() {
            continue;
        }
        for band in strip.bands_over(first.y, last.y) {
            let y = cell_y + band * TILE.y;
            let rows = y.simd_gt(first.y - CELL.y) & y.simd_lt(last.y + 1);
            for column in columns.clone() {
                let (x, tile) = (cell_x + column * TILE.x, strip.tile(band, column));
                let cells = rows & x.simd_gt(first.x - CELL.x) & x.simd_lt(last.x + 1);
                if (cells & !f32x8::load_array_ref(simd, &tile.whole).simd_gt(footprint.nearest)).any_true() {
                    return false;
                }
            }
        }
    }
    true
}

pub fn hides_triangles(
    instructions: Level,
    strips: &[Strip],
    screen: &SampleSpace,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
) -> bool {
    dispatch!(instructions, simd => {
        for chunk in triangles.chunks(8) {
            if !hides_eight(simd, strips, screen, Triangles::new(simd, screen, positions, chunk)) {
                return false;
            }
        }
        true
    })
}

#[inline(always)]
fn hides_eight<S: Simd>(simd: S, strips: &[Strip], screen: &SampleSpace, triangles: Triangles<S>) -> bool {
    let boxes = Boxes::new(simd, screen, &triangles);
    for lane in lanes(triangles.on_screen) {
        if !all_nearer(simd, strips, &boxes.footprint(lane)) {
            return false;
        }
    }
    true
}

pub fn cull_triangles(
    instructions: Level,
    strips: &[Strip],
    screen: &SampleSpace,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
    mut keep: impl FnMut(usize, &Footprint),
) {
    dispatch!(instructions, simd => {
        for (eighth, chunk) in triangles.chunks(8).enumerate() {
            let triangles = Triangles::new(simd, screen, positions, chunk);
            let boxes = Boxes::new(simd, screen, &triangles);
            for lane in lanes(triangles.on_screen) {
                let is_missed = matches!(&boxes.lane(lane), Some(bounds) if screen.misses_samples(bounds));
                let footprint = boxes.footprint(lane);
                if !is_missed && !all_nearer(simd, strips, &footprint) {
                    keep(8 * eighth + lane, &footprint);
                }
            }
        }
    })
}

/// The boxes round eight triangles, in pixels and depth, and their footprints.
struct Boxes<S: Simd> {
    min: Points<S>,
    max: Points<S>,
    is_past_near: u64,
    columns: [i32x8<S>; 2],
    rows: [i32x8<S>; 2],
    nearest: f32x8<S>,
}

impl<S: Simd> Boxes<S> {
    #[inline(always)]
    fn new(simd: S, screen: &SampleSpace, triangles: &Triangles<S>) -> Self {
        let [p, q, r] = triangles.corners;
        let (a, b, c) = (p.to_pixels(simd, screen), q.to_pixels(simd, screen), r.to_pixels(simd, screen));
        let min = Points { x: a.x.min(b.x).min(c.x), y: a.y.min(b.y).min(c.y), z: a.z.min(b.z).min(c.z) };
        let max = Points { x: a.x.max(b.x).max(c.x), y: a.y.max(b.y).max(c.y), z: a.z.max(b.z).max(c.z) };
        let (is_past_near, last) = (p.z.min(q.z).min(r.z).simd_ge(screen.near), screen.samples() - 1.0);
        let (top, bottom) = (min.y * screen.rows_per_pixel, max.y * screen.rows_per_pixel);
        Self {
            min,
            max,
            is_past_near: is_past_near.to_bitmask(),
            columns: sample_range(simd, is_past_near, [min.x, max.x], last.x),
            rows: sample_range(simd, is_past_near, [top, bottom], last.y),
            nearest: is_past_near.select(max.z * screen.slack, f32x8::splat(simd, f32::INFINITY)),
        }
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> Option<Aabb> {
        (self.is_past_near >> lane & 1 != 0).then_some(Aabb { min: self.min.lane(lane), max: self.max.lane(lane) })
    }

    #[inline(always)]
    fn footprint(&self, lane: usize) -> Footprint {
        let sample = |end: usize| IVec2::new(self.columns[end][lane], self.rows[end][lane]);
        Footprint { samples: [sample(0), sample(1)], nearest: self.nearest[lane] }
    }
}

/// The samples at both ends, or those of the whole picture where the ends are not known.
#[inline(always)]
fn sample_range<S: Simd>(simd: S, is_known: mask32x8<S>, [start, end]: [f32x8<S>; 2], last: f32) -> [i32x8<S>; 2] {
    let start = is_known.select(start.max(0.0).min(last), f32x8::splat(simd, 0.0));
    [start.to_int(), is_known.select(end.max(0.0).min(last), f32x8::splat(simd, last)).to_int()]
}
