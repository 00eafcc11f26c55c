//! What the viewer tells the web page that it is on.

use super::viewer::Viewer;
use crate::frame::{Quality, name_of};
use crate::platform;
use crate::session::{Session, ViewOption};

#[derive(serde::Serialize)]
struct PageStatus {
    /// `None` while the device is still drawing a frame that would be exact.
    picture: Option<PictureState>,
    /// The view for the address, once the camera rests.
    options: Option<Vec<ViewOption>>,
    has_unsaved_edits: bool,
    /// The page's own buttons go with the HUD, and make way for the panel, whose width is in pixels.
    has_hud: bool,
    panel_width: f32,
    /// Why nothing more can be drawn.
    failure: Option<String>,
}

#[derive(serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum PictureState {
    Loading,
    Draft,
    Exact,
}

impl Viewer {
    pub fn tell_page(&self) {
        platform::tell_page(|| PageStatus {
            picture: self.picture_state(),
            options: self.session().filter(|session| !session.pilot.is_moving()).map(|session| self.options(session)),
            has_unsaved_edits: self.session().is_some_and(|session| session.document.has_unsaved_edits()),
            has_hud: self.ui.has_hud,
            panel_width: self.ui.panel.covered_width(self.screen.size().x),
            failure: self.failure.as_ref().map(ToString::to_string),
        });
    }

    fn picture_state(&self) -> Option<PictureState> {
        let level =
            self.level.as_ref().filter(|level| level.presenter.has_drawn && self.loader.queue.running().is_none());
        let Some(session) = level.map(|level| &level.session) else { return Some(PictureState::Loading) };
        let is_final = self.shows_exact
            && !session.pilot.is_moving()
            && self.gathering.is_settled(session, &self.settings)
            && !self.auditor.is_running();
        if is_final { (self.frames_in_flight() == 0).then_some(PictureState::Exact) } else { Some(PictureState::Draft) }
    }

    fn options(&self, session: &Session) -> Vec<ViewOption> {
        let view = session.world.view_of(String::new(), &session.pilot.pose());
        let mut options = session.view_options(&self.settings, &view);
        // Whoever opens the address may have another device, which then chooses for itself.
        let usual = if self.screen.gpu.profile.prefers_low_quality { Quality::Low } else { Quality::High };
        let quality = Some(self.settings.quality).filter(|&quality| self.launch.is_quality_chosen || quality != usual);
        let named = options.iter_mut().filter(|option| option.name == "quality");
        named.for_each(|option| option.value = quality.as_ref().map(name_of));
        options
    }
}
