//! Building a level's hierarchy in the background, once the level has proved to need one.

use super::loader::{Upload, in_background};
use crate::lod::Hierarchies;
use crate::render::{Gpu, GpuError, GpuLevel, SimplifiedMeshes};
use crate::world::LodJob;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};

/// A slow level of fewer triangles than this is slow for some other reason, and simplifying it would not help.
const FEWEST_TRIANGLES: usize = 10_000;

struct BuiltHierarchy {
    hierarchies: Arc<Hierarchies>,
    meshes: Upload<SimplifiedMeshes>,
}

pub(super) struct Simplifier {
    /// `None` once the build has started.
    job: Option<LodJob>,
    built: Option<Receiver<BuiltHierarchy>>,
    pub hierarchies: Option<Arc<Hierarchies>>,
    is_cancelled: Arc<AtomicBool>,
}

impl Simplifier {
    pub fn new(job: LodJob) -> Self {
        let job = Some(job).filter(|job| job.triangles() >= FEWEST_TRIANGLES);
        Self { job, built: None, hierarchies: None, is_cancelled: Arc::default() }
    }

    pub fn is_building(&self) -> bool {
        self.built.is_some()
    }

    /// Starts the build, unless it has been started. `done` is called from another thread.
    pub fn start(&mut self, gpu: &Gpu, done: impl FnOnce() + Send + 'static) {
        let Some(job) = self.job.take() else { return };
        let ((sender, receiver), gpu, is_cancelled) = (channel(), gpu.clone(), self.is_cancelled.clone());
        self.built = Some(receiver);
        in_background(0, move || {
            let simplified = job.build(&is_cancelled);
            if !is_cancelled.load(Ordering::Relaxed) {
                let hierarchies = simplified.hierarchies.clone();
                let meshes = Upload::begin(&gpu, &|_, _| {}, move |gpu, _| SimplifiedMeshes::upload(gpu, simplified));
                // Sending fails only if the level has been closed.
                let _ = sender.send(BuiltHierarchy { hierarchies, meshes });
                done();
            }
        });
    }

    /// Takes the hierarchy, if it is ready.
    pub fn fetch(&mut self, level: &mut GpuLevel) -> Result<(), GpuError> {
        if let Some(BuiltHierarchy { hierarchies, meshes }) =
            self.built.as_ref().and_then(|built| built.try_recv().ok())
        {
            self.built = None;
            level.set_simplified(meshes.finish()?);
            self.hierarchies = Some(hierarchies);
        }
        Ok(())
    }
}

impl Drop for Simplifier {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}
