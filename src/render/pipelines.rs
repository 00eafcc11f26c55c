//! Render pipelines. Each is made when it is first used, unless it was asked for ahead with others.

use super::bindings::Layouts;
use super::gpu::{Gpu, depth_state};
use super::shaders::{PixelArtUv, Program, Shaders};
use crate::frame::{Backfaces, DeviceProfile, Effects, Filtering, OverlayVertex, Quality, Shading, Style, Tonemap};
use crate::level::{Attributes, ExtraAttributes, Look, MapSlot, MinFilter, Transparency};
use crate::lights::Falloff;
use crate::slim::par_map;
use std::collections::HashMap;
use wgpu::{BlendState, ColorWrites, CompareFunction, PrimitiveTopology, VertexBufferLayout, VertexStepMode};

/// What a material needs of the surface shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct MaterialFeatures {
    /// A bit for each [`MapSlot`] that is drawn, and for each of those that takes the second UV.
    maps: u16,
    second_uv_maps: u16,
    /// Whether it reads [`ExtraAttributes`].
    extras: bool,
    light_map: bool,
    is_cut: bool,
    pub is_blended: bool,
    has_opaque_texels: bool,
    glass: bool,
    specular: bool,
    pixel_art: bool,
    shader_anisotropy: bool,
    unlit: bool,
    one_sided: bool,
}

impl MaterialFeatures {
    /// `has_extras` says whether the mesh has [`ExtraAttributes`].
    pub fn new(look: &Look, is_pixel_art: bool, has_extras: bool, style: &Style) -> Self {
        // Debug shadings draw glass as if it were solid, and count every pixel of a cut-out as overdraw.
        let is_blended = look.transparency == Transparency::Blended && style.shading.shows_materials();
        let is_cut = look.cutoff.is_some() && style.shows(MapSlot::Mask);
        let glass = is_blended && look.transmission > 0.0;
        let is_wanted = |slot| match slot {
            MapSlot::Mask => is_cut || is_blended,
            MapSlot::Metallic if glass => true,
            _ => style.shows(slot),
        };
        let (mut maps, mut second_uv_maps) = (0, 0);
        for (slot, map) in MapSlot::ALL.into_iter().filter_map(|slot| Some((slot, look.map(slot)?))) {
            maps |= u16::from(is_wanted(slot)) << slot as u16;
            second_uv_maps |= u16::from(is_wanted(slot) && map.has_second_uv) << slot as u16;
        }
        let has_mipmaps = look.color_map.is_none_or(|map| map.min_filter == MinFilter::Mipmapped);
        Self {
            maps,
            second_uv_maps,
            extras: has_extras && (second_uv_maps != 0 || maps & 1 << MapSlot::Normal as u16 != 0),
            light_map: look.light_map.is_some(),
            is_cut,
            is_blended,
            has_opaque_texels: is_blended && look.has_opaque_texels,
            glass,
            specular: style.effects.specular && !look.is_matt(),
            pixel_art: is_pixel_art && style.effects.multisampling,
            shader_anisotropy: style.effects.filtering == Filtering::AnisotropicInShader
                && has_mipmaps
                && !is_pixel_art,
            unlit: look.is_unlit,
            one_sided: style.culls_backs_of(look),
        }
    }

    /// Those of a solid material with a colour map, and of such a cut-out.
    pub fn commonest(style: &Style) -> [Self; 2] {
        let bit = |slot: MapSlot| u16::from(style.shows(slot)) << slot as u16;
        let solid = Self { maps: bit(MapSlot::Color), ..Self::new(&Look::default(), false, false, style) };
        [solid, Self { maps: solid.maps | bit(MapSlot::Mask), is_cut: style.shows(MapSlot::Mask), ..solid }]
    }
}

/// What a depth pass leaves out of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum DepthHoles {
    None,
    Section,
    MaskAndSection { is_glass: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pipeline {
    Surface(Style, MaterialFeatures),
    Edges(Style),
    Depth { samples: u32, holes: DepthHoles, one_sided: bool },
    Sky(Style),
    AmbientGather,
    AmbientBlur,
    Enlarge,
    Copy,
    Lines { samples: u32, hidden: bool },
    Flat { samples: u32 },
}

/// How the triangles of a pipeline get into the level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Placing {
    /// They are there already.
    None,
    Instanced,
    /// By matrices that turn the winding round.
    Mirrored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub pipeline: Pipeline,
    pub placing: Placing,
}

impl From<Pipeline> for PipelineKey {
    fn from(pipeline: Pipeline) -> Self {
        Self { pipeline, placing: Placing::None }
    }
}

/// `Placement` in placement.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct InstanceData {
    pub transform: glam::Affine3,
    pub tag: u32,
}

