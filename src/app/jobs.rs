//! Slow work in the background: opening a level, simplifying it, gathering its light and auditing it.

use crate::audit::AuditOptions;
use crate::bounce::BounceRequest;
use crate::level::Progress;
use crate::platform::Worker;
use crate::render::{Gpu, GpuError};
use crate::session::Session;
use crate::world::{Filter, OpenRequest, World};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

/// Work that is running or has run. Dropping it cancels it.
pub(super) struct Job<T> {
    shared: Arc<SharedWithWorker<T>>,
    /// Until the outcome has been taken.
    worker: Option<Worker>,
}

struct SharedWithWorker<T> {
    status: JobStatus,
    outcome: Mutex<Option<Result<T, String>>>,
}

/// A job that answers a request about a world, and is out of date once either changes.
pub(super) struct Inquiry<R, T> {
    world: Weak<World>,
    request: R,
    pub job: Job<T>,
}

impl<R: Clone + PartialEq + Send + 'static, T: Send + 'static> Inquiry<R, T> {
    pub fn start(
        session: &Session,
        request: R,
        task: fn(R) -> Task,
        answer: impl FnOnce(&Arc<World>, &R, &JobStatus) -> Result<T, String> + Send + 'static,
    ) -> Self {
        let (errand, world, asked) =
            (Errand::new(session, task(request.clone())), session.world.clone(), request.clone());
        let job = Job::start(&errand, move |status| answer(&world, &asked, status), || {});
        Self { world: Arc::downgrade(&session.world), request, job }
    }

    pub fn is_for(&self, session: &Session, request: &R) -> bool {
        self.world.as_ptr() == Arc::as_ptr(&session.world) && self.request == *request
    }
}

/// What a job shares with the window while it runs.
#[derive(Default)]
pub(super) struct JobStatus {
    progress: Mutex<JobProgress>,
    pub is_cancelled: AtomicBool,
}

#[derive(Clone, Default)]
pub(super) struct JobProgress {
    pub step: String,
    pub share: f32,
}

/// A job, as a browser's worker is told of it: with all that it takes to open the same level and do the same work.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Errand {
    pub request: OpenRequest,
    /// What is hidden.
    pub filter: Filter,
    pub task: Task,
}

/// `web::worker` must do each just as its job does. Otherwise the page misses the cache, and stalls on the work itself.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) enum Task {
    Open,
    Simplify,
    Gather(BounceRequest),
    Audit(AuditOptions),
}

impl Errand {
    pub(super) fn new(session: &Session, task: Task) -> Self {
        Self { request: session.request.clone(), filter: session.applied.clone(), task }
    }
}

impl<T: Send + 'static> Job<T> {
    /// `done` is called from any thread, once there is an outcome to take.
    pub fn start(
        errand: &Errand,
        work: impl FnOnce(&JobStatus) -> Result<T, String> + Send + 'static,
        done: impl FnOnce() + Send + 'static,
    ) -> Self {
        let shared = Arc::new(SharedWithWorker { status: JobStatus::default(), outcome: Mutex::new(None) });
        let (of_worker, of_work) = (shared.clone(), shared.clone());
        // `None` shares rayon's own pool, and `Some` gets a new one that leaves so many cores idle.
        let free_cores = match errand.task {
            Task::Open => None,
            Task::Simplify | Task::Audit(_) => Some(0),
            // Light takes long, and the flight goes on meanwhile.
            Task::Gather(_) => Some(1),
        };
        let opens = errand.request.level.as_deref().filter(|_| matches!(errand.task, Task::Open));
        let run = move |prepared: Result<(), String>| {
            let finished = prepared.and_then(|()| work(&of_work.status));
            *of_work.outcome.lock() = Some(finished);
            done();
        };
        let show = move |step, share| of_worker.status.show(step, share);
        Self { shared, worker: Some(Worker::start(errand, opens, show, free_cores, run)) }
    }

    pub fn is_running(&self) -> bool {
        self.worker.is_some()
    }

    pub fn progress(&self) -> JobProgress {
        self.shared.status.progress.lock().clone()
    }

    /// The outcome, once.
    pub fn take(&mut self) -> Option<Result<T, String>> {
        self.shared.outcome.lock().take().inspect(|_| self.worker = None)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.shared.status.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl JobStatus {
    pub fn show(&self, step: impl ToString, share: f32) {
        *self.progress.lock() = JobProgress { step: step.to_string(), share };
    }
}

/// A finished upload, or a deferred one where only the window's thread may upload, as on OpenGL.
pub(super) struct Upload<T>(Box<dyn FnOnce() -> Result<T, GpuError> + Send>);

impl<T: Send + 'static> Upload<T> {
    pub fn begin(
        gpu: &Gpu,
        progress: Progress,
        work: impl FnOnce(&Gpu, Progress) -> Result<T, GpuError> + Send + 'static,
    ) -> Self {
        if gpu.profile.has_threads {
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
