//! The open window: its parts, one frame of it, and when the next is due.

use super::auditor::Auditor;
use super::gathering::Gathering;
use super::launch::{AppError, Launch};
use super::loader::{Loader, Message};
use super::pointer::Pointer;
use super::presenter::{OpenLevel, Showing};
use super::screen::{Screen, Skip};
use super::touch::Fingers;
use super::ui::{Interface, InterfaceInput, InterfaceOutput, Tessellated};
use crate::frame::{FrameInput, FrameReport, Overlay, Quality, Settings, milliseconds};
use crate::level::printable_json;
use crate::platform::{self, IS_BROWSER, Instant};
use crate::render::{ReadBack, Renderer, Shaders};
use crate::session::{Load, LoadReason, Session};
use crate::world::{Lighting, Selection};
use glam::UVec2;
use std::io::Write;
use std::time::Duration;
use winit::event_loop::EventLoopProxy;

/// How often a progress bar is drawn again.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(150);
/// How soon a surface that gave no frame is asked again.
const RETRY_INTERVAL: Duration = Duration::from_millis(20);
/// How soon a browser's device is asked again whether it has finished.
const DEVICE_INTERVAL: Duration = Duration::from_millis(1);

pub(super) struct Viewer {
    pub launch: Launch,
    pub settings: Settings,
    /// `None` until the first level has loaded.
    pub level: Option<OpenLevel>,
    pub loader: Loader,
    pub pointer: Pointer,
    pub fingers: Fingers,
    pub ui: Interface,
    pub renderer: Renderer,
    pub wants_to_quit: bool,
    /// A fatal error, held while the user is asked about unsaved edits. Nothing is drawn meanwhile.
    pub failure: Option<AppError>,
    pub gathering: Gathering,
    pub auditor: Auditor,
    /// One that has been drawn, and is yet to be saved.
    pub screenshot: Option<ReadBack>,
    timing: FrameTiming,
    /// It comes last, so that it is dropped after all that lives on its device.
    pub screen: Screen,
}

#[derive(Default)]
struct FrameTiming {
    /// When the last frame was shown, unless the window has rested since.
    last_frame: Option<Instant>,
    /// When to draw again although nothing moves.
    wake_at: Option<Instant>,
    /// Whether a frame is due as soon as the device has caught up.
    is_held_back: bool,
    /// When the tour of the ideas next changes by itself.
    next_depth: Option<Instant>,
    /// The refresh rate of the monitor that the window was on when it last rested.
    monitor_rate: Option<f64>,
}

impl Viewer {
    /// One frame of the window.
    pub fn redraw(&mut self) -> Result<(), AppError> {
        let (started, size) = (Instant::now(), self.screen.size());
        self.timing.wake_at = None;
        if self.screen.is_hidden(size) {
            self.rest();
            return Ok(());
        }
        self.measure_frames();
        self.timing.is_held_back = self.is_device_behind();
        if self.timing.is_held_back {
            return Ok(());
        }
        self.catch_up();
        // The interface runs before the level is drawn, so that what is changed in it shows in this same frame.
        let interface = self.run_interface(size);
        match self.draw(size, &interface, started)? {
            Ok(()) => self.schedule_next_frame(&interface),
            Err(Skip::TryAgain) => self.timing.wake_at = Some(started + RETRY_INTERVAL),
            Err(Skip::Hidden) => self.rest(),
        }
        Ok(self.screen.gpu.check()?)
    }

    /// Moves the camera up to now, and returns the session.
    pub fn catch_up(&mut self) -> Option<&mut Session> {
        let session = &mut self.level.as_mut()?.session;
        session.catch_up(Instant::now());
        Some(session)
    }

    fn run_interface(&mut self, size: UVec2) -> Tessellated {
        self.record_finished_picture();
        if let Some(OpenLevel { session, .. }) = &mut self.level {
            // The audit has the size that was asked for, as `abtview audit` would; the HUD has the window's.
            self.auditor.follow(session, &self.settings, self.launch.size, &mut self.ui.notices);
            // The first picture does not wait for the survey that gathering starts with.
            if !self.ui.hud.frame_times.is_empty() {
                self.gathering.follow(session, &self.settings, &mut self.ui.notices);
            }
            if self.ui.has_hud && (session.has_budget(&self.settings) || self.settings.shows(Overlay::Budget)) {
                session.measure(&self.settings, size);
            }
            if session.pilot.take_fall() {
                self.ui.notices.tell("there is no floor down there, so you are back");
            }
            if !(self.ui.panel.is_open && (self.ui.gui.is_typing() || self.ui.gui.is_under_pointer())) {
                session.end_edit();
            }
            self.timing.next_depth = session.follow_ideas(&mut self.settings, Instant::now());
        }
        let has_hud = self.ui.has_hud;
        let input = InterfaceInput {
            loading: self.shown_load().map(|load| (load.request.name(), self.loader.progress())),
            level: self.level.as_mut(),
            settings: &mut self.settings,
            show_jobs: &|ui| {
                self.auditor.show(ui, has_hud);
                self.gathering.show(ui, has_hud);
            },
        };
        let InterfaceOutput { shapes, actions, answer } = self.ui.run(&self.screen, input);
        answer.into_iter().for_each(|answer| self.answer(answer));
        actions.into_iter().for_each(|action| self.act(action));
        shapes
    }

