//! What differs between a desktop and a browser: the clock, threads, files, and what the window asks of the system.
//!
//! `disk` and `desktop` together offer the same names as `browser`, so the rest of the crate needs no `cfg`. Where it
//! leaves out what a browser cannot do, it asks [`IS_BROWSER`].

#[cfg(all(target_family = "wasm", feature = "viewer"))]
mod browser;
#[cfg(all(not(target_family = "wasm"), feature = "viewer"))]
mod desktop;
#[cfg(not(all(target_family = "wasm", feature = "viewer")))]
mod disk;
#[cfg(feature = "viewer")]
mod replace;

#[cfg(all(target_family = "wasm", feature = "viewer"))]
pub use browser::*;
#[cfg(all(not(target_family = "wasm"), feature = "viewer"))]
pub use desktop::*;
#[cfg(not(all(target_family = "wasm", feature = "viewer")))]
pub use disk::*;
#[cfg(feature = "viewer")]
pub use replace::{flush_to_disk, real_path, replace_file, retry_while_busy};

#[cfg(not(target_family = "wasm"))]
pub use std::time::Instant;
#[cfg(target_family = "wasm")]
pub use web_time::Instant;

/// A page or a worker has one thread, and a page can wait for nothing: not for other work, a file or its device.
pub const IS_BROWSER: bool = cfg!(target_family = "wasm");

/// Work on a thread of its own. Where there are no threads, it is done when its result is asked for.
pub enum Thread<T> {
    Running(std::thread::JoinHandle<T>),
    Deferred(Box<dyn FnOnce() -> T>),
}

impl<T: Send + 'static> Thread<T> {
    pub fn spawn(work: impl FnOnce() -> T + Send + 'static) -> Self {
        if IS_BROWSER { Self::Deferred(Box::new(work)) } else { Self::Running(std::thread::spawn(work)) }
    }

    pub fn join(self) -> T {
        match self {
            Self::Running(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Self::Deferred(work) => work(),
        }
    }
}
