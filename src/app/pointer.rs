//! The mouse: what its motion asks for, capture, and clicks.

use crate::platform::Instant;
use glam::{Vec2, Vec3};
use std::time::Duration;
use winit::dpi::PhysicalPosition;
use winit::window::{CursorGrabMode, Window};

pub(super) const RADIANS_PER_POINT: f32 = 0.003;
/// A press that moves further than this many points is a drag, and no click.
pub(super) const CLICK_SLACK: f32 = 4.0;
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

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Drag {
    Look,
    /// Round this point of the level.
    Orbit(Vec3),
    Pan(Vec3),
}

#[derive(Default)]
pub(super) struct Pointer {
    position: Option<Vec2>,
    capture: Capture,
    pub drag: Option<Drag>,
    /// Where the left button went down, while that may still be a click.
    pub pressed_at: Option<Vec2>,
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
        if self.is_captured() {
            let _ = window.set_cursor_grab(CursorGrabMode::None);
        }
        window.set_cursor_visible(true);
        (self.capture, self.drag, self.pressed_at) = (Capture::Free, None, None);
    }

    /// A finger stands for the pointer, so that the panel knows whether it is touched.
    pub fn touch_at(&mut self, position: Vec2) {
        self.position = Some(position);
    }

    pub fn left_window(&mut self) {
        self.position = self.position.filter(|_| self.drag.is_some());
    }

    /// The pixels by which a new position drags the picture.
    pub fn moved_to(&mut self, window: &Window, position: Vec2) -> Option<Vec2> {
        let before = self.position.replace(position)?;
        if !self.is_captured() {
            self.pressed_at.take_if(|start| start.distance(position) > CLICK_SLACK * window.scale_factor() as f32);
        }
        if let Capture::Confined { is_returning } = &mut self.capture {
            let middle = middle(window);
            if *is_returning && position.distance(middle) < before.distance(position) / 2.0 {
                *is_returning = false;
                return Some(position - middle);
            }
            if !*is_returning && (position - middle).abs().cmpgt(middle / 2.0).any() {
                *is_returning = window.set_cursor_position(PhysicalPosition::new(middle.x, middle.y)).is_ok();
            }
        } else if self.drag.is_none() || self.capture == Capture::Locked {
            return None;
        }
        Some(position - before)
    }

    /// The turn that raw motion asks for. A huge step is a remote desktop's absolute position.
    pub fn moved_by(&self, step: Vec2) -> Option<Vec2> {
        (self.capture == Capture::Locked && step.length() < 1000.0).then(|| -step * RADIANS_PER_POINT)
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
