//! Opening levels in the background, and following their files. Whatever fails leaves the old level up.

use super::{Viewer, title};
use crate::app::AppError;
use crate::app::loader::{Loaded, Loading, Occasion};
use crate::app::session::Session;
use crate::app::watch::Role;
use crate::render::Shaders;
use crate::world::{Request, Start};

impl Viewer {
    pub(super) fn load(&mut self, request: Request, occasion: Occasion) {
        match &self.loading {
            None => {
                self.loading = Some(Loading::start(
                    request,
                    occasion,
                    self.settings.tree,
                    self.screen.gpu.clone(),
                    self.proxy.clone(),
                ))
            }
            // A change to the old level must not push aside the opening of a new one.
            Some(loading)
                if occasion == Occasion::Changed && (loading.occasion == Occasion::Open || self.queued.is_some()) => {}
            Some(_) => self.queued = Some((request, occasion)),
        }
        self.screen.window.request_redraw();
    }

    /// Fails only for the first level, without which there is nothing to show.
    pub fn finish_loading(&mut self, loaded: Result<Loaded, AppError>) -> Result<(), AppError> {
        let Some(Loading { request, occasion, .. }) = self.loading.take() else { return Ok(()) };
        self.screen.window.request_redraw();
        if let Some((request, occasion)) = self.queued.take() {
            self.load(request, occasion);
        }
        let is_outdated = self.loading.is_some() || self.watch.is_changing(Role::Level);
        if occasion == Occasion::Changed && is_outdated {
            return Ok(());
        }

        let start = if self.session.is_none() { self.launch.start.clone() } else { Start::default() };
        let smoothing = self.session.as_ref().map_or(self.launch.smoothing, |session| session.pilot.settings.smoothing);
        let newer = loaded
            .and_then(|loaded| Session::new(request, loaded, &start, self.settings.fov, smoothing, self.launch.time));
        match (newer, &mut self.session) {
            (Err(error), None) => return Err(error),
            (Err(error), Some(_)) => self.notices.warn(format!("{error}; the old level stays up")),
            (Ok(newer), Some(session)) if occasion != Occasion::Open => {
                if let Some(cause) = session.regression(&newer).filter(|_| occasion == Occasion::Changed) {
                    self.notices.warn(format!("{cause}; the old level stays up, and F5 opens the new one anyway"));
                    return Ok(());
                }
                session.adopt(newer);
                self.notices.tell(format!("reloaded {}", session.request.name()));
                self.greet_level();
            }
            (Ok(newer), _) => {
                self.screen.window.set_title(&title(&newer.request));
                self.session = Some(newer);
                self.panel.eye_height = None;
                self.greet_level();
            }
        }
        Ok(())
    }

    fn greet_level(&mut self) {
        self.panel.request = None;
        self.follow_files();
        if let Some(session) = &self.session {
            self.notices.report_warnings(&session.level.world.warnings);
        }
    }

    pub(super) fn follow_files(&mut self) {
        let shaders = Shaders::embedded();
        let shaders = self
            .launch
            .shaders
            .iter()
            .flat_map(|folder| shaders.file_names().map(|name| (folder.join(name), Role::Shader)));
        if let Err(error) = self.watch.follow(self.session.iter().flat_map(Session::files).chain(shaders)) {
            self.notices.warn(format!("files cannot be watched ({error}); F5 reloads the level"));
        }
    }

    pub fn reload_what_changed(&mut self) {
        let changed = self.watch.take_settled();
        if let Some(folder) = self.launch.shaders.as_ref().filter(|_| changed.contains(&Role::Shader)) {
            match Shaders::from_folder(folder)
                .map_err(AppError::from)
                .and_then(|shaders| Ok(self.renderer.use_shaders(shaders)?))
            {
                Ok(()) => self.notices.tell("reloaded the shaders"),
                Err(error) => self.notices.warn(format!("{error}; the old shaders stay")),
            }
            self.session.iter_mut().for_each(|session| session.level.plan.shadows.invalidate());
        }
        let Some(session) = self.session.as_mut().filter(|_| !changed.is_empty()) else { return };
        self.screen.window.request_redraw();
        let is_current = if changed.contains(&Role::Level) {
            Ok(false)
        } else if changed.contains(&Role::Scene) {
            session.reload_scene()
        } else {
            Ok(true)
        };
        match is_current {
            Ok(true) => {}
            Ok(false) => {
                let request = session.request.clone();
                self.load(request, Occasion::Changed);
            }
            Err(error) => self.notices.warn(format!("{error}; the old views and lights stay")),
        }
    }
}
