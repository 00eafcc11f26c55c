//! The placements that culling kept become instanced draws.
//!
//! Placements are culled by their exact triangles. In a draft, each then takes a cut through its mesh's hierarchy. The
//! error that it may have is rounded down to a power of two, so that all at about one distance share their draws.

use super::input::FrameInput;
use super::plan::{FrameIndices, IndexSource, Instance, Instances, MeshId, MeshKind, TriangleRun};
use crate::lod::{Cut, Hierarchies, Tolerance, triangles_of};
use crate::tree::PlacedMesh;
use crate::visibility::{Draw, DrawList, PlacedDraw, PlacedList, PlacementCuller};
use std::mem::take;
use std::ops::Range;

/// A placement that is left with more triangles than this, and is nearer than its own size, gets a cut of its own.
const MAX_SHARED_CUT: usize = 16_384;

/// What one camera draws of the placements. The runs' instances are ranges of `instances`.
#[derive(Default)]
pub(super) struct Instancer {
    pub culler: PlacementCuller,
    pub runs: Vec<TriangleRun>,
    pub instances: Vec<Instance>,
    cut: Cut,
    list: DrawList,
    choices: Vec<LodChoice>,
    costs: Vec<InstanceCost>,
}

/// All that decides a placement's draws in a draft, and the placement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LodChoice {
    mesh: u32,
    is_mirrored: bool,
    /// Two to this power is the error that it may have, in its mesh's unit.
    exponent: i16,
    placement: u32,
}

struct InstanceCost {
    /// Distances go in steps of a few percent, by the top bits of their squares, which saves a sort.
    step: usize,
    triangles: usize,
    kept_before: u32,
}

impl Instancer {
    /// Lists the draws for what `culler` has kept.
    pub fn list_runs(&mut self, input: &FrameInput, tolerance: Tolerance) {
        let culler = take(&mut self.culler);
        self.runs.clear();
        self.instances.clear();
        match input.hierarchies {
            Some(hierarchies) => self.simplified(input, culler.list(), hierarchies, tolerance),
            None => self.exact(culler.list()),
        }
        if input.detail.lod > 0.0 && self.triangles() > input.most_placed_triangles {
            self.keep_nearest(input, tolerance);
        }
        self.culler = culler;
    }

    pub fn triangles(&self) -> usize {
        self.runs.iter().map(TriangleRun::triangle_count).sum()
    }

    /// The instances of one of the runs.
    pub fn instances_of(&self, run: &TriangleRun) -> &[Instance] {
        run.instances
            .as_ref()
            .map_or(&[], |Instances { range, .. }| &self.instances[range.start as usize..range.end as usize])
    }

    /// Moves the runs and their instances into a frame.
    pub fn drain_into(&mut self, frame: &mut FrameIndices) -> impl Iterator<Item = TriangleRun> {
        let first = frame.instances.len() as u32;
        frame.instances.append(&mut self.instances);
        self.runs.drain(..).filter_map(move |run| run.with_instances(|range| first + range.start..first + range.end))
    }

    fn exact(&mut self, kept: &PlacedList) {
        self.instances.extend(kept.placements().iter().map(|&placement| Instance::of(placement)));
        for &PlacedDraw { mesh, material, ref triangles, ref instances, is_mirrored } in kept.draws() {
            let instances = Instances { range: instances.clone(), is_mirrored };
            self.runs.push(run_of(MeshId { index: mesh, kind: MeshKind::Exact }, material, triangles, instances));
        }
    }

    fn simplified(&mut self, input: &FrameInput, kept: &PlacedList, hierarchies: &Hierarchies, tolerance: Tolerance) {
        let (trees, mut choices) = (input.trees(), take(&mut self.choices));
        choices.clear();
        for draws in kept.draws().chunk_by(|a, b| a.instances == b.instances) {
            let is_large = draws.iter().map(|draw| draw.triangles.len()).sum::<usize>() > MAX_SHARED_CUT;
            let PlacedDraw { mesh, is_mirrored, .. } = draws[0];
            for &placement in kept.placements_of(&draws[0]) {
                let (placed, bounds) = (trees.placed(Some(placement)), trees.bounds(placement));
                let scale = placed.placement.largest_scale();
                if is_large && bounds.distance_squared(tolerance.eye) < bounds.size().length_squared() {
                    let allowed = |node: u32| {
                        let own = &placed.mesh.forest.nodes()[node as usize].bounds;
                        is_drawn(placed, node, draws).then(|| tolerance.within(&placed.bounds(own)) / scale)
                    };
                    self.add_cut(input, hierarchies, allowed, [placement], self.runs.len());
                } else {
                    let exponent = exponent_below(tolerance.within(bounds) / scale);
                    choices.push(LodChoice { placement, mesh, is_mirrored, exponent });
                }
            }
        }
        choices.sort_unstable();
        for alike in choices.chunk_by(|a, b| (a.mesh, a.is_mirrored) == (b.mesh, b.is_mirrored)) {
            let first_run = self.runs.len();
            for choices in alike.chunk_by(|a, b| a.exponent == b.exponent) {
                let allowed = 2_f32.powi(choices[0].exponent.into());
                self.add_cut(
                    input,
                    hierarchies,
                    |_| Some(allowed),
                    choices.iter().map(|choice| choice.placement),
                    first_run,
                );
            }
        }
        self.choices = choices;
    }

