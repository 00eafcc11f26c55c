//! Which part of the level the map shows, and where in the picture.

use crate::camera::Pose;
use crate::frame::{FrameInput, HeatCell, HeatMap, Overlay};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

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
