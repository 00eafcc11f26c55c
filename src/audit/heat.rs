//! The colours of a heat map, which the window and the page share. Only what is over budget is orange or red.

use super::Audit;
use super::storeys::{Storey, storeys};
use crate::camera::Pose;
use crate::frame::{HeatCell, HeatMap, HeatStorey, Swatch};
use crate::world::World;

type Rgb = [u8; 3];

/// By quarters of the budget.
const WITHIN: [Rgb; 4] = [[38, 68, 112], [40, 110, 146], [52, 158, 154], [126, 206, 158]];
/// Up to half as much again, up to twice, and beyond.
const OVER: [Rgb; 3] = [[255, 177, 67], [244, 108, 56], [214, 40, 82]];
const UNBUDGETED: [Rgb; 7] =
    [[52, 50, 112], [50, 84, 142], [42, 118, 146], [36, 150, 140], [70, 186, 120], [148, 212, 84], [236, 230, 78]];

pub(super) struct Band {
    /// The most that it holds. The last band of a budget has no end.
    pub end: Option<usize>,
    pub color: Rgb,
    pub is_over: bool,
}

pub(super) struct Scale(pub Vec<Band>);

impl Scale {
    pub fn new(max: usize, budget: Option<usize>) -> Self {
        let mut bands = budget.map_or_else(|| even_bands(max), budget_bands);
        bands.dedup_by_key(|band| band.end);
        Self(bands)
    }

    pub fn color(&self, value: usize) -> Rgb {
        self.0[self.0.partition_point(|band| band.end.is_some_and(|end| end < value)).min(self.0.len() - 1)].color
    }
}

fn budget_bands(budget: usize) -> Vec<Band> {
    let ends =
        [1, 2, 3, 4, 6, 8].map(|quarters| Some((budget as u128 * quarters / 4).min(usize::MAX as u128) as usize));
    let colors = WITHIN.into_iter().chain(OVER);
    let band = |(end, color): (Option<usize>, Rgb)| Band { end, color, is_over: end.is_none_or(|end| end > budget) };
    ends.into_iter().chain([None]).zip(colors).map(band).collect()
}

/// Each as wide as a round number.
fn even_bands(max: usize) -> Vec<Band> {
    let mut round = (0..10).flat_map(|power| [1, 2, 3, 5].map(|digit| digit * 10_usize.pow(power)));
    let width = round.find(|width| max.div_ceil(*width) <= UNBUDGETED.len()).unwrap_or(max);
    let count = max.div_ceil(width).max(1);
    let color = |band: usize| UNBUDGETED[band * (UNBUDGETED.len() - 1) / (count - 1).max(1)];
    (0..count).map(|band| Band { end: Some((band + 1) * width), color: color(band), is_over: false }).collect()
}

impl Audit {
    /// Of the map's spots.
    pub(super) fn poses(&self, world: &World) -> Vec<Pose> {
        self.map.iter().map(|spot| world.pose_of(&spot.saved())).collect()
    }

    pub(super) fn storeys(&self, poses: &[Pose]) -> Vec<Storey> {
        storeys(&poses.iter().map(|pose| pose.eye).collect::<Vec<_>>(), self.eye_height as f32)
    }

    /// By the share of the budget that each spot uses, or else by its triangles.
    pub fn heat_map(&self, world: &World) -> HeatMap {
        let has_limit = self.metrics.iter().any(|(_, spread)| spread.budget.is_some());
        let scale = Scale::new(self.metrics.triangles.max, has_limit.then_some(100));
        let label = |band: &Band| match band.end {
            None => "+".into(),
            Some(end) if end >= 1_000_000 => format!("{}M", end as f64 / 1e6),
            Some(end) if end >= 1000 => format!("{}K", end as f64 / 1e3),
            Some(end) => end.to_string(),
        };
        let swatch = |band: &Band| Swatch { label: label(band), color: band.color, is_over: band.is_over };

        let poses = self.poses(world);
        let heat = |spot: usize| self.map[spot].cost.load(&self.budget).unwrap_or(self.map[spot].cost.triangles);
        let storey = |Storey { top, mut spots }| {
            spots.sort_by_key(|&spot| heat(spot));
            let cells = spots.into_iter().map(|spot| HeatCell { pose: poses[spot], color: scale.color(heat(spot)) });
            HeatStorey { top, cells: cells.collect() }
        };
        HeatMap {
            spacing: self.spacing as f32,
            title: if has_limit { "BUDGET %" } else { "TRIANGLES" },
            legend: scale.0.iter().map(swatch).collect(),
            storeys: self.storeys(&poses).into_iter().map(storey).collect(),
        }
    }
}
