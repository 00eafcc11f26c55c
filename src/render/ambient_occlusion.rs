//! The textures of ambient occlusion: depth, a noisy estimate, and that estimate blurred.

use super::Gpu;
use super::gpu::DEPTH_FORMAT;
use super::layouts::Layouts;
use super::targets::{plain, view};
use glam::UVec2;
use wgpu::{BindingResource::TextureView, TextureFormat, TextureUsages};

pub(super) struct AmbientOcclusion {
    pub size: UVec2,
    pub depth: wgpu::TextureView,
    pub gather: FilterStep,
    pub blur: FilterStep,
}

pub(super) struct FilterStep {
    pub inputs: wgpu::BindGroup,
    pub output: wgpu::TextureView,
}

impl AmbientOcclusion {
    pub fn new(gpu: &Gpu, layouts: &Layouts, size: UVec2) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let [depth, noisy, blurred] = [DEPTH_FORMAT, TextureFormat::R8Unorm, TextureFormat::R8Unorm]
            .map(|format| view(gpu, &plain("ambient occlusion", size, format, usage)));
        let step = |input: &wgpu::TextureView, output: &wgpu::TextureView| FilterStep {
            inputs: gpu.bind(&layouts.filter, [TextureView(&depth), TextureView(input)]),
            output: output.clone(),
        };
        Self { size, gather: step(&blurred, &noisy), blur: step(&noisy, &blurred), depth }
    }
}
