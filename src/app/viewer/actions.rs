//! What each action does to the window. The match has no catch-all, so a new action must be handled to compile.

use super::state::{OpenLevel, Viewer};
use crate::app::action::{Action, Exit};
use crate::app::message::Message;
use crate::app::popups::Answer;
use crate::frame::{FrameInput, Marks};
use crate::render::PictureFormat;
use crate::session::LoadReason;
use crate::world::OpenRequest;
use std::error::Error;
use std::io::Write;
use std::path::PathBuf;
use winit::window::UserAttentionType;

impl Viewer {
    pub fn act(&mut self, action: Action) {
        if self.failure.is_some() {
            return self.screen.window.request_user_attention(Some(UserAttentionType::Critical));
        }
        self.screen.window.request_redraw();
        self.catch_up();
        let session = self.level.as_mut().map(|level| &mut level.session);
        match action {
            Action::Settings(action) => action.apply(&mut self.settings),
            Action::Session(action) => {
                if let Some(Err(refusal)) = session.map(|session| action.apply(session, &mut self.settings)) {
                    self.notices.tell(refusal);
                }
            }
            Action::SaveView => {
                if let Some(session) = session {
                    self.notices.tell(format!("this is now {}", session.add_view()));
                    self.save(false);
                }
            }
            Action::SaveScene => drop(self.save(true)),
            Action::Reload => self.reload(),
            Action::ApplyTransparency => {
                if let Some(request) = session.map(|session| session.request.clone()) {
                    self.load(request, LoadReason::Reload);
                }
            }
            Action::ChooseLevel => self.choose_level(),
            Action::Hud => self.launch.hud ^= true,
            Action::Help => self.help.is_open ^= true,
            Action::Panel => {
                self.panel.is_open ^= true;
                self.pointer.release(&self.screen.window);
            }
            Action::CaptureMouse | Action::Escape if self.pointer.is_captured() => {
                self.pointer.release(&self.screen.window)
            }
            Action::CaptureMouse => {
                if !self.pointer.capture(&self.screen.window) {
                    self.notices.warn("the system refused to capture the mouse; drag with the right button instead");
                }
            }
            Action::Escape if self.help.is_open => self.help.is_open = false,
            Action::Escape => {
                let is_marked = |marks: &mut Marks| marks.ruler.take().is_some() || marks.selection.take().is_some();
                if !session.is_some_and(|session| is_marked(&mut session.marks)) {
                    self.act(Action::Leave(Exit::Quit));
                }
            }
            Action::Leave(exit) if session.as_ref().is_some_and(|session| session.document.has_unsaved_edits()) => {
                self.pointer.release(&self.screen.window);
                self.question = Some(exit);
            }
            Action::Leave(exit) => self.leave(exit),
            Action::Screenshot => match self.screenshot() {
                Ok(name) => self.notices.tell(format!("saved {name}")),
                Err(error) => self.notices.warn(format!("no screenshot was saved: {error}")),
            },
        }
    }

    pub fn answer(&mut self, answer: Answer) {
        self.screen.window.request_redraw();
        if let Some(exit) = self.question.take()
            && (answer == Answer::Discard || (answer == Answer::Save && self.save(true)))
        {
            self.leave(exit);
        } else if self.failure.is_some() {
            self.question = Some(Exit::Quit);
        }
    }

    /// The dialog waits on a thread of its own, so that the window goes on answering.
    fn choose_level(&mut self) {
        if std::mem::replace(&mut self.is_choosing, true) {
            return;
        }
        let level = self.session().and_then(|session| session.request.level.as_deref()?.canonicalize().ok());
        let folder = level.as_deref().and_then(|level| level.parent()).unwrap_or(".".as_ref());
        let dialog = rfd::AsyncFileDialog::new().set_title("Open a level").set_directory(folder);
        let (chosen, window) = (dialog.add_filter("Levels", &["obj", "gltf", "glb"]).pick_file(), self.proxy.clone());
        std::thread::spawn(move || {
            let path = pollster::block_on(chosen).map(|file| file.path().into());
            // Sending fails only if the window has closed.
            drop(window.send_event(Message::Chosen(path)));
        });
    }

    pub fn open_chosen(&mut self, path: Option<PathBuf>) {
        self.is_choosing = false;
        match path {
            Some(path) => self.act(Action::Leave(Exit::Open(path))),
            None => self.notices.tell("no level was chosen; one can also be dropped here, or typed in the panel"),
        }
        self.screen.window.request_redraw();
    }

    /// With the options that the panel holds, which may name another level.
    fn reload(&mut self) {
        let Some(session) = self.session() else { return };
        let request = self.panel.request.clone().unwrap_or_else(|| session.request.clone());
        let level = session.request.level.clone();
        match request.level.clone().filter(|_| request.level != level) {
            Some(other) => self.act(Action::Leave(Exit::Open(other))),
            None => self.load(OpenRequest { level, ..request }, LoadReason::Reload),
        }
    }

    /// Returns whether it worked, and says so either way.
    fn save(&mut self, with_lights: bool) -> bool {
        let Some(OpenLevel { session, .. }) = &mut self.level else { return false };
        let saved = session.save(with_lights);
        match &saved {
            Ok(path) => self.notices.tell(format!("saved {}", path.display())),
            Err(error) => self.notices.warn(format!(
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
                (request.may_guess_up, request.eye_height, self.settings.section) = (true, None, None);
                self.load(request, LoadReason::Open);
            }
        }
    }

    fn screenshot(&mut self) -> Result<String, Box<dyn Error>> {
        let OpenLevel { session, presenter } = self.level.as_mut().ok_or("no level is open yet")?;
        let viewpoint = session.viewpoint(self.screen.size().max(glam::UVec2::ONE));
        let marks = &Marks { selection: None, ..session.marks.clone() };
        let input = FrameInput { marks, ..session.frame_input(&self.settings, viewpoint) };
        let picture = presenter.capture(&mut self.renderer, &input)?;
        let (png, mut number) = (PictureFormat::Png.encode(&picture)?, 1);
        loop {
            let name = format!("abtview-{number:04}.png");
            match std::fs::File::create_new(&name) {
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => number += 1,
                file => return Ok(file.and_then(|mut file| file.write_all(&png)).map(|()| name)?),
            }
        }
    }
}
