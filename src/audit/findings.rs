//! What an audit finds, which is also what `audit --json` prints, and the sentences that the terminal, the page and
//! the window say about it.

use super::blame::{Blame, Culprits};
use super::cost::{Metric, PerMetric, TextureMetric, ViewCost};
use super::coverage::FloorArea;
use super::fixes::Fix;
use super::options::AuditCamera;
use super::spots::SpotPlacement;
use crate::frame::grouped;
use crate::level::{Bookmark, Budget, ImageCost};
use crate::slim::SlimSort;
use serde::{Deserialize, Serialize};

/// How many of the worst places the page shows with a picture and a pin on the plan.
pub const PICTURED_PLACES: usize = 12;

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
    pub texture_mb_compressed: f64,
    pub texture_mb_compressed_budget: Option<f64>,
    pub fixes: Vec<Fix>,
    /// Whether they bring every view within the budgets for triangles.
    pub fixes_suffice: bool,
    /// Patterns for what is shown, and named as engines name what they do not draw.
    pub could_hide: Vec<String>,
    pub worst: Vec<WorstPlace>,
    pub meshes: Vec<Blame>,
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
    #[serde(flatten)]
    pub culprits: Culprits,
    /// Those at the point that most lights reach.
    pub light_names: Vec<String>,
}

impl CostedView {
    pub fn saved(&self) -> Bookmark {
        Bookmark { name: String::new(), eye: self.eye.into(), target: self.target.into(), ..Bookmark::default() }
    }
}

impl MetricStats {
    /// `None` if there are no values. The percentiles are by nearest rank.
    pub(super) fn of(mut values: Vec<usize>, budget: Option<usize>) -> Option<Self> {
        values.slim_sort_by(Ord::cmp);
        let at = |percent: usize| values.get((values.len() * percent).div_ceil(100).checked_sub(1)?).copied();
        let over = budget.map_or(0, |budget| values.iter().filter(|&&value| value > budget).count());
        Some(Self { max: at(100)?, p95: at(95)?, median: at(50)?, budget, over })
    }
}

impl Audit {
    pub fn has_budget(&self) -> bool {
        TextureMetric::ALL.iter().any(|metric| metric.limit(&self.budget).is_some()) || self.has_view_budget()
    }

    /// Whether there is a limit on any metric of a view.
    pub(super) fn has_view_budget(&self) -> bool {
        self.metrics.iter().any(|(_, stats)| stats.budget.is_some())
    }

    pub fn are_textures_over(&self, metric: TextureMetric) -> bool {
        metric.limit(&self.budget).is_some_and(|limit| metric.of(&self.images) > limit)
    }

    pub(super) fn exceeded_names(&self) -> Vec<&'static str> {
        let textures = TextureMetric::ALL.into_iter().filter(|&metric| self.are_textures_over(metric));
        self.exceeded().map(|(metric, _)| metric.name()).chain(textures.map(TextureMetric::words)).collect()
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

impl Audit {
    pub fn verdict(&self) -> String {
        match &self.exceeded_names()[..] {
            [] if self.has_budget() => "within budget".into(),
            [] => "no budget is set".into(),
            [only] => format!("over budget in {only}"),
            [others @ .., last] => format!("over budget in {} and {last}", others.join(", ")),
        }
    }

    /// What the verdict is worth, if much of the floor was missed.
    pub fn caveat(&self) -> Option<String> {
        self.floor
            .add_view
            .map(|_| format!("{}% of the floor was not reached", self.percent_of_floor(self.floor.unreached)))
    }

    /// How to mend that. The walk starts at the first look only while there is no saved view.
    pub fn floor_advice(&self) -> Option<String> {
        self.floor
            .add_view
            .map(|eye| format!("to bring in more, save a view at {} beside one at the start", point_text(eye)))
    }

    /// The meshes of the worst view, as in "Pebble × 200: 41%".
    pub fn leading_meshes(&self) -> impl Iterator<Item = String> {
        let WorstPlace { view, culprits, .. } = self.worst_place();
        culprits.meshes.iter().map(|mesh| format!("{}: {}", mesh.label(), mesh.percent_of(view.cost.triangles)))
    }

    /// Where most lights meet, if that is over the budget.
    pub fn crowded_lights(&self) -> Option<&WorstPlace> {
        let over = self.worst.iter().filter(|place| place.view.cost.exceeds(Metric::Lights, &self.budget));
        over.rev().max_by_key(|place| place.view.cost.lights)
    }

    /// The scene file's line that would leave out what engines do not draw, beside what it `hides` already.
    pub fn hide_line(&self, hides: &[String]) -> Option<String> {
        let names = toml_edit::Array::from_iter(hides.iter().chain(&self.could_hide));
        (!self.could_hide.is_empty()).then(|| format!("hide = {names}"))
    }

    fn percent_of_floor(&self, area: f64) -> f64 {
        (100.0 * area / (self.floor.reached + self.floor.unreached)).ceil()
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
        let FloorArea { reached, unreached, unreached_indoors, .. } = self.floor;
        match self.placement {
            _ if reached + unreached == 0.0 => None,
            SpotPlacement::Everywhere => Some("every floor with headroom is included".into()),
            _ if unreached == 0.0 => Some("all the floor was reached".into()),
            _ => Some(format!(
                "not reached: {}% of the floor, {}% without roofs; --everywhere includes it",
                self.percent_of_floor(unreached),
                self.percent_of_floor(unreached_indoors)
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
