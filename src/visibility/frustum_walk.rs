//! Frustum culling. Inner nodes are classified with a plane mask, and once a subtree is small its
//! leaves are swept with vector instructions, against only the planes that are left.

use super::BitSet;
use crate::geometry::{Frustum, PlaneMask};
use crate::tree::{Forest, LeafBoxes, MAX_DEPTH};
use fearless_simd::{Level, dispatch, prelude::*};
use std::ops::Range;

/// The most leaves in a sweep: their answers fill one word. A node costs about as much as that
/// sweep, because its branches cannot be predicted.
const SWEEP_LEAVES: usize = 64;

/// Fills `visible` with the leaves that no plane excludes, and returns the number of plane tests.
/// Without `instructions`, the walk goes down to every leaf and uses no vectors.
#[doc(hidden)]
pub fn frustum_walk(forest: &Forest, frustum: &Frustum, instructions: Option<Level>, visible: &mut BitSet) -> usize {
    visible.reset(forest.leaf_count());
    let Some(instructions) = instructions else {
        return walk(forest, frustum, visible, 1, |leaves, mask, tests| {
            let bounds = forest.leaf_bounds(leaves.start);
            let mut planes = mask.indices().inspect(|_| *tests += 1);
            u64::from(!planes.any(|plane| frustum.planes()[plane].excludes(bounds)))
        });
    };
    dispatch!(instructions, simd => {
        let sweep = Sweep::new(&forest.leaf_boxes, frustum);
        walk(forest, frustum, visible, SWEEP_LEAVES, #[inline(always)] |leaves, mask, tests| sweep.kept(simd, leaves, mask, tests))
    })
}

/// The same among the leaves of a draft's cut, if there is one. That is a small part of its forest, so they are tested
/// one by one.
pub(crate) fn leaves_in_frustum(
    forest: &Forest,
    cut: Option<&BitSet>,
    frustum: &Frustum,
    instructions: Option<Level>,
    visible: &mut BitSet,
) -> usize {
    let Some(cut) = cut else { return frustum_walk(forest, frustum, instructions, visible) };
    visible.reset(forest.leaf_count());
    let mut tests = 0;
    for leaf in cut.iter() {
        let bounds = forest.leaf_bounds(leaf);
        if !frustum.planes().iter().inspect(|_| tests += 1).any(|plane| plane.excludes(bounds)) {
            visible.insert(leaf);
        }
    }
    tests
}

/// The same answer from sweeping every leaf against every plane, with no tree: a benchmark's peer.
#[doc(hidden)]
pub fn flat_sweep(forest: &Forest, frustum: &Frustum, visible: &mut BitSet) -> usize {
    visible.reset(forest.leaf_count());
    let sweep = Sweep::new(&forest.leaf_boxes, frustum);
    let (count, mut tests) = (forest.leaf_count() as u32, 0);
    dispatch!(Level::new(), simd => {
        for start in (0..count).step_by(SWEEP_LEAVES) {
            let leaves = start..count.min(start + SWEEP_LEAVES as u32);
            visible.insert_word(start, sweep.kept(simd, leaves, frustum.all_planes(), &mut tests));
        }
    });
    tests
}

/// Goes along the depth-first nodes, where `skip` jumps over a subtree. `ancestors` holds the planes that are still to
/// be tested, and `kept` gives a bit for each leaf of a small subtree that survives.
#[inline(always)]
fn walk(
    forest: &Forest,
    frustum: &Frustum,
    visible: &mut BitSet,
    sweep_leaves: usize,
    kept: impl Fn(Range<u32>, PlaneMask, &mut usize) -> u64,
) -> usize {
    #[derive(Clone, Copy)]
    struct Ancestor {
        end: u32,
        mask: PlaneMask,
    }
    let nodes = forest.nodes();
    let mut ancestors = [Ancestor { end: u32::MAX, mask: frustum.all_planes() }; MAX_DEPTH];
    let (mut depth, mut index, mut tests) = (0, 0, 0);
    while let Some(node) = nodes.get(index as usize) {
        while index >= ancestors[depth].end {
            depth -= 1;
        }
        let leaves = forest.leaves_below(index);
        let inherited = ancestors[depth].mask;
        let mask =
            if leaves.len() == 1 { Some(inherited) } else { frustum.classify(&node.bounds, inherited, &mut tests) };
        match mask {
            None => {}
            Some(mask) if mask.is_empty() => visible.insert_range(leaves),
            Some(mask) if leaves.len() <= sweep_leaves => {
                visible.insert_word(leaves.start, kept(leaves, mask, &mut tests))
            }
            Some(mask) => {
                depth += 1;
                ancestors[depth] = Ancestor { end: node.skip, mask };
                index += 1;
                continue;
            }
        }
        index = node.skip;
    }
    tests
}

/// The outside-only test for many leaves. Each plane's corner is chosen once a frame, by choosing arrays.
struct Sweep<'a> {
    frustum: &'a Frustum,
    corners: [[&'a [f32]; 3]; 6],
}

impl<'a> Sweep<'a> {
    fn new(boxes: &'a LeafBoxes, frustum: &'a Frustum) -> Self {
        let corners_for = |index| frustum.planes().get(index).map(|plane| boxes.furthest_corners(plane));
        Self { frustum, corners: std::array::from_fn(|index| corners_for(index).unwrap_or_default()) }
    }

    /// A bit for each of `leaves` that no plane in `mask` excludes.
    #[inline(always)]
    fn kept<S: Simd>(&self, simd: S, leaves: Range<u32>, mask: PlaneMask, tests: &mut usize) -> u64 {
        let width = S::f32s::LEN;
        let lanes = leaves.len().next_multiple_of(width);
        let mut excluded = 0;
        for index in mask.indices() {
            let plane = &self.frustum.planes()[index];
            let [xs, ys, zs] = self.corners[index];
            let span = leaves.start as usize..leaves.start as usize + lanes;
            let (xs, ys, zs) = (&xs[span.clone()], &ys[span.clone()], &zs[span]);
            let vectors = xs.chunks_exact(width).zip(ys.chunks_exact(width)).zip(zs.chunks_exact(width));
            for (vector, ((x, y), z)) in vectors.enumerate() {
                // The order of `Plane::distance`, unfused, so that every path rounds alike.
                let distance = S::f32s::from_slice(simd, x) * plane.normal.x
                    + S::f32s::from_slice(simd, y) * plane.normal.y
                    + S::f32s::from_slice(simd, z) * plane.normal.z
                    + plane.offset;
                excluded |= distance.simd_lt(0.0).to_bitmask() << (vector * width);
            }
        }
        *tests += lanes * mask.len();
        !excluded & (u64::MAX >> (64 - leaves.len()))
    }
}
