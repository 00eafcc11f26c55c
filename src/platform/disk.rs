//! Reading the real file system, for [`Disk`](crate::level::Disk).

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

pub fn open_file(path: &Path) -> io::Result<File> {
    // Asked first, because opening a pipe blocks and reading a device may never end.
    match std::fs::metadata(path)? {
        kind if kind.is_file() => File::open(path),
        kind if kind.is_dir() => Err(io::Error::other("this is a folder; name a file in it")),
        _ => Err(io::Error::other("this is not a regular file")),
    }
}

pub fn identify_file(path: &Path) -> Option<PathBuf> {
    path.is_file().then(|| path.canonicalize().unwrap_or_else(|_| path.into()))
}

pub fn list_folder(folder: &Path) -> Vec<OsString> {
    let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten();
    entries.flatten().map(|entry| entry.file_name()).collect()
}

/// macOS keeps the accents in a file's name apart from their letters.
pub fn join_accents(name: &str) -> String {
    name.nfc().collect()
}
