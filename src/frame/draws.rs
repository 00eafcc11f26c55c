//! The step that puts what culling kept in the order of drawing.
//!
//! Opaque triangles keep the order of the index buffer, so that of two coplanar faces the same one wins from every
//! camera and in every cull mode. Overdraw is cut by a depth pre-pass instead of by sorting.

use super::blending::Blender;
use super::culling::{Culled, CulledMesh, LeafMerger, is_opaque};
use super::input::FrameInput;
use super::plan::{FrameIndices, Instance, TriangleRun};
use super::settings::Switch;
use super::style::{Shading, Style};
use super::triangle_size;
use crate::camera::View;
use crate::geometry::Aabb;
use crate::visibility::{Scene, Surface};
use glam::Vec3;

/// A leaf joins the depth pre-pass if its triangles cover about this many pixels each. Smaller ones
/// would cost more to draw twice than the shading that they save.
const PREPASS_PIXELS: f32 = 3.0;

#[derive(Default)]
pub(super) struct DrawOrder {
    merger: LeafMerger,
    blender: Blender,
    draws: Draws,
}

/// What the depth pre-pass draws, and then the colour pass, in this order.
#[derive(Default)]
pub(super) struct Draws {
    pub prepass: Vec<TriangleRun>,
    pub opaque: Vec<TriangleRun>,
    /// Of the blended materials that are opaque in places.
    pub opaque_texels: Vec<TriangleRun>,
    pub blended: Vec<TriangleRun>,
    /// How many triangles of the kept leaves were then culled one by one.
    pub dropped_triangles: usize,
}

impl DrawOrder {
    pub fn new(scene: &Scene) -> Self {
        Self { blender: Blender::new(scene), ..Self::default() }
    }

    pub fn draws(
        &mut self,
        input: &FrameInput,
        culled: &Culled,
        view: &View,
        style: &Style,
        indices: &mut FrameIndices,
    ) -> &mut Draws {
        let Draws { prepass, opaque, opaque_texels, blended, dropped_triangles } = &mut self.draws;
        [&mut *prepass, opaque, opaque_texels, blended].into_iter().for_each(Vec::clear);
        *dropped_triangles = 0;
        indices.start_with(&culled.placed.instances);
        if !style.shading.shows_materials() {
            *opaque = debug_runs(input, culled, view, style.shading, indices);
            return &mut self.draws;
        }

        opaque.extend(culled.runs_of(is_opaque).cloned());
        // A section's discarded pixels turn early depth tests off, and with them the pre-pass's gain.
        if input.settings.prepass == Switch::On && style.shading == Shading::Lit && !style.has_section {
            // Two shaders may round a cut-out's edge apart, and MSAA softens it, so only a plain draft takes those too.
            let takes_cut_outs = culled.copies.is_some() && !style.effects.multisampling;
            let is_wanted = if takes_cut_outs { is_opaque } else { |surface| surface == Surface::Solid };
            list_large(culled, view, is_wanted, &mut self.merger, indices, prepass);
        }
        let is_blended = |surface| surface == Surface::Blended;
        opaque_texels.extend(culled.runs_of(is_blended).filter(|run| input.has_opaque_texels(run.group)).cloned());
        self.blender.back_to_front(input, culled, view, indices, blended);
        &mut self.draws
    }
}

/// The leaves and placements whose triangles are large on the screen.
fn list_large(
    culled: &Culled,
    view: &View,
    is_wanted: fn(Surface) -> bool,
    merger: &mut LeafMerger,
    indices: &mut FrameIndices,
    runs: &mut Vec<TriangleRun>,
) {
    let least_solid_angle = PREPASS_PIXELS / view.focal_length().powi(2);
    let is_large = |bounds: &Aabb, triangles: usize| {
        let size = bounds.size();
        let area = (size * Vec3::new(size.y, size.z, size.x)).max_element();
        area > least_solid_angle * triangles as f32 * bounds.center().distance_squared(view.eye())
    };
    for mesh in culled.meshes() {
        let forest = mesh.scene.forest;
        let is_large = |&leaf: &u32| is_large(forest.leaf_bounds(leaf), forest.leaf_triangles(leaf).count());
        merger.merge(mesh, mesh.culler.kept_leaves().filter(is_large), is_wanted, runs);
    }
    for run in culled.runs_of(is_wanted) {
        let is_large = |instance: &Instance| is_large(culled.trees.bounds(instance.placement), run.triangles.len());
        runs.extend(indices.add_instances(run, culled.placed.instances_of(run).iter().copied().filter(is_large)));
    }
}

/// A debug shading draws every surface as if it were solid, so it needs no blend order.
fn debug_runs(
    input: &FrameInput,
    culled: &Culled,
    view: &View,
    shading: Shading,
    indices: &mut FrameIndices,
) -> Vec<TriangleRun> {
    match shading {
        Shading::Leaves => culled.meshes().flat_map(CulledMesh::leaf_runs).chain(culled.placed.runs.clone()).collect(),
        Shading::TriangleSize => triangle_size::runs(input, culled, view, indices),
        Shading::Materials => {
            let tagged = |run: &TriangleRun| {
                let instances =
                    culled.placed.instances_of(run).iter().map(|&instance| Instance { tag: run.group, ..instance });
                indices.add_instances(run, instances).unwrap_or(run.clone())
            };
            culled.runs.iter().map(tagged).collect()
        }
        _ => culled.runs.to_vec(),
    }
}
