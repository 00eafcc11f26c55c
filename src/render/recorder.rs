//! Recording a pass's draw calls, with as few changes of state as their order allows.

use super::bindings::Layouts;
use super::gpu::Gpu;
use super::level::GpuLevel;
use super::mesh::MeshPage;
use super::pipelines::{DepthHoles, InstanceData, MaterialFeatures, Pipeline, PipelineKey, Pipelines, Placing};
use crate::frame::{DrawCall, FramePlan, IndexSource, Instance, MeshId, Pass, PassPlan, Style, TriangleRun};
use crate::level::Transparency;
use std::collections::BTreeMap;
use std::ops::Range;
use wgpu::{BufferUsages, IndexFormat};

/// Instances go into buffers of at most this many, which any device allows.
const INSTANCES_PER_BUFFER: u32 = 1 << 20;

/// What the indices of a draw join.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Topology {
    Triangles,
    Edges,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct BoundPage {
    mesh: MeshId,
    source: IndexSource,
    page: usize,
    topology: Topology,
}

/// What is bound in a pass.
#[derive(Default)]
pub(super) struct BoundState {
    pipeline: Option<PipelineKey>,
    group: Option<u32>,
    page: Option<BoundPage>,
    instance_buffer: Option<u32>,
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
        for call in calls {
            let key = pipeline_for(call, *pass, &self.plan.style, self.level);
            match call {
                DrawCall::Depth(run) => {
                    if matches!(key.pipeline, Pipeline::Depth { holes: DepthHoles::MaskAndSection { .. }, .. }) {
                        self.use_group(run.group);
                    }
                    self.draw(key, run, Topology::Triangles);
                }
                DrawCall::Surface(run) | DrawCall::OpaqueTexels(run) => {
                    self.use_group(run.group);
                    self.draw(key, run, Topology::Triangles);
                }
                DrawCall::Edges(run) => self.draw(key, run, Topology::Edges),
                DrawCall::Sky => {
                    self.use_group(0);
                    self.draw_vertices(key, 3);
                }
                DrawCall::Filter => self.draw_vertices(key, if *pass == Pass::Enlarge { 6 } else { 3 }),
                &DrawCall::Lines { vertices, .. } => self.draw_stream(key, &self.streams.lines, vertices),
                &DrawCall::Shapes { vertices } => self.draw_stream(key, &self.streams.shapes, vertices),
            }
        }
        // On OpenGL, wgpu resolves MSAA with the last scissor still on, which would resolve only this band.
        if *pass == Pass::Color && rows.is_some() {
            let size = self.plan.views.drawn.size();
            self.pass.set_scissor_rect(0, 0, size.x, size.y);
        }
    }

    fn draw_vertices(&mut self, key: PipelineKey, count: u32) {
        self.use_pipeline(key);
        self.pass.draw(0..count, 0..1);
    }

    fn draw_stream(&mut self, key: PipelineKey, stream: &wgpu::Buffer, vertices: u32) {
        self.bound.page = None;
        self.pass.set_vertex_buffer(0, stream.slice(..));
        self.draw_vertices(key, vertices);
    }

    fn draw(&mut self, key: PipelineKey, run: &TriangleRun, topology: Topology) {
        self.use_pipeline(key);
        let Some(Range { mut start, end }) = run.instances.as_ref().map(|all| all.range.clone()) else {
            // The merged mesh's tag reaches the shader as the instance index.
            return self.draw_instances(run, topology, run.tag..run.tag + 1);
        };
        while start < end {
            let (buffer, first) = (start / INSTANCES_PER_BUFFER, start % INSTANCES_PER_BUFFER);
            if self.bound.instance_buffer.replace(buffer) != Some(buffer) {
                self.pass.set_vertex_buffer(3, self.streams.instances[buffer as usize].slice(..));
            }
            let count = (end - start).min(INSTANCES_PER_BUFFER - first);
            self.draw_instances(run, topology, first..first + count);
            start += count;
        }
    }

    fn draw_instances(&mut self, run: &TriangleRun, topology: Topology, instances: Range<u32>) {
        let (mesh, plan, streams) = (self.level.mesh(run.mesh), self.plan, self.streams);
        let mut draw = |page: usize, triangles: Range<u32>| {
            self.use_page(&mesh.pages[page], BoundPage { mesh: run.mesh, source: run.indices, page, topology });
            let corners = if topology == Topology::Edges { 6 } else { 3 };
            self.pass.draw_indexed(triangles.start * corners..triangles.end * corners, 0, instances.clone());
        };
        if run.indices == IndexSource::Static {
            return mesh.locate(&run.triangles).for_each(|(page, triangles)| draw(page, triangles));
        }
        let chosen = &plan.indices.of(run.mesh)[run.triangles.start as usize..run.triangles.end as usize];
        let mut start = streams.first_triangles[&run.mesh] + run.triangles.start;
        for triangles in chosen.chunk_by(|&a, &b| mesh.page_of(a) == mesh.page_of(b)) {
            let end = start + triangles.len() as u32;
            draw(mesh.page_of(triangles[0]), start..end);
            start = end;
        }
    }

    fn use_page(&mut self, page: &MeshPage, bound: BoundPage) {
        if self.bound.page.replace(bound) != Some(bound) {
            self.pass.set_vertex_buffer(0, page.positions.slice(..));
            self.pass.set_vertex_buffer(1, page.attributes.slice(..));
            page.extras.iter().for_each(|extras| self.pass.set_vertex_buffer(2, extras.slice(..)));
            let buffer = match (bound.source, bound.topology) {
                (IndexSource::PerFrame, _) => &self.streams.indices,
                (IndexSource::Static, Topology::Triangles) => &page.indices,
                (IndexSource::Static, Topology::Edges) => {
                    page.edges.as_ref().expect("a wireframe's edges are made before it is recorded")
                }
            };
            self.pass.set_index_buffer(buffer.slice(..), IndexFormat::Uint32);
        }
    }

    fn use_pipeline(&mut self, key: PipelineKey) {
        if self.bound.pipeline.replace(key) != Some(key) {
            self.pass.set_pipeline(self.pipelines.get(self.layouts, key));
        }
    }

    fn use_group(&mut self, group: u32) {
        if self.bound.group.replace(group) != Some(group) {
            self.pass.set_bind_group(1, &self.level.materials.bind_groups[group as usize], &[]);
        }
    }
}

