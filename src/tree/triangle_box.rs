//! A triangle as the builders see it: its box and its number, in one vector.

use super::Mesh;
use crate::geometry::Aabb;
pub(super) use fearless_simd::Level as SimdLevel;
use fearless_simd::{dispatch, f32x8, prelude::*};
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

/// Below this many triangles, handing work to another thread costs more than it saves.
pub(super) const PARALLEL_TRIANGLES: usize = 4096;

/// The best vector instructions of this processor, or only those that every processor has.
pub(crate) fn simd_level(detect: bool) -> SimdLevel {
    if detect { SimdLevel::new() } else { SimdLevel::baseline() }
}

/// `[min, number, -max, 0]`. With the maximum negated, one vector `min` is the union of two boxes.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub(super) struct TriangleBox(pub [f32; 8]);

impl TriangleBox {
    /// Set in the number's lane, which makes it an ordinary float and never a slow denormal.
    const NORMAL_BIT: u32 = 1 << 30;

    #[inline]
    fn new(mesh: &Mesh, triangle: u32) -> Self {
        let [a, b, c] = mesh.triangles[triangle as usize];
        let corner = |index: u32| Vec3A::from(mesh.positions[index as usize]);
        let (a, b, c) = (corner(a), corner(b), corner(c));
        let number = f32::from_bits(triangle | Self::NORMAL_BIT);
        bytemuck::cast([a.min(b).min(c).extend(number), (-a.max(b).max(c)).extend(0.0)])
    }

    pub fn gather(mesh: &Mesh, triangles: &[u32]) -> Vec<Self> {
        triangles.par_iter().with_min_len(PARALLEL_TRIANGLES).map(|&triangle| Self::new(mesh, triangle)).collect()
    }

    pub fn triangle(&self) -> u32 {
        self.0[3].to_bits() & !Self::NORMAL_BIT
    }

    /// Twice the middle of the box along an axis.
    #[inline(always)]
    pub fn key(&self, axis: usize) -> f32 {
        self.0[axis & 3] - self.0[(axis & 3) + 4]
    }

    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        Aabb { min: Vec3::from_slice(&self.0[..3]), max: -Vec3::from_slice(&self.0[4..7]) }
    }
}

pub(super) fn bounds_of(simd: SimdLevel, boxes: &[TriangleBox]) -> Aabb {
    dispatch!(simd, simd => union(simd, boxes))
}

#[inline(always)]
pub(super) fn union<S: Simd>(simd: S, boxes: &[TriangleBox]) -> Aabb {
    // Four sums hide the latency of `min`.
    let mut sums = [f32x8::splat(simd, f32::INFINITY); 4];
    let (fours, rest) = boxes.as_chunks::<4>();
    for four in fours {
        for (sum, triangle_box) in sums.iter_mut().zip(four) {
            *sum = sum.min(f32x8::load_array_ref(simd, &triangle_box.0));
        }
    }
    for triangle_box in rest {
        sums[0] = sums[0].min(f32x8::load_array_ref(simd, &triangle_box.0));
    }
    TriangleBox(sums[0].min(sums[1]).min(sums[2].min(sums[3])).to_array()).bounds()
}
