//! The window: input, HUD and panel, wired to a session, the planner and the renderer.

// The path of a frame: an event reaches the viewer, whose presenter plans and draws onto the screen.
mod events;

mod viewer;

mod presenter;

mod screen;

// Input.
mod actions;
mod gathering;
mod keys;
mod pointer;

// Work in the background.
mod auditor;
mod loader;
mod reloading;
mod simplifier;

mod launch;
mod ui;

pub use events::run;
pub use launch::Launch;
pub use loader::TerminalProgress;
