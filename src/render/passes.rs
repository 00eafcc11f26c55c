//! What each pass draws into, and what all its draws share.

use super::bindings::{Cameras, PassCamera};
use super::targets::{Output, Targets};
use crate::frame::{FramePlan, Pass, PassPlan, Shading};
use wgpu::{Color, CommandEncoder, LoadOp, Operations, RenderPass, RenderPassTimestampWrites, StoreOp, TextureView};

/// Behind the level wherever there is no sky.
const BACKGROUND: Color = Color { r: 0.03, g: 0.045, b: 0.09, a: 1.0 };

/// What the passes of one submission share.
pub(super) struct PassSetup<'a> {
    pub plan: &'a FramePlan,
    pub output: &'a Output,
    pub targets: &'a Targets,
    pub cameras: &'a Cameras,
    /// The frame's constants alone, and with everything about its lights.
    pub frame_group: &'a wgpu::BindGroup,
    pub lighting_group: wgpu::BindGroup,
}

impl PassSetup<'_> {
    /// Opens a pass, or a slice of one, with its targets and its camera.
    pub fn begin<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        slice: &PassPlan,
        timestamps: Option<RenderPassTimestampWrites>,
    ) -> RenderPass<'a> {
        let Self { plan, output, targets, .. } = *self;
        let ambient = || targets.ambient_occlusion.as_ref().expect("it is made for a plan that has it");
        // Depth is reversed, so it is cleared to zero.
        let new_depth =
            |view| Some(depth(view, if slice.is_first { LoadOp::Clear(0.0) } else { LoadOp::Load }, StoreOp::Store));
        let new_color =
            |view, clear| color_target(view, if slice.is_first { LoadOp::Clear(clear) } else { LoadOp::Load });
        let last_store = if slice.is_last { StoreOp::Discard } else { StoreOp::Store };
        let open = move |color, depth| begin_pass(encoder, color, depth, timestamps);

        let shadow_map;
        let (mut pass, camera) = match slice.pass {
            Pass::Shadow { view, layer } => {
                shadow_map = targets.shadow_layer(layer);
                (open(None, new_depth(&shadow_map)), PassCamera::Shadow(view))
            }
            Pass::AmbientDepth => (open(None, new_depth(&ambient().depth)), PassCamera::FirstSample),
            Pass::AmbientGather | Pass::AmbientBlur => {
                let step = if slice.pass == Pass::AmbientGather { &ambient().gather } else { &ambient().blur };
                let mut pass = open(Some(new_color(&step.output, Color::BLACK)), None);
                pass.set_bind_group(1, &step.inputs, &[]);
                pass.set_bind_group(2, self.frame_group, &[]);
                (pass, PassCamera::Main)
            }
            Pass::Prepass => (open(None, new_depth(&targets.depth)), PassCamera::Main),
            Pass::Color => {
                let target = if plan.is_enlarged() { &targets.pictures().scratch.output.view } else { &output.view };
                let background = if plan.style.shading == Shading::Overdraw { Color::BLACK } else { BACKGROUND };
                let mut color = new_color(targets.multisampled.as_ref().unwrap_or(target), background);
                if targets.multisampled.is_some() {
                    (color.resolve_target, color.ops.store) = (slice.is_last.then_some(target), last_store);
                }
                let mut pass = open(Some(color), Some(depth(&targets.depth, LoadOp::Load, last_store)));
                pass.set_bind_group(2, &self.lighting_group, &[]);
                (pass, PassCamera::Main)
            }
            Pass::Enlarge => {
                let mut pass = open(Some(covered(output)), None);
                pass.set_bind_group(1, &targets.pictures().scratch.filtered, &[]);
                (pass, PassCamera::Full)
            }
            Pass::OverlayDepth => (open(None, new_depth(&targets.pictures().overlay_depth)), PassCamera::Full),
            Pass::Overlays => {
                let depth = depth(&targets.pictures().overlay_depth, LoadOp::Load, last_store);
                (open(Some(color_target(&output.view, LoadOp::Load)), Some(depth)), PassCamera::Full)
            }
        };
        self.cameras.bind(&mut pass, camera);
        if matches!(camera, PassCamera::Main | PassCamera::FirstSample) {
            let size = plan.views.drawn.size();
            let rows = slice.rows.clone().unwrap_or(0..size.y);
            pass.set_viewport(0.0, 0.0, size.x as f32, size.y as f32, 0.0, 1.0);
            pass.set_scissor_rect(0, rows.start, size.x, rows.end - rows.start);
        }
        pass
    }
}

pub fn begin_pass<'a>(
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
    color_target(&output.copy_view, LoadOp::DontCare(unsafe { wgpu::LoadOpDontCare::enabled() }))
}

pub fn color_target(view: &TextureView, load: LoadOp<Color>) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = Operations { load, store: StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

fn depth(view: &TextureView, load: LoadOp<f32>, store: StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(Operations { load, store }), stencil_ops: None }
}
