//! The walk: nodes of all the trees, nearest first, each tested and then drawn as an occluder.

use super::OcclusionBuffer;
use super::screen::Footprint;
use crate::camera::View;
use crate::geometry::Triangle;
use crate::tree::Batch;
use crate::visibility::{BitSet, CullOptions, CullStats, Scene, Surface};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A leaf is drawn as an occluder only if its box has this many times the smallest occluder's area
/// for each triangle. Boxes are mostly empty, so below that hardly a triangle would qualify.
const BOX_EMPTINESS: f32 = 4.0;

#[derive(Debug, Default)]
pub(in crate::visibility) struct Occlusion {
    pub buffer: OcclusionBuffer,
    /// Whether the last frame used the buffer.
    pub is_current: bool,
    /// Nodes to visit, each with its distance above its index.
    queue: BinaryHeap<Reverse<u64>>,
    candidates: Vec<Candidate>,
}

/// A leaf that nothing hid when its turn came.
#[derive(Debug)]
struct Candidate {
    leaf: u32,
    footprint: Footprint,
}

impl Occlusion {
    /// Fills `kept` with the leaves of `in_frustum` that may show.
    pub fn cull(
        &mut self,
        scene: &Scene,
        view: &View,
        options: &CullOptions,
        in_frustum: &BitSet,
        kept: &mut BitSet,
        stats: &mut CullStats,
    ) {
        let forest = scene.forest;
        self.buffer.clear(view, options);
        self.candidates.clear();
        self.candidates.reserve(forest.leaf_count());
        self.queue.reserve(forest.leaf_count());

        let entry = |node: u32| {
            let distance = forest.nodes()[node as usize].bounds.distance_squared(view.eye());
            let entry = Reverse(u64::from(distance.to_bits()) << 32 | u64::from(node));
            in_frustum.any_in(forest.leaves_below(node)).then_some(entry)
        };
        self.queue.extend(forest.roots().filter_map(entry));
        while let Some(Reverse(key)) = self.queue.pop() {
            let node = key as u32;
            let footprint = self.buffer.footprint(&forest.nodes()[node as usize].bounds);
            stats.occlusion_tests += 1;
            if self.buffer.hides(&footprint) {
                continue;
            }
            if !forest.is_leaf(node) {
                self.queue.extend(forest.children(node).filter_map(entry));
                continue;
            }
            let leaf = forest.leaves_below(node).start;
            if is_repeated_by_next(scene, leaf) {
                continue;
            }
            for batch in forest.leaf_batches(leaf).filter(|batch| scene.surface(batch.material) == Surface::Solid) {
                let is_large =
                    footprint.pixels >= batch.triangles.len() as f32 * options.smallest_occluder * BOX_EMPTINESS;
                if is_large && stats.occluders + batch.triangles.len() <= options.occluder_budget {
                    stats.occluders += self.buffer.draw(scene.positions, forest.triangles_in(&batch.triangles));
                }
            }
            self.candidates.push(Candidate { leaf, footprint });
        }

        // Boxes overlap, so a leaf's occluders often come after it: ask again now that all are drawn.
        kept.reset(forest.leaf_count());
        stats.occlusion_tests += self.candidates.len();
        for candidate in &self.candidates {
            // A box is mostly empty, so its triangles are tested too. That stops at the first visible one.
            let hides_batch =
                |batch: &Batch| self.buffer.hides_triangles(scene.positions, forest.triangles_in(&batch.triangles));
            if !self.buffer.hides(&candidate.footprint) && !forest.leaf_batches(candidate.leaf).all(hides_batch) {
                kept.insert(candidate.leaf);
            }
        }
    }
}

/// Whether a leaf holds only copies of a solid triangle that the next leaf draws over them. No depth test
/// would find that, and a stack of copies costs the GPU its whole area each time.
fn is_repeated_by_next(scene: &Scene, leaf: u32) -> bool {
    let forest = scene.forest;
    if leaf as usize + 1 == forest.leaf_count() || forest.leaf_bounds(leaf) != forest.leaf_bounds(leaf + 1) {
        return false;
    }
    let corners = |indices: [u32; 3]| Triangle::indexed(scene.positions, indices);
    let solid = forest.leaf_batches(leaf + 1).find(|next| scene.surface(next.material) == Surface::Solid);
    solid.is_some_and(|next| {
        let cover = corners(forest.triangles()[next.triangles.start as usize]);
        forest.leaf_batches(leaf).all(|batch| {
            batch.material == next.material
                && forest.triangles_in(&batch.triangles).iter().all(|&indices| corners(indices) == cover)
        })
    })
}
