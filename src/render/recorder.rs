//! Recording a pass's draw calls, with as few changes of state as their order allows.

use super::bindings::Layouts;
use super::gpu::Gpu;
use super::level::GpuLevel;
use super::mesh::MeshPage;
use super::pipelines::{DepthHoles, MaterialFeatures, Pipeline, Pipelines};
use crate::frame::{DrawCall, FramePlan, IndexSource, MeshKind, Pass, PassPlan, TriangleRun};
use crate::level::Transparency;
use std::ops::Range;
use wgpu::{BufferUsages, IndexFormat};

/// What the indices of a draw join.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Topology {
    Triangles,
    Edges,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct BoundPage {
    mesh: MeshKind,
    source: IndexSource,
    page: usize,
    topology: Topology,
}

/// What is bound in a pass.
#[derive(Default)]
pub(super) struct BoundState {
    pipeline: Option<Pipeline>,
    group: Option<u32>,
    page: Option<BoundPage>,
}

pub(super) struct Recorder<'a> {
    pub pass: wgpu::RenderPass<'a>,
    pub pipelines: &'a mut Pipelines,
    pub layouts: &'a Layouts,
    pub streams: &'a StreamBuffers,
    pub level: &'a GpuLevel,
    pub plan: &'a FramePlan,
    pub bound: BoundState,
}

impl Recorder<'_> {
    pub fn record(mut self, PassPlan { pass, calls, rows, .. }: &PassPlan) {
        let (style, materials) = (self.plan.style, &self.level.materials);
        let samples = if matches!(pass, Pass::Prepass | Pass::Color) { style.effects.samples() } else { 1 };
        for call in calls {
            match call {
                DrawCall::Depth(run) => {
                    let look = &materials.looks[run.group as usize];
                    let masked = look.transparency == Transparency::CutOut;
                    let one_sided = style.culls_backs_of(look) && !matches!(pass, Pass::Shadow { .. });
                    let unmasked = if style.has_section { DepthHoles::Section } else { DepthHoles::None };
                    let holes = if masked { DepthHoles::MaskAndSection } else { unmasked };
                    self.use_pipeline(Pipeline::Depth { samples, holes, one_sided });
                    if masked {
                        self.use_group(run.group);
                    }
                    self.draw(run, Topology::Triangles);
                }
                DrawCall::Surface(run) => {
                    let look = &materials.looks[run.group as usize];
                    let features = MaterialFeatures::new(look, materials.is_pixel_art(look), &style);
                    self.use_pipeline(Pipeline::Surface(style, features));
                    self.use_group(run.group);
                    self.draw(run, Topology::Triangles);
                }
                DrawCall::Edges(run) => {
                    self.use_pipeline(Pipeline::Edges(style));
                    self.draw(run, Topology::Edges);
                }
                DrawCall::Sky => {
                    self.use_group(0);
                    self.draw_vertices(Pipeline::Sky(style), 3);
                }
                DrawCall::Filter => match pass {
                    Pass::AmbientGather => self.draw_vertices(Pipeline::AmbientGather, 3),
                    Pass::AmbientBlur => self.draw_vertices(Pipeline::AmbientBlur, 3),
                    _ => self.draw_vertices(Pipeline::Enlarge, 6),
                },
                &DrawCall::Overlays { lines, shapes } => {
                    let streams = self.streams;
                    self.draw_stream(Pipeline::Lines { samples, hidden: true }, &streams.lines, lines);
                    self.draw_stream(Pipeline::Lines { samples, hidden: false }, &streams.lines, lines);
                    self.draw_stream(Pipeline::Flat { samples }, &streams.shapes, shapes);
                }
            }
        }
        // On OpenGL, wgpu resolves MSAA with the last scissor still on, which would resolve only this band.
        if *pass == Pass::Color && rows.is_some() {
            let size = self.plan.views.drawn.size();
            self.pass.set_scissor_rect(0, 0, size.x, size.y);
        }
    }

    fn draw_vertices(&mut self, pipeline: Pipeline, count: u32) {
        self.use_pipeline(pipeline);
        self.pass.draw(0..count, 0..1);
    }

    fn draw_stream(&mut self, pipeline: Pipeline, stream: &wgpu::Buffer, vertices: u32) {
        if vertices > 0 {
            self.bound.page = None;
            self.pass.set_vertex_buffer(0, stream.slice(..));
            self.draw_vertices(pipeline, vertices);
        }
    }

    fn draw(&mut self, run: &TriangleRun, topology: Topology) {
        let level = self.level;
        let mesh = if run.mesh == MeshKind::Exact { Some(&level.mesh) } else { level.simplified.as_ref() };
        let mesh = mesh.expect("a hierarchy is uploaded before it is planned with");
        let chosen = self.plan.indices.of(run.mesh);
        let mut draw = |page: usize, triangles: Range<u32>| {
            self.use_page(&mesh.pages[page], BoundPage { mesh: run.mesh, source: run.indices, page, topology });
            let corners = if topology == Topology::Edges { 6 } else { 3 };
            // The tag reaches the shader as the instance index.
            self.pass.draw_indexed(triangles.start * corners..triangles.end * corners, 0, run.tag..run.tag + 1);
        };
        if run.indices == IndexSource::Static {
            return mesh.locate(&run.triangles).for_each(|(page, triangles)| draw(page, triangles));
        }
        let mut start = run.triangles.start;
        for triangles in
            chosen[start as usize..run.triangles.end as usize].chunk_by(|&a, &b| mesh.page_of(a) == mesh.page_of(b))
        {
            let end = start + triangles.len() as u32;
            draw(mesh.page_of(triangles[0]), start..end);
            start = end;
        }
    }

    fn use_page(&mut self, page: &MeshPage, bound: BoundPage) {
        if self.bound.page.replace(bound) != Some(bound) {
            self.pass.set_vertex_buffer(0, page.positions.slice(..));
            self.pass.set_vertex_buffer(1, page.attributes.slice(..));
            let buffer = match (bound.source, bound.mesh, bound.topology) {
                (IndexSource::PerFrame, MeshKind::Exact, _) => &self.streams.exact,
                (IndexSource::PerFrame, MeshKind::Simplified, _) => &self.streams.simplified,
                (IndexSource::Static, _, Topology::Triangles) => &page.indices,
                (IndexSource::Static, _, Topology::Edges) => {
                    page.edges.as_ref().expect("a wireframe's edges are made before it is recorded")
                }
            };
            self.pass.set_index_buffer(buffer.slice(..), IndexFormat::Uint32);
        }
    }

    fn use_pipeline(&mut self, pipeline: Pipeline) {
        if self.bound.pipeline.replace(pipeline) != Some(pipeline) {
            self.pass.set_pipeline(self.pipelines.get(self.layouts, pipeline));
        }
    }

    fn use_group(&mut self, group: u32) {
        if self.bound.group.replace(group) != Some(group) {
            self.pass.set_bind_group(1, &self.level.materials.bind_groups[group as usize], &[]);
        }
    }
}

