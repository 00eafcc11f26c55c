//! Drawing a [`FramePlan`]. The window, `render`, `bench` and the tests all come here.

use super::ambient_occlusion::AmbientOcclusion;
use super::cameras::{Camera, Cameras};
use super::layouts::Layouts;
use super::light_tables::LightTables;
use super::pipelines::Pipelines;
use super::recorder::{Bound, Recorder};
use super::streams::Streams;
use super::targets::{ShadowMaps, Targets, depth_attachment};
use super::timer::Timer;
use super::{Gpu, GpuError, GpuLevel, Shaders};
use crate::frame::{FramePlan, FrameReport, Pass, Shading, milliseconds};
use glam::UVec2;
use std::time::Instant;
use wgpu::{CommandEncoder, LoadOp, RenderPass, RenderPassDescriptor, StoreOp, TextureView};

/// Behind the level wherever there is no sky.
const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.03, g: 0.045, b: 0.09, a: 1.0 };

pub struct Renderer {
    pub gpu: Gpu,
    pub(super) format: wgpu::TextureFormat,
    layouts: Layouts,
    pipelines: Pipelines,
    cameras: Cameras,
    lights: LightTables,
    streams: Streams,
    targets: Targets,
    shadow_maps: ShadowMaps,
    ambient_occlusion: Option<AmbientOcclusion>,
    timer: Option<Timer>,
}

