//! The one frame function, which the window, `render`, `bench` and the tests all call.

use super::ambient_occlusion::AmbientOcclusion;
use super::cameras::{Camera, Cameras};
use super::layouts::Layouts;
use super::light_tables::LightTables;
use super::materials::Materials;
use super::mesh::Mesh;
use super::overlay::{FloorPlan, Overlays};
use super::passes::{Recorder, SortedTriangles};
use super::pipelines::{Pipelines, Style};
use super::targets::{DEPTH_FORMAT, ShadowMaps, Targets, depth_attachment};
use super::timer::Timer;
use super::{Gpu, GpuError, Shaders};
use crate::level::{Progress, Stage};
use crate::tree::TreeKind;
use crate::visibility::Scene;
use crate::world::{FrameReport, Lighting, Payload, Pick, Planner, Settings, Shading, Shot, World};
use glam::UVec2;
use std::time::Instant;
use wgpu::{CommandEncoder, LoadOp, RenderPassDescriptor, StoreOp};

/// Behind the level wherever there is no sky.
const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.03, g: 0.045, b: 0.09, a: 1.0 };

/// A level on the device, with all that belongs to it.
pub struct Drawable {
    pub world: World,
    pub lighting: Lighting,
    pub plan: Planner,
    /// What to highlight.
    pub picked: Option<Pick>,
    pub(super) mesh: Mesh,
    pub(super) materials: Materials,
    pub(super) floor_plan: FloorPlan,
}

impl Drawable {
    pub fn upload(
        gpu: &Gpu,
        mut world: World,
        lighting: Lighting,
        payload: Payload,
        progress: Progress,
    ) -> Result<Self, GpuError> {
        let materials = gpu.attempt(|| Materials::upload(gpu, &world.groups, payload.textures, progress))??;
        progress(Stage::Upload, 0.5);
        let mesh =
            gpu.attempt(|| Mesh::upload(gpu, world.forest(TreeKind::Abt), &world.positions, payload.attributes))??;
        if let count @ 1.. = materials.scaled_down {
            let limit = gpu.limits.max_texture_dimension_2d;
            world
                .warnings
                .push(format!("{count} images were scaled down to this device's limit of {limit} pixels a side"));
        }
        Ok(Self {
            world,
            lighting,
            plan: Planner::new(gpu.processor()),
            picked: None,
            mesh,
            materials,
            floor_plan: FloorPlan::default(),
        })
    }

    /// How many parts the device's limit on a buffer made of the level.
    pub fn pages(&self) -> usize {
        self.mesh.pages.len()
    }
}

pub struct Renderer {
    pub gpu: Gpu,
    /// The pixels at the right that a panel covers, and that the map keeps clear of.
    pub covered_width: f32,
    pub(super) format: wgpu::TextureFormat,
    can_multisample: bool,
    layouts: Layouts,
    pipelines: Pipelines,
    cameras: Cameras,
    lights: LightTables,
    sorted: SortedTriangles,
    overlays: Overlays,
    targets: Targets,
    shadow_maps: ShadowMaps,
    occlusion: Option<AmbientOcclusion>,
    timer: Option<Timer>,
}

