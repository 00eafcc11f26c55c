//! Starting the viewer on a page's canvas. From there on it is the desktop's, in `app`.

use crate::app::events::Handler;
use crate::app::launch::{AppError, Launch};
use crate::app::loader::Message;
use crate::app::screen::Screen;
use crate::commands::WindowArgs;
use crate::level::printable;
use crate::platform;
use crate::render::{Gpu, GpuError};
use crate::world::{CacheFolder, CacheOptions, CacheWrites};
use clap::{Args, FromArgMatches};
use std::cell::RefCell;
use std::sync::Arc;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::Window;

/// As in web/files.js.
const CACHE_FOLDER: &str = ":cache";

thread_local! {
    static EVENTS: RefCell<Option<EventLoopProxy<Message>>> = const { RefCell::new(None) };
}

/// `arguments` are the window's, as on a command line. Any error goes to the page, which may then start again.
#[wasm_bindgen]
pub async fn start(canvas: HtmlCanvasElement, arguments: Vec<String>) {
    let started = match launch(arguments) {
        Ok(launch) => run(canvas, launch).await.map_err(|error| error.for_page()),
        Err(error) => Err(first_paragraph(&error)),
    };
    started.unwrap_or_else(|message| platform::report_end(&message));
}

/// Leaves the level for another, whose files the page has been given.
#[wasm_bindgen]
pub fn open(path: String) {
    EVENTS.with_borrow(|events| events.as_ref().map(|events| events.send_event(Message::Chosen(Some(path.into())))));
}

fn launch(arguments: Vec<String>) -> Result<Launch, clap::Error> {
    let command = WindowArgs::augment_args(clap::Command::new("abtview").no_binary_name(true).disable_help_flag(true));
    let mut launch = WindowArgs::from_arg_matches(&command.try_get_matches_from(arguments)?)?.launch()?;
    // It is how a worker hands its results over.
    let folder = Some(CacheFolder { path: CACHE_FOLDER.into(), most_bytes: u64::MAX });
    launch.request.cache = CacheOptions { folder, writes: CacheWrites::Always };
    Ok(launch)
}

/// What follows that is about the command line.
fn first_paragraph(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    format!("the address is wrong: {}", printable(&Vec::from_iter(lines.map(str::trim)).join(" ")))
}

async fn run(canvas: HtmlCanvasElement, launch: Launch) -> Result<(), AppError> {
    let failed = |error: &dyn std::error::Error| AppError::Window(error.to_string());
    // A canvas keeps the first API that it is asked for, so WebGPU is tried without it.
    let has_webgpu = wgpu::util::is_browser_webgpu_supported().await;
    let backends = if has_webgpu { wgpu::Backends::BROWSER_WEBGPU } else { wgpu::Backends::GL };
    let instance = Gpu::instance(wgpu::InstanceDescriptor::new_without_display_handle(), backends);
    let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas.clone()));
    let surface = surface.map_err(|_| GpuError::NoAdapter)?;
    let gpu = Gpu::open(&instance, Some(&surface)).await?;

    let open_screen = move |event_loop: &ActiveEventLoop, _: &Launch| {
        let window = event_loop.create_window(Window::default_attributes().with_canvas(Some(canvas)));
        Screen::new(Arc::new(window.map_err(|error| failed(&error))?), instance, surface, gpu)
    };
    let event_loop = EventLoop::with_user_event().build().map_err(|error| failed(&error))?;
    let proxy = event_loop.create_proxy();
    EVENTS.set(Some(proxy.clone()));
    event_loop.spawn_app(Handler::new(launch, proxy, open_screen, |error| platform::report_end(&error.for_page())));
    Ok(())
}
