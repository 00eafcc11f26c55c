//! Drawing an exact picture a slice at a time, so that the window answers meanwhile.

use super::gpu::{Fence, GpuError};
use super::level::GpuLevel;
use super::renderer::Renderer;
use crate::frame::{FramePlan, FrameReport, PassKind, PassPlan, PassTimes, SliceSize, Slicer, milliseconds};
use crate::platform::{IS_BROWSER, Instant};

/// A plan on its way into the renderer's scratch picture.
pub struct Progressive {
    pub plan: FramePlan,
    slices: Slicer,
    cpu_ms: f64,
    /// The time spent on it so far, and the part of that which was shadow maps.
    pub spent_ms: f64,
    pub shadow_ms: f64,
    passes: Option<PassTimes>,
    in_flight: Option<SlicesInFlight>,
}

struct SlicesInFlight {
    started: Instant,
    are_shadows: bool,
    fence: Fence,
}

impl Progressive {
    /// The plan must have been prepared. Until it is finished, the renderer may only show its kept picture.
    pub fn new(renderer: &mut Renderer, level: &GpuLevel, plan: FramePlan, size: SliceSize) -> Self {
        renderer.upload(level, &plan);
        let cpu_ms = plan.report.cpu_ms;
        let (slices, passes) = (Slicer::new(size), Some(PassTimes::new()));
        Self { plan, slices, cpu_ms, spent_ms: cpu_ms, shadow_ms: 0.0, passes, in_flight: None }
    }

    /// Draws at least one slice, and goes on for about this long, or until a browser's device has work left. Once all
    /// are drawn, the picture becomes the kept one, and its figures are returned.
    pub fn advance(
        &mut self,
        renderer: &mut Renderer,
        level: &GpuLevel,
        turn_ms: f64,
    ) -> Result<Option<FrameReport>, GpuError> {
        let until = self.spent_ms + turn_ms;
        loop {
            if let Some(done) = self.in_flight.take_if(|slices| slices.fence.is_passed(&renderer.gpu)) {
                self.add_times(renderer, &done);
                if self.unfinished().is_empty() {
                    break;
                }
            }
            if self.in_flight.is_some() || self.spent_ms > until {
                return Ok(None);
            }
            self.submit(renderer, level)?;
        }
        renderer.keep_scratch_picture();
        let report = FrameReport { cpu_ms: self.cpu_ms, frame_ms: Some(self.spent_ms), ..self.plan.report.clone() };
        Ok(Some(report.with_passes(self.passes.take())))
    }

    pub fn unfinished(&self) -> &[PassPlan] {
        self.slices.unfinished(&self.plan)
    }

    fn submit(&mut self, renderer: &mut Renderer, level: &GpuLevel) -> Result<(), GpuError> {
        // A browser takes milliseconds to say that its device is done, so there small passes go together.
        let (started, slices) = (Instant::now(), self.slices.next_few(&self.plan, IS_BROWSER));
        self.cpu_ms += renderer.draw_passes(level, &self.plan, &slices, &renderer.scratch_picture())?;
        let are_shadows = slices.first().is_some_and(|slice| slice.pass.kind() == PassKind::Shadows);
        self.in_flight = Some(SlicesInFlight { started, are_shadows, fence: renderer.gpu.finish()? });
        Ok(())
    }

    fn add_times(&mut self, renderer: &mut Renderer, done: &SlicesInFlight) {
        let spent = milliseconds(done.fence.time_since(done.started));
        self.spent_ms += spent;
        self.shadow_ms += if done.are_shadows { spent } else { 0.0 };
        renderer.add_times_to(&mut self.passes);
    }
}
