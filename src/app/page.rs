//! What the viewer tells the web page that it is on.

use super::launch::AppError;
use super::presenter::OpenLevel;
use super::viewer::Viewer;
use crate::frame::{Quality, name_of};
use crate::level::printable;
use crate::platform;
use crate::render::GpuError;
use crate::session::{Session, ViewOption};

#[derive(serde::Serialize)]
struct PageStatus {
    picture: PictureState,
    /// The view for the address, once the camera rests.
    options: Option<Vec<ViewOption>>,
    has_unsaved_edits: bool,
    /// Whether the user is being asked about those.
    is_asking: bool,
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
            is_asking: self.ui.question.is_some(),
            has_hud: self.ui.has_hud,
            panel_width: self.ui.panel.covered_width(self.screen.size().x),
            failure: self.failure.as_ref().map(AppError::for_page),
        });
    }

    fn picture_state(&self) -> PictureState {
        let level =
            self.level.as_ref().filter(|level| level.presenter.has_drawn && self.loader.queue.running().is_none());
        let Some(OpenLevel { session, presenter }) = level else { return PictureState::Loading };
        let is_final = presenter.shows_exact
            && !session.pilot.is_moving()
            && self.gathering.is_settled(session, &self.settings)
            && !self.auditor.is_running();
        if is_final { PictureState::Exact } else { PictureState::Draft }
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

impl AppError {
    /// The desktop's messages advise on drivers and options, which a page has no say in.
    pub(crate) fn for_page(&self) -> String {
        match self {
            Self::Gpu(GpuError::NoAdapter) => {
                "this browser offers neither WebGPU nor WebGL2; try another, or turn on its hardware acceleration"
                    .into()
            }
            Self::Gpu(GpuError::Lost(_)) => "the graphics device was lost; reload the page".into(),
            Self::Gpu(GpuError::OutOfMemory) => {
                "the graphics device is out of memory; add #texture-memory=256&quality=low to the address".into()
            }
            Self::Gpu(GpuError::NoDevice(cause) | GpuError::Refused(cause)) | Self::Window(cause) => {
                format!("this browser cannot draw the level ({cause}); try another")
            }
            other => printable(&other.to_string()),
        }
    }
}
