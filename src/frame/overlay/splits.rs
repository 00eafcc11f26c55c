//! Where the trees were cut: an ABT's planes, or an octree's cells.
//!
//! A forest keeps only tight boxes. Both builders sort triangles by the middles of their boxes, so the cuts are found
//! again from those.

use super::canvas::{Canvas, Color};
use crate::frame::FrameInput;
use crate::geometry::{Aabb, Triangle};
use crate::tree::{Forest, TreeKind};
use crate::visibility::Surface;
use glam::Vec3;
use std::sync::{Arc, Weak};

/// Without `--tree-depth`.
const USUAL_DEPTH: usize = 3;
pub(super) const AXIS_COLORS: [Color; 3] = [[255, 90, 90, 230], [110, 255, 110, 230], [110, 160, 255, 230]];
pub(super) const CELL_COLOR: Color = [255, 220, 120, 170];

#[derive(Default)]
pub(super) struct Splits {
    forest: Weak<Forest>,
    /// For each node, the box round the middles of its triangles.
    middles: Vec<Aabb>,
}

impl Splits {
    pub fn draw(&mut self, canvas: &mut Canvas, input: &FrameInput) {
        let (forest, deepest) = (input.forest(), input.settings.tree_depth.unwrap_or(USUAL_DEPTH));
        if self.forest.as_ptr() != Arc::as_ptr(forest) {
            *self = Self { forest: Arc::downgrade(forest), middles: middles(forest, &input.world.positions) };
        }
        if forest.kind() == TreeKind::Octree {
            return forest.roots().for_each(|root| self.cells(canvas, forest, root, forest.bounds(), deepest));
        }
        forest.visit(|node, depth| {
            let material = forest.batches()[forest.leaves_below(node).start as usize].material;
            let is_drawn =
                !forest.is_leaf(node) && depth <= deepest && input.scene().surface(material) != Surface::Hidden;
            if is_drawn {
                let [low, high] = [node + 1, forest.node_after(node + 1)].map(|child| self.middles[child as usize]);
                let (axis, mut plane) = ((high.min - low.max).max_position(), forest.nodes()[node as usize].bounds);
                let at = low.max[axis].midpoint(high.min[axis]);
                (plane.min[axis], plane.max[axis]) = (at, at);
                canvas.outline(&plane, AXIS_COLORS[axis]);
                // A cross tells a plane from a box.
                let corners = plane.corners();
                (0..4).for_each(|corner| canvas.line(corners[corner], corners[7 - corner], AXIS_COLORS[axis]));
            }
            is_drawn
        });
    }

    fn cells(&self, canvas: &mut Canvas, forest: &Forest, node: u32, mut cell: Aabb, depths: usize) {
        canvas.outline(&cell, CELL_COLOR);
        if depths == 1 || forest.is_leaf(node) {
            return;
        }
        // The tree has no node for a cell whose triangles are all in one octant.
        let own = self.middles[node as usize];
        while octant(&cell, own.min) == octant(&cell, own.max) && own.min != own.max && octant(&cell, own.min) != cell {
            cell = octant(&cell, own.min);
        }
        for child in forest.children(node) {
            self.cells(canvas, forest, child, octant(&cell, self.middles[child as usize].min), depths - 1);
        }
    }
}

fn octant(cell: &Aabb, point: Vec3) -> Aabb {
    let (middle, is_low) = (cell.center(), point.cmplt(cell.center()));
    Aabb { min: Vec3::select(is_low, cell.min, middle), max: Vec3::select(is_low, middle, cell.max) }
}

fn middles(forest: &Forest, positions: &[Vec3]) -> Vec<Aabb> {
    let mut middles = vec![Aabb::EMPTY; forest.nodes().len()];
    for node in (0..middles.len() as u32).rev() {
        middles[node as usize] = if forest.is_leaf(node) {
            let batches = forest.leaf_batches(forest.leaves_below(node).start);
            let triangles = batches.flat_map(|batch| forest.triangles_in(&batch.triangles));
            Aabb::around(triangles.map(|&indices| Triangle::indexed(positions, indices).bounds().center()))
        } else {
            forest.children(node).fold(Aabb::EMPTY, |all, child| all.union(&middles[child as usize]))
        };
    }
    middles
}
