//! What appears over the picture for a while: messages, progress, the list of keys, and the one question.

use super::widgets::{CAUTION, FAINT, TEXT, backdrop, column};
use crate::app::keys::GROUPS;
use crate::level::printable;
use crate::platform::{Instant, stderr};
use crate::session::FileRole;
use egui::{Align2, Color32, Rect, RichText, Ui};
use glam::Vec2;
use std::collections::VecDeque;
use std::io::Write;
use std::time::Duration;

struct Notice {
    text: String,
    color: Color32,
    /// What it is about, if a later event can end it.
    topic: Option<FileRole>,
    until: Instant,
}

/// Messages, shown for a while in the window and also written to standard error.
#[derive(Default)]
pub(in crate::app) struct Notices(VecDeque<Notice>);

impl Notices {
    pub fn tell(&mut self, text: impl AsRef<str>) {
        let _ = writeln!(stderr(), "{}", printable(text.as_ref()));
        self.add(text.as_ref(), Color32::WHITE, 3);
    }

    pub fn warn(&mut self, text: impl AsRef<str>) {
        let _ = writeln!(stderr(), "warning: {}", printable(text.as_ref()));
        self.add(text.as_ref(), CAUTION, 12);
    }

    /// Says why changed files were not taken, or with `Ok` that they were. Either replaces the last word on them.
    pub fn report_reload(&mut self, topic: FileRole, outcome: Result<(), String>) {
        self.0.retain(|notice| notice.topic != Some(topic));
        if let Err(cause) = outcome {
            self.warn(cause);
            self.0.back_mut().into_iter().for_each(|notice| notice.topic = Some(topic));
        }
    }

    pub fn report_warnings(&mut self, warnings: &[String]) {
        for warning in warnings {
            let _ = writeln!(stderr(), "warning: {warning}");
        }
        if !warnings.is_empty() {
            self.add(&format!("load warnings: {}; Tab lists them", warnings.len()), Color32::WHITE, 5);
        }
    }

    fn add(&mut self, text: &str, color: Color32, seconds: u64) {
        if self.0.len() == 4 {
            self.0.pop_front();
        }
        self.0.push_back(Notice {
            text: printable(text),
            color,
            topic: None,
            until: Instant::now() + Duration::from_secs(seconds),
        });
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::app) enum Answer {
    Save,
    Discard,
    Stay,
}

pub(super) fn ask_about_edits(ui: &Ui) -> Option<Answer> {
    let choices = [("Save (Enter)", Answer::Save), ("Discard (Delete)", Answer::Discard), ("Stay (Esc)", Answer::Stay)];
    let question = egui::Modal::new(egui::Id::unique("question")).show(ui.ctx(), |ui| {
        ui.label("Your changes to the scene are not saved.");
        ui.horizontal(|ui| choices.map(|(text, answer)| ui.button(text).clicked().then_some(answer))).inner
    });
    question.inner.into_iter().flatten().next()
}

#[derive(Default)]
pub(in crate::app) struct Help {
    pub is_open: bool,
    /// Where it was last shown, in pixels.
    area: Option<Rect>,
}

impl Help {
    pub fn covers(&self, pixel: Vec2) -> bool {
        self.is_open && self.area.is_some_and(|area| area.contains(egui::pos2(pixel.x, pixel.y)))
    }

    pub fn show(&mut self, ui: &Ui) {
        if !self.is_open {
            return;
        }
        let room = ui.ctx().content_rect();
        let frame = egui::Frame::new().fill(Color32::from_rgb(20, 22, 26)).corner_radius(6).inner_margin(14);
        let area = egui::Area::new(egui::Id::unique("help")).anchor(Align2::CENTER_CENTER, [0.0, 0.0]).fade_in(false);
        let shown = area.order(egui::Order::Foreground).default_size(room.size()).show(ui.ctx(), |ui| {
            frame.show(ui, |ui| {
                ui.set_width((room.width() - 60.0).clamp(100.0, 420.0));
                egui::ScrollArea::vertical()
                    .max_height((room.height() - 60.0).max(40.0))
                    .auto_shrink([false, true])
                    .show(ui, key_rows)
            })
        });
        self.area = Some(shown.response.rect * ui.pixels_per_point());
    }
}

fn key_rows(ui: &mut Ui) {
    ui.spacing_mut().item_spacing.y = 1.0;
    for group in &GROUPS {
        ui.label(RichText::new(group.title).size(15.0).color(TEXT));
        for binding in group.bindings {
            ui.horizontal_top(|ui| {
                column(ui, 110.0, RichText::new(binding.label).monospace().color(TEXT));
                ui.add(egui::Label::new(RichText::new(binding.help).color(FAINT)).wrap());
            });
        }
        ui.add_space(10.0);
    }
}
