//! Writing a person's files without losing anything: scene files in their own style, and any file in one step.

mod document;
mod edits;
mod lock;
mod replace;
mod view_edits;

pub use edits::*;
pub(crate) use replace::replace_file;
pub use view_edits::*;
