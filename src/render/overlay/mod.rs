//! Debug overlays. All are made on the CPU, of lines in the level and flat shapes on the screen.

mod canvas;
mod legend;
mod map;
mod outlines;

pub(super) use canvas::OverlayVertex;
pub(super) use map::FloorPlan;

use super::gpu::StreamBuffer;
use super::passes::Recorder;
use super::pipelines::Pipeline;
use super::{Drawable, Gpu};
use crate::visibility::occlusion::OcclusionBuffer;
use crate::world::{Overlay, Settings, Shading, Shot};
use canvas::Canvas;
use glam::{IVec2, Vec2};

pub(super) struct Overlays {
    canvas: Canvas,
    lines: StreamBuffer,
    shapes: StreamBuffer,
}

impl Overlays {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer = || StreamBuffer::new(gpu, wgpu::BufferUsages::VERTEX);
        Self { canvas: Canvas::default(), lines: buffer(), shapes: buffer() }
    }

    pub fn write(&mut self, gpu: &Gpu, level: &mut Drawable, settings: &Settings, shot: &Shot, covered_width: f32) {
        let Drawable { world, plan, floor_plan, .. } = level;
        let (canvas, forest) = (&mut self.canvas, world.forest(settings.tree));
        let view = world.camera(&shot.pose, settings, shot.size);
        let cull_view = world.camera(&shot.cull_from.unwrap_or(shot.pose), settings, shot.size);
        canvas.clear(shot.size, covered_width);

        if let Some(pick) = level.picked.as_ref().filter(|pick| pick.tree == settings.tree) {
            outlines::pick(canvas, forest, pick);
        }
        if settings.shows(Overlay::Frustum) {
            outlines::frustum(canvas, &cull_view, world.extent.size / 2.0);
        }
        if settings.shows(Overlay::Lights) {
            outlines::lamps(canvas, &plan.lamps, &view);
        }
        if settings.shows(Overlay::Tree) {
            outlines::tree(canvas, forest, &plan.culler, &view, settings.tree_depth);
        }
        if let Some(buffer) = plan.culler.occlusion_buffer().filter(|_| settings.shows(Overlay::Occluders)) {
            occluders(canvas, buffer, world.extent.size);
        }
        if settings.shows(Overlay::Map) {
            map::draw(canvas, world, floor_plan, forest, &plan.culler, &view, &cull_view);
        }
        if settings.shading == Shading::LightCount {
            legend::draw(canvas);
        }
        self.lines.write(gpu, bytemuck::cast_slice(&canvas.lines));
        self.shapes.write(gpu, bytemuck::cast_slice(&canvas.shapes));
    }

    pub fn draw(&self, recorder: &mut Recorder, samples: u32) {
        let mut draw = |pipeline, buffer: &StreamBuffer, vertices: usize| {
            if vertices > 0 {
                recorder.use_pipeline(pipeline);
                recorder.pass.set_vertex_buffer(0, buffer.buffer.slice(..));
                recorder.pass.draw(0..vertices as u32, 0..1);
            }
        };
        draw(Pipeline::Lines { samples, hidden: true }, &self.lines, self.canvas.lines.len());
        draw(Pipeline::Lines { samples, hidden: false }, &self.lines, self.canvas.lines.len());
        draw(Pipeline::Flat { samples }, &self.shapes, self.canvas.shapes.len());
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
