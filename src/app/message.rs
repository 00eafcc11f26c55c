use super::error::AppError;
use super::loader::Loaded;
use crate::session::Change;

/// What other threads tell the event loop.
pub(super) enum Message {
    Loaded(Box<Result<Loaded, AppError>>),
    Changed(Change),
    /// The file dialog has closed.
    Chosen(Option<std::path::PathBuf>),
    /// A hierarchy is ready to be fetched.
    Simplified,
}
