//! A level with its trees, which never changes once it is built. Nothing here knows the GPU.

mod albedo;
mod build;
mod cache;
mod extent;
mod filter;
mod groups;
mod holes;
mod inventory;
mod near;
mod open;
mod pick;
mod pixel_art;
mod selection;
mod simplify;
mod upright;

pub use albedo::LUMINANCE;
pub use build::{RenderData, World};
pub use cache::{Cache, CacheFolder, CacheOptions, CacheWrites, Digest, Small};
pub use extent::Extent;
pub use filter::{Filter, Name, UnknownName};
pub use groups::MaterialGroup;
pub use inventory::{Inventory, Object, Part, Share};
pub use open::{LoadReport, OpenRequest, Opened};
pub use pick::{Pick, PickOptions};
pub use selection::Selection;
pub use simplify::LodJob;
