//! Which of a level's files have changed, and when they have stopped changing.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// An exporter writes several files, one after another.
const QUIET: Duration = Duration::from_millis(300);
/// How long a file that is still open for writing is waited for.
const LONGEST_WRITE: Duration = Duration::from_secs(5);

/// What a file is to the viewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Level,
    Scene,
    Shader,
}

pub struct Change {
    pub path: PathBuf,
    pub is_still_open: bool,
}

#[derive(Default)]
pub struct FileChanges {
    roles: HashMap<PathBuf, Role>,
    /// The files that have changed, and when each will count as finished.
    changed: HashMap<PathBuf, Instant>,
}

impl FileChanges {
    /// Follows these files and no others. Returns the folders to watch, since editors save by renaming.
    pub fn follow(&mut self, files: impl Iterator<Item = (PathBuf, Role)>) -> HashSet<PathBuf> {
        let spellings = |(path, role): (PathBuf, Role)| {
            // Where folders are missing, the first of them is what will appear.
            let paths = [path.ancestors().find_map(in_real_folder), path.canonicalize().ok()];
            paths.into_iter().flatten().map(move |path| (path, role))
        };
        self.roles = files.flat_map(spellings).collect();
        self.roles.keys().filter_map(|path| Some(path.parent()?.into())).collect()
    }

    pub fn note(&mut self, change: Change, now: Instant) {
        if self.roles.contains_key(&change.path) {
            self.changed.insert(change.path, now + if change.is_still_open { LONGEST_WRITE } else { QUIET });
        }
    }

    pub fn is_changing(&self, role: Role) -> bool {
        self.changed.keys().any(|path| self.roles.get(path) == Some(&role))
    }

    /// When every changed file will count as finished.
    pub fn deadline(&self) -> Option<Instant> {
        self.changed.values().max().copied()
    }

    /// What has changed, once the deadline has passed.
    pub fn take_settled(&mut self, now: Instant) -> HashSet<Role> {
        if self.deadline().is_none_or(|deadline| deadline > now) {
            return HashSet::new();
        }
        self.changed.drain().filter_map(|(path, _)| self.roles.get(&path).copied()).collect()
    }
}

/// The path by which events will name a file, which need not exist yet.
fn in_real_folder(path: &Path) -> Option<PathBuf> {
    Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
