//! Counting what a frame draws, for its report.

use super::culling::{Culled, CulledMesh};
use super::draws::Draws;
use super::input::FrameInput;
use super::plan::{LightPlan, TriangleRun};
use super::report::{FrameReport, GroupCost};
use crate::level::widen;
use crate::lod::{FarPart, Hierarchies, StandIn};
use crate::visibility::{BitSet, Draw};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;

/// The figures of a frame's geometry.
pub(super) fn count(input: &FrameInput, culled: &Culled, draws: &Draws) -> FrameReport {
    let place = input.world.view_of(String::new(), &input.viewpoint.pose);
    let cullers = || culled.meshes().map(|mesh| mesh.culler);
    let placed = &culled.placed.culler;
    let triangles = culled.kept_triangles() - draws.dropped_triangles;
    FrameReport {
        eye: place.eye.to_array(),
        target: place.target.to_array(),
        scale: widen(input.detail.scale),
        lod: widen(input.detail.lod),
        cull: culled.mode,
        triangles,
        triangles_outside: culled.all_triangles - culled.triangles_in_frustum(),
        triangles_occluded: culled.triangles_in_frustum() - triangles,
        batches: cullers().map(|culler| culler.list().batches()).sum::<usize>() + placed.list().batches(),
        plane_tests: cullers().map(|culler| culler.stats().plane_tests).sum::<usize>() + placed.stats().plane_tests,
        occluders: culled.exact.culler.stats().occluders,
        draws: draws.opaque.len() + draws.blended.len(),
        prepass_triangles: draws.prepass.iter().map(TriangleRun::triangle_count).sum(),
        ..FrameReport::default()
    }
}

pub(super) fn count_lights(lights: &LightPlan, report: &mut FrameReport) {
    report.lights = lights.shining.len() + lights.suns.len();
    (report.shadow_faces, report.light_entries) = (lights.shadow_maps.len(), lights.clusters.entries.len());
}

/// What each material group costs in the colour pass.
pub(super) fn count_groups(input: &FrameInput, draws: &Draws, costs: &mut Vec<GroupCost>) {
    costs.clear();
    costs.resize(input.world.groups.len(), GroupCost::default());
    for run in draws.opaque.iter().chain(&draws.blended) {
        // The far copies have groups of their own.
        if let Some(cost) = costs.get_mut(run.group as usize) {
            (cost.triangles, cost.draws) = (cost.triangles + run.triangle_count(), cost.draws + 1);
        }
    }
}

/// Counts the placements that have a triangle drawn, whether they are instanced or were copied into the merged mesh.
#[derive(Default)]
pub(super) struct PlacementCounter {
    /// The copied placements in each of the merged mesh's batches, as pairs of the two. They are listed on first use.
    copied: Option<Vec<[u32; 2]>>,
    /// The batches that are drawn, or that a copy stands for.
    batches: BitSet,
    seen: BitSet,
}

impl PlacementCounter {
    pub fn count(&mut self, input: &FrameInput, culled: &Culled) -> usize {
        let (forest, outline) = (input.scene().forest, &input.world.outline);
        let copied = self.copied.get_or_insert_with(|| {
            let batches = forest.batches().par_iter().enumerate().with_min_len(1024).flat_map_iter(|(index, batch)| {
                let sources = &forest.sources()[batch.triangles.start as usize..batch.triangles.end as usize];
                outline.copied_placements(sources).map(move |placement| [index as u32, placement])
            });
            batches.collect()
        });
        let batch_at =
            |triangle: u32| forest.batches().partition_point(|batch| batch.triangles.start < triangle) as u32;
        let (batches, mut far_placements) = (&mut self.batches, 0);
        batches.reset(forest.batches().len());
        for Draw { triangles, .. } in culled.exact.culler.list().draws() {
            batches.insert_range(batch_at(triangles.start)..batch_at(triangles.end));
        }
        if let Some((copies, Hierarchies { far, .. })) = culled.copies.zip(input.hierarchies.map(Arc::as_ref)) {
            for stand_in in drawn(&copies.cut.merged.stand_ins, &copies.simplified) {
                batches.insert_range(stand_in.exact.clone());
            }
            for &part in drawn(&copies.cut.far.stand_ins, &copies.far).flat_map(|stand_in| far.parts_of(stand_in)) {
                match part {
                    FarPart::Zone(zone) => far.leaves_in(zone).for_each(|leaf| batches.insert(leaf)),
                    FarPart::Placement(_) => far_placements += 1,
                }
            }
        }
        let in_batches = |batches: Range<u32>| {
            let [start, end] =
                [batches.start, batches.end].map(|first| copied.partition_point(|&[batch, _]| batch < first));
            copied[start..end].iter().map(|&[_, placement]| placement)
        };
        let instances = culled.placed.runs.iter().flat_map(|run| &run.instances).flat_map(|all| all.range.clone());
        distinct(batches.runs().flat_map(in_batches), &mut self.seen)
            + far_placements
            + distinct(instances, &mut self.seen)
    }
}

fn drawn<'a>(stand_ins: &'a [StandIn], mesh: &'a CulledMesh) -> impl Iterator<Item = &'a StandIn> {
    stand_ins.iter().filter(|stand_in| mesh.culler.kept().any_in(stand_in.simplified.clone()))
}

fn distinct(numbers: impl Iterator<Item = u32> + Clone, seen: &mut BitSet) -> usize {
    seen.reset(numbers.clone().max().map_or(0, |last| last as usize + 1));
    numbers.for_each(|number| seen.insert(number));
    seen.len()
}
