//! One frame of the window, and when the next is due.

use super::state::{OpenLevel, Viewer};
use crate::app::error::AppError;
use crate::app::hud;
use crate::app::screen::{Frame, Skip};
use crate::frame::{FrameInput, FrameReport, milliseconds};
use crate::session::Load;
use crate::world::Pick;
use std::io::Write;
use std::time::{Duration, Instant};

/// How often a progress bar is drawn again.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(150);

#[derive(serde::Serialize)]
struct JsonLine<'a> {
    #[serde(flatten)]
    frame: &'a FrameReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    picked: Option<&'a Pick>,
}

impl Viewer {
    pub fn redraw(&mut self) -> Result<(), AppError> {
        let started = Instant::now();
        self.wake_at = None;
        let frame = match self.screen.acquire()? {
            Ok(frame) => frame,
            Err(Skip::TryAgain) => {
                self.wake_at = Some(started + Duration::from_millis(20));
                return Ok(());
            }
            Err(Skip::Hidden) => {
                self.rest();
                return Ok(());
            }
        };
        // The interface runs first, so that what is changed in it shows in this same frame.
        self.catch_up();
        let interface = self.run_interface();
        let report = self.draw_level(&frame)?;
        self.gui.paint(&self.screen.gpu, &frame, &interface, report.is_none());
        self.screen.present(frame);

        let since = self.last_frame.replace(Instant::now()).unwrap_or(started);
        if let Some(report) = report {
            self.record(FrameReport { frame_ms: Some(milliseconds(since.elapsed())), ..report });
        }
        let progress = self.shown_load().map(|_| Instant::now() + PROGRESS_INTERVAL);
        let expiry = self.notices.next_expiry().filter(|_| self.launch.hud);
        self.wake_at = [interface.repaint_at, progress, expiry].into_iter().flatten().min();
        if self.session().is_some_and(|session| session.is_moving())
            || (self.hud.take_is_stale() && (self.launch.hud || self.panel.is_open))
        {
            self.screen.window.request_redraw();
        } else {
            self.rest();
        }
        Ok(self.screen.gpu.check()?)
    }

    fn rest(&mut self) {
        self.last_frame = None;
        self.level.iter_mut().for_each(|level| level.session.pilot.rest());
    }

    /// Asks for a frame if one is due, and returns when there will next be something to do.
    pub fn next_deadline(&mut self) -> Option<Instant> {
        if self.wake_at.take_if(|due| *due <= Instant::now()).is_some() {
            self.screen.window.request_redraw();
        }
        self.wake_at.into_iter().chain(self.changes.deadline()).min()
    }

    /// The load whose progress is on the screen.
    fn shown_load(&self) -> Option<&Load> {
        self.loads.running().filter(|_| self.launch.hud || self.level.is_none())
    }

    fn draw_level(&mut self, frame: &Frame) -> Result<Option<FrameReport>, AppError> {
        let Some(OpenLevel { session, planner, on_gpu }) = &mut self.level else { return Ok(None) };
        let (viewpoint, covered_width) = (session.viewpoint(frame.size), self.panel.covered_width(frame.size.x));
        let plan = planner.plan(&FrameInput { covered_width, ..session.frame_input(&self.settings, viewpoint) });
        self.panel.costs.record(&plan);
        self.renderer.prepare(on_gpu, &plan)?;
        let report = self.renderer.draw(on_gpu, &plan, &frame.view)?;
        Ok(Some(self.launch.session.start.label(&session.world, session.document.views(), &viewpoint.pose, report)))
    }

    fn record(&mut self, report: FrameReport) {
        if self.launch.json {
            let line = JsonLine { frame: &report, picked: self.session().and_then(|session| session.picked.as_ref()) };
            // A reader that has gone away is no reason to close the window.
            let _ = writeln!(std::io::stdout(), "{}", serde_json::json!(line));
        }
        self.hud.record(report);
    }

    fn run_interface(&mut self) -> crate::app::gui::Interface {
        let (mut actions, mut answer) = (Vec::new(), None);
        let loading = self.shown_load().map(|load| load.request.name());
        let interface = self.gui.run(&self.screen, |ui| {
            if let Some(OpenLevel { session, .. }) = &mut self.level {
                self.panel.show(ui, session, &mut self.settings, &self.hud, &self.screen.window, &mut actions);
                self.hud.show(ui, session, &self.settings, self.launch.hud);
            }
            if let Some(name) = &loading {
                hud::progress(ui, name, self.load_progress.status());
            }
            if self.launch.hud {
                self.notices.show(ui);
            }
            answer = answer.or(self.question.as_ref().and_then(|_| hud::ask_about_edits(ui)));
        });
        if let Some(answer) = answer {
            self.answer(answer);
        }
        actions.into_iter().for_each(|action| self.act(action));
        interface
    }
}