    /// Adds the runs of one cut, for placements that have one mesh and one winding. Where a run since `first_run` has
    /// the same triangles for the placements just before, they join that.
    fn add_cut(
        &mut self,
        input: &FrameInput,
        hierarchies: &Hierarchies,
        allowed: impl Fn(u32) -> Option<f32>,
        placements: impl IntoIterator<Item = u32>,
        first_run: usize,
    ) {
        let Self { runs, instances, cut, list, .. } = self;
        let first = instances.len() as u32;
        instances.extend(placements.into_iter().map(Instance::of));
        let (placed, end) = (input.trees().placed(Some(instances[first as usize].placement)), instances.len() as u32);
        let (index, is_mirrored) = (placed.placement.mesh(), placed.placement.is_mirrored());
        let stored = hierarchies.stored_index(index);
        let (hierarchy, scene) = (&hierarchies.meshes[stored as usize], placed.mesh.scene(&input.world.surfaces));
        hierarchy.cut_by(&scene, allowed, cut);

        let mut add = |mesh: MeshId, group: u32, triangles: &Range<u32>| {
            let same = runs[first_run..].iter_mut().filter(|run| run.mesh == mesh && run.triangles == *triangles);
            match same.filter_map(|run| run.instances.as_mut()).find(|earlier| earlier.range.end == first) {
                Some(earlier) => earlier.range.end = end,
                None => runs.push(run_of(mesh, group, triangles, Instances { range: first..end, is_mirrored })),
            }
        };
        list.fill(&scene, &cut.exact);
        for Draw { material, triangles } in list.draws() {
            add(MeshId { index, kind: MeshKind::Exact }, *material, triangles);
        }
        list.fill(&hierarchy.mesh.scene(&[]), &cut.simplified);
        for Draw { material: proxy, triangles } in list.draws() {
            add(
                MeshId { index: stored, kind: MeshKind::Simplified },
                hierarchy.proxies[*proxy as usize].group,
                triangles,
            );
        }
    }

    /// Leaves out the furthest placements, until the rest are few enough for a frame in motion. The nearest stays.
    fn keep_nearest(&mut self, input: &FrameInput, Tolerance { eye, .. }: Tolerance) {
        let Self { runs, instances, costs, .. } = self;
        costs.clear();
        costs.extend(instances.iter().map(|instance| {
            let step = input.trees().bounds(instance.placement).distance_squared(eye).to_bits() as usize >> 19;
            InstanceCost { step, triangles: 0, kept_before: 0 }
        }));
        let mut by_step = [0; 1 << 12];
        for run in runs.iter() {
            for index in run.instances.iter().flat_map(|all| all.range.clone()) {
                costs[index as usize].triangles += run.triangles.len();
                by_step[costs[index as usize].step] += run.triangles.len();
            }
        }
        let (mut last_step, mut triangles) = (0, 0);
        while triangles + by_step[last_step] <= input.most_placed_triangles {
            (triangles, last_step) = (triangles + by_step[last_step], last_step + 1);
        }

        let mut kept = 0;
        for (index, cost) in costs.iter_mut().enumerate() {
            let has_room = triangles == 0 || triangles + cost.triangles <= input.most_placed_triangles;
            let fills_up = cost.step == last_step && has_room;
            triangles += if fills_up { cost.triangles } else { 0 };
            (instances[kept as usize], cost.kept_before) = (instances[index], kept);
            kept += u32::from(cost.step < last_step || fills_up);
        }
        instances.truncate(kept as usize);
        let kept_before = |index: u32| costs.get(index as usize).map_or(kept, |cost| cost.kept_before);
        for Instances { range, .. } in runs.iter_mut().flat_map(|run| &mut run.instances) {
            *range = kept_before(range.start)..kept_before(range.end);
        }
        runs.retain(|run| run.triangle_count() > 0);
    }
}

/// That of the greatest power of two that is at most `value`, read from its bits.
fn exponent_below(value: f32) -> i16 {
    (value.abs().to_bits() >> 23) as i16 - 127
}

fn run_of(mesh: MeshId, group: u32, triangles: &Range<u32>, instances: Instances) -> TriangleRun {
    let triangles = triangles.clone();
    TriangleRun { group, mesh, indices: IndexSource::Static, triangles, instances: Some(instances), tag: group }
}

/// Whether any triangle below a node of a placement's mesh is in its draws.
fn is_drawn(placed: PlacedMesh, node: u32, draws: &[PlacedDraw]) -> bool {
    let below = triangles_of(&placed.mesh.forest, &placed.mesh.forest.leaves_below(node));
    let first = draws.get(draws.partition_point(|draw| draw.triangles.end <= below.start));
    first.is_some_and(|draw| draw.triangles.start < below.end)
}
