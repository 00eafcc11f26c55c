//! When a level is loaded again, and when the result is kept from the user.

use super::Session;
use crate::level::Look;
use crate::world::OpenRequest;
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadReason {
    /// The first level, or another file: the camera starts afresh.
    Open,
    /// The user asked, so the level is taken as it is.
    Reload,
    /// Its files changed, and may be only half written.
    Changed,
}

#[derive(Clone, Debug)]
pub struct Load {
    pub request: OpenRequest,
    pub reason: LoadReason,
}

/// One load runs at a time, and the latest request waits for it.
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

/// Why a level, loaded again as `new`, looks half written or broken.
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
