//! Trees of boxes over triangles: an Adaptive Binary Tree per material, or one octree.

mod abt;
mod forest;
mod input;
mod item;
mod octree;
mod partition;
mod query;
mod split;
mod validate;

pub use forest::{Batch, Forest, Node, TreeKind};
pub(crate) use forest::{LeafBoxes, MAX_DEPTH};
pub use input::{BuildError, BuildParams, Mesh, SplitWeights};
pub use query::Hit;
pub use validate::InvalidForest;

/// The best vector instructions of this processor, or only those that every processor has.
pub(crate) fn simd_level(detect: bool) -> fearless_simd::Level {
    if detect { fearless_simd::Level::new() } else { fearless_simd::Level::baseline() }
}
