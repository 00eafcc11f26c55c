//! What culling kept becomes the runs of triangles of each pass.

use super::{Source, TriangleRun};
use crate::camera::View;
use crate::visibility::{BitSet, BlendOrder, Culler, Draw, DrawList, Scene, Surface};
use glam::Vec3;

/// A leaf joins the depth pre-pass if its triangles cover about this many pixels each. Smaller ones
/// would cost more to draw twice than the shading that they save.
const PREPASS_PIXELS: f32 = 3.0;

pub(super) fn runs(draws: &[Draw]) -> impl Iterator<Item = TriangleRun> {
    draws.iter().map(|Draw { material: group, triangles }| TriangleRun {
        group: *group,
        source: Source::Exact,
        triangles: triangles.clone(),
        tag: *group,
    })
}

/// The solid and cut-out draws, which come before the blended ones.
pub(super) fn opaque<'a>(scene: &Scene, culler: &'a Culler) -> &'a [Draw] {
    let draws = culler.list().draws();
    &draws[..draws.partition_point(|draw| scene.surface(draw.material) != Surface::Blended)]
}

/// The blended runs, back to front. Single triangles are listed in `sorted`, so that a group's neighbours share a run.
pub(super) fn blended(order: &BlendOrder, sorted: &mut Vec<u32>) -> Vec<TriangleRun> {
    if !order.is_by_triangle() {
        return runs(order.draws()).collect();
    }
    let run = |draws: &[Draw]| {
        let (start, group) = (sorted.len() as u32, draws[0].material);
        sorted.extend(draws.iter().flat_map(|draw| draw.triangles.clone()));
        TriangleRun { group, source: Source::Sorted, triangles: start..sorted.len() as u32, tag: group }
    };
    order.draws().chunk_by(|a, b| a.material == b.material).map(run).collect()
}

/// Each batch alone, so that it can have its leaf's colour.
pub(super) fn leaves(scene: &Scene, culler: &Culler) -> impl Iterator<Item = TriangleRun> {
    culler.kept_leaves().flat_map(|leaf| {
        let shown = scene.forest.leaf_batches(leaf).filter(|batch| scene.surface(batch.material) != Surface::Hidden);
        shown.map(move |batch| TriangleRun {
            group: batch.material,
            source: Source::Exact,
            triangles: batch.triangles.clone(),
            tag: leaf,
        })
    })
}

/// Draws keep their index order, so that the same coplanar face always wins. Overdraw is cut
/// instead by laying down the depth of all but the smallest triangles first.
#[derive(Default)]
pub(super) struct Prepass {
    leaves: BitSet,
    list: DrawList,
}

impl Prepass {
    pub fn choose(&mut self, scene: &Scene, culler: &Culler, view: &View) -> &[Draw] {
        let forest = scene.forest;
        let least_solid_angle = PREPASS_PIXELS / view.focal_length().powi(2);
        self.leaves.reset(forest.leaf_count());
        for leaf in culler.kept_leaves() {
            let bounds = forest.leaf_bounds(leaf);
            let triangles: usize = forest.leaf_batches(leaf).map(|batch| batch.triangles.len()).sum();
            let size = bounds.size();
            let area = (size * Vec3::new(size.y, size.z, size.x)).max_element();
            if area > least_solid_angle * triangles as f32 * bounds.center().distance_squared(view.eye()) {
                self.leaves.insert(leaf);
            }
        }
        self.list.fill_where(scene, &self.leaves, |surface| surface == Surface::Solid);
        self.list.draws()
    }
}
