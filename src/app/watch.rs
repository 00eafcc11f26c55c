//! The system's notices of changed files.

use super::message::Message;
use crate::session::{Change, ChangeKind};
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecursiveMode, Watcher};
use std::collections::HashSet;
use std::path::PathBuf;
use winit::event_loop::EventLoopProxy;

pub(super) struct FolderWatcher {
    watcher: notify::Result<notify::RecommendedWatcher>,
    folders: HashSet<PathBuf>,
    working_folder: Option<PathBuf>,
}

impl FolderWatcher {
    pub fn new(window: EventLoopProxy<Message>) -> Self {
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let Ok(event) = event else { return };
            let kind = match event.kind {
                EventKind::Access(AccessKind::Close(AccessMode::Write)) => ChangeKind::Closed,
                EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)) => return,
                // Only where closing is reported can it be waited for.
                EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => ChangeKind::Writing,
                EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                    ChangeKind::Replaced
                }
                _ => ChangeKind::Modified,
            };
            for path in event.paths {
                let _ = window.send_event(Message::Changed(Change { path, kind }));
            }
        });
        Self { watcher, folders: HashSet::new(), working_folder: std::env::current_dir().ok() }
    }

    /// Makes relative paths lead into the folder that now has the working folder's name.
    pub fn reenter_working_folder(&self) {
        // While there is none, the old one serves as well as any.
        let _ = self.working_folder.as_ref().map(std::env::set_current_dir);
    }

    /// Watches these folders and no others. Each watch is made anew, since its folder may have been replaced.
    /// One that fails does not stop the rest, and a folder that may not be read is no error.
    pub fn watch(&mut self, folders: HashSet<PathBuf>) -> Result<(), String> {
        let watcher = self.watcher.as_mut().map_err(|error| error.to_string())?;
        for folder in std::mem::replace(&mut self.folders, folders) {
            let _ = watcher.unwatch(&folder);
        }
        let readable = self.folders.iter().filter(|folder| folder.read_dir().is_ok());
        let failures: Vec<_> =
            readable.filter_map(|folder| watcher.watch(folder, RecursiveMode::NonRecursive).err()).collect();
        failures.first().map_or(Ok(()), |error| Err(error.to_string()))
    }
}
