//! Which of a level's files have changed, and when they have stopped changing.

use crate::level::may_stand_for;
use crate::world::OpenRequest;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

/// An exporter writes several files, one after another.
const QUIET: Duration = Duration::from_millis(300);
/// How long a file that is still open for writing is waited for.
const LONGEST_WRITE: Duration = Duration::from_secs(5);
/// So many of the folders that a file is in are followed too, since one may be swapped for another.
const FOLDERS_ABOVE: usize = 3;

/// What a file is to the viewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Level,
    Scene,
    Shader,
}

/// The files of a level that are known before it is loaded.
pub fn files_of(request: &OpenRequest) -> impl Iterator<Item = (PathBuf, Role)> + use<> {
    let level = request.level.clone().map(|path| (path, Role::Level));
    level.into_iter().chain(request.scene_path().map(|path| (path, Role::Scene)))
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
}

/// A path that is followed.
#[derive(Default)]
struct Followed {
    roles: HashSet<Role>,
    is_folder: bool,
    /// `None` while there is nothing at the path.
    modified: Option<SystemTime>,
}

/// A path that has changed.
struct Pending {
    roles: HashSet<Role>,
    settles_at: Instant,
}

#[derive(Default)]
pub struct FileChanges {
    followed: HashMap<PathBuf, Followed>,
    pending: HashMap<PathBuf, Pending>,
    /// While a level loads, the changes to other files, which may turn out to be its own.
    strays: Option<HashSet<PathBuf>>,
    /// The files of a load that failed or was held back, which leaves the disk ahead of the level that is up.
    unshown: Option<Vec<(PathBuf, Role)>>,
}

impl FileChanges {
    /// Follows these files and no others. Returns the folders to watch, since editors save by renaming.
    pub fn follow(&mut self, files: impl Iterator<Item = (PathBuf, Role)>) -> HashSet<PathBuf> {
        self.followed.clear();
        let mut seen = HashSet::new();
        for (file, role) in files.chain(self.unshown.iter().flatten().cloned()) {
            let Ok(file) = std::path::absolute(file) else { continue };
            // Where folders are missing, the first of them is what will appear.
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
        self.strays.get_or_insert_default();
    }

    /// `unshown` has the files of a load whose level is not the one that is up. They stay followed.
    pub fn end_load(&mut self, unshown: Option<Vec<(PathBuf, Role)>>) {
        self.unshown = unshown;
    }

    /// Once the files of a finished load are followed, notes what happened to them while it ran.
    pub fn catch_up(&mut self, now: Instant) {
        for path in self.strays.take().unwrap_or_default() {
            self.note(Change { path, kind: ChangeKind::Replaced }, now);
        }
    }

    pub fn note(&mut self, Change { path, kind }: Change, now: Instant) {
        let settles_at = now + if kind == ChangeKind::Writing { LONGEST_WRITE } else { QUIET };
        if let Some(pending) = self.pending.get_mut(&path) {
            pending.settles_at = settles_at;
        } else if let Some(roles) = self.roles_affected(&path, kind) {
            self.pending.insert(path, Pending { roles, settles_at });
        } else if let Some(strays) = &mut self.strays
            && matches!(kind, ChangeKind::Replaced | ChangeKind::Writing)
        {
            strays.insert(path);
        }
    }

    fn roles_affected(&self, path: &Path, kind: ChangeKind) -> Option<HashSet<Role>> {
        let followed = self.followed.get(path).or_else(|| self.awaited_as(path, kind))?;
        let has_changed = match kind {
            ChangeKind::Replaced => true,
            ChangeKind::Writing => !followed.is_folder,
            ChangeKind::Closed => false,
            ChangeKind::Modified => {
                !followed.is_folder && path.metadata().and_then(|file| file.modified()).ok() != followed.modified
            }
        };
        has_changed.then(|| followed.roles.clone())
    }

    /// The missing file that loading would take a new one for, although it is spelt otherwise.
    fn awaited_as(&self, path: &Path, kind: ChangeKind) -> Option<&Followed> {
        let arrived = path.file_name().filter(|_| kind == ChangeKind::Replaced)?;
        let mut missing = self.followed.iter().filter(|(_, followed)| followed.modified.is_none());
        let stands_for = |wanted: &Path| {
            wanted.parent() == path.parent() && wanted.file_name().is_some_and(|name| may_stand_for(name, arrived))
        };
        missing.find_map(|(wanted, followed)| stands_for(wanted).then_some(followed))
    }

    pub fn is_changing(&self, role: Role) -> bool {
        self.pending.values().any(|pending| pending.roles.contains(&role))
    }

    /// When every changed file will count as finished.
    pub fn deadline(&self) -> Option<Instant> {
        self.pending.values().map(|pending| pending.settles_at).max()
    }

    /// What has changed, once the deadline has passed. Mending a scene file also brings the level that it held up.
    pub fn take_settled(&mut self, now: Instant) -> HashSet<Role> {
        if self.deadline().is_none_or(|deadline| deadline > now) {
            return HashSet::new();
        }
        let mut roles: HashSet<Role> = self.pending.drain().flat_map(|(_, pending)| pending.roles).collect();
        if self.unshown.is_some() && roles.contains(&Role::Scene) {
            roles.insert(Role::Level);
        }
        roles
    }
}

/// The path by which events will name a file, which need not exist yet.
fn in_real_folder(path: &Path) -> Option<PathBuf> {
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
