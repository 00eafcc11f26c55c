//! The walk: nodes of all the trees, nearest first, each tested and then drawn as an occluder.

use super::OcclusionBuffer;
use super::screen::Footprint;
use crate::camera::View;
use crate::geometry::Triangle;
use crate::tree::Batch;
use crate::visibility::{BitSet, CullOptions, CullStats, Scene, Surface};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// A leaf is drawn as an occluder only if its box has this many times the smallest occluder's area
/// for each triangle. Boxes are mostly empty, so below that hardly a triangle would qualify.
const BOX_EMPTINESS: f32 = 4.0;

/// After each this many visible leaves, the walk asks whether it is worth going on.
const TRIAL_LEAVES: usize = 1536;
/// It is not, if in that time it has hidden fewer leaves than this.
const LEAST_HIDDEN_LEAVES: usize = TRIAL_LEAVES / 48;
/// Once it has given up, a subtree of this many leaves is kept or dropped whole, unless it has occluders to draw.
const COARSE_LEAVES: usize = 128;
/// One such stretch of leaves in this many is still walked, so that the walk notices when it starts to pay.
const PROBE_PERIOD: u32 = 32;

#[derive(Debug, Default)]
pub(in crate::visibility) struct Occlusion {
    pub buffer: OcclusionBuffer,
    /// Nodes to visit. From the top, a key's bits are the distance, the layer and the node.
    queue: BinaryHeap<Reverse<u64>>,
    candidates: Vec<Candidate>,
}

pub(in crate::visibility) struct OcclusionLayer<'a> {
    pub scene: Scene<'a>,
    pub in_frustum: &'a BitSet,
    /// Is filled with the leaves of `in_frustum` that may show.
    pub kept: &'a mut BitSet,
}

/// A leaf that nothing hid when its turn came.
#[derive(Debug)]
struct Candidate {
    layer: usize,
    leaf: u32,
    footprint: Footprint,
}

/// Notices, by counts alone, that the walk has stopped paying.
#[derive(Default)]
struct Trial {
    visible_leaves: usize,
    hidden_leaves: usize,
    has_failed: bool,
}

impl Trial {
    fn count_visible_leaf(&mut self) {
        self.visible_leaves += 1;
        if self.visible_leaves == TRIAL_LEAVES || self.hidden_leaves >= LEAST_HIDDEN_LEAVES {
            *self = Self { has_failed: self.hidden_leaves < LEAST_HIDDEN_LEAVES, ..Self::default() };
        }
    }

    fn skips(&self, leaves: &Range<u32>) -> bool {
        let is_probe = (leaves.start / COARSE_LEAVES as u32).is_multiple_of(PROBE_PERIOD);
        self.has_failed && leaves.len() <= COARSE_LEAVES && !is_probe
    }
}

/// Whether triangles under this footprint are likely to be large enough to occlude, and within the budget.
fn are_occluders(triangles: usize, footprint: &Footprint, options: &CullOptions, stats: &CullStats) -> bool {
    let is_large = footprint.pixels >= triangles as f32 * options.smallest_occluder * BOX_EMPTINESS;
    is_large && stats.occluders + triangles <= options.occluder_budget
}

impl OcclusionLayer<'_> {
    fn key(&self, layer: usize, node: u32, view: &View) -> Option<Reverse<u64>> {
        let forest = self.scene.forest;
        self.in_frustum.any_in(forest.leaves_below(node)).then(|| {
            let distance = forest.nodes()[node as usize].bounds.distance_squared(view.eye());
            Reverse(u64::from(distance.to_bits()) << 33 | (layer as u64) << 32 | u64::from(node))
        })
    }
}

impl Occlusion {
    /// Takes one layer or two.
    pub fn cull(&mut self, layers: &mut [OcclusionLayer], view: &View, options: &CullOptions, stats: &mut CullStats) {
        self.buffer.clear(view, options);
        self.candidates.clear();
        let leaves = layers.iter().map(|layer| layer.scene.forest.leaf_count()).sum();
        self.candidates.reserve(leaves);
        self.queue.reserve(leaves);
        for (index, layer) in layers.iter_mut().enumerate() {
            layer.kept.reset(layer.scene.forest.leaf_count());
            let trees = layer.scene.forest.trees.iter().filter(|tree| layer.in_frustum.any_in(tree.leaves.clone()));
            self.queue.extend(trees.filter_map(|tree| layer.key(index, tree.root, view)));
        }
        self.walk(layers, view, options, stats);

        // Boxes overlap, so a leaf's occluders often come after it: ask again now that all are drawn.
        stats.occlusion_tests += self.candidates.len();
        for &Candidate { layer, leaf, ref footprint } in &self.candidates {
            let Scene { forest, positions, .. } = layers[layer].scene;
            // A box is mostly empty, so its triangles are tested too. That stops at the first visible one.
            let hides_batch =
                |batch: &Batch| self.buffer.hides_triangles(positions, forest.triangles_in(&batch.triangles));
            if !self.buffer.hides(footprint) && !forest.leaf_batches(leaf).all(hides_batch) {
                layers[layer].kept.insert(leaf);
            }
        }
        layers.iter_mut().for_each(|layer| layer.kept.intersect(layer.in_frustum));
    }

    fn walk(&mut self, layers: &mut [OcclusionLayer], view: &View, options: &CullOptions, stats: &mut CullStats) {
        let mut trial = Trial::default();
        while let Some(Reverse(key)) = self.queue.pop() {
            let (index, node) = ((key >> 32 & 1) as usize, key as u32);
            let layer = &mut layers[index];
            let (scene, forest) = (layer.scene, layer.scene.forest);
            let (footprint, leaves) =
                (self.buffer.footprint(&forest.nodes()[node as usize].bounds), forest.leaves_below(node));
            stats.occlusion_tests += 1;
            if self.buffer.hides(&footprint) {
                trial.hidden_leaves += leaves.len();
            } else if options.gives_up
                && trial.skips(&leaves)
                && !are_occluders(leaves.len() * forest.leaf_size() as usize / 2, &footprint, options, stats)
            {
                layer.kept.insert_range(leaves);
            } else if !forest.is_leaf(node) {
                self.queue.extend(forest.children(node).filter_map(|child| layer.key(index, child, view)));
            } else if !(layer.in_frustum.contains(leaves.end) && is_repeated_by_next(&scene, leaves.start)) {
                self.draw_leaf(&scene, leaves.start, &footprint, options, stats);
                self.candidates.push(Candidate { layer: index, leaf: leaves.start, footprint });
                trial.count_visible_leaf();
            }
        }
    }

    fn draw_leaf(
        &mut self,
        scene: &Scene,
        leaf: u32,
        footprint: &Footprint,
        options: &CullOptions,
        stats: &mut CullStats,
    ) {
        if options.section.is_some_and(|height| scene.forest.leaf_bounds(leaf).max.y > height) {
            return;
        }
        for batch in scene.forest.leaf_batches(leaf).filter(|batch| scene.surface(batch.material) == Surface::Solid) {
            if are_occluders(batch.triangles.len(), footprint, options, stats) {
                stats.occluders += self.buffer.draw(scene.positions, scene.forest.triangles_in(&batch.triangles));
            }
        }
    }
}

/// Whether a leaf holds only copies of a solid triangle that the next leaf draws over them. No depth test
/// would find that, and a stack of copies costs the GPU its whole area each time.
fn is_repeated_by_next(scene: &Scene, leaf: u32) -> bool {
    let forest = scene.forest;
    if forest.leaf_bounds(leaf) != forest.leaf_bounds(leaf + 1) {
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
