//! `--cull auto`: occlusion only while it pays, and no flipping back and forth.
//!
//! It decides by counts and never by timing, so a picture is repeatable.

use super::DeviceProfile;
use crate::visibility::CullMode;

#[derive(Debug)]
pub struct AutoCull {
    /// The triangles that are drawn in the time that occlusion takes: at 1280x720, and in this picture.
    usual_break_even: usize,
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
        Self {
            usual_break_even: device.break_even_triangles,
            break_even: device.break_even_triangles,
            mode: None,
            frames_against: 0,
            retry_after: Self::LEAST_FRAMES,
        }
    }

    /// Occlusion's time is part fixed, and part in step with the samples: nine times as much at 4K with MSAA.
    /// Simplified triangles are larger, and so each that is hidden saves more.
    pub fn weigh(&mut self, samples: u64, is_simplified: bool) {
        let cost = 0.77 + 0.23 * samples as f64 / (1280.0 * 720.0);
        self.break_even = (self.usual_break_even as f64 * cost / if is_simplified { 4.0 } else { 1.0 }) as usize;
    }

    /// The mode for a view of which nothing else is known.
    pub fn first_choice(&self, in_frustum: usize) -> CullMode {
        if in_frustum > 2 * self.break_even { CullMode::Occlusion } else { CullMode::Frustum }
    }

    /// Makes the next frame decide afresh, as after a jump to another view.
    pub fn reset(&mut self) {
        (self.mode, self.frames_against, self.retry_after) = (None, 0, Self::LEAST_FRAMES);
    }

    /// The mode for this frame. `in_frustum` counts triangles, and is called only when nothing is known yet.
    pub fn mode(&mut self, in_frustum: impl FnOnce() -> usize) -> CullMode {
        let mode = self.mode.unwrap_or_else(|| self.first_choice(in_frustum()));
        *self.mode.insert(mode)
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
