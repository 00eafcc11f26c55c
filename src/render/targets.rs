//! The textures that passes draw into.

use super::gpu::DEPTH_FORMAT;
use super::{Gpu, GpuError};
use crate::lights::FACE_TEXELS;
use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

/// A plain 2D texture: one layer, one mipmap, one sample.
pub(super) fn plain(
    label: &'static str,
    size: UVec2,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(super) fn view(gpu: &Gpu, descriptor: &wgpu::TextureDescriptor) -> wgpu::TextureView {
    gpu.device.create_texture(descriptor).create_view(&Default::default())
}

impl Gpu {
    /// A surface that finds no memory loses the device, where a texture only fails. So a texture goes first.
    pub fn check_room_for_surface(&self, size: UVec2) -> Result<(), GpuError> {
        // A swap chain's images, and the copies that a driver may keep of them.
        const IMAGES: u32 = 6;
        let mut descriptor = plain("room", size, TextureFormat::Rgba8Unorm, TextureUsages::COPY_DST);
        descriptor.size.depth_or_array_layers = IMAGES;
        self.attempt(|| self.device.create_texture(&descriptor).destroy())
    }
}

/// What the colour pass needs beside the view that it is given.
pub(super) struct Targets {
    pub size: UVec2,
    pub samples: u32,
    pub depth: wgpu::TextureView,
    pub multisampled: Option<wgpu::TextureView>,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: UVec2, samples: u32, format: TextureFormat) -> Self {
        let target = |label, format| {
            view(
                gpu,
                &wgpu::TextureDescriptor {
                    sample_count: samples,
                    ..plain(label, size, format, TextureUsages::RENDER_ATTACHMENT)
                },
            )
        };
        Self {
            size,
            samples,
            depth: target("depth", DEPTH_FORMAT),
            multisampled: (samples > 1).then(|| target("samples", format)),
        }
    }
}

/// Six layers for each lamp that has a shadow.
pub(super) struct ShadowMaps {
    pub slots: usize,
    pub all: wgpu::TextureView,
}

impl ShadowMaps {
    pub fn new(gpu: &Gpu, slots: usize) -> Self {
        let side = if slots == 0 { 1 } else { FACE_TEXELS };
        let mut descriptor = plain(
            "shadow maps",
            UVec2::splat(side),
            DEPTH_FORMAT,
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        );
        // OpenGL would take one layer for a plain texture, and a multiple of six for a cube map.
        descriptor.size.depth_or_array_layers = (slots as u32 * 6 + 1).max(2);
        Self { slots, all: view(gpu, &descriptor) }
    }

    pub fn layer(&self, layer: u32) -> wgpu::TextureView {
        self.all.texture().create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        })
    }
}
