//! A disk cache of what is slow to make: a level's mesh, each image's mipmaps, the survey, the simplified and far
//! copies, the bounce light and the budget map.
//!
//! An entry has a name and a key. The name says what it is for, such as one level's mesh, so a newer entry replaces it.
//! The key is a digest of the program and of the content, never the date, of all that it was made from.

mod copies;
mod entry;
mod files;
mod store;

pub use entry::{Digest, Digester, EntryReader, EntryWriter, SmallValue, Stored};
pub(super) use files::CachedFiles;
pub use store::{Cache, CacheFolder, CacheOptions, CacheWrites};
