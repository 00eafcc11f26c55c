//! Textures and material constants on the device.

use super::bindings::{Layouts, MaterialUniform, UNIFORM_STRIDE, strided};
use super::gpu::{Gpu, GpuError, UPLOADED, Uploader, texture_2d};
use crate::frame::Filtering;
use crate::level::{Look, MapSlot, MinFilter, Progress, Stage, Texture, TextureKind, Wrap};
use glam::UVec2;
use std::collections::HashMap;
use wgpu::{BindingResource, FilterMode, MipmapFilterMode, TextureFormat};

struct GpuTexture {
    view: wgpu::TextureView,
    is_pixel_art: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sampling {
    wrap: [Wrap; 2],
    min_filter: MinFilter,
    is_pixel_art: bool,
}

pub(super) struct GpuMaterials {
    textures: Vec<GpuTexture>,
    /// Fills the slots of maps that a material lacks. As a mask it is opaque.
    unused: GpuTexture,
    uniforms: wgpu::Buffer,
    /// One for each material group.
    pub looks: Vec<Look>,
    /// One for each look, with the samplers of `filtering`.
    pub bind_groups: Vec<wgpu::BindGroup>,
    filtering: Option<Filtering>,
}

impl GpuMaterials {
    /// Frees each texture's pixels as soon as the device has them.
    pub fn upload(
        uploader: &mut Uploader,
        looks: Vec<Look>,
        textures: Vec<Texture>,
        progress: Progress,
    ) -> Result<Self, GpuError> {
        let (gpu, count) = (uploader.gpu, textures.len());
        let mut uploaded = Vec::new();
        for texture in textures {
            progress(Stage::Upload, uploaded.len() as f32 / count as f32 / 2.0);
            uploaded.push(upload_texture(uploader, texture)?);
        }
        let constants = strided(&looks.iter().map(MaterialUniform::new).collect::<Vec<_>>());
        let uniforms = gpu.buffer("materials", constants.len() as u64, wgpu::BufferUsages::UNIFORM);
        gpu.queue.write_buffer(&uniforms, 0, &constants);
        let unused = upload_texture(uploader, Texture::new(TextureKind::Mask, UVec2::ONE, vec![u8::MAX]))?;
        Ok(Self { textures: uploaded, unused, uniforms, looks, bind_groups: Vec::new(), filtering: None })
    }

    pub fn is_pixel_art(&self, look: &Look) -> bool {
        look.color_map.is_some_and(|map| self.textures[map.texture].is_pixel_art)
    }

    /// Makes the bind groups, if the filtering has changed.
    pub fn prepare(&mut self, gpu: &Gpu, layouts: &Layouts, filtering: Filtering) {
        if self.filtering.replace(filtering) == Some(filtering) {
            return;
        }
        let mut samplers = HashMap::new();
        let bind = |(index, look): (u64, &Look)| {
            let maps = MapSlot::ALL.map(|slot| {
                let map = look.map(slot);
                let texture = map.map_or(&self.unused, |map| &self.textures[map.texture]);
                let sampling = Sampling {
                    wrap: map.map_or([Wrap::Repeat; 2], |map| map.wrap),
                    min_filter: map.map_or(MinFilter::Mipmapped, |map| map.min_filter),
                    is_pixel_art: texture.is_pixel_art,
                };
                (&texture.view, samplers.entry(sampling).or_insert_with(|| sampler(gpu, sampling, filtering)).clone())
            });
            let size = UNIFORM_STRIDE as u64;
            let constants =
                wgpu::BufferBinding { buffer: &self.uniforms, offset: index * size, size: wgpu::BufferSize::new(size) };
            let maps = maps
                .iter()
                .flat_map(|(view, sampler)| [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
            gpu.bind(&layouts.material, [BindingResource::Buffer(constants)].into_iter().chain(maps))
        };
        self.bind_groups = (0..).zip(&self.looks).map(bind).collect();
    }
}

fn sampler(gpu: &Gpu, sampling: Sampling, filtering: Filtering) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    });
    let filter = if sampling.is_pixel_art { FilterMode::Nearest } else { FilterMode::Linear };
    let has_mipmaps = sampling.min_filter == MinFilter::Mipmapped;
    let blends_mipmaps = has_mipmaps && filtering != Filtering::NearestMipmap;
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: filter,
        min_filter: match sampling.min_filter {
            MinFilter::Mipmapped => filter,
            MinFilter::Linear => FilterMode::Linear,
            MinFilter::Nearest => FilterMode::Nearest,
        },
        // At zero, a device would take the texture to be magnified.
        lod_max_clamp: if has_mipmaps { 32.0 } else { 0.25 },
        mipmap_filter: if blends_mipmaps { MipmapFilterMode::Linear } else { MipmapFilterMode::Nearest },
        anisotropy_clamp: if filtering == Filtering::Anisotropic && has_mipmaps && !sampling.is_pixel_art {
            8
        } else {
            1
        },
        ..Default::default()
    })
}

/// Mipmaps that are over the device's limit are left out.
fn upload_texture(uploader: &mut Uploader, texture: Texture) -> Result<GpuTexture, GpuError> {
    let gpu = uploader.gpu;
    let first = (0..texture.mips.len())
        .take_while(|&mip| texture.mip_size(mip).max_element() > gpu.limits.max_texture_dimension_2d)
        .count();
    let end = texture.crisp_mips.unwrap_or(texture.mips.len()).max(first + 1);
    let format = match texture.kind {
        TextureKind::Color => TextureFormat::Rgba8UnormSrgb,
        TextureKind::Mask => TextureFormat::R8Unorm,
        TextureKind::Normal => TextureFormat::Rgba8Unorm,
    };
    let descriptor = texture_2d("map", texture.mip_size(first), format, UPLOADED);
    let target =
        gpu.device.create_texture(&wgpu::TextureDescriptor { mip_level_count: (end - first) as u32, ..descriptor });
    for (mip_level, mip) in (0..).zip(first..end) {
        let width = texture.mip_size(mip).x;
        let row_bytes = width as usize * texture.kind.bytes_per_texel();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() };
        let rows = uploader.chunk_bytes().div_ceil(row_bytes);
        for (y, band) in (0..).step_by(rows).zip(texture.mips[mip].chunks(rows * row_bytes)) {
            let origin = wgpu::Origin3d { y, ..wgpu::Origin3d::ZERO };
            let size = wgpu::Extent3d { width, height: (band.len() / row_bytes) as u32, depth_or_array_layers: 1 };
            gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo { mip_level, origin, ..target.as_image_copy() },
                band,
                layout,
                size,
            );
            uploader.wrote(band.len())?;
        }
    }
    Ok(GpuTexture { view: target.create_view(&Default::default()), is_pixel_art: texture.crisp_mips.is_some() })
}
