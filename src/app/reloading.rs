//! Opening levels in the background, and following their files. Whatever fails leaves the old level up.

use super::launch::AppError;
use super::loader::Loaded;
use super::presenter::{OpenLevel, Presenter};
use super::screen::title;
use super::viewer::Viewer;
use crate::frame::{Schedule, ShownTree};
use crate::level::{Disk, FileSource};
use crate::platform::Instant;
use crate::render::Shaders;
use crate::session::{FileRole, Load, LoadReason, SessionOptions, Start, regression};
use crate::world::{Filter, OpenRequest};

impl Viewer {
    pub(super) fn load(&mut self, request: OpenRequest, reason: LoadReason) {
        let request = match self.session() {
            Some(session) if reason != LoadReason::Open => session.amended(request),
            _ => request,
        };
        if self.loader.queue.push(Load { request, reason }) {
            self.start_running_load();
        }
        self.screen.window.request_redraw();
    }

    fn start_running_load(&mut self) {
        self.follow_files();
        // Only the first level starts where the command line says.
        let options = self.session().map_or(self.launch.session.clone(), |session| SessionOptions {
            start: Start::default(),
            filter: Filter::default(),
            fov: self.settings.fov,
            smoothing: session.pilot.settings.smoothing,
            ..self.launch.session
        });
        self.loader.start(options, self.settings.tree);
    }

    /// Fails only for the first level, without which there is nothing to show.
    pub fn finish_loading(&mut self) -> Result<(), AppError> {
        let Some(loaded) = self.loader.take() else { return Ok(()) };
        self.screen.window.request_redraw();
        let is_same_level = self.loader.queue.running().is_some_and(|load| load.reason != LoadReason::Open);
        let files = loaded.iter().flat_map(|loaded| loaded.session.files()).collect();
        let reason = self.loader.queue.finish(self.loader.changes.is_changing(FileRole::Level));
        let shown = reason.map_or(Ok(false), |reason| self.show_level(loaded.map_err(AppError::Job)?, reason));
        self.loader.changes.end_load((is_same_level && !matches!(shown, Ok(true))).then_some(files));
        self.follow_files();
        self.loader.changes.catch_up(Instant::now());
        if self.loader.queue.running().is_some() {
            self.start_running_load();
        }
        match shown {
            Err(error) if self.level.is_some() => {
                self.ui.notices.report_reload(FileRole::Level, Err(format!("{error}; the old level stays up")));
            }
            shown => drop(shown?),
        }
        Ok(())
    }

    /// Returns whether the level is up now.
    fn show_level(
        &mut self,
        Loaded { session: mut newer, level, simplifier }: Loaded,
        reason: LoadReason,
    ) -> Result<bool, AppError> {
        let on_gpu = level.finish()?;
        newer.report.warnings.extend(on_gpu.warning.clone());
        if let Some(cause) =
            self.session().filter(|_| reason == LoadReason::Changed).and_then(|old| regression(old, &newer))
        {
            let refusal = format!("{cause}; the old level stays up, and F5 opens the new one anyway");
            self.ui.notices.report_reload(FileRole::Level, Err(refusal));
            return Ok(false);
        }
        [FileRole::Level, FileRole::Scene].into_iter().for_each(|role| self.ui.notices.report_reload(role, Ok(())));
        // The new level numbers its materials anew.
        self.level.iter_mut().for_each(|level| level.session.leave_ideas(&mut self.settings));
        let tree = self.session().map(|session| self.settings.shown_tree.name(&session.world));
        let trees = (0..newer.world.groups.len() as u32).map(ShownTree::Material).chain([ShownTree::Placements]);
        self.settings.shown_tree =
            trees.into_iter().find(|new| Some(new.name(&newer.world)) == tree).unwrap_or_default();
        let (session, schedule) = match self.level.take().filter(|_| reason != LoadReason::Open) {
            Some(OpenLevel { mut session, presenter }) => {
                session.adopt(newer);
                self.ui.notices.tell(format!("reloaded {}", session.request.name()));
                (session, presenter.schedule)
            }
            None => {
                newer.marks.light = Some(0);
                self.settings.look_through(&newer.home_view);
                (newer, Schedule::new(None))
            }
        };
        self.screen.window.set_title(&title(&session.request));
        if let Some(note) = session.report.up_note.as_ref().filter(|_| reason == LoadReason::Open) {
            self.ui.notices.tell(note);
        }
        if let Some(new) = session
            .request
            .load
            .scene
            .as_ref()
            .filter(|scene| reason == LoadReason::Open && Disk.identify(scene).is_none())
        {
            self.ui.notices.tell(format!("{} does not exist yet; the first save makes it", new.display()));
        }
        self.ui.notices.report_warnings(&session.report.warnings);
        self.level =
            Some(OpenLevel { session, presenter: Presenter::new(&self.renderer, on_gpu, simplifier, schedule) });
        self.ui.panel.request = None;
        if reason == LoadReason::Open {
            self.ui.panel.forget_level();
        }
        Ok(true)
    }

    pub fn fetch_hierarchy(&mut self) {
        let Some(OpenLevel { presenter, .. }) = &mut self.level else { return };
        if let Err(error) = presenter.fetch_hierarchies(&self.renderer) {
            self.ui.notices.warn(format!("{error}; drafts are drawn smaller, but not simpler"));
        }
        if self.ui.panel.is_open || presenter.schedule.wants_frame() {
            self.screen.window.request_redraw();
        }
    }

    pub fn follow_files(&mut self) {
        if let Err(warning) = self.loader.follow(self.level.as_ref().map(|level| &level.session)) {
            self.ui.notices.warn(warning);
        }
    }

    pub fn reload_what_changed(&mut self) {
        // Changes wait for the first level, which they may have outdated.
        let changed = if self.level.is_some() { self.loader.changes.take_settled(Instant::now()) } else { return };
        if changed.is_empty() {
            return;
        }
        self.follow_files();
        if changed.contains(&FileRole::Shader) {
            let reloaded = self.reload_shaders().inspect(|()| self.ui.notices.tell("reloaded the shaders"));
            let reloaded = reloaded.map_err(|error| format!("{error}; the old shaders stay"));
            self.ui.notices.report_reload(FileRole::Shader, reloaded);
        }
        let Some(OpenLevel { session, .. }) = &mut self.level else { return };
        self.screen.window.request_redraw();
        let request = session.request.clone();
        match session.follow(&changed) {
            Ok(true) => self.load(request, LoadReason::Changed),
            _ if !changed.contains(&FileRole::Scene) => {}
            followed => {
                let followed = followed.map(drop).map_err(|error| format!("{error}; the old views and lights stay"));
                self.ui.notices.report_reload(FileRole::Scene, followed);
            }
        }
    }

    fn reload_shaders(&mut self) -> Result<(), AppError> {
        if let Some(folder) = &self.launch.shaders {
            self.renderer.use_shaders(Shaders::from_folder(folder)?)?;
            self.level.iter_mut().for_each(|level| level.presenter.invalidate());
        }
        Ok(())
    }
}
