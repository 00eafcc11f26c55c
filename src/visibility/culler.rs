//! One call a frame, from a view to a draw list.

use super::frustum_walk::leaves_in_frustum;
use super::occlusion::{MAX_LAYERS, OccludedScene, Occlusion};
use super::{BitSet, CullMode, CullOptions, CullStats, DrawList, Occluder, Scene};
use crate::camera::View;
use crate::geometry::{Aabb, Frustum};
use crate::tree::{Forest, PlacementTree};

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
    /// The last frame's, if it culled at all.
    frustum: Option<Frustum>,
    in_frustum: BitSet,
    /// The leaves that occlusion left, if `has_occluded`.
    unoccluded: BitSet,
    has_occluded: bool,
    occlusion: Occlusion,
    list: DrawList,
    stats: CullStats,
}

/// Some of a scene's leaves, and the culler that gets the result for them.
#[doc(hidden)]
pub struct CullLayer<'a> {
    pub culler: &'a mut Culler,
    pub scene: Scene<'a>,
    /// `None` is all of them.
    pub leaves: Option<&'a BitSet>,
    /// If the scene's forest is this tree's, and so its leaves are placements.
    pub placements: Option<&'a PlacementTree>,
}

impl<'a> CullLayer<'a> {
    pub fn new(culler: &'a mut Culler, scene: Scene<'a>, leaves: Option<&'a BitSet>) -> Self {
        Self { culler, scene, leaves, placements: None }
    }
}

impl Culler {
    /// Finds what `view` sees. Nothing is carried over from earlier frames.
    pub fn cull(&mut self, scene: &Scene, view: &View, options: &CullOptions) -> &DrawList {
        self.cull_with_occluders(scene, view, options, &[])
    }

    /// Like [`cull`](Self::cull), where things that are not in the scene hide too. They are not in the draw list.
    /// They are drawn first and in this order, so put the nearest first if a budget may run out.
    pub fn cull_with_occluders(
        &mut self,
        scene: &Scene,
        view: &View,
        options: &CullOptions,
        occluders: &[Occluder],
    ) -> &DrawList {
        Self::cull_layers(&mut [Some(CullLayer::new(self, *scene, None)), None, None, None], view, options, occluders);
        &self.list
    }

    /// Finds what is in a bare frustum, such as a shadow cascade's. Nothing is occluded.
    pub fn cull_frustum(&mut self, scene: &Scene, frustum: &Frustum) -> &DrawList {
        self.find_in_frustum(scene, None, frustum, &CullOptions::new(CullMode::Frustum));
        &self.list
    }

    /// Whether anything within a box may show in the last frame. False is certain: the box is outside the frustum, or
    /// wholly behind occluders. It is true of every box before the first frame, and of one that is inside out or
    /// not finite.
    pub fn is_visible(&self, bounds: &Aabb) -> bool {
        let Some(frustum) = &self.frustum else { return true };
        let is_box = bounds.size().is_finite() && bounds.min.cmple(bounds.max).all();
        !(is_box && (frustum.excludes(bounds) || self.occlusion_buffer().is_some_and(|buffer| buffer.hides(bounds))))
    }

    /// The indices of the boxes for which [`is_visible`](Self::is_visible) is true, in rising order.
    pub fn visible_among(&self, boxes: &[Aabb]) -> impl Iterator<Item = usize> {
        (0..boxes.len()).filter(|&index| self.is_visible(&boxes[index]))
    }

    /// Culls scenes that hide each other. Only the first culler has the occlusion buffer, and answers for boxes.
    pub(super) fn cull_layers(
        layers: &mut [Option<CullLayer>; MAX_LAYERS],
        view: &View,
        options: &CullOptions,
        occluders: &[Occluder],
    ) {
        for CullLayer { culler, scene, leaves, placements } in layers.iter_mut().flatten() {
            culler.find_in_frustum(scene, *leaves, &view.frustum(), options);
            if let Some(tree) = placements {
                culler.in_frustum.retain(|leaf| !tree.placed_at(leaf).placement.is_hidden());
            }
        }
        let Some(first) = layers.iter_mut().flatten().next().filter(|_| options.mode == CullMode::Occlusion) else {
            return;
        };
        let (mut occlusion, mut stats) = (std::mem::take(&mut first.culler.occlusion), first.culler.stats);
        let parts = layers.each_ref().map(|layer| {
            let CullLayer { culler, scene, placements, .. } = layer.as_ref()?;
            Some(OccludedScene { scene: *scene, in_frustum: &culler.in_frustum, placements: *placements })
        });
        if occlusion.cull(&parts, occluders, view, options, &mut stats) {
            for (index, layer) in layers.iter_mut().enumerate() {
                let Some(CullLayer { culler, scene, .. }) = layer else { continue };
                culler.unoccluded.reset(scene.forest.leaf_count());
                occlusion.add_kept(index, &mut culler.unoccluded);
                culler.unoccluded.intersect(&culler.in_frustum);
                culler.list.fill(scene, &culler.unoccluded);
                culler.has_occluded = true;
            }
        }
        if let Some(first) = layers.iter_mut().flatten().next() {
            (first.culler.occlusion, first.culler.stats) = (occlusion, stats);
        }
    }

    fn find_in_frustum(&mut self, scene: &Scene, leaves: Option<&BitSet>, frustum: &Frustum, options: &CullOptions) {
        (self.stats, self.has_occluded) = (CullStats::default(), false);
        self.frustum = (options.mode != CullMode::None).then_some(*frustum);
        let forest = scene.forest;
        self.in_frustum.reset(forest.leaf_count());
        match (options.mode, leaves) {
            (CullMode::None, None) => self.in_frustum.insert_range(0..forest.leaf_count() as u32),
            (CullMode::None, Some(leaves)) => self.in_frustum.clone_from(leaves),
            _ => {
                let instructions = options.simd.instructions();
                self.stats.plane_tests = leaves_in_frustum(forest, leaves, frustum, instructions, &mut self.in_frustum);
            }
        }
        if let Some(height) = options.section.filter(|_| options.mode != CullMode::None) {
            self.in_frustum.retain(|leaf| forest.leaf_bounds(leaf).min.y <= height);
        }
        self.list.fill(scene, &self.in_frustum);
        self.stats.triangles_in_frustum = self.list.triangles();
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

    pub(super) fn in_frustum(&self) -> &BitSet {
        &self.in_frustum
    }

    #[doc(hidden)]
    pub fn occlusion_buffer(&self) -> Option<&super::occlusion::OcclusionBuffer> {
        self.has_occluded.then_some(&self.occlusion.buffer)
    }

    #[doc(hidden)]
    pub fn kept(&self) -> &BitSet {
        if self.has_occluded { &self.unoccluded } else { &self.in_frustum }
    }
}
