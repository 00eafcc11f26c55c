//! The overlays that are lines in the level.

use super::canvas::{Canvas, fate_color};
use super::trees::Trees;
use crate::camera::View;
use crate::tree::Forest;
use crate::visibility::Fate;
use crate::visibility::lights::Lamp;
use crate::world::Pick;
use glam::{Vec2, Vec3};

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

/// Three circles round each lamp's reach, and a cross at its middle.
pub(super) fn lamps(canvas: &mut Canvas, lamps: &[Lamp], view: &View) {
    const SIDES: usize = 48;
    // The headlamp's circles would be lines across the middle of the picture.
    for lamp in lamps.iter().filter(|lamp| lamp.reach.center != view.eye()) {
        let center = lamp.reach.center;
        let color = ((lamp.color / lamp.color.max_element()).powf(0.5) * 255.0)
            .extend(220.0)
            .to_array()
            .map(|channel| channel as u8);
        for axis in 0..3 {
            let [across, up] = [1, 2].map(|step| Vec3::AXES[(axis + step) % 3] * lamp.reach.radius);
            let circle: [Vec3; SIDES] = std::array::from_fn(|side| {
                let (sin, cos) = (side as f32 * std::f32::consts::TAU / SIDES as f32).sin_cos();
                center + across * cos + up * sin
            });
            canvas.ring(&circle, color);
            let arm = Vec3::AXES[axis] * lamp.range * 0.03;
            canvas.line(center - arm, center + arm, color);
        }
    }
}

/// The picked triangle, its leaf, and the boxes above that up to the root.
pub(super) fn pick(canvas: &mut Canvas, forest: &Forest, pick: &Pick) {
    for &node in &pick.path {
        let color = if forest.is_leaf(node) { [255, 240, 40, 255] } else { [70, 200, 255, 170] };
        canvas.outline(&forest.nodes()[node as usize].bounds, color);
    }
    canvas.ring(&pick.corners.0, [255; 4]);
}
