//! What the shaders are bound to: the layouts, the uniforms, and the tables of lights.

use super::gpu::{Gpu, UPLOADED, texture_2d};
use super::probes::{GridUniform, ProbeTextures, grid_uniforms};
use crate::bounce::MAX_GRIDS;
use crate::camera::View;
use crate::frame::{FramePlan, LightPlan, Views};
use crate::level::{Look, Map, MapSlot};
use crate::lights::{Attenuation, CASCADES, FrameLight, SHADOW_BUDGET, SHADOWED_SUNS, ShadowLayer};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use std::sync::Arc;
use wgpu::{BindingResource, BindingType, SamplerBindingType, TextureFormat, TextureSampleType, TextureViewDimension};

/// The texels in a row of a table: the least texture size that a device may have.
pub(super) const TABLE_WIDTH: usize = 1 << 11;
pub(super) const LIGHT_TEXELS: usize = 4;
pub(super) const CASCADE_LAYERS: usize = SHADOWED_SUNS * CASCADES;
/// The depth of a back face over that of the same face seen from the front.
const BACK_FACE_DEPTH: f32 = 0.9998;
/// From one uniform in a buffer to the next: the largest alignment that a device may ask of an offset.
pub(super) const UNIFORM_STRIDE: usize = 256;

/// The bind group layouts, each in the order of its bindings in the shaders.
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
        let maps = [floats(true), BindingType::Sampler(SamplerBindingType::Filtering)].repeat(MapSlot::COUNT);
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
                texture(TextureSampleType::Depth, TextureViewDimension::D2Array),
                texture(TextureSampleType::Uint, TextureViewDimension::D2),
                floats(true),
                BindingType::Sampler(SamplerBindingType::Filtering),
            ]),
            picture: layout(&maps[..2]),
            frame: layout(&[uniform(false)]),
            filter: layout(&[floats(false), floats(false)]),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum PassCamera {
    Main,
    /// The main camera, shifted so that each pixel's middle falls on its first MSAA sample. Occlusion
    /// culling is exact at the samples, but not between them.
    FirstSample,
    /// That of the finished picture, where the main one draws smaller.
    Full,
    /// By its place among the shadow maps that this frame redraws.
    Shadow(usize),
}

/// The cameras of a frame's passes, in one buffer.
pub(super) struct Cameras {
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl Cameras {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let buffer = gpu.buffer(
            "cameras",
            ((3 + 6 * SHADOW_BUDGET + CASCADE_LAYERS) * UNIFORM_STRIDE) as u64,
            wgpu::BufferUsages::UNIFORM,
        );
        let first =
            wgpu::BufferBinding { buffer: &buffer, offset: 0, size: wgpu::BufferSize::new(UNIFORM_STRIDE as u64) };
        Self { group: gpu.bind(&layouts.camera, [wgpu::BindingResource::Buffer(first)]), buffer }
    }

    pub fn write(&self, gpu: &Gpu, plan: &FramePlan) {
        let Views { drawn, full } = &plan.views;
        let uniform = |view: &View, shift_pixels: Vec2| CameraUniform {
            clip_from_relative: Mat4::from_translation((shift_pixels * 2.0 / view.size().as_vec2()).extend(0.0))
                * view.clip_from_relative(),
            eye: view.eye(),
            error_per_distance: plan.detail.lod / drawn.focal_length(),
            drawn_size: drawn.size().as_vec2(),
            full_size: full.size().as_vec2(),
            scale: plan.detail.scale,
            section: plan.section.map_or(f32::MAX, |y| y - view.eye().y),
            back_face_depth: BACK_FACE_DEPTH,
            padding: 0,
        };
        let to_first_sample = if plan.style.effects.multisampling { Vec2::new(0.125, -0.375) } else { Vec2::ZERO };
        let mut uniforms = vec![uniform(drawn, Vec2::ZERO), uniform(drawn, to_first_sample), uniform(full, Vec2::ZERO)];
        uniforms.extend(plan.lights.shadow_maps.iter().map(|map| {
            // A cascade's depth spans the level, so a share of it would be a long way.
            let back_face_depth = if matches!(map.layer, ShadowLayer::Cascade(_)) { 1.0 } else { BACK_FACE_DEPTH };
            CameraUniform { back_face_depth, ..uniform(&map.view, Vec2::ZERO) }
        }));
        gpu.queue.write_buffer(&self.buffer, 0, &strided(&uniforms));
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass, camera: PassCamera) {
        let index = match camera {
            PassCamera::Main => 0,
            PassCamera::FirstSample => 1,
            PassCamera::Full => 2,
            PassCamera::Shadow(face) => 3 + face,
        };
        pass.set_bind_group(0, &self.group, &[(index * UNIFORM_STRIDE) as u32]);
    }
}

