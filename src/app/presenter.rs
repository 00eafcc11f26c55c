//! Drawing one level in the window: drafts in motion, and the exact picture at rest.

use super::simplifier::Simplifier;
use crate::frame::{
    Detail, Difference, FrameClock, FrameInput, FramePlan, FrameReport, GroupCost, InputSnapshot, NextFrame, PassKind,
    Planner, Schedule, SliceSize, Style, milliseconds, warm_up_passes,
};
use crate::platform::{IS_BROWSER, Instant};
use crate::render::{Fence, Gpu, GpuError, GpuLevel, Offscreen, Output, Progressive, ReadBack, Renderer};
use crate::session::Session;
use std::collections::VecDeque;
use std::time::Duration;

/// The shadow cubes that one frame may draw for lights that stand still: in a draft, and otherwise.
const DRAFT_SHADOWS: usize = 1;
const EXACT_SHADOWS: usize = 4;
/// Bands are made thinner where the last exact frame shows that they would take longer than this.
const LONGEST_BAND_MS: f64 = 80.0;

/// A session, with what it takes to draw it.
pub(super) struct OpenLevel {
    pub session: Session,
    pub presenter: Presenter,
}

/// What is to be put on the screen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Showing {
    New { detail: Detail, is_still: bool },
    Kept,
}

/// A new picture that has been submitted.
pub(super) struct Submitted {
    pub report: FrameReport,
    detail: Detail,
    is_still: bool,
    /// When its timed part began.
    started: Instant,
}

/// A frame that has been presented, and that the device may still be drawing.
struct FrameInFlight {
    /// `None` if it only showed the kept picture.
    picture: Option<Submitted>,
    /// Since the frame before.
    gap_ms: f64,
    /// `None` if its timestamps will do.
    fence: Option<Fence>,
    is_exact: bool,
}

pub(super) struct Presenter {
    pub schedule: Schedule,
    pub simplifier: Simplifier,
    /// Each material group's cost in the last exact frame.
    pub costs: Vec<GroupCost>,
    /// The figures of the renderer's kept picture, while that is the latest.
    pub kept: Option<FrameReport>,
    /// Whether the kept picture has been finished since this was last cleared.
    pub has_finished: bool,
    /// Whether the latest picture is the exact one of the view as it is, but for lights that have moved since.
    is_exact: bool,
    /// Whether the device has put that on the screen, and nothing has been asked for since.
    pub shows_exact: bool,
    /// Whether the device has finished any frame of this level.
    pub has_drawn: bool,
    in_flight: VecDeque<FrameInFlight>,
    planner: Planner,
    clock: FrameClock,
    pub level: GpuLevel,
    /// What the last picture that was begun shows.
    snapshot: Option<InputSnapshot>,
    progressive: Option<Progressive>,
    /// The style whose pipelines have all been used.
    warmed: Option<Style>,
}

impl Presenter {
    pub fn new(renderer: &Renderer, level: GpuLevel, simplifier: Simplifier, schedule: Schedule) -> Self {
        Self {
            schedule,
            simplifier,
            costs: Vec::new(),
            kept: None,
            has_finished: false,
            is_exact: false,
            shows_exact: false,
            has_drawn: false,
            in_flight: VecDeque::new(),
            planner: Planner::new(renderer.gpu.profile),
            clock: FrameClock::new(renderer.gpu.profile.waits_for_frames),
            level,
            snapshot: None,
            progressive: None,
            warmed: None,
        }
    }

    /// Makes the next frame draw everything again, as after a change of shaders.
    pub fn invalidate(&mut self) {
        self.planner.invalidate_shadows();
        (self.snapshot, self.progressive, self.kept) = (None, None, None);
    }

    /// Notes that what is on the screen, or on its way there, is not the last word.
    pub fn expect_change(&mut self) {
        self.shows_exact = false;
        self.in_flight.iter_mut().for_each(|frame| frame.is_exact = false);
    }

    pub fn is_refining(&self) -> bool {
        self.progressive.is_some()
    }

