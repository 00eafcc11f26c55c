//! Gathered light on the device, as bounce.wgsl reads it.

use super::gpu::{Gpu, UPLOADED, texture_2d};
use crate::bounce::{DEPTH_SIDE, MAX_GRIDS, Probes};
use glam::{UVec2, Vec3};
use std::sync::{Arc, Weak};
use wgpu::TextureFormat;

/// The width of both textures. With it, the depth maps of all the probes that there can be take no more rows than that.
pub(super) const PROBE_TABLE_WIDTH: usize = 1 << 12;

/// `ProbeGrid` in frame.wgsl.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct GridUniform {
    origin: Vec3,
    cells_per_unit: f32,
    counts: Vec3,
    first_probe: f32,
    fade_min: [f32; 4],
    fade_max: [f32; 4],
}

pub(super) fn grid_uniforms(probes: &Probes, eye: Vec3) -> [GridUniform; MAX_GRIDS] {
    let (mut uniforms, mut first_probe) = ([GridUniform::default(); MAX_GRIDS], 0.0);
    for (uniform, grid) in uniforms.iter_mut().zip(&probes.grids) {
        let [fade_min, fade_max] = [grid.fade_min, grid.fade_max].map(|cell| cell.extend(0.0).to_array());
        let (origin, cells_per_unit, counts) = (grid.origin - eye, grid.spacing.recip(), grid.counts.as_vec3());
        *uniform = GridUniform { origin, cells_per_unit, counts, first_probe, fade_min, fade_max };
        first_probe += grid.probe_count() as f32;
    }
    uniforms
}

pub(super) struct ProbeTextures {
    pub probes: Weak<Probes>,
    pub light: wgpu::TextureView,
    pub depths: wgpu::TextureView,
}

impl ProbeTextures {
    /// Fills the bindings until there are probes.
    pub fn none(gpu: &Gpu) -> Self {
        let [light, depths] = [TextureFormat::Rgba32Uint, TextureFormat::R8Unorm]
            .map(|format| gpu.texture_view(&texture_2d("probes", UVec2::ONE, format, UPLOADED)));
        Self { probes: Weak::new(), light, depths }
    }

    pub fn new(gpu: &Gpu, probes: &Arc<Probes>) -> Self {
        let mut texels = probes.texels.clone();
        texels.resize(texels.len().max(1).next_multiple_of(PROBE_TABLE_WIDTH), [0; 4]);
        // The maps lie side by side. They are numbered from 1.
        let per_row = PROBE_TABLE_WIDTH / DEPTH_SIDE;
        let mut depths = vec![[0; DEPTH_SIDE]; (probes.depths.len() + 1).next_multiple_of(per_row) * DEPTH_SIDE];
        for (number, map) in (1..).zip(&probes.depths) {
            for (line, &row) in map.iter().enumerate() {
                depths[(number / per_row * DEPTH_SIDE + line) * per_row + number % per_row] = row;
            }
        }
        Self {
            probes: Arc::downgrade(probes),
            light: table(gpu, TextureFormat::Rgba32Uint, &texels),
            depths: table(gpu, TextureFormat::R8Unorm, depths.as_flattened()),
        }
    }
}

fn table<T: bytemuck::Pod>(gpu: &Gpu, format: TextureFormat, texels: &[T]) -> wgpu::TextureView {
    let size = UVec2::new(PROBE_TABLE_WIDTH as u32, (texels.len() / PROBE_TABLE_WIDTH) as u32);
    let view = gpu.texture_view(&texture_2d("probes", size, format, UPLOADED));
    let bytes_per_row = Some((PROBE_TABLE_WIDTH * size_of::<T>()) as u32);
    let (texture, layout) = (view.texture(), wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() });
    gpu.queue.write_texture(texture.as_image_copy(), bytemuck::cast_slice(texels), layout, texture.size());
    view
}
