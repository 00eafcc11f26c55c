//! From a camera to a [`FramePlan`]: cull, order the draws, choose the lights.

use super::casters::Casters;
use super::culling::{Culling, Layer};
use super::draws::{self, LeafRuns, by_group, is_opaque};
use super::overlay::Overlays;
use super::{
    Detail, DeviceProfile, DrawCall, FrameInput, FramePlan, FrameReport, Listed, OverlayGeometry, Pass, PassPlan,
    Shading, Style, Switch, TriangleRun, blending, milliseconds, sifting, triangle_size,
};
use crate::camera::View;
use crate::level::coordinates::widen;
use crate::lights::Clusters;
use crate::lights::Lamp;
use crate::lights::{ShadowOptions, ShadowPlan};
use crate::tree::{Forest, TreeKind};
use crate::visibility::{BlendOrder, CullMode, Surface};
use std::sync::{Arc, Weak};
use std::time::Instant;

/// Belongs to one world, and keeps its buffers from frame to frame.
pub struct Planner {
    device: DeviceProfile,
    culling: Culling,
    prepass: LeafRuns,
    blend: BlendOrder,
    clusters: Clusters,
    shadows: ShadowPlan,
    casters: Casters,
    overlays: Overlays,
    /// What `blend` and the shadow maps were made for.
    forest: Weak<Forest>,
    section: Option<f32>,
    surfaces: Vec<Surface>,
}

impl Planner {
    pub fn new(device: DeviceProfile) -> Self {
        Self {
            device,
            culling: Culling::new(&device),
            prepass: LeafRuns::default(),
            blend: BlendOrder::default(),
            clusters: Clusters::default(),
            shadows: ShadowPlan::default(),
            casters: Casters::default(),
            overlays: Overlays::default(),
            forest: Weak::new(),
            section: None,
            surfaces: Vec::new(),
        }
    }

    /// Makes `--cull auto` decide the next frame alone, so that it does not depend on those before.
    pub fn reset_auto_cull(&mut self) {
        self.culling.auto.reset();
    }

    /// What `--cull auto` takes for so many triangles in the frustum, in a picture like the last.
    pub fn auto_cull_for(&self, in_frustum: usize) -> CullMode {
        self.culling.auto.first_choice(in_frustum)
    }

    /// Makes the next frame redraw its shadow maps. Every plan is taken to have been drawn, unless this is called.
    pub fn invalidate_shadows(&mut self) {
        self.shadows.invalidate();
    }

    /// Is told the passes of the last plan that will never be drawn.
    pub fn abandon(&mut self, passes: &[PassPlan]) {
        for pass in passes {
            if let Pass::Shadow { layer, .. } = pass.pass {
                self.shadows.invalidate_slot(layer / 6);
            }
        }
    }

