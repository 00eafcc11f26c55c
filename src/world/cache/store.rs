//! Finding and keeping a level's entries in the cache's folder. A failure here costs only time, so none is reported.

use super::entry::{Digest, EntryReader, EntryWriter, Stored};
use crate::level::{Disk, FileSource};
use crate::platform::{self, NewFile};
use crate::slim::SlimSort;
use parking_lot::Mutex;
use std::collections::HashSet;
use std::fs::File;
use std::hash::Hash;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

/// A level that opens faster than this is not worth the disk space.
const SLOW: Duration = Duration::from_millis(300);
/// The extension of a finished entry.
const ENTRY: &str = "entry";
/// The extension of an entry that is being written. It is renamed when it is whole, so no reader sees half of one.
const PARTIAL: &str = "partial";
/// A partial entry this old was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

/// The digest of the running program. It is in every key, since any change to the program may change any result.
static BUILD: LazyLock<Option<Digest>> = LazyLock::new(|| platform::program().and_then(Digest::of_stream).ok());

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct CacheOptions {
    /// `None` turns the cache off.
    pub folder: Option<CacheFolder>,
    pub writes: CacheWrites,
}

/// When new entries are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum CacheWrites {
    #[default]
    Never,
    /// For a level that was slow to open, or is in the cache already.
    IfSlow,
    Always,
}

/// The cache as one opened level uses it. The default recalls nothing and keeps nothing.
#[derive(Default)]
pub struct Cache {
    folder: Option<CacheFolder>,
    /// The canonical path of the level's file.
    level: PathBuf,
    state: Mutex<CacheState>,
}

#[derive(Default)]
struct CacheState {
    writes: CacheWrites,
    /// The entries written while the level opens, which wait to see whether it was slow. `None` once it is open.
    pending: Option<Vec<NewFile>>,
    /// The size of this level's entries. Writing stops at the folder's limit, so that they do not evict each other.
    bytes: u64,
    recalled: HashSet<Digest>,
    /// Whether anything had to be computed because the cache lacked it.
    has_missed: bool,
    /// Whether a write failed.
    has_failed: bool,
}

impl Cache {
    pub fn new(options: &CacheOptions, level: &Path) -> Self {
        let state = CacheState { writes: options.writes, pending: Some(Vec::new()), ..CacheState::default() };
        let Some(level) = Disk.identify(level) else { return Self::default() };
        // Earlier openings may have been cut short before they trimmed the folder.
        options.folder.iter().filter(|_| options.writes != CacheWrites::Never).for_each(CacheFolder::trim);
        Self { folder: options.folder.clone(), level, state: Mutex::new(state) }
    }

    /// Whether the mesh and every other slow step so far came from the cache.
    pub fn has_served_all(&self) -> bool {
        let state = self.state.lock();
        state.recalled.contains(&self.mesh_name()) && !state.has_missed
    }

    /// Decides, from how long the level took to open, whether its entries are kept: those so far and any later ones.
    pub fn end_opening(&self, took: Duration) {
        let mut state = self.state.lock();
        if state.writes == CacheWrites::IfSlow && took < SLOW && state.recalled.is_empty() {
            state.writes = CacheWrites::Never;
        }
        let pending = state.pending.take().filter(|_| state.writes != CacheWrites::Never);
        self.folder.iter().zip(pending).for_each(|(folder, pending)| folder.commit(pending));
    }

    /// The name of one of the level's entries.
    pub fn name(&self, part: impl Hash) -> Digest {
        Digest::of((&self.level, part))
    }

    /// Recalls a part of the level, or makes it. `inputs` digests all that it depends on.
    pub fn remember<T: Stored<Owned = T>>(
        &self,
        part: impl Hash,
        inputs: impl Fn() -> Option<Digest>,
        make: impl FnOnce() -> T,
    ) -> T {
        let name = self.name(part);
        self.recall::<T>(name, &inputs).unwrap_or_else(|| {
            let made = make();
            self.keep(name, &inputs, &made);
            made
        })
    }

