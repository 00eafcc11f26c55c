//! Writing a person's files without losing anything: scene files in their own style, and any file in one step.

mod document;
mod edits;
mod replace;

pub use edits::{LightChange, SceneEdits, ViewChange, ViewEdit, apply, save};
pub use replace::{flush_to_disk, retry_while_busy};
pub(crate) use replace::{real_path, replace_file};
