//! One call a frame, from a view to a draw list.

use super::frustum_walk::frustum_walk;
use super::occlusion::Occlusion;
use super::{BitSet, DrawList};
use crate::camera::View;
use crate::tree::{Forest, simd_level};
use glam::Vec3;

/// What a material means to culling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Surface {
    /// Hides what is behind it.
    #[default]
    Solid,
    /// Has holes, and so hides nothing.
    CutOut,
    /// Is see-through, and is drawn back to front.
    Blended,
    /// Is left out of the draw list, and hides nothing.
    Hidden,
}

/// What is culled.
#[derive(Clone, Copy, Debug)]
pub struct Scene<'a> {
    /// The trees.
    pub forest: &'a Forest,
    /// The positions that the forest was built from.
    pub positions: &'a [Vec3],
    /// The surface of each material. Those past the end are solid.
    pub surfaces: &'a [Surface],
}

impl Scene<'_> {
    /// The surface of a material.
    #[inline]
    pub fn surface(&self, material: u32) -> Surface {
        self.surfaces.get(material as usize).copied().unwrap_or_default()
    }
}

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    pub(crate) fn level(self) -> Option<fearless_simd::Level> {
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
            smallest_occluder: 2.0,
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
}

/// What became of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// No leaf below it is in the frustum.
    Outside,
    /// Those that are, are hidden.
    Occluded,
    /// Some leaf below it is drawn.
    Kept,
}

/// Culls frames. Keep one between frames: it allocates only when the forest or the picture grows.
#[derive(Debug, Default)]
pub struct Culler {
    in_frustum: BitSet,
    kept: BitSet,
    occlusion: Occlusion,
    list: DrawList,
    stats: CullStats,
}

impl Culler {
    /// Finds what `view` sees. Nothing is carried over from earlier frames.
    pub fn cull(&mut self, scene: &Scene, view: &View, options: &CullOptions) -> &DrawList {
        let leaves = scene.forest.leaf_count();
        self.stats = CullStats::default();
        if options.mode == CullMode::None {
            self.in_frustum.reset(leaves);
            self.in_frustum.insert_range(0..leaves as u32);
        } else {
            self.stats.plane_tests =
                frustum_walk(scene.forest, &view.frustum(), options.simd.level(), &mut self.in_frustum);
        }
        self.list.fill(scene, &self.in_frustum);
        self.stats.triangles_in_frustum = self.list.triangles();

        if options.mode == CullMode::Occlusion {
            self.occlusion.cull(scene, view, options, &self.in_frustum, &mut self.kept, &mut self.stats);
            self.list.fill(scene, &self.kept);
        }
        self.occlusion.is_current = options.mode == CullMode::Occlusion;
        &self.list
    }

    /// The last frame's draws.
    pub fn list(&self) -> &DrawList {
        &self.list
    }

    /// The last frame's counters.
    pub fn stats(&self) -> &CullStats {
        &self.stats
    }

    /// The leaves that the last frame kept, in rising order.
    pub fn kept_leaves(&self) -> impl Iterator<Item = u32> {
        self.kept().iter()
    }

    /// What the last frame made of a node of its forest.
    pub fn fate(&self, forest: &Forest, node: u32) -> Fate {
        let leaves = forest.leaves_below(node);
        if self.kept().any_in(leaves.clone()) {
            Fate::Kept
        } else if self.in_frustum.any_in(leaves) {
            Fate::Occluded
        } else {
            Fate::Outside
        }
    }

    #[doc(hidden)]
    pub fn occlusion_buffer(&self) -> Option<&super::occlusion::OcclusionBuffer> {
        self.occlusion.is_current.then_some(&self.occlusion.buffer)
    }

    fn kept(&self) -> &BitSet {
        if self.occlusion.is_current { &self.kept } else { &self.in_frustum }
    }
}
