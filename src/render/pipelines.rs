//! Render pipelines, each made when it is first used. A window uses them all while it loads.

use super::bindings::Layouts;
use super::gpu::{Gpu, depth_state};
use super::shaders::{Program, Shaders};
use crate::frame::{Backfaces, Effects, Filtering, OverlayVertex, Quality, Shading, Style, Tonemap};
use crate::level::{Attributes, Look, Transparency};
use crate::lights::Falloff;
use std::collections::HashMap;
use wgpu::{BlendState, ColorWrites, CompareFunction, PrimitiveTopology, VertexBufferLayout, VertexStepMode};

/// What a material needs of the surface shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct MaterialFeatures {
    transparency: Transparency,
    /// In the order of [`Look::maps`].
    maps: [bool; 5],
    specular: bool,
    pixel_art: bool,
    unlit: bool,
    one_sided: bool,
}

impl MaterialFeatures {
    pub fn new(look: &Look, is_pixel_art: bool, style: &Style) -> Self {
        let (is_lit, effects) = (style.shading == Shading::Lit, style.effects);
        let specular = effects.specular && look.specular != glam::Vec3::ZERO;
        // Debug shadings draw glass as if it were solid, and count every pixel of a cut-out as overdraw.
        let transparency = match look.transparency {
            Transparency::Blended if !style.shading.shows_materials() => Transparency::Solid,
            _ if matches!(style.shading, Shading::Overdraw | Shading::Wireframe) => Transparency::Solid,
            transparency => transparency,
        };
        let has_color = style.shading.shows_materials() || style.shading == Shading::TexelDensity;
        let wanted = [has_color, transparency != Transparency::Solid, effects.normal_maps, specular, is_lit];
        let maps = look.maps();
        Self {
            transparency,
            maps: std::array::from_fn(|slot| wanted[slot] && maps[slot].is_some()),
            specular,
            pixel_art: is_pixel_art && (effects.multisampling || effects.filtering == Filtering::AnisotropicInShader),
            unlit: look.is_unlit,
            one_sided: style.culls_backs_of(look),
        }
    }

    /// Those of a solid material with a colour map.
    pub fn commonest(style: &Style) -> Self {
        let mut features = Self::new(&Look::default(), false, style);
        features.maps[0] = style.shading.shows_materials();
        features
    }
}

/// What a depth pass leaves out of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum DepthHoles {
    None,
    Section,
    MaskAndSection,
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

