//! Building a level's hierarchy in the background, once the level has proved to need one.

use super::jobs::{Errand, Job, JobStatus, Task, Upload};
use crate::lod::Hierarchies;
use crate::render::{Gpu, GpuCopies, GpuLevel};
use crate::session::Session;
use crate::world::{LodJob, RenderData};
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// A slow level of fewer triangles than this is slow for some other reason, and simplifying it would not help.
const FEWEST_TRIANGLES: usize = 10_000;

struct BuiltHierarchy {
    hierarchies: Arc<Hierarchies>,
    meshes: Upload<GpuCopies>,
}

pub(super) struct Simplifier {
    /// `None` once the build has started.
    waiting: Option<(LodJob, Errand)>,
    job: Option<Job<BuiltHierarchy>>,
    pub hierarchies: Option<Arc<Hierarchies>>,
}

impl Simplifier {
    pub fn new(session: &Session, data: &RenderData) -> Self {
        let build = Some(session.world.lod_job(data)).filter(|build| build.triangles() >= FEWEST_TRIANGLES);
        Self { waiting: build.map(|build| (build, Errand::new(session, Task::Simplify))), job: None, hierarchies: None }
    }

    pub fn is_building(&self) -> bool {
        self.job.as_ref().is_some_and(Job::is_running)
    }

    /// Starts the build, unless it has been started. `done` is called from another thread.
    pub fn start(&mut self, gpu: &Gpu, done: impl FnOnce() + Send + 'static) {
        let Some((build, errand)) = self.waiting.take() else { return };
        let gpu = gpu.clone();
        let work = move |status: &JobStatus| {
            let simplified = build.build(&status.is_cancelled);
            if status.is_cancelled.load(Ordering::Relaxed) {
                return Err("the level has been closed".into());
            }
            let hierarchies = simplified.hierarchies.clone();
            let meshes = Upload::begin(&gpu, &|_, _| {}, move |gpu, _| GpuCopies::upload(gpu, simplified));
            Ok(BuiltHierarchy { hierarchies, meshes })
        };
        self.job = Some(Job::start(&errand, work, done));
    }

    /// Takes the hierarchy, if it is ready.
    pub fn fetch(&mut self, level: &mut GpuLevel) -> Result<(), String> {
        if let Some(BuiltHierarchy { hierarchies, meshes }) = self.job.as_mut().and_then(Job::take).transpose()? {
            level.set_copies(meshes.finish().map_err(|error| error.to_string())?);
            self.hierarchies = Some(hierarchies);
        }
        Ok(())
    }
}
