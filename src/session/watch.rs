//! Watching a level's files: asking the system for events, and telling from them when a change is complete.

use crate::level::may_stand_for;
use crate::platform::Instant;
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecursiveMode, Watcher};
use parking_lot::Mutex;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// Changes count once there has been none for this long, since an exporter writes several files in turn.
const QUIET: Duration = Duration::from_millis(300);
/// How long a file that is still open for writing is waited for.
const LONGEST_WRITE: Duration = Duration::from_secs(5);
/// This many of the folders above a file are followed too, since a build may swap a whole folder for another.
const FOLDERS_ABOVE: usize = 3;

/// What must be reloaded when a file changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileRole {
    Level,
    Scene,
    Shader,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub path: PathBuf,
    pub kind: ChangeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// The name was made, removed or renamed.
    Replaced,
    /// A file was written to, and its closing will be reported.
    Writing,
    /// A file that was open for writing has been closed, perhaps untouched.
    Closed,
    /// A file's contents have changed, or only its attributes.
    Modified,
    /// The system has dropped some events, so any file may have changed.
    EventsLost,
}

/// A path that is followed.
#[derive(Default)]
struct FollowedPath {
    roles: HashSet<FileRole>,
    is_folder: bool,
    /// `None` while there is nothing at the path.
    modified: Option<SystemTime>,
}

/// A path that has changed.
struct PendingChange {
    roles: HashSet<FileRole>,
    settles_at: Instant,
}

/// A load that is running. Most of its files are known only when it ends, too late for their events.
struct LoadInProgress {
    began: SystemTime,
    /// The paths that have changed meanwhile and are not followed. They may turn out to be the level's.
    other_changes: HashSet<PathBuf>,
}

/// Turns the system's events into "these files have changed, and are now complete".
#[derive(Default)]
pub struct FileChanges {
    followed: HashMap<PathBuf, FollowedPath>,
    pending: HashMap<PathBuf, PendingChange>,
    load: Option<LoadInProgress>,
    /// The files of a reload that failed or was held back. They stay followed, so that mending one tries again.
    unshown: Option<Vec<(PathBuf, FileRole)>>,
}

impl FileChanges {
    /// Follows these files and no others. Returns the folders to watch, since editors save by renaming.
    pub fn follow(&mut self, files: impl Iterator<Item = (PathBuf, FileRole)>) -> HashSet<PathBuf> {
        self.followed.clear();
        let mut seen = HashSet::new();
        for (file, role) in files.chain(self.unshown.iter().flatten().cloned()) {
            let Ok(file) = std::path::absolute(file) else { continue };
            // If folders of the path are missing, the outermost of them is followed until it appears.
            let in_place = file.ancestors().filter_map(in_real_folder).take(1 + FOLDERS_ABOVE);
            for path in in_place.chain(file.canonicalize()).filter(|path| seen.insert((path.clone(), role))) {
                let found = path.metadata().ok();
                let followed = self.followed.entry(path).or_default();
                followed.roles.insert(role);
                followed.is_folder = found.as_ref().is_some_and(|found| found.is_dir());
                followed.modified = found.and_then(|found| found.modified().ok());
            }
        }
        self.followed.keys().filter_map(|path| Some(path.parent()?.into())).collect()
    }

    pub fn begin_load(&mut self) {
        self.load = Some(LoadInProgress { began: SystemTime::now(), other_changes: HashSet::new() });
    }

    /// `unshown` has the load's files if it was a reload whose result is not shown.
    pub fn end_load(&mut self, unshown: Option<Vec<(PathBuf, FileRole)>>) {
        self.unshown = unshown;
    }

    /// Notes the changes that a finished load may have missed. Its files must be followed by now.
    pub fn catch_up(&mut self, now: Instant) {
        let Some(LoadInProgress { began, other_changes }) = self.load.take() else { return };
        // A file that was rewritten tells by its date, even if its folder was not watched yet.
        let during = began..=SystemTime::now();
        let is_rewritten =
            |file: &FollowedPath| !file.is_folder && file.modified.is_some_and(|date| during.contains(&date));
        let rewritten = self.followed.iter().filter(|(_, file)| is_rewritten(file)).map(|(path, _)| path.clone());
        for path in rewritten.chain(other_changes).collect::<Vec<_>>() {
            // One that is pending may be open for writing, and must keep its longer wait.
            if !self.pending.contains_key(&path) {
                self.note(Change { path, kind: ChangeKind::Replaced }, now);
            }
        }
    }

    pub fn note(&mut self, Change { path, kind }: Change, now: Instant) {
        if kind == ChangeKind::EventsLost {
            let followed: Vec<PathBuf> = self.followed.keys().cloned().collect();
            return followed.into_iter().for_each(|path| self.note(Change { path, kind: ChangeKind::Modified }, now));
        }
        let settles_at = now + if kind == ChangeKind::Writing { LONGEST_WRITE } else { QUIET };
        if let Some(pending) = self.pending.get_mut(&path) {
            pending.settles_at = settles_at;
        } else if let Some(roles) = self.roles_affected(&path, kind) {
            self.pending.insert(path, PendingChange { roles, settles_at });
        } else if let Some(load) = &mut self.load
            && matches!(kind, ChangeKind::Replaced | ChangeKind::Writing)
        {
            load.other_changes.insert(path);
        }
    }

