//! Reloading: which load runs when, whether its result is fit to show, and what a session keeps of the old level.

use super::document::SceneDocument;
use super::state::Session;
use super::watch::FileRole;
use crate::camera::Pose;
use crate::level::{Disk, LoadError, Look, SceneFile};
use crate::world::OpenRequest;
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadReason {
    /// The first level, or another file: the camera starts afresh.
    Open,
    /// The user asked for it, so the result is shown even if it looks damaged.
    Reload,
    /// Its files changed, and may be only half written.
    Changed,
}

#[derive(Clone, Debug)]
pub struct Load {
    pub request: OpenRequest,
    pub reason: LoadReason,
}

/// One load runs at a time. Of those that are asked for meanwhile, only the latest is kept.
#[derive(Default)]
pub struct LoadQueue {
    running: Option<Load>,
    waiting: Option<Load>,
}

impl LoadQueue {
    pub fn running(&self) -> Option<&Load> {
        self.running.as_ref()
    }

    /// Returns whether the load is to start now.
    pub fn push(&mut self, load: Load) -> bool {
        let Some(running) = &self.running else {
            self.running = Some(load);
            return true;
        };
        // A change to the old level must not push aside the opening of a new one.
        if load.reason != LoadReason::Changed || (running.reason != LoadReason::Open && self.waiting.is_none()) {
            self.waiting = Some(load);
        }
        false
    }

    /// Ends the running load, and lets the waiting one take its place. Returns why the load ran, unless
    /// its result is out of date.
    pub fn finish(&mut self, are_files_changing: bool) -> Option<LoadReason> {
        let finished = std::mem::replace(&mut self.running, self.waiting.take())?;
        let is_outdated = finished.reason == LoadReason::Changed && (are_files_changing || self.running.is_some());
        (!is_outdated).then_some(finished.reason)
    }
}

/// Says why `new`, a reload of `old`, looks half written or broken, if it does.
pub fn regression(old: &Session, new: &Session) -> Option<String> {
    let is_default = |look: &Look| *look == Look::default();
    let defined = old.world.materials.iter().filter(|material| !is_default(&material.look));
    let defined: HashSet<&str> = defined.map(|material| &*material.name).collect();
    let has_lost_looks =
        new.world.materials.iter().any(|material| is_default(&material.look) && defined.contains(&*material.name));
    let new_warning = new.report.warnings.iter().find(|warning| !old.report.warnings.contains(warning));
    let is_cut_off = new.report.ends_mid_line
        && !old.report.ends_mid_line
        && new.world.triangle_count() < old.world.triangle_count();
    let damage = new_warning.filter(|_| new.report.damage > old.report.damage || has_lost_looks).cloned();
    damage.or_else(|| is_cut_off.then(|| format!("{}: the file ends in the middle of a line", old.request.name())))
}

/// The files of a level that are known before it is loaded.
pub fn files_of(request: &OpenRequest) -> impl Iterator<Item = (PathBuf, FileRole)> + use<> {
    let level = request.level.clone().map(|path| (path, FileRole::Level));
    level.into_iter().chain(request.scene_path().map(|path| (path, FileRole::Scene)))
}

impl Session {
    /// `request` with the unsaved choices of transparency, which only loading can apply.
    pub fn amended(&self, mut request: OpenRequest) -> OpenRequest {
        request.load.transparency = self.document.transparency_edits().clone();
        request
    }

    /// The files to watch for this level.
    pub fn files(&self) -> impl Iterator<Item = (PathBuf, FileRole)> {
        files_of(&self.request).chain(self.report.dependencies.iter().map(|path| (path.clone(), FileRole::Level)))
    }

    /// Reacts to changed files, and returns whether the level must be reloaded. Most changes to the scene file need
    /// no reload, and are applied here.
    pub fn follow(&mut self, changed: &HashSet<FileRole>) -> Result<bool, LoadError> {
        if changed.contains(&FileRole::Level) || !changed.contains(&FileRole::Scene) {
            return Ok(changed.contains(&FileRole::Level));
        }
        let Some(path) = self.request.scene_path().filter(|path| path.exists()) else { return Ok(true) };
        let file = SceneFile::read(&Disk, &path)?;
        let needs_level = self.request.load.up.or(file.up).unwrap_or_default() != self.world.coordinates.up
            || self.document.differs_in_transparency(&file);
        if !needs_level {
            self.take_in(SceneDocument::new(file, &self.survey));
        }
        Ok(needs_level)
    }

    /// Switches to the reloaded level in `newer`, but keeps the camera, the selection, the hiding and unsaved edits.
    pub fn adopt(&mut self, newer: Self) {
        let (old, new) = (&self.world, &newer.world);
        let carry = |pose: &Pose| {
            if old.coordinates == new.coordinates { *pose } else { new.pose_of(&old.view_of(String::new(), pose)) }
        };
        self.pilot.jump_to(&carry(&self.pilot.pose()));
        (self.home, self.frozen) = (carry(&self.home), self.frozen.as_ref().map(carry));
        (self.request, self.whole, self.survey, self.report) = (newer.request, newer.whole, newer.survey, newer.report);
        self.marks.ruler.iter_mut().for_each(Vec::clear);
        self.filter_again();
        self.take_in(newer.document);
    }
}
