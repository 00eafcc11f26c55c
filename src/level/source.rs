//! Where a level's files come from.

use super::import::{Memo, NoMemo};
use crate::platform;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Cursor, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// An open file.
pub trait Stream: BufRead + Seek + Send {}

impl<T: BufRead + Seek + Send> Stream for T {}

/// A file system to load from, such as the disk or a game's archive.
pub trait FileSource: Send + Sync {
    /// Opens a regular file.
    ///
    /// # Errors
    /// If the path is anything else, or cannot be read.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Stream>>;

    /// The same path for every spelling of one regular file, and `None` for anything else.
    fn identify(&self, path: &Path) -> Option<PathBuf>;

    /// The names in a folder; none if it cannot be listed.
    fn list(&self, folder: &Path) -> Vec<OsString>;

    /// What is remembered of these files from earlier loads. It promises nothing.
    #[doc(hidden)]
    fn memo(&self) -> &dyn Memo {
        &NoMemo
    }
}

/// The real file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl FileSource for Disk {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Stream>> {
        Ok(Box::new(BufReader::new(platform::open_file(path)?)))
    }

    fn identify(&self, path: &Path) -> Option<PathBuf> {
        platform::identify_file(path)
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        platform::list_folder(folder)
    }
}

/// Files held in memory, by relative path.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Arc<[u8]>>);

impl MemoryFiles {
    /// Adds or replaces a file.
    pub fn insert(&mut self, path: impl Into<PathBuf>, contents: impl Into<Arc<[u8]>>) {
        self.0.insert(path.into(), contents.into());
    }
}

impl FileSource for MemoryFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Stream>> {
        Ok(Box::new(Cursor::new(self.0.get(path).ok_or(io::ErrorKind::NotFound)?.clone())))
    }

    fn identify(&self, path: &Path) -> Option<PathBuf> {
        self.0.get_key_value(path).map(|(path, _)| path.clone())
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        self.0.keys().filter_map(|path| Some(path.strip_prefix(folder).ok()?.iter().next()?.into())).collect()
    }
}
