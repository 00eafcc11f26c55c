//! What a window draws next: a draft, the exact picture at once or in pieces, or the picture that it has.

use super::{Detail, Pacer};

/// An exact frame that takes longer than this would hold up input, and so is drawn in pieces.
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
pub enum Next {
    /// A frame in motion, or a quick answer to a change. It may be exact.
    Paced(Detail),
    /// The exact picture at rest, at once.
    Still,
    /// The same in pieces, between which input is handled.
    StillInPieces,
    /// Nothing new: the picture that is up is final, or its successor is under way.
    Unchanged,
}

/// How far the picture on the screen is from the final one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    /// A draft is up, or nothing is.
    Rough,
    /// An exact frame is up, but it was planned in motion or lacks shadows.
    Nearly,
    InPieces,
    Final,
}

pub struct Schedule {
    pub pacer: Pacer,
    progress: Progress,
    /// What the last exact frame cost.
    exact_ms: Option<f64>,
}

impl Schedule {
    pub fn new(budget: Option<f64>) -> Self {
        Self { pacer: Pacer::new(budget), progress: Progress::Rough, exact_ms: None }
    }

    /// `has_picture` says whether the picture that is up can be shown again without drawing it.
    pub fn next(&mut self, difference: Difference, has_picture: bool) -> Next {
        let detail = self.pacer.detail();
        let is_slow = self.exact_ms.is_some_and(|exact| exact > QUICK_MS);
        let is_quick = self.exact_ms.is_some() && !is_slow;
        let next = match (difference, self.progress) {
            (Difference::Camera, _) => Next::Paced(detail),
            (Difference::Contents, _) if is_slow && detail != Detail::EXACT => Next::Paced(detail),
            (Difference::Contents, _) | (_, Progress::Rough) => Next::StillInPieces,
            (_, Progress::InPieces) => Next::Unchanged,
            (Difference::None, Progress::Final) if has_picture => Next::Unchanged,
            _ if is_quick => Next::Still,
            _ => Next::StillInPieces,
        };
        self.progress = match next {
            Next::Paced(Detail::EXACT) | Next::Still => Progress::Nearly,
            Next::Paced(_) => Progress::Rough,
            Next::StillInPieces => Progress::InPieces,
            Next::Unchanged => self.progress,
        };
        next
    }

    /// Whether another frame must follow although nothing moves.
    pub fn wants_frame(&self) -> bool {
        matches!(self.progress, Progress::Rough | Progress::Nearly)
    }

    pub fn exact_ms(&self) -> Option<f64> {
        self.exact_ms
    }

    /// How long pieces are drawn before input is looked at. A quick frame is finished in one go.
    pub fn turn_ms(&self) -> f64 {
        if self.exact_ms.is_some_and(|exact| exact <= QUICK_MS) { QUICK_MS * 0.8 } else { QUICK_MS / 4.0 }
    }

    /// Is told what a frame of [`Next::Paced`] cost.
    pub fn observe_paced(&mut self, detail: Detail, milliseconds: f64) {
        if detail == Detail::EXACT {
            self.exact_ms = Some(milliseconds);
        }
        self.pacer.observe(detail, milliseconds);
    }

    /// Is told what a still picture cost, and how much of that was shadow maps, which a flight would not draw again.
    pub fn observe_still(&mut self, milliseconds: f64, shadow_ms: f64) {
        self.exact_ms = Some(milliseconds);
        self.pacer.observe_still(milliseconds - shadow_ms);
    }

    /// Is told that the pieces under way have been dropped.
    pub fn abandon_pieces(&mut self) {
        if self.progress == Progress::InPieces {
            self.progress = Progress::Rough;
        }
    }

    /// Is told that a still picture is up.
    pub fn finish_still(&mut self, lacks_shadows: bool) {
        self.progress = if lacks_shadows { Progress::Nearly } else { Progress::Final };
    }
}
