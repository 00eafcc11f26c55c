//! What each pass draws into, and what all its draws share.

use super::Gpu;
use super::ambient_occlusion::AmbientOcclusion;
use super::cameras::{Camera, Cameras};
use super::layouts::Layouts;
use super::light_tables::LightTables;
use super::pictures::{Output, Pictures};
use super::targets::{ShadowMaps, Targets};
use crate::frame::{FramePlan, Pass, PassPlan, Shading};
use glam::UVec2;
use wgpu::{Color, CommandEncoder, LoadOp, Operations, RenderPass, RenderPassTimestampWrites, StoreOp, TextureView};

/// Behind the level wherever there is no sky.
const BACKGROUND: Color = Color { r: 0.03, g: 0.045, b: 0.09, a: 1.0 };

pub(super) struct PassResources {
    pub cameras: Cameras,
    pub lights: LightTables,
    targets: Targets,
    shadow_maps: ShadowMaps,
    ambient_occlusion: Option<AmbientOcclusion>,
    pub pictures: Option<Pictures>,
}

impl PassResources {
    pub fn new(gpu: &Gpu, layouts: &Layouts, format: wgpu::TextureFormat) -> Self {
        Self {
            cameras: Cameras::new(gpu, layouts),
            lights: LightTables::new(gpu, layouts),
            targets: Targets::new(gpu, UVec2::ONE, 1, format),
            shadow_maps: ShadowMaps::new(gpu, 0),
            ambient_occlusion: None,
            pictures: None,
        }
    }

    /// Allocates whatever does not fit the plan. Its scale makes no difference.
    pub fn fit(
        &mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        format: wgpu::TextureFormat,
        plan: &FramePlan,
        with_pictures: bool,
    ) {
        let (size, effects) = (plan.full_view.size(), plan.style.effects);
        if (self.targets.size, self.targets.samples) != (size, effects.samples()) {
            self.targets = Targets::new(gpu, size, effects.samples(), format);
        }
        let kept = self.ambient_occlusion.take().filter(|textures| textures.size == size);
        self.ambient_occlusion =
            effects.ambient_occlusion.then(|| kept.unwrap_or_else(|| AmbientOcclusion::new(gpu, layouts, size)));
        if self.shadow_maps.slots != plan.shadow_slots {
            self.shadow_maps = ShadowMaps::new(gpu, plan.shadow_slots);
        }
        let kept = self.pictures.take().filter(|pictures| pictures.size == size);
        self.pictures = kept.or_else(|| with_pictures.then(|| Pictures::new(gpu, layouts, size, format)));
    }

    pub fn pictures(&self) -> &Pictures {
        self.pictures.as_ref().expect("they are made for a window, and for a plan that is enlarged")
    }

    pub fn lighting_group(&self, gpu: &Gpu, layouts: &Layouts) -> wgpu::BindGroup {
        let ambient_occlusion = self.ambient_occlusion.as_ref().map(|textures| &textures.blur.output);
        self.lights.group(gpu, layouts, &self.shadow_maps.all, ambient_occlusion)
    }

    pub fn begin<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        plan: &FramePlan,
        piece: &PassPlan,
        output: &Output,
        lighting: &wgpu::BindGroup,
        stamps: Option<RenderPassTimestampWrites>,
    ) -> RenderPass<'a> {
        let ambient = || self.ambient_occlusion.as_ref().expect("it is made for a plan that has it");
        // Depth is reversed, so it is cleared to zero.
        let new_depth =
            |view| Some(depth(view, if piece.is_first { LoadOp::Clear(0.0) } else { LoadOp::Load }, StoreOp::Store));
        let new_color = |view, clear| color(view, if piece.is_first { LoadOp::Clear(clear) } else { LoadOp::Load });
        let last_store = if piece.is_last { StoreOp::Discard } else { StoreOp::Store };
        let open = move |color, depth| begin(encoder, color, depth, stamps);

        let shadow_map;
        let (mut pass, camera) = match piece.pass {
            Pass::Shadow { view, layer } => {
                shadow_map = self.shadow_maps.layer(layer);
                (open(None, new_depth(&shadow_map)), Camera::Shadow(view))
            }
            Pass::AmbientDepth => (open(None, new_depth(&ambient().depth)), Camera::FirstSample),
            Pass::AmbientGather | Pass::AmbientBlur => {
                let step = if piece.pass == Pass::AmbientGather { &ambient().gather } else { &ambient().blur };
                let mut pass = open(Some(new_color(&step.output, Color::BLACK)), None);
                pass.set_bind_group(1, &step.inputs, &[]);
                pass.set_bind_group(2, &self.lights.frame_group, &[]);
                (pass, Camera::Main)
            }
            Pass::Prepass => (open(None, new_depth(&self.targets.depth)), Camera::Main),
            Pass::Color => {
                let target = if plan.is_enlarged() { &self.pictures().scratch.output.view } else { &output.view };
                let background = if plan.style.shading == Shading::Overdraw { Color::BLACK } else { BACKGROUND };
                let mut color = new_color(self.targets.multisampled.as_ref().unwrap_or(target), background);
                if self.targets.multisampled.is_some() {
                    (color.resolve_target, color.ops.store) = (piece.is_last.then_some(target), last_store);
                }
                let mut pass = open(Some(color), Some(depth(&self.targets.depth, LoadOp::Load, last_store)));
                pass.set_bind_group(2, lighting, &[]);
                (pass, Camera::Main)
            }
            Pass::Enlarge => {
                let mut pass = open(Some(covered(output)), None);
                pass.set_bind_group(1, &self.pictures().scratch.filtered, &[]);
                (pass, Camera::Full)
            }
            Pass::OverlayDepth => (open(None, new_depth(&self.pictures().overlay_depth)), Camera::Full),
            Pass::Overlays => {
                let depth = depth(&self.pictures().overlay_depth, LoadOp::Load, last_store);
                (open(Some(color(&output.view, LoadOp::Load)), Some(depth)), Camera::Full)
            }
        };
        self.cameras.bind(&mut pass, camera);
        if matches!(camera, Camera::Main | Camera::FirstSample) {
            let size = plan.view.size();
            let rows = piece.rows.clone().unwrap_or(0..size.y);
            pass.set_viewport(0.0, 0.0, size.x as f32, size.y as f32, 0.0, 1.0);
            pass.set_scissor_rect(0, rows.start, size.x, rows.end - rows.start);
        }
        pass
    }
}

pub(super) fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    color: Option<wgpu::RenderPassColorAttachment>,
    depth: Option<wgpu::RenderPassDepthStencilAttachment>,
    timestamp_writes: Option<RenderPassTimestampWrites>,
) -> RenderPass<'a> {
    let color_attachments = &Vec::from_iter(color.map(Some));
    let descriptor = wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment: depth,
        timestamp_writes,
        ..Default::default()
    };
    encoder.begin_render_pass(&descriptor)
}

/// An output that a picture is about to be copied over, and so need not be cleared.
pub(super) fn covered(output: &Output) -> wgpu::RenderPassColorAttachment<'_> {
    // SAFETY: both pipelines of enlarge.wgsl write every channel of every pixel, with no blending or scissor.
    color(&output.copy_view, LoadOp::DontCare(unsafe { wgpu::LoadOpDontCare::enabled() }))
}

fn color(view: &TextureView, load: LoadOp<Color>) -> wgpu::RenderPassColorAttachment<'_> {
    wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: Operations { load, store: StoreOp::Store },
    }
}

fn depth(view: &TextureView, load: LoadOp<f32>, store: StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(Operations { load, store }), stencil_ops: None }
}
