//! A frame's figures.

use crate::visibility::CullMode;
use std::time::Duration;

/// What `--json` prints for a frame.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct FrameReport {
    pub eye: [f64; 3],
    pub target: [f64; 3],
    pub cull: CullMode,
    pub triangles: usize,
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
    /// The colour pass by the device's own clock, in `bench` where it has one.
    pub gpu_ms: Option<f64>,
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}