    pub fn plan(&mut self, input: &FrameInput) -> FramePlan {
        let FrameInput { world, settings, viewpoint, .. } = *input;
        let hierarchy = input.hierarchy.filter(|_| input.detail.lod > 0.0 && settings.tree == TreeKind::Abt);
        let detail = Detail { lod: hierarchy.map_or(0.0, |_| input.detail.lod), ..input.detail };
        let input = &FrameInput { hierarchy, detail, ..*input };
        self.follow_changes(input);

        let started = Instant::now();
        let style = settings.style(&self.device, input.lighting.lights.len());
        let poses = [viewpoint.pose, viewpoint.cull_from.unwrap_or(viewpoint.pose)];
        let full_views = poses.map(|pose| world.camera_with_near(&pose, settings.fov, viewpoint.size, settings.near));
        let [view, cull_view] = [0, 1].map(|index| detail.drawn_view(&poses[index], &full_views[index]));
        let cull = self.culling.cull(input, &cull_view, &style);
        let culled = started.elapsed();
        let lamps = self.choose_lamps(input, &view, &style);

        let ordering = Instant::now();
        let layers = self.culling.layers(input);
        self.blend.sort(layers[0].culler.list(), view.eye());
        // A section's discarded pixels turn early depth tests off, and with them the gain.
        let has_prepass = settings.prepass == Switch::On && style.shading == Shading::Lit && !style.has_section;
        let mut prepass: Vec<TriangleRun> =
            layers.iter().filter(|_| has_prepass).flat_map(|layer| self.prepass.prepass(layer, &view)).collect();
        let mut listed = Listed::default();
        let (mut opaque, mut sifted_out) = (by_group(&layers, is_opaque), 0);
        if let Some(buffer) = layers[0].culler.occlusion_buffer().filter(|_| self.sifts(input)) {
            sifted_out = sifting::sift(&layers, buffer, &mut listed);
            (opaque, prepass) = (sifting::sifted(opaque, &listed), sifting::sifted(prepass, &listed));
        }
        let color = self.color_calls(input, &layers, &view, &style, opaque, &mut listed);
        let cull_ms = milliseconds(culled + ordering.elapsed());

        let mut shadow_views = Vec::new();
        let cubes = self.shadows.cubes.iter();
        let mut passes: Vec<PassPlan> =
            cubes.flat_map(|cube| self.casters.passes(input, &layers, cube, &mut shadow_views)).collect();
        let overlays = self.overlays.draw(input, &layers, hierarchy.map(|_| &self.culling.cut), &full_views);
        let place = world.view_of(String::new(), &viewpoint.pose);
        let counts = self.culling.report(input);
        let report = FrameReport {
            triangles: counts.triangles - sifted_out,
            triangles_occluded: counts.triangles_occluded + sifted_out,
            eye: place.eye.to_array(),
            target: place.target.to_array(),
            scale: widen(detail.scale),
            lod: widen(detail.lod),
            cull,
            draws: color.iter().filter(|call| matches!(call, DrawCall::Surface(_))).count(),
            lights: lamps.len(),
            shadow_faces: shadow_views.len(),
            prepass_triangles: prepass.iter().map(|run| run.triangles.len()).sum(),
            light_entries: self.clusters.lists.entries.len(),
            cull_ms,
            ..counts
        };
        passes.extend(camera_passes(&layers, &style, detail, prepass, color, &overlays));
        FramePlan {
            view,
            full_view: full_views[0],
            detail,
            style,
            mesh: world.mesh(settings.tree).clone(),
            simplified: hierarchy.map(|hierarchy| hierarchy.mesh.clone()),
            listed,
            section: input.section(),
            exposure: settings.exposure.unwrap_or(input.lighting.exposure).exp2(),
            ambient: input.lighting.ambient(),
            lamps,
            light_lists: self.clusters.lists.clone(),
            light_budget: input.light_budget(),
            shadow_slots: self.shadows.slot_count(),
            shadow_views,
            lacks_shadows: style.effects.shadows && self.shadows.is_behind,
            overlays,
            passes,
            report: FrameReport { cpu_ms: milliseconds(started.elapsed()), ..report },
        }
    }

    /// Only a lit draft is sifted, and only from its own camera, whose pixels the occlusion buffer has.
    fn sifts(&self, FrameInput { settings, viewpoint, hierarchy, .. }: &FrameInput) -> bool {
        let is_wanted = self.device.sifts_triangles && settings.sifting == Switch::On;
        is_wanted && hierarchy.is_some() && settings.shading == Shading::Lit && viewpoint.cull_from.is_none()
    }

    /// Does what a change of tree, or of what is hidden, calls for. That is no part of a frame's time.
    fn follow_changes(&mut self, input: &FrameInput) {
        if self.forest.as_ptr() != Arc::as_ptr(input.forest()) || self.surfaces != input.surfaces {
            self.blend = BlendOrder::new(&input.scene());
            self.shadows.invalidate();
            (self.forest, self.surfaces) = (Arc::downgrade(input.forest()), input.surfaces.into());
        }
        if std::mem::replace(&mut self.section, input.section()) != self.section {
            self.shadows.invalidate();
        }
    }

