//! The cameras of a frame's passes, in one buffer.

use super::Gpu;
use super::layouts::Layouts;
use crate::camera::View;
use crate::frame::FramePlan;
use crate::lights::SHADOW_BUDGET;
use glam::{Mat4, Vec2, Vec4};

#[derive(Clone, Copy)]
pub(super) enum Camera {
    Main,
    /// The main camera, shifted so that each pixel's middle falls on its first MSAA sample. Occlusion
    /// culling is exact at the samples, but not between them.
    FirstSample,
    /// That of the finished picture, where the main one draws smaller.
    Full,
    /// By its place among the faces that this frame redraws.
    Shadow(usize),
}

/// `Camera` in camera.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Uniform {
    clip_from_relative: Mat4,
    eye_and_error: Vec4,
    sizes: Vec4,
    scale_and_section: Vec4,
    padding: [Vec4; 9],
}

const STRIDE: usize = size_of::<Uniform>();
const _: () = assert!(STRIDE == 256, "the largest alignment that a device may ask of a dynamic offset");

pub(super) struct Cameras {
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl Cameras {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let buffer = gpu.buffer("cameras", ((3 + 6 * SHADOW_BUDGET) * STRIDE) as u64, wgpu::BufferUsages::UNIFORM);
        let first = wgpu::BufferBinding { buffer: &buffer, offset: 0, size: wgpu::BufferSize::new(STRIDE as u64) };
        Self { group: gpu.bind(&layouts.camera, [wgpu::BindingResource::Buffer(first)]), buffer }
    }

    pub fn write(&self, gpu: &Gpu, plan: &FramePlan) {
        let uniform = |view: &View, pixels: Vec2| Uniform {
            clip_from_relative: Mat4::from_translation((pixels * 2.0 / view.size().as_vec2()).extend(0.0))
                * view.clip_from_relative(),
            eye_and_error: view.eye().extend(plan.detail.lod / plan.view.focal_length()),
            sizes: Vec4::from((plan.view.size().as_vec2(), plan.full_view.size().as_vec2())),
            scale_and_section: Vec4::new(
                plan.detail.scale,
                plan.section.map_or(f32::MAX, |y| y - view.eye().y),
                0.0,
                0.0,
            ),
            padding: Default::default(),
        };
        let to_first_sample = if plan.style.effects.multisampling { Vec2::new(0.125, -0.375) } else { Vec2::ZERO };
        let mut uniforms = vec![
            uniform(&plan.view, Vec2::ZERO),
            uniform(&plan.view, to_first_sample),
            uniform(&plan.full_view, Vec2::ZERO),
        ];
        uniforms.extend(plan.shadow_views.iter().map(|view| uniform(view, Vec2::ZERO)));
        gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(&uniforms));
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass, camera: Camera) {
        let index = match camera {
            Camera::Main => 0,
            Camera::FirstSample => 1,
            Camera::Full => 2,
            Camera::Shadow(face) => 3 + face,
        };
        pass.set_bind_group(0, &self.group, &[(index * STRIDE) as u32]);
    }
}
