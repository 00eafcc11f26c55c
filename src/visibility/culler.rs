//! One call a frame, from a view to a draw list.

use super::frustum_walk::frustum_walk;
use super::occlusion::Occlusion;
use super::{BitSet, CullMode, CullOptions, CullStats, DrawList, Scene};
use crate::camera::View;
use crate::tree::Forest;

/// What became of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// No leaf below it is in the frustum.
    Outside,
    /// Those that are, are hidden.
    Occluded,
    /// Some leaf below it is drawn.
    Kept,
}

/// Culls frames. Keep one between frames: it allocates only when the forest or the picture grows.
#[derive(Debug, Default)]
pub struct Culler {
    in_frustum: BitSet,
    kept: BitSet,
    occlusion: Occlusion,
    list: DrawList,
    stats: CullStats,
}

impl Culler {
    /// Finds what `view` sees. Nothing is carried over from earlier frames.
    pub fn cull(&mut self, scene: &Scene, view: &View, options: &CullOptions) -> &DrawList {
        let leaves = scene.forest.leaf_count();
        self.stats = CullStats::default();
        if options.mode == CullMode::None {
            self.in_frustum.reset(leaves);
            self.in_frustum.insert_range(0..leaves as u32);
        } else {
            self.stats.plane_tests =
                frustum_walk(scene.forest, &view.frustum(), options.simd.instructions(), &mut self.in_frustum);
        }
        self.list.fill(scene, &self.in_frustum);
        self.stats.triangles_in_frustum = self.list.triangles();

        if options.mode == CullMode::Occlusion {
            self.occlusion.cull(scene, view, options, &self.in_frustum, &mut self.kept, &mut self.stats);
            self.list.fill(scene, &self.kept);
        }
        self.occlusion.is_current = options.mode == CullMode::Occlusion;
        &self.list
    }

    /// The last frame's draws.
    pub fn list(&self) -> &DrawList {
        &self.list
    }

    /// The last frame's counters.
    pub fn stats(&self) -> &CullStats {
        &self.stats
    }

    /// The leaves that the last frame kept, in rising order.
    pub fn kept_leaves(&self) -> impl Iterator<Item = u32> {
        self.kept().iter()
    }

    /// What the last frame made of a node of its forest.
    pub fn fate(&self, forest: &Forest, node: u32) -> Fate {
        let leaves = forest.leaves_below(node);
        if self.kept().any_in(leaves.clone()) {
            Fate::Kept
        } else if self.in_frustum.any_in(leaves) {
            Fate::Occluded
        } else {
            Fate::Outside
        }
    }

    #[doc(hidden)]
    pub fn occlusion_buffer(&self) -> Option<&super::occlusion::OcclusionBuffer> {
        self.occlusion.is_current.then_some(&self.occlusion.buffer)
    }

    fn kept(&self) -> &BitSet {
        if self.occlusion.is_current { &self.kept } else { &self.in_frustum }
    }
}
