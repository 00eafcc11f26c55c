//! What appears over the picture for a while: backdrops, progress and the one question.

use super::loader::Status;
use egui::{Align2, Color32, RichText, Ui};

/// A dark backdrop at the window's edge, which clicks pass through.
pub(super) fn backdrop(ui: &Ui, id: &str, corner: Align2, is_shown: bool, contents: impl FnOnce(&mut Ui)) {
    if is_shown {
        let frame = egui::Frame::new().fill(Color32::from_black_alpha(242)).corner_radius(6).inner_margin(10);
        let area = egui::Area::new(egui::Id::unique(id))
            .anchor(corner, corner.to_sign() * -8.0)
            .constrain_to(ui.available_rect_before_wrap())
            .interactable(false)
            .fade_in(false);
        area.show(ui.ctx(), |ui| frame.show(ui, contents));
    }
}

pub(super) fn progress(ui: &Ui, name: &str, status: Status) {
    backdrop(ui, "progress", Align2::CENTER_CENTER, true, |ui| {
        ui.label(RichText::new(format!("{name}: {}", status.stage)).color(Color32::WHITE));
        ui.add(egui::ProgressBar::new(status.share).desired_width(320.0).show_percentage());
    });
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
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
