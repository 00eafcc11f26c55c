//! Hiding things, showing them alone, and undoing edits.

use super::budget::ViewMeter;
use super::document::SceneDocument;
use super::state::Session;
use super::undo::UndoState;
use crate::world::{Filter, NameKind};

impl Session {
    /// It is an edit, which the next save writes to the scene file.
    pub fn hide(&mut self, name: String) {
        self.document.hide(name);
        self.apply_filter();
    }

    pub fn show_alone(&mut self, names: Vec<String>) {
        self.filter.only = names;
        self.apply_filter();
    }

    /// The names that stand for just the materials of a group.
    pub fn names_of_group(&self, group: usize) -> Vec<String> {
        let members = self.world.groups[group].members.iter();
        members
            .map(|&member| self.whole.shortest_name(NameKind::Material, &self.world.materials[member].name))
            .collect()
    }

    /// Takes back these very names. What a pattern hides stays hidden.
    pub fn unhide(&mut self, names: &[String]) {
        self.document.unhide(names);
        self.filter.hide.retain(|name| !names.contains(name));
        if !self.filter.only.is_empty() {
            self.filter.only.extend_from_slice(names);
        }
        self.apply_filter();
    }

    /// What the scene file hides, such as collision shapes, shows only when nothing else is left to show.
    pub fn show_all(&mut self) {
        let mut names = Vec::from_iter(self.document.newly_hidden().cloned());
        if std::mem::take(&mut self.filter) == Filter::default() && names.is_empty() {
            names = self.document.hidden().into();
        }
        self.unhide(&names);
    }

    pub fn hidden_triangles(&self) -> usize {
        self.whole.triangle_count() - self.world.triangle_count()
    }

    /// Makes one step of all that was edited since the last call. The window calls it between drags and typing.
    pub fn end_edit(&mut self) {
        self.history.note(self.undo_state());
    }

    /// Returns whether there was anything to undo.
    pub fn undo(&mut self) -> bool {
        self.end_edit();
        let Some(UndoState { document, filter }) = self.history.step_back() else { return false };
        self.document.restore(&document);
        *self.ideas.as_mut().map_or(&mut self.filter, |tour| &mut tour.before.filter) = filter;
        self.apply_filter();
        self.end_edit();
        true
    }

    /// What the tour of the ideas shows alone is no edit.
    fn undo_state(&self) -> UndoState {
        let filter = self.ideas.as_ref().map_or(&self.filter, |tour| &tour.before.filter);
        UndoState { document: self.document.state(), filter: filter.clone() }
    }

    /// Takes a scene file that has just been read, and carries the unsaved edits over.
    pub(super) fn take_in(&mut self, newer: SceneDocument) {
        self.end_edit();
        self.document.update(newer);
        self.history.replace(self.undo_state());
        self.apply_filter();
    }

    pub(super) fn apply_filter(&mut self) {
        let hide = [self.document.hidden(), &self.filter.hide].concat();
        let filter = Filter { hide, only: self.filter.only.clone() };
        if std::mem::replace(&mut self.applied, filter) != self.applied {
            self.filter_again();
        }
    }

    /// Makes `world` anew, and drops or finds again all that referred to the old one.
    pub(super) fn filter_again(&mut self) {
        self.world = self.whole.filtered(&self.applied);
        self.marks.selection =
            self.marks.selection.take().and_then(|old| self.world.select_again(&old)).map(Into::into);
        (self.heat_map, self.meter) = (None, ViewMeter::default());
    }
}