    /// The lamps that reach the view, each with its shadow and in its clusters.
    fn choose_lamps(&mut self, input: &FrameInput, view: &View, style: &Style) -> Vec<Lamp> {
        let lights = input.lighting.shining(input.world, view.eye(), style.effects.shadows);
        let lamps = lights.map(|light| Lamp::new(&light, input.viewpoint.time, style.falloff));
        let mut lamps: Vec<Lamp> = lamps.filter(|lamp| lamp.brightness > 0.0).collect();
        // A frozen culling camera says nothing of what this one sees.
        if input.settings.light_culling == Switch::On && input.viewpoint.cull_from.is_none() {
            lamps.iter_mut().for_each(|lamp| lamp.is_hidden = self.culling.hides(lamp.reach));
        }

        self.shadows.cubes.clear();
        if style.effects.shadows {
            let mut options =
                ShadowOptions { is_draft: input.hierarchy.is_some(), most_new_cubes: input.most_new_shadows };
            if input.settings.shadow_cache == Switch::Off {
                self.shadows.invalidate();
                options.most_new_cubes = usize::MAX;
            }
            self.shadows.update(&mut lamps, view, options);
        }
        if input.settings.light_culling == Switch::On {
            let frustum = view.frustum();
            lamps.retain(|lamp| !lamp.is_hidden && frustum.distance_outside(lamp.reach.center) < lamp.reach.radius);
            self.clusters.assign(&lamps, view);
        } else {
            self.clusters.assign_all(&lamps);
        }
        lamps
    }

    fn color_calls(
        &self,
        input: &FrameInput,
        layers: &[Layer],
        view: &View,
        style: &Style,
        opaque: Vec<TriangleRun>,
        listed: &mut Listed,
    ) -> Vec<DrawCall> {
        let surfaces = |runs: Vec<TriangleRun>| runs.into_iter().map(DrawCall::Surface);
        let all = || by_group(layers, |_| true);
        match style.shading {
            Shading::Lit | Shading::Unlit => {
                // What is simplified is mostly behind what is not.
                let far = layers.get(1).map(|layer| blending::simplified_runs(layer, view)).unwrap_or_default();
                let batches = input.settings.blend_batching == Switch::On;
                let near = blending::exact_runs(&layers[0], &self.blend, view, batches, &mut listed.exact);
                let sky = style.effects.sky.then_some(DrawCall::Sky);
                surfaces(opaque).chain(sky).chain(surfaces(far)).chain(surfaces(near)).collect()
            }
            Shading::Leaves => layers.iter().flat_map(draws::leaves).map(DrawCall::Surface).collect(),
            Shading::TriangleSize => surfaces(triangle_size::runs(layers, view, input.detail.scale, listed)).collect(),
            Shading::Wireframe => surfaces(all()).chain(all().into_iter().map(DrawCall::Edges)).collect(),
            _ => surfaces(all()).collect(),
        }
    }
}

/// The passes that follow the shadow maps.
fn camera_passes(
    layers: &[Layer],
    style: &Style,
    detail: Detail,
    prepass: Vec<TriangleRun>,
    mut color: Vec<DrawCall>,
    overlays: &OverlayGeometry,
) -> Vec<PassPlan> {
    let depth = |pass, runs: Vec<TriangleRun>| PassPlan::whole(pass, runs.into_iter().map(DrawCall::Depth));
    let filter = |pass| PassPlan::whole(pass, [DrawCall::Filter]);
    let (lines, shapes) = (overlays.lines.len() as u32, overlays.shapes.len() as u32);
    let overlays = (lines + shapes > 0).then_some(DrawCall::Overlays { lines, shapes });

    let mut passes = Vec::new();
    if style.effects.ambient_occlusion {
        passes.extend([
            depth(Pass::AmbientDepth, by_group(layers, is_opaque)),
            filter(Pass::AmbientGather),
            filter(Pass::AmbientBlur),
        ]);
    }
    passes.push(depth(Pass::Prepass, prepass));
    if detail.scale == 1.0 {
        color.extend(overlays);
        passes.push(PassPlan::whole(Pass::Color, color));
        return passes;
    }
    passes.extend([PassPlan::whole(Pass::Color, color), filter(Pass::Enlarge)]);
    if overlays.is_some() {
        passes.push(depth(Pass::OverlayDepth, if lines > 0 { by_group(layers, is_opaque) } else { Vec::new() }));
        passes.push(PassPlan::whole(Pass::Overlays, overlays));
    }
    passes
}
