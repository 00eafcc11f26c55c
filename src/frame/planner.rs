//! From a camera to a [`FramePlan`]: cull, order the draws, choose the lights.

use super::draws::{self, Prepass, runs};
use super::overlay::Overlays;
use super::{
    AutoCull, Cull, DeviceProfile, DrawCall, FrameInput, FramePlan, FrameReport, Pass, PassPlan, Shading, Style,
    Switch, TriangleRun, milliseconds,
};
use crate::camera::View;
use crate::tree::TreeKind;
use crate::visibility::clusters::Clusters;
use crate::visibility::lights::Lamp;
use crate::visibility::shadows::ShadowPlan;
use crate::visibility::{BlendOrder, CullMode, CullOptions, Culler, Scene, Surface};
use std::time::Instant;

/// Belongs to one world, and keeps its buffers from frame to frame. It takes every plan to have been drawn.
pub struct Planner {
    device: DeviceProfile,
    auto_cull: AutoCull,
    culler: Culler,
    prepass: Prepass,
    blend: BlendOrder,
    clusters: Clusters,
    shadows: ShadowPlan,
    overlays: Overlays,
    /// What `blend` and the shadow maps were made for.
    tree: Option<TreeKind>,
    surfaces: Vec<Surface>,
}

impl Planner {
    pub fn new(device: DeviceProfile) -> Self {
        Self {
            device,
            auto_cull: AutoCull::new(&device),
            culler: Culler::default(),
            prepass: Prepass::default(),
            blend: BlendOrder::default(),
            clusters: Clusters::default(),
            shadows: ShadowPlan::default(),
            overlays: Overlays::default(),
            tree: None,
            surfaces: Vec::new(),
        }
    }

    /// Makes `--cull auto` decide the next frame alone, so that it does not depend on those before.
    pub fn reset_auto_cull(&mut self) {
        self.auto_cull.reset();
    }

    /// Makes the next frame redraw its shadow maps, as after a change of shaders.
    pub fn invalidate_shadows(&mut self) {
        self.shadows.invalidate();
    }

    pub fn plan(&mut self, input: &FrameInput) -> FramePlan {
        let FrameInput { world, settings, viewpoint, .. } = *input;
        let scene = input.scene();
        self.follow_changes(&scene);
        let started = Instant::now();
        let style = settings.style(&self.device, input.lighting.lights.len());
        let view = world.camera(&viewpoint.pose, settings.fov, viewpoint.size);
        let cull_view = viewpoint.cull_from.map_or(view, |pose| world.camera(&pose, settings.fov, viewpoint.size));

        let cull = self.cull(input, &cull_view, &style);
        self.blend.sort(self.culler.list(), view.eye());
        let has_prepass = settings.prepass == Switch::On && style.shading == Shading::Lit;
        let prepass = if has_prepass { self.prepass.choose(&scene, &self.culler, &view) } else { &[] };
        let prepass: Vec<TriangleRun> = runs(prepass).collect();
        let cull_ms = milliseconds(started.elapsed());

        let lamps = self.choose_lamps(input, &view, &style);
        let mut sorted = Vec::new();
        let color = self.color_calls(&scene, &style, &mut sorted);

        let (list, stats) = (self.culler.list(), self.culler.stats());
        let place = world.view_of(String::new(), &viewpoint.pose);
        let shown = world.groups.iter().zip(input.surfaces).filter(|&(_, &surface)| surface != Surface::Hidden);
        let report = FrameReport {
            eye: place.eye.to_array(),
            target: place.target.to_array(),
            cull,
            triangles: list.triangles(),
            batches: list.batches(),
            draws: color.iter().filter(|call| matches!(call, DrawCall::Surface(_))).count(),
            plane_tests: stats.plane_tests,
            lights: lamps.len(),
            shadow_faces: self.shadows.faces.len(),
            triangles_outside: shown.map(|(group, _)| group.triangles).sum::<usize>() - stats.triangles_in_frustum,
            triangles_occluded: stats.triangles_in_frustum - list.triangles(),
            occluders: stats.occluders,
            prepass_triangles: prepass.iter().map(|run| run.triangles.len()).sum(),
            light_entries: self.clusters.lists.entries.len(),
            cull_ms,
            ..FrameReport::default()
        };
        FramePlan {
            view,
            style,
            mesh: world.mesh(settings.tree).clone(),
            sorted,
            ambient: input.lighting.ambient(),
            light_lists: self.clusters.lists.clone(),
            shadow_slots: self.shadows.slot_count(),
            shadow_views: self.shadows.faces.iter().map(|face| face.view).collect(),
            overlays: self.overlays.draw(input, &self.culler, &lamps, &view, &cull_view),
            lamps,
            passes: self.passes(&scene, &style, prepass, color),
            report: FrameReport { cpu_ms: milliseconds(started.elapsed()), ..report },
        }
    }

