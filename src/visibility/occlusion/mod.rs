//! Occlusion culling in the same frame, with no authoring and no baking.
//!
//! Nodes of all the trees are visited near to far. Each is tested against the occlusion buffer, and the
//! solid triangles of each visible leaf are drawn into it, to hide what comes later. A large frame is cut into
//! upright strips that each do so alone, so that two cores can share it.

mod buffer;
mod frame;
mod near_to_far;
mod rasteriser;
mod scalar;
mod screen;
mod strip;
mod vector;

pub use buffer::OcclusionBuffer;
pub(super) use frame::Occlusion;
pub(super) use near_to_far::{MAX_LAYERS, OccludedScene, SAMPLE_TEST_WORK};
