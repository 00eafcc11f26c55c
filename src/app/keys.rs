//! What a key or the panel can ask for, and the table of keys. The help is made from it, so the two cannot drift.

use crate::frame::Overlay;
use crate::platform::IS_BROWSER;
use crate::session::{Movement, SessionAction, SettingsAction};
use glam::{Vec2, Vec3};
use std::path::PathBuf;
use winit::event::KeyEvent;
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Settings(SettingsAction),
    Session(SessionAction),
    /// Says why nothing happened.
    Tell(&'static str),
    SaveView,
    SaveScene,
    /// Copies the command or the address that opens this view.
    CopyCommand,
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

enum KeyCommand {
    Hold(Movement),
    Once(Action),
}

/// A row of the help, and the key that it is about. The mouse's rows have none.
pub(super) struct KeyBinding {
    pub label: &'static str,
    pub help: &'static str,
    key: Option<(KeyCode, KeyCommand)>,
    has_shift: bool,
}

pub(super) struct KeyGroup {
    pub title: &'static str,
    pub bindings: &'static [KeyBinding],
}

const fn once(label: &'static str, code: KeyCode, action: Action, help: &'static str) -> KeyBinding {
    KeyBinding { label, help, key: Some((code, KeyCommand::Once(action))), has_shift: false }
}

const fn shifted(label: &'static str, code: KeyCode, action: Action, help: &'static str) -> KeyBinding {
    KeyBinding { label, help, key: Some((code, KeyCommand::Once(action))), has_shift: true }
}

const fn hold(label: &'static str, code: KeyCode, movement: Movement, help: &'static str) -> KeyBinding {
    KeyBinding { label, help, key: Some((code, KeyCommand::Hold(movement))), has_shift: false }
}

const fn note(label: &'static str, help: &'static str) -> KeyBinding {
    KeyBinding { label, help, key: None, has_shift: false }
}

const ESCAPE_HELP: &str = if IS_BROWSER {
    "free the mouse, or close or drop whatever is open"
} else {
    "free the mouse, close or drop whatever is open, or quit"
};

#[rustfmt::skip]
pub(super) static GROUPS: [KeyGroup; 7] = {
    use {Action::*, KeyCode as K, Movement::*, SessionAction::*, SettingsAction::*};
    [
        KeyGroup { title: "The four ideas", bindings: &[
            once("Y", K::KeyY, Session(Ideas(1)), "a short tour of them, stop by stop"),
            shifted("Shift+Y", K::KeyY, Session(Ideas(-1)), "the stop before"),
            once("T", K::KeyT, Session(Tree), "the Adaptive Binary Tree of one material"),
            shifted("Shift+T", K::KeyT, Session(NextTree), "the next material's, and then all"),
            once("[", K::BracketLeft, Session(TreeDepth(-1)), "nearer its root"),
            once("]", K::BracketRight, Session(TreeDepth(1)), "nearer its leaves"),
            once("O", K::KeyO, Settings(SwitchTree), "ABT or octree"),
            once("F", K::KeyF, Session(Freeze), "freeze the culling camera"),
            shifted("Shift+F", K::KeyF, Settings(Toggle(Overlay::Corners)), "the corners of the plane test"),
            once("L", K::KeyL, Settings(Toggle(Overlay::Lights)), "the lights and their ranges"),
        ] },
        KeyGroup { title: "Move", bindings: &[
            hold("W", K::KeyW, Travel(Vec3::Z), "forward"),
            hold("S", K::KeyS, Travel(Vec3::NEG_Z), "back"),
            hold("A", K::KeyA, Travel(Vec3::NEG_X), "left"),
            hold("D", K::KeyD, Travel(Vec3::X), "right"),
            hold("E", K::KeyE, Travel(Vec3::Y), "up; jump while walking"),
            hold("Q", K::KeyQ, Travel(Vec3::NEG_Y), "down"),
            note("Shift", "faster"),
            note("wheel", "set the speed"),
            once("G", K::KeyG, Session(Walk), "walk or fly"),
        ] },
        KeyGroup { title: "Look", bindings: &[
            note("right drag", "look round"),
            hold("Left", K::ArrowLeft, Turn(Vec2::X), "turn left"),
            hold("Right", K::ArrowRight, Turn(Vec2::NEG_X), "turn right"),
            hold("Up", K::ArrowUp, Turn(Vec2::Y), "look up"),
            hold("Down", K::ArrowDown, Turn(Vec2::NEG_Y), "look down"),
            once("M", K::KeyM, CaptureMouse, "capture the mouse"),
            note("Alt+drag", "orbit, as does a middle drag"),
            note("Alt+Shift+drag", "pan, as does Shift and a middle drag"),
            note("Alt+wheel", "zoom"),
            note("one finger", "look round; a tap is a click"),
            note("two fingers", "pan, and pinch to move"),
            once("Z", K::KeyZ, Session(Frame), "frame the selection, or the level"),
        ] },
        KeyGroup { title: "Inspect", bindings: &[
            note("click", "select an object"),
            note("double click", "glide there"),
            once("H", K::KeyH, Session(HideSelection), "hide it"),
            once("I", K::KeyI, Session(IsolateSelection), "show it alone"),
            shifted("Shift+H", K::KeyH, Session(ShowAll), "show all"),
            once("R", K::KeyR, Session(Ruler), "measure between two clicks"),
            once("V", K::KeyV, Settings(NextShading), "next shading"),
            once("K", K::KeyK, Settings(NextBackfaces), "back faces: draw, cull, highlight"),
            shifted("Shift+L", K::KeyL, Session(Meter), "meter the light, and expose for this view"),
            once("Space", K::Space, Session(PauseLights), "pause moving lights"),
            once("J", K::KeyJ, Settings(Toggle(Overlay::Budget)), "audit, and show the budget map"),
            shifted("Shift+J", K::KeyJ, Session(NextWorstPlace), "go to the next worst place"),
        ] },
        KeyGroup { title: "Culling", bindings: &[
            once("C", K::KeyC, Settings(ToggleCulling), "on or off"),
            shifted("Shift+C", K::KeyC, Settings(NextCullMode), "next mode"),
            once("N", K::KeyN, Settings(Toggle(Overlay::Map)), "map"),
            once("X", K::KeyX, Settings(Toggle(Overlay::Occluders)), "occluders"),
        ] },
        KeyGroup { title: "Views", bindings: &[
            note("1-9", "go to a saved view"),
            once("B", K::KeyB, SaveView, "save this view"),
            once("P", K::KeyP, Session(Tour), "fly through them all"),
            note("Ctrl+C", if IS_BROWSER { "copy a link to this view" } else { "copy a command that opens this view" }),
            once("Home", K::Home, Session(Restart), "back to the start"),
        ] },
        KeyGroup { title: "Window", bindings: &[
            once("F1", K::F1, Help, "this help"),
            once("Tab", K::Tab, Panel, "the panel"),
            once("U", K::KeyU, Hud, "hide the HUD"),
            once("F5", K::F5, Reload, "reload"),
            once("F12", K::F12, Screenshot, "screenshot"),
            note("Ctrl+S", "save the scene"),
            note("Ctrl+Z", "undo an edit to views, lights or hiding"),
            note("Ctrl+letter", "where your layout has that letter on a key that moves; for Z, with Shift"),
            once("Esc", K::Escape, Escape, ESCAPE_HELP),
        ] },
    ]
};

const DIGITS: [KeyCode; 9] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
};

