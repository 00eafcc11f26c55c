//! What each action does to the window, and what the window does when its device fails.

use super::keys::{Action, Exit};
use super::launch::AppError;
use super::loader::Message;
use super::presenter::OpenLevel;
use super::ui::Answer;
use super::viewer::Viewer;
use crate::frame::{FrameInput, Marks, Quality};
use crate::level::{Disk, FileSource};
use crate::platform::{self, IS_BROWSER};
use crate::render::{GpuError, encode_picture};
use crate::session::LoadReason;
use crate::world::OpenRequest;
use std::error::Error;
use std::path::{Path, PathBuf};
use winit::window::UserAttentionType;

impl Viewer {
    /// The match has no catch-all, so a new action must be handled for this to compile.
    pub fn act(&mut self, action: Action) {
        if self.failure.is_some() {
            return self.screen.window.request_user_attention(Some(UserAttentionType::Critical));
        }
        self.screen.window.request_redraw();
        self.level.iter_mut().for_each(|level| level.presenter.expect_change());
        self.catch_up();
        let session = self.level.as_mut().map(|level| &mut level.session);
        match action {
            Action::Settings(action) => action.apply(&mut self.settings),
            Action::Session(action) => {
                if let Some(Err(refusal)) = session.map(|session| action.apply(session, &mut self.settings)) {
                    self.ui.notices.tell(refusal);
                }
            }
            Action::Tell(text) => self.ui.notices.tell(text),
            Action::SaveView => {
                if let Some(session) = session {
                    self.ui.notices.tell(format!("this is now {}", session.add_view(&self.settings)));
                    self.save(false);
                }
            }
            Action::SaveScene => {
                let view = session.and_then(|session| session.keep_section(&self.settings));
                view.into_iter().for_each(|view| self.ui.notices.tell(format!("the section is kept with {view}")));
                self.save(true);
            }
            Action::CopyCommand => {
                let Some(session) = session else { return };
                let view = session.world.view_of(String::new(), &session.pilot.pose());
                let place = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.into());
                let command = platform::page_address()
                    .unwrap_or_else(|| session.command(place, &self.settings, self.screen.size(), &view));
                let outcome = if self.ui.gui.clipboard.copy(&command) { "copied" } else { "there is no clipboard for" };
                self.ui.notices.tell(format!("{outcome}: {command}"));
            }
            Action::Reload => self.reload(),
            Action::ApplyTransparency => {
                if let Some(request) = session.map(|session| session.request.clone()) {
                    self.load(request, LoadReason::Reload);
                }
            }
            Action::ChooseLevel => {
                let (level, window) =
                    (session.and_then(|open| open.request.level.as_deref()), self.loader.events.clone());
                platform::choose_level(level, move |path| drop(window.send_event(Message::Chosen(path))));
            }
            Action::Hud => self.ui.has_hud ^= true,
            Action::Help => self.ui.help.is_open ^= true,
            Action::Panel => {
                self.ui.panel.is_open ^= true;
                self.pointer.release(&self.screen.window);
            }
            Action::CaptureMouse | Action::Escape if self.pointer.is_captured() => {
                self.pointer.release(&self.screen.window)
            }
            Action::CaptureMouse => {
                if !self.pointer.capture(&self.screen.window) {
                    self.ui.notices.warn("the system refused to capture the mouse; drag with the right button instead");
                }
            }
            Action::Escape if self.ui.help.is_open => self.ui.help.is_open = false,
            Action::Escape => {
                let has_dropped = session.is_some_and(|session| session.escape(&mut self.settings));
                if !has_dropped && !std::mem::take(&mut self.ui.panel.is_open) && !IS_BROWSER {
                    self.act(Action::Leave(Exit::Quit));
                }
            }
            Action::Leave(exit) if session.as_ref().is_some_and(|session| session.document.has_unsaved_edits()) => {
                self.pointer.release(&self.screen.window);
                self.ui.question = Some(exit);
            }
            Action::Leave(exit) => self.leave(exit),
            Action::Screenshot => match self.take_screenshot() {
                Ok(()) => self.save_screenshot(),
                Err(error) => self.ui.notices.warn(format!("no screenshot was saved: {error}")),
            },
        }
    }

    pub fn answer(&mut self, answer: Answer) {
        self.screen.window.request_redraw();
        if let Some(exit) = self.ui.question.take()
            && (answer == Answer::Discard || (answer == Answer::Save && self.save(true)))
        {
            self.leave(exit);
        } else if self.failure.is_some() {
            self.ui.question = Some(Exit::Quit);
        }
    }

    pub fn open_chosen(&mut self, path: Option<PathBuf>) {
        match path {
            Some(path) => self.act(Action::Leave(Exit::Open(path))),
            None => self.ui.notices.tell("no level was chosen; one can also be dropped here, or typed in the panel"),
        }
        self.screen.window.request_redraw();
    }

    /// With the options that the panel holds, which may name another level.
    fn reload(&mut self) {
        let Some(session) = self.session() else { return };
        let request = self.ui.panel.request.clone().unwrap_or_else(|| session.request.clone());
        let level = session.request.level.clone();
        match request.level.clone().filter(|_| request.level != level) {
            Some(other) => self.act(Action::Leave(Exit::Open(other))),
            None => self.load(OpenRequest { level, ..request }, LoadReason::Reload),
        }
    }

    /// Returns whether it worked, and says so either way.
    fn save(&mut self, is_all: bool) -> bool {
        let Some(OpenLevel { session, .. }) = &mut self.level else { return false };
        let was_there = session.request.scene_path().is_some_and(|path| Disk.identify(&path).is_some());
        let saved = session.save(is_all);
        match &saved {
            Ok(path) if IS_BROWSER => {
                let name = path.file_name().unwrap_or_default().display();
                if was_there {
                    self.ui.notices.tell(format!("downloaded {name}; it belongs beside the level"));
                } else {
                    self.ui.notices.warn(format!("downloaded a new {name}; none was read, so it must not replace one"));
                }
            }
            Ok(path) => self.ui.notices.tell(format!("saved {}", path.display())),
            Err(error) => self.ui.notices.warn(format!(
                "not saved: {error}; the file is as it was and the changes are still here, so Ctrl+S can try again"
            )),
        }
        self.follow_files();
        saved.is_ok()
    }

    fn leave(&mut self, exit: Exit) {
        match exit {
            Exit::Quit => self.wants_to_quit = true,
            Exit::Open(path) => {
                // The scene file, the up axis and the heights belonged to the level before.
                let mut request = OpenRequest { level: Some(path), ..self.launch.request.clone() };
                (request.load.scene, request.load.up) = (None, None);
                (request.may_guess_up, request.eye_height, self.settings.chosen_section) = (true, None, None);
                self.load(request, LoadReason::Open);
            }
        }
    }

    fn take_screenshot(&mut self) -> Result<(), Box<dyn Error>> {
        let OpenLevel { session, presenter } = self.level.as_mut().ok_or("no level is open yet")?;
        self.gathering.finish(session, &self.settings, &mut self.ui.notices);
        let viewpoint = session.viewpoint(self.screen.size().max(glam::UVec2::ONE));
        let marks = &Marks { selection: None, ..session.marks.clone() };
        let input = FrameInput { marks, ..session.frame_input(&self.settings, viewpoint) };
        self.screenshot = Some(presenter.capture(&mut self.renderer, &input)?);
        Ok(())
    }

    /// Does nothing until the device has handed the picture over.
    pub fn save_screenshot(&mut self) {
        let Some(picture) = self.screenshot.as_ref().and_then(|taken| taken.picture(&self.screen.gpu)) else { return };
        self.screenshot = None;
        let save = || -> Result<String, Box<dyn Error>> {
            Ok(platform::save_screenshot(&encode_picture(&picture?, image::ImageFormat::Png)?)?)
        };
        match save() {
            Ok(name) => self.ui.notices.tell(format!("saved {name}")),
            Err(error) => self.ui.notices.warn(format!("no screenshot was saved: {error}")),
        }
        self.screen.window.request_redraw();
    }
}

