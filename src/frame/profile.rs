//! Everything that depends on the kind of adapter is decided here.

use super::{PieceSize, TargetFps};
use crate::visibility::AutoCull;

/// What draws the triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceKind {
    Software,
    IntegratedGpu,
    DiscreteGpu,
}

/// What a driver says that it can do.
#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    pub multisampling: bool,
    pub anisotropy: bool,
    /// Whether one thread may upload while another draws.
    pub threads: bool,
    pub timestamps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeviceProfile {
    pub is_software: bool,
    pub has_multisampling: bool,
    /// Whether samplers filter anisotropically; if not, the shader does.
    pub has_anisotropy: bool,
    /// Whether a centroid goes by all the covered samples. Mesa's software one leaves out those that are hidden.
    pub has_stable_centroid: bool,
    pub prefers_nearest_mipmap: bool,
    /// Whether a window starts at `--quality low`.
    pub prefers_low_quality: bool,
    pub uploads_in_background: bool,
    /// About how many triangles it draws in the few milliseconds that occlusion culling costs.
    pub break_even_triangles: usize,
    /// Whether a triangle costs it more than culling that one triangle costs the CPU.
    pub sifts_triangles: bool,
    /// Whether a frame is timed by waiting for it. A software adapter has no other work to overlap it with.
    pub waits_for_frames: bool,
    /// The most that a window aims at unless it is told otherwise.
    pub highest_target_fps: f64,
    /// What it draws in a few hundredths of a second.
    pub piece_size: PieceSize,
}

impl DeviceProfile {
    pub fn new(kind: DeviceKind, capabilities: Capabilities) -> Self {
        let is_software = kind == DeviceKind::Software;
        Self {
            is_software,
            has_multisampling: capabilities.multisampling,
            // Mesa's software filter visits every texel of a footprint: half a minute for a face seen edge on.
            has_anisotropy: capabilities.anisotropy && !is_software,
            has_stable_centroid: !is_software,
            // A second mipmap costs a GPU next to nothing, and a software adapter a tenth of its frame.
            prefers_nearest_mipmap: is_software,
            prefers_low_quality: is_software,
            uploads_in_background: capabilities.threads,
            break_even_triangles: match kind {
                DeviceKind::Software => AutoCull::SOFTWARE,
                DeviceKind::IntegratedGpu => AutoCull::INTEGRATED_GPU,
                DeviceKind::DiscreteGpu => AutoCull::DISCRETE_GPU,
            },
            sifts_triangles: is_software,
            waits_for_frames: is_software || !capabilities.timestamps,
            highest_target_fps: if is_software { 30.0 } else { 60.0 },
            piece_size: if is_software {
                PieceSize { samples: 250_000, triangles: 150_000 }
            } else {
                PieceSize { samples: 40_000_000, triangles: 8_000_000 }
            },
        }
    }

    /// A device of this kind with every capability, for planning without an adapter.
    pub fn typical(kind: DeviceKind) -> Self {
        Self::new(kind, Capabilities { multisampling: true, anisotropy: true, threads: true, timestamps: true })
    }

    /// The milliseconds that a frame may take while the camera moves.
    pub fn frame_budget(&self, target: TargetFps, monitor_rate: Option<f64>) -> Option<f64> {
        match target {
            TargetFps::Automatic => Some(1e3 / monitor_rate.unwrap_or(f64::INFINITY).min(self.highest_target_fps)),
            TargetFps::Rate(rate) => Some(1e3 / rate),
            TargetFps::Off => None,
        }
    }

    /// The part of `--quality high` that this device cannot do.
    pub fn limitation(&self) -> Option<&'static str> {
        (!self.has_multisampling).then_some("this device has no 4× MSAA, so it is off")
    }
}
