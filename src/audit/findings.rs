//! What an audit finds, which is also what `audit --json` prints, and the sentences that the terminal, the page and
//! the window say about it.

use super::cost::{DrawnCounts, Metric, PerMetric, ViewCost};
use super::options::AuditCamera;
use super::spots::{FloorArea, SpotPlacement};
use crate::frame::grouped;
use crate::level::{Bookmark, Budget, ImageCost};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How many of the worst places the page shows with a picture and a pin on the plan.
pub const PICTURED_PLACES: usize = 12;
/// An object is too fine if at least this share of its drawn triangles were smaller than a pixel.
const TOO_FINE: f64 = 0.9;
/// The most objects or materials that one view lists.
const MAX_CULPRITS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Audit {
    /// Whether the level is within every limit.
    pub ok: bool,
    pub spots: usize,
    pub views: usize,
    pub spacing: f64,
    pub eye_height: f64,
    pub placement: SpotPlacement,
    pub floor: FloorArea,
    pub camera: AuditCamera,
    pub metrics: PerMetric<MetricStats>,
    pub texture_mb: f64,
    pub texture_mb_budget: Option<f64>,
    pub worst: Vec<WorstPlace>,
    pub objects: Vec<Blame>,
    pub materials: Vec<Blame>,
    pub images: Vec<ImageCost>,
    /// For each spot: its worst direction, and the most of each metric in any direction.
    pub map: Vec<CostedView>,
    #[serde(skip)]
    pub budget: Budget,
}

/// One metric over all the views.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MetricStats {
    pub max: usize,
    pub p95: usize,
    pub median: usize,
    pub budget: Option<usize>,
    /// How many views are over the budget.
    pub over: usize,
}

/// A view and its cost, in the file's coordinates.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CostedView {
    pub eye: [f64; 3],
    pub target: [f64; 3],
    #[serde(flatten)]
    pub cost: ViewCost,
}

/// One of the most expensive views, with what is to blame in it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WorstPlace {
    #[serde(flatten)]
    pub view: CostedView,
    pub objects: Vec<Culprit>,
    pub materials: Vec<Culprit>,
}

impl CostedView {
    pub fn saved(&self) -> Bookmark {
        Bookmark { name: String::new(), eye: self.eye.into(), target: self.target.into(), fov: None }
    }
}

impl MetricStats {
    /// `None` if there are no values. The percentiles are by nearest rank.
    pub(super) fn of(mut values: Vec<usize>, budget: Option<usize>) -> Option<Self> {
        values.sort_unstable();
        let at = |percent: usize| values.get((values.len() * percent).div_ceil(100).checked_sub(1)?).copied();
        let over = budget.map_or(0, |budget| values.iter().filter(|&&value| value > budget).count());
        Some(Self { max: at(100)?, p95: at(95)?, median: at(50)?, budget, over })
    }
}

impl Audit {
    pub fn has_budget(&self) -> bool {
        self.texture_mb_budget.is_some() || self.has_view_budget()
    }

    /// Whether there is a limit on any metric of a view.
    pub(super) fn has_view_budget(&self) -> bool {
        self.metrics.iter().any(|(_, stats)| stats.budget.is_some())
    }

    pub fn are_textures_over(&self) -> bool {
        self.texture_mb_budget.is_some_and(|budget| self.texture_mb > budget)
    }

    /// The metrics that some view is over in.
    pub fn exceeded(&self) -> impl Iterator<Item = (Metric, &MetricStats)> {
        self.metrics.iter().filter(|(_, stats)| stats.over > 0)
    }

    /// The first of the worst places that is over budget, or else the one with the most triangles.
    pub fn worst_place(&self) -> &WorstPlace {
        self.worst.iter().find(|place| place.view.cost.is_over(&self.budget)).unwrap_or(&self.worst[0])
    }
}

/// In megabytes of 2²⁰ bytes, as `--texture-memory` counts them.
pub fn texture_mb(images: &[ImageCost]) -> f64 {
    images.iter().map(|image| image.bytes as u64).sum::<u64>() as f64 / f64::from(1 << 20)
}

/// An object or a material, over all the views.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blame {
    pub name: String,
    pub triangles: usize,
    /// The most of its triangles that one view draws.
    pub most_drawn: usize,
    /// How many views draw any of it.
    pub views: usize,
    /// Triangles drawn per view, counting the views that draw none.
    #[serde(default)]
    pub mean_drawn: f64,
    /// The share of its drawn triangles that were under a pixel.
    #[serde(default)]
    pub subpixel: f64,
}

impl Blame {
    pub fn is_never_drawn(&self) -> bool {
        self.views == 0
    }

    pub fn is_too_fine(&self) -> bool {
        self.subpixel >= TOO_FINE
    }
}

/// An object or a material in one view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Culprit {
    pub name: String,
    pub triangles: usize,
    pub parts: usize,
}

/// Names what a view drew, and sorts it with the most triangles first.
pub fn culprits<'a>(drawn: BTreeMap<usize, DrawnCounts>, name: impl Fn(usize) -> &'a str) -> Vec<Culprit> {
    let mut drawn: Vec<(usize, DrawnCounts)> = drawn.into_iter().collect();
    drawn.sort_by_key(|(_, drawn)| Reverse(drawn.triangles));
    let culprit =
        |(index, DrawnCounts { triangles, parts, .. })| Culprit { name: name(index).into(), triangles, parts };
    drawn.into_iter().take(MAX_CULPRITS).map(culprit).collect()
}

impl Audit {
    pub fn verdict(&self) -> String {
        let textures = self.are_textures_over().then_some("texture memory");
        let over: Vec<&str> = self.exceeded().map(|(metric, _)| metric.name()).chain(textures).collect();
        match &over[..] {
            [] if self.has_budget() => "within budget".into(),
            [] => "no budget is set".into(),
            [only] => format!("over budget in {only}"),
            [others @ .., last] => format!("over budget in {} and {last}", others.join(", ")),
        }
    }

    /// Where the audit looked from.
    pub fn coverage(&self) -> String {
        let Self { spacing, eye_height, .. } = self;
        let [views, spots] = [self.views, self.spots].map(grouped);
        let spacing = *spacing as f32;
        match self.placement {
            SpotPlacement::Outside => format!("{views} views from all sides, as there is no floor to stand on"),
            _ => {
                format!("{views} views from {spots} spots, {spacing} apart, with the eyes {eye_height} above the floor")
            }
        }
    }

    /// How much floor could not be walked to.
    pub fn unreached_floor(&self) -> Option<String> {
        let FloorArea { reached, unreached, unreached_indoors } = self.floor;
        let percent = |area: f64| (100.0 * area / (reached + unreached)).ceil();
        match self.placement {
            _ if reached + unreached == 0.0 => None,
            SpotPlacement::Everywhere => Some("every floor with headroom is included".into()),
            _ if unreached == 0.0 => Some("all the floor was reached".into()),
            _ => Some(format!(
                "not reached: {}% of the floor, {}% without roofs; --everywhere includes it",
                percent(unreached),
                percent(unreached_indoors)
            )),
        }
    }
}

/// A point rounded for people to read. It is too coarse for a command line.
pub fn point_text(point: [f64; 3]) -> String {
    point.map(|value| ((value * 1e3).round() / 1e3 + 0.0).to_string()).join(", ")
}

pub(super) fn capitalized(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
