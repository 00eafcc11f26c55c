//! What a person does in a level, with no window: flying, picking, hiding, editing and reloading.

mod actions;
mod budget;
mod document;
mod pilot;
mod reload;
mod state;
mod tour;
mod watch;

pub use actions::{Aim, SessionAction, SettingsAction};
pub use budget::{BudgetLine, ViewMeasurement};
pub use document::SceneDocument;
pub use pilot::{HeldKeys, Movement, Pilot, Walker};
pub use reload::{Load, LoadQueue, LoadReason, files_of, regression};
pub use state::{HiddenGroups, Session, SessionOptions, Start, StartError};
pub use tour::{Tour, routed_tour};
pub use watch::{Change, ChangeKind, FileChanges, FileRole, FolderWatcher, WatchMode};
