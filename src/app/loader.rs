//! Loading levels on other threads, so that the window stays responsive, and following their files.

use super::launch::AppError;
use crate::audit::{Audit, AuditError, AuditOptions, AuditProgress, audit};
use crate::frame::Resources;
use crate::level::{Progress, Stage};
use crate::render::{Gpu, GpuError, GpuLevel, Shaders};
use crate::session::{
    Change, FileChanges, FileRole, FolderWatcher, Load, LoadQueue, Session, SessionOptions, WatchMode, files_of,
};
use crate::tree::TreeKind;
use crate::world::{LodJob, OpenRequest};
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use winit::event_loop::EventLoopProxy;

/// What other threads tell the event loop.
pub(super) enum Message {
    Loaded(Box<Result<Loaded, AppError>>),
    Changed(Change),
    /// The file dialog has closed.
    Chosen(Option<PathBuf>),
    /// A hierarchy is ready to be fetched.
    Simplified,
}

/// Runs one load at a time, and watches the files that a level came from.
pub(super) struct Loader {
    pub queue: LoadQueue,
    pub changes: FileChanges,
    /// The first level is parsed while the device is made, and waits for this before its upload.
    pub gpu: Arc<OnceLock<Gpu>>,
    /// Sending fails only if the window has closed, so no sender checks.
    pub events: EventLoopProxy<Message>,
    progress: Arc<Mutex<LoadProgress>>,
    watcher: FolderWatcher,
    shaders: Option<PathBuf>,
    working_folder: Option<PathBuf>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LoadProgress {
    pub stage: Stage,
    pub share: f32,
}

impl Loader {
    pub fn new(events: EventLoopProxy<Message>, shaders: Option<PathBuf>) -> Self {
        let window = events.clone();
        let watcher =
            FolderWatcher::new(WatchMode::NATIVE, move |change| drop(window.send_event(Message::Changed(change))));
        let (queue, changes, gpu, progress) = Default::default();
        Self { queue, changes, gpu, events, progress, watcher, shaders, working_folder: std::env::current_dir().ok() }
    }

    /// Starts the queue's running load on its own thread. `tree` is built there too, so that no frame waits for it.
    pub fn start(&mut self, options: SessionOptions, tree: TreeKind) {
        let Some(Load { request, .. }) = self.queue.running().cloned() else { return };
        self.changes.begin_load();
        self.progress = Arc::default();
        let (shared, gpu, window) = (self.progress.clone(), self.gpu.clone(), self.events.clone());
        std::thread::spawn(move || {
            let terminal = TerminalProgress::default();
            let loaded = load(request, &options, tree, &gpu, &|stage, share| {
                terminal.show(stage, share);
                *shared.lock() = LoadProgress { stage, share };
            });
            drop(terminal);
            drop(window.send_event(Message::Loaded(Box::new(loaded))));
        });
    }

    pub fn progress(&self) -> LoadProgress {
        *self.progress.lock()
    }

    /// Watches the files of the level that is up and of the one that is loading, and the shaders.
    pub fn follow(&mut self, session: Option<&Session>) -> Result<(), String> {
        // A build may have replaced the working folder, and relative paths must lead into the new one.
        let _ = self.working_folder.as_ref().map(std::env::set_current_dir);
        let loading = self.queue.running().into_iter().flat_map(|load| files_of(&load.request));
        let shaders = self.shaders.iter().flat_map(|folder| Shaders::file_names().map(|name| folder.join(name)));
        let files = session.into_iter().flat_map(Session::files).chain(loading);
        let folders = self.changes.follow(files.chain(shaders.map(|path| (path, FileRole::Shader))));
        self.watcher.watch(folders).map_err(|error| format!("files cannot be watched ({error}); F5 reloads the level"))
    }
}

/// Runs work on a pool of its own, so that the window never waits behind it for a tree. It leaves some cores free.
pub(super) fn in_background(free_cores: usize, work: impl FnOnce() + Send + 'static) {
    let threads = rayon::current_num_threads().saturating_sub(free_cores).max(1);
    match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => pool.spawn(work),
        Err(_) => rayon::spawn(work),
    }
}

/// From a file to a level on the device.
fn load(
    request: OpenRequest,
    options: &SessionOptions,
    tree: TreeKind,
    gpu: &OnceLock<Gpu>,
    progress: Progress,
) -> Result<Loaded, AppError> {
    let opened = request.open(progress)?;
    let (session, data) = Session::new(request, opened, options)?;
    // This builds the octree, if that was chosen.
    session.world.trees(tree);
    let lod_job = session.world.lod_job(&data);
    let resources = Resources::new(&session.world, data);
    let level = Upload::begin(gpu.wait(), progress, |gpu, progress| GpuLevel::upload(gpu, resources, progress));
    Ok(Loaded { session, level, lod_job })
}

pub(super) struct Loaded {
    pub session: Session,
    pub level: Upload<GpuLevel>,
    pub lod_job: LodJob,
}

/// A finished upload, or a deferred one where only the window's thread may upload, as on OpenGL.
pub(super) struct Upload<T>(Box<dyn FnOnce() -> Result<T, GpuError> + Send>);

impl<T: Send + 'static> Upload<T> {
    pub fn begin(
        gpu: &Gpu,
        progress: Progress,
        work: impl FnOnce(&Gpu, Progress) -> Result<T, GpuError> + Send + 'static,
    ) -> Self {
        if gpu.profile.uploads_in_background {
            let done = work(gpu, progress);
            return Self(Box::new(move || done));
        }
        let gpu = gpu.clone();
        Self(Box::new(move || work(&gpu, &|_, _| {})))
    }

    pub fn finish(self) -> Result<T, GpuError> {
        self.0()
    }
}

const STEPS: f32 = 1000.0;

/// A bar on standard error, if that is a terminal. It is cleared when dropped.
pub struct TerminalProgress(ProgressBar);

impl Default for TerminalProgress {
    fn default() -> Self {
        let style = ProgressStyle::with_template("{msg:18} {bar:40} {percent:>3}%").expect("the template is valid");
        Self(ProgressBar::new(STEPS as u64).with_style(style).with_finish(indicatif::ProgressFinish::AndClear))
    }
}

impl TerminalProgress {
    pub fn show(&self, stage: impl std::fmt::Display, share: f32) {
        self.0.set_message(stage.to_string());
        self.0.set_position((share * STEPS) as u64);
    }

    /// Runs an audit under this bar.
    pub fn audit(self, session: &Session, options: &AuditOptions) -> Result<Audit, AuditError> {
        let progress = AuditProgress { show: &|phase, share| self.show(phase, share), is_cancelled: &false.into() };
        audit(&session.world, &session.report.images, options, progress)
    }
}
