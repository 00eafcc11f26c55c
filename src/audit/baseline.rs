//! Reading an earlier audit's JSON, and saying what has changed since.

use super::blame::{Blame, counted_name};
use super::cost::{Metric, PerMetric, TextureMetric};
use super::findings::{Audit, MetricStats};
use super::options::{AuditCamera, AuditOptions};
use super::spots::SpotPlacement;
use crate::frame::grouped;
use crate::level::ImageCost;
use crate::slim::SlimSort;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, HashMap};

/// A mesh has moved if one of its placements has by about this many eye heights.
const LEAST_MOVE: f64 = 0.05;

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
    #[serde(default)]
    images: Vec<BaselineImage>,
    meshes: Option<Vec<Blame>>,
    objects: Vec<Blame>,
}

#[derive(Debug, Deserialize)]
struct BaselineImage {
    width: u32,
    height: u32,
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
    pub texture_mb_compressed: BeforeAfter<f64>,
    /// Those that were edited, the largest change first. What is drawn of the others shifts with the trees' leaves.
    pub meshes: Vec<CostChange>,
    pub objects: Vec<CostChange>,
}

/// What happened to a mesh or an object. Its counts are zero where it is not in the level.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CostChange {
    pub name: String,
    /// A mesh's are those of one placement.
    pub triangles: BeforeAfter<usize>,
    pub most_drawn: BeforeAfter<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placements: Option<BeforeAfter<usize>>,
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

    /// Whether it counted `parts` by name, and that gives another number on this level.
    pub fn has_other_parts(&self, audit: &Audit) -> bool {
        self.meshes.is_none()
            && audit.meshes.iter().filter_map(|mesh| mesh.placements).sum::<usize>() > audit.objects.len()
    }

    pub fn compare(&self, audit: &Audit) -> Changes {
        let image = |&BaselineImage { width, height }| ImageCost { file: String::new(), width, height, bytes: 0 };
        let compressed = TextureMetric::Compressed.of(&Vec::from_iter(self.images.iter().map(image)));
        let least_move = LEAST_MOVE * audit.eye_height;
        let objects = edited(&self.objects, &audit.objects, least_move);
        let meshes = self.meshes.clone().unwrap_or_else(|| meshes_before(&objects, audit));
        Changes {
            views: BeforeAfter { before: self.views, after: audit.views },
            metrics: PerMetric::from_fn(|metric| {
                Some(BeforeAfter { before: *self.metrics.get(metric)?, after: *audit.metrics.get(metric)? })
            }),
            texture_mb: BeforeAfter { before: self.texture_mb, after: audit.texture_mb },
            texture_mb_compressed: BeforeAfter { before: compressed, after: audit.texture_mb_compressed },
            meshes: edited(&meshes, &audit.meshes, least_move),
            objects,
        }
    }
}

/// All the meshes or objects of one name.
#[derive(Clone, Copy, Default)]
struct NamedSum {
    triangles: usize,
    most_drawn: usize,
    placements: usize,
    middles: DVec3,
}

fn edited(before: &[Blame], after: &[Blame], least_move: f64) -> Vec<CostChange> {
    let mut by_name = BTreeMap::<&str, [NamedSum; 2]>::new();
    for (side, blame) in before.iter().map(|blame| (0, blame)).chain(after.iter().map(|blame| (1, blame))) {
        let (sum, placements) = (&mut by_name.entry(&blame.name).or_default()[side], blame.placements.unwrap_or(0));
        sum.triangles = sum.triangles.saturating_add(blame.all_triangles());
        sum.most_drawn = sum.most_drawn.saturating_add(blame.most_drawn);
        sum.placements = sum.placements.saturating_add(placements);
        sum.middles += DVec3::from(blame.middle.unwrap_or_default()) * placements as f64;
    }
    let is_edited = |[old, new]: &[NamedSum; 2]| {
        (old.triangles, old.placements) != (new.triangles, new.placements)
            || old.middles.distance(new.middles) > least_move
    };
    let changes = by_name.into_iter().filter(|(_, sums)| is_edited(sums)).map(|(name, [old, new])| {
        let both = |count: fn(NamedSum) -> usize| BeforeAfter { before: count(old), after: count(new) };
        CostChange {
            name: name.into(),
            triangles: both(|sum| sum.triangles / sum.placements.max(1)),
            most_drawn: both(|sum| sum.most_drawn),
            placements: (old.placements.max(new.placements) > 0).then(|| both(|sum| sum.placements)),
        }
    });
    let mut changes: Vec<CostChange> = changes.collect();
    changes.slim_sort_by_key(|change| Reverse([change.most_drawn, change.all_triangles()].map(BeforeAfter::distance)));
    changes
}