/// An array in a texture, which grows to fit.
struct ArrayTexture<T> {
    texels: Vec<T>,
    view: wgpu::TextureView,
}

impl<T: bytemuck::Pod> ArrayTexture<T> {
    fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        Self { texels: Vec::new(), view: Self::allocate(gpu, format, 1) }
    }

    fn allocate(gpu: &Gpu, format: TextureFormat, rows: u32) -> wgpu::TextureView {
        gpu.texture_view(&texture_2d("table", UVec2::new(TABLE_WIDTH as u32, rows), format, UPLOADED))
    }

    fn write(&mut self, gpu: &Gpu, texels: impl Iterator<Item = T>) {
        self.texels.clear();
        self.texels.extend(texels);
        let rows = self.texels.len().div_ceil(TABLE_WIDTH).max(1) as u32;
        self.texels.resize(rows as usize * TABLE_WIDTH, T::zeroed());
        if rows > self.view.texture().height() {
            self.view = Self::allocate(gpu, self.view.texture().format(), rows.next_power_of_two());
        }
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some((TABLE_WIDTH * size_of::<T>()) as u32),
            rows_per_image: None,
        };
        let size = wgpu::Extent3d { height: rows, ..self.view.texture().size() };
        gpu.queue.write_texture(self.view.texture().as_image_copy(), bytemuck::cast_slice(&self.texels), layout, size);
    }
}

/// The frame's constants, its lights and its cluster lists, as the shaders read them.
pub(super) struct LightTables {
    frame: wgpu::Buffer,
    /// The frame's constants alone.
    pub frame_group: wgpu::BindGroup,
    lights: ArrayTexture<Vec4>,
    clusters: ArrayTexture<u32>,
    shadow_sampler: wgpu::Sampler,
    probes: ProbeTextures,
    probe_sampler: wgpu::Sampler,
    /// Stands in for the ambient occlusion of a frame that has none.
    unused_map: wgpu::TextureView,
}

