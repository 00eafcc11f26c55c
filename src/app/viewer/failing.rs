//! What the window does when its device fails: it draws less, or else it asks about unsaved edits before it goes.

use super::state::Viewer;
use crate::app::action::Exit;
use crate::app::error::AppError;
use crate::frame::Quality;
use crate::render::GpuError;

/// A window that is this small a side is not what lacks the memory.
const SMALLEST_SIDE: u32 = 320;
const QUESTION: &str = "Enter saves your unsaved changes, and Delete discards them";

impl Viewer {
    /// Hands the error back if the window is to close at once.
    pub fn survive(&mut self, error: AppError) -> Result<(), AppError> {
        if matches!(error, AppError::Gpu(GpuError::OutOfMemory)) && self.level.is_some() && self.draw_less() {
            return Ok(());
        }
        if !self.session().is_some_and(|session| session.document.has_unsaved_edits()) {
            return Err(error);
        }
        // Nothing can be drawn any more, so the title asks.
        self.notices.warn(format!("{error}; in the window, {QUESTION}"));
        self.screen.window.set_title(&format!("abtview - drawing has failed. {QUESTION}"));
        self.pointer.release(&self.screen.window);
        (self.question, self.panel.is_open, self.failure) = (Some(Exit::Quit), false, Some(error));
        Ok(())
    }

    /// Gives up the high quality first, and then size. Returns whether there was anything to give up.
    fn draw_less(&mut self) -> bool {
        let size = self.screen.size();
        if self.settings.quality == Quality::High {
            self.settings.quality = Quality::Low;
            self.notices.warn("the graphics device is out of memory, so the quality is low now");
        } else if size.max_element() > SMALLEST_SIDE {
            let smaller = (size * 2 / 3).max(glam::UVec2::ONE);
            self.screen.shrink_to(smaller);
            let (width, height) = (smaller.x, smaller.y);
            self.notices.warn(format!("the graphics device is out of memory, so the window is {width}x{height} now"));
        } else {
            return false;
        }
        self.renderer.recover();
        self.level.iter_mut().for_each(|level| level.presenter.invalidate());
        self.screen.window.request_redraw();
        true
    }
}
