//! The textures that passes draw into.

use super::bindings::Layouts;
use super::gpu::{DEPTH_FORMAT, DRAWN, Gpu, texture_2d};
use crate::frame::FramePlan;
use crate::lights::{CASCADE_TEXELS, FACE_TEXELS, ShadowLayer};
use glam::UVec2;
use wgpu::BindingResource::TextureView;
use wgpu::{BindingResource, FilterMode, TextureFormat, TextureUsages};

/// All that a frame draws into, beside its [`Output`].
///
/// Each has the full size. A draft takes only a corner of them, so a change of scale allocates nothing.
pub(super) struct Targets {
    format: TextureFormat,
    pub depth: wgpu::TextureView,
    /// With MSAA, the colour pass draws here and resolves to the output.
    pub multisampled: Option<wgpu::TextureView>,
    /// Six layers for each point light or spot that has a shadow.
    pub shadow_faces: ShadowMaps,
    pub cascades: ShadowMaps,
    pub ambient_occlusion: Option<AmbientOcclusion>,
    pub pictures: Option<Pictures>,
}

impl Targets {
    pub fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        let depth = attachment(gpu, UVec2::ONE, 1, DEPTH_FORMAT);
        let [shadow_faces, cascades] = [(); 2].map(|()| ShadowMaps::new(gpu, 0, 1));
        Self { format, depth, multisampled: None, shadow_faces, cascades, ambient_occlusion: None, pictures: None }
    }

    /// Allocates whatever does not fit the plan.
    pub fn fit(&mut self, gpu: &Gpu, layouts: &Layouts, plan: &FramePlan, with_pictures: bool) {
        let (size, effects, depth) = (plan.views.full.size(), plan.style.effects, self.depth.texture());
        if (UVec2::new(depth.width(), depth.height()), depth.sample_count()) != (size, effects.samples()) {
            self.depth = attachment(gpu, size, effects.samples(), DEPTH_FORMAT);
            self.multisampled = effects.multisampling.then(|| attachment(gpu, size, effects.samples(), self.format));
        }
        let kept = self.ambient_occlusion.take().filter(|textures| textures.size == size);
        self.ambient_occlusion =
            effects.ambient_occlusion.then(|| kept.unwrap_or_else(|| AmbientOcclusion::new(gpu, layouts, size)));
        self.shadow_faces.fit(gpu, plan.lights.shadow_slots * 6, FACE_TEXELS);
        self.cascades.fit(gpu, plan.lights.cascade_layers, CASCADE_TEXELS);
        let kept = self.pictures.take().filter(|pictures| pictures.size == size);
        self.pictures = kept.or_else(|| with_pictures.then(|| Pictures::new(gpu, layouts, size, self.format)));
    }

    pub fn shadow_layer(&self, layer: ShadowLayer) -> wgpu::TextureView {
        let (maps, layer) = match layer {
            ShadowLayer::Face(layer) => (&self.shadow_faces, layer),
            ShadowLayer::Cascade(layer) => (&self.cascades, layer),
        };
        maps.all.texture().create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        })
    }

    pub fn pictures(&self) -> &Pictures {
        self.pictures.as_ref().expect("they are made for a window, and for a plan that is enlarged")
    }
}

fn attachment(gpu: &Gpu, size: UVec2, sample_count: u32, format: TextureFormat) -> wgpu::TextureView {
    let descriptor = texture_2d("attachment", size, format, TextureUsages::RENDER_ATTACHMENT);
    gpu.texture_view(&wgpu::TextureDescriptor { sample_count, ..descriptor })
}

pub(super) struct ShadowMaps {
    layers: usize,
    pub all: wgpu::TextureView,
}

impl ShadowMaps {
    fn new(gpu: &Gpu, layers: usize, side: u32) -> Self {
        let side = if layers == 0 { 1 } else { side };
        let mut descriptor = texture_2d("shadow maps", UVec2::splat(side), DEPTH_FORMAT, DRAWN);
        // OpenGL would take one layer for a plain texture, and a multiple of six for a cube map.
        descriptor.size.depth_or_array_layers = (layers as u32 + u32::from(layers.is_multiple_of(6))).max(2);
        Self { layers, all: gpu.texture_view(&descriptor) }
    }

    fn fit(&mut self, gpu: &Gpu, layers: usize, side: u32) {
        if self.layers != layers {
            *self = Self::new(gpu, layers, side);
        }
    }
}

/// The textures of ambient occlusion: depth, a noisy estimate, and that estimate blurred.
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
        let [depth, noisy, blurred] = [DEPTH_FORMAT, TextureFormat::R8Unorm, TextureFormat::R8Unorm]
            .map(|format| gpu.texture_view(&texture_2d("ambient occlusion", size, format, DRAWN)));
        let step = |input: &wgpu::TextureView, output: &wgpu::TextureView| FilterStep {
            inputs: gpu.bind(&layouts.filter, [TextureView(&depth), TextureView(input)]),
            output: output.clone(),
        };
        Self { size, gather: step(&blurred, &noisy), blur: step(&noisy, &blurred), depth }
    }
}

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
            ..texture_2d("picture", size, format, usage | TextureUsages::RENDER_ATTACHMENT)
        };
        Self::of(gpu, &gpu.device.create_texture(&descriptor), format)
    }
}

/// An output that a later pass can read.
pub(super) struct Picture {
    pub output: Output,
    pub filtered: wgpu::BindGroup,
    pub unfiltered: wgpu::BindGroup,
}

/// The finished pictures that the renderer keeps for itself.
pub(super) struct Pictures {
    pub size: UVec2,
    /// A draft before it is enlarged, or an exact picture while its slices are drawn.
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
                gpu.bind(&layouts.picture, [TextureView(&output.copy_view), BindingResource::Sampler(&sampler)])
            });
            Picture { output, filtered, unfiltered }
        };
        let overlay_depth = attachment(gpu, size, 1, DEPTH_FORMAT);
        Self { size, scratch: picture(), kept: picture(), overlay_depth }
    }
}
