//! Where a level's triangles came from: the file's nodes and meshes, and its order with every placement written out.
//!
//! Guesses about a level sample its triangles in that order, so they are the same whether or not it is instanced.

use crate::geometry::Triangle;
use crate::level::Geometry;
use crate::level::instanced::{NamedMesh, NamedNode, NodeTree, strided_indices};
use crate::tree::{PlacedMesh, Placement};
use glam::Vec3;
use std::ops::Range;

pub struct Outline {
    pub meshes: Vec<NamedMesh>,
    /// Depth first, so a subtree is one range.
    pub nodes: Vec<NamedNode>,
    /// Of each node.
    pub names: Vec<String>,
    /// Of each mesh that is stored, the merged one first.
    runs: Vec<Vec<StoredRun>>,
    /// The node of each placement of an instanced mesh.
    node_of: Vec<u32>,
}

/// Consecutive triangles of a stored mesh, in the file's order, that have one material.
#[derive(Clone)]
pub(super) struct StoredRun {
    pub triangles: Range<u32>,
    pub material: u32,
    /// Only in the merged mesh, where a run is of one node.
    pub node: u32,
}

/// One placement's share of a run of the merged mesh.
pub(super) struct RunCopy {
    pub placement: u32,
    triangles: Range<u32>,
}

/// A run at each placement of one node: a stretch of the file's order.
#[derive(Clone)]
pub(super) struct Span<'a> {
    pub mesh: usize,
    pub run: &'a StoredRun,
    /// `None` in the merged mesh.
    pub placements: Option<Range<u32>>,
}

impl Span<'_> {
    pub fn len(&self) -> usize {
        self.run.triangles.len() * self.placements.as_ref().map_or(1, Range::len)
    }
}

impl Outline {
    /// Takes the names out of the merged mesh. Where the format has no nodes, each object is a mesh placed once.
    pub(super) fn new(stored: &mut [Geometry], NodeTree { mut meshes, mut nodes }: NodeTree) -> Self {
        let runs_of = |mesh: &Geometry| {
            let runs = mesh.part_ranges().filter(|(_, triangles)| !triangles.is_empty());
            Vec::from_iter(runs.map(|(part, Range { start, end })| StoredRun {
                triangles: start as u32..end as u32,
                material: part.material,
                node: part.object,
            }))
        };
        let runs: Vec<_> = stored.iter().map(runs_of).collect();
        let names = std::mem::take(&mut stored[0].parts.objects);
        if nodes.is_empty() {
            nodes = vec![NamedNode { parent: None, mesh: None, placements: 0..0 }; names.len()];
            for StoredRun { triangles, node: index, .. } in &runs[0] {
                let (node, new) = (&mut nodes[*index as usize], meshes.len() as u32);
                if node.mesh.is_none() {
                    (node.mesh, node.placements) = (Some(new), new..new + 1);
                    meshes.push(NamedMesh {
                        name: names[*index as usize].clone(),
                        triangles: 0,
                        placements: 1,
                        stored_in: 0,
                    });
                }
                meshes[node.placements.start as usize].triangles += triangles.len();
            }
        }
        let mut outline = Self { meshes, nodes, names, runs, node_of: Vec::new() };
        let instanced = (0..).zip(&outline.nodes).filter(|(_, node)| outline.stored_in(node) > 0);
        outline.node_of = instanced.flat_map(|(index, node)| node.placements.clone().map(move |_| index)).collect();
        outline
    }

    pub(super) fn stored_in(&self, node: &NamedNode) -> usize {
        node.mesh.map_or(0, |mesh| self.meshes[mesh as usize].stored_in as usize)
    }

    pub(super) fn stored_meshes(&self) -> usize {
        self.runs.len()
    }

    /// The stored mesh of each placement of an instanced mesh.
    pub(super) fn placed_meshes(&self) -> impl Iterator<Item = u32> {
        self.node_of.iter().map(|&node| self.stored_in(&self.nodes[node as usize]) as u32)
    }

    /// A world may list the stored meshes twice, with other materials hidden.
    pub(super) fn runs(&self, mesh: usize) -> &[StoredRun] {
        &self.runs[mesh % self.runs.len()]
    }

    /// The index of the run that has a triangle, given its place in the stored mesh's file order.
    pub(super) fn run_index(&self, mesh: usize, source: u32) -> usize {
        self.runs(mesh).partition_point(|run| run.triangles.end <= source)
    }

    /// The run of one of a placed mesh's triangles, which is given in the order of its trees.
    pub(super) fn run_at(&self, placed: PlacedMesh, triangle: u32) -> &StoredRun {
        let mesh = placed.placement.mesh() as usize;
        &self.runs(mesh)[self.run_index(mesh, placed.mesh.forest.sources()[triangle as usize])]
    }

