//! Messages for the user.

use super::popups::backdrop;
use super::theme::CAUTION;
use crate::level::printable;
use egui::{Align2, Color32, Ui};
use std::collections::VecDeque;
use std::io::Write;
use std::time::{Duration, Instant};

struct Notice {
    text: String,
    color: Color32,
    until: Instant,
}

/// Messages, shown for a while in the window and also written to standard error.
#[derive(Default)]
pub(super) struct Notices(VecDeque<Notice>);

impl Notices {
    pub fn tell(&mut self, text: impl AsRef<str>) {
        let _ = writeln!(std::io::stderr(), "{}", printable(text.as_ref()));
        self.add(text.as_ref(), Color32::WHITE, 3);
    }

    pub fn warn(&mut self, text: impl AsRef<str>) {
        let _ = writeln!(std::io::stderr(), "warning: {}", printable(text.as_ref()));
        self.add(text.as_ref(), CAUTION, 12);
    }

    pub fn report_warnings(&mut self, warnings: &[String]) {
        for warning in warnings {
            let _ = writeln!(std::io::stderr(), "warning: {warning}");
        }
        if !warnings.is_empty() {
            self.add(&format!("load warnings: {}; Tab lists them", warnings.len()), Color32::WHITE, 5);
        }
    }

    fn add(&mut self, text: &str, color: Color32, seconds: u64) {
        if self.0.len() == 4 {
            self.0.pop_front();
        }
        self.0.push_back(Notice { text: printable(text), color, until: Instant::now() + Duration::from_secs(seconds) });
    }

    pub fn next_expiry(&self) -> Option<Instant> {
        self.0.iter().map(|notice| notice.until).min()
    }

    pub fn show(&mut self, ui: &Ui) {
        self.0.retain(|notice| notice.until > Instant::now());
        let width = ui.ctx().content_rect().width() * 0.6;
        backdrop(ui, "notices", Align2::LEFT_BOTTOM, !self.0.is_empty(), |ui| {
            ui.set_max_width(width);
            self.0.iter().for_each(|notice| drop(ui.colored_label(notice.color, &notice.text)));
        });
    }
}
