//! Level of detail with no authoring, in two tiers. Each material's subtrees have simplified copies, which keep their
//! textures. Further off, far copies in plain colours stand for many materials or placements at once.
//!
//! A copy of either tier is a [`Proxy`] in a [`Hierarchy`]. Start at [`LevelCut::choose`], which picks a draft's.

mod boxes;
mod build;
mod far;
mod far_source;
mod hierarchy;
mod level;
mod simplify;
mod weld;

pub use build::LodSource;
pub use far::{FarCopies, FarCut, FarMeshes};
pub use far_source::{FarGroups, FarPart, FarSource, PaintedLevel, PartTree};
pub use hierarchy::{Cut, Hierarchy, MeshCopies, Proxy, StandIn, Tolerance, triangles_of};
pub use level::{Hierarchies, LevelCopies, LevelCut};
pub use simplify::GroupTraits;
