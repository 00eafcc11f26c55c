//! The single-point plane test, made visible: the corner that each plane tests, and the plane that rejects a box.

use super::canvas::{Canvas, Color, fate_color};
use super::trees::Trees;
use crate::camera::View;
use crate::frame::FrameInput;
use crate::geometry::{Aabb, Frustum};
use crate::visibility::Fate;
use glam::Vec2;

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

/// For the selection's leaf, or else for the boxes at the tree's depth, which is that of the roots if none is given.
pub(super) fn draw(canvas: &mut Canvas, input: &FrameInput, trees: &Trees, view: &View, cull_view: &View) {
    let (frustum, reach) = (cull_view.frustum(), input.world.extent.size / 2.0);
    for PlaneLook { color, edge, .. } in &PLANES {
        let [from, to] = edge.map(|end| cull_view.ray_through(end * cull_view.size().as_vec2()));
        (1..=8)
            .map(|rung| reach * rung as f32 / 8.0)
            .for_each(|along| canvas.line(from.at(along), to.at(along), *color));
    }
    let pick = input.marks.selection.as_ref().map(|selection| &selection.pick);
    if let Some(&leaf) = pick.filter(|pick| pick.tree == input.settings.tree).and_then(|pick| pick.path.last()) {
        return test(canvas, view, &frustum, &input.forest().nodes()[leaf as usize].bounds);
    }
    trees.visit(|node| {
        let is_shown = node.is_leaf || node.depth == input.settings.tree_depth.unwrap_or(1);
        if is_shown {
            test(canvas, view, &frustum, node.bounds);
        }
        !is_shown
    });
}

fn test(canvas: &mut Canvas, view: &View, frustum: &Frustum, bounds: &Aabb) {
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
