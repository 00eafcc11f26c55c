//! The geometry that is written anew for each frame: sorted triangles and overlays.

use super::Gpu;
use super::mesh::Mesh;
use crate::frame::FramePlan;
use wgpu::BufferUsages;

pub(super) struct Streams {
    /// The corners of the plan's sorted triangles, each numbered as in its own page.
    pub sorted: StreamBuffer,
    pub lines: StreamBuffer,
    pub shapes: StreamBuffer,
}

impl Streams {
    pub fn new(gpu: &Gpu) -> Self {
        let [sorted, lines, shapes] = [BufferUsages::INDEX, BufferUsages::VERTEX, BufferUsages::VERTEX]
            .map(|usage| StreamBuffer::new(gpu, usage));
        Self { sorted, lines, shapes }
    }

    pub fn write(&mut self, gpu: &Gpu, mesh: &Mesh, plan: &FramePlan) {
        let corners = |&triangle: &u32| {
            let page = &mesh.pages[mesh.page_of(triangle)];
            page.triangle_indices(&plan.mesh.forest)[(triangle - page.triangles.start) as usize]
        };
        self.sorted.write(gpu, bytemuck::cast_slice(&plan.sorted.iter().map(corners).collect::<Vec<_>>()));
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
