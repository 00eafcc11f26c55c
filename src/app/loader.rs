//! Loading levels on other threads, so that the window stays responsive, and following their files.

use super::jobs::{Errand, Job, JobProgress, JobStatus, Task, Upload};
use super::launch::AppError;
use super::simplifier::Simplifier;
use crate::audit::{Audit, AuditError, AuditOptions, AuditProgress, audit};
use crate::frame::Resources;
use crate::level::Progress;
use crate::platform::IS_BROWSER;
use crate::render::{Gpu, GpuLevel, Shaders};
use crate::session::{
    Change, FileChanges, FileRole, FolderWatcher, Load, LoadQueue, Session, SessionOptions, WatchMode, files_of,
};
use crate::tree::TreeKind;
use crate::world::{Filter, OpenRequest};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use winit::event_loop::EventLoopProxy;

/// What other threads tell the event loop.
pub(crate) enum Message {
    /// A load has ended, well or badly.
    Loaded,
    Changed(Change),
    /// The file dialog has closed, or a page has been given files.
    Chosen(Option<PathBuf>),
    /// A hierarchy is ready to be fetched.
    Simplified,
    DeviceLost,
}

/// Runs one load at a time, and watches the files that a level came from.
pub(super) struct Loader {
    pub queue: LoadQueue,
    pub changes: FileChanges,
    /// The first level is parsed while the device is made, and waits for this before its upload.
    pub gpu: Arc<OnceLock<Gpu>>,
    /// Sending fails only if the window has closed, so no sender checks.
    pub events: EventLoopProxy<Message>,
    job: Option<Job<Loaded>>,
    /// A browser has no files to watch.
    watcher: Option<FolderWatcher>,
    shaders: Option<PathBuf>,
    working_folder: Option<PathBuf>,
}

impl Loader {
    pub fn new(events: EventLoopProxy<Message>, shaders: Option<PathBuf>) -> Self {
        let window = events.clone();
        let report = move |change| drop(window.send_event(Message::Changed(change)));
        let watcher = (!IS_BROWSER).then(|| FolderWatcher::new(WatchMode::NATIVE, report));
        let (queue, changes, gpu, job) = Default::default();
        Self { queue, changes, gpu, events, job, watcher, shaders, working_folder: std::env::current_dir().ok() }
    }

    /// Starts the queue's running load. `tree` is built there too, so that no frame waits for it.
    pub fn start(&mut self, options: SessionOptions, tree: TreeKind) {
        let Some(Load { request, .. }) = self.queue.running().cloned() else { return };
        if !IS_BROWSER {
            self.changes.begin_load();
        }
        let errand = Errand { request: request.clone(), filter: Filter::default(), task: Task::Open };
        let (gpu, window) = (self.gpu.clone(), self.events.clone());
        let work = move |status: &JobStatus| {
            // In a browser the worker has shown the progress, and nothing can be shown while this runs.
            if IS_BROWSER {
                return load(request, &options, tree, &gpu, &|_, _| {}).map_err(|error| error.to_string());
            }
            let terminal = TerminalProgress::default();
            let progress = |stage, share| {
                terminal.show(stage, share);
                status.show(stage, share);
            };
            load(request, &options, tree, &gpu, &progress).map_err(|error| error.to_string())
        };
        self.job = Some(Job::start(&errand, work, move || drop(window.send_event(Message::Loaded))));
    }

    pub fn progress(&self) -> JobProgress {
        self.job.as_ref().map(Job::progress).unwrap_or_default()
    }

    /// What the running load has come to, once it has ended.
    pub fn take(&mut self) -> Option<Result<Loaded, String>> {
        self.job.as_mut()?.take()
    }

    /// Watches the files of the level that is up and of the one that is loading, and the shaders.
    pub fn follow(&mut self, session: Option<&Session>) -> Result<(), String> {
        // The constant also keeps the watcher out of a browser's download.
        let Some(watcher) = self.watcher.as_mut().filter(|_| !IS_BROWSER) else { return Ok(()) };
        // A build may have replaced the working folder, and relative paths must lead into the new one.
        let _ = self.working_folder.as_ref().map(std::env::set_current_dir);
        let loading = self.queue.running().into_iter().flat_map(|load| files_of(&load.request));
        let shaders = self.shaders.iter().flat_map(|folder| Shaders::file_names().map(|name| folder.join(name)));
        let files = session.into_iter().flat_map(Session::files).chain(loading);
        let folders = self.changes.follow(files.chain(shaders.map(|path| (path, FileRole::Shader))));
        watcher.watch(folders).map_err(|error| format!("files cannot be watched ({error}); F5 reloads the level"))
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
    let simplifier = Simplifier::new(&session, &data);
    let resources = Resources::new(&session.world, data);
    let level = Upload::begin(gpu.wait(), progress, |gpu, progress| GpuLevel::upload(gpu, resources, progress));
    Ok(Loaded { session, level, simplifier })
}

pub(super) struct Loaded {
    pub session: Session,
    pub level: Upload<GpuLevel>,
    pub simplifier: Simplifier,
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