const LEVEL_BUFFERS: [Option<VertexBufferLayout>; 2] = [
    per_vertex::<glam::Vec3>(&wgpu::vertex_attr_array![0 => Float32x3]),
    per_vertex::<Attributes>(&wgpu::vertex_attr_array![1 => Float32x2, 2 => Snorm8x4, 3 => Unorm8x4]),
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
    shades_pixel_art_per_sample: bool,
    shaders: Shaders,
    modules: HashMap<Program, wgpu::ShaderModule>,
    pub made: HashMap<(Pipeline, Placing), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, shaders: Shaders) -> Self {
        Self {
            device: gpu.device.clone(),
            copy_format: gpu.copy_format(format),
            shades_pixel_art_per_sample: gpu.profile.shades_pixel_art_per_sample,
            format,
            shaders,
            modules: HashMap::new(),
            made: HashMap::new(),
        }
    }

    pub fn get(&mut self, layouts: &Layouts, pipeline: Pipeline, placing: Placing) -> &wgpu::RenderPipeline {
        if !self.made.contains_key(&(pipeline, placing)) {
            let made = self.make(self.spec(layouts, pipeline), placing);
            self.made.insert((pipeline, placing), made);
        }
        &self.made[&(pipeline, placing)]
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
            has_section: false,
        };
        let all_maps = MaterialFeatures { maps: [true; 5], specular: true, ..MaterialFeatures::commonest(&style) };
        let surface = |transparency| Pipeline::Surface(style, MaterialFeatures { transparency, ..all_maps });
        let kinds = [
            surface(Transparency::Solid),
            surface(Transparency::CutOut),
            Pipeline::Edges(style),
            Pipeline::Depth { samples: 1, holes: DepthHoles::None, one_sided: false },
            Pipeline::Depth { samples: 1, holes: DepthHoles::Section, one_sided: false },
            Pipeline::Depth { samples: 1, holes: DepthHoles::MaskAndSection, one_sided: false },
            Pipeline::Sky(style),
            Pipeline::AmbientGather,
            Pipeline::AmbientBlur,
            Pipeline::Enlarge,
            Pipeline::Copy,
            Pipeline::Lines { samples: 1, hidden: false },
            Pipeline::Flat { samples: 1 },
        ];
        for (pipeline, placing) in self.made.keys().copied().chain(kinds.map(|kind| (kind, Placing::None))) {
            remade.get(layouts, pipeline, placing);
        }
        remade
    }

    fn spec<'a>(&self, layouts: &'a Layouts, pipeline: Pipeline) -> PipelineSpec<'a> {
        // Alpha is never written, so that a picture or a window stays opaque.
        let color = |blend| Some(wgpu::ColorTargetState { format: self.format, blend, write_mask: ColorWrites::COLOR });
        let base = PipelineSpec {
            program: Program::Surface,
            vertex: "vertex",
            fragment: Some("fragment"),
            groups: vec![Some(&layouts.camera)],
            buffers: &LEVEL_BUFFERS,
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
                let is_cut_out = features.transparency == Transparency::CutOut;
                let sum = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
                let blend = match features.transparency {
                    _ if style.shading == Shading::Overdraw => Some(BlendState { color: sum, alpha: sum }),
                    Transparency::Blended => Some(BlendState::ALPHA_BLENDING),
                    _ => None,
                };
                let has_own_uv = features.pixel_art && style.effects.multisampling;
                let is_per_sample = has_own_uv && self.shades_pixel_art_per_sample;
                PipelineSpec {
                    program: if is_per_sample { Program::SurfacePerSample } else { Program::Surface },
                    vertex: if has_own_uv { "centroid_vertex" } else { "vertex" },
                    fragment: Some(if has_own_uv { "centroid_fragment" } else { "fragment" }),
                    groups: vec![Some(&layouts.camera), Some(&layouts.material), Some(&layouts.lighting)],
                    constants: surface_constants(&style, &features),
                    color: color(blend),
                    writes_depth: blend.is_none(),
                    alpha_to_coverage: is_cut_out && style.effects.multisampling,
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
                    DepthHoles::MaskAndSection => Some("masked_fragment"),
                },
                groups: [Some(&layouts.camera), Some(&layouts.material)]
                    [..1 + usize::from(holes == DepthHoles::MaskAndSection)]
                    .into(),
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

    fn make(&mut self, spec: PipelineSpec, placing: Placing) -> wgpu::RenderPipeline {
        let (vertex, buffers) = match placing {
            Placing::None => (spec.vertex.into(), spec.buffers.into()),
            _ => (format!("placed_{}", spec.vertex), [spec.buffers, &[INSTANCE_BUFFER]].concat()),
        };
        let module =
            &*self.modules.entry(spec.program).or_insert_with(|| self.shaders.compile(&self.device, spec.program));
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
    let maps = ["COLOR_MAP", "MASK", "NORMAL_MAP", "SPECULAR_MAP", "EMISSIVE_MAP"].into_iter().zip(features.maps);
    let switches = [
        ("TONEMAP", style.tonemap == Tonemap::Neutral),
        ("INVERSE_SQUARE", style.falloff == Falloff::InverseSquare),
        ("LIGHT_MASKS", style.has_light_masks),
        ("SHADOWS", style.effects.shadows),
        ("SPECULAR", features.specular),
        ("AMBIENT_OCCLUSION", style.effects.ambient_occlusion && features.transparency != Transparency::Blended),
        ("MULTISAMPLED", style.effects.multisampling),
        ("PIXEL_ART", features.pixel_art),
        ("CUT_OUT", features.transparency == Transparency::CutOut),
        ("UNLIT_MATERIAL", features.unlit),
        ("SHADER_ANISOTROPY", style.effects.filtering == Filtering::AnisotropicInShader && !features.pixel_art),
        ("SECTION", style.has_section),
        ("HIGHLIGHT_BACK_FACES", style.backfaces == Backfaces::Highlight),
    ];
    let switches = maps.chain(switches).map(|(name, is_on)| (name, f64::from(is_on)));
    switches.chain([("SHADING", f64::from(style.shading as u32))]).collect()
}
