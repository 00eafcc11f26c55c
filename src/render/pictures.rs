//! Finished pictures: where a frame goes, and the two that the renderer keeps.

use super::Gpu;
use super::gpu::DEPTH_FORMAT;
use super::layouts::Layouts;
use super::targets::{plain, view};
use glam::UVec2;
use wgpu::{BindingResource, FilterMode, TextureFormat, TextureUsages};

/// A texture to draw a frame into.
#[derive(Clone)]
pub struct Output {
    /// In the renderer's sRGB format.
    pub view: wgpu::TextureView,
    /// In [`Gpu::copy_format`].
    pub(super) copy_view: wgpu::TextureView,
}

impl Output {
    /// The texture must allow both formats as views.
    pub fn of(gpu: &Gpu, texture: &wgpu::Texture, format: TextureFormat) -> Self {
        let [view, copy_view] = [format, gpu.copy_format(format)].map(|format| {
            texture.create_view(&wgpu::TextureViewDescriptor { format: Some(format), ..Default::default() })
        });
        Self { view, copy_view }
    }

    pub(super) fn new(gpu: &Gpu, size: UVec2, format: TextureFormat, usage: TextureUsages) -> Self {
        let view_formats = &Vec::from_iter(Some(gpu.copy_format(format)).filter(|&other| other != format));
        let descriptor = wgpu::TextureDescriptor {
            view_formats,
            ..plain("picture", size, format, usage | TextureUsages::RENDER_ATTACHMENT)
        };
        Self::of(gpu, &gpu.device.create_texture(&descriptor), format)
    }
}

pub(super) struct Picture {
    pub output: Output,
    pub filtered: wgpu::BindGroup,
    pub unfiltered: wgpu::BindGroup,
}

/// All have the full size, and a draft takes only a corner, so a change of scale allocates nothing.
pub(super) struct Pictures {
    pub size: UVec2,
    /// A draft before it is enlarged, or an exact picture while its pieces are drawn.
    pub scratch: Picture,
    /// What the window shows while it draws nothing new.
    pub kept: Picture,
    pub overlay_depth: wgpu::TextureView,
}

impl Pictures {
    pub fn new(gpu: &Gpu, layouts: &Layouts, size: UVec2, format: TextureFormat) -> Self {
        let picture = || {
            let output = Output::new(gpu, size, format, TextureUsages::TEXTURE_BINDING);
            let [filtered, unfiltered] = [FilterMode::Linear, FilterMode::Nearest].map(|filter| {
                let descriptor =
                    wgpu::SamplerDescriptor { mag_filter: filter, min_filter: filter, ..Default::default() };
                let sampler = gpu.device.create_sampler(&descriptor);
                gpu.bind(
                    &layouts.picture,
                    [BindingResource::TextureView(&output.copy_view), BindingResource::Sampler(&sampler)],
                )
            });
            Picture { output, filtered, unfiltered }
        };
        let overlay_depth = view(gpu, &plain("overlay depth", size, DEPTH_FORMAT, TextureUsages::RENDER_ATTACHMENT));
        Self { size, scratch: picture(), kept: picture(), overlay_depth }
    }
}
