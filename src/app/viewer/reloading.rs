//! Opening levels in the background, and following their files. Whatever fails leaves the old level up.

use super::state::{OpenLevel, Viewer, start_job, title, watch};
use crate::app::error::AppError;
use crate::app::loader::{LoadJob, Loaded};
use crate::app::presenter::Presenter;
use crate::frame::Schedule;
use crate::render::Shaders;
use crate::session::{Load, LoadReason, Role, SessionOptions, Start, files_of, regression};
use crate::world::{Filter, OpenRequest};
use std::sync::Arc;
use std::time::Instant;

impl Viewer {
    pub(super) fn load(&mut self, request: OpenRequest, reason: LoadReason) {
        let request = match self.session() {
            Some(session) if reason != LoadReason::Open => session.amended(request),
            _ => request,
        };
        if self.loads.push(Load { request, reason }) {
            self.start_running_load();
        }
        self.screen.window.request_redraw();
    }

    fn start_running_load(&mut self) {
        let Some(load) = self.loads.running().cloned() else { return };
        self.changes.begin_load();
        self.follow_files();
        // Only the first level starts where the command line says.
        let options = self.session().map_or(self.launch.session.clone(), |session| SessionOptions {
            start: Start::default(),
            filter: Filter::default(),
            fov: self.settings.fov,
            smoothing: session.pilot.settings.smoothing,
            ..self.launch.session
        });
        let gpu = Arc::new(self.screen.gpu.clone().into());
        let job = LoadJob { request: load.request, options, tree: self.settings.tree, gpu };
        self.load_progress = start_job(job, self.proxy.clone());
    }

    /// Fails only for the first level, without which there is nothing to show.
    pub fn finish_loading(&mut self, loaded: Result<Loaded, AppError>) -> Result<(), AppError> {
        self.screen.window.request_redraw();
        let is_same_level = self.loads.running().is_some_and(|load| load.reason != LoadReason::Open);
        let files = loaded.iter().flat_map(|loaded| loaded.session.files()).collect();
        let reason = self.loads.finish(self.changes.is_changing(Role::Level));
        let shown = reason.map_or(Ok(false), |reason| self.show_level(loaded?, reason));
        self.changes.end_load((is_same_level && !matches!(shown, Ok(true))).then_some(files));
        self.follow_files();
        self.changes.catch_up(Instant::now());
        self.start_running_load();
        match shown {
            Err(error) if self.level.is_some() => self.notices.warn(format!("{error}; the old level stays up")),
            shown => drop(shown?),
        }
        Ok(())
    }

    /// Returns whether the level is up now.
    fn show_level(
        &mut self,
        Loaded { session: mut newer, level, lod_job }: Loaded,
        reason: LoadReason,
    ) -> Result<bool, AppError> {
        let on_gpu = level.finish()?;
        newer.report.warnings.extend(on_gpu.warning.clone());
        if let Some(cause) =
            self.session().filter(|_| reason == LoadReason::Changed).and_then(|old| regression(old, &newer))
        {
            self.notices.warn(format!("{cause}; the old level stays up, and F5 opens the new one anyway"));
            return Ok(false);
        }
        let (session, schedule) = match self.level.take().filter(|_| reason != LoadReason::Open) {
            Some(OpenLevel { mut session, presenter }) => {
                session.adopt(newer);
                self.notices.tell(format!("reloaded {}", session.request.name()));
                (session, presenter.schedule)
            }
            None => {
                newer.marks.light = Some(0);
                (newer, Schedule::new(None))
            }
        };
        self.screen.window.set_title(&title(&session.request));
        if let Some(note) = session.report.up_note.as_ref().filter(|_| reason == LoadReason::Open) {
            self.notices.tell(note);
        }
        if let Some(new) =
            session.request.load.scene.as_ref().filter(|scene| reason == LoadReason::Open && !scene.exists())
        {
            self.notices.tell(format!("{} does not exist yet; the first save makes it", new.display()));
        }
        self.notices.report_warnings(&session.report.warnings);
        self.level = Some(OpenLevel { session, presenter: Presenter::new(&self.renderer, on_gpu, lod_job, schedule) });
        self.panel.request = None;
        if reason == LoadReason::Open {
            self.panel.forget_level();
        }
        Ok(true)
    }

    pub fn fetch_hierarchy(&mut self) {
        if let Some(Err(error)) = self.level.as_mut().map(|level| level.presenter.fetch_hierarchy()) {
            self.notices.warn(format!("{error}; drafts are drawn smaller, but not simpler"));
        }
        if self.panel.is_open {
            self.screen.window.request_redraw();
        }
    }

    pub(super) fn follow_files(&mut self) {
        self.watcher.reenter_working_folder();
        let loading = self.loads.running().into_iter().flat_map(|load| files_of(&load.request));
        let files = self.level.iter().flat_map(|level| level.session.files()).chain(loading);
        watch(files, &self.launch, &mut self.changes, &mut self.watcher, &mut self.notices);
    }

    pub fn reload_what_changed(&mut self) {
        // Changes wait for the first level, which they may have outdated.
        let changed = if self.level.is_some() { self.changes.take_settled(Instant::now()) } else { return };
        if changed.is_empty() {
            return;
        }
        self.follow_files();
        if changed.contains(&Role::Shader) {
            match self.reload_shaders() {
                Ok(()) => self.notices.tell("reloaded the shaders"),
                Err(error) => self.notices.warn(format!("{error}; the old shaders stay")),
            }
        }
        let Some(OpenLevel { session, .. }) = &mut self.level else { return };
        self.screen.window.request_redraw();
        let request = session.request.clone();
        match session.follow(&changed) {
            Ok(true) => self.load(request, LoadReason::Changed),
            Ok(false) => {}
            Err(error) => self.notices.warn(format!("{error}; the old views and lights stay")),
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
