//! An earlier audit's JSON, and what has changed since.

use super::{Audit, AuditCamera, AuditOptions, Blame, PerMetric, Placement, Spread};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("this is not what `abtview audit --json` prints: {0}")]
    Syntax(#[from] serde_json::Error),
    #[error("its {0} is out of range")]
    Range(&'static str),
}

#[derive(Debug, Deserialize)]
pub struct Baseline {
    spacing: f64,
    pub eye_height: f32,
    pub placement: Option<Placement>,
    #[serde(default)]
    pub camera: AuditCamera,
    views: usize,
    metrics: PerMetric<Spread>,
    texture_mb: f64,
    objects: Vec<Blame>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Shift<T> {
    pub before: T,
    pub after: T,
}

#[derive(Clone, Debug, Serialize)]
pub struct Changes {
    pub views: Shift<usize>,
    pub metrics: PerMetric<Shift<Spread>>,
    pub texture_mb: Shift<f64>,
    /// Those that changed, the most first.
    pub objects: Vec<ObjectChange>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct ObjectChange {
    pub name: String,
    /// Zero where the object is not in the level.
    pub triangles: Shift<usize>,
    pub most_drawn: Shift<usize>,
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

    /// `None` if it had no grid.
    pub fn spacing(&self) -> Option<f64> {
        (self.placement != Some(Placement::RoundAbout)).then_some(self.spacing)
    }

    /// Whether an audit with these options looks from the same places in the same way.
    pub fn is_comparable(&self, options: &AuditOptions) -> bool {
        let was_everywhere = self.placement == Some(Placement::Everywhere);
        (self.spacing(), self.eye_height, self.camera, was_everywhere)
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
            views: Shift { before: self.views, after: audit.views },
            metrics: PerMetric::from_fn(|metric| {
                Some(Shift { before: *self.metrics.get(metric)?, after: *audit.metrics.get(metric)? })
            }),
            texture_mb: Shift { before: self.texture_mb, after: audit.texture_mb },
            objects,
        }
    }
}

impl ObjectChange {
    fn size(&self) -> [usize; 2] {
        [self.most_drawn, self.triangles].map(|shift| shift.before.abs_diff(shift.after))
    }

    pub fn is_worse(&self) -> bool {
        (self.most_drawn.after, self.triangles.after) > (self.most_drawn.before, self.triangles.before)
    }

    /// A word for what happened to it.
    pub fn kind(&self) -> &'static str {
        match self.triangles {
            Shift { before: 0, .. } => "added",
            Shift { after: 0, .. } => "removed",
            _ if self.is_worse() => "worse",
            _ => "better",
        }
    }
}
