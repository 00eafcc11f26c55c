//! Loading a level on another thread, so that the window stays responsive.

use super::TerminalProgress;
use super::error::AppError;
use crate::frame::Resources;
use crate::level::{Progress, Stage};
use crate::render::{Gpu, GpuError, GpuLevel};
use crate::session::{Session, SessionOptions};
use crate::tree::TreeKind;
use crate::world::{LodJob, OpenRequest};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(super) struct LoadJob {
    pub request: OpenRequest,
    pub options: SessionOptions,
    /// Built here, it does not hold up the first frame.
    pub tree: TreeKind,
    /// The first level is parsed while its device is made.
    pub gpu: Arc<OnceLock<Gpu>>,
}

pub(super) struct Loaded {
    pub session: Session,
    pub level: Upload<GpuLevel>,
    pub lod_job: LodJob,
}

/// Something on the device, or else the work that will put it there on the window's thread.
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

#[derive(Clone, Copy, Default)]
pub(super) struct Status {
    pub stage: Stage,
    pub share: f32,
}

/// How far the latest load has come.
#[derive(Clone, Default)]
pub(super) struct LoadProgress(Arc<Mutex<Status>>);

impl LoadProgress {
    pub fn status(&self) -> Status {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl LoadJob {
    pub fn spawn(self, done: impl FnOnce(Result<Loaded, AppError>) + Send + 'static) -> LoadProgress {
        let progress = LoadProgress::default();
        let status = progress.0.clone();
        std::thread::spawn(move || {
            let terminal = TerminalProgress::default();
            let loaded = self.run(&|stage, share| {
                terminal.show(stage, share);
                *status.lock().unwrap_or_else(PoisonError::into_inner) = Status { stage, share };
            });
            drop(terminal);
            done(loaded);
        });
        progress
    }

    fn run(self, progress: Progress) -> Result<Loaded, AppError> {
        let opened = self.request.open(progress)?;
        let (session, data) = Session::new(self.request, opened, &self.options)?;
        session.world.mesh(self.tree);
        let lod_job = session.world.lod_job(&data);
        let resources = Resources::new(&session.world, data);
        let level =
            Upload::begin(self.gpu.wait(), progress, |gpu, progress| GpuLevel::upload(gpu, resources, progress));
        Ok(Loaded { session, level, lod_job })
    }
}
