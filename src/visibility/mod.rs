//! Camera in, draw list out: frustum culling, occlusion culling and blend order.

mod auto_cull;
mod bitset;
mod blend_order;
mod culler;
mod draw_list;
pub(crate) mod frustum_walk;
mod occluder;
pub(crate) mod occlusion;
mod options;
mod scene;
mod second_core;
mod tree_mesh;

pub use auto_cull::AutoCull;
#[doc(hidden)]
pub use bitset::BitSet;
pub use blend_order::BlendOrder;
#[doc(hidden)]
pub use culler::CullLayer;
pub use culler::{Culler, Fate};
pub use draw_list::{Draw, DrawList};
pub use occluder::Occluder;
pub use options::{CullMode, CullOptions, CullStats, Simd};
pub use scene::{Scene, Surface};
#[doc(hidden)]
pub use tree_mesh::TreeMesh;
