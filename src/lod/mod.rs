//! Level of detail with no authoring: simplified copies of the ABTs' subtrees, and a cut through them.

mod build;
mod hierarchy;
mod simplify;

pub use build::LodSource;
pub use hierarchy::{
    Copies, Cut, Hierarchy, Proxy, Simplified, StandIn, Tolerance, simplified_triangles, triangles_of,
};
pub use simplify::GroupTraits;
