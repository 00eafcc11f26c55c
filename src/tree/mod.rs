//! Trees of boxes over triangles: an Adaptive Binary Tree per material, or one octree.

mod abt;
mod build;
mod forest;
mod input;
mod octree;
mod partition;
mod query;
mod split;
mod triangle_box;
mod validate;

pub use forest::{Batch, Forest, Node, TreeKind};
pub(crate) use forest::{LeafBoxes, MAX_DEPTH};
#[doc(hidden)]
pub use input::SplitRule;
pub use input::{BuildError, BuildParams, Mesh, SplitWeights};
pub use query::Hit;
pub(crate) use triangle_box::simd_level;
pub use validate::InvalidForest;
