//! An audit's spots, as the `budget` overlay draws them.

use crate::camera::Pose;
use crate::geometry::Aabb;

#[derive(Clone, Debug, PartialEq)]
pub struct HeatMap {
    pub spacing: f32,
    pub title: &'static str,
    pub legend: Vec<Swatch>,
    /// From the lowest up.
    pub storeys: Vec<HeatStorey>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HeatStorey {
    /// The height that its eyes are below.
    pub top: f32,
    /// The worst last.
    pub cells: Vec<HeatCell>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeatCell {
    /// At the spot, facing its worst direction.
    pub pose: Pose,
    pub color: [u8; 3],
}

/// One colour of a legend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Swatch {
    pub label: String,
    pub color: [u8; 3],
    pub is_over: bool,
}

impl HeatMap {
    /// The cells of the storey that an eye at this height is on.
    pub fn cells_at(&self, height: f32) -> &[HeatCell] {
        self.storeys.iter().find(|storey| height < storey.top).map_or(&[], |storey| &storey.cells)
    }

    /// Round the cells of every storey, with room for the walls beside them.
    pub fn bounds(&self) -> Aabb {
        let eyes = Aabb::around(self.storeys.iter().flat_map(|storey| &storey.cells).map(|cell| cell.pose.eye));
        Aabb { min: eyes.min - 1.5 * self.spacing, max: eyes.max + 1.5 * self.spacing }
    }
}