impl LightTables {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let frame = gpu.buffer("frame", size_of::<FrameUniform>() as u64, wgpu::BufferUsages::UNIFORM);
        let filter = wgpu::FilterMode::Linear;
        let linear = wgpu::SamplerDescriptor { mag_filter: filter, min_filter: filter, ..Default::default() };
        Self {
            probes: ProbeTextures::none(gpu),
            probe_sampler: gpu.device.create_sampler(&linear),
            frame_group: gpu.bind(&layouts.frame, [frame.as_entire_binding()]),
            frame,
            lights: ArrayTexture::new(gpu, TextureFormat::Rgba32Float),
            clusters: ArrayTexture::new(gpu, TextureFormat::R32Uint),
            shadow_sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..linear
            }),
            unused_map: gpu.texture_view(&texture_2d("unused", UVec2::ONE, TextureFormat::R8Unorm, UPLOADED)),
        }
    }

    pub fn write(&mut self, gpu: &Gpu, plan: &FramePlan) {
        let (view, LightPlan { shining, clusters, suns, cascades, surroundings, .. }) =
            (&plan.views.drawn, &plan.lights);
        let [right, up] =
            [0, 1].map(|row| view.clip_from_relative().row(row).truncate()).map(|axis| axis / axis.length_squared());
        let bounce = plan.lights.bounce.as_ref();
        if let Some(bounce) = bounce.filter(|bounce| self.probes.probes.as_ptr() != Arc::as_ptr(&bounce.probes)) {
            self.probes = ProbeTextures::new(gpu, &bounce.probes);
        }
        let uniform = FrameUniform {
            ambient: surroundings.ambient,
            own_ambient: surroundings.is_own_ambient.into(),
            sky: surroundings.sky.unwrap_or_default(),
            own_sky: surroundings.sky.is_none().into(),
            right,
            near: view.near(),
            up,
            tiles_per_pixel: clusters.grid.tile_pixels.recip(),
            forward: view.forward(),
            slice_scale: clusters.grid.slice_scale,
            cluster_counts: clusters.grid.counts.as_vec3(),
            slice_bias: clusters.grid.slice_bias,
            light_budget: plan.lights.budget.and_then(|budget| budget.try_into().ok()).unwrap_or(u32::MAX),
            exposure: plan.lights.exposure,
            first_sun: shining.len() as u32,
            light_count: (shining.len() + suns.len()) as u32,
            sunset: surroundings.sunset,
            emission: plan.lights.emission,
            bounce_share: bounce.map_or(0.0, |bounce| bounce.share),
            beside_bounce: surroundings.beside_bounce,
            brightest_probe: bounce.map_or(0.0, |bounce| bounce.probes.brightest),
            grids: bounce.map(|bounce| grid_uniforms(&bounce.probes, view.eye())).unwrap_or_default(),
            cascades: std::array::from_fn(|layer| {
                let cascade = cascades.get(layer).copied().flatten();
                cascade.map_or(Vec4::ZERO, |cascade| (cascade.center - view.eye()).extend(cascade.half_side))
            }),
        };
        gpu.queue.write_buffer(&self.frame, 0, bytemuck::bytes_of(&uniform));

        let lamps = shining.iter().map(|light| light_texels(light, view.eye()));
        let suns = suns.iter().zip((0..suns.len()).rev()).map(|(sun, later_suns)| {
            let [_, shine, cone, rest] = light_texels(sun, view.eye());
            [Vec4::X * later_suns as f32, shine, cone, rest]
        });
        self.lights.write(gpu, lamps.chain(suns).chain([DARK_SUN]).flatten());
        let (starts, entries) = (&clusters.starts, &clusters.entries);
        if plan.style.has_light_masks {
            let lists = starts.windows(2).map(|ends| &entries[ends[0] as usize..ends[1] as usize]);
            self.clusters.write(gpu, lists.map(|list| list.iter().map(|light| 1 << light).sum()));
        } else {
            self.clusters
                .write(gpu, starts.iter().map(|start| start + starts.len() as u32).chain(entries.iter().copied()));
        }
    }

    pub fn group(
        &self,
        gpu: &Gpu,
        layouts: &Layouts,
        [shadow_faces, cascades]: [&wgpu::TextureView; 2],
        ambient_occlusion: Option<&wgpu::TextureView>,
    ) -> wgpu::BindGroup {
        let resources = [
            self.frame.as_entire_binding(),
            BindingResource::TextureView(&self.lights.view),
            BindingResource::TextureView(&self.clusters.view),
            BindingResource::TextureView(shadow_faces),
            BindingResource::Sampler(&self.shadow_sampler),
            BindingResource::TextureView(ambient_occlusion.unwrap_or(&self.unused_map)),
            BindingResource::TextureView(cascades),
            BindingResource::TextureView(&self.probes.light),
            BindingResource::TextureView(&self.probes.depths),
            BindingResource::Sampler(&self.probe_sampler),
        ];
        gpu.bind(&layouts.lighting, resources)
    }
}

/// The shader takes at least one sun in a level that has any. This is the one if none of them shines.
const DARK_SUN: [Vec4; LIGHT_TEXELS] = [Vec4::ZERO, Vec4::NEG_W, Vec4::NEG_Y, Vec4::ZERO];

/// As `light_at` in clusters.wgsl unpacks them.
fn light_texels(light: &FrameLight, eye: Vec3) -> [Vec4; LIGHT_TEXELS] {
    let (volume, is_physical) = (light.volume.relative_to(eye), light.attenuation == Attenuation::Physical);
    let shadow = light.shadow.map_or(-1.0, |shadow| shadow.slot as f32 + shadow.strength / 2.0);
    let near = light.shadow.map_or(0.0, |shadow| shadow.near);
    [
        volume.sphere.center.extend(volume.sphere.radius.powi(-2)),
        light.color.extend(shadow),
        volume.axis.extend(volume.cos_outer),
        Vec4::new(light.cone_scale, is_physical.into(), volume.map_spread().unwrap_or(0.0), near),
    ]
}

