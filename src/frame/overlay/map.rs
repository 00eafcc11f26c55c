//! The level from above: a floor plan, what became of each leaf or what each spot costs, and the frustum.

use super::canvas::{Canvas, fate_color, opaque};
use super::legend::Legend;
use super::trees::visit_shown;
use crate::camera::{Pose, View};
use crate::frame::culling::Culled;
use crate::frame::input::{FrameInput, HeatCell, HeatMap};
use crate::frame::settings::Overlay;
use crate::frame::shown_tree::ShownTree;
use crate::geometry::{Aabb, Triangle};
use crate::tree::TreeKind;
use crate::visibility::Fate;
use crate::world::World;
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

/// The cells in which a horizontal plane cuts the triangles. It is cut again when the eye rises or sinks.
#[derive(Default)]
pub(super) struct FloorPlan {
    height: Option<f32>,
    grid: PlanGrid,
    walls: Vec<bool>,
}

impl FloorPlan {
    fn update(&mut self, world: &World, grid: PlanGrid, eye_height: f32) {
        let core = world.extent.core;
        // Odd fractions keep the cut off floors, which lie at round heights.
        let storey = (core.size().y / 23.3).max(world.extent.near());
        // From above the level, the cut goes through its middle.
        let highest = if eye_height < core.max.y { 22.0 } else { 11.0 };
        let height = core.min.y + (((eye_height - core.min.y) / storey).floor().clamp(0.0, highest) + 0.61) * storey;
        if (self.height, self.grid) == (Some(height), grid) {
            return;
        }
        (self.height, self.grid) = (Some(height), grid);
        self.walls = vec![false; self.grid.counts.element_product() as usize];

        let Aabb { min, max } = world.extent.bounds;
        let plane = Aabb { min: min.with_y(height), max: max.with_y(height) };
        let (shown, is_cut) = (world.shown(TreeKind::Abt), |bounds: &Aabb| plane.overlaps(bounds));
        for placed in shown.placed_where(is_cut) {
            // A placement that is no larger than a cell fills that cell, whatever its triangles.
            match placed
                .index
                .map(|index| shown.trees.bounds(index))
                .filter(|bounds| bounds.size().xz().max_element() < grid.cell)
            {
                Some(bounds) => self.mark((bounds.center().xz() - grid.origin) / grid.cell),
                None => shown.triangles_of(placed, is_cut).for_each(|triangle| self.cut(triangle, height)),
            }
        }
    }

    fn cut(&mut self, triangle: Triangle, height: f32) {
        let Some(ends) = triangle.section(1, height) else { return };
        let [from, to] = ends.map(|end| (end.xz() - self.grid.origin) / self.grid.cell);
        let steps = (from.distance(to) * 1.5).clamp(1.0, 8.0 * PLAN_CELLS) as u32;
        (0..=steps).for_each(|step| self.mark(from.lerp(to, step as f32 / steps as f32)));
    }

    /// `point` is in cells.
    fn mark(&mut self, point: Vec2) {
        if point.cmpge(Vec2::ZERO).all() && point.cmplt(self.grid.counts.as_vec2()).all() {
            self.walls[(point.y as u32 * self.grid.counts.x + point.x as u32) as usize] = true;
        }
    }
}

