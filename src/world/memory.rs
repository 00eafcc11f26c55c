//! Ending with a clear error when memory runs out, and giving back what is no longer used.
//!
//! The largest allocations are asked about beforehand, and give an ordinary error. Any other may be the one that fails,
//! in any library, and Rust would then abort with no word of the level.

use crate::level::limits::has_room;
use crate::platform;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Mutex;

/// The level that was last opened, as a prefix for the message.
static LEVEL: Mutex<String> = Mutex::new(String::new());

/// The system's allocator, except that a failure prints an error and exits with 1.
pub struct ExitWhenFull;

impl ExitWhenFull {
    /// Gives the same error for a panic while memory is full, as when a thread finds no room for its stack.
    pub fn catch_panics() {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| if has_room(64 << 20) { usual(panic) } else { exit() }));
    }
}

pub(super) fn name_level(name: &str) {
    let prefix = format!("{name}: ");
    // Nothing is allocated under the lock, which a failure takes too.
    if let Ok(mut level) = LEVEL.lock() {
        *level = prefix;
    }
}

/// glibc keeps small freed blocks, which after reading and simplifying a large level are hundreds of megabytes.
pub(super) fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is glibc's signature, and the function takes no pointers.
        unsafe extern "C" {
            safe fn malloc_trim(padding: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

#[inline]
fn or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() { exit() } else { block }
}

/// Allocates nothing. The lock is never released, so that one message is printed however many threads fail.
#[cold]
fn exit() -> ! {
    let level = LEVEL.lock();
    let level = level.as_deref().map_or("", |level| level);
    let advice =
        if platform::IS_BROWSER { "the desktop's viewer may use more" } else { "free some, or raise the limit" };
    platform::exit_with(format_args!("{level}there is not enough memory; {advice}"))
}

// SAFETY: every call goes to the system's allocator unchanged, and none unwinds.
unsafe impl GlobalAlloc for ExitWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract, and the block came from the system's allocator.
        or_exit(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract, and the block came from the system's allocator.
        unsafe { System.dealloc(block, layout) }
    }
}
