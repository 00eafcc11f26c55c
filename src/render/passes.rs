//! Recording the level's draws into a pass, with as few changes of state as their order allows.

use super::Gpu;
use super::frame::Drawable;
use super::gpu::StreamBuffer;
use super::layouts::Layouts;
use super::pipelines::{Features, Pipeline, Pipelines, Style};
use crate::tree::Forest;
use crate::visibility::{Draw, Surface};
use std::ops::Range;
use wgpu::IndexFormat;

/// Which index buffer is bound.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Indices {
    Triangles,
    Edges,
    Sorted,
}

/// Blended triangles, copied in back-to-front order so that each run of one material is one draw.
pub(super) struct SortedTriangles {
    buffer: StreamBuffer,
    triangles: Vec<[u32; 3]>,
    runs: Vec<SortedRun>,
}

struct SortedRun {
    material: u32,
    page: usize,
    triangles: Range<u32>,
}

impl SortedTriangles {
    pub fn new(gpu: &Gpu) -> Self {
        Self { buffer: StreamBuffer::new(gpu, wgpu::BufferUsages::INDEX), triangles: Vec::new(), runs: Vec::new() }
    }

    pub fn write(&mut self, gpu: &Gpu, level: &Drawable, forest: &Forest) {
        self.triangles.clear();
        self.runs.clear();
        for draw in level.plan.blend.draws().iter().filter(|_| level.plan.blend.is_by_triangle()) {
            for (page, range) in level.mesh.locate(&draw.triangles) {
                let start = self.triangles.len() as u32;
                self.triangles
                    .extend(&level.mesh.pages[page].triangle_indices(forest)[range.start as usize..range.end as usize]);
                let end = self.triangles.len() as u32;
                match self.runs.last_mut() {
                    Some(run) if run.material == draw.material && run.page == page => run.triangles.end = end,
                    _ => self.runs.push(SortedRun { material: draw.material, page, triangles: start..end }),
                }
            }
        }
        self.buffer.write(gpu, bytemuck::cast_slice(&self.triangles));
    }
}

/// A pass, and what is bound in it.
pub(super) struct Recorder<'a> {
    pub pass: wgpu::RenderPass<'a>,
    pipelines: &'a mut Pipelines,
    layouts: &'a Layouts,
    level: &'a Drawable,
    pipeline: Option<Pipeline>,
    material: Option<u32>,
    page: Option<(usize, Indices)>,
}

impl<'a> Recorder<'a> {
    pub fn new(
        pass: wgpu::RenderPass<'a>,
        pipelines: &'a mut Pipelines,
        layouts: &'a Layouts,
        level: &'a Drawable,
    ) -> Self {
        Self { pass, pipelines, layouts, level, pipeline: None, material: None, page: None }
    }

    pub fn use_pipeline(&mut self, pipeline: Pipeline) {
        if self.pipeline.replace(pipeline) != Some(pipeline) {
            self.pass.set_pipeline(self.pipelines.get(self.layouts, pipeline));
        }
    }

    /// Solid and cut-out draws, into a pass that has only depth.
    pub fn depth(&mut self, draws: &[Draw], one_sided: bool) {
        for draw in draws {
            let masked = self.level.world.surfaces[draw.material as usize] == Surface::CutOut;
            self.use_pipeline(Pipeline::Depth { masked, one_sided });
            if masked {
                self.use_material(draw.material);
            }
            self.draw(&draw.triangles, Indices::Triangles, 0);
        }
    }

    pub fn prepass(&mut self, draws: &[Draw], style: Style) {
        for draw in draws {
            self.use_pipeline(Pipeline::Prepass(style));
            self.draw(&draw.triangles, Indices::Triangles, 0);
        }
    }

    pub fn surfaces(&mut self, draws: &[Draw], style: Style) {
        for draw in draws {
            self.use_surface(draw.material, style);
            self.draw(&draw.triangles, Indices::Triangles, draw.material);
        }
    }

    /// Each batch alone, so that it can have its leaf's colour.
    pub fn leaves(&mut self, forest: &Forest, style: Style) {
        let level = self.level;
        for leaf in level.plan.culler.kept_leaves() {
            for batch in forest
                .leaf_batches(leaf)
                .filter(|batch| level.world.surfaces[batch.material as usize] != Surface::Hidden)
            {
                self.use_surface(batch.material, style);
                self.draw(&batch.triangles, Indices::Triangles, leaf);
            }
        }
    }

    pub fn edges(&mut self, draws: &[Draw], style: Style) {
        self.use_pipeline(Pipeline::Edges(style));
        draws.iter().for_each(|draw| self.draw(&draw.triangles, Indices::Edges, 0));
    }

    pub fn sky(&mut self, style: Style) {
        self.use_pipeline(Pipeline::Sky(style));
        self.use_material(0);
        self.pass.draw(0..3, 0..1);
        // The next surface must set its pipeline again.
        self.material = None;
    }

    pub fn blended(&mut self, sorted: &SortedTriangles, style: Style) {
        if !self.level.plan.blend.is_by_triangle() {
            return self.surfaces(self.level.plan.blend.draws(), style);
        }
        self.pass.set_index_buffer(sorted.buffer.buffer.slice(..), IndexFormat::Uint32);
        for run in &sorted.runs {
            self.use_surface(run.material, style);
            self.use_page(run.page, Indices::Sorted);
            self.pass.draw_indexed(run.triangles.start * 3..run.triangles.end * 3, 0, 0..1);
        }
    }

    fn use_surface(&mut self, material: u32, style: Style) {
        if self.material != Some(material) {
            let look = &self.level.world.groups[material as usize].look;
            self.use_pipeline(Pipeline::Surface(
                style,
                Features::new(look, self.level.materials.is_crisp(look), &style),
            ));
            self.use_material(material);
        }
    }

    fn use_material(&mut self, material: u32) {
        if self.material.replace(material) != Some(material) {
            self.pass.set_bind_group(1, &self.level.materials.groups[material as usize], &[]);
        }
    }

    fn use_page(&mut self, index: usize, indices: Indices) {
        if self.page.replace((index, indices)) == Some((index, indices)) {
            return;
        }
        let page = &self.level.mesh.pages[index];
        self.pass.set_vertex_buffer(0, page.positions.slice(..));
        self.pass.set_vertex_buffer(1, page.attributes.slice(..));
        let buffer = match indices {
            Indices::Triangles => Some(&page.indices),
            Indices::Edges => page.edges.as_ref(),
            Indices::Sorted => None,
        };
        if let Some(buffer) = buffer {
            self.pass.set_index_buffer(buffer.slice(..), IndexFormat::Uint32);
        }
    }

    /// `tag` reaches the shader as the instance index.
    fn draw(&mut self, triangles: &Range<u32>, indices: Indices, tag: u32) {
        let per_triangle = if indices == Indices::Edges { 6 } else { 3 };
        for (page, range) in self.level.mesh.locate(triangles) {
            self.use_page(page, indices);
            self.pass.draw_indexed(range.start * per_triangle..range.end * per_triangle, 0, tag..tag + 1);
        }
    }
}
