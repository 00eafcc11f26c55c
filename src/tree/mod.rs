//! Trees of boxes over triangles: an Adaptive Binary Tree per material, or one octree; and a tree over placed meshes.

mod abt;
mod build;
mod forest;
mod input;
mod octree;
mod partition;
mod placements;
mod prune;
mod query;
mod split;
mod triangle_box;
mod validate;

pub use build::TreeMesh;
#[doc(hidden)]
pub use forest::ForestShape;
pub use forest::{Batch, Forest, Node, TreeKind};
pub(crate) use forest::{LeafBoxes, MAX_DEPTH};
#[doc(hidden)]
pub use input::SplitRule;
pub use input::{BuildError, BuildParams, Mesh, SplitWeights};
#[doc(hidden)]
pub use placements::PlacedMesh;
pub use placements::{Placement, PlacementTree};
pub use query::Hit;
#[doc(hidden)]
pub use query::Search;
pub(crate) use triangle_box::simd_level;
pub use validate::InvalidForest;
