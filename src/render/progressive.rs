//! An exact picture that is drawn a piece at a time, into the renderer's scratch picture.

use super::{GpuError, GpuLevel, Renderer};
use crate::frame::{FramePlan, FrameReport, PassKind, PassPlan, PassTimes, PieceSize, Pieces, milliseconds};
use std::time::Instant;

pub struct Progressive {
    pub plan: FramePlan,
    pieces: Pieces,
    cpu_ms: f64,
    /// The time spent on it so far, and the part of that which was shadow maps.
    pub spent_ms: f64,
    pub shadow_ms: f64,
    passes: Option<PassTimes>,
}

impl Progressive {
    /// The plan must have been prepared. Until it is finished, the renderer may only show its kept picture.
    pub fn new(renderer: &mut Renderer, level: &GpuLevel, plan: FramePlan, size: PieceSize) -> Self {
        renderer.upload(level, &plan);
        let cpu_ms = plan.report.cpu_ms;
        Self {
            plan,
            pieces: Pieces::new(size),
            cpu_ms,
            spent_ms: cpu_ms,
            shadow_ms: 0.0,
            passes: Some(PassTimes::new()),
        }
    }

    /// Draws at least one piece, and goes on for about this long. Once all are drawn, the picture becomes
    /// the kept one, and its figures are returned.
    pub fn advance(
        &mut self,
        renderer: &mut Renderer,
        level: &GpuLevel,
        turn_ms: f64,
    ) -> Result<Option<FrameReport>, GpuError> {
        let until = self.spent_ms + turn_ms;
        while let Some(piece) = self.pieces.next(&self.plan) {
            self.draw(renderer, level, piece)?;
            if self.spent_ms >= until && !self.unfinished().is_empty() {
                return Ok(None);
            }
        }
        renderer.keep_scratch_picture();
        let report = FrameReport { cpu_ms: self.cpu_ms, frame_ms: Some(self.spent_ms), ..self.plan.report.clone() };
        Ok(Some(report.with_passes(self.passes.take())))
    }

    pub fn unfinished(&self) -> &[PassPlan] {
        self.pieces.unfinished(&self.plan)
    }

    fn draw(&mut self, renderer: &mut Renderer, level: &GpuLevel, piece: PassPlan) -> Result<(), GpuError> {
        let (started, kind) = (Instant::now(), piece.pass.kind());
        self.cpu_ms += renderer.draw_passes(level, &self.plan, &[piece], &renderer.scratch_picture())?;
        renderer.gpu.finish()?;
        let spent = milliseconds(started.elapsed());
        self.spent_ms += spent;
        self.shadow_ms += if kind == PassKind::Shadows { spent } else { 0.0 };
        let time = renderer.take_times().pop().and_then(|timed| timed.passes?.remove(&kind));
        self.passes = self.passes.take().zip(time).map(|(mut passes, time)| {
            *passes.entry(kind).or_default() += time;
            passes
        });
        Ok(())
    }
}
