//! When occlusion pays.

use super::{CullMode, CullOptions, Culler, DrawList, Occluder, Scene};
use crate::camera::View;

/// Turns occlusion on only while it pays, and does not flip back and forth. It is the viewer's `--cull auto`.
///
/// It decides by counts and never by timing, so a picture is repeatable. Keep one for each camera.
#[derive(Clone, Debug)]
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
    const MIN_FRAMES: u32 = 30;

    /// The break-even of a software rasteriser.
    pub const SOFTWARE: usize = 10_000;
    /// An estimate for an integrated GPU.
    pub const INTEGRATED_GPU: usize = 500_000;
    /// An estimate for a discrete GPU.
    pub const DISCRETE_GPU: usize = 3_000_000;

    /// Takes the number of triangles that the renderer draws in the time of one occlusion cull at 1280x720.
    pub fn new(break_even_triangles: usize) -> Self {
        Self {
            usual_break_even: break_even_triangles,
            break_even: break_even_triangles,
            mode: None,
            frames_against: 0,
            retry_after: Self::MIN_FRAMES,
        }
    }

    /// Culls a frame with [`CullMode::Frustum`] or [`CullMode::Occlusion`], whatever mode `options` has.
    pub fn cull<'a>(
        &mut self,
        culler: &'a mut Culler,
        scene: &Scene,
        view: &View,
        options: &CullOptions,
        occluders: &[Occluder],
    ) -> &'a DrawList {
        self.weigh(view, options.multisampled, false);
        let mode = self.mode(|| culler.cull_frustum(scene, &view.frustum()).triangles());
        culler.cull_with_occluders(scene, view, &CullOptions { mode, ..*options }, occluders);
        self.observe(culler.stats().triangles_in_frustum, culler.list().triangles());
        culler.list()
    }

    /// Occlusion's time is part fixed, and part in step with the samples: 4.5 times as much at 4K with MSAA.
    /// Simplified triangles are larger, and so each that is hidden saves more.
    #[doc(hidden)]
    pub fn weigh(&mut self, view: &View, is_multisampled: bool, is_simplified: bool) {
        let samples = view.size().as_dvec2().element_product() * if is_multisampled { 4.0 } else { 1.0 };
        let cost = 0.9 + 0.1 * samples / (1280.0 * 720.0);
        self.break_even = (self.usual_break_even as f64 * cost / if is_simplified { 4.0 } else { 1.0 }) as usize;
    }

    /// The mode for a view of which nothing else is known.
    #[doc(hidden)]
    pub fn first_choice(&self, in_frustum: usize) -> CullMode {
        if in_frustum > self.break_even.saturating_mul(2) { CullMode::Occlusion } else { CullMode::Frustum }
    }

    /// Makes the next frame decide afresh, as after a jump to another view.
    pub fn reset(&mut self) {
        (self.mode, self.frames_against, self.retry_after) = (None, 0, Self::MIN_FRAMES);
    }

    /// The mode for this frame. `in_frustum` counts triangles, and is called only when nothing is known yet.
    #[doc(hidden)]
    pub fn mode(&mut self, in_frustum: impl FnOnce() -> usize) -> CullMode {
        let mode = self.mode.unwrap_or_else(|| self.first_choice(in_frustum()));
        *self.mode.insert(mode)
    }

    #[doc(hidden)]
    pub fn observe(&mut self, in_frustum: usize, drawn: usize) {
        let is_occluding = self.mode == Some(CullMode::Occlusion);
        // Starting takes four times the triangles that keep it going.
        let favours_other = if is_occluding {
            in_frustum - drawn < self.break_even / 2
        } else {
            in_frustum > self.break_even.saturating_mul(2)
        };
        self.frames_against = if favours_other { self.frames_against + 1 } else { 0 };
        if is_occluding && self.frames_against >= Self::MIN_FRAMES {
            let saved_nothing = in_frustum > self.break_even.saturating_mul(2);
            self.retry_after = if saved_nothing { self.retry_after.saturating_mul(8) } else { Self::MIN_FRAMES };
            (self.mode, self.frames_against) = (Some(CullMode::Frustum), 0);
        } else if !is_occluding && self.frames_against >= self.retry_after {
            (self.mode, self.frames_against) = (Some(CullMode::Occlusion), 0);
        }
    }
}
