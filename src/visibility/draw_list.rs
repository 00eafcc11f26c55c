//! Visible leaves become draws.

use super::{BitSet, Scene, Surface};
use crate::tree::TreeKind;
use std::ops::Range;

/// Consecutive triangles of one material.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draw {
    /// The material, as the mesh numbered it.
    pub material: u32,
    /// A range of [`Forest::triangles`](crate::tree::Forest::triangles).
    pub triangles: Range<u32>,
}

impl Draw {
    /// The range of the index buffer, as `draw_indexed` takes it.
    pub fn indices(&self) -> Range<u32> {
        self.triangles.start * 3..self.triangles.end * 3
    }
}

/// What to draw, by rising material, with neighbouring batches merged.
#[derive(Clone, Debug, Default)]
pub struct DrawList {
    draws: Vec<Draw>,
    triangles: usize,
    batches: usize,
    batch_set: BitSet,
}

impl DrawList {
    /// The draws.
    pub fn draws(&self) -> &[Draw] {
        &self.draws
    }

    /// The triangles in all the draws.
    pub fn triangles(&self) -> usize {
        self.triangles
    }

    /// The batches before merging.
    pub fn batches(&self) -> usize {
        self.batches
    }

    #[doc(hidden)]
    pub fn fill(&mut self, scene: &Scene, leaves: &BitSet) {
        self.fill_where(scene, leaves, |surface| surface != Surface::Hidden);
    }

    #[doc(hidden)]
    pub fn fill_where(&mut self, scene: &Scene, leaves: &BitSet, is_wanted: impl Fn(Surface) -> bool) {
        let batches = scene.forest.batches();
        self.draws.clear();
        // Room for the worst view now, so that no later one allocates.
        self.draws.reserve(batches.len());
        (self.triangles, self.batches) = (0, 0);

        let visible = match scene.forest.kind() {
            TreeKind::Abt => leaves,
            TreeKind::Octree => {
                self.batch_set.reset(batches.len());
                for leaf in leaves.iter() {
                    scene.forest.leaf_batch_indices(leaf).iter().for_each(|&batch| self.batch_set.insert(batch));
                }
                &self.batch_set
            }
        };
        for mut run in visible.runs() {
            while !run.is_empty() {
                let first = &batches[run.start as usize];
                let end = run.end.min(first.material_end);
                if is_wanted(scene.surface(first.material)) {
                    let triangles = first.triangles.start..batches[end as usize - 1].triangles.end;
                    self.triangles += triangles.len();
                    self.batches += (end - run.start) as usize;
                    self.draws.push(Draw { material: first.material, triangles });
                }
                run.start = end;
            }
        }
    }
}
