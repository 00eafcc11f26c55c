//! `--cull auto`: occlusion only while it pays, and no flipping back and forth.
//!
//! It decides by counts and never by timing, so a picture is repeatable.

use super::DeviceProfile;
use crate::visibility::CullMode;

#[derive(Debug)]
pub struct AutoCull {
    break_even: usize,
    mode: Option<CullMode>,
    /// Consecutive frames in which the other mode would have been better.
    frames_against: u32,
    /// How many such frames pass before occlusion is tried again. It grows when a try saves nothing.
    retry_after: u32,
}

impl AutoCull {
    const LEAST_FRAMES: u32 = 30;

    pub fn new(device: &DeviceProfile) -> Self {
        Self { break_even: device.break_even_triangles, mode: None, frames_against: 0, retry_after: Self::LEAST_FRAMES }
    }

    /// Makes the next frame decide afresh, as after a jump to another view.
    pub fn reset(&mut self) {
        (self.mode, self.frames_against, self.retry_after) = (None, 0, Self::LEAST_FRAMES);
    }

    /// The mode for this frame. `in_frustum` counts triangles, and is called only when nothing is known yet.
    pub fn mode(&mut self, in_frustum: impl FnOnce() -> usize) -> CullMode {
        *self.mode.get_or_insert_with(|| {
            if in_frustum() > 2 * self.break_even { CullMode::Occlusion } else { CullMode::Frustum }
        })
    }

    pub fn observe(&mut self, in_frustum: usize, drawn: usize) {
        let is_occluding = self.mode == Some(CullMode::Occlusion);
        // Starting takes four times the triangles that keep it going.
        let favours_other =
            if is_occluding { in_frustum - drawn < self.break_even / 2 } else { in_frustum > 2 * self.break_even };
        self.frames_against = if favours_other { self.frames_against + 1 } else { 0 };
        if is_occluding && self.frames_against >= Self::LEAST_FRAMES {
            let saved_nothing = in_frustum > 2 * self.break_even;
            self.retry_after = if saved_nothing { self.retry_after.saturating_mul(8) } else { Self::LEAST_FRAMES };
            (self.mode, self.frames_against) = (Some(CullMode::Frustum), 0);
        } else if !is_occluding && self.frames_against >= self.retry_after {
            (self.mode, self.frames_against) = (Some(CullMode::Occlusion), 0);
        }
    }
}
