//! The overlays that are lines in the level.

use super::canvas::{Canvas, fate_color};
use super::trees::Trees;
use crate::camera::View;
use crate::visibility::Fate;
use glam::Vec2;

/// The boxes at one depth, or the leaves where a tree ends sooner.
pub(super) fn tree(canvas: &mut Canvas, trees: &Trees, view: &View, shown_depth: Option<usize>) {
    /// A subtree smaller than this many pixels is drawn as its one box.
    const SMALLEST: f32 = 8.0;
    let frustum = view.frustum();
    trees.visit(|node| {
        let bounds = node.bounds;
        if frustum.excludes(bounds) {
            return false;
        }
        let is_speck = bounds.size().length() * view.focal_length() < SMALLEST * bounds.center().distance(view.eye());
        let is_shown = node.is_leaf || shown_depth == Some(node.depth) || is_speck;
        if is_shown {
            let fate = node.fate();
            canvas.outline(bounds, fate_color(fate, if fate == Fate::Kept { 150 } else { 110 }));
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
