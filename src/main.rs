//! The `abtview` command.

fn main() -> std::process::ExitCode {
    // With no desktop session, Mesa's layer for choosing between GPUs prints errors that mean nothing here.
    if cfg!(unix) && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started, so none can be reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    abtview::internals::run()
}