/// `Camera` in camera.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct CameraUniform {
    clip_from_relative: Mat4,
    eye: Vec3,
    error_per_distance: f32,
    drawn_size: Vec2,
    full_size: Vec2,
    scale: f32,
    section: f32,
    back_face_depth: f32,
    padding: u32,
}

/// `Frame` in frame.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct FrameUniform {
    ambient: Vec3,
    own_ambient: f32,
    sky: Vec3,
    own_sky: f32,
    right: Vec3,
    near: f32,
    up: Vec3,
    tiles_per_pixel: f32,
    forward: Vec3,
    slice_scale: f32,
    cluster_counts: Vec3,
    slice_bias: f32,
    light_budget: u32,
    exposure: f32,
    first_sun: u32,
    light_count: u32,
    sunset: Vec2,
    emission: f32,
    bounce_share: f32,
    beside_bounce: Vec3,
    brightest_probe: f32,
    grids: [GridUniform; MAX_GRIDS],
    cascades: [Vec4; CASCADE_LAYERS],
}

/// `Material` in material.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct MaterialUniform {
    base: Vec3,
    alpha: f32,
    reflectance: Vec4,
    emissive: Vec3,
    bump_strength: f32,
    metallic: f32,
    roughness: f32,
    transmission: f32,
    baked_strength: f32,
    cutoff: f32,
    padding: [u32; 3],
    uv_transforms: [Vec4; MapSlot::COUNT],
}

impl MaterialUniform {
    pub fn new(look: &Look) -> Self {
        // A file's v points up, and a texture's rows run down.
        let transform = |map: Map| Vec4::new(map.scale.x, -map.scale.y, map.offset.x, 1.0 - map.offset.y);
        Self {
            base: look.diffuse,
            alpha: look.opacity / look.glass_opacity(),
            reflectance: look.reflectance.extend(look.grazing_reflectance),
            emissive: look.emissive,
            bump_strength: look.bump_strength,
            metallic: look.metallic,
            roughness: look.roughness,
            transmission: look.transmission,
            baked_strength: if look.light_map.is_some() { look.light_map_intensity } else { look.occlusion_strength },
            cutoff: look.cutoff.unwrap_or(-1.0),
            padding: [0; 3],
            uv_transforms: MapSlot::ALL.map(|slot| look.map(slot).map(transform).unwrap_or_default()),
        }
    }
}

/// The bytes of a buffer that has a uniform at each multiple of [`UNIFORM_STRIDE`].
pub(super) fn strided<T: bytemuck::Pod>(uniforms: &[T]) -> Vec<u8> {
    let mut bytes = vec![0; uniforms.len() * UNIFORM_STRIDE];
    for (place, uniform) in bytes.chunks_mut(UNIFORM_STRIDE).zip(uniforms) {
        place[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(uniform));
    }
    bytes
}

/// Where Rust puts the fields of a uniform. A test holds it against the WGSL struct of the same name.
pub struct UniformLayout {
    pub name: &'static str,
    pub size: usize,
    pub offsets: Vec<(&'static str, usize)>,
}

pub fn uniform_layouts() -> [UniformLayout; 3] {
    macro_rules! layout {
        ($name:literal, $type:ty: $($field:ident)+) => {{
            let offsets = vec![$((stringify!($field), std::mem::offset_of!($type, $field))),+];
            UniformLayout { name: $name, size: size_of::<$type>(), offsets }
        }};
    }
    [
        layout!("Camera", CameraUniform: clip_from_relative eye error_per_distance drawn_size full_size scale section
            back_face_depth),
        layout!("Frame", FrameUniform: ambient own_ambient sky own_sky right near up tiles_per_pixel forward
            slice_scale cluster_counts slice_bias light_budget exposure first_sun light_count sunset emission
            bounce_share beside_bounce brightest_probe grids cascades),
        layout!("Material", MaterialUniform: base alpha reflectance emissive bump_strength metallic roughness
            transmission baked_strength cutoff uv_transforms),
    ]
}
