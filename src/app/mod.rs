//! The window: input, HUD and panel, wired to a session, the planner and the renderer.

mod action;
mod auditor;
mod error;
mod events;
mod gui;
mod help;
mod hud;
mod keys;
mod launch;
mod loader;
mod message;
mod mouse;
mod notices;
mod panel;
mod pointer;
mod popups;
mod presenter;
mod progress;
mod run;
mod screen;
mod simplifier;
mod theme;
mod viewer;
mod watch;

pub use launch::Launch;
pub use progress::TerminalProgress;
pub use run::run;