pub(super) fn pipeline_for(call: &DrawCall, pass: Pass, style: &Style, level: &GpuLevel) -> PipelineKey {
    let samples = if matches!(pass, Pass::Prepass | Pass::Color) { style.effects.samples() } else { 1 };
    let pipeline = match *call {
        DrawCall::Depth(ref run) => {
            let look = &level.materials.looks[run.group as usize];
            let holes = match look.transparency {
                Transparency::Solid if style.has_section => DepthHoles::Section,
                Transparency::Solid => DepthHoles::None,
                _ => DepthHoles::MaskAndSection { is_glass: look.transmission > 0.0 },
            };
            let one_sided = style.culls_backs_of(look) && !matches!(pass, Pass::Shadow { .. });
            Pipeline::Depth { samples, holes, one_sided }
        }
        DrawCall::Surface(ref run) | DrawCall::OpaqueTexels(ref run) => {
            let (look, has_extras) = (&level.materials.looks[run.group as usize], level.mesh(run.mesh).has_extras());
            let mut features = MaterialFeatures::new(look, level.materials.is_pixel_art(look), has_extras, style);
            features.is_blended &= matches!(call, DrawCall::Surface(_));
            Pipeline::Surface(*style, features)
        }
        DrawCall::Edges(_) => Pipeline::Edges(*style),
        DrawCall::Sky => Pipeline::Sky(*style),
        DrawCall::Filter if pass == Pass::AmbientGather => Pipeline::AmbientGather,
        DrawCall::Filter if pass == Pass::AmbientBlur => Pipeline::AmbientBlur,
        DrawCall::Filter => Pipeline::Enlarge,
        DrawCall::Lines { hidden, .. } => Pipeline::Lines { samples, hidden },
        DrawCall::Shapes { .. } => Pipeline::Flat { samples },
    };
    let placing = match call.run().and_then(|run| run.instances.as_ref()) {
        Some(instances) if instances.is_mirrored => Placing::Mirrored,
        Some(_) => Placing::Instanced,
        None => Placing::None,
    };
    PipelineKey { pipeline, placing }
}

/// The geometry that is written anew for each frame.
pub(super) struct StreamBuffers {
    /// The plan's own indices, each numbered as in its own page, and where each mesh's triangles start among them.
    indices: wgpu::Buffer,
    first_triangles: BTreeMap<MeshId, u32>,
    instances: Vec<wgpu::Buffer>,
    lines: wgpu::Buffer,
    shapes: wgpu::Buffer,
    /// What is on its way to those.
    corners: Vec<[u32; 3]>,
    placed: Vec<InstanceData>,
}

impl StreamBuffers {
    pub fn new(gpu: &Gpu) -> Self {
        let [instances, lines, shapes] = [BufferUsages::VERTEX; 3].map(|usage| gpu.buffer("stream", 1024, usage));
        let indices = gpu.buffer("stream", 1024, BufferUsages::INDEX);
        let (first_triangles, corners, placed) = Default::default();
        Self { indices, first_triangles, instances: vec![instances], lines, shapes, corners, placed }
    }

    pub fn write(&mut self, gpu: &Gpu, level: &GpuLevel, plan: &FramePlan) {
        self.corners.clear();
        for (&mesh, triangles) in plan.indices.triangles.iter().filter(|(_, triangles)| !triangles.is_empty()) {
            self.first_triangles.insert(mesh, self.corners.len() as u32);
            self.corners.extend(level.mesh(mesh).corners(&plan.meshes.get(mesh).forest, triangles));
        }
        refill(gpu, &mut self.indices, &self.corners);

        let placements = plan.meshes.trees.placements();
        let data = |&Instance { placement, tag }: &Instance| InstanceData {
            transform: *placements[placement as usize].transform(),
            tag,
        };
        for (index, instances) in plan.indices.instances.chunks(INSTANCES_PER_BUFFER as usize).enumerate() {
            if index == self.instances.len() {
                self.instances.push(gpu.buffer("stream", 1024, BufferUsages::VERTEX));
            }
            self.placed.clear();
            self.placed.extend(instances.iter().map(data));
            refill(gpu, &mut self.instances[index], &self.placed);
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
