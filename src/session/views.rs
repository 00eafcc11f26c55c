//! A level's saved views, and the changes to them that are not in the scene file yet.

use crate::level::SavedView;
use crate::save::{SceneEdits, ViewChange, ViewEdit};

#[derive(Default)]
pub(super) struct Views {
    /// With every change applied.
    pub shown: Vec<SavedView>,
    /// The cameras of the level's own file, while those stand in for a scene file's views.
    cameras: Vec<SavedView>,
    added: Vec<SavedView>,
    edits: Vec<ViewEdit>,
}

impl Views {
    pub fn new(in_file: Vec<SavedView>, cameras: &[SavedView]) -> Self {
        let cameras = if in_file.is_empty() { cameras.into() } else { Vec::new() };
        Self { shown: [in_file, cameras.clone()].concat(), cameras, ..Self::default() }
    }

    pub fn is_edited(&self) -> bool {
        !self.added.is_empty() || !self.edits.is_empty()
    }

    /// It is not one that an edit has freed, since the file gets new views first.
    pub fn free_name(&self) -> String {
        let taken = || self.shown.iter().chain(self.edits.iter().map(|edit| &edit.view));
        let mut names = (self.shown.len() + 1..).map(|number| format!("view-{number}"));
        names.find(|name| taken().all(|view| view.name != *name)).unwrap_or_default()
    }

    pub fn add(&mut self, views: Vec<SavedView>) {
        self.shown.extend_from_slice(&views);
        self.added.extend(views);
    }

    pub fn edit(&mut self, index: usize, change: ViewChange) -> bool {
        let edit = self.shown.get(index).map(|view| ViewEdit { view: view.clone(), change });
        let done = edit.filter(|edit| edit.apply(&mut self.shown).is_some());
        done.map(|edit| self.edits.push(edit)).is_some()
    }

    /// Makes the changes that `older` has.
    pub fn take_edits(&mut self, older: Self) {
        self.add(older.added);
        self.edits = older.edits.into_iter().filter(|edit| edit.apply(&mut self.shown).is_some()).collect();
    }

    /// The scene file's views replace the cameras, so those are saved along with the first change.
    pub fn edits(&self) -> SceneEdits {
        let cameras = if self.is_edited() { &self.cameras[..] } else { &[] };
        SceneEdits {
            new_views: [cameras, &self.added].concat(),
            view_edits: self.edits.clone(),
            ..SceneEdits::default()
        }
    }

    pub fn mark_saved(&mut self) {
        if self.is_edited() {
            *self = Self::new(std::mem::take(&mut self.shown), &[]);
        }
    }
}
