//! Gathering bounce light in the background, and fading it in.

use super::ui::{Notices, progress};
use crate::bounce::{BounceRequest, GatherProgress, Probes};
use crate::frame::{BounceLight, Settings};
use crate::session::Session;
use crate::tree::BuildError;
use crate::world::World;
use egui::{Align2, Ui};
use glam::UVec2;
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
const FADE: Duration = Duration::from_millis(600);

#[derive(Default)]
pub(super) struct Gathering {
    /// The one that is running, or else the last.
    job: Option<GatherJob>,
    /// When the light began to fade in, until it has.
    fading_since: Option<Instant>,
}

struct GatherJob {
    world: Weak<World>,
    request: BounceRequest,
    shared: Arc<GatherStatus>,
    is_running: bool,
}

#[derive(Default)]
struct GatherStatus {
    share: Mutex<f32>,
    outcome: Mutex<Option<Result<Probes, BuildError>>>,
    is_cancelled: AtomicBool,
}

impl Gathering {
    /// Starts gathering if the light is out of date, and gives what has been gathered to the session. Old light stays
    /// up meanwhile.
    pub fn follow(&mut self, session: &mut Session, settings: &Settings, notices: &mut Notices) {
        // A flight would never see the end of it, so the probes follow the camera only when that stops.
        if self.job.is_none() || !session.pilot.is_moving() {
            let request = session.bounce_request(settings, session.viewpoint(UVec2::ONE));
            self.job.take_if(|job| match &request {
                Some(request) => job.world.as_ptr() != Arc::as_ptr(&session.world) || job.request != *request,
                None => job.is_running,
            });
            self.job = self.job.take().or_else(|| Some(GatherJob::start(session.world.clone(), request?)));
        }
        if let Some(job) = &mut self.job
            && let Some(outcome) = job.shared.outcome.lock().take()
        {
            job.is_running = false;
            match outcome {
                Ok(probes) => {
                    self.fading_since = self.fading_since.or(session.bounce.is_none().then(Instant::now));
                    session.bounce = Some(BounceLight { probes: probes.into(), share: 1.0 });
                }
                Err(error) => notices.warn(format!("no bounce light: {error}")),
            }
        }
        if let Some(since) = self.fading_since {
            let share = since.elapsed().div_duration_f32(FADE).min(1.0);
            session.bounce.iter_mut().for_each(|light| light.share = share);
            self.fading_since.take_if(|_| share == 1.0);
        }
    }

    /// Waits until the session has the light of the exact picture.
    pub fn finish(&mut self, session: &mut Session, settings: &Settings, notices: &mut Notices) {
        self.follow(session, settings, notices);
        while self.is_running() || self.fading_since.is_some() {
            std::thread::sleep(Duration::from_millis(20));
            self.follow(session, settings, notices);
        }
    }

    fn is_running(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.is_running)
    }

    /// This also asks for the frame that will find the job finished, and for those of the fade.
    pub fn show(&self, ui: &Ui, has_hud: bool) {
        if self.fading_since.is_some() {
            ui.ctx().request_repaint();
        }
        let Some(job) = self.job.as_ref().filter(|job| job.is_running) else { return };
        ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
        if has_hud {
            progress(ui, Align2::CENTER_TOP, "Gathering light".into(), *job.shared.share.lock(), 160.0);
        }
    }
}

impl GatherJob {
    fn start(world: Arc<World>, request: BounceRequest) -> Self {
        let shared = Arc::<GatherStatus>::default();
        let job =
            Self { world: Arc::downgrade(&world), request: request.clone(), shared: shared.clone(), is_running: true };
        super::loader::in_background(1, move || {
            let progress =
                GatherProgress { show: &|share| *shared.share.lock() = share, is_cancelled: &shared.is_cancelled };
            let outcome = request.gather(&world, progress);
            *shared.outcome.lock() = Some(outcome);
        });
        job
    }
}

impl Drop for GatherJob {
    fn drop(&mut self) {
        self.shared.is_cancelled.store(true, Ordering::Relaxed);
    }
}
