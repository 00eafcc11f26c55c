//! Which overlays a frame has, in the order in which they cover each other.

use super::canvas::{Canvas, OverlayGeometry};
use super::map::FloorPlan;
use super::splits::Splits;
use super::trees::Trees;
use super::{corners, legend, map, marks, outlines};
use crate::camera::View;
use crate::frame::culling::Layer;
use crate::frame::{FrameInput, Overlay};
use crate::lod::Cut;
use crate::visibility::occlusion::OcclusionBuffer;
use glam::{IVec2, Vec2};

#[derive(Default)]
pub(in crate::frame) struct Overlays {
    floor_plan: FloorPlan,
    splits: Splits,
}

impl Overlays {
    pub fn draw(
        &mut self,
        input: &FrameInput,
        layers: &[Layer],
        cut: Option<&Cut>,
        [view, cull_view]: &[View; 2],
    ) -> OverlayGeometry {
        let FrameInput { world, settings, .. } = *input;
        let culler = layers[0].culler;
        let trees = Trees::new(layers, cut);
        let mut canvas = Canvas::new(input.viewpoint.size);
        if let Some(selection) = &input.marks.selection {
            marks::selection(&mut canvas, input, selection);
        }
        if settings.shows(Overlay::Frustum) {
            outlines::frustum(&mut canvas, cull_view, world.extent.size / 2.0);
        }
        if settings.shows(Overlay::Lights) {
            marks::lights(&mut canvas, input, view);
        }
        if settings.shows(Overlay::Tree) {
            outlines::tree(&mut canvas, &trees, view, settings.tree_depth);
        }
        if settings.shows(Overlay::Splits) {
            self.splits.draw(&mut canvas, input);
        }
        if settings.shows(Overlay::Corners) {
            corners::draw(&mut canvas, input, &trees, view, cull_view);
        }
        marks::ruler(&mut canvas, view, input.marks.ruler.as_deref().unwrap_or_default());
        if let Some(buffer) = culler.occlusion_buffer().filter(|_| settings.shows(Overlay::Occluders)) {
            occluders(&mut canvas, buffer, world.extent.size);
        }
        if input.has_map() {
            map::draw(&mut canvas, input, &mut self.floor_plan, &trees, view, cull_view);
        }
        legend::of_shading(&mut canvas, input);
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
