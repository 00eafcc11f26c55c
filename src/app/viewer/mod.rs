//! The open window. It owns the parts, and passes things between them.

mod actions;
mod drawing;
mod failing;
mod reloading;
mod state;

pub(super) use state::Viewer;
