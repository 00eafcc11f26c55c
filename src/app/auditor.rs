//! Auditing in the background while the heat map is shown, and again whenever what it depends on changes.

use super::jobs::{Inquiry, JobProgress, Task};
use super::ui::{Notices, progress};
use crate::audit::{AuditOptions, AuditProgress, BudgetMap};
use crate::frame::{Overlay, Settings};
use crate::session::Session;
use egui::{Align2, Ui};
use glam::UVec2;
use std::sync::Arc;
use std::time::Duration;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Auditor {
    /// The one that is running, or else the last.
    audit: Option<Inquiry<AuditOptions, BudgetMap>>,
}

impl Auditor {
    /// Starts an audit if one is due, and gives a finished one's heat map to the session.
    pub fn follow(&mut self, session: &mut Session, settings: &Settings, size: UVec2, notices: &mut Notices) {
        if !settings.shows(Overlay::Budget) {
            self.audit.take_if(|audit| audit.job.is_running());
            return;
        }
        let options = session.audit_options(settings, size);
        self.audit.take_if(|audit| !audit.is_for(session, &options));
        let Some(outcome) = self.audit.get_or_insert_with(|| start_audit(session, options)).job.take() else {
            return;
        };
        match &outcome {
            Ok(BudgetMap { verdict, .. }) => notices.tell(format!("audit: {verdict}; a click on the map goes there")),
            Err(error) => notices.warn(format!("no audit: {error}")),
        }
        session.heat_map = outcome.ok().map(|map| Arc::new(map.heat_map));
    }

    pub fn is_running(&self) -> bool {
        self.audit.as_ref().is_some_and(|audit| audit.job.is_running())
    }

    /// While an audit runs, this also asks for the frame that will find it finished.
    pub fn show(&self, ui: &Ui, has_hud: bool) {
        let Some(audit) = self.audit.as_ref().filter(|_| self.is_running()) else { return };
        ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
        let JobProgress { step, share } = audit.job.progress();
        if has_hud {
            progress(ui, Align2::CENTER_BOTTOM, step, share, 200.0);
        }
    }
}

fn start_audit(session: &Session, options: AuditOptions) -> Inquiry<AuditOptions, BudgetMap> {
    let images = session.report.images.clone();
    Inquiry::start(session, options, Task::Audit, move |world, options, status| {
        let show = |phase, share| status.show(phase, share);
        let progress = AuditProgress { show: &show, is_cancelled: &status.is_cancelled };
        BudgetMap::new(world, &images, options, progress).map_err(|error| error.to_string())
    })
}