/// A pipeline's state, less what all have in common.
struct PipelineSpec<'a> {
    program: Program,
    vertex: &'static str,
    fragment: Option<&'static str>,
    groups: Vec<Option<&'a wgpu::BindGroupLayout>>,
    buffers: &'static [Option<VertexBufferLayout<'static>>],
    constants: Vec<(&'static str, f64)>,
    topology: PrimitiveTopology,
    one_sided: bool,
    color: Option<wgpu::ColorTargetState>,
    depth: Option<CompareFunction>,
    writes_depth: bool,
    samples: u32,
    alpha_to_coverage: bool,
}

const fn per_vertex<T>(attributes: &'static [wgpu::VertexAttribute]) -> Option<VertexBufferLayout<'static>> {
    Some(VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode: VertexStepMode::Vertex, attributes })
}

/// Only some pipelines read the last.
const LEVEL_BUFFERS: [Option<VertexBufferLayout>; 3] = [
    per_vertex::<glam::Vec3>(&wgpu::vertex_attr_array![0 => Float32x3]),
    per_vertex::<Attributes>(&wgpu::vertex_attr_array![1 => Float32x2, 2 => Snorm8x4, 3 => Unorm8x4]),
    per_vertex::<ExtraAttributes>(&wgpu::vertex_attr_array![9 => Float32x2, 10 => Snorm8x4]),
];
const INSTANCE_BUFFER: Option<VertexBufferLayout> = Some(VertexBufferLayout {
    array_stride: size_of::<InstanceData>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![4 => Float32x3, 5 => Float32x3, 6 => Float32x3, 7 => Float32x3, 8 => Uint32],
});
const OVERLAY_BUFFERS: [Option<VertexBufferLayout>; 1] =
    [per_vertex::<OverlayVertex>(&wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4])];