/// Shrinking a window below this many pixels a side would free no memory to speak of.
const SMALLEST_SIDE: u32 = 320;
const QUESTION: &str = "Enter saves your unsaved changes, and Delete discards them";

impl Viewer {
    /// Answers an error by drawing less, or by asking about unsaved edits. It hands the error back if the window is to
    /// close at once.
    pub fn survive(&mut self, error: AppError) -> Result<(), AppError> {
        if matches!(error, AppError::Gpu(GpuError::OutOfMemory)) && self.level.is_some() && self.draw_less() {
            return Ok(());
        }
        if !self.session().is_some_and(|session| session.document.has_unsaved_edits()) {
            return Err(error);
        }
        // Nothing can be drawn any more, so the title asks.
        self.ui.notices.warn(format!("{error}; in the window, {QUESTION}"));
        self.screen.window.set_title(&format!("abtview - drawing has failed. {QUESTION}"));
        self.pointer.release(&self.screen.window);
        (self.ui.question, self.ui.panel.is_open, self.failure) = (Some(Exit::Quit), false, Some(error));
        Ok(())
    }

    /// Gives up the high quality first, and then size. Returns whether there was anything to give up.
    fn draw_less(&mut self) -> bool {
        let size = self.screen.size();
        if self.settings.quality == Quality::High {
            self.settings.quality = Quality::Low;
            self.ui.notices.warn("the graphics device is out of memory, so the quality is low now");
        } else if size.max_element() > SMALLEST_SIDE && !IS_BROWSER {
            let smaller = (size * 2 / 3).max(glam::UVec2::ONE);
            self.screen.shrink_to(smaller);
            let (width, height) = (smaller.x, smaller.y);
            self.ui
                .notices
                .warn(format!("the graphics device is out of memory, so the window is {width}x{height} now"));
        } else {
            return false;
        }
        self.renderer.recover();
        self.level.iter_mut().for_each(|level| level.presenter.invalidate());
        self.screen.window.request_redraw();
        true
    }
}
