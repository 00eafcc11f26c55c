//! Loading a level on another thread, so that the window stays responsive.

use super::{AppError, Message, TerminalProgress};
use crate::level::{Progress, SceneFile, Stage};
use crate::render::{Drawable, Gpu, GpuError};
use crate::tree::TreeKind;
use crate::world::{Lighting, Opened, Request};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use winit::event_loop::EventLoopProxy;

/// Why a level is being loaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    /// The first level, or another file: the camera starts afresh.
    Open,
    /// The user asked, so the level is taken as it is.
    Reload,
    /// Its files changed, and may be only half written.
    Changed,
}

pub(super) struct Loaded {
    /// Gives the level. Where uploading had to wait for the window's thread, this does it.
    pub level: Box<dyn FnOnce() -> Result<Drawable, GpuError> + Send>,
    pub scene: SceneFile,
    pub scene_template: Option<String>,
    pub ends_mid_line: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Status {
    pub stage: Stage,
    pub share: f32,
}

/// A load in progress.
pub(super) struct Loading {
    pub request: Request,
    pub occasion: Occasion,
    status: Arc<Mutex<Status>>,
}

impl Loading {
    pub fn start(
        request: Request,
        occasion: Occasion,
        tree: TreeKind,
        gpu: Gpu,
        window: EventLoopProxy<Message>,
    ) -> Self {
        let loading = Self { request: request.clone(), occasion, status: Arc::default() };
        let status = loading.status.clone();
        std::thread::spawn(move || {
            let terminal = TerminalProgress::default();
            let loaded = load(&request, tree, gpu, &|stage, share| {
                terminal.show(stage, share);
                *status.lock().unwrap_or_else(PoisonError::into_inner) = Status { stage, share };
            });
            drop(terminal);
            // A window that has closed wants no level.
            let _ = window.send_event(Message::Loaded(Box::new(loaded)));
        });
        loading
    }

    pub fn status(&self) -> Status {
        *self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn load(request: &Request, tree: TreeKind, gpu: Gpu, progress: Progress) -> Result<Loaded, AppError> {
    let Opened { world, payload, scene, scene_template } = request.open(progress)?;
    let lighting = Lighting::new(&world, &scene);
    // Made here, they do not hold up the first frame.
    world.forest(tree);
    if world.views.is_empty() {
        world.eye_height();
    }
    // OpenGL's one context cannot be shared with a thread that is drawing.
    let level: Box<dyn FnOnce() -> _ + Send> = if gpu.adapter.get_info().backend == wgpu::Backend::Gl {
        Box::new(move || Drawable::upload(&gpu, world, lighting, payload, &|_, _| {}))
    } else {
        let level = Drawable::upload(&gpu, world, lighting, payload, progress);
        Box::new(move || level)
    };
    Ok(Loaded { level, scene, scene_template, ends_mid_line: request.level.as_deref().is_some_and(ends_mid_line) })
}

fn ends_mid_line(path: &Path) -> bool {
    let mut end = [0; 2];
    let read = std::fs::File::open(path)
        .and_then(|mut file| file.seek(SeekFrom::End(-2)).and_then(|_| file.read_exact(&mut end)));
    read.is_ok() && !end.iter().any(|byte| matches!(byte, b'\n' | b'\r'))
}
