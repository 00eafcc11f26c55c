//! Eight points or triangles, on their way to the screen.

use crate::visibility::occlusion::screen::{GUARD_BAND, ORTHOGRAPHIC_HORIZON, SUBPIXELS, SampleSpace};
use fearless_simd::{f32x8, mask32x8, prelude::*};
use glam::{Vec3, Vec4};

/// Eight points.
#[derive(Clone, Copy)]
pub struct Points<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub z: f32x8<S>,
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    pub fn gather(simd: S, positions: &[Vec3], triangles: &[[u32; 3]; 8], corner: usize) -> Self {
        let [mut x, mut y, mut z] = [[0.0; 8]; 3];
        for (lane, triangle) in triangles.iter().enumerate() {
            [x[lane], y[lane], z[lane]] = positions[triangle[corner] as usize].to_array();
        }
        Self { x: f32x8::load_array(simd, x), y: f32x8::load_array(simd, y), z: f32x8::load_array(simd, z) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn dot(self, row: Vec4) -> f32x8<S> {
        self.x * row.x + self.y * row.y + self.z * row.z + row.w
    }

    #[inline(always)]
    pub fn w(self, screen: &SampleSpace) -> f32x8<S> {
        if screen.is_orthographic { f32x8::splat(self.z.simd, 1.0) } else { self.z }
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }

    #[inline(always)]
    pub fn to_clip(self, screen: &SampleSpace) -> Self {
        let relative = Self { x: self.x - screen.eye.x, y: self.y - screen.eye.y, z: self.z - screen.eye.z };
        Self { x: relative.dot(screen.rows[0]), y: relative.dot(screen.rows[1]), z: relative.dot(screen.rows[2]) }
    }

    #[inline(always)]
    pub fn is_inside(self, screen: &SampleSpace) -> mask32x8<S> {
        self.z.simd_ge(screen.near) & self.x.abs().max(self.y.abs()).simd_le(self.w(screen) * GUARD_BAND)
    }

    #[inline(always)]
    pub fn to_pixels(self, simd: S, screen: &SampleSpace) -> Self {
        let one = f32x8::splat(simd, 1.0);
        let scale = one / self.w(screen);
        let z = if screen.is_orthographic { f32x8::splat(simd, ORTHOGRAPHIC_HORIZON) - self.z } else { scale };
        Self { x: (one + self.x * scale) * screen.half.x, y: (one - self.y * scale) * screen.half.y, z }
    }

    #[inline(always)]
    pub fn to_samples(self, simd: S, screen: &SampleSpace) -> Self {
        let Self { x, y, z } = self.to_pixels(simd, screen);
        let x = (x * SUBPIXELS).round_ties_even() * (1.0 / SUBPIXELS);
        Self { x, y: (y * SUBPIXELS).round_ties_even() * (1.0 / SUBPIXELS) * screen.rows_per_pixel, z }
    }

    /// The upper and the lower of each pair.
    #[inline(always)]
    pub fn order(self, other: Self) -> (Self, Self) {
        let swap = other.y.simd_lt(self.y);
        (self.replaced(swap, other), other.replaced(swap, self))
    }

    #[inline(always)]
    pub fn replaced(self, lanes: mask32x8<S>, other: Self) -> Self {
        Self { x: lanes.select(other.x, self.x), y: lanes.select(other.y, self.y), z: lanes.select(other.z, self.z) }
    }
}

/// Up to eight triangles in clip space.
pub struct Triangles<S: Simd> {
    pub corners: [Points<S>; 3],
    /// The lanes that hold a triangle which is not off the screen.
    pub on_screen: u64,
}

impl<S: Simd> Triangles<S> {
    #[inline(always)]
    pub fn new(simd: S, screen: &SampleSpace, positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let padded = match triangles.first_chunk() {
            Some(&eight) => eight,
            None => std::array::from_fn(|lane| triangles[lane.min(triangles.len() - 1)]),
        };
        let p = Points::gather(simd, positions, &padded, 0).to_clip(screen);
        let q = Points::gather(simd, positions, &padded, 1).to_clip(screen);
        let r = Points::gather(simd, positions, &padded, 2).to_clip(screen);
        let ([left, right], [pw, qw, rw]) = (screen.sides, [p.w(screen), q.w(screen), r.w(screen)]);
        let off_screen = p.z.max(q.z).max(r.z).simd_lt(screen.near / 2.0)
            | (p.x.simd_lt(pw * left) & q.x.simd_lt(qw * left) & r.x.simd_lt(rw * left))
            | (p.x.simd_gt(pw * right) & q.x.simd_gt(qw * right) & r.x.simd_gt(rw * right))
            | (p.y.simd_gt(pw) & q.y.simd_gt(qw) & r.y.simd_gt(rw))
            | ((-p.y).simd_gt(pw) & (-q.y).simd_gt(qw) & (-r.y).simd_gt(rw));
        Self { corners: [p, q, r], on_screen: ((1 << triangles.len()) - 1) & !off_screen.to_bitmask() }
    }
}

#[inline(always)]
pub fn lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % 8);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
