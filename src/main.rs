//! The `abtview` command.

use abtview::internals::ExitWhenFull;

#[global_allocator]
static ALLOCATOR: ExitWhenFull = ExitWhenFull;

fn main() -> std::process::ExitCode {
    // With no desktop session, Mesa's layer for choosing between GPUs prints errors that mean nothing here.
    if cfg!(unix) && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started, so none can be reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    tune_allocator();
    ExitWhenFull::catch_panics();
    abtview::internals::run()
}

/// glibc learns to keep ever larger freed blocks, so decoded images would stay resident after their upload. With
/// that off, it would return the small blocks that a software adapter frees in every frame, and fault them in again.
fn tune_allocator() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::c_int;
        const M_TRIM_THRESHOLD: c_int = -1;
        const M_MMAP_THRESHOLD: c_int = -3;
        // SAFETY: this is glibc's signature, and the function takes no pointers.
        unsafe extern "C" {
            safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        }
        mallopt(M_MMAP_THRESHOLD, 3 << 20);
        mallopt(M_TRIM_THRESHOLD, 40 << 20);
    }
}
