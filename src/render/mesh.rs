//! Vertex and index buffers, split into pages where the device's limit on a buffer demands it.

use super::gpu::{GpuError, Uploader};
use crate::level::{Attributes, VertexData};
use crate::tree::Forest;
use glam::Vec3;
use std::ops::Range;
use std::sync::{Arc, Weak};
use wgpu::BufferUsages;

/// A triangle's three edges, as a line list.
type TriangleEdges = [u32; 6];

/// Consecutive triangles of the tree order, with the vertices that they use.
#[derive(Clone)]
pub(super) struct MeshPage {
    pub triangles: Range<u32>,
    pub positions: wgpu::Buffer,
    pub attributes: wgpu::Buffer,
    pub extras: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
    /// Made when the wireframe is first shown.
    pub edges: Option<wgpu::Buffer>,
    /// The page's own numbering of its vertices; `None` where it has the whole level's.
    renumbered: Option<Vec<[u32; 3]>>,
}

impl MeshPage {
    pub fn triangle_indices<'a>(&'a self, forest: &'a Forest) -> &'a [[u32; 3]] {
        self.renumbered.as_deref().unwrap_or(forest.triangles())
    }
}

#[derive(Clone)]
pub(super) struct GpuMesh {
    pub pages: Vec<MeshPage>,
    /// The order that the pages are in.
    forest: Weak<Forest>,
    /// Kept only for a split mesh, whose vertices must be split again when the tree changes.
    vertices: Option<Arc<VertexData>>,
}

impl GpuMesh {
    pub fn upload(
        uploader: &mut Uploader,
        forest: &Arc<Forest>,
        positions: &[Vec3],
        vertices: Arc<VertexData>,
    ) -> Result<Self, GpuError> {
        let triangles = forest.triangles();
        if size_of_val(&vertices.attributes[..]).max(triangles.len() * size_of::<TriangleEdges>()) as u64
            > uploader.gpu.limits.max_buffer_size
        {
            return Ok(Self {
                pages: split(uploader, forest, positions, &vertices)?,
                forest: Arc::downgrade(forest),
                vertices: Some(vertices),
            });
        }
        let (attributes, extras) = upload_vertices(uploader, &vertices)?;
        drop(vertices);
        let page = MeshPage {
            triangles: 0..triangles.len() as u32,
            positions: uploader.buffer(BufferUsages::VERTEX, positions)?,
            attributes,
            extras,
            indices: uploader.buffer(BufferUsages::INDEX, triangles)?,
            edges: None,
            renumbered: None,
        };
        Ok(Self { pages: vec![page], forest: Arc::downgrade(forest), vertices: None })
    }

    /// Puts the triangles in the order of `forest`, and makes their edges if they are wanted.
    pub fn prepare(
        &mut self,
        uploader: &mut Uploader,
        forest: &Arc<Forest>,
        positions: &[Vec3],
        with_edges: bool,
    ) -> Result<(), GpuError> {
        if self.forest.as_ptr() != Arc::as_ptr(forest) {
            self.forest = Arc::downgrade(forest);
            if let Some(vertices) = &self.vertices {
                self.pages.clear();
                self.pages = split(uploader, forest, positions, vertices)?;
            } else {
                let page = &mut self.pages[0];
                (page.triangles, page.edges) = (0..forest.triangles().len() as u32, None);
                page.indices = uploader.buffer(BufferUsages::INDEX, forest.triangles())?;
            }
        }
        for page in self.pages.iter_mut().filter(|page| with_edges && page.edges.is_none()) {
            let edges: Vec<TriangleEdges> =
                page.triangle_indices(forest).iter().map(|&[a, b, c]| [a, b, b, c, c, a]).collect();
            page.edges = Some(uploader.buffer(BufferUsages::INDEX, &edges)?);
        }
        Ok(())
    }

    pub fn has_extras(&self) -> bool {
        self.pages.first().is_some_and(|page| page.extras.is_some())
    }

    pub fn page_of(&self, triangle: u32) -> usize {
        self.pages.partition_point(|page| page.triangles.end <= triangle)
    }

    /// The corners of some triangles, each numbered as in its own page.
    pub fn corners(&self, forest: &Forest, triangles: &[u32]) -> impl Iterator<Item = [u32; 3]> {
        triangles.iter().map(|&triangle| {
            let page = &self.pages[self.page_of(triangle)];
            page.triangle_indices(forest)[(triangle - page.triangles.start) as usize]
        })
    }

    /// The parts of a range of triangles, each as a page and a range within it.
    pub fn locate(&self, triangles: &Range<u32>) -> impl Iterator<Item = (usize, Range<u32>)> {
        let first = self.page_of(triangles.start);
        (first..).zip(&self.pages[first..]).take_while(|(_, page)| page.triangles.start < triangles.end).map(
            |(index, page)| {
                let Range { start, end } = page.triangles;
                (index, triangles.start.max(start) - start..triangles.end.min(end) - start)
            },
        )
    }
}

/// The attributes, and the extra ones if there are any.
fn upload_vertices(
    uploader: &mut Uploader,
    data: &VertexData,
) -> Result<(wgpu::Buffer, Option<wgpu::Buffer>), GpuError> {
    let extras = (!data.extras.is_empty()).then(|| uploader.buffer(BufferUsages::VERTEX, &data.extras)).transpose()?;
    Ok((uploader.buffer(BufferUsages::VERTEX, &data.attributes)?, extras))
}

fn split(
    uploader: &mut Uploader,
    forest: &Forest,
    positions: &[Vec3],
    data: &VertexData,
) -> Result<Vec<MeshPage>, GpuError> {
    // At worst, every corner has a vertex of its own.
    let per_page = (uploader.gpu.limits.max_buffer_size as usize / (3 * size_of::<Attributes>())).max(1);
    let mut numbers = vec![u32::MAX; positions.len()];
    let page = |(start, triangles): (usize, &[[u32; 3]])| {
        let mut vertices = Vec::new();
        let mut renumber = |vertex: u32| {
            if numbers[vertex as usize] == u32::MAX {
                numbers[vertex as usize] = vertices.len() as u32;
                vertices.push(vertex as usize);
            }
            numbers[vertex as usize]
        };
        let renumbered: Vec<[u32; 3]> = triangles.iter().map(|triangle| triangle.map(&mut renumber)).collect();
        vertices.iter().for_each(|&vertex| numbers[vertex] = u32::MAX);
        let own = VertexData {
            attributes: vertices.iter().map(|&vertex| data.attributes[vertex]).collect(),
            extras: vertices.iter().filter_map(|&vertex| data.extras.get(vertex).copied()).collect(),
        };
        let (attributes, extras) = upload_vertices(uploader, &own)?;
        Ok(MeshPage {
            triangles: start as u32..(start + triangles.len()) as u32,
            positions: uploader
                .buffer(BufferUsages::VERTEX, &vertices.iter().map(|&vertex| positions[vertex]).collect::<Vec<_>>())?,
            attributes,
            extras,
            indices: uploader.buffer(BufferUsages::INDEX, &renumbered)?,
            edges: None,
            renumbered: Some(renumbered),
        })
    };
    (0..).step_by(per_page).zip(forest.triangles().chunks(per_page)).map(page).collect()
}
