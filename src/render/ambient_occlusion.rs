//! The textures of ambient occlusion: depth, a noisy estimate, and that estimate blurred.

use super::Gpu;
use super::layouts::Layouts;
use super::pipelines::Pipeline;
use super::targets::{DEPTH_FORMAT, plain, view};
use glam::UVec2;
use wgpu::{BindingResource::TextureView, TextureFormat, TextureUsages};

pub(super) struct AmbientOcclusion {
    pub size: UVec2,
    pub depth: wgpu::TextureView,
    pub steps: [FilterStep; 2],
}

pub(super) struct FilterStep {
    pub pipeline: Pipeline,
    pub inputs: wgpu::BindGroup,
    pub output: wgpu::TextureView,
}

impl AmbientOcclusion {
    pub fn new(gpu: &Gpu, layouts: &Layouts, size: UVec2) -> Self {
        let target = |format| {
            view(
                gpu,
                &plain(
                    "ambient occlusion",
                    size,
                    format,
                    TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
                ),
            )
        };
        let (depth, noisy, blurred) =
            (target(DEPTH_FORMAT), target(TextureFormat::R8Unorm), target(TextureFormat::R8Unorm));
        let step = |pipeline, input: &wgpu::TextureView, output: &wgpu::TextureView| FilterStep {
            pipeline,
            inputs: gpu.bind(&layouts.filter, [TextureView(&depth), TextureView(input)]),
            output: output.clone(),
        };
        Self {
            size,
            steps: [step(Pipeline::GatherOcclusion, &blurred, &noisy), step(Pipeline::BlurOcclusion, &noisy, &blurred)],
            depth,
        }
    }

    pub fn result(&self) -> &wgpu::TextureView {
        &self.steps[1].output
    }
}
