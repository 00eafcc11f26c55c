//! One frame's occlusion: the picture is cut into strips, and a leaf is kept if any of them keeps it.
//!
//! The cut depends on the picture alone, so the result is the same on any number of threads.

use super::OcclusionBuffer;
use super::near_to_far::{Layers, StripInput, StripWalker};
use super::screen::SampleSpace;
use super::strip::Strip;
use crate::camera::View;
use crate::visibility::{BitSet, CullOptions, CullStats, Occluder, second_core};
use std::sync::{Mutex, PoisonError};

/// With fewer tiles than this, about 200 × 120 pixels, a picture is one strip.
const MIN_TILES_TO_CUT: i32 = 128;
/// With more than this it is four, which share the cores more evenly and stay in their caches.
const MAX_TILES_FOR_TWO: i32 = 20_000;
/// Below this many triangles in the frustum, waking a thread takes about as long as it saves.
const MIN_TRIANGLES_TO_SHARE: usize = 4000;

#[derive(Debug, Default)]
pub(in crate::visibility) struct Occlusion {
    pub buffer: OcclusionBuffer,
    /// One for each strip.
    walkers: Vec<StripWalker>,
}

impl Occlusion {
    /// Adds to `stats`. Returns false for a view in which nothing can occlude.
    pub fn cull(
        &mut self,
        layers: &Layers,
        occluders: &[Occluder],
        view: &View,
        options: &CullOptions,
        stats: &mut CullStats,
    ) -> bool {
        let Some(screen) = SampleSpace::new(view, options) else { return false };
        self.split_into_strips(screen);
        let count = self.walkers.len();
        let share = CullOptions {
            occluder_budget: options.occluder_budget / count,
            work_budget: options.work_budget / count,
            ..*options
        };
        let input = StripInput { layers, occluders, frustum: &view.frustum(), screen: &screen, options: &share };
        self.walkers.iter_mut().for_each(|walker| walker.reset(layers));

        let left = Mutex::new(self.walkers.iter_mut().zip(&mut self.buffer.strips));
        let next = || left.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || std::iter::from_fn(next).for_each(|(walker, strip)| walker.run(input, strip));
        // The thread starts in the first frame, so that no later one allocates.
        let helper = (options.second_core && count > 1).then(second_core::helper).flatten();
        let triangles = layers.iter().flatten().map(|layer| layer.in_frustum.len() * layer.leaf_size());
        match helper {
            Some(helper) if triangles.sum::<usize>() >= MIN_TRIANGLES_TO_SHARE => helper.share(&work),
            _ => work(),
        }

        for walker in &self.walkers {
            stats.occluders += walker.stats.occluders;
            stats.occlusion_tests += walker.stats.occlusion_tests;
            stats.work += walker.stats.work;
        }
        true
    }

    /// Adds the leaves that any strip kept of a layer.
    pub fn add_kept(&self, layer: usize, leaves: &mut BitSet) {
        self.walkers.iter().for_each(|walker| leaves.unite(&walker.kept[layer]));
    }

    fn split_into_strips(&mut self, screen: SampleSpace) {
        let tiles = screen.tiles();
        let count = match tiles.element_product() {
            ..MIN_TILES_TO_CUT => 1,
            MIN_TILES_TO_CUT..=MAX_TILES_FOR_TWO => 2,
            _ => 4,
        };
        self.buffer.screen = screen;
        self.walkers.resize_with(count as usize, StripWalker::default);
        self.buffer.strips.resize_with(count as usize, Strip::default);
        for (index, strip) in (0..).zip(&mut self.buffer.strips) {
            (strip.columns, strip.bands) = (tiles.x * index / count..tiles.x * (index + 1) / count, tiles.y);
        }
    }
}
