//! The geometry that is written anew for each frame: listed triangles and overlays.

use super::{Gpu, GpuLevel};
use crate::frame::FramePlan;
use wgpu::BufferUsages;

pub(super) struct Streams {
    /// The corners of the plan's listed triangles, each numbered as in its own page.
    pub exact: StreamBuffer,
    pub simplified: StreamBuffer,
    pub lines: StreamBuffer,
    pub shapes: StreamBuffer,
}

impl Streams {
    pub fn new(gpu: &Gpu) -> Self {
        let [exact, simplified] = [BufferUsages::INDEX; 2].map(|usage| StreamBuffer::new(gpu, usage));
        let [lines, shapes] = [BufferUsages::VERTEX; 2].map(|usage| StreamBuffer::new(gpu, usage));
        Self { exact, simplified, lines, shapes }
    }

    pub fn write(&mut self, gpu: &Gpu, level: &GpuLevel, plan: &FramePlan) {
        self.exact.write(gpu, bytemuck::cast_slice(&level.mesh.corners(&plan.mesh.forest, &plan.listed.exact)));
        if let Some((on_gpu, mesh)) = level.simplified.as_ref().zip(plan.simplified.as_ref()) {
            self.simplified.write(gpu, bytemuck::cast_slice(&on_gpu.corners(&mesh.forest, &plan.listed.simplified)));
        }
        self.lines.write(gpu, bytemuck::cast_slice(&plan.overlays.lines));
        self.shapes.write(gpu, bytemuck::cast_slice(&plan.overlays.shapes));
    }
}

/// A buffer that is written every frame, and grows to fit.
pub(super) struct StreamBuffer {
    pub buffer: wgpu::Buffer,
}

impl StreamBuffer {
    fn new(gpu: &Gpu, usage: wgpu::BufferUsages) -> Self {
        Self { buffer: gpu.buffer("stream", 1024, usage) }
    }

    fn write(&mut self, gpu: &Gpu, bytes: &[u8]) {
        if bytes.len() as u64 > self.buffer.size() {
            self.buffer = gpu.buffer("stream", bytes.len().next_power_of_two() as u64, self.buffer.usage());
        }
        if !bytes.is_empty() {
            gpu.queue.write_buffer(&self.buffer, 0, bytes);
        }
    }
}