    /// Reads an entry if it was made from the same inputs. `inputs` may be slow, and is called only if there is one.
    pub fn recall<T: Stored + ?Sized>(
        &self,
        name: Digest,
        inputs: impl FnOnce() -> Option<Digest>,
    ) -> Option<T::Owned> {
        let folder = self.folder.as_ref()?;
        let mut entry = EntryReader::new(Disk.open(&folder.path_of(name)).ok()?, key(name, inputs()?)?)?;
        let value = T::read(&mut entry)?;
        folder.touch(name);
        let mut state = self.state.lock();
        state.recalled.insert(name);
        state.bytes += entry.file_bytes;
        Some(value)
    }

    /// Writes an entry, if writing is on. Only then is `inputs` called; it gives `None` if the value must not be kept.
    pub fn keep<T: Stored + ?Sized>(&self, name: Digest, inputs: impl FnOnce() -> Option<Digest>, value: &T) {
        self.state.lock().has_missed = true;
        let Some(folder) = self.folder.as_ref().filter(|_| self.may_write()) else { return };
        let Some(key) = inputs().and_then(|inputs| key(name, inputs)) else { return };
        let room = folder.most_bytes.saturating_sub(self.state.lock().bytes);
        let pending = NewFile::write(folder.path_of(name), &format!(".{PARTIAL}"), &|file: &mut dyn Write| {
            let mut writer = EntryWriter::new(file, key, room)?;
            value.write(&mut writer)?;
            writer.finish()
        });
        let mut state = self.state.lock();
        match pending {
            Ok(entry) => {
                state.bytes += entry.bytes;
                match &mut state.pending {
                    Some(pending) => pending.push(entry),
                    None => folder.commit(vec![entry]),
                }
            }
            // A disk that is full or read-only is not tried again for each image.
            Err(_) => state.has_failed = true,
        }
    }

    pub fn is_on(&self) -> bool {
        self.folder.is_some()
    }

    pub(super) fn mesh_name(&self) -> Digest {
        self.name("mesh")
    }

    pub(super) fn has(&self, name: Digest) -> bool {
        self.folder.as_ref().is_some_and(|folder| Disk.identify(&folder.path_of(name)).is_some())
    }

    pub(super) fn may_write(&self) -> bool {
        let state = self.state.lock();
        self.is_on() && state.writes != CacheWrites::Never && !state.has_failed
    }
}

fn key(name: Digest, inputs: Digest) -> Option<Digest> {
    BUILD.map(|build| Digest::of((build, name, inputs)))
}

/// Where the entries of all levels are, and how large they may be together.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct CacheFolder {
    pub path: PathBuf,
    pub most_bytes: u64,
}

struct FolderFile {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

impl CacheFolder {
    /// Marks an entry as just used, in its file's modification time.
    fn touch(&self, name: Digest) {
        let _ =
            File::options().write(true).open(self.path_of(name)).and_then(|file| file.set_modified(SystemTime::now()));
    }

    fn commit(&self, entries: Vec<NewFile>) {
        entries.into_iter().for_each(NewFile::keep);
        self.trim();
    }

    /// Deletes the least recently used entries until the rest fit.
    fn trim(&self) {
        let (mut files, mut total) = (self.list(), 0);
        files.slim_sort_by_key(|file| std::cmp::Reverse(file.used));
        for FolderFile { path, bytes, used } in files {
            let is_partial = path.extension().is_some_and(|extension| extension == PARTIAL);
            let is_abandoned = is_partial && used.elapsed().is_ok_and(|age| age > ABANDONED);
            total += if is_abandoned { 0 } else { bytes };
            if is_abandoned || total > self.most_bytes {
                let _ = std::fs::remove_file(path);
            }
        }
    }

    /// Lists only the cache's own files, so that nothing else in the folder is ever deleted.
    fn list(&self) -> Vec<FolderFile> {
        let paths = std::fs::read_dir(&self.path).into_iter().flatten().flatten().map(|entry| entry.path());
        let ours = paths.filter(|path| path.extension().is_some_and(|end| end == ENTRY || end == PARTIAL));
        let describe = |path: PathBuf| {
            let file = path.metadata().ok()?;
            Some(FolderFile { bytes: file.len(), used: file.modified().ok()?, path })
        };
        ours.filter_map(describe).collect()
    }

    fn path_of(&self, name: Digest) -> PathBuf {
        self.path.join(format!("{:032x}.{ENTRY}", name.0))
    }
}
