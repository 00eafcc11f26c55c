//! Drawing a [`FramePlan`]. The window, `render`, `bench` and the tests all come here.

use super::bindings::{Cameras, Layouts, LightTables, PassCamera};
use super::gpu::{Gpu, GpuError};
use super::level::GpuLevel;
use super::passes::{self, PassSetup};
use super::pipelines::{DepthHoles, MaterialFeatures, Pipeline, Pipelines};
use super::recorder::{BoundState, Recorder, StreamBuffers, pipeline_for};
use super::shaders::Shaders;
use super::targets::{Output, Targets};
use super::timer::{SubmissionTimes, Timer};
use crate::frame::{FramePlan, FrameReport, PassPlan, PassTimes, SliceSize, Slicer, Style, milliseconds};
use crate::level::limits::has_room;
use crate::platform::Instant;

pub struct Renderer {
    pub gpu: Gpu,
    pub format: wgpu::TextureFormat,
    layouts: Layouts,
    pipelines: Pipelines,
    streams: StreamBuffers,
    cameras: Cameras,
    lights: LightTables,
    targets: Targets,
    timer: Timer,
    keeps_pictures: bool,
}

impl Renderer {
    /// Allocates whatever a change of size or settings calls for. In most frames that is nothing.
    pub fn prepare(&mut self, level: &mut GpuLevel, plan: &FramePlan) -> Result<(), GpuError> {
        self.targets.fit(&self.gpu, &self.layouts, plan, self.keeps_pictures || plan.is_enlarged());
        level.prepare(&self.gpu, &self.layouts, plan)?;
        // A software adapter compiles shaders in this process as it draws, and aborts if that finds no memory. Each
        // thread that it wakes may first reserve a heap of 64 MB.
        if self.gpu.profile.is_software && !has_room(224 << 20) {
            return Err(GpuError::OutOfMemory);
        }
        self.gpu.check()
    }

    /// Draws the whole of a prepared plan.
    pub fn draw(&mut self, level: &GpuLevel, plan: &FramePlan, output: &Output) -> Result<FrameReport, GpuError> {
        let started = Instant::now();
        self.upload(level, plan);
        let report =
            FrameReport { cpu_ms: plan.report.cpu_ms + milliseconds(started.elapsed()), ..plan.report.clone() };
        if plan.is_heavy(&self.gpu.profile) {
            return self.draw_heavy(level, plan, output, report);
        }
        Ok(FrameReport { cpu_ms: report.cpu_ms + self.draw_passes(level, plan, &plan.passes, output)?, ..report })
    }

    /// Waits for each slice of a frame that is too much for one submission.
    fn draw_heavy(
        &mut self,
        level: &GpuLevel,
        plan: &FramePlan,
        output: &Output,
        mut report: FrameReport,
    ) -> Result<FrameReport, GpuError> {
        let mut slices =
            Slicer::new(SliceSize { samples: u64::MAX, triangles: self.gpu.profile.most_placed_triangles() });
        let mut passes = Some(PassTimes::new());
        while let Some(slice) = slices.next(plan) {
            report.cpu_ms += self.draw_passes(level, plan, &[slice], output)?;
            self.gpu.finish()?;
            self.add_times_to(&mut passes);
        }
        Ok(report.with_passes(passes))
    }

    /// Writes what all the passes of a prepared plan read: its cameras, its lights, and its own geometry.
    pub fn upload(&mut self, level: &GpuLevel, plan: &FramePlan) {
        self.cameras.write(&self.gpu, plan);
        self.lights.write(&self.gpu, plan);
        self.streams.write(&self.gpu, level, plan);
    }

