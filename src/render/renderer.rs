//! Drawing a [`FramePlan`]. The window, `render`, `bench` and the tests all come here.

use super::cameras::Camera;
use super::layouts::Layouts;
use super::passes::{self, PassResources};
use super::pipelines::{Features, Holes, Pipeline, Pipelines};
use super::recorder::{Bound, Recorder};
use super::streams::Streams;
use super::timer::Timer;
use super::{Gpu, GpuError, GpuLevel, Output, Shaders, Timed};
use crate::frame::{FramePlan, FrameReport, PassPlan, Shading, Style, milliseconds};
use std::time::Instant;

pub struct Renderer {
    pub gpu: Gpu,
    pub format: wgpu::TextureFormat,
    layouts: Layouts,
    pipelines: Pipelines,
    streams: Streams,
    resources: PassResources,
    timer: Timer,
    keeps_pictures: bool,
}

impl Renderer {
    /// A renderer for targets of an sRGB `format`.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let layouts = Layouts::new(&gpu.device);
        Self {
            gpu: gpu.clone(),
            format,
            pipelines: Pipelines::new(gpu, format, Shaders::embedded()),
            streams: Streams::new(gpu),
            resources: PassResources::new(gpu, &layouts, format),
            timer: Timer::default(),
            keeps_pictures: false,
            layouts,
        }
    }

    /// The same, with a scratch picture and a kept one once a plan has been prepared.
    pub fn for_window(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self { keeps_pictures: true, ..Self::new(gpu, format) }
    }

    /// Changes to other shaders, unless the device refuses them.
    pub fn use_shaders(&mut self, shaders: Shaders) -> Result<(), GpuError> {
        self.pipelines = self.gpu.attempt(|| self.pipelines.remade(&self.gpu, &self.layouts, shaders))?;
        Ok(())
    }

    /// Makes the pipelines that nearly every level needs, for which there is time while it is parsed.
    pub fn anticipate(&mut self, style: &Style) {
        let depth =
            Pipeline::Depth { samples: style.effects.samples(), holes: Holes::None, one_sided: style.is_one_sided() };
        for pipeline in [depth, Pipeline::Surface(*style, Features::commonest(style))] {
            self.pipelines.get(&self.layouts, pipeline);
        }
    }

    /// Frees every target, after the device has run out of memory.
    pub fn recover(&mut self) {
        self.gpu.recover();
        self.resources = PassResources::new(&self.gpu, &self.layouts, self.format);
        (self.streams, self.timer) = (Streams::new(&self.gpu), Timer::default());
    }

    pub fn pipeline_count(&self) -> usize {
        self.pipelines.count()
    }

    /// Does whatever a change of size or settings calls for, which is no part of a frame's time.
    pub fn prepare(&mut self, level: &mut GpuLevel, plan: &FramePlan) -> Result<(), GpuError> {
        let (gpu, with_edges) = (&self.gpu, plan.style.shading == Shading::Wireframe);
        self.resources.fit(gpu, &self.layouts, self.format, plan, self.keeps_pictures || plan.is_enlarged());
        level.mesh.prepare(gpu, &plan.mesh.forest, &plan.mesh.positions, with_edges)?;
        if let Some((on_gpu, mesh)) = level.simplified.as_mut().zip(plan.simplified.as_ref()) {
            on_gpu.prepare(gpu, &mesh.forest, &mesh.positions, with_edges)?;
        }
        level.materials.prepare(gpu, &self.layouts, plan.style.effects.filtering);
        gpu.check()
    }

    /// Draws the whole of a prepared plan, and submits it.
    pub fn draw(&mut self, level: &GpuLevel, plan: &FramePlan, output: &Output) -> Result<FrameReport, GpuError> {
        let started = Instant::now();
        self.upload(level, plan);
        let uploaded = milliseconds(started.elapsed());
        let recorded = self.draw_passes(level, plan, &plan.passes, output)?;
        Ok(FrameReport { cpu_ms: plan.report.cpu_ms + uploaded + recorded, ..plan.report.clone() })
    }

    /// Writes what all the passes of a prepared plan read.
    pub fn upload(&mut self, level: &GpuLevel, plan: &FramePlan) {
        self.resources.cameras.write(&self.gpu, plan);
        self.resources.lights.write(&self.gpu, plan);
        self.streams.write(&self.gpu, level, plan);
    }

    /// Submits passes of the plan that was last uploaded, and returns the milliseconds that recording them took.
    pub fn draw_passes(
        &mut self,
        level: &GpuLevel,
        plan: &FramePlan,
        passes: &[PassPlan],
        output: &Output,
    ) -> Result<f64, GpuError> {
        let started = Instant::now();
        let Self { gpu, layouts, pipelines, streams, resources, timer, .. } = self;
        let (stamps, lighting) = (timer.begin(gpu, passes, plan.detail), resources.lighting_group(gpu, layouts));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for (index, piece) in passes.iter().enumerate() {
            let writes = stamps.as_ref().and_then(|stamps| stamps.writes(passes, index));
            let pass = resources.begin(&mut encoder, plan, piece, output, &lighting, writes);
            Recorder { pass, pipelines, layouts, streams, level, plan, bound: Bound::default() }.record(piece);
        }
        stamps.iter().for_each(|stamps| stamps.resolve(&mut encoder));
        let commands = encoder.finish();
        let recorded = milliseconds(started.elapsed());
        gpu.queue.submit([commands]);
        stamps.into_iter().for_each(|stamps| timer.end(stamps));
        gpu.check().map(|()| recorded)
    }

    /// The device's times for what it has finished since the last call. It does not wait.
    pub fn take_times(&mut self) -> Vec<Timed> {
        self.timer.take(&self.gpu)
    }

    pub fn picture_size(&self) -> Option<glam::UVec2> {
        self.resources.pictures.as_ref().map(|pictures| pictures.size)
    }

    /// Where the pieces of a picture are drawn while another is kept.
    pub fn scratch_picture(&self) -> Output {
        self.resources.pictures().scratch.output.clone()
    }

    pub fn kept_picture(&self) -> Output {
        self.resources.pictures().kept.output.clone()
    }

    /// Makes the scratch picture the kept one.
    pub fn keep_scratch_picture(&mut self) {
        if let Some(pictures) = &mut self.resources.pictures {
            std::mem::swap(&mut pictures.scratch, &mut pictures.kept);
        }
    }

    /// Copies the kept picture to an output of its size.
    pub fn show_kept_picture(&mut self, output: &Output) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = passes::begin(&mut encoder, Some(passes::covered(output)), None, None);
        pass.set_pipeline(self.pipelines.get(&self.layouts, Pipeline::Copy));
        self.resources.cameras.bind(&mut pass, Camera::Full);
        pass.set_bind_group(1, &self.resources.pictures().kept.unfiltered, &[]);
        pass.draw(0..6, 0..1);
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
    }
}