    fn roles_affected(&self, path: &Path, kind: ChangeKind) -> Option<HashSet<FileRole>> {
        let followed = self.followed.get(path).or_else(|| self.awaited_as(path, kind))?;
        let has_changed = match kind {
            ChangeKind::Replaced => true,
            ChangeKind::Writing => !followed.is_folder,
            ChangeKind::Closed => false,
            ChangeKind::Modified | ChangeKind::EventsLost => {
                !followed.is_folder && path.metadata().and_then(|file| file.modified()).ok() != followed.modified
            }
        };
        has_changed.then(|| followed.roles.clone())
    }

    /// The missing file that a new one would be loaded in place of, such as `wall.png` when `WALL.JPG` appears.
    fn awaited_as(&self, path: &Path, kind: ChangeKind) -> Option<&FollowedPath> {
        let arrived = path.file_name().filter(|_| kind == ChangeKind::Replaced)?;
        let mut missing = self.followed.iter().filter(|(_, followed)| followed.modified.is_none());
        let stands_for = |wanted: &Path| {
            wanted.parent() == path.parent() && wanted.file_name().is_some_and(|name| may_stand_for(name, arrived))
        };
        missing.find_map(|(wanted, followed)| stands_for(wanted).then_some(followed))
    }

    pub fn is_changing(&self, role: FileRole) -> bool {
        self.pending.values().any(|pending| pending.roles.contains(&role))
    }

    /// When every changed file will count as finished.
    pub fn deadline(&self) -> Option<Instant> {
        self.pending.values().map(|pending| pending.settles_at).max()
    }

    /// What has changed, once the deadline has passed. After a failed reload, a change to the scene file counts as one
    /// to the level, since the scene file may have been the cause.
    pub fn take_settled(&mut self, now: Instant) -> HashSet<FileRole> {
        if self.deadline().is_none_or(|deadline| deadline > now) {
            return HashSet::new();
        }
        let mut roles: HashSet<FileRole> = self.pending.drain().flat_map(|(_, pending)| pending.roles).collect();
        if self.unshown.is_some() && roles.contains(&FileRole::Scene) {
            roles.insert(FileRole::Level);
        }
        roles
    }
}

/// The path by which events will name a file: its folder's links are resolved. The file need not exist.
fn in_real_folder(path: &Path) -> Option<PathBuf> {
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

/// How the system is asked to watch a set of folders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WatchMode {
    /// One watch for each folder. On Linux, a recursive watch would cost one for every folder below it.
    EachFolder,
    /// One recursive watch for each outermost folder. macOS allows only about twenty watches, and Windows cannot
    /// rename a folder that has a watched one inside it.
    Recursive,
}

impl WatchMode {
    pub const NATIVE: Self = if cfg!(any(windows, target_os = "macos")) { Self::Recursive } else { Self::EachFolder };
}

/// Reports the changes to the entries of some folders, from another thread.
pub struct FolderWatcher {
    watcher: notify::Result<notify::RecommendedWatcher>,
    mode: WatchMode,
    /// The folders whose entries matter. A recursive watch reports much else, which is dropped at once.
    folders: Arc<Mutex<HashSet<PathBuf>>>,
    watched: Vec<PathBuf>,
}

impl FolderWatcher {
    pub fn new(mode: WatchMode, report: impl Fn(Change) + Send + 'static) -> Self {
        let folders = Arc::<Mutex<HashSet<PathBuf>>>::default();
        let wanted = folders.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let Ok(event) = event else { return };
            if event.need_rescan() {
                return report(Change { path: PathBuf::new(), kind: ChangeKind::EventsLost });
            }
            let Some(kind) = change_kind(event.kind) else { return };
            let wanted = wanted.lock();
            let is_wanted = |path: &PathBuf| path.ancestors().take(2).any(|folder| wanted.contains(folder));
            event.paths.into_iter().filter(is_wanted).for_each(|path| report(Change { path, kind }));
        });
        Self { watcher, mode, folders, watched: Vec::new() }
    }

    /// Watches these folders and no others. Each watch is made anew, since its folder may have been replaced.
    /// One that fails does not stop the rest, and a folder that may not be read is no error.
    pub fn watch(&mut self, mut folders: HashSet<PathBuf>) -> Result<(), String> {
        let watcher = self.watcher.as_mut().map_err(|error| error.to_string())?;
        for folder in self.watched.drain(..) {
            let _ = watcher.unwatch(&folder);
        }
        folders.retain(|folder| folder.read_dir().is_ok());
        let is_recursive = self.mode == WatchMode::Recursive;
        let is_covered =
            |folder: &Path| is_recursive && folder.ancestors().skip(1).any(|outer| folders.contains(outer));
        self.watched = folders.iter().filter(|folder| !is_covered(folder)).cloned().collect();
        *self.folders.lock() = folders;

        let depth = if is_recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        let failures: Vec<_> = self.watched.iter().filter_map(|folder| watcher.watch(folder, depth).err()).collect();
        failures.first().map_or(Ok(()), |error| Err(error.to_string()))
    }

    /// The folders on which the system holds a watch.
    pub fn watched(&self) -> &[PathBuf] {
        &self.watched
    }
}

/// `None` for an event that cannot mean new contents.
fn change_kind(event: EventKind) -> Option<ChangeKind> {
    Some(match event {
        EventKind::Access(AccessKind::Close(AccessMode::Write)) => ChangeKind::Closed,
        EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)) => return None,
        // Only Linux reports that a file was closed, so only there can that be waited for.
        EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => ChangeKind::Writing,
        EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => ChangeKind::Replaced,
        _ => ChangeKind::Modified,
    })
}
