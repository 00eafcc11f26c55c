//! A frame's figures.

use crate::visibility::CullMode;
use std::collections::BTreeMap;
use std::time::Duration;

/// What `--json` prints for a frame.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct FrameReport {
    pub eye: [f64; 3],
    pub target: [f64; 3],
    pub scale: f64,
    pub lod: f64,
    pub cull: CullMode,
    pub triangles: usize,
    /// Those with a triangle drawn.
    pub placements: usize,
    pub batches: usize,
    pub draws: usize,
    pub plane_tests: usize,
    pub lights: usize,
    pub shadow_faces: usize,
    pub triangles_outside: usize,
    pub triangles_occluded: usize,
    pub occluders: usize,
    pub prepass_triangles: usize,
    /// The lengths of all the clusters' light lists.
    pub light_entries: usize,
    pub cull_ms: f64,
    pub cpu_ms: f64,
    pub frame_ms: Option<f64>,
    /// The sum of `passes`.
    pub gpu_ms: Option<f64>,
    pub passes: Option<PassTimes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PassKind {
    Shadows,
    AmbientOcclusion,
    Prepass,
    Color,
    Enlarge,
    /// Only where the picture is enlarged; otherwise they are part of the colour pass.
    Overlays,
}

/// Milliseconds by the device's own clock.
pub type PassTimes = BTreeMap<PassKind, f64>;

/// What one material group costs in a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct GroupCost {
    pub triangles: usize,
    pub draws: usize,
}

impl FrameReport {
    pub fn is_draft(&self) -> bool {
        self.scale < 1.0 || self.lod > 0.0
    }

    /// With `None`, it keeps the times that it has.
    pub fn with_passes(self, passes: Option<PassTimes>) -> Self {
        let passes = passes.or(self.passes);
        Self { gpu_ms: passes.as_ref().map(|passes| passes.values().sum()), passes, ..self }
    }
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

/// With commas between the thousands.
pub fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}
