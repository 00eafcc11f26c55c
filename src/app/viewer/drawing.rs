//! One frame of the window, and when the next is due.

use super::state::{OpenLevel, Viewer};
use crate::app::error::AppError;
use crate::app::gui::Interface;
use crate::app::message::Message;
use crate::app::panel::Figures;
use crate::app::popups;
use crate::app::presenter::Picture;
use crate::app::screen::Skip;
use crate::frame::{FrameInput, FrameReport, milliseconds};
use crate::session::{Load, Session, Start};
use crate::world::Selection;
use glam::UVec2;
use std::io::Write;
use std::time::{Duration, Instant};

/// How often a progress bar is drawn again.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(150);

#[derive(serde::Serialize)]
struct JsonLine<'a> {
    #[serde(flatten)]
    frame: &'a FrameReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    picked: Option<&'a Selection>,
}

impl Viewer {
    pub fn redraw(&mut self) -> Result<(), AppError> {
        let (started, size) = (Instant::now(), self.screen.size());
        self.wake_at = None;
        if self.screen.is_hidden(size) {
            self.rest();
            return Ok(());
        }
        // The interface runs first, so that what is changed in it shows in this same frame.
        self.catch_up();
        self.record_finished_picture();
        self.follow_budget(size);
        let interface = self.run_interface();
        match self.present(size, &interface, started)? {
            None => {}
            Some(Skip::TryAgain) => {
                self.wake_at = Some(started + Duration::from_millis(20));
                return Ok(());
            }
            Some(Skip::Hidden) => {
                self.rest();
                return Ok(());
            }
        }
        self.record_finished_picture();

        let progress = self.shown_load().map(|_| Instant::now() + PROGRESS_INTERVAL);
        let expiry = self.notices.next_expiry().filter(|_| self.launch.hud);
        self.wake_at = [interface.repaint_at, progress, expiry].into_iter().flatten().min();
        let is_hud_stale = self.hud.take_is_stale() && (self.launch.hud || self.panel.is_open);
        let is_moving = self.session().is_some_and(|session| session.is_moving());
        let is_rough = self.level.as_ref().is_some_and(|level| level.presenter.schedule.wants_frame());
        if !self.is_refining() && (is_moving || is_rough || is_hud_stale) {
            self.screen.window.request_redraw();
        } else if !is_moving {
            self.rest();
        }
        Ok(self.screen.gpu.check()?)
    }

    /// Puts the level and the interface on the screen, if there is anything to show and somewhere to show it.
    fn present(&mut self, size: UVec2, interface: &Interface, started: Instant) -> Result<Option<Skip>, AppError> {
        let Self { level, renderer, screen, settings, .. } = self;
        let mut shown = None;
        if let Some(OpenLevel { session, presenter }) = level {
            presenter.schedule.pacer.budget = settings.target_fps.frame_budget(&screen.gpu.profile, self.monitor_rate);
            let input = session.frame_input(settings, session.viewpoint(size));
            let input = FrameInput { covered_width: self.panel.covered_width(size.x), ..input };
            let Some(picture) = presenter.choose(renderer, &input, session.pilot.is_moving())? else { return Ok(None) };
            shown = Some((&*session, presenter, input, picture));
        }
        let frame = match screen.acquire(size, settings.vsync)? {
            Ok(frame) => frame,
            Err(skip) => return Ok(Some(skip)),
        };
        let drawn = match &mut shown {
            Some((session, presenter, input, Picture::New { detail, is_still })) => {
                let input = FrameInput { detail: *detail, ..*input };
                Some(presenter.draw(renderer, &input, *is_still, session.pilot.is_moving(), &frame.output)?)
            }
            Some((.., Picture::Kept)) => {
                renderer.show_kept_picture(&frame.output);
                None
            }
            None => None,
        };
        self.gui.paint(&screen.gpu, &frame, interface, shown.is_none());
        screen.present(frame);

        let since = self.last_frame.replace(Instant::now()).unwrap_or(started);
        let Some((session, presenter, ..)) = shown else { return Ok(None) };
        let measured =
            drawn.map(|drawn| presenter.measure(renderer, drawn, milliseconds(since.elapsed()))).transpose()?;
        if presenter.schedule.pacer.has_missed {
            let window = self.proxy.clone();
            presenter.simplifier.start(&screen.gpu, move || drop(window.send_event(Message::Simplified)));
        }
        if let Some(report) = measured.clone().or_else(|| presenter.kept.clone()).filter(|_| self.launch.json) {
            print_frame(session, &self.launch.session.start, report);
        }
        measured.into_iter().for_each(|report| self.hud.record(report));
        Ok(None)
    }

