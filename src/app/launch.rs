//! What the command line asks of the window, and why the window may be unable to go on.

use crate::frame::Settings;
use crate::level::LoadError;
use crate::render::{GpuError, ShaderError};
use crate::session::{SessionOptions, StartError};
use crate::world::OpenRequest;
use glam::UVec2;
use std::path::PathBuf;

pub struct Launch {
    pub request: OpenRequest,
    pub settings: Settings,
    /// Whether `--quality` was given. If not, the device's profile chooses.
    pub is_quality_chosen: bool,
    pub session: SessionOptions,
    pub size: UVec2,
    /// Whether `--size` was given. If not, `size` is in points, and shrinks to fit the monitor.
    pub is_size_chosen: bool,
    pub shaders: Option<PathBuf>,
    pub hud: bool,
    pub json: bool,
}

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
    /// What a job in the background has said.
    #[error("{0}")]
    Job(String),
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
