//! The Adaptive Binary Tree (Yann Lombard; Martin Fleisz, Game Programming Gems 6), one per material.
//!
//! The classic tree clips a triangle that does not fit a grown child. Clipping leaves cracks, so here
//! the triangle goes whole to one child, and siblings overlap.

use super::forest::{BuildNode, Layout};
use super::partition::{LAST_FREE_DEPTH, TriangleSet};
use super::split::best_plane;
use super::triangle_box::{PARALLEL_TRIANGLES, SimdLevel, TriangleBox, simd_level};
use super::{BuildParams, Mesh};
use rayon::prelude::*;
use std::ops::Range;

/// Consecutive triangles of one material.
struct Run {
    material: u32,
    triangles: Range<u32>,
}

/// One material's runs in the input, and its range of the output.
struct MaterialRange<'a> {
    runs: &'a [Run],
    sources: &'a mut [u32],
    triangles: &'a mut [[u32; 3]],
}

pub(super) fn build(mesh: &Mesh, params: &BuildParams) -> (Vec<BuildNode>, Layout) {
    let count = mesh.triangles.len();
    let (mut sources, mut triangles) = (vec![0; count], vec![[0; 3]; count]);
    let runs = runs_by_material(mesh);
    let materials = runs.chunk_by(|a, b| a.material == b.material);

    let (mut free_sources, mut free_triangles) = (&mut sources[..], &mut triangles[..]);
    let mut ranges = Vec::new();
    for runs in materials.clone() {
        let count = runs.iter().map(|run| run.triangles.len()).sum();
        let shares = free_sources.split_off_mut(..count).zip(free_triangles.split_off_mut(..count));
        let (sources, triangles) = shares.expect("the runs hold each triangle once");
        ranges.push(MaterialRange { runs, sources, triangles });
    }
    let builder = AbtBuilder { params, simd: simd_level(params.simd) };
    let trees: Vec<_> = ranges.into_par_iter().with_max_len(1).map(|range| builder.tree(mesh, range)).collect();

    let mut layout = Layout { sources, triangles, ..Layout::default() };
    for (runs, tree) in materials.zip(&trees) {
        for leaf in tree.iter().filter(|node| node.nodes == 1) {
            layout.push_batch(runs[0].material, leaf.triangles);
        }
    }
    (trees.concat(), layout.with_a_leaf_for_each_batch())
}

fn runs_by_material(mesh: &Mesh) -> Vec<Run> {
    if mesh.materials.is_empty() && !mesh.triangles.is_empty() {
        return vec![Run { material: 0, triangles: 0..mesh.triangles.len() as u32 }];
    }
    let mut start = 0;
    let mut runs = Vec::new();
    for run in mesh.materials.chunk_by(|a, b| a == b) {
        runs.push(Run { material: run[0], triangles: start..start + run.len() as u32 });
        start += run.len() as u32;
    }
    runs.par_sort_by_key(|run| run.material);
    runs
}

struct AbtBuilder<'a> {
    params: &'a BuildParams,
    simd: SimdLevel,
}

impl AbtBuilder<'_> {
    fn tree(&self, mesh: &Mesh, range: MaterialRange) -> Vec<BuildNode> {
        let mut filled = 0;
        for run in range.runs {
            let slots = &mut range.sources[filled..][..run.triangles.len()];
            slots.iter_mut().zip(run.triangles.clone()).for_each(|(slot, triangle)| *slot = triangle);
            filled += slots.len();
        }
        let mut boxes = TriangleBox::gather(mesh, range.sources);
        let mut nodes = Vec::new();
        self.subtree(TriangleSet::new(self.simd, &mut boxes), 1, &mut nodes);
        (&boxes, range.sources, range.triangles).into_par_iter().with_min_len(PARALLEL_TRIANGLES).for_each(
            |(triangle_box, source, triangle)| {
                *source = triangle_box.triangle();
                *triangle = mesh.triangles[*source as usize];
            },
        );
        nodes
    }

    /// Appends this set's subtree, depth first: a leaf if it is small enough, and else a node and its two halves.
    fn subtree(&self, set: TriangleSet, depth: usize, nodes: &mut Vec<BuildNode>) {
        let (index, count) = (nodes.len(), set.boxes.len());
        nodes.push(BuildNode { bounds: set.bounds, nodes: 1, triangles: count as u32 });
        if count <= self.params.leaf_size as usize {
            return;
        }
        let [low, high] = self.divide(set, depth);
        if count > PARALLEL_TRIANGLES {
            let mut high_nodes = Vec::new();
            rayon::join(|| self.subtree(low, depth + 1, nodes), || self.subtree(high, depth + 1, &mut high_nodes));
            nodes.append(&mut high_nodes);
        } else {
            self.subtree(low, depth + 1, nodes);
            self.subtree(high, depth + 1, nodes);
        }
        nodes[index].nodes = (nodes.len() - index) as u32;
    }

    /// Splits at the plane with the best score, or at the median if none separates anything or the tree is too deep.
    fn divide<'a>(&self, set: TriangleSet<'a>, depth: usize) -> [TriangleSet<'a>; 2] {
        let Some(plane) = best_plane(self.simd, &set, self.params).filter(|_| depth <= LAST_FREE_DEPTH) else {
            return set.halve(self.simd);
        };
        match set.split(self.simd, plane) {
            [all, none] | [none, all] if none.boxes.is_empty() => all.halve(self.simd),
            halves => halves,
        }
    }
}
