//! Everything that depends on the kind of adapter is decided here.

use crate::platform::IS_BROWSER;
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
    /// Whether a fragment shader can run for each MSAA sample. OpenGL allows it from 4.0 and ES 3.2.
    pub sample_shading: bool,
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
    /// How pixel art keeps to its own tile under MSAA: by shading every sample, or else at the centroid. Mesa's
    /// software centroid leaves out the samples that are hidden, and so would depend on the order of the draws.
    pub shades_pixel_art_per_sample: bool,
    pub prefers_nearest_mipmap: bool,
    /// Whether a window starts at `--quality low`.
    pub prefers_low_quality: bool,
    /// Whether other threads may upload and make pipelines.
    pub has_threads: bool,
    /// An upload waits for the device after this many bytes, which frees wgpu's staging copies of them.
    pub upload_bytes: usize,
    /// About how many triangles it draws in the few milliseconds that occlusion culling costs.
    pub break_even_triangles: usize,
    /// Whether per-triangle culling pays: a triangle costs the device more than testing it costs the CPU.
    pub culls_triangles: bool,
    /// Whether a frame is timed by waiting for it. A software adapter has no other work to overlap it with.
    pub waits_for_frames: bool,
    /// The most that a window aims at unless it is told otherwise.
    pub highest_target_fps: f64,
    /// What it draws in a few hundredths of a second.
    pub slice_size: SliceSize,
}

impl DeviceProfile {
    pub fn new(kind: DeviceKind, capabilities: Capabilities) -> Self {
        let is_software = kind == DeviceKind::Software;
        Self {
            is_software,
            has_multisampling: capabilities.multisampling,
            // Mesa's software filter visits every texel of a footprint: half a minute for a face seen edge on.
            has_anisotropy: capabilities.anisotropy && !is_software,
            shades_pixel_art_per_sample: is_software && capabilities.sample_shading,
            // A second mipmap costs a GPU next to nothing, and a software adapter a tenth of its frame.
            prefers_nearest_mipmap: is_software,
            prefers_low_quality: is_software,
            has_threads: capabilities.threads,
            // A software adapter waits for nothing else, and is quickest if the copies fit in the one block that wgpu
            // keeps. A GPU also waits for the frame that it is drawing, so it must wait seldom.
            upload_bytes: if is_software { 3 << 19 } else { 64 << 20 },
            break_even_triangles: match kind {
                DeviceKind::Software => AutoCull::SOFTWARE,
                DeviceKind::IntegratedGpu => AutoCull::INTEGRATED_GPU,
                DeviceKind::DiscreteGpu => AutoCull::DISCRETE_GPU,
            },
            culls_triangles: is_software,
            waits_for_frames: is_software || !capabilities.timestamps,
            // A browser may say a whole frame late that its device has finished, which would pass for a miss at 60.
            highest_target_fps: if is_software || (IS_BROWSER && !capabilities.timestamps) { 30.0 } else { 60.0 },
            slice_size: if is_software {
                SliceSize { samples: 250_000, triangles: 150_000 }
            } else {
                SliceSize { samples: 40_000_000, triangles: 8_000_000 }
            },
        }
    }

    /// A device of this kind with every capability, for planning without an adapter.
    pub fn typical(kind: DeviceKind) -> Self {
        let all = Capabilities {
            multisampling: true,
            sample_shading: true,
            anisotropy: true,
            threads: true,
            timestamps: true,
        };
        Self::new(kind, all)
    }

    /// The most triangles of placements that it is given at once. A small file can ask for billions, which would hold
    /// up the window for minutes, or make the system reset the device.
    pub fn most_placed_triangles(&self) -> usize {
        8 * self.slice_size.triangles
    }

    /// The part of `--quality high` that this device cannot do.
    pub fn limitation(&self) -> Option<&'static str> {
        (!self.has_multisampling).then_some("this device has no 4× MSAA, so it is off")
    }
}

/// The most that one slice of a frame draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SliceSize {
    pub samples: u64,
    pub triangles: usize,
}
