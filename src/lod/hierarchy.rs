//! The simplified copies, and the choice among them.

use crate::tree::Forest;
use crate::visibility::{BitSet, Scene, Surface, TreeMesh};
use glam::Vec3;
use std::ops::Range;

/// A subtree of no more triangles than this has copies only at its top.
pub(super) const SMALLEST_SUBTREE: usize = 1024;

/// A simplified copy of all that is below one node of an ABT.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Proxy {
    pub node: u32,
    pub group: u32,
    /// How far it is from the exact surface, in the level's unit. No proxy below it has more.
    pub error: f32,
    /// Its leaves in the hierarchy's own forest.
    pub leaves: Range<u32>,
}

pub struct Hierarchy {
    /// A small ABT for each proxy, so that part of one can be culled. A material here is an index into `proxies`.
    pub mesh: TreeMesh,
    /// By node, and then by rising error.
    pub proxies: Vec<Proxy>,
}

/// How much error is too small to see.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    pub eye: Vec3,
    /// The error that is allowed one unit away.
    pub per_distance: f32,
}

/// The whole level once over: exact where it is near, and simplified further away.
#[derive(Default)]
pub struct Cut {
    /// Leaves of the level's forest.
    pub exact: BitSet,
    /// Leaves of the hierarchy's forest.
    pub simplified: BitSet,
    pub triangles: usize,
}

impl Hierarchy {
    pub fn proxies_of(&self, node: u32) -> &[Proxy] {
        let from = &self.proxies[self.proxies.partition_point(|proxy| proxy.node < node)..];
        &from[..from.iter().take_while(|proxy| proxy.node == node).count()]
    }

    /// Takes the coarsest proxies that are within the tolerance. `scene` is the level's ABTs; hidden groups are left out.
    pub fn cut(&self, scene: &Scene, tolerance: Tolerance, cut: &mut Cut) {
        let (forest, own) = (scene.forest, &self.mesh.forest);
        cut.exact.reset(forest.leaf_count());
        cut.simplified.reset(own.leaf_count());
        cut.triangles = 0;
        forest.visit(|node, _| {
            let leaves = forest.leaves_below(node);
            if scene.surface(forest.batches()[leaves.start as usize].material) == Surface::Hidden {
                return false;
            }
            let allowed =
                tolerance.per_distance * forest.nodes()[node as usize].bounds.distance_squared(tolerance.eye).sqrt();
            if let Some(proxy) = self.proxies_of(node).iter().rfind(|proxy| proxy.error <= allowed) {
                cut.simplified.insert_range(proxy.leaves.clone());
                cut.triangles += triangles_of(own, &proxy.leaves).len();
            } else if is_bottom(forest, node) {
                cut.triangles += triangles_of(forest, &leaves).len();
                cut.exact.insert_range(leaves);
            } else {
                return true;
            }
            false
        });
    }
}

/// In an ABT a leaf is one batch, and consecutive leaves hold consecutive triangles.
pub(super) fn triangles_of(forest: &Forest, leaves: &Range<u32>) -> Range<u32> {
    let batches = &forest.batches()[leaves.start as usize..leaves.end as usize];
    batches.first().zip(batches.last()).map_or(0..0, |(first, last)| first.triangles.start..last.triangles.end)
}

/// Whether there are no proxies below a node.
pub(super) fn is_bottom(forest: &Forest, node: u32) -> bool {
    forest.is_leaf(node) || triangles_of(forest, &forest.leaves_below(node)).len() <= SMALLEST_SUBTREE
}
