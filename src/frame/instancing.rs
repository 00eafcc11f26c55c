//! The placements that culling kept become instanced draws.
//!
//! Placements are culled by their exact triangles. In a draft, each then takes a cut through its mesh's hierarchy. The
//! error that it may have is rounded down to a power of two, so that all at about one distance share their draws.

use super::input::FrameInput;
use super::plan::{FrameIndices, IndexSource, Instance, Instances, MeshId, MeshKind, TriangleRun};
use crate::lod::{Cut, Hierarchy, Tolerance, triangles_of};
use crate::tree::PlacedMesh;
use crate::visibility::{Draw, DrawList, PlacedDraw, PlacedList, PlacementCuller};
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
}

/// A placement in a draft, and all that decides its draws.
#[derive(Clone, Copy)]
struct LodChoice {
    placement: u32,
    mesh: u32,
    is_mirrored: bool,
    /// Two to this power is the error that it may have, in its mesh's unit.
    exponent: i16,
}

impl Instancer {
    /// Lists the draws for what `culler` has kept.
    pub fn list_runs(&mut self, input: &FrameInput, tolerance: Tolerance) {
        let culler = std::mem::take(&mut self.culler);
        self.runs.clear();
        self.instances.clear();
        match input.hierarchies {
            Some(hierarchies) => self.simplified(input, culler.list(), &hierarchies.meshes, tolerance),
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

    fn simplified(&mut self, input: &FrameInput, kept: &PlacedList, hierarchies: &[Hierarchy], tolerance: Tolerance) {
        let (trees, mut choices) = (input.trees(), Vec::new());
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
        choices.sort_by_key(|choice| (choice.mesh, choice.is_mirrored, choice.exponent));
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
    }

    /// Adds the runs of one cut, for placements that have one mesh and one winding. Where a run since `first_run` has
    /// the same triangles for the placements just before, they join that.
    fn add_cut(
        &mut self,
        input: &FrameInput,
        hierarchies: &[Hierarchy],
        allowed: impl Fn(u32) -> Option<f32>,
        placements: impl IntoIterator<Item = u32>,
        first_run: usize,
    ) {
        let Self { runs, instances, cut, list, .. } = self;
        let first = instances.len() as u32;
        instances.extend(placements.into_iter().map(Instance::of));
        let (placed, end) = (input.trees().placed(Some(instances[first as usize].placement)), instances.len() as u32);
        let (index, is_mirrored) = (placed.placement.mesh(), placed.placement.is_mirrored());
        let stored = index % hierarchies.len() as u32;
        let (hierarchy, scene) = (&hierarchies[stored as usize], placed.mesh.scene(&input.world.surfaces));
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
        let mut triangles = vec![0; self.instances.len()];
        for run in &self.runs {
            let instances = run.instances.iter().flat_map(|all| all.range.clone());
            instances.for_each(|index| triangles[index as usize] += run.triangles.len());
        }
        // Distances go in steps of a few percent, by the top bits of their squares, which saves a sort.
        let step_of = |instance: &Instance| {
            input.trees().bounds(instance.placement).distance_squared(eye).to_bits() as usize >> 19
        };
        let (steps, mut by_step) = (Vec::from_iter(self.instances.iter().map(step_of)), vec![0; 1 << 12]);
        steps.iter().zip(&triangles).for_each(|(&step, triangles)| by_step[step] += triangles);
        let (mut last_step, mut kept) = (0, 0);
        while kept + by_step[last_step] <= input.most_placed_triangles {
            (kept, last_step) = (kept + by_step[last_step], last_step + 1);
        }

        let mut kept_before = vec![0];
        for (index, (&step, &triangles)) in steps.iter().zip(&triangles).enumerate() {
            let fills_up = step == last_step && (kept == 0 || kept + triangles <= input.most_placed_triangles);
            kept += if fills_up { triangles } else { 0 };
            self.instances[kept_before[index] as usize] = self.instances[index];
            kept_before.push(kept_before[index] + u32::from(step < last_step || fills_up));
        }
        self.instances.truncate(kept_before[steps.len()] as usize);
        let left =
            |run: TriangleRun| run.with_instances(|old| kept_before[old.start as usize]..kept_before[old.end as usize]);
        self.runs = std::mem::take(&mut self.runs).into_iter().filter_map(left).collect();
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
