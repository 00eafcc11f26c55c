//! Starting the event loop.

use super::Launch;
use super::error::{AppError, cause_of};
use super::events::Handler;
use super::message::Message;
use crate::level::{Disk, FileSource, LoadError};
use crate::render::Shaders;
use winit::error::EventLoopError;
use winit::event_loop::EventLoop;

pub fn run(launch: Launch) -> Result<(), AppError> {
    // Mistakes that show at once are reported before a window flashes up.
    if let Some(path) = &launch.request.level {
        Disk.open(path).map_err(|error| LoadError::io(path, &error))?;
    }
    launch.shaders.as_deref().map(Shaders::from_folder).transpose()?;

    let event_loop = without_panic(new_event_loop)?.map_err(|error| {
        let has_display = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
        if has_display || cfg!(any(windows, target_os = "macos")) {
            AppError::Window(cause_of(&error))
        } else {
            AppError::NoDisplay
        }
    })?;
    let mut handler = Handler::new(launch, event_loop.create_proxy());
    let ran = event_loop.run_app(&mut handler);
    handler.failure.map_or(ran.map_err(|error| AppError::Window(cause_of(&error))), Err)
}

fn new_event_loop() -> Result<EventLoop<Message>, EventLoopError> {
    let mut builder = EventLoop::with_user_event();
    // The menu's Quit would end the program without the question about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    builder.build()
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