#[rustfmt::skip]
const LETTERS: [KeyCode; 26] = {
    use KeyCode::*;
    [
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM,
        KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
    ]
};

/// Shift also means "faster", so a key with no job of its own for it does its usual one.
fn command(code: KeyCode, has_shift: bool) -> Option<&'static KeyCommand> {
    let bindings = GROUPS.iter().flat_map(|group| group.bindings);
    let bindings = bindings.filter(|binding| binding.key.as_ref().is_some_and(|(key, _)| *key == code));
    let binding = bindings.min_by_key(|binding| binding.has_shift != has_shift)?;
    binding.key.as_ref().map(|(_, command)| command)
}

pub(super) fn is_shortcut(modifiers: ModifiersState) -> bool {
    modifiers.control_key() || modifiers.super_key() || modifiers.alt_key()
}

/// Movement goes by a key's position.
pub(super) fn movement(event: &KeyEvent) -> Option<Movement> {
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    if let Some(KeyCommand::Hold(movement)) = command(code, false) { Some(*movement) } else { None }
}

/// Another letter goes by what is printed on it, where that is Latin.
pub(super) fn action(event: &KeyEvent, modifiers: ModifiersState) -> Option<Action> {
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    let printed = match event.logical_key.to_text().map(str::as_bytes) {
        Some([letter]) if letter.is_ascii_alphabetic() => LETTERS[usize::from(letter.to_ascii_lowercase() - b'a')],
        _ => code,
    };
    let is_command = is_shortcut(modifiers) && !modifiers.alt_key() && !modifiers.shift_key();
    match printed {
        KeyCode::KeyS if is_shortcut(modifiers) => return (!modifiers.alt_key()).then_some(Action::SaveScene),
        KeyCode::KeyZ if is_command => return Some(Action::Session(SessionAction::Undo)),
        KeyCode::KeyC if is_command => return Some(Action::CopyCommand),
        KeyCode::KeyQ if modifiers.super_key() && !IS_BROWSER => return Some(Action::Leave(Exit::Quit)),
        // On Colemak, F is where E is. Such a letter does its job with Ctrl, and any other without.
        _ if modifiers.alt_key() || is_shortcut(modifiers) != movement(event).is_some() => return None,
        _ => {}
    }
    if let Some(view) = DIGITS.iter().position(|&digit| digit == code) {
        return Some(Action::Session(SessionAction::GoToView(view)));
    }
    match command(printed, modifiers.shift_key())? {
        KeyCommand::Once(action) => Some(action.clone()),
        KeyCommand::Hold(_) => None,
    }
}
