//! Naming, reordering and deleting saved views.

use super::document;
use crate::level::SavedView;
use toml_edit::DocumentMut;

#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct ViewEdit {
    /// As it was just before.
    pub view: SavedView,
    pub change: ViewChange,
}

#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub enum ViewChange {
    Rename(String),
    /// It changes places with the view before it.
    Raise,
    Delete,
}

impl ViewEdit {
    /// Returns where the view was. An edit does nothing to a list that has lost its view, or has its new name.
    pub fn apply(&self, views: &mut Vec<SavedView>) -> Option<usize> {
        // Another viewer may have taken a new view's name, and a person may have moved an old one.
        let is_there = |view: &SavedView| (view.eye, view.target) == (self.view.eye, self.view.target);
        let index = (views.iter().position(|view| *view == self.view))
            .or_else(|| views.iter().position(is_there))
            .or_else(|| views.iter().position(|view| view.name == self.view.name))?;
        match &self.change {
            ViewChange::Rename(name) if views.iter().any(|view| view.name == *name) => return None,
            ViewChange::Rename(name) => views[index].name.clone_from(name),
            ViewChange::Raise => views.swap(index.checked_sub(1)?, index),
            ViewChange::Delete => drop(views.remove(index)),
        }
        Some(index)
    }
}

/// `views` are those of `document`.
pub(super) fn write(document: &mut DocumentMut, mut views: Vec<SavedView>, edits: &[ViewEdit]) {
    // A view with no name is called after its place, which is about to change.
    for (index, view) in views.iter().enumerate().filter(|_| !edits.is_empty()) {
        if let Some(table) = document["view"][index].as_table_like_mut() {
            table.entry("name").or_insert(toml_edit::value(&view.name));
        }
    }
    for edit in edits {
        let Some(index) = edit.apply(&mut views) else { continue };
        let list = &mut document["view"];
        match &edit.change {
            ViewChange::Rename(name) => {
                list[index].as_table_like_mut().into_iter().for_each(|table| document::set(table, "name", name.into()));
            }
            ViewChange::Raise => document::swap_with_next(list, index - 1),
            ViewChange::Delete => document::remove(list, index),
        }
    }
}
