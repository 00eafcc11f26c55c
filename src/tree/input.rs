//! What a build takes, and how it can be wrong.

use glam::Vec3;
use rayon::prelude::*;

/// Indexed triangles, borrowed from whoever owns them.
#[derive(Clone, Copy, Debug)]
pub struct Mesh<'a> {
    /// The vertices.
    pub positions: &'a [Vec3],
    /// Three indices into `positions` for each triangle.
    pub triangles: &'a [[u32; 3]],
    /// Any number for each triangle; draws come in rising order of it. Empty puts all in material 0.
    pub materials: &'a [u32],
}

impl<'a> Mesh<'a> {
    /// A mesh whose positions are plain arrays. Nothing is copied.
    pub fn from_arrays(positions: &'a [[f32; 3]], triangles: &'a [[u32; 3]], materials: &'a [u32]) -> Self {
        Self { positions: bytemuck::cast_slice(positions), triangles, materials }
    }
}

/// How trees are built. The defaults were chosen by measurement.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct BuildParams {
    /// The most triangles in a leaf. Smaller leaves cull more closely, and cost more tests and draws.
    pub leaf_size: u32,
    /// How an ABT chooses its planes.
    pub weights: SplitWeights,
    /// How far a child may reach past its plane, as a share of its length, before a triangle straddles.
    pub growth: f32,
    /// The most triangles of a node that are binned to score its planes; `usize::MAX` bins them all.
    pub samples: usize,
    /// Whether to use the best vector instructions of this processor. The trees are the same.
    pub simd: bool,
    #[doc(hidden)]
    pub split_rule: SplitRule,
}

/// How an ABT splits a node. All but the default are there to test and measure it against.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum SplitRule {
    #[default]
    VectorScore,
    /// The same planes, slowly.
    ScalarScore,
    /// No score: equal counts, across the longest axis.
    Median,
}

impl Default for BuildParams {
    fn default() -> Self {
        Self {
            leaf_size: 64,
            weights: SplitWeights::default(),
            growth: 0.1,
            samples: 64,
            simd: true,
            split_rule: SplitRule::default(),
        }
    }
}

impl BuildParams {
    /// The defaults, with another leaf size.
    pub fn with_leaf_size(leaf_size: u32) -> Self {
        Self { leaf_size, ..Self::default() }
    }
}

/// The weights of a plane's costs, each of which runs from 0 to 1. The lowest sum wins.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct SplitWeights {
    /// Cutting across an axis shorter than the longest.
    pub axis: f32,
    /// Halves of unlike volume.
    pub volume: f32,
    /// Halves of unlike triangle count.
    pub balance: f32,
    /// Triangles that do not fit their grown child.
    pub straddle: f32,
    /// The children's surface areas, each times its share of the triangles.
    pub area: f32,
    /// Needing more leaves than the fewest that would hold the node.
    pub fill: f32,
}

impl SplitWeights {
    /// Martin Fleisz's weights, from Game Programming Gems 6.
    pub const FLEISZ: Self = Self { axis: 0.15, volume: 0.1, balance: 0.2, straddle: 0.55, area: 0.0, fill: 0.0 };
}

impl Default for SplitWeights {
    fn default() -> Self {
        Self { axis: 0.05, volume: 0.0, balance: 0.02, straddle: 0.1, area: 1.0, fill: 0.2 }
    }
}

/// Why a mesh cannot be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The leaf size is zero.
    #[error("the leaf size must be at least 1")]
    ZeroLeafSize,
    /// There are more than [`Mesh::MAX_TRIANGLES`].
    #[error("there are more than {} triangles", Mesh::MAX_TRIANGLES)]
    TooManyTriangles,
    /// `materials` is neither empty nor as long as `triangles`.
    #[error("there must be one material for each triangle, or none at all")]
    MaterialCount,
    /// This triangle has an index past the last vertex.
    #[error("triangle {0} has an index past the last vertex")]
    IndexOutOfRange(usize),
    /// This vertex is NaN or infinite.
    #[error("vertex {0} is not finite")]
    NotFinite(usize),
    /// This placement's mesh does not exist, or its matrix takes it to NaN or infinity.
    #[error("placement {0} has no mesh, or is not finite")]
    BadPlacement(usize),
    /// The process cannot allocate what the build would need.
    #[error("there is not enough memory to build the trees")]
    OutOfMemory,
}

impl Mesh<'_> {
    /// The most triangles in one build, so that a position in the index buffer fits 32 bits.
    pub const MAX_TRIANGLES: usize = 1 << 29;

    pub(super) fn material(&self, triangle: u32) -> u32 {
        self.materials.get(triangle as usize).copied().unwrap_or(0)
    }

    pub(super) fn check(&self, params: &BuildParams) -> Result<(), BuildError> {
        if params.leaf_size == 0 {
            return Err(BuildError::ZeroLeafSize);
        }
        if self.triangles.len() > Self::MAX_TRIANGLES {
            return Err(BuildError::TooManyTriangles);
        }
        if !self.materials.is_empty() && self.materials.len() != self.triangles.len() {
            return Err(BuildError::MaterialCount);
        }
        let vertices = u32::try_from(self.positions.len()).unwrap_or(u32::MAX);
        if let Some(index) = first_fault(self.triangles.as_flattened(), |index| index >= vertices) {
            return Err(BuildError::IndexOutOfRange(index / 3));
        }
        match first_fault(bytemuck::cast_slice(self.positions), |value: f32| !value.is_finite()) {
            Some(index) => Err(BuildError::NotFinite(index / 3)),
            None => Ok(()),
        }
    }
}

/// Looks without an early exit first, because that loop vectorises.
fn first_fault<T: Copy + Sync>(values: &[T], is_fault: impl Fn(T) -> bool + Sync) -> Option<usize> {
    let has_fault = |chunk: &[T]| chunk.iter().fold(false, |found, &value| found | is_fault(value));
    values.par_chunks(1 << 16).any(has_fault).then(|| values.iter().position(|&value| is_fault(value)))?
}

impl<'a> From<&'a crate::level::Geometry> for Mesh<'a> {
    fn from(geometry: &'a crate::level::Geometry) -> Self {
        Self { positions: &geometry.positions, triangles: &geometry.triangles, materials: &geometry.materials }
    }
}
