//! The key table. The help is made from it, so the two cannot drift.

use crate::world::Overlay;
use glam::{Vec2, Vec3};
use std::path::PathBuf;
use winit::event::KeyEvent;
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};

/// Something that happens once, from a key or the panel.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    ToggleCulling,
    NextCullMode,
    Freeze,
    Toggle(Overlay),
    TreeDepth(isize),
    SwitchTree,
    NextShading,
    NextBackfaces,
    Walk,
    GoToView(usize),
    SaveView,
    Tour,
    Restart,
    PauseLights,
    CaptureMouse,
    Help,
    Panel,
    Screenshot,
    SaveScene,
    Reload,
    Escape,
    Leave(Exit),
}

/// A way to leave the level, which unsaved edits make the viewer ask about.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Exit {
    Quit,
    Open(PathBuf),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Effect {
    /// While held: right, up and forward.
    Travel(Vec3),
    /// While held: left and up.
    Turn(Vec2),
    Once(Action),
}

/// A line of the help, and the keys that it is about.
pub(super) struct Binding {
    pub label: &'static str,
    pub help: &'static str,
    keys: &'static [(KeyCode, Effect)],
}

const fn bind(label: &'static str, help: &'static str, keys: &'static [(KeyCode, Effect)]) -> Binding {
    Binding { label, help, keys }
}

pub(super) static BINDINGS: &[Binding] = {
    use {Action::*, Effect::*, KeyCode as K};
    &[
        bind(
            "W A S D",
            "fly",
            &[
                (K::KeyW, Travel(Vec3::Z)),
                (K::KeyA, Travel(Vec3::NEG_X)),
                (K::KeyS, Travel(Vec3::NEG_Z)),
                (K::KeyD, Travel(Vec3::X)),
            ],
        ),
        bind("E Q", "up, down", &[(K::KeyE, Travel(Vec3::Y)), (K::KeyQ, Travel(Vec3::NEG_Y))]),
        bind("Shift, wheel", "faster, set the speed", &[]),
        bind(
            "right drag, arrows",
            "look",
            &[
                (K::ArrowLeft, Turn(Vec2::X)),
                (K::ArrowRight, Turn(Vec2::NEG_X)),
                (K::ArrowUp, Turn(Vec2::Y)),
                (K::ArrowDown, Turn(Vec2::NEG_Y)),
            ],
        ),
        bind("M", "capture the mouse", &[(K::KeyM, Once(CaptureMouse))]),
        bind("click, double click", "pick, glide there", &[]),
        bind("G", "walk or fly", &[(K::KeyG, Once(Walk))]),
        bind("C, Shift+C", "culling on or off, its mode", &[(K::KeyC, Once(ToggleCulling))]),
        bind("F", "freeze the culling camera", &[(K::KeyF, Once(Freeze))]),
        bind(
            "T [ ]",
            "tree boxes, and their depth",
            &[
                (K::KeyT, Once(Toggle(Overlay::Tree))),
                (K::BracketLeft, Once(TreeDepth(-1))),
                (K::BracketRight, Once(TreeDepth(1))),
            ],
        ),
        bind("O", "ABT or octree", &[(K::KeyO, Once(SwitchTree))]),
        bind("V", "cycle the shading", &[(K::KeyV, Once(NextShading))]),
        bind("K", "back faces: draw, cull, highlight", &[(K::KeyK, Once(NextBackfaces))]),
        bind(
            "L N X",
            "light ranges, map, occluders",
            &[
                (K::KeyL, Once(Toggle(Overlay::Lights))),
                (K::KeyN, Once(Toggle(Overlay::Map))),
                (K::KeyX, Once(Toggle(Overlay::Occluders))),
            ],
        ),
        bind("1-9, B", "go to a view, save one", &[(K::KeyB, Once(SaveView))]),
        bind("P, Home", "play the tour, restart", &[(K::KeyP, Once(Tour)), (K::Home, Once(Restart))]),
        bind("Space", "pause moving lights", &[(K::Space, Once(PauseLights))]),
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

/// Movement goes by a key's position. Another letter goes by what is printed on it, where that is Latin.
pub(super) fn effect(event: &KeyEvent, modifiers: ModifiersState) -> Option<Effect> {
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    let is_letter = |text: &&str| text.len() == 1 && text.as_bytes()[0].is_ascii_alphabetic();
    let letter = event.logical_key.to_text().filter(is_letter).map(|letter| format!("Key{}", letter.to_uppercase()));
    let printed = letter.unwrap_or_else(|| format!("{code:?}"));
    if modifiers.control_key() || modifiers.super_key() || modifiers.alt_key() {
        return (printed == "KeyS" && !modifiers.alt_key()).then_some(Effect::Once(Action::SaveScene));
    }
    if let Some(view) = DIGITS.iter().position(|&digit| digit == code) {
        return Some(Effect::Once(Action::GoToView(view)));
    }
    let keys = || BINDINGS.iter().flat_map(|binding| binding.keys);
    let held = keys().find(|(key, effect)| *key == code && !matches!(effect, Effect::Once(_)));
    let (_, effect) = held
        .or_else(|| keys().find(|(key, effect)| matches!(effect, Effect::Once(_)) && format!("{key:?}") == printed))?;
    Some(if *effect == Effect::Once(Action::ToggleCulling) && modifiers.shift_key() {
        Effect::Once(Action::NextCullMode)
    } else {
        effect.clone()
    })
}