    pub(super) fn node_of(&self, placement: u32) -> usize {
        self.node_of[placement as usize] as usize
    }

    /// The copied placements that some triangles of the merged mesh came from. One may come several times.
    pub fn copied_placements(&self, sources: &[u32]) -> impl Iterator<Item = u32> {
        // Neighbours are mostly of one placement, so the last one's triangles are remembered.
        let mut last = 0..0;
        sources.iter().filter_map(move |&source| {
            if last.contains(&source) {
                return None;
            }
            let copy = self.copy_at(&self.runs[0][self.run_index(0, source)], source);
            last = copy.triangles;
            Some(copy.placement)
        })
    }

    /// The copy that one of the triangles of a run of the merged mesh is in.
    pub(super) fn copy_at(&self, StoredRun { triangles, node, .. }: &StoredRun, source: u32) -> RunCopy {
        let placements = &self.nodes[*node as usize].placements;
        let each = (triangles.len() / placements.len()) as u32;
        let copy = (source - triangles.start) / each;
        let start = triangles.start + copy * each;
        RunCopy { placement: placements.start + copy, triangles: start..start + each }
    }

    /// A node and all below it.
    pub fn subtree(&self, node: usize) -> Range<usize> {
        let is_below = |other: &&NamedNode| other.parent.is_some_and(|parent| parent as usize >= node);
        node..node + 1 + self.nodes[node + 1..].iter().take_while(is_below).count()
    }

    /// The whole file in its order.
    pub(super) fn spans(&self) -> impl Iterator<Item = Span<'_>> + Clone {
        let mut merged = self.runs[0].iter().peekable();
        let mut instanced = (0..).zip(&self.nodes).filter(|(_, node)| self.stored_in(node) > 0).peekable();
        let nodes = std::iter::from_fn(move || {
            let next_instanced = instanced.peek().map_or(u32::MAX, |&(index, _)| index);
            let copied =
                merged.next_if(|run| run.node < next_instanced).map(|run| (0, std::slice::from_ref(run), None));
            copied.or_else(|| {
                let (_, node) = instanced.next()?;
                Some((self.stored_in(node), &self.runs[self.stored_in(node)][..], Some(&node.placements)))
            })
        });
        nodes.flat_map(|(mesh, runs, placements)| {
            runs.iter().map(move |run| Span { mesh, run, placements: placements.cloned() })
        })
    }

    /// How many triangles come before this one in the file's order.
    pub(super) fn place_in_file(&self, placed: PlacedMesh, triangle: u32) -> u64 {
        let (run, source) = (self.run_at(placed, triangle), placed.mesh.forest.sources()[triangle as usize]);
        let mut before = u64::from(source - run.triangles.start);
        for span in self.spans() {
            let copy = match (&span.placements, placed.index) {
                (Some(placements), Some(index)) => placements.contains(&index).then(|| index - placements.start),
                _ => Some(0),
            };
            if let Some(copy) = copy.filter(|_| std::ptr::eq(span.run, run)) {
                return before + u64::from(copy) * run.triangles.len() as u64;
            }
            before += span.len() as u64;
        }
        before
    }
}

/// A level's triangles in the file's order, while it is being built and still has them so.
#[derive(Clone, Copy)]
pub(super) struct FileOrder<'a> {
    pub outline: &'a Outline,
    pub stored: &'a [Geometry],
    /// Of each stored mesh. The trees take them over from `stored`.
    pub positions: &'a [&'a [Vec3]],
    pub placements: &'a [Placement],
}

impl FileOrder<'_> {
    /// The vertices of a span's triangle in its mesh.
    pub fn indices(&self, span: &Span, index: usize) -> [u32; 3] {
        self.stored[span.mesh].triangles[span.run.triangles.start as usize + index % span.run.triangles.len()]
    }

    /// A span's triangle in the level.
    pub fn triangle(&self, span: &Span, index: usize) -> Triangle {
        let own = Triangle::indexed(self.positions[span.mesh], self.indices(span, index));
        let placement = |all: &Range<u32>| &self.placements[all.start as usize + index / span.run.triangles.len()];
        span.placements.as_ref().map_or(own, |all| placement(all).place(own))
    }

    /// Every `stride`th triangle of some spans.
    pub fn every<'a>(
        self,
        stride: usize,
        spans: impl Iterator<Item = Span<'a>> + Clone,
    ) -> impl Iterator<Item = Triangle> + Clone {
        let mut skip = 0;
        spans.flat_map(move |span| {
            strided_indices(&mut skip, span.len(), stride).map(move |index| self.triangle(&span, index))
        })
    }
}