/// For a baseline that lists no meshes: today's, with the changes to their objects undone.
fn meshes_before(objects: &[CostChange], audit: &Audit) -> Vec<Blame> {
    let mesh_of: HashMap<&str, &str> =
        audit.objects.iter().filter_map(|object| Some((&*object.name, object.mesh.as_deref()?))).collect();
    let mut by_mesh = BTreeMap::<&str, Vec<&CostChange>>::new();
    objects.iter().for_each(|object| {
        by_mesh.entry(mesh_of.get(&*object.name).unwrap_or(&&*object.name)).or_default().push(object)
    });
    let undone = |now: &Blame, changes: Vec<&CostChange>| {
        let undo = |now: usize, count: &dyn Fn(&CostChange) -> BeforeAfter<usize>| {
            let before = changes.iter().fold(now, |sum, change| sum.saturating_add(count(change).before));
            before.saturating_sub(changes.iter().map(|change| count(change).after).sum())
        };
        let placements = undo(now.placements.unwrap_or(0), &|change| {
            let BeforeAfter { before, after } = change.triangles;
            let count = after.div_ceil(now.triangles.max(1)).max(1);
            BeforeAfter { before: count * usize::from(before > 0), after: count * usize::from(after > 0) }
        });
        let all = undo(now.all_triangles(), &|change| change.triangles);
        let most_drawn = undo(now.most_drawn, &|change| change.most_drawn).min(all);
        Blame { triangles: all / placements.max(1), placements: Some(placements), most_drawn, ..now.clone() }
    };
    let mut meshes =
        Vec::from_iter(audit.meshes.iter().map(|now| undone(now, by_mesh.remove(&*now.name).unwrap_or_default())));
    meshes
        .extend(by_mesh.into_iter().map(|(name, gone)| undone(&Blame { name: name.into(), ..Blame::default() }, gone)));
    meshes
}

impl BeforeAfter<usize> {
    fn distance(self) -> usize {
        self.before.abs_diff(self.after)
    }

    /// As in "+1,200".
    pub fn signed(self) -> String {
        format!("{}{}", if self.after < self.before { '-' } else { '+' }, grouped(self.distance()))
    }
}

impl CostChange {
    /// Of all its placements.
    pub fn all_triangles(&self) -> BeforeAfter<usize> {
        let placements = self.placements.unwrap_or(BeforeAfter { before: 1, after: 1 });
        BeforeAfter {
            before: self.triangles.before * placements.before,
            after: self.triangles.after * placements.after,
        }
    }

    /// As in "Pebble × 200 → 300".
    pub fn label(&self) -> String {
        match self.placements.unwrap_or_default() {
            BeforeAfter { before, after } if before == after || before.min(after) == 0 => {
                counted_name(&self.name, before.max(after).max(1))
            }
            BeforeAfter { before, after } => {
                format!("{} × {} → {}", counted_name(&self.name, 1), grouped(before), grouped(after))
            }
        }
    }

    pub fn is_worse(&self) -> bool {
        let all = self.all_triangles();
        (all.after, self.most_drawn.after) > (all.before, self.most_drawn.before)
    }

    /// A word for what happened to it.
    pub fn kind(&self) -> &'static str {
        match self.all_triangles() {
            BeforeAfter { before: 0, .. } => "added",
            BeforeAfter { after: 0, .. } => "removed",
            BeforeAfter { before, after } if before == after => "moved",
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
    pub fn texture_trend(&self, metric: TextureMetric) -> String {
        let megabytes = if metric == TextureMetric::Compressed { self.texture_mb_compressed } else { self.texture_mb };
        match megabytes.after - megabytes.before {
            change if change.abs() < 0.005 => "same".into(),
            change => format!("{change:+.2} {}", if change < 0.0 { "better" } else { "worse" }),
        }
    }
}
