//! What the mouse's buttons, motion and wheel do to the level.

use super::pointer::{Drag, RADIANS_PER_POINT};
use super::viewer::Viewer;
use crate::session::{Aim, Session};
use glam::Vec2;
use std::time::Instant;
use winit::event::{MouseButton, MouseScrollDelta};
use winit::keyboard::ModifiersState;

/// One notch of the wheel multiplies the speed by this.
const SPEED_STEP: f32 = 1.25;
/// A trackpad scrolls in pixels, and a flick with its momentum is over a thousand points.
const POINTS_PER_NOTCH: f32 = 160.0;
/// An orbit turns further than a look, since it is made to go all the way round.
const ORBIT_GAIN: f32 = 2.0;

pub(super) fn press(viewer: &mut Viewer, button: MouseButton, modifiers: ModifiersState) {
    let drag: fn(_) -> _ = if modifiers.shift_key() { Drag::Pan } else { Drag::Orbit };
    match button {
        MouseButton::Right => viewer.pointer.drag = Some(Drag::Look),
        MouseButton::Left if !modifiers.alt_key() => {
            viewer.pointer.pressed_at = Some(viewer.pointer.aim(&viewer.screen.window));
        }
        MouseButton::Left | MouseButton::Middle => {
            viewer.pointer.drag = aimed(viewer, |session, aim| drag(session.pivot(aim)));
        }
        _ => {}
    }
}

pub(super) fn release(viewer: &mut Viewer, button: MouseButton) {
    let is_look = button == MouseButton::Right;
    viewer.pointer.drag.take_if(|drag| (*drag == Drag::Look) == is_look);
    if let Some(pixel) = viewer.pointer.pressed_at.take_if(|_| button == MouseButton::Left) {
        let is_double = viewer.pointer.click(pixel, viewer.hud.frame_time());
        aimed(viewer, |session, aim| session.click(Aim { pixel, ..aim }, is_double));
    }
}

pub(super) fn move_to(viewer: &mut Viewer, position: Vec2) {
    let Some(pixels) = viewer.pointer.moved_to(&viewer.screen.window, position) else { return };
    let (angles, drag) =
        (-pixels / viewer.screen.window.scale_factor() as f32 * RADIANS_PER_POINT, viewer.pointer.drag);
    aimed(viewer, |session, aim| match drag {
        None | Some(Drag::Look) => session.pilot.turn(angles),
        Some(Drag::Orbit(pivot)) => session.pilot.orbit(pivot, angles * ORBIT_GAIN),
        Some(Drag::Pan(pivot)) => session.pan(aim, pivot, pixels),
    });
}

/// Raw motion, which counts only while the pointer is locked.
pub(super) fn move_by(viewer: &mut Viewer, step: Vec2) {
    if let Some(angles) = viewer.pointer.moved_by(step) {
        aimed(viewer, |session, _| session.pilot.turn(angles));
    }
}

pub(super) fn scroll(viewer: &mut Viewer, delta: MouseScrollDelta, modifiers: ModifiersState) {
    let notches = match delta {
        MouseScrollDelta::LineDelta(_, lines) => lines,
        MouseScrollDelta::PixelDelta(pixels) => {
            (pixels.y / viewer.screen.window.scale_factor()) as f32 / POINTS_PER_NOTCH
        }
    };
    aimed(viewer, |session, aim| {
        if modifiers.alt_key() {
            return session.zoom(aim, notches);
        }
        let (speed, usual) = (&mut session.pilot.settings.speed, session.world.extent.speed());
        *speed = (*speed * SPEED_STEP.powf(notches)).clamp(usual / 1000.0, usual * 1000.0);
    });
}

/// Does something at the pointer, with the camera brought up to now, and asks for a frame.
fn aimed<T>(viewer: &mut Viewer, act: impl FnOnce(&mut Session, Aim) -> T) -> Option<T> {
    let (session, size) = (&mut viewer.level.as_mut()?.session, viewer.screen.size());
    let (pixel, covered_width) = (viewer.pointer.aim(&viewer.screen.window), viewer.panel.covered_width(size.x));
    session.catch_up(Instant::now());
    viewer.screen.window.request_redraw();
    Some(act(session, Aim { pixel, size, settings: &viewer.settings, covered_width }))
}
