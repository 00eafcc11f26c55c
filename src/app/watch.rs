//! Noticing that a level's files have changed, and waiting until they have stopped changing.

use super::Message;
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecursiveMode, Watcher};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use winit::event_loop::EventLoopProxy;

/// An exporter writes several files, one after another.
const QUIET: Duration = Duration::from_millis(300);
/// How long a file that is still open for writing is waited for.
const PATIENCE: Duration = Duration::from_secs(5);

/// What a file is to the viewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Level,
    Scene,
    Shader,
}

pub(super) struct Change {
    path: PathBuf,
    is_still_open: bool,
}

pub(super) struct Watch {
    watcher: notify::Result<notify::RecommendedWatcher>,
    folders: HashSet<PathBuf>,
    roles: HashMap<PathBuf, Role>,
    /// The files that have changed, and when each will count as finished.
    changed: HashMap<PathBuf, Instant>,
}

impl Watch {
    pub fn new(window: EventLoopProxy<Message>) -> Self {
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let Ok(event) = event else { return };
            let is_still_open = match event.kind {
                EventKind::Access(AccessKind::Close(AccessMode::Write)) => false,
                EventKind::Access(_) => return,
                // Only where closing is reported can it be waited for.
                EventKind::Modify(ModifyKind::Data(_)) => cfg!(target_os = "linux"),
                _ => false,
            };
            for path in event.paths {
                let _ = window.send_event(Message::Changed(Change { path, is_still_open }));
            }
        });
        Self { watcher, folders: HashSet::new(), roles: HashMap::new(), changed: HashMap::new() }
    }

    /// Watches these files and no others. Their folders are watched, since editors save by renaming.
    pub fn follow(&mut self, files: impl Iterator<Item = (PathBuf, Role)>) -> Result<(), String> {
        let spellings = |(path, role): (PathBuf, Role)| {
            // Where folders are missing, the first of them is what will appear.
            [path.ancestors().find_map(in_real_folder), path.canonicalize().ok()]
                .into_iter()
                .flatten()
                .map(move |path| (path, role))
        };
        self.roles = files.flat_map(spellings).collect();
        let folders: HashSet<PathBuf> = self.roles.keys().filter_map(|path| Some(path.parent()?.into())).collect();
        let watcher = self.watcher.as_mut().map_err(|error| error.to_string())?;
        for folder in std::mem::replace(&mut self.folders, folders).difference(&self.folders) {
            let _ = watcher.unwatch(folder);
        }
        self.folders
            .iter()
            .try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))
            .map_err(|error| error.to_string())
    }

    pub fn note(&mut self, change: Change) {
        if self.roles.contains_key(&change.path) {
            self.changed.insert(change.path, Instant::now() + if change.is_still_open { PATIENCE } else { QUIET });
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
    pub fn take_settled(&mut self) -> HashSet<Role> {
        if self.deadline().is_none_or(|deadline| deadline > Instant::now()) {
            return HashSet::new();
        }
        self.changed.drain().filter_map(|(path, _)| self.roles.get(&path).copied()).collect()
    }
}

/// The path by which events will name a file, which need not exist yet.
fn in_real_folder(path: &Path) -> Option<PathBuf> {
    Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
