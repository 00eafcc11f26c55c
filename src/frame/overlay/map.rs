//! The level from above: a floor plan, what became of each leaf, and the frustum.

use super::canvas::{Canvas, fate_color};
use super::trees::Trees;
use crate::camera::View;
use crate::geometry::Triangle;
use crate::tree::TreeKind;
use crate::visibility::Fate;
use crate::world::World;
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

/// The floor plan's cells along the level's longer side.
const PLAN_CELLS: f32 = 320.0;
/// The map's longer side, in picture heights.
const MAP_SIZE: f32 = 0.46;

/// The cells in which a horizontal plane cuts the triangles. It is cut again when the eye rises or sinks.
#[derive(Default)]
pub(super) struct FloorPlan {
    height: Option<f32>,
    origin: Vec2,
    cell: f32,
    counts: UVec2,
    walls: Vec<bool>,
}

impl FloorPlan {
    fn update(&mut self, world: &World, eye_height: f32) {
        let core = world.extent.core;
        // Odd fractions keep the cut off floors, which lie at round heights.
        let storey = (core.size().y / 23.3).max(world.extent.near());
        let height = core.min.y
            + (((eye_height - core.min.y) / storey)
                .floor()
                .clamp(0.0, 11.0 + 11.0 * f32::from(eye_height < core.max.y))
                + 0.61)
                * storey;
        if self.height.replace(height) == Some(height) {
            return;
        }
        let size = core.size().xz().max(Vec2::splat(world.extent.size / 4.0)) * 1.06;
        self.origin = core.center().xz() - size / 2.0;
        self.cell = size.max_element() / PLAN_CELLS;
        self.counts = (size / self.cell).ceil().min(Vec2::splat(PLAN_CELLS)).as_uvec2();
        self.walls = vec![false; self.counts.element_product() as usize];

        let forest = world.forest(TreeKind::Abt);
        forest.visit(|node, _| {
            let bounds = &forest.nodes()[node as usize].bounds;
            let is_cut = (bounds.min.y..bounds.max.y).contains(&height);
            if is_cut && forest.is_leaf(node) {
                let triangles = forest
                    .leaf_batches(forest.leaves_below(node).start)
                    .flat_map(|batch| forest.triangles_in(&batch.triangles));
                triangles.for_each(|&indices| self.cut(Triangle::indexed(&world.positions, indices), height));
            }
            is_cut
        });
    }

    fn cut(&mut self, Triangle([a, b, c]): Triangle, height: f32) {
        let crossing = |[from, to]: [Vec3; 2]| {
            ((from.y < height) != (to.y < height))
                .then(|| (from.lerp(to, (height - from.y) / (to.y - from.y)).xz() - self.origin) / self.cell)
        };
        let mut ends = [[a, b], [b, c], [c, a]].map(crossing).into_iter().flatten();
        let (Some(from), Some(to)) = (ends.next(), ends.next()) else { return };
        let steps = (from.distance(to) * 1.5).clamp(1.0, 8.0 * PLAN_CELLS) as u32;
        for point in (0..=steps).map(|step| from.lerp(to, step as f32 / steps as f32)) {
            if point.cmpge(Vec2::ZERO).all() && point.cmplt(self.counts.as_vec2()).all() {
                self.walls[(point.y as u32 * self.counts.x + point.x as u32) as usize] = true;
            }
        }
    }
}

pub(super) fn draw(
    canvas: &mut Canvas,
    world: &World,
    plan: &mut FloorPlan,
    trees: &Trees,
    view: &View,
    cull_view: &View,
) {
    plan.update(world, view.eye().y);
    let cell = canvas.size.min_element() * MAP_SIZE / PLAN_CELLS;
    let max = canvas.free_corner - canvas.size.y / 60.0;
    let min = max - plan.counts.as_vec2() * cell;
    let on_map = |point: Vec3| (min + (point.xz() - plan.origin) / plan.cell * cell).max(min).min(max);
    canvas.rectangle(min - 2.0, max + 2.0, [14, 16, 22, 255]);

    // Culled leaves first, so that the kept ones show on top.
    for (fate, opacity) in [(Fate::Outside, 3), (Fate::Occluded, 5), (Fate::Kept, 9)] {
        trees.visit(|node| {
            let (low, high) = (on_map(node.bounds.min), on_map(node.bounds.max));
            let is_shown = node.is_leaf || (high - low).max_element() < 4.0;
            if is_shown && node.fate() == fate {
                // Large leaves overlap everything, so they are fainter.
                let boost = (12.0 / (high - low).element_product().sqrt()).clamp(0.34, 3.0);
                canvas.rectangle(low, high.max(low + 1.0), fate_color(fate, (f32::from(opacity as u8) * boost) as u8));
            }
            !is_shown
        });
    }
    canvas.grid(min, Vec2::splat(cell), plan.counts, |at| {
        [if plan.walls[(at.y * plan.counts.x + at.x) as usize] { 225 } else { 0 }; 4]
    });

    let (apex, size) = (on_map(cull_view.eye()), cull_view.size().as_vec2());
    for side in [0.0, 1.0] {
        let direction = cull_view.ray_through(size * Vec2::new(side, 0.5)).direction.xz().normalize_or_zero();
        let to_border = (Vec2::select(direction.cmpgt(Vec2::ZERO), max, min) - apex) / direction;
        canvas.stroke(apex, apex + direction * to_border.abs().min_element().min(size.y), 1.5, [120, 210, 255, 255]);
    }
    let (eye, heading) = (on_map(view.eye()), view.forward().xz().normalize_or(Vec2::NEG_Y) * canvas.size.y / 90.0);
    canvas.triangle(
        [eye + heading, eye + (heading.perp() - heading) * 0.6, eye - (heading.perp() + heading) * 0.6],
        [255, 240, 40, 255],
    );
}
