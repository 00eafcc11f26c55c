//! The Adaptive Binary Tree (Yann Lombard; Martin Fleisz, Game Programming Gems 6), one per material.
//!
//! The classic tree clips a triangle that does not fit a grown child. Clipping leaves cracks, so here
//! the triangle goes whole to one child, and siblings overlap.

use super::forest::{Layout, MAX_DEPTH, Sprout};
use super::item::{Item, PARALLEL_ITEMS};
use super::partition::Group;
use super::split::best_cut;
use super::{BuildParams, Mesh, simd_level};
use fearless_simd::Level;
use rayon::prelude::*;
use std::ops::Range;

/// From here down nodes are halved, so that even the largest mesh ends within `MAX_DEPTH`.
pub(super) const LAST_FREE_DEPTH: usize = MAX_DEPTH - 1 - Mesh::MAX_TRIANGLES.ilog2() as usize;

/// Consecutive triangles of one material.
struct Run {
    material: u32,
    triangles: Range<u32>,
}

/// One material's share of the input and of the output.
struct Plot<'a> {
    runs: &'a [Run],
    sources: &'a mut [u32],
    triangles: &'a mut [[u32; 3]],
}

pub(super) fn build(mesh: &Mesh, params: &BuildParams) -> (Vec<Sprout>, Layout) {
    let count = mesh.triangles.len();
    let (mut sources, mut triangles) = (vec![0; count], vec![[0; 3]; count]);
    let runs = runs_by_material(mesh);
    let materials = runs.chunk_by(|a, b| a.material == b.material);

    let (mut free_sources, mut free_triangles) = (&mut sources[..], &mut triangles[..]);
    let mut plots = Vec::new();
    for runs in materials.clone() {
        let count = runs.iter().map(|run| run.triangles.len()).sum();
        let shares = free_sources.split_off_mut(..count).zip(free_triangles.split_off_mut(..count));
        let (sources, triangles) = shares.expect("the runs hold each triangle once");
        plots.push(Plot { runs, sources, triangles });
    }
    let builder = Builder { params, level: simd_level(params.simd) };
    let trees: Vec<_> = plots.into_par_iter().with_max_len(1).map(|plot| builder.tree(mesh, plot)).collect();

    let mut layout = Layout { sources, triangles, ..Layout::default() };
    for (runs, tree) in materials.zip(&trees) {
        for leaf in tree.iter().filter(|sprout| sprout.nodes == 1) {
            layout.push_batch(runs[0].material, leaf.triangles);
        }
    }
    let leaves = layout.batches.len() as u32;
    layout.leaf_starts = (0..=leaves).collect();
    layout.leaf_batches = (0..leaves).collect();
    (trees.concat(), layout)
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

struct Builder<'a> {
    params: &'a BuildParams,
    level: Level,
}

impl Builder<'_> {
    fn tree(&self, mesh: &Mesh, plot: Plot) -> Vec<Sprout> {
        let mut filled = 0;
        for run in plot.runs {
            let slots = &mut plot.sources[filled..][..run.triangles.len()];
            slots.iter_mut().zip(run.triangles.clone()).for_each(|(slot, triangle)| *slot = triangle);
            filled += slots.len();
        }
        let mut items = Item::gather(mesh, plot.sources);
        let mut sprouts = Vec::new();
        self.grow(Group::new(self.level, &mut items), 1, &mut sprouts);
        (&items, plot.sources, plot.triangles).into_par_iter().with_min_len(PARALLEL_ITEMS).for_each(
            |(item, source, triangle)| {
                *source = item.triangle();
                *triangle = mesh.triangles[*source as usize];
            },
        );
        sprouts
    }

    fn grow(&self, group: Group, depth: usize, sprouts: &mut Vec<Sprout>) {
        let (index, count) = (sprouts.len(), group.items.len());
        sprouts.push(Sprout { bounds: group.bounds, nodes: 1, triangles: count as u32 });
        if count <= self.params.leaf_size as usize {
            return;
        }
        let [low, high] = self.divide(group, depth);
        if count > PARALLEL_ITEMS {
            let mut high_sprouts = Vec::new();
            rayon::join(|| self.grow(low, depth + 1, sprouts), || self.grow(high, depth + 1, &mut high_sprouts));
            sprouts.append(&mut high_sprouts);
        } else {
            self.grow(low, depth + 1, sprouts);
            self.grow(high, depth + 1, sprouts);
        }
        sprouts[index].nodes = (sprouts.len() - index) as u32;
    }

    fn divide<'a>(&self, group: Group<'a>, depth: usize) -> [Group<'a>; 2] {
        let Some(cut) = best_cut(self.level, &group, self.params).filter(|_| depth <= LAST_FREE_DEPTH) else {
            return group.halve(self.level);
        };
        match group.cut(self.level, cut) {
            [all, none] | [none, all] if none.items.is_empty() => all.halve(self.level),
            halves => halves,
        }
    }
}
