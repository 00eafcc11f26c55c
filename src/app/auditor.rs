//! Auditing in the background while the heat map is shown, and again whenever what it depends on changes.

use super::ui::{Notices, progress};
use crate::audit::{Audit, AuditError, AuditOptions, AuditProgress, Phase, audit};
use crate::frame::{Overlay, Settings};
use crate::session::Session;
use crate::world::World;
use egui::{Align2, Ui};
use glam::UVec2;
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Auditor {
    /// The one that is running, or else the last.
    job: Option<AuditJob>,
}

struct AuditJob {
    world: Weak<World>,
    options: AuditOptions,
    shared: Arc<SharedStatus>,
    is_running: bool,
}

#[derive(Default)]
struct SharedStatus {
    status: Mutex<AuditStatus>,
    is_cancelled: AtomicBool,
}

#[derive(Default)]
struct AuditStatus {
    phase: Phase,
    share: f32,
    outcome: Option<Result<Audit, AuditError>>,
}

impl Auditor {
    /// Starts an audit if one is due, and gives a finished one's heat map to the session.
    pub fn follow(&mut self, session: &mut Session, settings: &Settings, size: UVec2, notices: &mut Notices) {
        if !settings.shows(Overlay::Budget) {
            self.job.take_if(|job| job.is_running);
            return;
        }
        let options = session.audit_options(settings, size);
        self.job.take_if(|job| job.world.as_ptr() != Arc::as_ptr(&session.world) || job.options != options);
        let job = self.job.get_or_insert_with(|| AuditJob::start(session, options));
        let Some(outcome) = job.shared.status.lock().outcome.take() else { return };
        job.is_running = false;
        session.heat_map = outcome.as_ref().ok().map(|audit| Arc::new(audit.heat_map(&session.world)));
        match outcome {
            Ok(audit) => notices.tell(format!("audit: {}; a click on the map goes there", audit.verdict())),
            Err(error) => notices.warn(format!("no audit: {error}")),
        }
    }

    /// While an audit runs, this also asks for the frame that will find it finished.
    pub fn show(&self, ui: &Ui, has_hud: bool) {
        let Some(job) = self.job.as_ref().filter(|job| job.is_running) else { return };
        ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
        let AuditStatus { phase, share, .. } = *job.shared.status.lock();
        if has_hud {
            progress(ui, Align2::CENTER_BOTTOM, phase.to_string(), share, 200.0);
        }
    }
}

impl AuditJob {
    fn start(session: &Session, options: AuditOptions) -> Self {
        let (world, images, shared) =
            (session.world.clone(), session.report.images.clone(), Arc::<SharedStatus>::default());
        let job =
            Self { world: Arc::downgrade(&world), options: options.clone(), shared: shared.clone(), is_running: true };
        let work = move || {
            let show = |phase, share| *shared.status.lock() = AuditStatus { phase, share, outcome: None };
            let outcome =
                audit(&world, &images, &options, AuditProgress { show: &show, is_cancelled: &shared.is_cancelled });
            shared.status.lock().outcome = Some(outcome);
        };
        super::loader::in_background(0, work);
        job
    }
}

impl Drop for AuditJob {
    fn drop(&mut self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }
}
