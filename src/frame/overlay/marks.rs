//! What can be pointed at: the selection, the ruler and the lights.

use super::canvas::{Canvas, Color, pixel_of};
use crate::camera::View;
use crate::frame::input::FrameInput;
use crate::frame::settings::Overlay;
use crate::lights::FrameLight;
use crate::tree::{PlacedMesh, TreeMesh};
use crate::world::Selection;
use glam::{Vec2, Vec3};

const RULER: Color = [255, 240, 40, 255];
/// How near a click must be to a light's dot, in picture heights.
const DOT_RADIUS: f32 = 0.015;

/// The silhouette, and the triangle that was clicked. With the tree overlay, also its leaf and the boxes above it, and
/// all of a placement's own trees.
pub(super) fn selection(canvas: &mut Canvas, input: &FrameInput, selection: &Selection, view: &View) {
    super::silhouette::draw(canvas, input.world, selection, view, [255, 150, 40, 255]);
    let Some(pick) = &selection.pick else { return };
    if input.settings.shows(Overlay::Tree) && pick.tree == input.settings.tree {
        let PlacedMesh { index, placement, mesh: TreeMesh { forest, .. } } = input.trees().placed(pick.placement);
        let mut outline =
            |node: u32, color| canvas.outline_placed(&forest.nodes()[node as usize].bounds, placement, color);
        // The overlay itself ends at a placement's box.
        forest.visit(|node, depth| {
            let is_shown = forest.is_leaf(node) || input.settings.tree_depth == Some(depth);
            if is_shown && index.is_some() {
                outline(node, [200, 140, 255, 150]);
            }
            !is_shown && index.is_some()
        });
        for &node in &pick.path {
            outline(node, if forest.is_leaf(node) { [255, 240, 40, 255] } else { [70, 200, 255, 170] });
        }
    }
    canvas.ring(&pick.corners.0, [255; 4]);
}

pub(super) fn ruler(canvas: &mut Canvas, view: &View, ends: &[Vec3]) {
    if let &[from, to] = ends {
        canvas.line(from, to, RULER);
        if let Some((from, to)) = pixel_of(view, from).zip(pixel_of(view, to)) {
            canvas.stroke(from, to, 2.0, RULER);
        }
    }
    ends.iter().for_each(|&end| canvas.dot(view, end, 3.5, RULER));
}

/// A dot for each light, and three circles round a range, a spot's cone, or a sun's rays.
pub(super) fn lights(canvas: &mut Canvas, input: &FrameInput, view: &View) {
    const SIDES: usize = 48;
    let circle = |center: Vec3, axis: Vec3, radius: f32| -> [Vec3; SIDES] {
        let (across, up) = axis.any_orthonormal_pair();
        std::array::from_fn(|side| {
            let (sin, cos) = (side as f32 * std::f32::consts::TAU / SIDES as f32).sin_cos();
            center + (across * cos + up * sin) * radius
        })
    };
    for (index, light) in input.lights().enumerate() {
        let (volume, is_chosen) = (light.volume, input.marks.light == Some(index));
        let (center, radius) = (input.dot_of(&light), volume.sphere.radius);
        let tint = input.lighting.lights[index].color;
        let color =
            ((tint / tint.max_element()).powf(0.5) * 255.0).extend(220.0).to_array().map(|channel| channel as u8);
        canvas.dot(view, center, if is_chosen { 8.0 } else { 4.5 }, color);
        if !is_chosen && input.marks.light.is_some() {
            continue;
        }
        if light.is_sun() {
            let size = input.world.extent.size;
            let rim = circle(center, volume.axis, size / 50.0);
            canvas.ring(&rim, color);
            rim.iter().step_by(SIDES / 8).for_each(|&start| canvas.line(start, start + volume.axis * size, color));
        } else if volume.is_spot() {
            let rim =
                circle(center + volume.axis * radius * volume.cos_outer, volume.axis, radius * volume.sin_outer());
            canvas.ring(&rim, color);
            rim.iter().step_by(SIDES / 8).for_each(|&end| canvas.line(center, end, color));
        } else {
            Vec3::AXES.into_iter().for_each(|axis| canvas.ring(&circle(center, axis, radius), color));
        }
    }
}

impl FrameInput<'_> {
    /// The light whose dot is under a pixel, if the dots are shown.
    pub fn light_under(&self, view: &View, pixel: Vec2) -> Option<usize> {
        let distances = self
            .lights()
            .map(|light| pixel_of(view, self.dot_of(&light)).map_or(f32::INFINITY, |dot| dot.distance(pixel)));
        let (index, distance) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        (self.settings.shows(Overlay::Lights) && distance < (DOT_RADIUS * view.size().y as f32).max(8.0))
            .then_some(index)
    }

    fn lights(&self) -> impl Iterator<Item = FrameLight> {
        self.lighting.shining(self.world, self.shine(true))
    }

    /// A sun has no place, so it is shown above the level.
    fn dot_of(&self, light: &FrameLight) -> Vec3 {
        let extent = &self.world.extent;
        if light.is_sun() {
            extent.core.center() - light.volume.axis * extent.size / 2.0
        } else {
            light.volume.sphere.center
        }
    }
}
