//! The trees as overlays show them: without hidden materials, and in a simplified frame only the nodes of the cut.

use crate::frame::culling::Layer;
use crate::geometry::Aabb;
use crate::lod::Cut;
use crate::tree::TreeKind;
use crate::visibility::{Fate, Surface};

pub(super) struct Trees<'a> {
    layers: &'a [Layer<'a>],
    cut: Option<&'a Cut>,
}

pub(super) struct ShownNode<'a> {
    pub bounds: &'a Aabb,
    pub depth: usize,
    pub is_leaf: bool,
    layer: &'a Layer<'a>,
    node: u32,
}

impl ShownNode<'_> {
    pub fn fate(&self) -> Fate {
        self.layer.culler.fate(self.layer.scene.forest, self.node)
    }
}

impl<'a> Trees<'a> {
    pub fn new(layers: &'a [Layer<'a>], cut: Option<&'a Cut>) -> Self {
        Self { layers, cut }
    }

    /// Visits nodes depth first. `enter` says whether to go below.
    pub fn visit(&self, mut enter: impl FnMut(ShownNode) -> bool) {
        let cuts = [self.cut.map(|cut| &cut.exact), self.cut.map(|cut| &cut.simplified)];
        for (layer, cut) in self.layers.iter().zip(cuts) {
            let forest = layer.scene.forest;
            forest.visit(|node, depth| {
                let bounds = &forest.nodes()[node as usize].bounds;
                let leaves = forest.leaves_below(node);
                // All of an ABT has one material, but an octree's inner node may have any.
                let is_hidden = (forest.kind() == TreeKind::Abt || forest.is_leaf(node))
                    && forest
                        .leaf_batches(leaves.start)
                        .all(|batch| layer.scene.surface(batch.material) == Surface::Hidden);
                !is_hidden
                    && cut.is_none_or(|cut| cut.any_in(leaves))
                    && enter(ShownNode { bounds, depth, is_leaf: forest.is_leaf(node), layer, node })
            });
        }
    }
}
