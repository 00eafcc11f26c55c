//! What culling kept becomes the runs of triangles of each pass.

use super::TriangleRun;
use super::culling::Layer;
use crate::camera::View;
use crate::visibility::{BitSet, Draw, DrawList, Surface};
use glam::Vec3;

/// A leaf joins the depth pre-pass if its triangles cover about this many pixels each. Smaller ones
/// would cost more to draw twice than the shading that they save.
const PREPASS_PIXELS: f32 = 3.0;

/// The runs of the wanted surfaces in all layers, by group, so that each material is bound once.
pub(super) fn by_group(layers: &[Layer], is_wanted: fn(Surface) -> bool) -> Vec<TriangleRun> {
    let mut runs: Vec<TriangleRun> = layers.iter().flat_map(|layer| layer.runs(is_wanted)).collect();
    runs.sort_by_key(|run| run.group);
    runs
}

pub(super) fn is_opaque(surface: Surface) -> bool {
    matches!(surface, Surface::Solid | Surface::CutOut)
}

/// Each batch alone, so that it can have its leaf's colour.
pub(super) fn leaves(layer: &Layer) -> impl Iterator<Item = TriangleRun> {
    layer.culler.kept_leaves().flat_map(move |leaf| {
        let batches = layer.scene.forest.leaf_batches(leaf);
        batches.filter(|batch| layer.scene.surface(batch.material) != Surface::Hidden).map(move |batch| TriangleRun {
            tag: leaf,
            ..layer.run(&Draw { material: batch.material, triangles: batch.triangles.clone() })
        })
    })
}

/// Turns a choice of leaves into runs, and keeps its buffers from one choice to the next.
#[derive(Default)]
pub(super) struct LeafRuns {
    leaves: BitSet,
    list: DrawList,
}

impl LeafRuns {
    pub fn of(
        &mut self,
        layer: &Layer,
        leaves: impl Iterator<Item = u32>,
        is_wanted: fn(Surface) -> bool,
    ) -> Vec<TriangleRun> {
        self.leaves.reset(layer.scene.forest.leaf_count());
        leaves.for_each(|leaf| self.leaves.insert(leaf));
        self.list.fill_where(&layer.scene, &self.leaves, is_wanted);
        self.list.draws().iter().map(|draw| layer.run(draw)).collect()
    }

    /// Draws keep their index order, so that the same coplanar face always wins. Overdraw is cut
    /// instead by laying down the depth of all but the smallest triangles first.
    pub fn prepass(&mut self, layer: &Layer, view: &View) -> Vec<TriangleRun> {
        let forest = layer.scene.forest;
        let least_solid_angle = PREPASS_PIXELS / view.focal_length().powi(2);
        let is_large = |&leaf: &u32| {
            let bounds = forest.leaf_bounds(leaf);
            let triangles: usize = forest.leaf_batches(leaf).map(|batch| batch.triangles.len()).sum();
            let size = bounds.size();
            let area = (size * Vec3::new(size.y, size.z, size.x)).max_element();
            area > least_solid_angle * triangles as f32 * bounds.center().distance_squared(view.eye())
        };
        self.of(layer, layer.culler.kept_leaves().filter(is_large), |surface| surface == Surface::Solid)
    }
}
