//! The mouse: looking, capture and double clicks.

use glam::Vec2;
use std::time::{Duration, Instant};
use winit::dpi::PhysicalPosition;
use winit::window::{CursorGrabMode, Window};

const RADIANS_PER_PIXEL: f32 = 0.003;
const DOUBLE_CLICK: Duration = Duration::from_millis(450);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Capture {
    #[default]
    Free,
    /// The pointer stands still, and raw motion turns the camera.
    Locked,
    /// X11 cannot lock, and its raw motion is absolute in virtual machines and doubled under Xvfb.
    /// So the pointer's position is followed, and it is put back before it reaches an edge.
    Confined { is_returning: bool },
}

#[derive(Default)]
pub(super) struct Pointer {
    position: Option<Vec2>,
    capture: Capture,
    pub is_dragging: bool,
    last_click: Option<(Instant, Vec2)>,
}

impl Pointer {
    pub fn is_captured(&self) -> bool {
        self.capture != Capture::Free
    }

    /// Returns whether the system allowed it.
    pub fn capture(&mut self, window: &Window) -> bool {
        let modes = [
            (CursorGrabMode::Locked, Capture::Locked),
            (CursorGrabMode::Confined, Capture::Confined { is_returning: false }),
        ];
        self.capture = modes
            .into_iter()
            .find(|(mode, _)| window.set_cursor_grab(*mode).is_ok())
            .map(|(_, capture)| capture)
            .unwrap_or_default();
        window.set_cursor_visible(!self.is_captured());
        self.is_captured()
    }

    pub fn release(&mut self, window: &Window) {
        let _ = window.set_cursor_grab(CursorGrabMode::None);
        window.set_cursor_visible(true);
        (self.capture, self.is_dragging) = (Capture::Free, false);
    }

    pub fn left_window(&mut self) {
        self.position = self.position.filter(|_| self.is_dragging);
    }

    /// The turn that a new position asks for.
    pub fn moved_to(&mut self, window: &Window, position: Vec2) -> Option<Vec2> {
        let before = self.position.replace(position)?;
        if let Capture::Confined { is_returning } = &mut self.capture {
            let middle = middle(window);
            if *is_returning && position.distance(middle) < before.distance(position) / 2.0 {
                *is_returning = false;
                return Some(to_turn(position - middle));
            }
            if !*is_returning && (position - middle).abs().cmpgt(middle / 2.0).any() {
                *is_returning = window.set_cursor_position(PhysicalPosition::new(middle.x, middle.y)).is_ok();
            }
        } else if !self.is_dragging || self.capture == Capture::Locked {
            return None;
        }
        Some(to_turn(position - before))
    }

    /// The turn that raw motion asks for. A huge step is a remote desktop's absolute position.
    pub fn moved_by(&self, step: Vec2) -> Option<Vec2> {
        (self.capture == Capture::Locked && step.length() < 1000.0).then(|| to_turn(step))
    }

    /// Where a click aims: at the pointer, or at the middle while it is captured.
    pub fn aim(&self, window: &Window) -> Vec2 {
        self.position.filter(|_| !self.is_captured()).unwrap_or_else(|| middle(window))
    }

    /// Notes a click, and returns whether it is the second of two. A slow frame may lie between them.
    pub fn click(&mut self, at: Vec2, frame_time: Duration) -> bool {
        let is_double = self
            .last_click
            .is_some_and(|(time, place)| time.elapsed() < DOUBLE_CLICK + frame_time && place.distance(at) < 6.0);
        self.last_click = (!is_double).then(|| (Instant::now(), at));
        is_double
    }
}

fn middle(window: &Window) -> Vec2 {
    let size = window.inner_size();
    Vec2::new((size.width / 2) as f32, (size.height / 2) as f32)
}

fn to_turn(pixels: Vec2) -> Vec2 {
    -pixels * RADIANS_PER_PIXEL
}