    /// Decides what this frame of the window shows. `None` leaves the screen as it is until more slices are drawn.
    pub fn choose(
        &mut self,
        renderer: &mut Renderer,
        input: &FrameInput,
        is_flying: bool,
    ) -> Result<Option<Showing>, GpuError> {
        let is_first = self.snapshot.is_none();
        let difference = self.snapshot.as_ref().map_or(Difference::Contents, |snapshot| snapshot.difference(input));
        let difference = if is_flying { Difference::Camera } else { difference };
        if matches!(difference, Difference::Camera | Difference::Contents) {
            self.is_exact = false;
            self.expect_change();
        }
        let next = self.schedule.next(difference, self.kept.is_some());
        if next != NextFrame::Unchanged {
            self.abandon_slices();
            self.snapshot.get_or_insert_with(|| InputSnapshot::of(input)).update(input);
        }
        match next {
            NextFrame::Paced(detail) => return Ok(Some(Showing::New { detail, is_still: false })),
            NextFrame::Still => return Ok(Some(Showing::New { detail: Detail::EXACT, is_still: true })),
            NextFrame::StillInSlices => {
                // A sliced frame can afford all its shadow maps, except the first, which should come soon.
                let most_new_shadows = if is_first { EXACT_SHADOWS } else { usize::MAX };
                let plan = self.plan(renderer, &FrameInput { most_new_shadows, ..*input }, true)?;
                // A heavy picture may take minutes, so there must be something to look at meanwhile.
                if self.kept.is_none() && self.declines(renderer, &plan) {
                    return Ok(Some(Showing::New { detail: self.schedule.pacer.detail(), is_still: false }));
                }
                self.begin_slices(renderer, plan)?;
            }
            NextFrame::Unchanged => {}
        }
        Ok(self.kept.as_ref().map(|_| Showing::Kept))
    }

    /// Draws slices for one turn.
    pub fn refine(&mut self, renderer: &mut Renderer) -> Result<(), GpuError> {
        let Some(progressive) = &mut self.progressive else { return Ok(()) };
        if let Some(report) = progressive.advance(renderer, &self.level, self.schedule.turn_ms())? {
            self.schedule.observe_still(progressive.spent_ms, progressive.shadow_ms);
            self.schedule.finish_still(progressive.plan.lights.lacks_shadows);
            self.is_exact = !progressive.plan.lights.lacks_shadows;
            (self.kept, self.progressive, self.has_finished) = (Some(report), None, true);
        }
        Ok(())
    }

    /// Plans a frame and draws it to `output`. A draft at rest is kept, to stay up while the exact picture is drawn.
    pub fn draw(
        &mut self,
        renderer: &mut Renderer,
        input: &FrameInput,
        is_still: bool,
        is_flying: bool,
        output: &Output,
    ) -> Result<Submitted, GpuError> {
        let is_draft = input.detail != Detail::EXACT;
        let most_new_shadows = if is_draft { DRAFT_SHADOWS } else { EXACT_SHADOWS };
        let plan = self.plan(renderer, &FrameInput { most_new_shadows, ..*input }, is_still)?;
        if !is_draft && self.declines(renderer, &plan) {
            let draft = FrameInput { detail: self.schedule.pacer.detail(), ..*input };
            return self.draw(renderer, &draft, false, is_flying, output);
        }
        let started = Instant::now() - Duration::from_secs_f64(plan.report.cpu_ms / 1e3);
        let is_kept = is_draft && !is_flying;
        let report =
            renderer.draw(&self.level, &plan, &if is_kept { renderer.kept_picture() } else { output.clone() })?;
        if is_kept {
            renderer.show_kept_picture(output);
        }
        self.kept = is_kept.then(|| report.clone());
        if is_still {
            self.schedule.finish_still(plan.lights.lacks_shadows);
            self.is_exact = !plan.lights.lacks_shadows;
        }
        self.planner.recycle(plan);
        Ok(Submitted { report, detail: input.detail, is_still, started })
    }

    /// A desktop waits for the frame here, if that is the way to time it.
    pub fn note_presented(&mut self, gpu: &Gpu, picture: Option<Submitted>, gap_ms: f64) -> Result<(), GpuError> {
        // Nothing else keeps a browser from queueing frames without end.
        let needs_fence = IS_BROWSER || (picture.is_some() && self.clock.must_wait());
        let fence = needs_fence.then(|| gpu.finish()).transpose()?;
        self.in_flight.push_back(FrameInFlight { picture, gap_ms, fence, is_exact: self.is_exact });
        Ok(())
    }

    /// How many frames the device has yet to finish, as far as [`Self::measure`] has seen. On a desktop, none.
    pub fn frames_in_flight(&self) -> usize {
        self.in_flight.len()
    }

