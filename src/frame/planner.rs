//! The front end of a frame: from a camera to a [`FramePlan`]. docs/frame.md walks through it.

use super::counting::{PlacementCounter, count, count_groups, count_lights};
use super::culling::Culling;
use super::draws::{DrawOrder, Draws};
use super::input::FrameInput;
use super::lighting::LightChooser;
use super::overlay::Overlays;
use super::passes::PassList;
use super::plan::{FrameIndices, FramePlan, Meshes, Pass, PassPlan};
use super::profile::DeviceProfile;
use super::report::{FrameReport, GroupCost, milliseconds};
use super::triangle_culling::cull_triangles;
use crate::platform::Instant;
use crate::tree::PlacementTree;
use crate::visibility::{AutoCull, CullMode};
use std::mem::take;
use std::sync::{Arc, Weak};

/// Plans the frames of one world. Each step keeps its buffers from frame to frame, and gets a plan's lists back.
pub struct Planner {
    device: DeviceProfile,
    culling: Culling,
    auto_cull: AutoCull,
    order: DrawOrder,
    lights: LightChooser,
    overlays: Overlays,
    passes: PassList,
    indices: FrameIndices,
    placements: PlacementCounter,
    /// Each material group's cost in the last plan.
    pub group_costs: Vec<GroupCost>,
    /// What the blend order and the shadow maps were made for.
    shown: ShownGeometry,
}

#[derive(Default)]
struct ShownGeometry {
    trees: Weak<PlacementTree>,
    section: Option<f32>,
}

impl Planner {
    pub fn plan(&mut self, input: &FrameInput) -> FramePlan {
        let input = &input.with_usable_detail();
        self.follow_changes(input);
        let started = Instant::now();
        let style = input.settings.style(&self.device, input.lighting);

        // View: the camera, and the one to cull from, which differs while culling is frozen.
        let views = input.views(&input.viewpoint.pose);
        let cull_views = input.viewpoint.cull_from.map_or(views, |pose| input.views(&pose));

        // Cull: the leaves of the trees, and the placements, that can show.
        let culled = self.culling.cull(input, &cull_views.drawn, &style, &mut self.auto_cull);

        // Order: opaque triangles by material, and then blended ones from back to front.
        let draws = self.order.draws(input, &culled, &views.drawn, &style, &mut self.indices);
        let figures =
            |draws: &Draws| FrameReport { cull_ms: milliseconds(started.elapsed()), ..count(input, &culled, draws) };
        let by_leaves = figures(draws);
        count_groups(input, draws, &mut self.group_costs);

        // Sift: single triangles, on a device where that pays. Only a simplified draft's figures count it.
        if self.device.culls_triangles {
            cull_triangles(input, &culled, &style, draws, &mut self.indices);
        }
        let mut report = if culled.copies.is_some() { figures(draws) } else { by_leaves };

        // Lights: those that reach the view, sorted into clusters, and the shadow maps that are out of date.
        let lights = self.lights.choose(input, &culled, &views.drawn, &style);
        count_lights(&lights, &mut report);

        // Passes: the shadow maps, and then the camera's, with the overlays on top.
        let overlays = self.overlays.draw(input, &culled, &views.full, &cull_views.full);
        self.lights.add_shadow_passes(input, &culled, &lights.shadow_maps, &mut self.indices, &mut self.passes);
        self.passes.add_camera_passes(input, &culled, &style, draws, &overlays);
        let cpu_ms = milliseconds(started.elapsed());
        let placements = if input.counts_placements { self.placements.count(input, &culled) } else { 0 };

        FramePlan {
            views,
            detail: input.detail,
            style,
            meshes: Meshes::of(input),
            indices: take(&mut self.indices),
            section: input.section(),
            lights,
            overlays,
            passes: take(&mut self.passes.passes),
            report: FrameReport { cpu_ms, placements, ..report },
        }
    }

    /// Takes back the lists of a plan that has been drawn, so that a steady frame allocates next to nothing.
    pub fn recycle(&mut self, plan: FramePlan) {
        self.indices = plan.indices;
        self.lights.recycle(plan.lights);
        self.passes.recycle(plan.passes);
    }

    pub fn new(device: DeviceProfile) -> Self {
        let (culling, order, lights, overlays, passes, indices, placements, group_costs, shown) = Default::default();
        let auto_cull = AutoCull::new(device.break_even_triangles);
        Self { device, culling, auto_cull, order, lights, overlays, passes, indices, placements, group_costs, shown }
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
        self.lights.invalidate();
    }

    /// Invalidates the shadow maps of passes that were planned but will not be drawn.
    pub fn abandon(&mut self, passes: &[PassPlan]) {
        for pass in passes {
            if let Pass::Shadow { layer, .. } = pass.pass {
                self.lights.invalidate_layer(layer);
            }
        }
    }

    /// Drops what was made for other trees or another section.
    fn follow_changes(&mut self, input: &FrameInput) {
        let (trees, section) = (Arc::downgrade(input.trees()), input.section());
        let has_other_triangles = !self.shown.trees.ptr_eq(&trees);
        if has_other_triangles {
            (self.order, self.placements) = (DrawOrder::new(&input.scene()), PlacementCounter::default());
        }
        if has_other_triangles || self.shown.section != section {
            self.invalidate_shadows();
            self.shown = ShownGeometry { trees, section };
        }
    }
}
