//! Level of detail with no authoring: simplified copies of the ABTs' subtrees, and a cut through them.

mod build;
mod hierarchy;
mod patch;
mod simplify;
mod thinning;

pub use build::{LodSource, Simplified};
pub use hierarchy::{Cut, Hierarchy, Proxy, Tolerance};
pub use simplify::GroupTraits;
