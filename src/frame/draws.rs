//! The step that puts what culling kept in the order of drawing.
//!
//! Opaque triangles keep the order of the index buffer, so that of two coplanar faces the same one wins from every
//! camera and in every cull mode. Overdraw is cut by a depth pre-pass instead of by sorting.

use super::blending::Blender;
use super::culling::{Culled, CulledMesh, LeafMerger, is_opaque};
use super::input::FrameInput;
use super::plan::{DrawCall, FrameIndices, IndexSource, Instance, MeshId, TriangleRun};
use super::settings::Switch;
use super::style::{Shading, Style};
use super::triangle_size;
use crate::camera::View;
use crate::geometry::Aabb;
use crate::visibility::occlusion::OcclusionBuffer;
use crate::visibility::{Scene, Surface};
use glam::Vec3;

/// A leaf joins the depth pre-pass if its triangles cover about this many pixels each. Smaller ones
/// would cost more to draw twice than the shading that they save.
const PREPASS_PIXELS: f32 = 3.0;

#[derive(Default)]
pub(super) struct DrawOrder {
    merger: LeafMerger,
    blender: Blender,
}

/// The draws of the depth pre-pass and of the colour pass.
pub(super) struct Draws {
    pub prepass: Vec<TriangleRun>,
    pub color: Vec<DrawCall>,
    pub indices: FrameIndices,
    /// How many triangles of the kept leaves were culled one by one.
    pub dropped_triangles: usize,
}

impl DrawOrder {
    pub fn new(scene: &Scene) -> Self {
        Self { merger: LeafMerger::default(), blender: Blender::new(scene) }
    }

    pub fn draws(&mut self, input: &FrameInput, culled: &Culled, view: &View, style: &Style) -> Draws {
        let mut indices = FrameIndices { instances: culled.placed.instances.clone(), ..FrameIndices::default() };
        if !style.shading.shows_materials() {
            return debug_draws(input, culled, view, style.shading, indices);
        }
        let (mut opaque, mut prepass) =
            (culled.by_group(is_opaque), self.prepass(input, culled, view, style, &mut indices));
        let mut dropped_triangles = 0;
        if let Some(buffer) = culled.triangle_test {
            dropped_triangles = cull_triangles(culled, buffer, &mut indices);
            (opaque, prepass) = (survivors(opaque, &indices), survivors(prepass, &indices));
        }

        let blended = self.blender.back_to_front(input, culled, view, &mut indices);

        // The sky fills what the opaque triangles have left, and shows through the blended ones.
        let [opaque, blended] = [opaque, blended].map(|runs| runs.into_iter().map(DrawCall::Surface));
        let texels = culled.by_group(|surface| surface == Surface::Blended).into_iter();
        let texels = texels.filter(|run| input.has_opaque_texels(run.group)).map(DrawCall::OpaqueTexels);
        let color = opaque.chain(texels).chain(style.effects.sky.then_some(DrawCall::Sky)).chain(blended).collect();
        Draws { prepass, color, indices, dropped_triangles }
    }

    /// The solid leaves and placements whose triangles are large on the screen.
    fn prepass(
        &mut self,
        input: &FrameInput,
        culled: &Culled,
        view: &View,
        style: &Style,
        indices: &mut FrameIndices,
    ) -> Vec<TriangleRun> {
        // A section's discarded pixels turn early depth tests off, and with them the gain.
        if input.settings.prepass == Switch::Off || style.shading != Shading::Lit || style.has_section {
            return Vec::new();
        }
        let least_solid_angle = PREPASS_PIXELS / view.focal_length().powi(2);
        let is_large = |bounds: &Aabb, triangles: usize| {
            let size = bounds.size();
            let area = (size * Vec3::new(size.y, size.z, size.x)).max_element();
            area > least_solid_angle * triangles as f32 * bounds.center().distance_squared(view.eye())
        };
        let (is_solid, mut runs) = (|surface| surface == Surface::Solid, Vec::new());
        for mesh in &culled.meshes {
            let forest = mesh.scene.forest;
            let is_large = |&leaf: &u32| is_large(forest.leaf_bounds(leaf), forest.leaf_triangles(leaf).count());
            runs.extend(self.merger.runs(mesh, mesh.culler.kept_leaves().filter(is_large), is_solid));
        }
        for run in culled.placed_runs(is_solid) {
            let is_large = |instance: &Instance| is_large(culled.trees.bounds(instance.placement), run.triangles.len());
            runs.extend(indices.with_instances(run, culled.placed.instances_of(run).iter().copied().filter(is_large)));
        }
        runs
    }
}

/// A debug shading draws every surface as if it were solid, so it needs no blend order.
fn debug_draws(input: &FrameInput, culled: &Culled, view: &View, shading: Shading, mut indices: FrameIndices) -> Draws {
    let runs = match shading {
        Shading::Leaves => {
            culled.meshes.iter().flat_map(CulledMesh::leaf_runs).chain(culled.placed.runs.clone()).collect()
        }
        Shading::TriangleSize => triangle_size::runs(input, culled, view, &mut indices),
        Shading::Materials => {
            let tagged = |run: TriangleRun| {
                let instances =
                    culled.placed.instances_of(&run).iter().map(|&instance| Instance { tag: run.group, ..instance });
                indices.with_instances(&run, instances).unwrap_or(run)
            };
            culled.by_group(|_| true).into_iter().map(tagged).collect()
        }
        _ => culled.by_group(|_| true),
    };
    let edges = if shading == Shading::Wireframe { runs.clone() } else { Vec::new() };
    let color = runs.into_iter().map(DrawCall::Surface).chain(edges.into_iter().map(DrawCall::Edges)).collect();
    Draws { prepass: Vec::new(), color, indices, dropped_triangles: 0 }
}

/// Per-triangle culling, for drafts on a software adapter. It lists the merged mesh's opaque triangles that may give a
/// pixel, in rising order, and returns how many it left out.
///
/// A simplified leaf spans much of the picture, so it is seldom wholly hidden, and many of its triangles fall between
/// a draft's pixels. A software adapter spends twenty times as long on such a triangle as it takes to drop it here.
fn cull_triangles(culled: &Culled, buffer: &OcclusionBuffer, indices: &mut FrameIndices) -> usize {
    let mut tested = 0;
    for mesh in &culled.meshes {
        let kept = indices.of_mut(MeshId::merged(mesh.kind));
        for TriangleRun { triangles, .. } in mesh.runs(is_opaque) {
            let keep = |index| kept.push(triangles.start + index as u32);
            buffer.cull_triangles(mesh.scene.positions, mesh.scene.forest.triangles_in(&triangles), keep);
            tested += triangles.len();
        }
    }
    tested - indices.triangles.values().map(Vec::len).sum::<usize>()
}

/// What [`cull_triangles`] left of some runs, as ranges of the frame's own indices. Neighbours merge.
fn survivors(runs: Vec<TriangleRun>, indices: &FrameIndices) -> Vec<TriangleRun> {
    let mut left: Vec<TriangleRun> = Vec::new();
    for run in runs {
        let place = |triangle: u32| indices.of(run.mesh).partition_point(|&kept| kept < triangle) as u32;
        let triangles = place(run.triangles.start)..place(run.triangles.end);
        if run.instances.is_some() {
            left.push(run);
        } else if !triangles.is_empty() {
            TriangleRun { indices: IndexSource::PerFrame, triangles, ..run }.append_to(&mut left);
        }
    }
    left
}
