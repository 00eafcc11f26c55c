//! A level with its trees, which never changes once it is built. Nothing here knows the GPU.

mod build;
mod cache;
mod camera;
mod extent;
mod materials;
mod memory;
mod objects;
mod open;
mod pick;
mod upright;

pub use build::{LodJob, RenderData, World};
pub use cache::{Cache, CacheFolder, CacheOptions, CacheWrites, Digest, SmallValue};
pub use extent::Extent;
pub use materials::{LUMINANCE, MaterialGroup};
pub use memory::ExitWhenFull;
pub use objects::{Filter, Inventory, Name, Object, Share, Submesh, UnknownName};
pub use open::{LoadReport, OpenRequest, Opened};
pub use pick::{Pick, PickOptions, Selection};
