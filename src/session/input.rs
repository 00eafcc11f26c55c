//! The movement keys that are down.

use crate::camera::fly::Controls;
use glam::{Vec2, Vec3};
use std::time::{Duration, Instant};

/// Events have no timestamps, and after a slow frame a press and its release arrive together.
const SHORTEST_TAP: Duration = Duration::from_millis(60);
/// Radians a second.
const KEY_TURN_RATE: f32 = 1.6;
const HURRY: f32 = 4.0;

/// What a key does while it is held. No two keys do the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Movement {
    /// Right, up and forward.
    Travel(Vec3),
    /// Left and up.
    Turn(Vec2),
}

struct Held {
    key: Movement,
    since: Instant,
    until: Option<Instant>,
}

#[derive(Default)]
pub struct HeldKeys {
    held: Vec<Held>,
    pub hurry: bool,
}

impl HeldKeys {
    pub fn press(&mut self, key: Movement, now: Instant) {
        if !self.held.iter().any(|held| held.key == key && held.until.is_none()) {
            self.held.push(Held { key, since: now, until: None });
        }
    }

    pub fn release(&mut self, key: Movement, now: Instant) {
        for held in self.held.iter_mut().filter(|held| held.key == key) {
            held.until.get_or_insert(now.max(held.since + SHORTEST_TAP));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// The next moment at which a key counts as released.
    pub fn next_release(&self) -> Option<Instant> {
        self.held.iter().filter_map(|held| held.until).min()
    }

    pub fn forget_released(&mut self, now: Instant) {
        self.held.retain(|held| held.until.is_none_or(|until| until > now));
    }

    pub fn controls(&self) -> Controls {
        let mut controls = Controls::default();
        for held in &self.held {
            match held.key {
                Movement::Travel(direction) => controls.travel += direction,
                Movement::Turn(direction) => controls.turn += direction * KEY_TURN_RATE,
            }
        }
        controls.travel = controls.travel.normalize_or_zero() * if self.hurry { HURRY } else { 1.0 };
        controls
    }
}
