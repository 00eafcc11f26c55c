//! Textures and material constants on the device.

use super::layouts::Layouts;
use super::targets::plain;
use super::{Gpu, GpuError};
use crate::frame::Filtering;
use crate::level::{Look, Map, Progress, Stage, Texture, TextureKind, Wrap};
use glam::{UVec2, Vec4};
use std::collections::HashMap;
use wgpu::{BindingResource, FilterMode, MipmapFilterMode, TextureFormat, TextureUsages};

/// Uploads are waited for after this many bytes, so that their staging copies fit in the one block of memory that
/// wgpu keeps. Fresh memory for each would take longer than the copying.
pub(super) const UPLOAD_BYTES: usize = 3 << 19;

/// `Material` in material.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Uniform {
    diffuse: Vec4,
    specular: Vec4,
    emissive: Vec4,
    placements: [Vec4; 5],
    padding: [Vec4; 8],
}

const _: () = assert!(size_of::<Uniform>() == 256, "the largest alignment that a device may ask of an offset");

struct GpuTexture {
    view: wgpu::TextureView,
    is_crisp: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sampling {
    wrap: [Wrap; 2],
    is_crisp: bool,
}

pub(super) struct Materials {
    textures: Vec<GpuTexture>,
    /// Fills the slots of maps that a material lacks. No pipeline reads it.
    unused: GpuTexture,
    uniforms: wgpu::Buffer,
    /// One for each material group.
    pub looks: Vec<Look>,
    /// One for each look, with the samplers of `filtering`.
    pub bind_groups: Vec<wgpu::BindGroup>,
    filtering: Option<Filtering>,
}

impl Materials {
    /// Frees each texture's pixels as soon as the device has them.
    pub fn upload(gpu: &Gpu, looks: Vec<Look>, textures: Vec<Texture>, progress: Progress) -> Result<Self, GpuError> {
        let (count, mut waiting) = (textures.len(), 0);
        let mut uploaded = Vec::new();
        for texture in textures {
            progress(Stage::Upload, uploaded.len() as f32 / count as f32 / 2.0);
            uploaded.push(upload_texture(gpu, texture, &mut waiting)?);
        }
        let constants: Vec<Uniform> = looks.iter().map(uniform).collect();
        let uniforms = gpu.buffer("materials", size_of_val(&constants[..]) as u64, wgpu::BufferUsages::UNIFORM);
        gpu.queue.write_buffer(&uniforms, 0, bytemuck::cast_slice(&constants));
        let unused = upload_texture(gpu, Texture::new(TextureKind::Mask, UVec2::ONE, vec![u8::MAX]), &mut waiting)?;
        Ok(Self { textures: uploaded, unused, uniforms, looks, bind_groups: Vec::new(), filtering: None })
    }

    pub fn is_crisp(&self, look: &Look) -> bool {
        look.color_map.is_some_and(|map| self.textures[map.texture].is_crisp)
    }

    /// Makes the bind groups, if the filtering has changed.
    pub fn prepare(&mut self, gpu: &Gpu, layouts: &Layouts, filtering: Filtering) {
        if self.filtering.replace(filtering) == Some(filtering) {
            return;
        }
        let mut samplers = HashMap::new();
        let bind = |(index, look): (u64, &Look)| {
            let maps = look.maps().map(|map| {
                let texture = map.map_or(&self.unused, |map| &self.textures[map.texture]);
                let sampling =
                    Sampling { wrap: map.map_or([Wrap::Repeat; 2], |map| map.wrap), is_crisp: texture.is_crisp };
                (&texture.view, samplers.entry(sampling).or_insert_with(|| sampler(gpu, sampling, filtering)).clone())
            });
            let size = size_of::<Uniform>() as u64;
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

fn uniform(look: &Look) -> Uniform {
    // A file's v points up, and a texture's rows run down.
    let placement = |map: Map| Vec4::new(map.scale.x, -map.scale.y, map.offset.x, 1.0 - map.offset.y);
    Uniform {
        diffuse: look.diffuse.extend(look.opacity),
        specular: look.specular.extend(look.shininess),
        emissive: look.emissive.extend(look.bump_strength),
        placements: look.maps().map(|map| map.map(placement).unwrap_or_default()),
        padding: Default::default(),
    }
}

fn sampler(gpu: &Gpu, sampling: Sampling, filtering: Filtering) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    });
    let filter = if sampling.is_crisp { FilterMode::Nearest } else { FilterMode::Linear };
    let blends_mipmaps = filtering != Filtering::NearestMipmap;
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: if blends_mipmaps { MipmapFilterMode::Linear } else { MipmapFilterMode::Nearest },
        anisotropy_clamp: if filtering == Filtering::Anisotropic && !sampling.is_crisp { 8 } else { 1 },
        ..Default::default()
    })
}

/// `waiting` counts the bytes that have not been waited for.
fn upload_texture(gpu: &Gpu, texture: Texture, waiting: &mut usize) -> Result<GpuTexture, GpuError> {
    let first = (0..texture.mips.len())
        .take_while(|&mip| texture.mip_size(mip).max_element() > gpu.limits.max_texture_dimension_2d)
        .count();
    let end = texture.crisp_mips.unwrap_or(texture.mips.len()).max(first + 1);
    let format = match texture.kind {
        TextureKind::Color => TextureFormat::Rgba8UnormSrgb,
        TextureKind::Mask => TextureFormat::R8Unorm,
        TextureKind::Normal => TextureFormat::Rgba8Unorm,
    };
    let descriptor =
        plain("map", texture.mip_size(first), format, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
    let target =
        gpu.device.create_texture(&wgpu::TextureDescriptor { mip_level_count: (end - first) as u32, ..descriptor });
    for (mip_level, mip) in (0..).zip(first..end) {
        let width = texture.mip_size(mip).x;
        let row_bytes = width as usize * texture.kind.bytes_per_texel();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() };
        let rows = UPLOAD_BYTES.div_ceil(row_bytes);
        for (y, band) in (0..).step_by(rows).zip(texture.mips[mip].chunks(rows * row_bytes)) {
            let origin = wgpu::Origin3d { y, ..wgpu::Origin3d::ZERO };
            let size = wgpu::Extent3d { width, height: (band.len() / row_bytes) as u32, depth_or_array_layers: 1 };
            gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo { mip_level, origin, ..target.as_image_copy() },
                band,
                layout,
                size,
            );
            *waiting += band.len();
            if *waiting >= UPLOAD_BYTES {
                *waiting = 0;
                gpu.finish()?;
            }
        }
    }
    Ok(GpuTexture { view: target.create_view(&Default::default()), is_crisp: texture.crisp_mips.is_some() })
}
