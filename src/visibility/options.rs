//! How a frame is culled, and the counters that say what that did.

use crate::tree::simd_level;

/// How much is culled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CullMode {
    /// Everything is drawn.
    None,
    /// Leaves outside the frustum are dropped.
    #[default]
    Frustum,
    /// So are leaves behind solid triangles.
    Occlusion,
}

/// Which instructions culling uses. All give the same draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "viewer", derive(clap::ValueEnum))]
pub enum Simd {
    /// The best that this processor has, such as AVX2.
    #[default]
    Native,
    /// Those that every processor of its family has: SSE2 or NEON.
    Portable,
    /// Plain loops.
    Off,
}

impl Simd {
    pub(crate) fn instructions(self) -> Option<fearless_simd::Level> {
        (self != Self::Off).then(|| simd_level(self == Self::Native))
    }
}

/// How a frame is culled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CullOptions {
    /// How much is culled.
    pub mode: CullMode,
    /// Set this if the picture has 4× MSAA: coverage is then taken at the four standard sample positions.
    pub multisampled: bool,
    /// Set this if back faces are not drawn, so that they hide nothing.
    pub one_sided: bool,
    /// The most triangles drawn into the occlusion buffer in a frame, nearest first.
    pub occluder_budget: usize,
    /// The area in pixels below which a triangle is not worth drawing as an occluder.
    pub smallest_occluder: f32,
    /// Whether occlusion stops looking closely once a frame has shown that it hides next to nothing.
    pub gives_up: bool,
    /// A bound on occlusion's time, in units of [`CullStats::work`]. What is untested when it runs out is kept.
    pub work_budget: usize,
    /// Whether small back faces wait, and are drawn as occluders only where no front face seems to cover them.
    pub defers_back_faces: bool,
    /// Whether a thread of this crate's may do half of the occlusion. The result is the same.
    pub second_core: bool,
    /// A height above which nothing is drawn, and so nothing hides.
    #[doc(hidden)]
    pub section: Option<f32>,
    /// Whether edges are drawn as lines, which show even where their triangles cover no sample.
    #[doc(hidden)]
    pub has_lines: bool,
    /// Which instructions to use.
    pub simd: Simd,
}

impl Default for CullOptions {
    fn default() -> Self {
        Self::new(CullMode::default())
    }
}

impl CullOptions {
    /// The defaults for a mode.
    pub fn new(mode: CullMode) -> Self {
        Self {
            mode,
            multisampled: false,
            one_sided: false,
            occluder_budget: 60_000,
            smallest_occluder: 0.25,
            gives_up: true,
            work_budget: usize::MAX,
            defers_back_faces: true,
            second_core: true,
            section: None,
            has_lines: false,
            simd: Simd::Native,
        }
    }
}

/// What the last frame's culling did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CullStats {
    /// Box–plane pairs tested, every vector lane included.
    pub plane_tests: usize,
    /// Triangles in the leaves that the frustum kept.
    pub triangles_in_frustum: usize,
    /// Triangles drawn into the occlusion buffer.
    pub occluders: usize,
    /// Boxes tested against the occlusion buffer.
    pub occlusion_tests: usize,
    /// Occlusion's tests, triangles and filling, each weighed by its cost. It is the same on any machine.
    pub work: usize,
}
