//! Everything that depends on the kind of adapter is decided here.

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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeviceProfile {
    pub has_multisampling: bool,
    /// Whether samplers filter anisotropically; if not, the shader does.
    pub has_anisotropy: bool,
    pub prefers_nearest_mipmap: bool,
    /// Whether a window starts at `--quality low`.
    pub prefers_low_quality: bool,
    pub uploads_in_background: bool,
    /// About how many triangles it draws in the few milliseconds that occlusion culling costs.
    pub break_even_triangles: usize,
}

impl DeviceProfile {
    pub fn new(kind: DeviceKind, capabilities: Capabilities) -> Self {
        let is_software = kind == DeviceKind::Software;
        Self {
            has_multisampling: capabilities.multisampling,
            // Mesa's software filter visits every texel of a footprint: half a minute for a face seen edge on.
            has_anisotropy: capabilities.anisotropy && !is_software,
            // A second mipmap costs a GPU next to nothing, and a software adapter a tenth of its frame.
            prefers_nearest_mipmap: is_software,
            prefers_low_quality: is_software,
            uploads_in_background: capabilities.threads,
            break_even_triangles: match kind {
                DeviceKind::Software => 10_000,
                DeviceKind::IntegratedGpu => 500_000,
                DeviceKind::DiscreteGpu => 3_000_000,
            },
        }
    }

    /// A device of this kind with every capability, for planning without an adapter.
    pub fn typical(kind: DeviceKind) -> Self {
        Self::new(kind, Capabilities { multisampling: true, anisotropy: true, threads: true })
    }

    /// The part of `--quality high` that this device cannot do.
    pub fn limitation(&self) -> Option<&'static str> {
        (!self.has_multisampling).then_some("this device has no 4× MSAA, so it is off")
    }
}