impl Renderer {
    /// A renderer for targets of an sRGB `format`.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let layouts = Layouts::new(&gpu.device);
        Self {
            gpu: gpu.clone(),
            format,
            pipelines: Pipelines::new(gpu, format, Shaders::embedded()),
            cameras: Cameras::new(gpu, &layouts),
            lights: LightTables::new(gpu, &layouts),
            streams: Streams::new(gpu),
            targets: Targets::new(gpu, UVec2::ONE, 1, format),
            shadow_maps: ShadowMaps::new(gpu, 0),
            ambient_occlusion: None,
            timer: None,
            layouts,
        }
    }

    /// Changes to other shaders, unless the device refuses them.
    pub fn use_shaders(&mut self, shaders: Shaders) -> Result<(), GpuError> {
        self.pipelines = self.gpu.attempt(|| self.pipelines.remade(&self.gpu, &self.layouts, shaders))?;
        Ok(())
    }

    /// Times each colour pass on the device from now on, if it can.
    pub fn start_timing(&mut self) {
        self.timer = Timer::new(&self.gpu);
    }

    pub(super) fn gpu_milliseconds(&self) -> Result<Option<f64>, GpuError> {
        self.timer.as_ref().map(|timer| timer.read(&self.gpu)).transpose()
    }

    /// Does whatever a change of size or settings calls for, which is no part of a frame's time.
    pub fn prepare(&mut self, level: &mut GpuLevel, plan: &FramePlan) -> Result<(), GpuError> {
        let (gpu, size, effects) = (&self.gpu, plan.view.size(), plan.style.effects);
        if (self.targets.size, self.targets.samples) != (size, effects.samples()) {
            self.targets = Targets::new(gpu, size, effects.samples(), self.format);
        }
        let kept = self.ambient_occlusion.take().filter(|textures| textures.size == size);
        self.ambient_occlusion =
            effects.ambient_occlusion.then(|| kept.unwrap_or_else(|| AmbientOcclusion::new(gpu, &self.layouts, size)));
        if self.shadow_maps.slots != plan.shadow_slots {
            self.shadow_maps = ShadowMaps::new(gpu, plan.shadow_slots);
        }
        level.mesh.prepare(gpu, &plan.mesh.forest, &plan.mesh.positions, plan.style.shading == Shading::Wireframe)?;
        level.materials.prepare(gpu, &self.layouts, effects.filtering);
        gpu.check()
    }

    /// Draws a prepared plan into `target`, and submits it.
    pub fn draw(&mut self, level: &GpuLevel, plan: &FramePlan, target: &TextureView) -> Result<FrameReport, GpuError> {
        let started = Instant::now();
        self.cameras.write(&self.gpu, plan);
        self.lights.write(&self.gpu, plan);
        self.streams.write(&self.gpu, &level.mesh, plan);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for pass_plan in &plan.passes {
            let pass = self.begin_pass(&mut encoder, plan, pass_plan.pass, target);
            let Self { pipelines, layouts, streams, .. } = self;
            Recorder { pass, pipelines, layouts, streams, level, plan, bound: Bound::default() }.record(pass_plan);
        }
        let commands = encoder.finish();
        let cpu_ms = plan.report.cpu_ms + milliseconds(started.elapsed());
        self.gpu.queue.submit([commands]);
        self.gpu.check().map(|()| FrameReport { cpu_ms, ..plan.report.clone() })
    }

    /// Opens a pass on its targets, with all bound that its draws share.
    fn begin_pass<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        plan: &FramePlan,
        pass: Pass,
        target: &TextureView,
    ) -> RenderPass<'a> {
        let ambient = || self.ambient_occlusion.as_ref().expect("it is prepared for a plan that has it");
        let (mut begun, camera) = match pass {
            Pass::Shadow { view, layer } => (depth_pass(encoder, &self.shadow_maps.layer(layer)), Camera::Shadow(view)),
            Pass::AmbientDepth => (depth_pass(encoder, &ambient().depth), Camera::FirstSample),
            Pass::AmbientGather | Pass::AmbientBlur => {
                let step = if pass == Pass::AmbientGather { &ambient().gather } else { &ambient().blur };
                let output = wgpu::RenderPassColorAttachment {
                    view: &step.output,
                    depth_slice: None,
                    resolve_target: None,
                    ops: Default::default(),
                };
                let mut begun = encoder.begin_render_pass(&RenderPassDescriptor {
                    color_attachments: &[Some(output)],
                    ..Default::default()
                });
                begun.set_bind_group(1, &step.inputs, &[]);
                begun.set_bind_group(2, &self.lights.frame_group, &[]);
                (begun, Camera::Main)
            }
            Pass::Prepass => (depth_pass(encoder, &self.targets.depth), Camera::Main),
            Pass::Color => (self.color_pass(encoder, plan, target), Camera::Main),
        };
        self.cameras.bind(&mut begun, camera);
        begun
    }

    fn color_pass<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        plan: &FramePlan,
        target: &TextureView,
    ) -> RenderPass<'a> {
        let multisampled = self.targets.multisampled.as_ref();
        let background = if plan.style.shading == Shading::Overdraw { wgpu::Color::BLACK } else { BACKGROUND };
        let color = wgpu::RenderPassColorAttachment {
            view: multisampled.unwrap_or(target),
            depth_slice: None,
            resolve_target: multisampled.and(Some(target)),
            ops: wgpu::Operations {
                load: LoadOp::Clear(background),
                store: multisampled.map_or(StoreOp::Store, |_| StoreOp::Discard),
            },
        };
        let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(depth_attachment(&self.targets.depth, LoadOp::Load, StoreOp::Discard)),
            timestamp_writes: self.timer.as_ref().map(Timer::writes),
            ..Default::default()
        });
        let ambient_occlusion = self.ambient_occlusion.as_ref().map(|textures| &textures.blur.output);
        pass.set_bind_group(
            2,
            &self.lights.group(&self.gpu, &self.layouts, &self.shadow_maps.all, ambient_occlusion),
            &[],
        );
        pass
    }
}

/// Depth is reversed, so it is cleared to zero.
fn depth_pass<'a>(encoder: &'a mut CommandEncoder, depth: &TextureView) -> RenderPass<'a> {
    encoder.begin_render_pass(&RenderPassDescriptor {
        depth_stencil_attachment: Some(depth_attachment(depth, LoadOp::Clear(0.0), StoreOp::Store)),
        ..Default::default()
    })
}
