//! Gathering bounce light in the background, and fading it in.

use super::jobs::{Inquiry, JobStatus, Task};
use super::ui::{Notices, progress};
use crate::bounce::{BounceRequest, GatherProgress, Probes};
use crate::frame::{BounceLight, Settings};
use crate::platform::{IS_BROWSER, Instant};
use crate::session::Session;
use crate::world::World;
use egui::{Align2, Ui};
use glam::UVec2;
use std::sync::Arc;
use std::time::Duration;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
const FADE: Duration = Duration::from_millis(600);

#[derive(Default)]
pub(super) struct Gathering {
    /// The one that is running, or else the last.
    gather: Option<Inquiry<BounceRequest, Probes>>,
    /// When the light began to fade in, until it has.
    fading_since: Option<Instant>,
}

impl Gathering {
    /// Starts gathering if the light is out of date, and gives what has been gathered to the session. Old light stays
    /// up meanwhile.
    pub fn follow(&mut self, session: &mut Session, settings: &Settings, notices: &mut Notices) {
        // A flight would never see the end of it, so the probes follow the camera only when that stops.
        if self.gather.is_none() || !session.pilot.is_moving() {
            let request = session.bounce_request(settings, session.viewpoint(UVec2::ONE));
            self.gather.take_if(|gather| match &request {
                Some(request) => !gather.is_for(session, request),
                None => gather.job.is_running(),
            });
            self.gather =
                self.gather.take().or_else(|| Some(Inquiry::start(session, request?, Task::Gather, gather_probes)));
        }
        match self.gather.as_mut().and_then(|gather| gather.job.take()) {
            Some(Ok(probes)) => {
                self.fading_since = self.fading_since.or(session.bounce.is_none().then(Instant::now));
                session.bounce = Some(BounceLight { probes: probes.into(), share: 1.0 });
            }
            Some(Err(error)) => notices.warn(format!("no bounce light: {error}")),
            None => {}
        }
        if let Some(since) = self.fading_since {
            let share = since.elapsed().div_duration_f32(FADE).min(1.0);
            session.bounce.iter_mut().for_each(|light| light.share = share);
            self.fading_since.take_if(|_| share == 1.0);
        }
    }

    /// Waits until the session has the light of the exact picture, where that can be waited for.
    pub fn finish(&mut self, session: &mut Session, settings: &Settings, notices: &mut Notices) {
        self.follow(session, settings, notices);
        while !IS_BROWSER && !self.is_settled(session, settings) {
            std::thread::sleep(Duration::from_millis(20));
            self.follow(session, settings, notices);
        }
    }

    /// Whether no more light is to come.
    pub fn is_settled(&self, session: &Session, settings: &Settings) -> bool {
        let is_unwanted = || session.bounce_request(settings, session.viewpoint(UVec2::ONE)).is_none();
        self.fading_since.is_none() && self.gather.as_ref().map_or_else(is_unwanted, |gather| !gather.job.is_running())
    }

    /// This also asks for the frame that will find the job finished, and for those of the fade.
    pub fn show(&self, ui: &Ui, has_hud: bool) {
        if self.fading_since.is_some() {
            ui.ctx().request_repaint();
        }
        let Some(Inquiry { job, .. }) = self.gather.as_ref().filter(|gather| gather.job.is_running()) else { return };
        ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
        if has_hud {
            progress(ui, Align2::CENTER_TOP, "Gathering light".into(), job.progress().share, 160.0);
        }
    }
}

fn gather_probes(world: &Arc<World>, request: &BounceRequest, status: &JobStatus) -> Result<Probes, String> {
    let progress = GatherProgress { show: &|share| status.show("", share), is_cancelled: &status.is_cancelled };
    request.gather(world, progress).map_err(|error| error.to_string())
}
