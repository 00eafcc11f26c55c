//! Camera in, draw list out: frustum culling, occlusion culling and blend order.

mod bitset;
mod blend_order;
pub(crate) mod clusters;
mod culler;
mod draw_list;
pub(crate) mod frustum_walk;
pub(crate) mod lights;
pub(crate) mod occlusion;
pub(crate) mod shadows;

#[doc(hidden)]
pub use bitset::BitSet;
pub use blend_order::BlendOrder;
pub use culler::{CullMode, CullOptions, CullStats, Culler, Fate, Scene, Simd, Surface};
pub use draw_list::{Draw, DrawList};