    /// Records and submits passes of the plan that was last uploaded. Returns the milliseconds that recording took.
    pub fn draw_passes(
        &mut self,
        level: &GpuLevel,
        plan: &FramePlan,
        passes: &[PassPlan],
        output: &Output,
    ) -> Result<f64, GpuError> {
        let started = Instant::now();
        let Self { gpu, layouts, pipelines, streams, cameras, lights, targets, timer, .. } = self;
        let ambient_occlusion = targets.ambient_occlusion.as_ref().map(|textures| &textures.blur.output);
        let shadow_maps = [&targets.shadow_faces.all, &targets.cascades.all];
        let lighting_group = lights.group(gpu, layouts, shadow_maps, ambient_occlusion);
        let setup = PassSetup { plan, output, targets, cameras, frame_group: &lights.frame_group, lighting_group };

        let timestamps = timer.begin(gpu, passes, plan.detail);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for (index, planned) in passes.iter().enumerate() {
            let writes = timestamps.as_ref().and_then(|timestamps| timestamps.writes(passes, index));
            let pass = setup.begin(&mut encoder, planned, writes);
            Recorder { pass, pipelines, layouts, streams, level, plan, bound: BoundState::default() }.record(planned);
        }
        timestamps.iter().for_each(|timestamps| timestamps.resolve(&mut encoder));
        let (commands, cpu_ms) = (encoder.finish(), milliseconds(started.elapsed()));
        gpu.queue.submit([commands]);
        timestamps.into_iter().for_each(|timestamps| timer.end(timestamps));
        gpu.check().map(|()| cpu_ms)
    }

    /// A renderer for targets of an sRGB `format`.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let layouts = Layouts::new(&gpu.device);
        Self {
            gpu: gpu.clone(),
            format,
            pipelines: Pipelines::new(gpu, format, Shaders::default()),
            streams: StreamBuffers::new(gpu),
            cameras: Cameras::new(gpu, &layouts),
            lights: LightTables::new(gpu, &layouts),
            targets: Targets::new(gpu, format),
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
    pub fn make_common_pipelines(&mut self, style: &Style) {
        let depth = Pipeline::Depth {
            samples: style.effects.samples(),
            holes: DepthHoles::None,
            one_sided: style.is_one_sided(),
        };
        let surfaces = MaterialFeatures::commonest(style).map(|features| Pipeline::Surface(*style, features));
        for pipeline in [depth].into_iter().chain(surfaces) {
            self.pipelines.get(&self.layouts, pipeline.into());
        }
    }

    /// Makes the pipelines of some passes all at once, where drawing would make them one after another.
    pub fn make_pipelines(&mut self, level: &GpuLevel, style: &Style, passes: &[PassPlan]) {
        let keys =
            passes.iter().flat_map(|all| all.calls.iter().map(|call| pipeline_for(call, all.pass, style, level)));
        self.pipelines.make_ahead(&self.layouts, keys);
    }

    /// Frees every target, after the device has run out of memory.
    pub fn recover(&mut self) {
        self.gpu.recover();
        (self.targets, self.lights) =
            (Targets::new(&self.gpu, self.format), LightTables::new(&self.gpu, &self.layouts));
        (self.streams, self.timer) = (StreamBuffers::new(&self.gpu), Timer::default());
    }

    pub fn pipeline_count(&self) -> usize {
        self.pipelines.made.len()
    }

    /// The device's times for what it has finished since the last call. It does not wait.
    pub fn take_times(&mut self) -> Vec<SubmissionTimes> {
        self.timer.take(&self.gpu)
    }

    /// Adds those of a finished slice. Once one slice has none, the sum is unknown.
    pub(super) fn add_times_to(&mut self, sum: &mut Option<PassTimes>) {
        let times = self.take_times().pop().and_then(|timed| timed.passes);
        *sum = sum.take().zip(times).map(|(mut sum, times)| {
            times.into_iter().for_each(|(kind, time)| *sum.entry(kind).or_default() += time);
            sum
        });
    }

    pub fn picture_size(&self) -> Option<glam::UVec2> {
        self.targets.pictures.as_ref().map(|pictures| pictures.size)
    }

    /// Where the slices of a picture are drawn while another is kept.
    pub fn scratch_picture(&self) -> Output {
        self.targets.pictures().scratch.output.clone()
    }

    pub fn kept_picture(&self) -> Output {
        self.targets.pictures().kept.output.clone()
    }

    /// Makes the scratch picture the kept one.
    pub fn keep_scratch_picture(&mut self) {
        if let Some(pictures) = &mut self.targets.pictures {
            std::mem::swap(&mut pictures.scratch, &mut pictures.kept);
        }
    }

    /// Copies the kept picture to an output of its size.
    pub fn show_kept_picture(&mut self, output: &Output) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = passes::begin_pass(&mut encoder, Some(passes::covered(output)), None, None);
        pass.set_pipeline(self.pipelines.get(&self.layouts, Pipeline::Copy.into()));
        self.cameras.bind(&mut pass, PassCamera::Full);
        pass.set_bind_group(1, &self.targets.pictures().kept.unfiltered, &[]);
        pass.draw(0..6, 0..1);
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
    }
}
