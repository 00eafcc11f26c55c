//! Why the window cannot go on.

use crate::level::LoadError;
use crate::render::{GpuError, ShaderError};
use crate::session::StartError;

#[derive(Debug, thiserror::Error)]
pub enum AppError {
    #[error(
        "there is no display to open a window on; run this on a desktop, or draw a picture with `abtview render -o view.png`"
    )]
    NoDisplay,
    #[error(
        "the window could not be opened or kept open ({0}); on Linux, scripts/run installs the libraries that it needs"
    )]
    Window(String),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Shader(#[from] ShaderError),
    #[error(transparent)]
    Start(#[from] StartError),
}

/// winit's errors start with a place in its source, which means nothing to a user.
pub(super) fn cause_of(error: &dyn std::error::Error) -> String {
    let text = error.to_string();
    text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": ")).map_or(&*text, |(_, cause)| cause).into()
}