pub(super) fn draw(
    canvas: &mut Canvas,
    input: &FrameInput,
    plan: &mut FloorPlan,
    culled: &Culled,
    view: &View,
    cull_view: &View,
) {
    let layout = MapLayout::new(input);
    let MapLayout { grid, cell_pixels, min, max } = layout;
    let on_map = |point: Vec3| layout.pixel_of(point);
    plan.update(input.world, grid, view.eye().y);
    canvas.rectangle(min - 2.0, max + 2.0, [14, 16, 22, 255]);
    if input.settings.shows(Overlay::Map) {
        leaves(canvas, &layout, culled);
    }
    if let Some(heat_map) = input.shown_heat_map() {
        heat(canvas, &layout, heat_map, view.eye().y);
    }
    canvas.grid(min, Vec2::splat(cell_pixels), grid.counts, |at| {
        [if plan.walls[(at.y * grid.counts.x + at.x) as usize] { 225 } else { 0 }; 4]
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

fn leaves(canvas: &mut Canvas, layout: &MapLayout, culled: &Culled) {
    // Culled leaves first, so that the kept ones show on top.
    for (fate, opacity) in [(Fate::Outside, 3), (Fate::Occluded, 5), (Fate::Kept, 9)] {
        visit_shown(culled, ShownTree::All, |node| {
            let (low, high) = (layout.pixel_of(node.bounds.min), layout.pixel_of(node.bounds.max));
            let is_shown = node.is_leaf || (high - low).max_element() < 4.0;
            if is_shown && node.fate() == fate {
                // Large leaves overlap everything, so they are fainter.
                let boost = (12.0 / (high - low).element_product().sqrt()).clamp(0.34, 3.0);
                canvas.rectangle(low, high.max(low + 1.0), fate_color(fate, (f32::from(opacity as u8) * boost) as u8));
            }
            !is_shown
        });
    }
}

/// The spots of the storey that the eye is on, and a legend above them.
fn heat(canvas: &mut Canvas, layout: &MapLayout, heat_map: &HeatMap, eye_height: f32) {
    let half = layout.spot_pixels(heat_map) / 2.0;
    for cell in heat_map.cells_at(eye_height) {
        let center = layout.pixel_of(cell.pose.eye);
        canvas.rectangle(center - half, center + half, opaque(cell.color));
    }
    let legend = Legend { title: &heat_map.title, swatches: &heat_map.legend };
    let dot = (canvas.size.y / 360.0).round().max(1.0);
    let corner = Vec2::new(layout.max.x + 2.0, layout.min.y - 2.0);
    legend.draw(canvas, (corner - legend.size() * dot).round(), dot);
}

/// The floor plan's cells along the map's longer side.
pub(super) const PLAN_CELLS: f32 = 320.0;
/// The map's longer side, in picture heights.
const MAP_SIZE: f32 = 0.46;
/// A heat map is larger, to be clicked on.
const HEAT_MAP_SIZE: f32 = 0.62;
const SMALLEST_SPOT_PIXELS: f32 = 3.0;

/// The floor plan's cells, in the level's x and z.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct PlanGrid {
    pub origin: Vec2,
    pub cell: f32,
    pub counts: UVec2,
}

pub(super) struct MapLayout {
    pub grid: PlanGrid,
    /// The side of a cell, and the map's corners, in pixels.
    pub cell_pixels: f32,
    pub min: Vec2,
    pub max: Vec2,
}

impl MapLayout {
    pub fn new(input: &FrameInput) -> Self {
        let (heat_map, picture) = (input.shown_heat_map(), input.viewpoint.size.as_vec2());
        let bounds = heat_map.map_or(input.world.extent.core, HeatMap::bounds);
        let least = if heat_map.is_some() { 0.0 } else { input.world.extent.size / 4.0 };
        let size = bounds.size().xz().max(Vec2::splat(least)) * 1.06;
        let cell = size.max_element() / PLAN_CELLS;
        let counts = (size / cell).ceil().min(Vec2::splat(PLAN_CELLS)).as_uvec2();

        let cell_pixels = picture.min_element() * heat_map.map_or(MAP_SIZE, |_| HEAT_MAP_SIZE) / PLAN_CELLS;
        let max = picture - Vec2::X * input.covered_width - picture.y / 60.0;
        let grid = PlanGrid { origin: bounds.center().xz() - size / 2.0, cell, counts };
        Self { grid, cell_pixels, min: max - counts.as_vec2() * cell_pixels, max }
    }

    /// What is off the map is put on its edge.
    pub fn pixel_of(&self, point: Vec3) -> Vec2 {
        (self.min + (point.xz() - self.grid.origin) / self.grid.cell * self.cell_pixels).max(self.min).min(self.max)
    }

    /// The side of a spot's square.
    pub fn spot_pixels(&self, heat_map: &HeatMap) -> f32 {
        (heat_map.spacing / self.grid.cell * self.cell_pixels).max(SMALLEST_SPOT_PIXELS)
    }
}

impl<'a> FrameInput<'a> {
    pub(in crate::frame) fn shown_heat_map(&self) -> Option<&'a HeatMap> {
        self.heat_map.filter(|_| self.settings.shows(Overlay::Budget)).map(|heat_map| &**heat_map)
    }

    pub(super) fn has_map(&self) -> bool {
        self.settings.shows(Overlay::Map) || self.settings.shows(Overlay::Budget)
    }

    pub fn is_on_map(&self, pixel: Vec2) -> bool {
        let MapLayout { min, max, .. } = MapLayout::new(self);
        self.has_map() && (pixel.cmpge(min) & pixel.cmple(max)).all()
    }

    /// If the pixel is on the heat map, the nearest spot, facing its worst direction.
    pub fn spot_under(&self, pixel: Vec2) -> Option<Pose> {
        let (heat_map, layout) = (self.shown_heat_map()?, MapLayout::new(self));
        let distance = |cell: &&HeatCell| layout.pixel_of(cell.pose.eye).distance(pixel);
        let cells = heat_map.cells_at(self.viewpoint.pose.eye.y).iter().rev();
        let nearest = cells.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        self.is_on_map(pixel).then_some(nearest.pose)
    }
}
