//! The front end of a frame: from a camera to a [`FramePlan`]. docs/frame.md walks through it.

use super::culling::{Culled, Culling};
use super::draws::{DrawOrder, Draws};
use super::input::FrameInput;
use super::lighting::LightChooser;
use super::overlay::Overlays;
use super::passes::camera_passes;
use super::plan::{DrawCall, FramePlan, LightPlan, Pass, PassPlan};
use super::profile::DeviceProfile;
use super::report::{FrameReport, milliseconds};
use crate::level::widen;
use crate::tree::Forest;
use crate::visibility::{AutoCull, CullMode, Surface};
use std::sync::{Arc, Weak};
use std::time::Instant;

/// Plans the frames of one world. Each step keeps its buffers from frame to frame.
pub struct Planner {
    device: DeviceProfile,
    culling: Culling,
    auto_cull: AutoCull,
    order: DrawOrder,
    lights: LightChooser,
    overlays: Overlays,
    /// What the blend order and the shadow maps were made for.
    shown: ShownGeometry,
}

#[derive(Default)]
struct ShownGeometry {
    forest: Weak<Forest>,
    surfaces: Vec<Surface>,
    section: Option<f32>,
}

impl Planner {
    pub fn plan(&mut self, input: &FrameInput) -> FramePlan {
        let input = &input.with_usable_detail();
        self.follow_changes(input);
        let started = Instant::now();
        let style = input.settings.style(&self.device, input.lighting.lights.len());

        // View: the camera, and the one to cull from, which differs while culling is frozen.
        let views = input.views(&input.viewpoint.pose);
        let cull_views = input.viewpoint.cull_from.map_or(views, |pose| input.views(&pose));

        // Cull: the leaves of the trees that can show.
        let culled = self.culling.cull(input, &cull_views.drawn, &style, &mut self.auto_cull);

        // Order: opaque triangles by material, and then blended ones from back to front.
        let draws = self.order.draws(input, &culled, &views.drawn, &style);
        let cull_ms = milliseconds(started.elapsed());

        // Lights: those that reach the view, sorted into clusters, and the shadow maps that are out of date.
        let lights = self.lights.choose(input, &culled, &views.drawn, &style);

        // Passes: the shadow maps, and then the camera's, with the overlays on top.
        let overlays = self.overlays.draw(input, &culled, &views.full, &cull_views.full);
        let report = FrameReport { cull_ms, ..count(input, &culled, &draws, &lights) };
        let mut passes = self.lights.shadow_passes(input, &culled);
        passes.extend(camera_passes(&culled, &style, input.detail, draws.prepass, draws.color, &overlays));

        FramePlan {
            views,
            detail: input.detail,
            style,
            mesh: input.world.mesh(input.settings.tree).clone(),
            simplified: input.hierarchy.map(|hierarchy| hierarchy.mesh.clone()),
            indices: draws.indices,
            section: input.section(),
            lights,
            overlays,
            passes,
            report: FrameReport { cpu_ms: milliseconds(started.elapsed()), ..report },
        }
    }

    pub fn new(device: DeviceProfile) -> Self {
        let (order, lights, overlays, shown) = Default::default();
        let auto_cull = AutoCull::new(device.break_even_triangles);
        Self { device, culling: Culling::new(&device), auto_cull, order, lights, overlays, shown }
    }

    /// Makes `--cull auto` decide the next frame alone, so that it does not depend on those before.
    pub fn reset_auto_cull(&mut self) {
        self.auto_cull.reset();
    }

    /// What `--cull auto` chooses for so many triangles in the frustum, in a picture like the last.
    pub fn auto_cull_for(&self, in_frustum: usize) -> CullMode {
        self.auto_cull.first_choice(in_frustum)
    }

    /// Makes the next frame redraw all its shadow maps.
    pub fn invalidate_shadows(&mut self) {
        self.lights.shadows.invalidate();
    }

    /// Invalidates the shadow maps of passes that were planned but will not be drawn.
    pub fn abandon(&mut self, passes: &[PassPlan]) {
        for pass in passes {
            if let Pass::Shadow { layer, .. } = pass.pass {
                self.lights.shadows.invalidate_slot(layer / 6);
            }
        }
    }

    /// Drops what was made for another tree, or for other hidden materials or another section.
    fn follow_changes(&mut self, input: &FrameInput) {
        let (forest, section) = (Arc::downgrade(input.forest()), input.section());
        let has_other_triangles = !self.shown.forest.ptr_eq(&forest) || self.shown.surfaces != input.surfaces;
        if has_other_triangles {
            self.order = DrawOrder::new(&input.scene());
        }
        if has_other_triangles || self.shown.section != section {
            self.invalidate_shadows();
            self.shown = ShownGeometry { forest, surfaces: input.surfaces.into(), section };
        }
    }
}

/// A frame's figures, but for its times.
fn count(input: &FrameInput, culled: &Culled, draws: &Draws, lights: &LightPlan) -> FrameReport {
    let place = input.world.view_of(String::new(), &input.viewpoint.pose);
    let cullers = || culled.meshes.iter().map(|mesh| mesh.culler);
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
        batches: cullers().map(|culler| culler.list().batches()).sum(),
        plane_tests: cullers().map(|culler| culler.stats().plane_tests).sum(),
        occluders: culled.exact().culler.stats().occluders,
        draws: draws.color.iter().filter(|call| matches!(call, DrawCall::Surface(_))).count(),
        prepass_triangles: draws.prepass.iter().map(|run| run.triangles.len()).sum(),
        lights: lights.shining.len(),
        shadow_faces: lights.shadow_views.len(),
        light_entries: lights.clusters.entries.len(),
        ..FrameReport::default()
    }
}
