//! What a key or the panel asks for.

use crate::session::{SessionAction, SettingsAction};
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Settings(SettingsAction),
    Session(SessionAction),
    SaveView,
    SaveScene,
    Reload,
    /// Load the level again, so that a chosen transparency shows.
    ApplyTransparency,
    CaptureMouse,
    /// Opens the system's file dialog.
    ChooseLevel,
    Hud,
    Help,
    Panel,
    Screenshot,
    Escape,
    Leave(Exit),
}

/// A way to leave the level, which unsaved edits make the viewer ask about.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Exit {
    Quit,
    Open(PathBuf),
}
