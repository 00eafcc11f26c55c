//! One frame of the window, and when the next is due.

use super::Viewer;
use crate::app::AppError;
use crate::app::hud::{self, Answer};
use crate::app::screen::{Frame, Skip};
use crate::world::{FrameReport, Pick};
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
            self.record(FrameReport { frame_ms: Some(since.elapsed().as_secs_f64() * 1e3), ..report });
        }
        let progress = self
            .loading
            .as_ref()
            .filter(|_| self.launch.hud || self.session.is_none())
            .map(|_| Instant::now() + PROGRESS_INTERVAL);
        let expiry = self.notices.next_expiry().filter(|_| self.launch.hud);
        self.wake_at = [interface.repaint_at, progress, expiry].into_iter().flatten().min();
        if self.session.as_ref().is_some_and(|session| session.is_moving())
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
        self.session.iter_mut().for_each(|session| session.pilot.rest());
    }

    /// Asks for a frame if one is due, and returns when there will next be something to do.
    pub fn next_deadline(&mut self) -> Option<Instant> {
        if self.wake_at.take_if(|due| *due <= Instant::now()).is_some() {
            self.screen.window.request_redraw();
        }
        self.wake_at.into_iter().chain(self.watch.deadline()).min()
    }

    fn draw_level(&mut self, frame: &Frame) -> Result<Option<FrameReport>, AppError> {
        let Some(session) = &mut self.session else { return Ok(None) };
        let shot = session.shot(frame.size);
        self.renderer.covered_width = self.panel.covered_width(frame.size.x);
        let report = self.renderer.frame(&mut session.level, &self.settings, &shot, &frame.view)?;
        Ok(Some(self.launch.start.echo(&session.level.world, &shot.pose, report)))
    }

    fn record(&mut self, report: FrameReport) {
        if self.launch.json {
            let line = JsonLine {
                frame: &report,
                picked: self.session.as_ref().and_then(|session| session.level.picked.as_ref()),
            };
            // A reader that has gone away is no reason to close the window.
            let _ = writeln!(std::io::stdout(), "{}", serde_json::json!(line));
        }
        self.hud.record(report);
    }

    fn run_interface(&mut self) -> crate::app::gui::Interface {
        let (mut actions, mut answer) = (Vec::new(), None);
        let interface = self.gui.run(&self.screen, |ui| {
            if let Some(session) = &mut self.session {
                self.panel.show(ui, session, &mut self.settings, &self.hud, &self.screen.window, &mut actions);
                self.hud.show(ui, session, &self.settings, self.launch.hud);
            }
            if let Some(loading) = self.loading.as_ref().filter(|_| self.launch.hud || self.session.is_none()) {
                hud::progress(ui, loading);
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

    pub fn answer(&mut self, answer: Answer) {
        self.screen.window.request_redraw();
        if let Some(exit) = self.question.take()
            && (answer == Answer::Discard || (answer == Answer::Save && self.save(true)))
        {
            self.leave(exit);
        }
    }
}