pub(super) struct Pipelines {
    device: wgpu::Device,
    format: wgpu::TextureFormat,
    copy_format: wgpu::TextureFormat,
    profile: DeviceProfile,
    shaders: Shaders,
    modules: HashMap<Program, wgpu::ShaderModule>,
    pub made: HashMap<PipelineKey, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, shaders: Shaders) -> Self {
        Self {
            device: gpu.device.clone(),
            copy_format: gpu.copy_format(format),
            profile: gpu.profile,
            format,
            shaders,
            modules: HashMap::new(),
            made: HashMap::new(),
        }
    }

    pub fn get(&mut self, layouts: &Layouts, key: PipelineKey) -> &wgpu::RenderPipeline {
        if !self.made.contains_key(&key) {
            let spec = self.spec_with_module(layouts, key);
            self.made.insert(key, self.make(spec, key.placing));
        }
        &self.made[&key]
    }

    /// Makes those that are missing on all cores, since a driver takes long over each.
    pub fn make_ahead(&mut self, layouts: &Layouts, keys: impl Iterator<Item = PipelineKey>) {
        let mut missing = Vec::new();
        for key in keys.filter(|_| self.profile.has_threads) {
            if !self.made.contains_key(&key) && !missing.contains(&key) {
                missing.push(key);
            }
        }
        let specs = Vec::from_iter(missing.iter().map(|&key| self.spec_with_module(layouts, key)));
        let made = par_map(specs.into_iter().zip(&missing), |(spec, key)| self.make(spec, key.placing));
        self.made.extend(missing.into_iter().zip(made));
    }

    fn spec_with_module<'a>(&mut self, layouts: &'a Layouts, key: PipelineKey) -> PipelineSpec<'a> {
        let spec = self.spec(layouts, key.pipeline);
        self.modules.entry(spec.program).or_insert_with(|| self.shaders.compile(&self.device, spec.program));
        spec
    }

    /// The same pipelines from other shaders. One of every kind is made too, so that a mistake in any shader shows now.
    pub fn remade(&self, gpu: &Gpu, layouts: &Layouts, shaders: Shaders) -> Self {
        let mut remade = Self::new(gpu, self.format, shaders);
        let style = Style {
            effects: Effects::preset(Quality::High, Shading::Lit, &gpu.profile),
            shading: Shading::Lit,
            backfaces: Backfaces::Draw,
            falloff: Falloff::Range,
            tonemap: Tonemap::Neutral,
            has_light_masks: true,
            has_bounce: true,
            culls_probes: true,
            has_suns: true,
            has_spots_or_physical: true,
            has_section: false,
        };
        let all_maps = MaterialFeatures { maps: u16::MAX, specular: true, ..MaterialFeatures::commonest(&style)[0] };
        let kinds = [
            Pipeline::Surface(style, all_maps),
            Pipeline::Surface(style, MaterialFeatures { is_cut: true, extras: true, glass: true, ..all_maps }),
            Pipeline::Edges(style),
            Pipeline::Depth { samples: 1, holes: DepthHoles::None, one_sided: false },
            Pipeline::Depth { samples: 1, holes: DepthHoles::Section, one_sided: false },
            Pipeline::Depth { samples: 1, holes: DepthHoles::MaskAndSection { is_glass: true }, one_sided: false },
            Pipeline::Sky(style),
            Pipeline::AmbientGather,
            Pipeline::AmbientBlur,
            Pipeline::Enlarge,
            Pipeline::Copy,
            Pipeline::Lines { samples: 1, hidden: false },
            Pipeline::Flat { samples: 1 },
        ];
        // On this thread, whose errors the caller is catching.
        for key in self.made.keys().copied().chain(kinds.map(PipelineKey::from)) {
            remade.get(layouts, key);
        }
        remade
    }

    fn spec<'a>(&self, layouts: &'a Layouts, pipeline: Pipeline) -> PipelineSpec<'a> {
        // Alpha is never written, so that a picture or a window stays opaque.
        let color = |blend| Some(wgpu::ColorTargetState { format: self.format, blend, write_mask: ColorWrites::COLOR });
        let base = PipelineSpec {
            program: Program::Surface { extras: false, pixel_art: None },
            vertex: "vertex",
            fragment: Some("fragment"),
            groups: vec![Some(&layouts.camera)],
            buffers: &LEVEL_BUFFERS[..2],
            constants: Vec::new(),
            topology: PrimitiveTopology::TriangleList,
            one_sided: false,
            color: color(None),
            depth: Some(CompareFunction::GreaterEqual),
            writes_depth: true,
            samples: 1,
            alpha_to_coverage: false,
        };
        let overlay = |base: PipelineSpec<'a>, samples, vertex, depth| PipelineSpec {
            program: Program::Overlay,
            buffers: &OVERLAY_BUFFERS,
            color: color(Some(BlendState::ALPHA_BLENDING)),
            depth: Some(depth),
            writes_depth: false,
            vertex,
            samples,
            ..base
        };
        match pipeline {
            Pipeline::Surface(style, features) => {
                let sum = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
                let blend = match style.shading {
                    Shading::Overdraw => Some(BlendState { color: sum, alpha: sum }),
                    _ => features.is_blended.then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                };
                let covered =
                    if self.profile.shades_pixel_art_per_sample { PixelArtUv::Sample } else { PixelArtUv::Centroid };
                let pixel_art = (features.pixel_art && style.effects.multisampling).then_some(covered);
                PipelineSpec {
                    program: Program::Surface { extras: features.extras, pixel_art },
                    buffers: &LEVEL_BUFFERS[..2 + usize::from(features.extras)],
                    groups: vec![Some(&layouts.camera), Some(&layouts.material), Some(&layouts.lighting)],
                    constants: surface_constants(&style, &features),
                    color: color(blend),
                    writes_depth: blend.is_none(),
                    alpha_to_coverage: features.is_cut
                        && !features.has_opaque_texels
                        && blend.is_none()
                        && style.effects.multisampling,
                    samples: style.effects.samples(),
                    one_sided: features.one_sided,
                    ..base
                }
            }
            Pipeline::Edges(style) => PipelineSpec {
                vertex: "edge_vertex",
                fragment: Some("edge_fragment"),
                constants: vec![("SECTION", f64::from(style.has_section))],
                topology: PrimitiveTopology::LineList,
                writes_depth: false,
                samples: style.effects.samples(),
                ..base
            },
            Pipeline::Depth { samples, holes, one_sided } => PipelineSpec {
                program: Program::Depth,
                vertex: if holes == DepthHoles::None { "solid_vertex" } else { "masked_vertex" },
                fragment: match holes {
                    DepthHoles::None => None,
                    DepthHoles::Section => Some("section_fragment"),
                    DepthHoles::MaskAndSection { .. } => Some("masked_fragment"),
                },
                groups: [Some(&layouts.camera), Some(&layouts.material)]
                    [..1 + usize::from(matches!(holes, DepthHoles::MaskAndSection { .. }))]
                    .into(),
                constants: vec![("GLASS", f64::from(holes == DepthHoles::MaskAndSection { is_glass: true }))],
                color: None,
                one_sided,
                samples,
                ..base
            },
            Pipeline::Sky(style) => PipelineSpec {
                program: Program::Sky,
                // Mesa 22 binds the wrong buffer if a layout has gaps.
                groups: vec![Some(&layouts.camera), Some(&layouts.material), Some(&layouts.lighting)],
                buffers: &[],
                constants: vec![("TONEMAP", f64::from(style.tonemap == Tonemap::Neutral))],
                writes_depth: false,
                samples: style.effects.samples(),
                ..base
            },
            Pipeline::AmbientGather | Pipeline::AmbientBlur => PipelineSpec {
                program: Program::AmbientOcclusion,
                fragment: Some(if pipeline == Pipeline::AmbientGather { "gather" } else { "blur" }),
                groups: vec![Some(&layouts.camera), Some(&layouts.filter), Some(&layouts.frame)],
                buffers: &[],
                color: Some(wgpu::TextureFormat::R8Unorm.into()),
                depth: None,
                ..base
            },
            Pipeline::Enlarge | Pipeline::Copy => PipelineSpec {
                program: Program::Enlarge,
                vertex: if pipeline == Pipeline::Enlarge { "enlarge_vertex" } else { "copy_vertex" },
                groups: vec![Some(&layouts.camera), Some(&layouts.picture)],
                buffers: &[],
                color: Some(self.copy_format.into()),
                depth: None,
                ..base
            },
            Pipeline::Lines { samples, hidden } => {
                let (opacity, depth) =
                    if hidden { (0.05, CompareFunction::Less) } else { (1.0, CompareFunction::GreaterEqual) };
                let (topology, constants) = (PrimitiveTopology::LineList, vec![("OPACITY", opacity)]);
                PipelineSpec { topology, constants, ..overlay(base, samples, "line_vertex", depth) }
            }
            Pipeline::Flat { samples } => overlay(base, samples, "flat_vertex", CompareFunction::Always),
        }
    }

    /// Its module must have been compiled.
    fn make(&self, spec: PipelineSpec, placing: Placing) -> wgpu::RenderPipeline {
        let (mut vertex, mut buffers) = (spec.vertex.to_owned(), spec.buffers.to_vec());
        if placing != Placing::None {
            vertex.insert_str(0, "placed_");
            buffers.resize(LEVEL_BUFFERS.len(), None);
            buffers.push(INSTANCE_BUFFER);
        }
        let module = &self.modules[&spec.program];
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &spec.groups,
            immediate_size: 0,
        });
        let options = wgpu::PipelineCompilationOptions { constants: &spec.constants, ..Default::default() };
        let targets = Vec::from_iter(spec.color.map(Some));
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: spec.fragment,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(&vertex),
                compilation_options: options.clone(),
                buffers: &buffers,
            },
            fragment: spec.fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: options,
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState {
                topology: spec.topology,
                front_face: if placing == Placing::Mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: spec.one_sided.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: spec.depth.map(|compare| depth_state(spec.writes_depth, compare)),
            multisample: wgpu::MultisampleState {
                count: spec.samples,
                mask: !0,
                alpha_to_coverage_enabled: spec.alpha_to_coverage,
            },
            multiview_mask: None,
            cache: None,
        })
    }
}

