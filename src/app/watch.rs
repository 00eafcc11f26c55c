//! The system's notices of changed files.

use super::message::Message;
use crate::session::Change;
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecursiveMode, Watcher};
use std::collections::HashSet;
use std::path::PathBuf;
use winit::event_loop::EventLoopProxy;

pub(super) struct FolderWatcher {
    watcher: notify::Result<notify::RecommendedWatcher>,
    folders: HashSet<PathBuf>,
}

impl FolderWatcher {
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
        Self { watcher, folders: HashSet::new() }
    }

    /// Watches these folders and no others.
    pub fn watch(&mut self, folders: HashSet<PathBuf>) -> Result<(), String> {
        let watcher = self.watcher.as_mut().map_err(|error| error.to_string())?;
        for folder in std::mem::replace(&mut self.folders, folders).difference(&self.folders) {
            let _ = watcher.unwatch(folder);
        }
        self.folders
            .iter()
            .try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))
            .map_err(|error| error.to_string())
    }
}
