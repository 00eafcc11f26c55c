//! The step that lists the camera's passes, and the passes that warm up their pipelines.

use super::culling::{Culled, is_opaque};
use super::draws::Draws;
use super::input::FrameInput;
use super::plan::{DrawCall, FramePlan, Instances, MeshId, MeshKind, OverlayGeometry, Pass, PassPlan, TriangleRun};
use super::style::{Shading, Style};
use crate::lights::ShadowLayer;
use crate::lod::FarGroups;
use crate::tree::Batch;
use crate::world::World;

/// A frame's passes, as they are listed. Their calls go into the lists of an earlier frame's.
#[derive(Default)]
pub(super) struct PassList {
    pub passes: Vec<PassPlan>,
    spare: Vec<Vec<DrawCall>>,
}

impl PassList {
    /// The passes that follow the shadow maps.
    pub fn add_camera_passes(
        &mut self,
        input: &FrameInput,
        culled: &Culled,
        style: &Style,
        draws: &Draws,
        overlays: &OverlayGeometry,
    ) {
        if style.effects.ambient_occlusion {
            self.add_ambient_occlusion(culled.runs.iter().filter(|run| input.has_opaque_texels(run.group)));
        }
        self.add(Pass::Prepass).extend(calls(&draws.prepass, DrawCall::Depth));
        let color = self.add_color(draws, style);

        let (lines, shapes) = (overlays.lines.len() as u32, overlays.shapes.len() as u32);
        if input.detail.scale == 1.0 {
            return color.extend(overlay_calls(lines, shapes));
        }
        // A small draft is enlarged before the overlays are drawn, so that they stay sharp.
        self.add(Pass::Enlarge).push(DrawCall::Filter);
        if lines + shapes > 0 {
            self.add(Pass::OverlayDepth)
                .extend(calls(culled.runs_of(is_opaque).filter(|_| lines > 0), DrawCall::Depth));
            self.add(Pass::Overlays).extend(overlay_calls(lines, shapes));
        }
    }

    /// Adds a pass, and returns its list of calls.
    pub fn add(&mut self, pass: Pass) -> &mut Vec<DrawCall> {
        let mut calls = self.spare.pop().unwrap_or_default();
        calls.clear();
        &mut self.passes.push_mut(PassPlan::whole(pass, calls)).calls
    }

    pub fn recycle(&mut self, mut passes: Vec<PassPlan>) {
        self.spare.extend(passes.drain(..).rev().map(|pass| pass.calls));
        self.passes = passes;
    }

    fn add_ambient_occlusion<'a>(&mut self, opaque: impl IntoIterator<Item = &'a TriangleRun>) {
        self.add(Pass::AmbientDepth).extend(calls(opaque, DrawCall::Depth));
        self.add(Pass::AmbientGather).push(DrawCall::Filter);
        self.add(Pass::AmbientBlur).push(DrawCall::Filter);
    }

    fn add_color(&mut self, draws: &Draws, style: &Style) -> &mut Vec<DrawCall> {
        let color = self.add(Pass::Color);
        color.extend(calls(&draws.opaque, DrawCall::Surface));
        color.extend(calls(&draws.opaque_texels, DrawCall::OpaqueTexels));
        // The sky fills what the opaque triangles have left, and shows through the blended ones.
        color.extend(style.effects.sky.then_some(DrawCall::Sky));
        color.extend(calls(&draws.blended, DrawCall::Surface));
        if style.shading == Shading::Wireframe {
            color.extend(calls(&draws.opaque, DrawCall::Edges));
        }
        color
    }
}

pub(super) fn calls<'a>(
    runs: impl IntoIterator<Item = &'a TriangleRun>,
    call: fn(TriangleRun) -> DrawCall,
) -> impl Iterator<Item = DrawCall> {
    runs.into_iter().cloned().map(call)
}

fn overlay_calls(lines: u32, shapes: u32) -> impl Iterator<Item = DrawCall> {
    let of_lines = [true, false].map(|hidden| DrawCall::Lines { vertices: lines, hidden });
    of_lines.into_iter().filter(move |_| lines > 0).chain((shapes > 0).then_some(DrawCall::Shapes { vertices: shapes }))
}

/// Passes that use every pipeline that a flight can need, so that none is compiled in the middle of one.
///
/// They really draw, since some drivers compile only then: one triangle of each material group, in one row of pixels,
/// as it is placed and mirrored.
pub fn warm_up_passes(plan: &FramePlan, world: &World) -> Vec<PassPlan> {
    let trees = &plan.meshes.trees;
    let mut opaque = Vec::new();
    for is_mirrored in [None, Some(false), Some(true)] {
        let mut is_placed = vec![false; trees.meshes().len()];
        is_placed[0] = is_mirrored.is_none();
        for placement in trees.placements().iter().filter(|placement| Some(placement.is_mirrored()) == is_mirrored) {
            is_placed[placement.mesh() as usize] = true;
        }
        let mut of_groups = vec![None; world.groups.len()];
        for (index, mesh) in (0..).zip(trees.meshes()).filter(|&(index, _)| is_placed[index as usize]) {
            for Batch { material, triangles, .. } in mesh.forest.batches() {
                let run = TriangleRun::merged(*material, MeshKind::Exact, triangles.start..triangles.start + 1);
                // Any instance will do, and the renderer always has a first one.
                let instances = is_mirrored.map(|is_mirrored| Instances { range: 0..1, is_mirrored });
                of_groups[*material as usize] =
                    Some(TriangleRun { mesh: MeshId { index, ..run.mesh }, instances, ..run });
            }
        }
        opaque.extend(of_groups.into_iter().flatten());
    }
    // The far copies may come later, so a triangle of the merged mesh stands in for them.
    let FarGroups { two_sided, one_sided } = world.far_groups();
    let far = [two_sided].into_iter().chain(one_sided).filter(|_| trees.merged().forest.leaf_count() > 0);
    opaque.extend(far.map(|group| TriangleRun::merged(group, MeshKind::Exact, 0..1)));
    let has_texels = |group: u32| world.groups.get(group as usize).is_some_and(|group| group.look.has_opaque_texels);
    let opaque_texels = opaque.iter().filter(|run| has_texels(run.group)).cloned().collect();
    let draws = Draws { opaque, opaque_texels, ..Draws::default() };

    let (mut list, effects) = (PassList::default(), plan.style.effects);
    let depth = || calls(&draws.opaque, DrawCall::Depth);
    if effects.shadows {
        // The shadow maps have one layer that no light uses.
        let layer = ShadowLayer::Face(plan.lights.shadow_slots as u32 * 6);
        list.add(Pass::Shadow { view: 0, layer }).extend(depth());
    }
    if effects.ambient_occlusion {
        list.add_ambient_occlusion(&draws.opaque);
    }
    list.add(Pass::Prepass).extend(depth());
    list.add_color(&draws, &plan.style).extend(overlay_calls(2, 3));
    list.add(Pass::Enlarge).push(DrawCall::Filter);
    list.add(Pass::OverlayDepth).extend(depth());
    list.add(Pass::Overlays).extend(overlay_calls(2, 3));
    list.passes.iter_mut().for_each(|pass| pass.rows = Some(0..1));
    list.passes
}