/// The geometry that is written anew for each frame.
pub(super) struct StreamBuffers {
    /// The plan's own indices, each numbered as in its own page.
    pub exact: wgpu::Buffer,
    pub simplified: wgpu::Buffer,
    pub lines: wgpu::Buffer,
    pub shapes: wgpu::Buffer,
}

impl StreamBuffers {
    pub fn new(gpu: &Gpu) -> Self {
        let [exact, simplified] = [BufferUsages::INDEX; 2].map(|usage| gpu.buffer("stream", 1024, usage));
        let [lines, shapes] = [BufferUsages::VERTEX; 2].map(|usage| gpu.buffer("stream", 1024, usage));
        Self { exact, simplified, lines, shapes }
    }

    pub fn write(&mut self, gpu: &Gpu, level: &GpuLevel, plan: &FramePlan) {
        refill(gpu, &mut self.exact, &level.mesh.corners(&plan.mesh.forest, &plan.indices.exact));
        if let Some((on_gpu, mesh)) = level.simplified.as_ref().zip(plan.simplified.as_ref()) {
            refill(gpu, &mut self.simplified, &on_gpu.corners(&mesh.forest, &plan.indices.simplified));
        }
        refill(gpu, &mut self.lines, &plan.overlays.lines);
        refill(gpu, &mut self.shapes, &plan.overlays.shapes);
    }
}

/// Replaces a buffer's contents, and the buffer itself if it is too small.
fn refill<T: bytemuck::Pod>(gpu: &Gpu, buffer: &mut wgpu::Buffer, items: &[T]) {
    if size_of_val(items) as u64 > buffer.size() {
        *buffer = gpu.buffer("stream", size_of_val(items).next_power_of_two() as u64, buffer.usage());
    }
    if !items.is_empty() {
        gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(items));
    }
}
