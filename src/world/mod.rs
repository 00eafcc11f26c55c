//! A level with its trees, which never changes once it is built. Nothing here knows the GPU.

mod build;
mod cache;
mod camera;
mod extent;
mod filter;
mod inventory;
mod lighting;
mod materials;
mod memory;
mod open;
mod outline;
mod paint;
mod pick;
mod selection;
mod shown;
mod upright;

pub use build::{LodJob, RenderData, World};
pub use cache::{Cache, CacheFolder, CacheOptions, CacheWrites, Digest, EntryReader, EntryWriter, SmallValue, Stored};
pub use extent::Extent;
pub use filter::{Filter, NameKind, Named, UnknownName};
pub use inventory::{Inventory, ListedPlacement, Share};
pub use lighting::{Lighting, ShineOptions, Surroundings};
pub use materials::{COLOR_GAMMA, LUMINANCE, MaterialGroup};
pub use memory::ExitWhenFull;
pub use open::{LoadReport, OpenRequest, Opened};
pub use outline::Outline;
pub use paint::Paint;
pub use pick::{Pick, PickOptions};
pub use selection::Selection;
pub use shown::{LevelCuller, Shown};
