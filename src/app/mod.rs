//! The window: input, HUD and panel, wired to a session, the planner and the renderer.

// The path of a frame: an event reaches the viewer, whose presenter plans and draws onto the screen.
pub(crate) mod events;

mod viewer;

mod presenter;

pub(crate) mod screen;

// Input.
mod actions;
mod keys;
mod pointer;
mod touch;

// Work in the background.
mod auditor;
mod gathering;
pub(crate) mod jobs;
pub(crate) mod loader;
mod reloading;
mod simplifier;

pub(crate) mod launch;
mod page;
mod ui;

pub use events::run;
pub use launch::Launch;
pub use loader::TerminalProgress;
