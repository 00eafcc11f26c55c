//! Camera in, draw list out: frustum culling, occlusion culling and blend order.

mod bitset;
mod blend_order;
pub(crate) mod clusters;
mod culler;
mod draw_list;
pub(crate) mod frustum_walk;
pub(crate) mod lights;
pub(crate) mod occlusion;
mod options;
mod scene;
pub(crate) mod shadows;
mod tree_mesh;

#[doc(hidden)]
pub use bitset::BitSet;
pub use blend_order::BlendOrder;
#[doc(hidden)]
pub use culler::CullLayer;
pub use culler::{Culler, Fate};
pub use draw_list::{Draw, DrawList};
pub use options::{CullMode, CullOptions, CullStats, Simd};
pub use scene::{Scene, Surface};
#[doc(hidden)]
pub use tree_mesh::TreeMesh;
