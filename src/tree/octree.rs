//! The octree that the ABT is measured against: one tree for the whole level, cut at midpoints.
//!
//! It gets every advantage that the ABT has: tight boxes, whole triangles, no nodes with a single
//! child, and an index order in which one material's neighbouring sets merge.

use super::abt::LAST_FREE_DEPTH;
use super::forest::{Layout, Sprout};
use super::item::{Item, PARALLEL_ITEMS};
use super::partition::{Cut, Group};
use super::{BuildParams, Mesh, simd_level};
use crate::geometry::Aabb;
use fearless_simd::Level;
use rayon::prelude::*;

pub(super) fn build(mesh: &Mesh, params: &BuildParams) -> (Vec<Sprout>, Layout) {
    let all: Vec<u32> = (0..mesh.triangles.len() as u32).collect();
    let mut items = Item::gather(mesh, &all);
    let builder = Builder { leaf_size: params.leaf_size as usize, level: simd_level(params.simd) };
    let group = Group::new(builder.level, &mut items);
    let sprouts = if all.is_empty() { Vec::new() } else { builder.grow(Cell { space: group.bounds, group }, 1) };
    let order = items.into_iter().map(|item| item.triangle()).collect();
    let layout = lay_out(mesh, &sprouts, order);
    (sprouts, layout)
}

/// The triangles whose middles lie in `space`.
struct Cell<'a> {
    group: Group<'a>,
    space: Aabb,
}

struct Builder {
    leaf_size: usize,
    level: Level,
}

impl Builder {
    fn grow(&self, cell: Cell, depth: usize) -> Vec<Sprout> {
        let count = cell.group.items.len();
        let mut sprouts = vec![Sprout { bounds: cell.group.bounds, nodes: 1, triangles: count as u32 }];
        if count <= self.leaf_size {
            return sprouts;
        }
        let children = self.divide(cell, depth);
        let grain = if count > PARALLEL_ITEMS { 1 } else { children.len() };
        let subtrees: Vec<_> =
            children.into_par_iter().with_min_len(grain).map(|child| self.grow(child, depth + 1)).collect();
        if subtrees.len() == 1 {
            sprouts.clear();
        }
        sprouts.extend(subtrees.into_iter().flatten());
        sprouts[0].nodes = sprouts.len() as u32;
        sprouts
    }

    /// The octants that hold something. Triangles that no midpoint separates are halved by count.
    fn divide<'a>(&self, cell: Cell<'a>, depth: usize) -> Vec<Cell<'a>> {
        if depth > LAST_FREE_DEPTH {
            return cell.group.halve(self.level).map(|group| Cell { group, space: cell.space }).into();
        }
        let middle = cell.space.center();
        (0..3).fold(vec![cell], |cells, axis| {
            let halves = cells.into_iter().flat_map(|Cell { group, space }| {
                let [low, high] = group.cut(self.level, Cut { axis, key: 2.0 * middle[axis] });
                let (mut low, mut high) = (Cell { group: low, space }, Cell { group: high, space });
                low.space.max[axis] = middle[axis];
                high.space.min[axis] = middle[axis];
                [low, high]
            });
            halves.filter(|cell| !cell.group.items.is_empty()).collect()
        })
    }
}

/// Splits each leaf into a set per material, and orders the sets by material and then depth first.
fn lay_out(mesh: &Mesh, sprouts: &[Sprout], mut order: Vec<u32>) -> Layout {
    struct Set<'a> {
        material: u32,
        /// Its place in the leaves' lists of batches.
        slot: usize,
        triangles: &'a [u32],
    }
    let mut layout = Layout { leaf_starts: vec![0], ..Layout::default() };
    let mut sets = Vec::new();
    let mut rest = &mut order[..];
    for sprout in sprouts.iter().filter(|sprout| sprout.nodes == 1) {
        let leaf = rest.split_off_mut(..sprout.triangles as usize).expect("the leaves hold each triangle once");
        leaf.sort_by_key(|&triangle| mesh.material(triangle));
        for triangles in leaf.chunk_by(|&a, &b| mesh.material(a) == mesh.material(b)) {
            sets.push(Set { material: mesh.material(triangles[0]), slot: sets.len(), triangles });
        }
        layout.leaf_starts.push(sets.len() as u32);
    }
    sets.sort_by_key(|set| set.material);
    layout.leaf_batches = vec![0; sets.len()];
    for (batch, set) in (0..).zip(&sets) {
        layout.leaf_batches[set.slot] = batch;
        layout.push_batch(set.material, set.triangles.len() as u32);
        layout.sources.extend(set.triangles);
    }
    layout.triangles = layout.sources.par_iter().map(|&source| mesh.triangles[source as usize]).collect();
    layout
}
