//! What a person is doing in a level, with no window: flying, picking, hiding, editing and reloading.

mod action;
mod budget;
mod changes;
mod document;
mod hidden;
mod input;
mod pilot;
mod pointing;
mod reload;
mod route;
mod start;
mod state;
mod tour;
mod views;
mod walk;

pub use action::{SessionAction, SettingsAction};
pub use budget::Reading;
pub use changes::{Change, ChangeKind, FileChanges, Role, files_of};
pub use document::SceneDocument;
pub use hidden::HiddenGroups;
pub use input::{HeldKeys, Movement};
pub use pilot::Pilot;
pub use pointing::Aim;
pub use reload::{Load, LoadQueue, LoadReason, regression};
pub use route::routed_tour;
pub use start::{Start, StartError, UnknownView};
pub use state::{Session, SessionOptions};
pub use tour::*;
pub use walk::Walker;
