//! One opening's use of the cache: what it recalls, and whether what it makes is kept.

use super::digest::Digest;
use super::entry::{Reader, Writer};
use super::folder::{CacheFolder, Staged};
use super::stored::Stored;
use std::collections::HashSet;
use std::fs::File;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// An opening that takes less is not worth the room.
const SLOW: Duration = Duration::from_millis(300);

/// The program itself, since any change to it may change any result.
static BUILD: LazyLock<Option<Digest>> =
    LazyLock::new(|| std::env::current_exe().and_then(File::open).and_then(Digest::of_stream).ok());

#[derive(Clone, Debug, Default)]
pub struct CacheOptions {
    /// `None` turns the cache off.
    pub folder: Option<CacheFolder>,
    pub writes: CacheWrites,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CacheWrites {
    #[default]
    Never,
    /// For a level that was slow to open, or is in the cache already.
    IfSlow,
    Always,
}

/// The default recalls nothing and keeps nothing.
#[derive(Default)]
pub struct Cache {
    folder: Option<CacheFolder>,
    /// The level's file, however its path was spelt.
    level: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    writes: CacheWrites,
    /// What has been written while the level opens. `None` once it is open.
    staged: Option<Vec<Staged>>,
    /// Of all the level's entries, so that a level too large for the folder does not push out its own.
    bytes: u64,
    recalled: HashSet<Digest>,
    has_made: bool,
    has_failed: bool,
}

impl Cache {
    pub fn new(options: &CacheOptions, level: &Path) -> Self {
        let state = State { writes: options.writes, staged: Some(Vec::new()), ..State::default() };
        let Ok(level) = level.canonicalize() else { return Self::default() };
        // Earlier openings may have been cut short before they trimmed the folder.
        options.folder.iter().filter(|_| options.writes != CacheWrites::Never).for_each(CacheFolder::trim);
        Self { folder: options.folder.clone(), level, state: Mutex::new(state) }
    }

    /// Whether every slow step so far was spared.
    pub fn has_served_all(&self) -> bool {
        let state = self.state();
        state.recalled.contains(&self.mesh_name()) && !state.has_made
    }

    /// Decides whether what the opening has written is kept, along with whatever comes later.
    pub fn end_opening(&self, took: Duration) {
        let mut state = self.state();
        if state.writes == CacheWrites::IfSlow && took < SLOW && state.recalled.is_empty() {
            state.writes = CacheWrites::Never;
        }
        let staged = state.staged.take().filter(|_| state.writes != CacheWrites::Never);
        self.folder.iter().zip(staged).for_each(|(folder, staged)| folder.commit(staged));
    }

    /// The name of one of the level's entries.
    pub fn name(&self, part: impl Hash) -> Digest {
        Digest::of((&self.level, part))
    }

    /// Recalls a part of the level, or makes it. `inputs` digests all that it depends on.
    pub fn remember<T: Stored<Owned = T>>(
        &self,
        part: impl Hash,
        inputs: impl Fn() -> Digest,
        make: impl FnOnce() -> T,
    ) -> T {
        let name = self.name(part);
        self.recall::<T>(name, || Some(inputs())).unwrap_or_else(|| {
            let made = make();
            self.keep(name, || Some(inputs()), &made);
            made
        })
    }

    /// `inputs` is called only if there is an entry.
    pub fn recall<T: Stored + ?Sized>(
        &self,
        name: Digest,
        inputs: impl FnOnce() -> Option<Digest>,
    ) -> Option<T::Owned> {
        let folder = self.folder.as_ref()?;
        let file = folder.open(name)?;
        let bytes = file.metadata().ok()?.len();
        let value = T::read(&mut Reader::new(file, key(name, inputs()?)?)?)?;
        folder.touch(name);
        let mut state = self.state();
        state.recalled.insert(name);
        state.bytes += bytes;
        Some(value)
    }

    /// `inputs` is called only if the value is to be written, and gives `None` if it must not be.
    pub fn keep<T: Stored + ?Sized>(&self, name: Digest, inputs: impl FnOnce() -> Option<Digest>, value: &T) {
        self.state().has_made = true;
        let Some(folder) = self.folder.as_ref().filter(|_| self.may_write()) else { return };
        let Some(key) = inputs().and_then(|inputs| key(name, inputs)) else { return };
        let room = folder.most_bytes.saturating_sub(self.state().bytes);
        let staged = folder.stage(name, |file| {
            let mut writer = Writer::new(file, key, room)?;
            value.write(&mut writer)?;
            writer.finish()
        });
        let mut state = self.state();
        match staged {
            Ok(entry) => {
                state.bytes += entry.bytes;
                match &mut state.staged {
                    Some(staged) => staged.push(entry),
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
        self.folder.as_ref().is_some_and(|folder| folder.has(name))
    }

    pub(super) fn may_write(&self) -> bool {
        let state = self.state();
        self.is_on() && state.writes != CacheWrites::Never && !state.has_failed
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn key(name: Digest, inputs: Digest) -> Option<Digest> {
    BUILD.map(|build| Digest::of((build, name, inputs)))
}
