//! The window: input, HUD and panel, wired to a session, the planner and the renderer.

mod action;
mod auditor;
mod budget_rows;
mod error;
mod events;
mod gui;
mod hud;
mod keys;
mod launch;
mod loader;
mod message;
mod notices;
mod panel;
mod pointer;
mod presenter;
mod progress;
mod run;
mod screen;
mod simplifier;
mod viewer;
mod watch;

pub use launch::Launch;
pub use progress::TerminalProgress;
pub use run::run;