/// The `override` values of surface.wgsl and the files before it.
fn surface_constants(style: &Style, features: &MaterialFeatures) -> Vec<(&'static str, f64)> {
    let switches = [
        ("TONEMAP", style.tonemap == Tonemap::Neutral),
        ("INVERSE_SQUARE", style.falloff == Falloff::InverseSquare),
        ("LIGHT_MASKS", style.has_light_masks),
        ("BOUNCE", style.has_bounce),
        ("PROBE_CULLING", style.culls_probes),
        ("SUNS", style.has_suns),
        ("SPOTS_OR_PHYSICAL", style.has_spots_or_physical),
        ("SHADOWS", style.effects.shadows),
        ("SPECULAR", features.specular),
        ("AMBIENT_OCCLUSION", style.effects.ambient_occlusion && !features.is_blended),
        ("MULTISAMPLED", style.effects.multisampling),
        ("PIXEL_ART", features.pixel_art),
        ("CUT_OUT", features.is_cut),
        ("BLENDED", features.is_blended),
        ("HAS_OPAQUE_TEXELS", features.has_opaque_texels),
        ("GLASS", features.glass),
        ("LIGHT_MAP", features.light_map),
        ("UNLIT_MATERIAL", features.unlit),
        ("SHADER_ANISOTROPY", features.shader_anisotropy),
        ("SECTION", style.has_section),
        ("HIGHLIGHT_BACK_FACES", style.backfaces == Backfaces::Highlight),
    ];
    let numbers =
        [("SHADING", style.shading as u16), ("MAPS", features.maps), ("SECOND_UV_MAPS", features.second_uv_maps)];
    let switches = switches.map(|(name, is_on)| (name, u16::from(is_on)));
    switches.into_iter().chain(numbers).map(|(name, value)| (name, value.into())).collect()
}
