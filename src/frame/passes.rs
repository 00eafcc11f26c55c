//! The step that lists the camera's passes, and the passes that warm up their pipelines.

use super::culling::{Culled, is_opaque};
use super::input::FrameInput;
use super::plan::{DrawCall, FramePlan, Instances, MeshId, MeshKind, OverlayGeometry, Pass, PassPlan, TriangleRun};
use super::style::{Shading, Style};
use crate::lights::ShadowLayer;
use crate::lod::FarGroups;
use crate::world::World;
use std::collections::{BTreeMap, BTreeSet};

/// The passes that follow the shadow maps.
pub(super) fn camera_passes(
    input: &FrameInput,
    culled: &Culled,
    style: &Style,
    prepass: Vec<TriangleRun>,
    mut color: Vec<DrawCall>,
    overlays: &OverlayGeometry,
) -> Vec<PassPlan> {
    let (lines, shapes) = (overlays.lines.len() as u32, overlays.shapes.len() as u32);
    let overlays = (lines + shapes > 0).then_some(DrawCall::Overlays { lines, shapes });

    let mut passes = Vec::new();
    if style.effects.ambient_occlusion {
        passes.extend(ambient_occlusion(&culled.with_opaque_texels(input)));
    }
    passes.push(depth(Pass::Prepass, &prepass));
    if input.detail.scale == 1.0 {
        color.extend(overlays);
        passes.push(PassPlan::whole(Pass::Color, color));
        return passes;
    }
    // A small draft is enlarged before the overlays are drawn, so that they stay sharp.
    passes.extend([PassPlan::whole(Pass::Color, color), filter(Pass::Enlarge)]);
    if overlays.is_some() {
        passes.push(depth(Pass::OverlayDepth, &if lines > 0 { culled.by_group(is_opaque) } else { Vec::new() }));
        passes.push(PassPlan::whole(Pass::Overlays, overlays));
    }
    passes
}

/// Passes that use every pipeline that a flight can need, so that none is compiled in the middle of one.
///
/// They really draw, since some drivers compile only then: one triangle of each material group, in one row of pixels,
/// as it is placed and mirrored.
pub fn warm_up_passes(plan: &FramePlan, world: &World) -> Vec<PassPlan> {
    let trees = &plan.meshes.trees;
    let placed = trees.placements().iter().map(|placement| (placement.mesh(), Some(placement.is_mirrored())));
    let mut runs = BTreeMap::new();
    for (index, is_mirrored) in placed.chain([(0, None)]).collect::<BTreeSet<_>>() {
        for batches in trees.meshes()[index as usize].forest.batches().chunk_by(|a, b| a.material == b.material) {
            let (group, first) = (batches[0].material, batches[0].triangles.start);
            // Any instance will do, and the renderer always has a first one.
            let instances = is_mirrored.map(|is_mirrored| Instances { range: 0..1, is_mirrored });
            let run = TriangleRun::merged(group, MeshKind::Exact, first..first + 1);
            runs.insert((is_mirrored, group), TriangleRun { mesh: MeshId { index, ..run.mesh }, instances, ..run });
        }
    }
    // The far copies may come later, so a triangle of the merged mesh stands in for them.
    let FarGroups { two_sided, one_sided } = world.far_groups();
    let far = [two_sided].into_iter().chain(one_sided).filter(|_| trees.meshes()[0].forest.leaf_count() > 0);
    let far = far.map(|group| TriangleRun::merged(group, MeshKind::Exact, 0..1));
    let runs: Vec<TriangleRun> = runs.into_values().chain(far).collect();
    let (effects, overlays) = (plan.style.effects, DrawCall::Overlays { lines: 2, shapes: 3 });

    let mut passes = Vec::new();
    // The shadow maps have one layer that no light uses.
    let spare_layer = Pass::Shadow { view: 0, layer: ShadowLayer::Face(plan.lights.shadow_slots as u32 * 6) };
    passes.extend(effects.shadows.then(|| depth(spare_layer, &runs)));
    if effects.ambient_occlusion {
        passes.extend(ambient_occlusion(&runs));
    }
    let edges = runs.iter().filter(|_| plan.style.shading == Shading::Wireframe).cloned().map(DrawCall::Edges);
    let texels = runs
        .iter()
        .filter(|run| world.groups.get(run.group as usize).is_some_and(|group| group.look.has_opaque_texels))
        .cloned();
    let surfaces = runs.iter().cloned().map(DrawCall::Surface).chain(texels.map(DrawCall::OpaqueTexels));
    let surfaces = surfaces.chain(effects.sky.then_some(DrawCall::Sky));
    passes.extend([
        depth(Pass::Prepass, &runs),
        PassPlan::whole(Pass::Color, surfaces.chain(edges).chain([overlays.clone()])),
        filter(Pass::Enlarge),
        depth(Pass::OverlayDepth, &runs),
        PassPlan::whole(Pass::Overlays, [overlays]),
    ]);
    passes.into_iter().map(|pass| PassPlan { rows: Some(0..1), ..pass }).collect()
}

fn ambient_occlusion(opaque: &[TriangleRun]) -> [PassPlan; 3] {
    [depth(Pass::AmbientDepth, opaque), filter(Pass::AmbientGather), filter(Pass::AmbientBlur)]
}

fn depth(pass: Pass, runs: &[TriangleRun]) -> PassPlan {
    PassPlan::whole(pass, runs.iter().cloned().map(DrawCall::Depth))
}

fn filter(pass: Pass) -> PassPlan {
    PassPlan::whole(pass, [DrawCall::Filter])
}
