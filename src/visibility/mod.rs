//! Camera in, draw list out: frustum culling, occlusion culling and blend order.

mod auto_cull;
mod blend_order;
mod culler;
mod draw_list;
pub(crate) mod frustum_walk;
mod occluder;
pub(crate) mod occlusion;
mod options;
mod placed;
mod scene;
mod second_core;

pub use auto_cull::AutoCull;
pub use blend_order::BlendOrder;
#[doc(hidden)]
pub use culler::CullLayer;
pub use culler::{Culler, Fate};
#[doc(hidden)]
pub use draw_list::BitSet;
pub use draw_list::{Draw, DrawList};
pub use occluder::Occluder;
pub use options::{CullMode, CullOptions, CullStats, Simd};
pub use placed::{PlacedDraw, PlacedList, PlacementCuller};
pub use scene::{Scene, Surface};
