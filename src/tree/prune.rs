//! Taking triangles out of a forest of ABTs without building it again.
//!
//! Every subtree that loses nothing keeps its shape, so what was made for it, such as a simplified copy, still fits.

use super::Forest;
use super::forest::{BuildNode, Layout};
use crate::geometry::{Aabb, Triangle};
use glam::Vec3;

struct Pruner<'a> {
    whole: &'a Forest,
    positions: &'a [Vec3],
    is_kept: &'a [bool],
    /// How many triangles are kept in the leaves before each.
    kept_before: Vec<usize>,
    nodes: Vec<BuildNode>,
    origins: Vec<Option<u32>>,
    layout: Layout,
}

impl Forest {
    /// The same ABTs with only some triangles. `is_kept` is indexed as the mesh that they were built from.
    #[doc(hidden)]
    pub fn pruned(&self, positions: &[Vec3], is_kept: &[bool]) -> Self {
        let mut kept_before = vec![0];
        for (leaf, batch) in self.batches().iter().enumerate() {
            let kept = batch.triangles.clone().filter(|&index| is_kept[self.sources()[index as usize] as usize]);
            kept_before.push(kept_before[leaf] + kept.count());
        }
        let (nodes, origins, layout) = Default::default();
        let mut pruner = Pruner { whole: self, positions, is_kept, kept_before, nodes, origins, layout };
        self.roots().for_each(|root| _ = pruner.add(root));
        let Pruner { nodes, origins, layout, .. } = pruner;
        let mut pruned = Self::link(self.kind, self.leaf_size, &nodes, layout.with_a_leaf_for_each_batch());
        pruned.origins = origins;
        pruned
    }

    /// The number that a node had before pruning. `None` if it has lost triangles.
    #[doc(hidden)]
    pub fn origin(&self, node: u32) -> Option<u32> {
        self.origins.get(node as usize).copied().unwrap_or(Some(node))
    }
}

impl Pruner<'_> {
    fn kept_below(&self, node: u32) -> usize {
        let leaves = self.whole.leaves_below(node);
        self.kept_before[leaves.end as usize] - self.kept_before[leaves.start as usize]
    }

    /// Appends what is left of a subtree, and returns its box.
    fn add(&mut self, node: u32) -> Aabb {
        let (whole, kept, index) = (self.whole, self.kept_below(node), self.nodes.len());
        if kept == 0 {
            return Aabb::EMPTY;
        }
        if let Some(only) = whole.children(node).find(|&child| self.kept_below(child) == kept) {
            return self.add(only);
        }
        let leaves = whole.leaves_below(node);
        let [first, last] = [leaves.start, leaves.end - 1].map(|leaf| &whole.batches()[leaf as usize]);
        self.origins.push((kept == (first.triangles.start..last.triangles.end).len()).then_some(node));
        self.nodes.push(BuildNode { bounds: Aabb::EMPTY, nodes: 1, triangles: kept as u32 });
        let mut bounds = whole.children(node).fold(Aabb::EMPTY, |all, child| all.union(&self.add(child)));
        if whole.is_leaf(node) {
            self.layout.push_batch(first.material, kept as u32);
            for triangle in first.triangles.clone() {
                let (indices, source) = (whole.triangles()[triangle as usize], whole.sources()[triangle as usize]);
                if self.is_kept[source as usize] {
                    self.layout.triangles.push(indices);
                    self.layout.sources.push(source);
                    bounds = bounds.union(&Triangle::indexed(self.positions, indices).bounds());
                }
            }
        }
        (self.nodes[index].bounds, self.nodes[index].nodes) = (bounds, (self.nodes.len() - index) as u32);
        bounds
    }
}
