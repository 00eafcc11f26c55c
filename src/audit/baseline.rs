//! Reading an earlier audit's JSON, and saying what has changed since.

use super::cost::{Metric, PerMetric};
use super::findings::{Audit, Blame, MetricStats};
use super::options::{AuditCamera, AuditOptions};
use super::spots::SpotPlacement;
use crate::frame::grouped;
use serde::{Deserialize, Serialize};
use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("this is not what `abtview audit --json` prints: {0}")]
    Syntax(#[from] serde_json::Error),
    #[error("its {0} is out of range")]
    Range(&'static str),
}

/// The fields of an earlier [`Audit`] that a comparison needs.
#[derive(Debug, Deserialize)]
pub struct Baseline {
    spacing: f64,
    pub eye_height: f32,
    placement: Option<SpotPlacement>,
    #[serde(default)]
    pub camera: AuditCamera,
    views: usize,
    metrics: PerMetric<MetricStats>,
    texture_mb: f64,
    objects: Vec<Blame>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct BeforeAfter<T> {
    pub before: T,
    pub after: T,
}

#[derive(Clone, Debug, Serialize)]
pub struct Changes {
    pub views: BeforeAfter<usize>,
    pub metrics: PerMetric<BeforeAfter<MetricStats>>,
    pub texture_mb: BeforeAfter<f64>,
    /// The objects that changed, the largest change first.
    pub objects: Vec<ObjectChange>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct ObjectChange {
    pub name: String,
    /// Zero where the object is not in the level.
    pub triangles: BeforeAfter<usize>,
    pub most_drawn: BeforeAfter<usize>,
}

impl Baseline {
    pub fn read(json: impl std::io::Read) -> Result<Self, BaselineError> {
        // Windows PowerShell's `>` writes UTF-16.
        let text = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(json);
        let baseline: Self = serde_json::from_reader(std::io::BufReader::new(text))?;
        let (camera, is_length) = (baseline.camera, |length: f64| (1e-16..=1e16).contains(&length));
        let checks = [
            ("spacing", is_length(baseline.spacing)),
            ("eye height", is_length(baseline.eye_height.into())),
            ("size", camera.size.iter().all(|side| (1..=32768).contains(side))),
            ("field of view", (0.1..=179.0).contains(&camera.fov)),
            ("near plane", camera.near.is_none_or(|near| is_length(near.into()))),
        ];
        match checks.into_iter().find(|(_, is_sound)| !is_sound) {
            Some((name, _)) => Err(BaselineError::Range(name)),
            None => Ok(baseline),
        }
    }

    /// `None` if it looked from outside, and so used no grid.
    pub fn spacing(&self) -> Option<f64> {
        (self.placement != Some(SpotPlacement::Outside)).then_some(self.spacing)
    }

    pub fn was_everywhere(&self) -> bool {
        self.placement == Some(SpotPlacement::Everywhere)
    }

    /// Whether an audit with these options looks from the same places in the same way.
    pub fn is_comparable(&self, options: &AuditOptions) -> bool {
        (self.spacing(), self.eye_height, self.camera, self.was_everywhere())
            == (options.spacing, options.eye_height, options.camera, options.everywhere)
    }

    pub fn compare(&self, audit: &Audit) -> Changes {
        let mut by_name = BTreeMap::<&str, ObjectChange>::new();
        for object in &self.objects {
            let change = by_name.entry(&object.name).or_default();
            (change.triangles.before, change.most_drawn.before) = (object.triangles, object.most_drawn);
        }
        for object in &audit.objects {
            let change = by_name.entry(&object.name).or_default();
            (change.triangles.after, change.most_drawn.after) = (object.triangles, object.most_drawn);
        }
        let changed = by_name.into_iter().filter(|(_, change)| change.size() != [0, 0]);
        let mut objects: Vec<_> = changed.map(|(name, change)| ObjectChange { name: name.into(), ..change }).collect();
        objects.sort_by_key(|change| Reverse(change.size()));
        Changes {
            views: BeforeAfter { before: self.views, after: audit.views },
            metrics: PerMetric::from_fn(|metric| {
                Some(BeforeAfter { before: *self.metrics.get(metric)?, after: *audit.metrics.get(metric)? })
            }),
            texture_mb: BeforeAfter { before: self.texture_mb, after: audit.texture_mb },
            objects,
        }
    }
}

impl ObjectChange {
    /// How large the change is, for sorting.
    fn size(&self) -> [usize; 2] {
        [self.most_drawn, self.triangles].map(|shift| shift.before.abs_diff(shift.after))
    }

    pub fn is_worse(&self) -> bool {
        (self.most_drawn.after, self.triangles.after) > (self.most_drawn.before, self.triangles.before)
    }

    /// A word for what happened to it.
    pub fn kind(&self) -> &'static str {
        match self.triangles {
            BeforeAfter { before: 0, .. } => "added",
            BeforeAfter { after: 0, .. } => "removed",
            _ if self.is_worse() => "worse",
            _ => "better",
        }
    }
}

impl Changes {
    /// How a metric's maximum has changed, as in "+1,200 worse". `None` unless both audits measured it.
    pub fn trend(&self, metric: Metric) -> Option<String> {
        let BeforeAfter { before, after } = self.metrics.get(metric)?;
        Some(match after.max.cmp(&before.max) {
            Ordering::Less => format!("-{} better", grouped(before.max - after.max)),
            Ordering::Equal => "same".into(),
            Ordering::Greater => format!("+{} worse", grouped(after.max - before.max)),
        })
    }

    /// The same for the megabytes of textures.
    pub fn texture_trend(&self) -> String {
        match self.texture_mb.after - self.texture_mb.before {
            change if change.abs() < 0.005 => "same".into(),
            change => format!("{change:+.2} {}", if change < 0.0 { "better" } else { "worse" }),
        }
    }
}