    /// Puts the level on the screen, with the interface over it.
    fn draw(&mut self, size: UVec2, interface: &Tessellated, started: Instant) -> Result<Result<(), Skip>, AppError> {
        let Self { level, renderer, screen, ui, timing, .. } = self;
        let Some(OpenLevel { session, presenter }) = level else {
            return Ok(screen.acquire(size, self.settings.vsync)?.map(|frame| {
                ui.gui.paint(&screen.gpu, &frame, interface, true);
                screen.present(frame);
            }));
        };
        let settings = &session.settings_for_budget(&self.settings);
        let input = session.frame_input(settings, session.viewpoint(size));
        let (input, is_flying) = (
            FrameInput {
                covered_width: ui.panel.covered_width(size.x),
                has_legends: !ui.has_hud,
                counts_placements: self.launch.json,
                ..input
            },
            session.pilot.is_moving(),
        );

        presenter.schedule.pacer.budget = settings.target_fps.frame_budget(&screen.gpu.profile, timing.monitor_rate);
        let Some(showing) = presenter.choose(renderer, &input, is_flying)? else { return Ok(Ok(())) };
        let frame = match screen.acquire(size, settings.vsync)? {
            Ok(frame) => frame,
            Err(skip) => return Ok(Err(skip)),
        };
        let submitted = match showing {
            Showing::New { detail, is_still } => {
                Some(presenter.draw(renderer, &FrameInput { detail, ..input }, is_still, is_flying, &frame.output)?)
            }
            Showing::Kept => {
                renderer.show_kept_picture(&frame.output);
                None
            }
        };
        ui.gui.paint(&screen.gpu, &frame, interface, false);
        screen.present(frame);

        let gap_ms = milliseconds(timing.last_frame.replace(Instant::now()).unwrap_or(started).elapsed());
        presenter.note_presented(&screen.gpu, submitted, gap_ms)?;
        if showing == Showing::Kept {
            self.finish_frame(None);
        }
        self.measure_frames();
        Ok(Ok(()))
    }

    /// Takes the figures of each frame that the device has finished. Returns whether there were any.
    fn measure_frames(&mut self) -> bool {
        let mut has_any = false;
        while let Some(report) = self.level.as_mut().and_then(|level| level.presenter.measure(&mut self.renderer)) {
            self.finish_frame(Some(report));
            has_any = true;
        }
        has_any
    }

    fn frames_in_flight(&self) -> usize {
        self.level.as_ref().map_or(0, |level| level.presenter.frames_in_flight())
    }

    /// A GPU may draw one frame while the next is planned. A software adapter would only share its cores with that.
    fn is_device_behind(&self) -> bool {
        self.frames_in_flight() > usize::from(!self.screen.gpu.profile.is_software)
    }

    /// Takes what a browser's device has finished since the last turn of the loop.
    pub fn follow_device(&mut self) {
        let is_hud_stale = self.measure_frames() && self.take_is_hud_stale();
        if is_hud_stale || (self.timing.is_held_back && !self.is_device_behind()) {
            self.timing.is_held_back = false;
            self.screen.window.request_redraw();
        }
        self.save_screenshot();
    }

    fn take_is_hud_stale(&mut self) -> bool {
        self.ui.hud.take_is_stale() && (self.ui.has_hud || self.ui.panel.is_open)
    }

