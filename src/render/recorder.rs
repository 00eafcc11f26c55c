//! Recording a pass's draw calls, with as few changes of state as their order allows.

use super::GpuLevel;
use super::layouts::Layouts;
use super::mesh::Page;
use super::pipelines::{Features, Holes, Pipeline, Pipelines};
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
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct BoundPage {
    source: Source,
    page: usize,
    indices: Indices,
}

/// What is bound in a pass.
#[derive(Default)]
pub(super) struct Bound {
    pipeline: Option<Pipeline>,
    group: Option<u32>,
    page: Option<BoundPage>,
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
    pub fn record(mut self, PassPlan { pass, calls, rows, .. }: &PassPlan) {
        let (style, materials) = (self.plan.style, &self.level.materials);
        let samples = if matches!(pass, Pass::Prepass | Pass::Color) { style.effects.samples() } else { 1 };
        for call in calls {
            match call {
                DrawCall::Depth(run) => {
                    let look = &materials.looks[run.group as usize];
                    let masked = look.transparency == Transparency::CutOut;
                    let one_sided = style.culls_backs_of(look) && !matches!(pass, Pass::Shadow { .. });
                    let unmasked = if style.has_section { Holes::Section } else { Holes::None };
                    let holes = if masked { Holes::MaskAndSection } else { unmasked };
                    self.use_pipeline(Pipeline::Depth { samples, holes, one_sided });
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
            let size = self.plan.view.size();
            self.pass.set_scissor_rect(0, 0, size.x, size.y);
        }
    }

    fn draw_vertices(&mut self, pipeline: Pipeline, count: u32) {
        self.use_pipeline(pipeline);
        self.pass.draw(0..count, 0..1);
    }

    fn draw_stream(&mut self, pipeline: Pipeline, stream: &StreamBuffer, vertices: u32) {
        if vertices > 0 {
            self.bound.page = None;
            self.pass.set_vertex_buffer(0, stream.buffer.slice(..));
            self.draw_vertices(pipeline, vertices);
        }
    }

    fn draw(&mut self, run: &TriangleRun, indices: Indices) {
        let (level, listed) = (self.level, self.plan.listed.of(run.source));
        let mesh = match run.source {
            Source::Exact | Source::ListedExact => &level.mesh,
            Source::Simplified | Source::ListedSimplified => {
                level.simplified.as_ref().expect("a hierarchy is uploaded before it is planned with")
            }
        };
        let mut draw = |page: usize, triangles: Range<u32>| {
            self.use_page(&mesh.pages[page], BoundPage { source: run.source, page, indices });
            let corners = if indices == Indices::Edges { 6 } else { 3 };
            // The tag reaches the shader as the instance index.
            self.pass.draw_indexed(triangles.start * corners..triangles.end * corners, 0, run.tag..run.tag + 1);
        };
        let Some(listed) = listed else {
            return mesh.locate(&run.triangles).for_each(|(page, triangles)| draw(page, triangles));
        };
        let mut start = run.triangles.start;
        for triangles in
            listed[start as usize..run.triangles.end as usize].chunk_by(|&a, &b| mesh.page_of(a) == mesh.page_of(b))
        {
            let end = start + triangles.len() as u32;
            draw(mesh.page_of(triangles[0]), start..end);
            start = end;
        }
    }

    fn use_page(&mut self, page: &Page, bound: BoundPage) {
        if self.bound.page.replace(bound) != Some(bound) {
            self.pass.set_vertex_buffer(0, page.positions.slice(..));
            self.pass.set_vertex_buffer(1, page.attributes.slice(..));
            let buffer = match bound.indices {
                _ if bound.source == Source::ListedExact => &self.streams.exact.buffer,
                _ if bound.source == Source::ListedSimplified => &self.streams.simplified.buffer,
                Indices::Triangles => &page.indices,
                Indices::Edges => page.edges.as_ref().expect("a wireframe's edges are made before it is recorded"),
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
