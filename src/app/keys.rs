//! The key table. The help is made from it, so the two cannot drift.

use super::action::Action;
use crate::frame::Overlay;
use crate::session::{Movement, SessionAction, SettingsAction};
use glam::{Vec2, Vec3};
use winit::event::KeyEvent;
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};

enum Command {
    Hold(Movement),
    Once(Action),
}

/// A line of the help, and the keys that it is about.
pub(super) struct Binding {
    pub label: &'static str,
    pub help: &'static str,
    keys: &'static [(KeyCode, Command)],
}

const fn bind(label: &'static str, help: &'static str, keys: &'static [(KeyCode, Command)]) -> Binding {
    Binding { label, help, keys }
}

pub(super) static BINDINGS: &[Binding] = {
    use {Action::*, Command::*, KeyCode as K, Movement::*, SessionAction::*, SettingsAction::*};
    &[
        bind(
            "W A S D",
            "fly",
            &[
                (K::KeyW, Hold(Travel(Vec3::Z))),
                (K::KeyA, Hold(Travel(Vec3::NEG_X))),
                (K::KeyS, Hold(Travel(Vec3::NEG_Z))),
                (K::KeyD, Hold(Travel(Vec3::X))),
            ],
        ),
        bind("E Q", "up, down", &[(K::KeyE, Hold(Travel(Vec3::Y))), (K::KeyQ, Hold(Travel(Vec3::NEG_Y)))]),
        bind("Shift, wheel", "faster, set the speed", &[]),
        bind(
            "right drag, arrows",
            "look",
            &[
                (K::ArrowLeft, Hold(Turn(Vec2::X))),
                (K::ArrowRight, Hold(Turn(Vec2::NEG_X))),
                (K::ArrowUp, Hold(Turn(Vec2::Y))),
                (K::ArrowDown, Hold(Turn(Vec2::NEG_Y))),
            ],
        ),
        bind("M", "capture the mouse", &[(K::KeyM, Once(CaptureMouse))]),
        bind("click, double click", "pick, glide there", &[]),
        bind("G", "walk or fly", &[(K::KeyG, Once(Session(Walk)))]),
        bind("C, Shift+C", "culling on or off, its mode", &[(K::KeyC, Once(Settings(ToggleCulling)))]),
        bind("F", "freeze the culling camera", &[(K::KeyF, Once(Session(Freeze)))]),
        bind(
            "T [ ]",
            "tree boxes, and their depth",
            &[
                (K::KeyT, Once(Settings(Toggle(Overlay::Tree)))),
                (K::BracketLeft, Once(Session(TreeDepth(-1)))),
                (K::BracketRight, Once(Session(TreeDepth(1)))),
            ],
        ),
        bind("O", "ABT or octree", &[(K::KeyO, Once(Settings(SwitchTree)))]),
        bind("V", "cycle the shading", &[(K::KeyV, Once(Settings(NextShading)))]),
        bind("K", "back faces: draw, cull, highlight", &[(K::KeyK, Once(Settings(NextBackfaces)))]),
        bind(
            "L N X",
            "light ranges, map, occluders",
            &[
                (K::KeyL, Once(Settings(Toggle(Overlay::Lights)))),
                (K::KeyN, Once(Settings(Toggle(Overlay::Map)))),
                (K::KeyX, Once(Settings(Toggle(Overlay::Occluders)))),
            ],
        ),
        bind("J", "audit, and show the budget map", &[(K::KeyJ, Once(Settings(Toggle(Overlay::Budget))))]),
        bind("1-9, B", "go to a view, save one", &[(K::KeyB, Once(SaveView))]),
        bind("P, Home", "play the tour, restart", &[(K::KeyP, Once(Session(Tour))), (K::Home, Once(Session(Restart)))]),
        bind("Space", "pause moving lights", &[(K::Space, Once(Session(PauseLights)))]),
        bind("F1, Tab", "help, panel", &[(K::F1, Once(Help)), (K::Tab, Once(Panel))]),
        bind(
            "F5, F12, Ctrl+S",
            "reload, screenshot, save the scene",
            &[(K::F5, Once(Reload)), (K::F12, Once(Screenshot))],
        ),
        bind("Esc", "release the mouse, else quit", &[(K::Escape, Once(Escape))]),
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

fn command(code: KeyCode) -> Option<&'static Command> {
    BINDINGS.iter().flat_map(|binding| binding.keys).find(|(key, _)| *key == code).map(|(_, command)| command)
}

pub(super) fn is_shortcut(modifiers: ModifiersState) -> bool {
    modifiers.control_key() || modifiers.super_key() || modifiers.alt_key()
}

/// Movement goes by a key's position.
pub(super) fn movement(event: &KeyEvent) -> Option<Movement> {
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    if let Some(Command::Hold(movement)) = command(code) { Some(*movement) } else { None }
}

/// Another letter goes by what is printed on it, where that is Latin.
pub(super) fn action(event: &KeyEvent, modifiers: ModifiersState) -> Option<Action> {
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    let printed = match event.logical_key.to_text().map(str::as_bytes) {
        Some([letter]) if letter.is_ascii_alphabetic() => LETTERS[usize::from(letter.to_ascii_lowercase() - b'a')],
        _ => code,
    };
    if is_shortcut(modifiers) {
        return (printed == KeyCode::KeyS && !modifiers.alt_key()).then_some(Action::SaveScene);
    }
    if let Some(view) = DIGITS.iter().position(|&digit| digit == code) {
        return Some(Action::Session(SessionAction::GoToView(view)));
    }
    match command(printed).filter(|_| movement(event).is_none())? {
        Command::Once(Action::Settings(SettingsAction::ToggleCulling)) if modifiers.shift_key() => {
            Some(Action::Settings(SettingsAction::NextCullMode))
        }
        Command::Once(action) => Some(action.clone()),
        Command::Hold(_) => None,
    }
}