    /// Passes on a frame's figures, and starts simplifying the level once it has proved too slow.
    fn finish_frame(&mut self, report: Option<FrameReport>) {
        #[derive(serde::Serialize)]
        struct JsonLine<'a> {
            #[serde(flatten)]
            frame: FrameReport,
            #[serde(skip_serializing_if = "Option::is_none")]
            picked: Option<&'a Selection>,
        }
        let Some(OpenLevel { session, presenter }) = &mut self.level else { return };
        if presenter.schedule.pacer.has_missed {
            let window = self.loader.events.clone();
            presenter.simplifier.start(&self.screen.gpu, move || drop(window.send_event(Message::Simplified)));
        }
        if let Some(frame) = report.clone().or_else(|| presenter.kept.clone()).filter(|_| self.launch.json) {
            let (start, views) = (&self.launch.session.start, session.document.views());
            let frame = start.label(&session.world, views, &session.pilot.pose(), frame);
            let line = serde_json::json!(JsonLine { frame, picked: session.marks.selection.as_deref() });
            // A reader that has gone away is no reason to close the window.
            let _ = writeln!(platform::stdout(), "{}", printable_json(&line.to_string()));
        }
        report.into_iter().for_each(|report| self.ui.hud.record(report));
    }

    /// Asks for the next frame if anything still moves or is unfinished. Otherwise the window draws nothing.
    fn schedule_next_frame(&mut self, interface: &Tessellated) {
        self.record_finished_picture();
        let progress = self.shown_load().map(|_| Instant::now() + PROGRESS_INTERVAL);
        let expiry = self.ui.notices.next_expiry().filter(|_| self.ui.has_hud);
        self.timing.wake_at =
            [interface.repaint_at, progress, expiry, self.timing.next_depth].into_iter().flatten().min();
        let is_hud_stale = self.take_is_hud_stale();
        let is_moving = self.session().is_some_and(|session| session.is_moving());
        let is_rough = self.level.as_ref().is_some_and(|level| level.presenter.schedule.wants_frame());
        if !self.is_refining() && (is_moving || is_rough || is_hud_stale) {
            self.screen.window.request_redraw();
        } else if !is_moving {
            self.rest();
        }
    }

    fn rest(&mut self) {
        (self.timing.last_frame, self.timing.monitor_rate) = (None, self.screen.monitor_rate());
        self.level.iter_mut().for_each(|level| level.session.pilot.rest());
    }

    /// Asks for a frame if one is due, and returns when there will next be something to do.
    pub fn next_deadline(&mut self) -> Option<Instant> {
        if self.timing.wake_at.take_if(|due| *due <= Instant::now()).is_some() {
            self.screen.window.request_redraw();
        }
        let is_device_busy = self.frames_in_flight() > 0 || self.is_refining() || self.screenshot.is_some();
        // A desktop has waited for its last slice, and goes straight on.
        let device = is_device_busy.then(|| Instant::now() + if IS_BROWSER { DEVICE_INTERVAL } else { Duration::ZERO });
        let files = self.loader.changes.deadline().filter(|_| self.level.is_some());
        [self.timing.wake_at, device, files].into_iter().flatten().min()
    }

    /// Whether the exact picture is being drawn in slices.
    fn is_refining(&self) -> bool {
        self.level.as_ref().is_some_and(|level| level.presenter.is_refining() && !level.session.pilot.is_moving())
    }

    /// Draws some more slices, and asks for a frame once the picture is whole.
    pub fn refine(&mut self) -> Result<(), AppError> {
        if self.is_refining()
            && let Some(OpenLevel { presenter, .. }) = &mut self.level
        {
            presenter.refine(&mut self.renderer)?;
            if !presenter.is_refining() {
                self.screen.window.request_redraw();
            }
        }
        Ok(())
    }

    /// Gives the HUD the figures of a picture whose last slice has just been drawn.
    fn record_finished_picture(&mut self) {
        if let Some(OpenLevel { presenter, .. }) = &mut self.level
            && std::mem::take(&mut presenter.has_finished)
            && let Some(report) = &presenter.kept
        {
            self.ui.hud.record(report.clone());
        }
    }

    /// The load whose progress is in the window. A page shows that itself.
    fn shown_load(&self) -> Option<&Load> {
        self.loader.queue.running().filter(|_| !IS_BROWSER && (self.ui.has_hud || self.level.is_none()))
    }

    pub fn session(&self) -> Option<&Session> {
        self.level.as_ref().map(|level| &level.session)
    }

    /// Starts to load the first level, and opens the window and the device meanwhile.
    pub fn open(
        launch: Launch,
        events: EventLoopProxy<Message>,
        open_screen: impl FnOnce(&Launch) -> Result<Screen, AppError>,
    ) -> Result<Self, AppError> {
        let mut loader = Loader::new(events, launch.shaders.clone());
        loader.queue.push(Load { request: launch.request.clone(), reason: LoadReason::Open });
        let watching = loader.follow(None);
        loader.start(launch.session.clone(), launch.settings.tree);

        let screen = open_screen(&launch)?;
        loader.gpu.get_or_init(|| screen.gpu.clone());
        let window = loader.events.clone();
        screen.gpu.on_loss(move || drop(window.send_event(Message::DeviceLost)));
        let mut renderer = Renderer::for_window(&screen.gpu, screen.format());
        if let Some(folder) = &launch.shaders {
            renderer.use_shaders(Shaders::from_folder(folder)?)?;
        }
        let mut settings = launch.settings.clone();
        if !launch.is_quality_chosen && screen.gpu.profile.prefers_low_quality {
            settings.quality = Quality::Low;
        }
        renderer.make_common_pipelines(&settings.style(&screen.gpu.profile, &Lighting::default()));
        let mut ui = Interface::new(&screen, launch.hud);
        watching.unwrap_or_else(|warning| ui.notices.warn(warning));
        screen.window.request_redraw();

        let timing = FrameTiming { monitor_rate: screen.monitor_rate(), ..FrameTiming::default() };
        let (level, pointer, fingers, wants_to_quit, failure, gathering, auditor, screenshot) = Default::default();
        Ok(Self {
            launch,
            settings,
            level,
            loader,
            pointer,
            fingers,
            ui,
            renderer,
            wants_to_quit,
            failure,
            gathering,
            auditor,
            screenshot,
            timing,
            screen,
        })
    }
}
