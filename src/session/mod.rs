//! What a person does in a level, with no window: flying, picking, hiding, editing and reloading.

mod actions;
mod budget;
mod command;
mod document;
mod editing;
mod idea_stops;
mod ideas;
mod outliner;
mod pilot;
mod reload;
mod state;
mod tour;
mod undo;
mod watch;

pub use actions::{Aim, SessionAction, SettingsAction};
pub use budget::{BudgetLine, ViewMeasurement};
pub use command::ViewOption;
pub use document::SceneDocument;
pub use ideas::{Caption, IdeaTour, Stop};
pub use outliner::{Outliner, OutlinerRow};
pub use pilot::{HeldKeys, Movement, Pilot, Walker};
pub use reload::{Load, LoadQueue, LoadReason, files_of, regression};
pub use state::{Session, SessionOptions, Start, StartError};
pub use tour::{Tour, routed_tour};
pub use watch::{Change, ChangeKind, FileChanges, FileRole, FolderWatcher, WatchMode};
