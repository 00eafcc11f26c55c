//! The history of edits to views, lights and hiding. It keeps whole states, so what has been saved can be undone too.

use super::document::EditedState;
use crate::world::Filter;

const MAX_STEPS: usize = 100;

#[derive(Clone, PartialEq)]
pub(super) struct UndoState {
    pub document: EditedState,
    pub filter: Filter,
}

/// The states that were left, oldest first, and then the present one.
#[derive(Default)]
pub(super) struct History(Vec<UndoState>);

impl History {
    pub fn note(&mut self, now: UndoState) {
        if self.0.last() != Some(&now) {
            self.0.drain(..self.0.len().saturating_sub(MAX_STEPS));
            self.0.push(now);
        }
    }

    /// Drops the present state, and takes out the one before it.
    pub fn step_back(&mut self) -> Option<UndoState> {
        self.0.drain(self.0.len().checked_sub(2)?..).next()
    }

    /// Replaces the present state after a change that is no edit, such as taking in the scene file. If that has brought
    /// in someone else's changes, the history ends, since undoing would take those away too.
    pub fn replace(&mut self, now: UndoState) {
        if !self.0.pop().is_some_and(|before| before.document.is_like(&now.document)) {
            self.0.clear();
        }
        self.0.push(now);
    }
}
