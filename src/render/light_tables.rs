//! The frame's constants, lamps and cluster lists, as the shaders read them.

use super::Gpu;
use super::layouts::Layouts;
use super::targets::{plain, view};
use crate::frame::{DIGIT_GLYPHS, FramePlan, LIGHT_COUNT_COLORS};
use glam::{UVec2, UVec4, Vec3, Vec4};
use wgpu::{BindingResource, TextureFormat, TextureUsages};

/// `TABLE_WIDTH_BITS` in lighting.wgsl; the least texture size that a device may have.
const TABLE_WIDTH: usize = 1 << 11;

/// `Frame` in frame.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct FrameUniform {
    ambient: Vec4,
    right_and_near: Vec4,
    up_and_tiles_per_pixel: Vec4,
    forward_and_slice_scale: Vec4,
    counts_and_slice_bias: Vec4,
    count_colors: [Vec4; LIGHT_COUNT_COLORS.len()],
    digit_glyphs: [UVec4; DIGIT_GLYPHS.len()],
    light_budget: u32,
    exposure: f32,
    padding: [u32; 2],
}

/// An array in a texture, which grows to fit.
struct Table<T> {
    texels: Vec<T>,
    view: wgpu::TextureView,
}

impl<T: bytemuck::Pod> Table<T> {
    fn new(gpu: &Gpu, format: TextureFormat) -> Self {
        Self { texels: Vec::new(), view: Self::allocate(gpu, format, 1) }
    }

    fn allocate(gpu: &Gpu, format: TextureFormat, rows: u32) -> wgpu::TextureView {
        view(
            gpu,
            &plain(
                "table",
                UVec2::new(TABLE_WIDTH as u32, rows),
                format,
                TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            ),
        )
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

pub(super) struct LightTables {
    frame: wgpu::Buffer,
    /// The frame's constants alone.
    pub frame_group: wgpu::BindGroup,
    lamps: Table<Vec4>,
    clusters: Table<u32>,
    shadow_sampler: wgpu::Sampler,
    /// Stands in for the ambient occlusion of a frame that has none.
    unused_map: wgpu::TextureView,
}

impl LightTables {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let frame = gpu.buffer("frame", size_of::<FrameUniform>() as u64, wgpu::BufferUsages::UNIFORM);
        Self {
            frame_group: gpu.bind(&layouts.frame, [frame.as_entire_binding()]),
            frame,
            lamps: Table::new(gpu, TextureFormat::Rgba32Float),
            clusters: Table::new(gpu, TextureFormat::R32Uint),
            shadow_sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            unused_map: view(gpu, &plain("unused", UVec2::ONE, TextureFormat::R8Unorm, TextureUsages::TEXTURE_BINDING)),
        }
    }

    pub fn write(&mut self, gpu: &Gpu, plan: &FramePlan) {
        let (view, grid) = (&plan.view, plan.light_lists.grid);
        let [right, up] =
            [0, 1].map(|row| view.clip_from_relative().row(row).truncate()).map(|axis| axis / axis.length_squared());
        let uniform = FrameUniform {
            ambient: plan.ambient.color.extend(plan.ambient.varies_with_normal.into()),
            right_and_near: right.extend(view.near()),
            up_and_tiles_per_pixel: up.extend(grid.tile_pixels.recip()),
            forward_and_slice_scale: view.forward().extend(grid.slice_scale),
            counts_and_slice_bias: grid.counts.as_vec3().extend(grid.slice_bias),
            count_colors: LIGHT_COUNT_COLORS.map(|color| (Vec3::from(color.map(f32::from)) / 255.0).extend(1.0)),
            digit_glyphs: DIGIT_GLYPHS.map(UVec4::splat),
            light_budget: plan.light_budget.and_then(|budget| budget.try_into().ok()).unwrap_or(u32::MAX),
            exposure: plan.exposure,
            padding: [0; 2],
        };
        gpu.queue.write_buffer(&self.frame, 0, bytemuck::bytes_of(&uniform));

        let lamps = plan.lamps.iter().flat_map(|lamp| {
            let shadow = lamp.shadow.map_or(-1.0, |shadow| shadow.slot as f32 + shadow.strength / 2.0);
            [(lamp.reach.center - view.eye()).extend(lamp.reach.radius.powi(-2)), lamp.color.extend(shadow)]
        });
        self.lamps.write(gpu, lamps);
        let (starts, entries) = (&plan.light_lists.starts, &plan.light_lists.entries);
        if plan.style.has_lamp_masks {
            let lists = starts.windows(2).map(|ends| &entries[ends[0] as usize..ends[1] as usize]);
            self.clusters.write(gpu, lists.map(|list| list.iter().map(|lamp| 1 << lamp).sum()));
        } else {
            self.clusters
                .write(gpu, starts.iter().map(|start| start + starts.len() as u32).chain(entries.iter().copied()));
        }
    }

    pub fn group(
        &self,
        gpu: &Gpu,
        layouts: &Layouts,
        shadow_maps: &wgpu::TextureView,
        ambient_occlusion: Option<&wgpu::TextureView>,
    ) -> wgpu::BindGroup {
        let resources = [
            self.frame.as_entire_binding(),
            BindingResource::TextureView(&self.lamps.view),
            BindingResource::TextureView(&self.clusters.view),
            BindingResource::TextureView(shadow_maps),
            BindingResource::Sampler(&self.shadow_sampler),
            BindingResource::TextureView(ambient_occlusion.unwrap_or(&self.unused_map)),
        ];
        gpu.bind(&layouts.lighting, resources)
    }
}
