//! An audit as a heat map of each storey, which the window and the page share: the colours, and which spots belong to
//! which storey. Only what is over budget is orange or red.

use super::findings::Audit;
use crate::camera::Pose;
use crate::frame::{HeatCell, HeatMap, HeatStorey, Swatch};
use crate::slim::SlimSort;
use crate::world::World;
use glam::Vec3;

/// One colour for each quarter of the budget.
const WITHIN: [[u8; 3]; 4] = [[38, 68, 112], [40, 110, 146], [52, 158, 154], [126, 206, 158]];
/// Up to 1.5 times the budget, up to twice, and beyond.
const OVER: [[u8; 3]; 3] = [[255, 177, 67], [244, 108, 56], [214, 40, 82]];
/// From the least to the most, where there is no budget.
const UNBUDGETED: [[u8; 3]; 7] =
    [[52, 50, 112], [50, 84, 142], [42, 118, 146], [36, 150, 140], [70, 186, 120], [148, 212, 84], [236, 230, 78]];
const MAX_STOREYS: usize = 8;
/// A storey with less than one in this many of the spots is taken for a staircase's landing, and joins its neighbour.
const LANDING: usize = 40;

/// A range of values that share a colour.
pub(super) struct HeatBand {
    /// The largest value in it. The last band of a budget has no end.
    pub end: Option<usize>,
    pub color: [u8; 3],
    pub is_over: bool,
}

pub(super) struct HeatScale(pub Vec<HeatBand>);

impl HeatScale {
    pub fn new(max: usize, budget: Option<usize>) -> Self {
        let mut bands = budget.map_or_else(|| even_bands(max), budget_bands);
        bands.dedup_by_key(|band| band.end);
        Self(bands)
    }

    pub fn color(&self, value: usize) -> [u8; 3] {
        self.0[self.0.partition_point(|band| band.end.is_some_and(|end| end < value)).min(self.0.len() - 1)].color
    }
}

fn budget_bands(budget: usize) -> Vec<HeatBand> {
    let ends =
        [1, 2, 3, 4, 6, 8].map(|quarters| Some((budget as u128 * quarters / 4).min(usize::MAX as u128) as usize));
    let colors = WITHIN.into_iter().chain(OVER);
    let band =
        |(end, color): (Option<usize>, [u8; 3])| HeatBand { end, color, is_over: end.is_none_or(|end| end > budget) };
    ends.into_iter().chain([None]).zip(colors).map(band).collect()
}

/// Bands of equal width up to `max`. The width is a round number.
fn even_bands(max: usize) -> Vec<HeatBand> {
    let mut round = (0..10).flat_map(|power| [1, 2, 3, 5].map(|digit| digit * 10_usize.pow(power)));
    let width = round.find(|width| max.div_ceil(*width) <= UNBUDGETED.len()).unwrap_or(max);
    let count = max.div_ceil(width).max(1);
    let color = |band: usize| UNBUDGETED[band * (UNBUDGETED.len() - 1) / (count - 1).max(1)];
    (0..count).map(|band| HeatBand { end: Some((band + 1) * width), color: color(band), is_over: false }).collect()
}

impl Audit {
    /// The camera of each spot's worst view, in the order of `map`.
    pub(super) fn poses(&self, world: &World) -> Vec<Pose> {
        self.map.iter().map(|spot| world.pose_of(&spot.saved())).collect()
    }

    /// For the window's map. A spot is coloured by the share of the budget that it uses, or else by its triangles.
    pub fn heat_map(&self, world: &World) -> HeatMap {
        let has_limit = self.has_view_budget();
        let scale = HeatScale::new(self.metrics.triangles.max, has_limit.then_some(100));
        let label = |band: &HeatBand| match band.end {
            None => "+".into(),
            Some(end) if end >= 1_000_000 => format!("{}M", end as f64 / 1e6),
            Some(end) if end >= 1000 => format!("{}K", end as f64 / 1e3),
            Some(end) => end.to_string(),
        };
        let swatch = |band: &HeatBand| Swatch { label: label(band), color: band.color, is_over: band.is_over };

        let poses = self.poses(world);
        let heat = |spot: usize| self.map[spot].cost.load(&self.budget).unwrap_or(self.map[spot].cost.triangles);
        let storey = |Storey { top, mut spots }| {
            spots.slim_sort_by_key(|&spot| heat(spot));
            let over = spots.iter().filter(|&&spot| self.map[spot].cost.is_over(&self.budget)).count();
            let cells = spots.into_iter().map(|spot| HeatCell { pose: poses[spot], color: scale.color(heat(spot)) });
            HeatStorey { top, over, cells: cells.collect() }
        };
        let mut worst: Vec<_> = self.worst.iter().map(|place| &place.view).collect();
        worst.slim_sort_by_key(|view| std::cmp::Reverse(view.cost.load(&self.budget)));
        HeatMap {
            worst: worst.iter().map(|view| world.pose_of(&view.saved())).collect(),
            spacing: self.spacing as f32,
            title: if has_limit { "BUDGET %" } else { "TRIANGLES" }.into(),
            legend: scale.0.iter().map(swatch).collect(),
            storeys: storeys(&poses, self.eye_height as f32).into_iter().map(storey).collect(),
        }
    }
}

pub(super) struct Storey {
    /// All its eyes are below this height, which is infinite for the top storey.
    pub top: f32,
    /// Indices into the audit's `map`.
    pub spots: Vec<usize>,
}

/// Sorts spots into storeys, the lowest first, so that no spot covers another on a storey's plan. Hills and steps with
/// nothing under them therefore need no storey of their own.
pub(super) fn storeys(poses: &[Pose], eye_height: f32) -> Vec<Storey> {
    let mut columns: Vec<Vec3> = poses.iter().map(|pose| pose.eye).collect();
    columns.slim_sort_by(|a, b| a.x.total_cmp(&b.x).then(a.z.total_cmp(&b.z)).then(a.y.total_cmp(&b.y)));
    let mut stacked: Vec<&[Vec3]> =
        columns.windows(2).filter(|pair| pair[0].with_y(0.0) == pair[1].with_y(0.0)).collect();
    // Each pair of spots, one above the other, needs a boundary between them. Putting each boundary as high as it can
    // go gives the fewest.
    stacked.slim_sort_by(|a, b| a[1].y.total_cmp(&b[1].y));
    let mut tops: Vec<f32> = Vec::new();
    for pair in stacked {
        if tops.last().is_none_or(|&top| top <= pair[0].y) {
            tops.push(pair[1].y - 0.4 * eye_height);
        }
    }
    tops.push(f32::INFINITY);

    let mut storeys: Vec<Storey> = tops.iter().map(|&top| Storey { top, spots: Vec::new() }).collect();
    for (spot, pose) in poses.iter().enumerate() {
        storeys[tops.partition_point(|&top| top <= pose.eye.y)].spots.push(spot);
    }
    while let Some(smallest) = (0..storeys.len()).min_by_key(|&storey| storeys[storey].spots.len())
        && storeys.len() > 1
        && (storeys.len() > MAX_STOREYS || storeys[smallest].spots.len() * LANDING < poses.len())
    {
        let upper = smallest.max(1);
        let Storey { top, spots } = storeys.remove(upper);
        storeys[upper - 1].top = top;
        storeys[upper - 1].spots.extend(spots);
    }
    storeys
}
