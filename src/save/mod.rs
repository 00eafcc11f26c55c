//! Saving scene files in their own style, without losing anything.

mod document;
mod edits;

pub use edits::{LightChange, SceneEdits, ViewChange, ViewEdit, apply, save};
