//! Level of detail with no authoring: simplified copies of the ABTs' subtrees, and a cut through them.

mod build;
mod copies;
mod hierarchy;
mod patch;
mod simplify;
mod thinning;

pub use build::LodSource;
pub use copies::{Copies, Simplified};
pub use hierarchy::{Cut, Hierarchy, Proxy, Tolerance};
pub use simplify::GroupTraits;
