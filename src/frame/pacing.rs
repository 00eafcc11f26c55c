//! Choosing how rough a draft must be, from how long frames have taken.
//!
//! Detail goes by a ladder of fixed steps. It drops as soon as frames miss the budget, and rises only when the
//! finer step is expected to fit with room to spare. What a step really cost is learnt on the way down, so a
//! step that has failed is not tried again until the view has become cheaper.

use super::input::Detail;
use super::report::FrameReport;

/// From exact to roughest. Error in pixels of a smaller picture is larger still, so one step cuts both costs.
const LADDER: [Detail; 8] = [
    Detail::EXACT,
    Detail { scale: 1.0, lod: 1.0 },
    Detail { scale: 0.8, lod: 1.0 },
    Detail { scale: 0.65, lod: 1.0 },
    Detail { scale: 0.5, lod: 1.25 },
    Detail { scale: 0.4, lod: 1.5 },
    Detail { scale: 0.334, lod: 2.0 },
    Detail { scale: 0.334, lod: 4.0 },
];
/// A step is taken to cost this many times as much as the next rougher one, until it is seen to cost more.
const USUAL_RATIO: f64 = 1.4;
/// A step is aimed at this share of the budget.
const HEADROOM: f64 = 0.9;
/// A single frame that takes this many times its budget lowers the detail. Smaller misses must repeat, since the
/// system may hold up any frame.
const CERTAIN_MISS: f64 = 3.0;
const MISSES_TO_DROP: usize = 3;
const FRAMES_TO_RISE: usize = 6;
/// The ratios of steps that were jumped over are guesses, and their errors multiply.
const MAX_STEPS_UP: usize = 3;

pub struct Pacer {
    /// Milliseconds; `None` never drafts.
    pub budget: Option<f64>,
    step: usize,
    /// The latest frames at this step.
    times: Vec<f64>,
    /// Each step's cost over the next one's.
    ratios: [f64; LADDER.len()],
    /// The finer step that was just left, to be compared with the first frame of this one.
    left: Option<LeftStep>,
    /// Whether the exact picture has missed the budget, and so a hierarchy is worth building.
    pub has_missed: bool,
}

struct LeftStep {
    step: usize,
    milliseconds: f64,
}

impl Pacer {
    pub fn new(budget: Option<f64>) -> Self {
        Self { budget, step: 0, times: Vec::new(), ratios: [USUAL_RATIO; LADDER.len()], left: None, has_missed: false }
    }

    /// For the next frame in motion.
    pub fn detail(&self) -> Detail {
        self.budget.map_or(Detail::EXACT, |_| LADDER[self.step])
    }

    /// Takes what a frame in motion cost. Its time may come late, so one of another detail is ignored.
    pub fn observe(&mut self, detail: Detail, milliseconds: f64) {
        let Some(budget) = self.budget.filter(|_| detail == self.detail()) else { return };
        if let Some(left) = self.left.take() {
            let expected: f64 = self.ratios[left.step..self.step].iter().product();
            self.ratios[left.step] *= (left.milliseconds / milliseconds / expected).max(1.0);
        }
        self.times.push(milliseconds);
        let latest = |count: usize| self.times.len().checked_sub(count).map(|start| &self.times[start..]);
        let least = latest(MISSES_TO_DROP).map_or(0.0, |times| times.iter().copied().fold(f64::INFINITY, f64::min));
        if milliseconds > CERTAIN_MISS * budget {
            self.drop_from(self.step, milliseconds, budget);
        } else if least > budget {
            self.drop_from(self.step, least, budget);
        } else if let Some(times) = latest(FRAMES_TO_RISE) {
            self.rise(times.iter().copied().fold(0.0, f64::max), budget);
        }
        self.times.drain(..self.times.len().saturating_sub(FRAMES_TO_RISE));
    }

    /// Takes what the exact picture cost at rest, which is where the next flight starts from.
    pub fn observe_still(&mut self, milliseconds: f64) {
        let Some(budget) = self.budget else { return };
        let step = if milliseconds <= budget { 0 } else { self.step };
        *self = Self {
            step,
            has_missed: milliseconds > budget,
            left: (step > 0).then_some(LeftStep { step: 0, milliseconds }),
            ..Self::new(self.budget)
        };
        if step == 0 && milliseconds > CERTAIN_MISS * budget {
            self.drop_from(0, milliseconds, budget);
        }
    }

    /// Counts the exact picture as a certain miss, without its having been drawn.
    pub fn observe_too_heavy(&mut self) {
        self.has_missed = true;
        if let Some(budget) = self.budget.filter(|_| self.step == 0) {
            self.drop_from(0, CERTAIN_MISS * budget, budget);
        }
    }

    fn drop_from(&mut self, step: usize, milliseconds: f64, budget: f64) {
        self.has_missed = true;
        let steps = (milliseconds / (HEADROOM * budget)).log(USUAL_RATIO).ceil() as usize;
        self.step = (step + steps).min(LADDER.len() - 1);
        if self.step > step {
            self.left = Some(LeftStep { step, milliseconds });
            self.times.clear();
        }
    }

    fn rise(&mut self, mut expected: f64, budget: f64) {
        let finest = self.step.saturating_sub(MAX_STEPS_UP);
        while self.step > finest && expected * self.ratios[self.step - 1] <= HEADROOM * budget {
            self.step -= 1;
            expected *= self.ratios[self.step];
            self.times.clear();
        }
    }
}

/// Finds what a frame cost: from the device's timestamps, which stall nothing, or else by waiting for the frame.
/// The gap between frames will not do, since with vsync it is never under the monitor's period.
pub struct FrameClock {
    always_waits: bool,
    /// Metal can advertise timestamps and then return zeros.
    timestamps_failed: bool,
}

impl FrameClock {
    pub fn new(always_waits: bool) -> Self {
        Self { always_waits, timestamps_failed: false }
    }

    /// Whether the frame that has just been submitted must be waited for.
    pub fn must_wait(&self) -> bool {
        self.always_waits || self.timestamps_failed
    }

    /// In milliseconds, if it is known. `has_timestamps` says whether some have been read into `report`, real or not.
    pub fn cost(&mut self, report: &FrameReport, has_timestamps: bool, waited_ms: Option<f64>) -> Option<f64> {
        let gpu_ms = report.gpu_ms.filter(|&gpu_ms| gpu_ms > 0.0);
        if has_timestamps {
            self.timestamps_failed = gpu_ms.is_none();
        }
        waited_ms.or(gpu_ms.map(|gpu_ms| gpu_ms.max(report.cpu_ms)))
    }
}
