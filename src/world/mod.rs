//! A level with its trees, which never changes once it is built. Nothing here knows the GPU.

mod albedo;
mod build;
mod extent;
mod groups;
mod inventory;
mod near;
mod open;
mod pick;
mod pixel_art;
mod upright;

pub use albedo::LUMINANCE;
pub use build::{RenderData, World};
pub use extent::Extent;
pub use groups::MaterialGroup;
pub use inventory::{Inventory, Object, Part, Share};
pub use open::{LoadReport, OpenRequest, Opened};
pub use pick::{Pick, PickOptions};