    /// Tells the schedule what the oldest new picture cost, if the device has finished it, and returns its figures.
    /// A GPU's times come a few frames late, so that nothing stalls.
    pub fn measure(&mut self, renderer: &mut Renderer) -> Option<FrameReport> {
        let is_done = |frame: &mut FrameInFlight| frame.fence.iter().all(|fence| fence.is_passed(&renderer.gpu));
        let FrameInFlight { picture, gap_ms, fence, is_exact } = self.in_flight.pop_front_if(is_done)?;
        (self.has_drawn, self.shows_exact) = (true, is_exact);
        let Some(Submitted { report, detail, is_still, started }) = picture else { return self.measure(renderer) };
        let fence = fence.filter(|_| self.clock.must_wait());
        let waited_ms = fence.map(|fence| milliseconds(fence.time_since(started)).max(report.cpu_ms));
        let planned = Detail { lod: report.lod as f32, ..detail };
        let timed = renderer.take_times().pop().filter(|timed| timed.detail == planned);
        let has_timestamps = timed.is_some();
        let report = FrameReport { frame_ms: Some(gap_ms), ..report }.with_passes(timed.and_then(|timed| timed.passes));
        match self.clock.cost(&report, has_timestamps, waited_ms) {
            Some(cost) if is_still => {
                let shadows = report.passes.as_ref().and_then(|passes| passes.get(&PassKind::Shadows));
                self.schedule.observe_still(cost, shadows.copied().unwrap_or_default());
            }
            Some(cost) => self.schedule.observe_paced(detail, cost),
            None => {}
        }
        if let Some(kept) = &mut self.kept {
            kept.clone_from(&report);
        }
        Some(report)
    }

    /// The exact picture, whatever is on the screen.
    pub fn capture(&mut self, renderer: &mut Renderer, input: &FrameInput) -> Result<ReadBack, GpuError> {
        self.abandon_slices();
        self.schedule.abandon_slices();
        let target = Offscreen::new(renderer, input.viewpoint.size)?;
        let plan = self.plan(renderer, input, true)?;
        target.draw(renderer, &mut self.level, &plan)?;
        target.begin_read(&renderer.gpu)
    }

    /// Takes the hierarchies, if they are ready. A draft that stands in for a heavy picture is then drawn again.
    pub fn fetch_hierarchies(&mut self, renderer: &Renderer) -> Result<(), String> {
        self.simplifier.fetch(&mut self.level)?;
        if self.progressive.as_ref().is_some_and(|progressive| progressive.plan.is_heavy(&renderer.gpu.profile)) {
            self.abandon_slices();
            self.schedule.abandon_slices();
            self.kept = None;
        }
        Ok(())
    }

    /// Drops an exact plan that is too heavy to be tried, if a draft may be drawn in its place.
    fn declines(&mut self, renderer: &Renderer, plan: &FramePlan) -> bool {
        let declines = self.schedule.pacer.budget.is_some() && plan.is_heavy(&renderer.gpu.profile);
        if declines {
            self.planner.abandon(&plan.passes);
            self.schedule.observe_too_heavy();
        }
        declines
    }

    fn begin_slices(&mut self, renderer: &mut Renderer, plan: FramePlan) -> Result<(), GpuError> {
        let usual = renderer.gpu.profile.slice_size;
        let samples = f64::from(plan.views.drawn.size().element_product()) * f64::from(plan.style.effects.samples());
        // A heavy picture's time is in its triangles, and thinner bands would only draw more of them twice.
        let exact_ms = self.schedule.exact_ms().filter(|_| !plan.is_heavy(&renderer.gpu.profile));
        let fitting = exact_ms.map_or(u64::MAX, |exact| (samples * LONGEST_BAND_MS / exact) as u64);
        let size = SliceSize { samples: usual.samples.min(fitting), ..usual };
        self.progressive = Some(Progressive::new(renderer, &self.level, plan, size));
        self.refine(renderer)
    }

    fn abandon_slices(&mut self) {
        if let Some(progressive) = self.progressive.take() {
            self.planner.abandon(progressive.unfinished());
        }
    }

    /// A plan that is ready to be drawn. A still one is decided alone, as `render` decides it.
    fn plan(&mut self, renderer: &mut Renderer, input: &FrameInput, is_still: bool) -> Result<FramePlan, GpuError> {
        if is_still {
            self.planner.reset_auto_cull();
        }
        let (hierarchies, most_placed_triangles) =
            (self.simplifier.hierarchies.as_ref(), renderer.gpu.profile.most_placed_triangles());
        let plan = self.planner.plan(&FrameInput { hierarchies, most_placed_triangles, ..*input });
        if !plan.report.is_draft() {
            self.costs.clone_from(&self.planner.group_costs);
        }
        if renderer.picture_size() != Some(input.viewpoint.size) {
            self.kept = None;
        }
        renderer.prepare(&mut self.level, &plan)?;
        if self.warmed.replace(plan.style) != Some(plan.style) {
            renderer.upload(&self.level, &plan);
            let unseen = Offscreen::new(renderer, input.viewpoint.size)?;
            let passes = warm_up_passes(&plan, input.world);
            renderer.make_pipelines(&self.level, &plan.style, &passes);
            renderer.draw_passes(&self.level, &plan, &passes, &unseen.output)?;
            renderer.gpu.finish()?;
            renderer.take_times();
        }
        Ok(plan)
    }
}
