//! Recording a pass's draw calls, with as few changes of state as their order allows.

use super::GpuLevel;
use super::layouts::Layouts;
use super::pipelines::{Features, Pipeline, Pipelines};
use super::streams::{StreamBuffer, Streams};
use crate::frame::{DrawCall, FramePlan, Pass, PassPlan, Source, TriangleRun};
use crate::level::Transparency;
use std::ops::Range;
use wgpu::IndexFormat;

/// Which index buffer is bound.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Indices {
    Triangles,
    Edges,
    Sorted,
}

/// What is bound in a pass.
#[derive(Default)]
pub(super) struct Bound {
    pipeline: Option<Pipeline>,
    group: Option<u32>,
    page: Option<(usize, Indices)>,
}

pub(super) struct Recorder<'a> {
    pub pass: wgpu::RenderPass<'a>,
    pub pipelines: &'a mut Pipelines,
    pub layouts: &'a Layouts,
    pub streams: &'a Streams,
    pub level: &'a GpuLevel,
    pub plan: &'a FramePlan,
    pub bound: Bound,
}

impl Recorder<'_> {
    pub fn record(mut self, PassPlan { pass, calls }: &PassPlan) {
        let (style, materials) = (self.plan.style, &self.level.materials);
        let samples = if matches!(pass, Pass::Prepass | Pass::Color) { style.effects.samples() } else { 1 };
        let one_sided = style.is_one_sided() && !matches!(pass, Pass::Shadow { .. });
        for call in calls {
            match call {
                DrawCall::Depth(run) => {
                    let masked = materials.looks[run.group as usize].transparency == Transparency::CutOut;
                    self.use_pipeline(Pipeline::Depth { samples, masked, one_sided });
                    if masked {
                        self.use_group(run.group);
                    }
                    self.draw(run, Indices::Triangles);
                }
                DrawCall::Surface(run) => {
                    let look = &materials.looks[run.group as usize];
                    self.use_pipeline(Pipeline::Surface(style, Features::new(look, materials.is_crisp(look), &style)));
                    self.use_group(run.group);
                    self.draw(run, Indices::Triangles);
                }
                DrawCall::Edges(run) => {
                    self.use_pipeline(Pipeline::Edges(style));
                    self.draw(run, Indices::Edges);
                }
                DrawCall::Sky => {
                    self.use_group(0);
                    self.fill_screen(Pipeline::Sky(style));
                }
                DrawCall::Filter if *pass == Pass::AmbientGather => self.fill_screen(Pipeline::AmbientGather),
                DrawCall::Filter => self.fill_screen(Pipeline::AmbientBlur),
                DrawCall::Overlays => {
                    let (streams, overlays) = (self.streams, &self.plan.overlays);
                    self.draw_stream(Pipeline::Lines { samples, hidden: true }, &streams.lines, overlays.lines.len());
                    self.draw_stream(Pipeline::Lines { samples, hidden: false }, &streams.lines, overlays.lines.len());
                    self.draw_stream(Pipeline::Flat { samples }, &streams.shapes, overlays.shapes.len());
                }
            }
        }
    }

    fn fill_screen(&mut self, pipeline: Pipeline) {
        self.use_pipeline(pipeline);
        self.pass.draw(0..3, 0..1);
    }

    fn draw_stream(&mut self, pipeline: Pipeline, stream: &StreamBuffer, vertices: usize) {
        if vertices > 0 {
            self.use_pipeline(pipeline);
            self.bound.page = None;
            self.pass.set_vertex_buffer(0, stream.buffer.slice(..));
            self.pass.draw(0..vertices as u32, 0..1);
        }
    }

    fn draw(&mut self, run: &TriangleRun, indices: Indices) {
        let mesh = &self.level.mesh;
        if run.source == Source::Exact {
            return mesh
                .locate(&run.triangles)
                .for_each(|(page, range)| self.draw_indexed(page, indices, range, run.tag));
        }
        let mut start = run.triangles.start;
        let sorted = &self.plan.sorted[start as usize..run.triangles.end as usize];
        for triangles in sorted.chunk_by(|&a, &b| mesh.page_of(a) == mesh.page_of(b)) {
            let end = start + triangles.len() as u32;
            self.draw_indexed(mesh.page_of(triangles[0]), Indices::Sorted, start..end, run.tag);
            start = end;
        }
    }

    /// `tag` reaches the shader as the instance index.
    fn draw_indexed(&mut self, page: usize, indices: Indices, triangles: Range<u32>, tag: u32) {
        if self.bound.page.replace((page, indices)) != Some((page, indices)) {
            let page = &self.level.mesh.pages[page];
            self.pass.set_vertex_buffer(0, page.positions.slice(..));
            self.pass.set_vertex_buffer(1, page.attributes.slice(..));
            let buffer = match indices {
                Indices::Triangles => &page.indices,
                Indices::Edges => page.edges.as_ref().expect("a wireframe's edges are made before it is recorded"),
                Indices::Sorted => &self.streams.sorted.buffer,
            };
            self.pass.set_index_buffer(buffer.slice(..), IndexFormat::Uint32);
        }
        let per_triangle = if indices == Indices::Edges { 6 } else { 3 };
        self.pass.draw_indexed(triangles.start * per_triangle..triangles.end * per_triangle, 0, tag..tag + 1);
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
