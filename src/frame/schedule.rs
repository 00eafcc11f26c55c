//! What a window draws next: a draft, the exact picture at once or in slices, or the picture that it has.

use super::input::{BounceLight, Detail, FrameInput, HeatMap, Marks, Viewpoint};
use super::pacing::Pacer;
use super::settings::Settings;
use crate::tree::PlacementTree;
use crate::world::Lighting;
use std::sync::Arc;

/// An exact frame that takes longer than this would hold up input, and so is drawn in slices.
const QUICK_MS: f64 = 150.0;

/// How what should be shown differs from what was last begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    None,
    /// Only the time, which moves lights.
    Lights,
    /// The camera stands still, but a setting, the size or the level has changed.
    Contents,
    Camera,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NextFrame {
    /// A frame in motion, or a quick answer to a change. It may be exact.
    Paced(Detail),
    /// The exact picture at rest, at once.
    Still,
    /// The same in slices, between which input is handled.
    StillInSlices,
    /// Nothing new: the picture that is up is final, or its successor is under way.
    Unchanged,
}

/// How far the picture on the screen is from the final one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Refinement {
    /// A draft is up, or nothing is.
    Rough,
    /// An exact frame is up, but it was planned in motion or lacks shadows.
    Nearly,
    InSlices,
    Final,
}

pub struct Schedule {
    pub pacer: Pacer,
    refinement: Refinement,
    /// What the last exact frame cost.
    exact_ms: Option<f64>,
}

impl Schedule {
    pub fn new(budget: Option<f64>) -> Self {
        Self { pacer: Pacer::new(budget), refinement: Refinement::Rough, exact_ms: None }
    }

    /// `has_picture` says whether the picture that is up can be shown again without drawing it.
    pub fn next(&mut self, difference: Difference, has_picture: bool) -> NextFrame {
        let detail = self.pacer.detail();
        let is_slow = self.exact_ms.is_some_and(|exact| exact > QUICK_MS);
        let is_quick = self.exact_ms.is_some() && !is_slow;
        let next = match (difference, self.refinement) {
            (Difference::Camera, _) => NextFrame::Paced(detail),
            (Difference::Contents, _) if is_slow && detail != Detail::EXACT => NextFrame::Paced(detail),
            (Difference::Contents, _) | (_, Refinement::Rough) => NextFrame::StillInSlices,
            (_, Refinement::InSlices) => NextFrame::Unchanged,
            (Difference::None, Refinement::Final) if has_picture => NextFrame::Unchanged,
            _ if is_quick => NextFrame::Still,
            _ => NextFrame::StillInSlices,
        };
        self.refinement = match next {
            NextFrame::Paced(Detail::EXACT) | NextFrame::Still => Refinement::Nearly,
            NextFrame::Paced(_) => Refinement::Rough,
            NextFrame::StillInSlices => Refinement::InSlices,
            NextFrame::Unchanged => self.refinement,
        };
        next
    }

    /// Whether another frame must follow although nothing moves.
    pub fn wants_frame(&self) -> bool {
        matches!(self.refinement, Refinement::Rough | Refinement::Nearly)
    }

    pub fn exact_ms(&self) -> Option<f64> {
        self.exact_ms
    }

    /// How long slices are drawn before input is looked at. A quick frame is finished in one go.
    pub fn turn_ms(&self) -> f64 {
        if self.exact_ms.is_some_and(|exact| exact <= QUICK_MS) { QUICK_MS * 0.8 } else { QUICK_MS / 4.0 }
    }

    /// Takes what a frame of [`NextFrame::Paced`] cost.
    pub fn observe_paced(&mut self, detail: Detail, milliseconds: f64) {
        if detail == Detail::EXACT {
            self.exact_ms = Some(milliseconds);
        }
        self.pacer.observe(detail, milliseconds);
    }

    /// Takes what a still picture cost, and how much of that was shadow maps, which a flight would not draw again.
    pub fn observe_still(&mut self, milliseconds: f64, shadow_ms: f64) {
        self.exact_ms = Some(milliseconds);
        self.pacer.observe_still(milliseconds - shadow_ms);
    }

    /// Notes that the exact picture has too many triangles even to be tried at once, so a draft takes its place.
    pub fn observe_too_heavy(&mut self) {
        (self.exact_ms, self.refinement) = (Some(self.exact_ms.unwrap_or(0.0).max(2.0 * QUICK_MS)), Refinement::Rough);
        self.pacer.observe_too_heavy();
    }

    /// Notes that the slices under way have been dropped.
    pub fn abandon_slices(&mut self) {
        if self.refinement == Refinement::InSlices {
            self.refinement = Refinement::Rough;
        }
    }

    /// Notes that a still picture is up.
    pub fn finish_still(&mut self, lacks_shadows: bool) {
        self.refinement = if lacks_shadows { Refinement::Nearly } else { Refinement::Final };
    }
}

/// All that a picture depends on, kept to tell whether it must be drawn again.
pub struct InputSnapshot {
    viewpoint: Viewpoint,
    settings: Settings,
    has_legends: bool,
    lighting: Lighting,
    bounce: Option<BounceLight>,
    trees: Arc<PlacementTree>,
    marks: Marks,
    light_budget: Option<usize>,
    heat_map: Option<Arc<HeatMap>>,
    covered_width: f32,
}

impl InputSnapshot {
    pub fn of(input: &FrameInput) -> Self {
        Self {
            viewpoint: input.viewpoint,
            settings: input.settings.clone(),
            has_legends: input.has_legends,
            lighting: input.lighting.clone(),
            bounce: input.bounce.cloned(),
            trees: input.trees().clone(),
            marks: input.marks.clone(),
            light_budget: input.light_budget(),
            heat_map: input.heat_map.cloned(),
            covered_width: input.covered_width,
        }
    }

    pub fn difference(&self, input: &FrameInput) -> Difference {
        let (old, new) = (self.viewpoint, input.viewpoint);
        if old.pose != new.pose {
            Difference::Camera
        } else if !self.has_contents_of(input) {
            Difference::Contents
        } else if old.time != new.time && self.lighting.is_moving() {
            Difference::Lights
        } else {
            Difference::None
        }
    }

    /// In a flight, this copies only the viewpoint.
    pub fn update(&mut self, input: &FrameInput) {
        if !self.has_contents_of(input) {
            *self = Self::of(input);
        }
        self.viewpoint = input.viewpoint;
    }

    fn has_contents_of(&self, input: &FrameInput) -> bool {
        let (old, new) = (self.viewpoint, input.viewpoint);
        (old.size, old.cull_from, self.covered_width) == (new.size, new.cull_from, input.covered_width)
            && self.settings == *input.settings
            && self.has_legends == input.has_legends
            && self.lighting == *input.lighting
            && self.bounce.as_ref() == input.bounce
            && self.light_budget == input.light_budget()
            && self.heat_map.as_ref().map(Arc::as_ptr) == input.heat_map.map(Arc::as_ptr)
            && Arc::ptr_eq(&self.trees, input.trees())
            && self.marks == *input.marks
    }
}
