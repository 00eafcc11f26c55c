//! The overlays that show the trees and the frustum: boxes by what culling did with them, the plane test's corners,
//! and the planes at which the trees were cut.

use super::canvas::{Canvas, Color, fate_color};
use crate::camera::View;
use crate::frame::culling::Culled;
use crate::frame::input::FrameInput;
use crate::frame::settings::Settings;
use crate::frame::shown_tree::ShownTree;
use crate::geometry::{Aabb, Frustum, Plane, Triangle};
use crate::tree::{Forest, TreeKind};
use crate::visibility::{Culler, Fate, Scene};
use glam::{Vec2, Vec3};
use std::sync::{Arc, Weak};

/// A node as overlays see it.
pub(super) struct ShownNode<'a> {
    pub bounds: &'a Aabb,
    pub depth: usize,
    pub is_leaf: bool,
    forest: &'a Forest,
    culler: &'a Culler,
    node: u32,
}

impl ShownNode<'_> {
    pub fn fate(&self) -> Fate {
        self.culler.fate(self.forest, self.node)
    }
}

/// Visits the merged mesh's nodes and then those over the placements, depth first, but not hidden ones, nor in a draft
/// those outside its cut. `enter` says whether to go below.
pub(super) fn visit_shown(culled: &Culled, tree: ShownTree, mut enter: impl FnMut(ShownNode) -> bool) {
    // One material's tree is shown as it was built, even where a draft draws simplified copies.
    for mesh in culled.meshes().take(if tree == ShownTree::All { usize::MAX } else { 1 }) {
        let forest = mesh.scene.forest;
        forest.visit(|node, depth| {
            let bounds = &forest.nodes()[node as usize].bounds;
            tree.has_node(forest, node)
                && (tree != ShownTree::All || mesh.cut.is_none_or(|cut| cut.any_in(forest.leaves_below(node))))
                && enter(ShownNode { bounds, depth, is_leaf: forest.is_leaf(node), forest, culler: mesh.culler, node })
        });
    }
    let (forest, culler) = (&**culled.trees.forest(), culled.placed.culler.upper());
    forest.visit(|node, depth| {
        let (bounds, is_leaf) = (&forest.nodes()[node as usize].bounds, forest.is_leaf(node));
        let is_hidden = is_leaf && culled.trees.placed_at(forest.leaves_below(node).start).placement.is_hidden();
        tree.has_placements() && !is_hidden && enter(ShownNode { bounds, depth, is_leaf, forest, culler, node })
    });
}

/// The boxes at one depth, or the leaves where a tree ends sooner.
pub(super) fn boxes(canvas: &mut Canvas, culled: &Culled, view: &View, settings: &Settings) {
    /// A subtree smaller than this many pixels is drawn as its one box.
    const SMALLEST: f32 = 8.0;
    let frustum = view.frustum();
    // The thicket of all the trees has to be fainter than one.
    let opacity = if settings.shown_tree == ShownTree::All { 150 } else { 255 };
    visit_shown(culled, settings.shown_tree, |node| {
        let bounds = node.bounds;
        if frustum.excludes(bounds) {
            return false;
        }
        let is_speck = bounds.size().length() * view.focal_length() < SMALLEST * bounds.center().distance(view.eye());
        let is_shown = node.is_leaf || settings.tree_depth == Some(node.depth) || is_speck;
        if is_shown {
            let fate = node.fate();
            canvas.outline(bounds, fate_color(fate, if fate == Fate::Kept { opacity } else { opacity / 4 * 3 }));
        }
        !is_shown
    });
}

/// The frustum has no far end, so it is drawn to `length`, with rings on the way.
pub(super) fn frustum(canvas: &mut Canvas, view: &View, length: f32) {
    const WHITE: [u8; 4] = [255; 4];
    let corners =
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| view.ray_through(corner * view.size().as_vec2()));
    corners.iter().for_each(|ray| canvas.line(ray.origin, ray.at(length), WHITE));
    for share in [0.02, 0.1, 0.25, 0.5, 1.0] {
        canvas.ring(&corners.map(|ray| ray.at(length * share)), WHITE);
    }
}

pub(super) struct PlaneLook {
    pub name: &'static str,
    pub color: Color,
    /// The ends of its edge of the picture.
    edge: [Vec2; 2],
}

/// In the order of a frustum's planes.
pub(super) const PLANES: [PlaneLook; 5] = [
    PlaneLook { name: "left", color: [255, 90, 200, 255], edge: [Vec2::ZERO, Vec2::Y] },
    PlaneLook { name: "right", color: [80, 200, 255, 255], edge: [Vec2::X, Vec2::ONE] },
    PlaneLook { name: "near", color: [255, 255, 255, 255], edge: [Vec2::ZERO; 2] },
    PlaneLook { name: "bottom", color: [255, 140, 40, 255], edge: [Vec2::Y, Vec2::ONE] },
    PlaneLook { name: "top", color: [255, 240, 60, 255], edge: [Vec2::ZERO, Vec2::X] },
];

pub fn plane_name(plane: usize) -> &'static str {
    PLANES[plane].name
}

