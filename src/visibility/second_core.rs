//! One sleeping thread that helps any culler.
//!
//! Rayon would allocate in every frame, and its threads may be busy for seconds with a build.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};

pub(super) struct Helper {
    state: Mutex<HelperState>,
    changed: Condvar,
}

enum HelperState {
    Idle,
    Offered(&'static (dyn Fn() + Sync)),
    Working,
    /// With its panic, if it had one.
    Done(Result<(), Box<dyn Any + Send>>),
}

/// Starts the thread on first use. There is none on a machine with one core.
pub(super) fn helper() -> Option<&'static Helper> {
    static HELPER: Helper = Helper { state: Mutex::new(HelperState::Idle), changed: Condvar::new() };
    static IS_RUNNING: LazyLock<bool> = LazyLock::new(|| {
        std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
            && std::thread::Builder::new().name("abtview culling".into()).spawn(|| HELPER.serve()).is_ok()
    });
    IS_RUNNING.then_some(&HELPER)
}

impl Helper {
    /// Runs `work` on this thread, and on the helper too if it is free and wakes in time.
    pub fn share(&self, work: &(dyn Fn() + Sync)) {
        let mut state = self.lock();
        if !matches!(*state, HelperState::Idle) {
            drop(state);
            return work();
        }
        // SAFETY: only the lifetime changes. Before this function returns or unwinds, the offer is taken back or the
        // helper has finished with it, since both threads catch their panics.
        *state = HelperState::Offered(unsafe {
            std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(work)
        });
        drop(state);
        self.changed.notify_all();

        let own = catch_unwind(AssertUnwindSafe(work));
        let ended =
            std::mem::replace(&mut *self.wait_while(|state| matches!(state, HelperState::Working)), HelperState::Idle);
        if let (Err(panic), _) | (_, HelperState::Done(Err(panic))) = (own, ended) {
            resume_unwind(panic);
        }
    }

    fn serve(&self) {
        loop {
            let mut state = self.wait_while(|state| !matches!(state, HelperState::Offered(_)));
            if let HelperState::Offered(work) = std::mem::replace(&mut *state, HelperState::Working) {
                drop(state);
                let outcome = catch_unwind(AssertUnwindSafe(work));
                *self.lock() = HelperState::Done(outcome);
                self.changed.notify_all();
            }
        }
    }

    fn wait_while(&self, is_waiting: impl FnMut(&mut HelperState) -> bool) -> MutexGuard<'_, HelperState> {
        self.changed.wait_while(self.lock(), is_waiting).unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> MutexGuard<'_, HelperState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