impl Renderer {
    /// A renderer for targets of an sRGB `format`.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let layouts = Layouts::new(&gpu.device);
        let has_four_samples = |format| gpu.adapter.get_texture_format_features(format).flags.sample_count_supported(4);
        Self {
            gpu: gpu.clone(),
            covered_width: 0.0,
            format,
            can_multisample: has_four_samples(format) && has_four_samples(DEPTH_FORMAT),
            pipelines: Pipelines::new(gpu, format, Shaders::embedded()),
            cameras: Cameras::new(gpu, &layouts),
            lights: LightTables::new(gpu, &layouts),
            sorted: SortedTriangles::new(gpu),
            overlays: Overlays::new(gpu),
            targets: Targets::new(gpu, UVec2::ONE, 1, format),
            shadow_maps: ShadowMaps::new(gpu, 0),
            occlusion: None,
            timer: None,
            layouts,
        }
    }

    /// The parts of `high` that this device cannot do, and so are off.
    pub fn notes(&self) -> Vec<&'static str> {
        Vec::from_iter((!self.can_multisample).then_some("this device has no 4× MSAA, so it is off"))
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
    pub(super) fn prepare(&mut self, level: &mut Drawable, settings: &Settings, size: UVec2) -> Result<(), GpuError> {
        let (gpu, world) = (&self.gpu, &level.world);
        let samples = if settings.is_detailed() && self.can_multisample { 4 } else { 1 };
        if (self.targets.size, self.targets.samples) != (size, samples) {
            self.targets = Targets::new(gpu, size, samples, self.format);
        }
        let kept = self.occlusion.take().filter(|occlusion| occlusion.size == size);
        self.occlusion =
            settings.is_detailed().then(|| kept.unwrap_or_else(|| AmbientOcclusion::new(gpu, &self.layouts, size)));
        level.mesh.prepare(
            gpu,
            world.forest(settings.tree),
            &world.positions,
            settings.shading == Shading::Wireframe,
        )?;
        level.materials.prepare(gpu, &self.layouts, &world.groups, settings);
        level.plan.prepare(world, settings.tree);
        gpu.check()
    }

    /// Culls and draws one frame into `target`, and submits it.
    pub fn frame(
        &mut self,
        level: &mut Drawable,
        settings: &Settings,
        shot: &Shot,
        target: &wgpu::TextureView,
    ) -> Result<FrameReport, GpuError> {
        self.prepare(level, settings, shot.size)?;
        let started = Instant::now();
        let style = Style::new(settings, self.targets.samples, level.lighting.lights.len());
        let report = level.plan.plan(&level.world, &level.lighting, settings, shot, style.samples > 1);
        self.upload_plan(level, settings, shot, style);

        let scene = level.world.scene(settings.tree);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.draw_shadows(&mut encoder, level);
        self.draw_ambient_occlusion(&mut encoder, level, &scene, style);
        self.draw_prepass(&mut encoder, level, style);
        self.draw_color(&mut encoder, level, &scene, style, target);
        let commands = encoder.finish();
        let cpu_ms = started.elapsed().as_secs_f64() * 1e3;
        self.gpu.queue.submit([commands]);
        self.gpu.check().map(|()| FrameReport { cpu_ms, ..report })
    }

    fn upload_plan(&mut self, level: &mut Drawable, settings: &Settings, shot: &Shot, style: Style) {
        let (gpu, view) = (&self.gpu, level.world.camera(&shot.pose, settings, shot.size));
        if self.shadow_maps.slots != level.plan.shadows.slot_count() {
            self.shadow_maps = ShadowMaps::new(gpu, level.plan.shadows.slot_count());
        }
        self.cameras.write(gpu, &view, style.samples > 1, &level.plan.shadows.faces);
        self.lights.write(gpu, &view, &level.lighting, &level.plan, style.has_lamp_masks);
        self.sorted.write(gpu, level, level.world.forest(settings.tree));
        self.overlays.write(gpu, level, settings, shot, self.covered_width);
    }

    fn draw_shadows(&mut self, encoder: &mut CommandEncoder, level: &Drawable) {
        for (index, face) in level.plan.shadows.faces.iter().enumerate() {
            let layer = self.shadow_maps.layer(face.layer);
            let mut recorder = Recorder::new(depth_pass(encoder, &layer), &mut self.pipelines, &self.layouts, level);
            self.cameras.bind(&mut recorder.pass, Camera::Shadow(index));
            recorder.depth(&face.draws, false);
        }
    }

    fn draw_ambient_occlusion(&mut self, encoder: &mut CommandEncoder, level: &Drawable, scene: &Scene, style: Style) {
        let Some(occlusion) = &self.occlusion else { return };
        let mut recorder =
            Recorder::new(depth_pass(encoder, &occlusion.depth), &mut self.pipelines, &self.layouts, level);
        self.cameras.bind(&mut recorder.pass, Camera::FirstSample);
        recorder.depth(level.plan.opaque_draws(scene), style.is_one_sided());
        drop(recorder);

        for step in &occlusion.steps {
            let output = wgpu::RenderPassColorAttachment {
                view: &step.output,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let mut pass = encoder
                .begin_render_pass(&RenderPassDescriptor { color_attachments: &[Some(output)], ..Default::default() });
            pass.set_pipeline(self.pipelines.get(&self.layouts, step.pipeline));
            self.cameras.bind(&mut pass, Camera::Main);
            pass.set_bind_group(1, &step.inputs, &[]);
            pass.set_bind_group(2, &self.lights.frame_group, &[]);
            pass.draw(0..3, 0..1);
        }
    }

    /// It has a pass of its own, since a software adapter pays for a colour target that it does not write.
    fn draw_prepass(&mut self, encoder: &mut CommandEncoder, level: &Drawable, style: Style) {
        let pass = depth_pass(encoder, &self.targets.depth);
        let mut recorder = Recorder::new(pass, &mut self.pipelines, &self.layouts, level);
        self.cameras.bind(&mut recorder.pass, Camera::Main);
        recorder.prepass(level.plan.prepass.draws(), style);
    }

    fn draw_color(
        &mut self,
        encoder: &mut CommandEncoder,
        level: &Drawable,
        scene: &Scene,
        style: Style,
        target: &wgpu::TextureView,
    ) {
        let multisampled = self.targets.multisampled.as_ref();
        let background = if style.shading == Shading::Overdraw { wgpu::Color::BLACK } else { BACKGROUND };
        let color = wgpu::RenderPassColorAttachment {
            view: multisampled.unwrap_or(target),
            depth_slice: None,
            resolve_target: multisampled.and(Some(target)),
            ops: wgpu::Operations {
                load: LoadOp::Clear(background),
                store: multisampled.map_or(StoreOp::Store, |_| StoreOp::Discard),
            },
        };
        let pass = encoder.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(depth_attachment(&self.targets.depth, LoadOp::Load, StoreOp::Discard)),
            timestamp_writes: self.timer.as_ref().map(Timer::writes),
            ..Default::default()
        });
        let lighting = self.lights.group(
            &self.gpu,
            &self.layouts,
            &self.shadow_maps.all,
            self.occlusion.as_ref().map(AmbientOcclusion::result),
        );
        let mut recorder = Recorder::new(pass, &mut self.pipelines, &self.layouts, level);
        self.cameras.bind(&mut recorder.pass, Camera::Main);
        recorder.pass.set_bind_group(2, &lighting, &[]);

        let (plan, all_draws) = (&level.plan, level.plan.culler.list().draws());
        match style.shading {
            Shading::Lit => {
                recorder.surfaces(plan.opaque_draws(scene), style);
                if style.is_detailed {
                    recorder.sky(style);
                }
                recorder.blended(&self.sorted, style);
            }
            Shading::Leaves => recorder.leaves(scene.forest, style),
            _ => recorder.surfaces(all_draws, style),
        }
        if style.shading == Shading::Wireframe {
            recorder.edges(all_draws, style);
        }
        self.overlays.draw(&mut recorder, style.samples);
    }
}

/// Depth is reversed, so it is cleared to zero.
fn depth_pass<'a>(encoder: &'a mut CommandEncoder, depth: &wgpu::TextureView) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&RenderPassDescriptor {
        depth_stencil_attachment: Some(depth_attachment(depth, LoadOp::Clear(0.0), StoreOp::Store)),
        ..Default::default()
    })
}