/// The single-point plane test made visible: the corner that each plane tests, and the plane that rejects a box.
///
/// It is shown for the selection's leaf or placement, or else for the boxes at the tree's depth, which is that of the
/// roots if none is given.
pub(super) fn corners(canvas: &mut Canvas, input: &FrameInput, culled: &Culled, view: &View, cull_view: &View) {
    let (frustum, length) = (cull_view.frustum(), input.world.extent.size / 2.0);
    let is_of_interest = |plane: &Plane| input.marks.tested_box.is_none_or(|bounds| plane.excludes(&bounds));
    for (PlaneLook { color, edge, .. }, _) in
        PLANES.iter().zip(frustum.planes()).filter(|(_, plane)| is_of_interest(plane))
    {
        let [from, to] = edge.map(|end| cull_view.ray_through(end * cull_view.size().as_vec2()));
        for along in (1..=8).map(|rung| length * rung as f32 / 8.0) {
            canvas.line(from.at(along), to.at(along), *color);
        }
    }
    if let Some(bounds) = &input.marks.tested_box {
        return tested_corners(canvas, view, &frustum, bounds);
    }
    let pick = input.marks.selection.as_ref().and_then(|selection| selection.pick.as_ref());
    if let Some(pick) = pick.filter(|pick| pick.tree == input.settings.tree)
        && let Some(&leaf) = pick.path.last()
    {
        let in_merged = || &input.scene().forest.nodes()[leaf as usize].bounds;
        return tested_corners(
            canvas,
            view,
            &frustum,
            pick.placement.map_or_else(in_merged, |placement| input.trees().bounds(placement)),
        );
    }
    visit_shown(culled, input.settings.shown_tree, |node| {
        let is_shown = node.is_leaf || node.depth == input.settings.tree_depth.unwrap_or(1);
        if is_shown {
            tested_corners(canvas, view, &frustum, node.bounds);
        }
        !is_shown
    });
}

fn tested_corners(canvas: &mut Canvas, view: &View, frustum: &Frustum, bounds: &Aabb) {
    let mut color = fate_color(Fate::Kept, 150);
    // Planes may share a corner, so each later dot is smaller.
    for ((plane, look), radius) in frustum.planes().iter().zip(&PLANES).zip([8.5, 7.0, 5.5, 4.0, 2.5]) {
        let corner = plane.furthest_corner(bounds);
        canvas.disc(view, corner, radius, look.color);
        if plane.excludes(bounds) {
            canvas.line(corner, corner - plane.normal * plane.distance(corner), look.color);
            color = look.color;
            break;
        }
    }
    canvas.outline(bounds, color);
}

/// Without `--tree-depth`.
const USUAL_DEPTH: usize = 3;
pub(super) const AXIS_COLORS: [Color; 3] = [[255, 90, 90, 230], [110, 255, 110, 230], [110, 160, 255, 230]];
pub(super) const CELL_COLOR: Color = [255, 220, 120, 170];

/// Where the trees were cut: an ABT's planes, or an octree's cells. A forest keeps only tight boxes, but both builders
/// sort triangles by the middles of their boxes, so the cuts are found again from those.
#[derive(Default)]
pub(super) struct Splits {
    forest: Weak<Forest>,
    /// For each node, the box round the middles of its triangles.
    middles: Vec<Aabb>,
}

impl Splits {
    /// `merged` has the merged mesh's vertices. Without it, the forest is the one over the placements.
    pub fn draw(&mut self, canvas: &mut Canvas, input: &FrameInput, forest: &Arc<Forest>, merged: Option<Scene>) {
        let deepest = input.settings.tree_depth.unwrap_or(USUAL_DEPTH);
        if self.forest.as_ptr() != Arc::as_ptr(forest) {
            *self =
                Self { forest: Arc::downgrade(forest), middles: middles(forest, merged.map(|scene| scene.positions)) };
        }
        if forest.kind() == TreeKind::Octree {
            return forest.roots().for_each(|root| self.cells(canvas, forest, root, forest.bounds(), deepest));
        }
        forest.visit(|node, depth| {
            let tree = input.settings.shown_tree;
            let is_drawn = !forest.is_leaf(node)
                && depth <= deepest
                && if merged.is_some() { tree.has_node(forest, node) } else { tree.has_placements() };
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

fn middles(forest: &Forest, positions: Option<&[Vec3]>) -> Vec<Aabb> {
    let mut middles = vec![Aabb::EMPTY; forest.nodes().len()];
    for node in (0..middles.len() as u32).rev() {
        middles[node as usize] = if forest.is_leaf(node) {
            let triangles = forest.leaf_triangles(forest.leaves_below(node).start);
            let own = forest.nodes()[node as usize].bounds;
            let bounds = |indices| positions.map_or(own, |positions| Triangle::indexed(positions, indices).bounds());
            Aabb::around(triangles.map(|indices| bounds(indices).center()))
        } else {
            forest.children(node).fold(Aabb::EMPTY, |all, child| all.union(&middles[child as usize]))
        };
    }
    middles
}
