//! The cache's folder. Every failure here costs only time, so none is reported.

use super::digest::Digest;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use tempfile::TempPath;

const ENTRY: &str = "entry";
/// An entry while it is written. It gets its name by a rename, so no reader sees half of one.
const PARTIAL: &str = "partial";
/// A partial entry this old was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug)]
pub struct CacheFolder {
    pub path: PathBuf,
    pub most_bytes: u64,
}

/// An entry that is written, and is deleted unless it is committed.
pub(super) struct Staged {
    file: TempPath,
    name: Digest,
    pub bytes: u64,
}

struct Listed {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

impl CacheFolder {
    pub(super) fn has(&self, name: Digest) -> bool {
        self.path_of(name).is_file()
    }

    pub(super) fn open(&self, name: Digest) -> Option<File> {
        File::open(Some(self.path_of(name)).filter(|path| path.is_file())?).ok()
    }

    /// An entry's date is when it was last used.
    pub(super) fn touch(&self, name: Digest) {
        let _ =
            File::options().write(true).open(self.path_of(name)).and_then(|file| file.set_modified(SystemTime::now()));
    }

    pub(super) fn stage(&self, name: Digest, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<Staged> {
        std::fs::create_dir_all(&self.path)?;
        let file = tempfile::Builder::new().prefix("new-").suffix(&format!(".{PARTIAL}")).tempfile_in(&self.path)?;
        write(file.as_file())?;
        Ok(Staged { bytes: file.as_file().metadata()?.len(), file: file.into_temp_path(), name })
    }

    pub(super) fn commit(&self, entries: Vec<Staged>) {
        entries.into_iter().for_each(|entry| drop(entry.file.persist(self.path_of(entry.name))));
        self.trim();
    }

    /// Drops what was used least lately until the rest fits.
    pub(super) fn trim(&self) {
        let (mut files, mut total) = (self.list(), 0);
        files.sort_by_key(|file| std::cmp::Reverse(file.used));
        for Listed { path, bytes, used } in files {
            let is_partial = path.extension().is_some_and(|extension| extension == PARTIAL);
            let is_abandoned = is_partial && used.elapsed().is_ok_and(|age| age > ABANDONED);
            total += if is_abandoned { 0 } else { bytes };
            if is_abandoned || total > self.most_bytes {
                let _ = std::fs::remove_file(path);
            }
        }
    }

    /// Only the cache's own files.
    fn list(&self) -> Vec<Listed> {
        let paths = std::fs::read_dir(&self.path).into_iter().flatten().flatten().map(|entry| entry.path());
        let ours = paths.filter(|path| path.extension().is_some_and(|end| end == ENTRY || end == PARTIAL));
        let listed = |path: PathBuf| {
            let file = path.metadata().ok()?;
            Some(Listed { bytes: file.len(), used: file.modified().ok()?, path })
        };
        ours.filter_map(listed).collect()
    }

    fn path_of(&self, name: Digest) -> PathBuf {
        self.path.join(format!("{:032x}.{ENTRY}", name.0))
    }
}
