//! Which overlays a frame has, in the order in which they cover each other.

use super::canvas::Canvas;
use super::map::{self, FloorPlan, MapLayout};
use super::trees::{self, Splits};
use super::{legend, marks};
use crate::camera::View;
use crate::frame::culling::Culled;
use crate::frame::input::FrameInput;
use crate::frame::plan::OverlayGeometry;
use crate::frame::settings::Overlay;
use crate::visibility::occlusion::OcclusionBuffer;
use glam::{IVec2, Vec2};

#[derive(Default)]
pub(in crate::frame) struct Overlays {
    floor_plan: FloorPlan,
    merged_splits: Splits,
    placement_splits: Splits,
}

impl Overlays {
    pub fn draw(&mut self, input: &FrameInput, culled: &Culled, view: &View, cull_view: &View) -> OverlayGeometry {
        let FrameInput { world, settings, .. } = *input;
        let mut canvas = Canvas::new(input.viewpoint.size);
        if let Some(selection) = &input.marks.selection {
            marks::selection(&mut canvas, input, selection, view);
        }
        if settings.shows(Overlay::Frustum) {
            trees::frustum(&mut canvas, cull_view, world.extent.size / 2.0);
        }
        if settings.shows(Overlay::Lights) {
            marks::lights(&mut canvas, input, view);
        }
        if settings.shows(Overlay::Tree) {
            trees::boxes(&mut canvas, culled, view, settings);
        }
        if settings.shows(Overlay::Splits) {
            self.merged_splits.draw(&mut canvas, input, &input.trees().merged().forest, Some(input.scene()));
            self.placement_splits.draw(&mut canvas, input, input.trees().forest(), None);
        }
        if settings.shows(Overlay::Corners) {
            trees::corners(&mut canvas, input, culled, view, cull_view);
        }
        marks::ruler(&mut canvas, view, input.marks.ruler.as_deref().unwrap_or_default());
        if let Some(buffer) = culled.exact.culler.occlusion_buffer().filter(|_| settings.shows(Overlay::Occluders)) {
            occluders(&mut canvas, buffer, world.extent.size);
        }
        let mut free_width = canvas.size.x - input.covered_width;
        if input.has_map() {
            free_width = MapLayout::new(input).min.x;
            map::draw(&mut canvas, input, &mut self.floor_plan, culled, view, cull_view);
        }
        legend::shading_scale(&mut canvas, input, free_width);
        if input.has_legends {
            legend::overlay_keys(&mut canvas, input);
        }
        canvas.geometry
    }
}

/// The occlusion buffer over the picture: light where it is near, and red where it hides nothing.
fn occluders(canvas: &mut Canvas, buffer: &OcclusionBuffer, level_size: f32) {
    let cell = canvas.size / buffer.cells();
    canvas.grid(Vec2::ZERO, cell, buffer.cells().ceil().as_uvec2(), |at| {
        let depth = buffer.depth(IVec2::new(at.x as i32, at.y as i32));
        let grey = ((depth * level_size).log2() * 32.0 + 40.0).clamp(16.0, 255.0) as u8 & !3;
        if depth > 0.0 { [grey, grey, grey, 245] } else { [150, 20, 40, 150] }
    });
}
