//! Sorting a node's triangles to the two sides of a plane.

use super::triangle_box::{PARALLEL_TRIANGLES, SimdLevel, TriangleBox, bounds_of, union};
use super::{MAX_DEPTH, Mesh};
use crate::geometry::Aabb;
use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;
use std::cell::RefCell;

/// Nodes deeper than this are split at the median, so that even the largest mesh ends within `MAX_DEPTH`.
pub(super) const LAST_FREE_DEPTH: usize = MAX_DEPTH - 1 - Mesh::MAX_TRIANGLES.ilog2() as usize;

/// An axis-aligned plane. A triangle goes whole to the side that holds the middle of its box.
#[derive(Clone, Copy)]
pub(super) struct SplitPlane {
    pub axis: usize,
    /// Twice the plane's coordinate, to compare with [`TriangleBox::key`].
    pub key: f32,
}

/// Triangles with their tight box.
pub(super) struct TriangleSet<'a> {
    pub boxes: &'a mut [TriangleBox],
    pub bounds: Aabb,
}

struct Partitioned {
    low_count: usize,
    low: Aabb,
    high: Aabb,
}

thread_local! {
    static SCRATCH: RefCell<Vec<TriangleBox>> = RefCell::new(vec![TriangleBox([0.0; 8]); PARALLEL_TRIANGLES]);
}

impl<'a> TriangleSet<'a> {
    pub fn new(simd: SimdLevel, boxes: &'a mut [TriangleBox]) -> Self {
        Self { bounds: bounds_of(simd, boxes), boxes }
    }

    /// The sets below and above the plane; either may be empty.
    pub fn split(self, simd: SimdLevel, plane: SplitPlane) -> [Self; 2] {
        let partition = |chunk: &mut [TriangleBox]| {
            SCRATCH.with_borrow_mut(|scratch| dispatch!(simd, simd => partition_chunk(simd, chunk, scratch, plane)))
        };
        let sides = if self.boxes.len() <= PARALLEL_TRIANGLES {
            partition(self.boxes)
        } else {
            let chunks: Vec<Partitioned> =
                self.boxes.par_chunks_mut(PARALLEL_TRIANGLES).with_min_len(4).map(partition).collect();
            join_chunks(self.boxes, &chunks)
        };
        let (low, high) = self.boxes.split_at_mut(sides.low_count);
        [Self { boxes: low, bounds: sides.low }, Self { boxes: high, bounds: sides.high }]
    }

    /// Halves of equal count, for when no plane separates anything.
    pub fn halve(self, simd: SimdLevel) -> [Self; 2] {
        let axis = self.bounds.size().max_position();
        let middle = self.boxes.len() / 2;
        self.boxes.select_nth_unstable_by(middle, |a, b| a.key(axis).total_cmp(&b.key(axis)));
        let (low, high) = self.boxes.split_at_mut(middle);
        [Self::new(simd, low), Self::new(simd, high)]
    }
}

/// Branch-free and stable: the file's own order, which suits the vertex cache, survives into the leaves.
#[inline(always)]
fn partition_chunk<S: Simd>(
    simd: S,
    boxes: &mut [TriangleBox],
    scratch: &mut [TriangleBox],
    plane: SplitPlane,
) -> Partitioned {
    let mut low_count = 0;
    for index in 0..boxes.len() {
        let is_low = boxes[index].key(plane.axis) < plane.key;
        let triangle_box = boxes[index];
        boxes[low_count] = triangle_box;
        scratch[index - low_count] = triangle_box;
        low_count += usize::from(is_low);
    }
    let (low, high) = boxes.split_at_mut(low_count);
    high.copy_from_slice(&scratch[..high.len()]);
    Partitioned { low_count, low: union(simd, low), high: union(simd, high) }
}

/// Turns separately partitioned chunks into one partition, by swapping the runs that are on the wrong side.
fn join_chunks(boxes: &mut [TriangleBox], chunks: &[Partitioned]) -> Partitioned {
    let low_count: usize = chunks.iter().map(|chunk| chunk.low_count).sum();
    let (low, high) = boxes.split_at_mut(low_count);
    let starts = (0..).step_by(PARALLEL_TRIANGLES).zip(chunks);
    let high_runs =
        starts.clone().map(|(start, chunk)| start + chunk.low_count..(start + PARALLEL_TRIANGLES).min(low_count));
    let mut low_runs = starts.map(|(start, chunk)| start.max(low_count)..start + chunk.low_count);
    let mut partner = 0..0;
    for mut run in high_runs {
        while !run.is_empty() {
            if partner.is_empty() {
                partner = low_runs.next().expect("each side has as many misplaced triangles as the other");
                continue;
            }
            let count = run.len().min(partner.len());
            low[run.start..][..count].swap_with_slice(&mut high[partner.start - low_count..][..count]);
            run.start += count;
            partner.start += count;
        }
    }
    let union = |side: fn(&Partitioned) -> &Aabb| chunks.iter().fold(Aabb::EMPTY, |all, chunk| all.union(side(chunk)));
    Partitioned { low_count, low: union(|chunk| &chunk.low), high: union(|chunk| &chunk.high) }
}
