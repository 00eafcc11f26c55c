//! The cache of what is slow: a level's mesh, each image's mipmaps, the survey and the simplified hierarchy.
//!
//! An entry's name says what it is for, so a newer one replaces it. Its key is a digest of the program and of all
//! that it was made from, by content and never by date.

mod digest;
mod entry;
mod files;
mod folder;
mod level;
mod stored;

pub use digest::{Digest, Digester};
pub(super) use files::CachedFiles;
pub use folder::CacheFolder;
pub use level::{Cache, CacheOptions, CacheWrites};
pub use stored::Small;
