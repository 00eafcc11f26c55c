//! The octree that the ABT is measured against: one tree for the whole mesh, cut at midpoints.
//!
//! It gets every advantage that the ABT has: tight boxes, whole triangles, no nodes with a single
//! child, and an index order in which one material's neighbouring batches merge.

use super::forest::{BuildNode, Layout};
use super::partition::{LAST_FREE_DEPTH, SplitPlane, TriangleSet};
use super::triangle_box::{PARALLEL_TRIANGLES, SimdLevel, TriangleBox, simd_level};
use super::{BuildParams, Mesh};
use crate::geometry::Aabb;
use crate::slim::SlimSort;
use rayon::prelude::*;

pub(super) fn build(mesh: &Mesh, params: &BuildParams) -> (Vec<BuildNode>, Layout) {
    let all: Vec<u32> = (0..mesh.triangles.len() as u32).collect();
    let mut boxes = TriangleBox::gather(mesh, &all);
    let builder = OctreeBuilder { leaf_size: params.leaf_size as usize, simd: simd_level(params.simd) };
    let set = TriangleSet::new(builder.simd, &mut boxes);
    let nodes = if all.is_empty() { Vec::new() } else { builder.subtree(Cell { space: set.bounds, set }, 1) };
    let order = boxes.into_iter().map(|triangle_box| triangle_box.triangle()).collect();
    let layout = lay_out(mesh, &nodes, order);
    (nodes, layout)
}

/// The triangles whose middles lie in `space`.
struct Cell<'a> {
    set: TriangleSet<'a>,
    space: Aabb,
}

struct OctreeBuilder {
    leaf_size: usize,
    simd: SimdLevel,
}

impl OctreeBuilder {
    fn subtree(&self, cell: Cell, depth: usize) -> Vec<BuildNode> {
        let count = cell.set.boxes.len();
        let mut nodes = vec![BuildNode { bounds: cell.set.bounds, nodes: 1, triangles: count as u32 }];
        if count <= self.leaf_size {
            return nodes;
        }
        let children = self.divide(cell, depth);
        let grain = if count > PARALLEL_TRIANGLES { 1 } else { children.len() };
        let subtrees: Vec<_> =
            children.into_par_iter().with_min_len(grain).map(|child| self.subtree(child, depth + 1)).collect();
        if subtrees.len() == 1 {
            nodes.clear();
        }
        nodes.extend(subtrees.into_iter().flatten());
        nodes[0].nodes = nodes.len() as u32;
        nodes
    }

    /// The octants that hold something. Triangles that no midpoint separates are halved by count.
    fn divide<'a>(&self, cell: Cell<'a>, depth: usize) -> Vec<Cell<'a>> {
        if depth > LAST_FREE_DEPTH {
            return cell.set.halve(self.simd).map(|set| Cell { set, space: cell.space }).into();
        }
        let middle = cell.space.center();
        (0..3).fold(vec![cell], |cells, axis| {
            let halves = cells.into_iter().flat_map(|Cell { set, space }| {
                let [low, high] = set.split(self.simd, SplitPlane { axis, key: 2.0 * middle[axis] });
                let (mut low, mut high) = (Cell { set: low, space }, Cell { set: high, space });
                low.space.max[axis] = middle[axis];
                high.space.min[axis] = middle[axis];
                [low, high]
            });
            halves.filter(|cell| !cell.set.boxes.is_empty()).collect()
        })
    }
}

/// Splits each leaf into a batch per material, and orders the batches by material and then depth first.
fn lay_out(mesh: &Mesh, nodes: &[BuildNode], mut order: Vec<u32>) -> Layout {
    struct LeafBatch<'a> {
        material: u32,
        /// Its place in the leaves' lists of batches.
        slot: usize,
        triangles: &'a [u32],
    }
    let mut layout = Layout { leaf_starts: vec![0], ..Layout::default() };
    let mut batches = Vec::new();
    let mut rest = &mut order[..];
    for node in nodes.iter().filter(|node| node.nodes == 1) {
        let leaf = rest.split_off_mut(..node.triangles as usize).expect("the leaves hold each triangle once");
        leaf.sort_by_key(|&triangle| mesh.material(triangle));
        for triangles in leaf.chunk_by(|&a, &b| mesh.material(a) == mesh.material(b)) {
            batches.push(LeafBatch { material: mesh.material(triangles[0]), slot: batches.len(), triangles });
        }
        layout.leaf_starts.push(batches.len() as u32);
    }
    batches.slim_sort_by_key(|batch| batch.material);
    layout.leaf_batches = vec![0; batches.len()];
    for (index, batch) in (0..).zip(&batches) {
        layout.leaf_batches[batch.slot] = index;
        layout.push_batch(batch.material, batch.triangles.len() as u32);
        layout.sources.extend(batch.triangles);
    }
    layout.triangles = layout.sources.par_iter().map(|&source| mesh.triangles[source as usize]).collect();
    layout
}
