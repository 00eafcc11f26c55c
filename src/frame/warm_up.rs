//! Passes that use every pipeline that a flight can need, so that none is compiled on first sight.
//! They really draw, since some drivers compile only then.

use super::{DrawCall, FramePlan, Pass, PassPlan, Shading, Source, TriangleRun};

/// One triangle of each material group, in one row of pixels. They leave the shadow maps as they are.
pub fn warm_up_passes(plan: &FramePlan) -> Vec<PassPlan> {
    let groups = plan.mesh.forest.batches().chunk_by(|a, b| a.material == b.material);
    let runs = groups.map(|batches| {
        let (group, first) = (batches[0].material, batches[0].triangles.start);
        TriangleRun { group, source: Source::Exact, triangles: first..first + 1, tag: group }
    });
    let runs: Vec<TriangleRun> = runs.collect();
    let depth = |pass| PassPlan::whole(pass, runs.iter().cloned().map(DrawCall::Depth));
    let filter = |pass| PassPlan::whole(pass, [DrawCall::Filter]);
    let (effects, overlays) = (plan.style.effects, DrawCall::Overlays { lines: 2, shapes: 3 });

    let mut passes = Vec::new();
    // The maps have one layer that no lamp uses.
    passes.extend(effects.shadows.then(|| depth(Pass::Shadow { view: 0, layer: plan.shadow_slots as u32 * 6 })));
    if effects.ambient_occlusion {
        passes.extend([depth(Pass::AmbientDepth), filter(Pass::AmbientGather), filter(Pass::AmbientBlur)]);
    }
    let edges = runs.first().filter(|_| plan.style.shading == Shading::Wireframe).cloned().map(DrawCall::Edges);
    let surfaces = runs.iter().cloned().map(DrawCall::Surface).chain(effects.sky.then_some(DrawCall::Sky));
    passes
        .extend([depth(Pass::Prepass), PassPlan::whole(Pass::Color, surfaces.chain(edges).chain([overlays.clone()]))]);
    passes.extend([filter(Pass::Enlarge), depth(Pass::OverlayDepth), PassPlan::whole(Pass::Overlays, [overlays])]);
    passes.into_iter().map(|pass| PassPlan { rows: Some(0..1), ..pass }).collect()
}