    /// Does what a change of tree or of hidden materials calls for, which is no part of a frame's time.
    fn follow_changes(&mut self, scene: &Scene) {
        if self.tree != Some(scene.forest.kind()) || self.surfaces != scene.surfaces {
            self.blend = BlendOrder::new(scene);
            self.shadows.invalidate();
            (self.tree, self.surfaces) = (Some(scene.forest.kind()), scene.surfaces.into());
        }
    }

    fn cull(&mut self, input: &FrameInput, view: &View, style: &Style) -> CullMode {
        let (scene, settings) = (input.scene(), input.settings);
        let options = |mode| CullOptions {
            multisampled: style.effects.multisampling,
            one_sided: style.is_one_sided(),
            simd: settings.simd,
            ..CullOptions::new(mode)
        };
        let mode = match settings.cull {
            Cull::None => CullMode::None,
            Cull::Frustum => CullMode::Frustum,
            Cull::Occlusion => CullMode::Occlusion,
            Cull::Auto => {
                self.auto_cull.mode(|| self.culler.cull(&scene, view, &options(CullMode::Frustum)).triangles())
            }
        };
        let drawn = self.culler.cull(&scene, view, &options(mode)).triangles();
        if settings.cull == Cull::Auto {
            self.auto_cull.observe(self.culler.stats().triangles_in_frustum, drawn);
        }
        mode
    }

    /// The lamps that reach the view, each with its shadow and in its clusters.
    fn choose_lamps(&mut self, input: &FrameInput, view: &View, style: &Style) -> Vec<Lamp> {
        let lights = input.lighting.shining(input.world, view.eye(), style.effects.shadows);
        let lamps = lights.map(|light| Lamp::new(&light, input.viewpoint.time, style.falloff));
        let mut lamps: Vec<Lamp> = lamps.filter(|lamp| lamp.brightness > 0.0).collect();

        self.shadows.faces.clear();
        if style.effects.shadows {
            if input.settings.shadow_cache == Switch::Off {
                self.shadows.invalidate();
            }
            self.shadows.update(&mut lamps, &input.scene(), view);
        }
        if input.settings.light_culling == Switch::On {
            let frustum = view.frustum();
            lamps.retain(|lamp| frustum.distance_outside(lamp.reach.center) < lamp.reach.radius);
            self.clusters.assign(&lamps, view);
        } else {
            self.clusters.assign_all(&lamps);
        }
        lamps
    }

    fn color_calls(&self, scene: &Scene, style: &Style, sorted: &mut Vec<u32>) -> Vec<DrawCall> {
        let (all, mut calls) = (self.culler.list().draws(), Vec::new());
        match style.shading {
            Shading::Lit => {
                calls.extend(runs(draws::opaque(scene, &self.culler)).map(DrawCall::Surface));
                calls.extend(style.effects.sky.then_some(DrawCall::Sky));
                calls.extend(draws::blended(&self.blend, sorted).into_iter().map(DrawCall::Surface));
            }
            Shading::Leaves => calls.extend(draws::leaves(scene, &self.culler).map(DrawCall::Surface)),
            _ => calls.extend(runs(all).map(DrawCall::Surface)),
        }
        if style.shading == Shading::Wireframe {
            calls.extend(runs(all).map(DrawCall::Edges));
        }
        calls.push(DrawCall::Overlays);
        calls
    }

    fn passes(&self, scene: &Scene, style: &Style, prepass: Vec<TriangleRun>, color: Vec<DrawCall>) -> Vec<PassPlan> {
        let depth = |pass, draws| PassPlan { pass, calls: runs(draws).map(DrawCall::Depth).collect() };
        let faces = self.shadows.faces.iter().enumerate();
        let mut passes: Vec<PassPlan> =
            faces.map(|(view, face)| depth(Pass::Shadow { view, layer: face.layer }, &face.draws)).collect();
        if style.effects.ambient_occlusion {
            passes.push(depth(Pass::AmbientDepth, draws::opaque(scene, &self.culler)));
            passes.extend(
                [Pass::AmbientGather, Pass::AmbientBlur].map(|pass| PassPlan { pass, calls: vec![DrawCall::Filter] }),
            );
        }
        passes.push(PassPlan { pass: Pass::Prepass, calls: prepass.into_iter().map(DrawCall::Depth).collect() });
        passes.push(PassPlan { pass: Pass::Color, calls: color });
        passes
    }
}
