//! What an audit finds. As JSON, this is what `audit --json` prints.

use super::{AuditCamera, Blame, Culprit, FloorArea, Metric, PerMetric, Placement, ViewCost};
use crate::level::{Budget, ImageCost, SavedView};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Audit {
    /// Whether the level is within every limit.
    pub ok: bool,
    pub spots: usize,
    pub views: usize,
    pub spacing: f64,
    pub eye_height: f64,
    pub placement: Placement,
    pub floor: FloorArea,
    pub camera: AuditCamera,
    pub metrics: PerMetric<Spread>,
    pub texture_mb: f64,
    pub texture_mb_budget: Option<f64>,
    pub worst: Vec<Place>,
    pub objects: Vec<Blame>,
    pub materials: Vec<Blame>,
    pub images: Vec<ImageCost>,
    pub map: Vec<SpotCost>,
    #[serde(skip)]
    pub budget: Budget,
}

/// One metric over all the views.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spread {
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

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    #[serde(flatten)]
    pub view: CostedView,
    pub objects: Vec<Culprit>,
    pub materials: Vec<Culprit>,
}

/// A spot's worst direction, and the most of each metric in any direction.
pub type SpotCost = CostedView;

impl CostedView {
    pub fn saved(&self) -> SavedView {
        SavedView { name: String::new(), eye: self.eye.into(), target: self.target.into() }
    }
}

impl Spread {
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
        self.texture_mb_budget.is_some() || self.metrics.iter().any(|(_, spread)| spread.budget.is_some())
    }

    pub fn are_textures_over(&self) -> bool {
        self.texture_mb_budget.is_some_and(|budget| self.texture_mb > budget)
    }

    /// The metrics that some view is over in.
    pub fn exceeded(&self) -> impl Iterator<Item = (Metric, &Spread)> {
        self.metrics.iter().filter(|(_, spread)| spread.over > 0)
    }

    /// The first of the worst places that is over budget, or else the dearest.
    pub fn worst_place(&self) -> &Place {
        self.worst.iter().find(|place| place.view.cost.is_over(&self.budget)).unwrap_or(&self.worst[0])
    }
}

/// In megabytes of 2²⁰ bytes, as `--texture-memory` counts them.
pub fn texture_mb(images: &[ImageCost]) -> f64 {
    images.iter().map(|image| image.bytes as u64).sum::<u64>() as f64 / f64::from(1 << 20)
}
