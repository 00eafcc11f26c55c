//! `--cull auto`: occlusion only while it pays, and no flipping back and forth.
//!
//! It decides by counts and never by timing, so a picture is repeatable.

use crate::visibility::CullMode;

/// What draws the triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    Software,
    IntegratedGpu,
    DiscreteGpu,
}

impl Processor {
    /// About how many triangles it draws in the few milliseconds that occlusion costs.
    fn break_even_triangles(self) -> usize {
        match self {
            Self::Software => 10_000,
            Self::IntegratedGpu => 500_000,
            Self::DiscreteGpu => 3_000_000,
        }
    }
}

#[derive(Debug)]
pub struct Governor {
    break_even: usize,
    mode: Option<CullMode>,
    /// Consecutive frames that spoke for the other mode.
    dissent: u32,
    /// The frames of dissent after which occlusion is tried again. It grows when a try saves nothing.
    patience: u32,
}

impl Governor {
    const LEAST_FRAMES: u32 = 30;

    pub fn new(processor: Processor) -> Self {
        Self { break_even: processor.break_even_triangles(), mode: None, dissent: 0, patience: Self::LEAST_FRAMES }
    }

    /// Makes the next frame decide afresh, as after a jump to another view.
    pub fn forget(&mut self) {
        (self.mode, self.dissent, self.patience) = (None, 0, Self::LEAST_FRAMES);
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
        let dissents =
            if is_occluding { in_frustum - drawn < self.break_even / 2 } else { in_frustum > 2 * self.break_even };
        self.dissent = if dissents { self.dissent + 1 } else { 0 };
        if is_occluding && self.dissent >= Self::LEAST_FRAMES {
            let was_in_vain = in_frustum > 2 * self.break_even;
            self.patience = if was_in_vain { self.patience.saturating_mul(8) } else { Self::LEAST_FRAMES };
            (self.mode, self.dissent) = (Some(CullMode::Frustum), 0);
        } else if !is_occluding && self.dissent >= self.patience {
            (self.mode, self.dissent) = (Some(CullMode::Occlusion), 0);
        }
    }
}
