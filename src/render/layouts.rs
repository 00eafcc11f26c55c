//! The bind group layouts, in the order of the bindings in the shaders.

use wgpu::{BindingType, SamplerBindingType, TextureSampleType, TextureViewDimension};

pub(super) struct Layouts {
    pub camera: wgpu::BindGroupLayout,
    pub material: wgpu::BindGroupLayout,
    /// The frame's constants and everything about lights.
    pub lighting: wgpu::BindGroupLayout,
    /// The frame's constants alone.
    pub frame: wgpu::BindGroupLayout,
    /// Depth, and a picture to filter.
    pub filter: wgpu::BindGroupLayout,
    /// A finished picture and its sampler.
    pub picture: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let uniform = |has_dynamic_offset| BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let texture =
            |sample_type, view_dimension| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let floats = |filterable| texture(TextureSampleType::Float { filterable }, TextureViewDimension::D2);
        let layout = |types: &[BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty,
                count: None,
            };
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &(0..).zip(types).map(entry).collect::<Vec<_>>(),
            })
        };
        let maps = [floats(true), BindingType::Sampler(SamplerBindingType::Filtering)].repeat(5);
        Self {
            camera: layout(&[uniform(true)]),
            material: layout(&[&[uniform(false)], &maps[..]].concat()),
            lighting: layout(&[
                uniform(false),
                floats(false),
                texture(TextureSampleType::Uint, TextureViewDimension::D2),
                texture(TextureSampleType::Depth, TextureViewDimension::D2Array),
                BindingType::Sampler(SamplerBindingType::Comparison),
                floats(false),
            ]),
            picture: layout(&maps[..2]),
            frame: layout(&[uniform(false)]),
            filter: layout(&[floats(false), floats(false)]),
        }
    }
}
