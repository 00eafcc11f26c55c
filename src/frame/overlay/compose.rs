//! Which overlays a frame has, in the order in which they cover each other.

use super::canvas::{Canvas, OverlayGeometry};
use super::map::FloorPlan;
use super::trees::Trees;
use super::{legend, map, outlines};
use crate::camera::View;
use crate::frame::culling::Layer;
use crate::frame::{FrameInput, Overlay, Shading};
use crate::lod::Cut;
use crate::visibility::lights::Lamp;
use crate::visibility::occlusion::OcclusionBuffer;
use glam::{IVec2, Vec2};

#[derive(Default)]
pub(in crate::frame) struct Overlays {
    floor_plan: FloorPlan,
}

impl Overlays {
    pub fn draw(
        &mut self,
        input: &FrameInput,
        layers: &[Layer],
        cut: Option<&Cut>,
        lamps: &[Lamp],
        [view, cull_view]: &[View; 2],
    ) -> OverlayGeometry {
        let FrameInput { world, settings, .. } = *input;
        let (forest, culler) = (layers[0].scene.forest, layers[0].culler);
        let trees = Trees::new(layers, cut);
        let mut canvas = Canvas::new(input.viewpoint.size);
        if let Some(pick) = input.picked.filter(|pick| pick.tree == settings.tree) {
            outlines::pick(&mut canvas, forest, pick);
        }
        if settings.shows(Overlay::Frustum) {
            outlines::frustum(&mut canvas, cull_view, world.extent.size / 2.0);
        }
        if settings.shows(Overlay::Lights) {
            outlines::lamps(&mut canvas, lamps, view);
        }
        if settings.shows(Overlay::Tree) {
            outlines::tree(&mut canvas, &trees, view, settings.tree_depth);
        }
        if let Some(buffer) = culler.occlusion_buffer().filter(|_| settings.shows(Overlay::Occluders)) {
            occluders(&mut canvas, buffer, world.extent.size);
        }
        if settings.shows(Overlay::Map) || settings.shows(Overlay::Budget) {
            map::draw(&mut canvas, input, &mut self.floor_plan, &trees, view, cull_view);
        }
        if settings.shading == Shading::LightCount {
            legend::light_count(&mut canvas, input.light_budget());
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
