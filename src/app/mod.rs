//! The window: input, HUD and panel round the one frame function.

mod edits;
mod events;
mod gui;
mod hud;
mod input;
mod keys;
mod loader;
mod notices;
mod panel;
mod pilot;
mod pointer;
mod progress;
mod screen;
mod session;
mod viewer;
mod watch;

pub use progress::TerminalProgress;

use crate::level::{Disk, FileSource, LoadError};
use crate::render::{GpuError, ShaderError, Shaders};
use crate::world::{Request, Settings, Start, UnknownView};
use glam::UVec2;
use std::path::PathBuf;
use winit::event_loop::EventLoop;

/// What the command line asks of the window.
pub struct Launch {
    pub request: Request,
    pub settings: Settings,
    /// Otherwise a software adapter takes `low`.
    pub is_quality_chosen: bool,
    pub start: Start,
    pub size: UVec2,
    pub time: f64,
    pub smoothing: f32,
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
    #[error(transparent)]
    Shader(#[from] ShaderError),
    #[error(transparent)]
    View(#[from] UnknownView),
}

/// What other threads tell the event loop.
enum Message {
    Loaded(Box<Result<loader::Loaded, AppError>>),
    Changed(watch::Change),
}

pub fn run(launch: Launch) -> Result<(), AppError> {
    // Mistakes that show at once are reported before a window flashes up.
    if let Some(path) = &launch.request.level {
        Disk.open(path).map_err(|error| LoadError::io(path, &error))?;
    }
    launch.shaders.as_deref().map(Shaders::from_folder).transpose()?;

    let event_loop = without_panic(|| EventLoop::with_user_event().build())?.map_err(|error| {
        let has_display = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
        if has_display || cfg!(any(windows, target_os = "macos")) {
            AppError::Window(cause_of(&error))
        } else {
            AppError::NoDisplay
        }
    })?;
    let mut handler = events::Handler::new(launch, event_loop.create_proxy());
    let ran = event_loop.run_app(&mut handler);
    handler.failure.map_or(ran.map_err(|error| AppError::Window(cause_of(&error))), Err)
}

/// winit's errors start with a place in its source, which means nothing to a user.
fn cause_of(error: &dyn std::error::Error) -> String {
    let text = error.to_string();
    text.strip_prefix("os error at ").and_then(|rest| rest.split_once(": ")).map_or(&*text, |(_, cause)| cause).into()
}

/// winit panics where a system library is missing.
fn without_panic<T>(start: impl FnOnce() -> T + std::panic::UnwindSafe) -> Result<T, AppError> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let result = std::panic::catch_unwind(start);
    std::panic::set_hook(hook);
    result.map_err(|panic| {
        AppError::Window(panic.downcast_ref::<String>().map_or("a system library is missing", String::as_str).into())
    })
}