    /// Whether the exact picture is being drawn in slices.
    pub fn is_refining(&self) -> bool {
        self.level.as_ref().is_some_and(|level| level.presenter.is_refining() && !level.session.pilot.is_moving())
    }

    /// Draws some more of it, and asks for a frame once it is whole.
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

    fn record_finished_picture(&mut self) {
        if let Some(OpenLevel { presenter, .. }) = &mut self.level
            && std::mem::take(&mut presenter.has_finished)
            && let Some(report) = &presenter.kept
        {
            self.hud.record(report.clone());
        }
    }

    /// The audit has the size that was asked for, as `abtview audit` would; the HUD has the window's.
    fn follow_budget(&mut self, size: UVec2) {
        let Some(OpenLevel { session, .. }) = &mut self.level else { return };
        self.auditor.follow(session, &self.settings, self.launch.size, &mut self.notices);
        if self.launch.hud && session.has_budget(&self.settings) {
            session.measure(&self.settings, size);
        }
    }

    fn rest(&mut self) {
        self.last_frame = None;
        self.monitor_rate = self.screen.monitor_rate();
        self.level.iter_mut().for_each(|level| level.session.pilot.rest());
    }

    /// Asks for a frame if one is due, and returns when there will next be something to do.
    pub fn next_deadline(&mut self) -> Option<Instant> {
        if self.wake_at.take_if(|due| *due <= Instant::now()).is_some() {
            self.screen.window.request_redraw();
        }
        self.wake_at.into_iter().chain(self.changes.deadline().filter(|_| self.level.is_some())).min()
    }

    /// The load whose progress is on the screen.
    fn shown_load(&self) -> Option<&Load> {
        self.loads.running().filter(|_| self.launch.hud || self.level.is_none())
    }

    fn run_interface(&mut self) -> Interface {
        let (mut actions, mut answer) = (Vec::new(), None);
        let loading = self.shown_load().map(|load| load.request.name());
        let interface = self.gui.run(&self.screen, |ui| {
            if let Some(OpenLevel { session, presenter }) = &mut self.level {
                self.panel.show(
                    ui,
                    session,
                    &Figures { hud: &self.hud, presenter },
                    &mut self.settings,
                    &self.screen.window,
                    &mut actions,
                );
                if self.launch.hud {
                    self.hud.show(ui, session, &self.settings, &self.screen.gpu.profile);
                }
            }
            self.help.show(ui);
            self.auditor.show(ui, self.launch.hud);
            if let Some(name) = &loading {
                popups::progress(ui, name, self.load_progress.status());
            }
            if self.launch.hud {
                self.notices.show(ui);
            }
            answer = answer.or(self.question.as_ref().and_then(|_| popups::ask_about_edits(ui)));
        });
        if let Some(answer) = answer {
            self.answer(answer);
        }
        actions.into_iter().for_each(|action| self.act(action));
        interface
    }
}

fn print_frame(session: &Session, start: &Start, report: FrameReport) {
    let frame = &start.label(&session.world, session.document.views(), &session.pilot.pose(), report);
    // A reader that has gone away is no reason to close the window.
    let _ = writeln!(
        std::io::stdout(),
        "{}",
        serde_json::json!(JsonLine { frame, picked: session.marks.selection.as_deref() })
    );
}
