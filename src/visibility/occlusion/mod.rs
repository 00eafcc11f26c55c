//! Occlusion culling in the same frame, with no authoring and no baking.
//!
//! Nodes of all the trees are visited near to far. Each is tested against the occlusion buffer, and the
//! solid triangles of each visible leaf are drawn into it, to hide what comes later.

mod buffer;
mod clip;
mod near_to_far;
mod scalar;
mod screen;
mod vector;

pub use buffer::OcclusionBuffer;
pub(super) use near_to_far::{Occlusion, OcclusionLayer};
