//! The interface's colours, and the widgets that its parts are made of.

use crate::frame::{Switch, name_of};
use crate::level::printable;
use clap::ValueEnum;
use egui::{Align2, Button, Color32, Label, Response, RichText, Stroke, Style, Ui, Visuals};
use glam::DVec3;

pub(super) const TEXT: Color32 = Color32::from_gray(232);
pub(super) const FAINT: Color32 = Color32::from_gray(160);
pub(super) const GOOD: Color32 = Color32::from_rgb(110, 215, 140);
pub(super) const CAUTION: Color32 = Color32::from_rgb(255, 200, 90);
pub(super) const ALARM: Color32 = Color32::from_rgb(255, 120, 110);
pub(super) const ACCENT: Color32 = Color32::from_rgb(48, 104, 176);

/// A longer list in the panel is cut off here, and its filter finds the rest.
pub(super) const MAX_ROWS: usize = 200;

pub(super) fn apply_theme(style: &mut Style) {
    // Every frame of an animation would draw the level again.
    style.animation_time = 0.0;
    style.interaction.selectable_labels = false;
    style.spacing.item_spacing = egui::vec2(6.0, 5.0);
    style.spacing.button_padding = egui::vec2(6.0, 2.0);
    style.spacing.scroll = egui::style::ScrollStyle::solid();
    style.visuals = Visuals { panel_fill: Color32::from_rgb(26, 28, 33), ..Visuals::dark() };
    let visuals = &mut style.visuals;
    visuals.text_cursor.blink = false;
    visuals.weak_text_color = Some(FAINT);
    (visuals.selection.bg_fill, visuals.selection.stroke) = (ACCENT, Stroke::new(1.0, Color32::WHITE));
    visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
    let idle = &mut visuals.widgets.inactive;
    (idle.fg_stroke.color, idle.weak_bg_fill, idle.bg_fill) =
        (TEXT, Color32::from_rgb(52, 56, 65), Color32::from_rgb(62, 67, 78));
}

/// A label, and then widgets that wrap.
pub(super) fn row<R>(ui: &mut Ui, label: &str, widgets: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        name(ui, 80.0, label);
        ui.horizontal_wrapped(widgets).inner
    });
    row.inner
}

/// A button that shows whether it is on.
pub(super) fn toggle(ui: &mut Ui, is_on: bool, text: impl Into<String>) -> bool {
    ui.add(Button::new(text.into()).selected(is_on)).clicked()
}

/// A toggle that sets `value` to `wanted`.
pub(super) fn option<T: PartialEq>(ui: &mut Ui, value: &mut T, wanted: T, text: impl Into<String>) {
    if toggle(ui, *value == wanted, text) {
        *value = wanted;
    }
}

/// A few values side by side, and more in a list that drops down.
pub(super) fn choice<T: ValueEnum + Copy + PartialEq>(ui: &mut Ui, label: &str, value: &mut T) {
    let variants = T::value_variants();
    row(ui, label, |ui| {
        if variants.len() <= 3 {
            return variants.iter().for_each(|variant| option(ui, value, *variant, name_of(variant)));
        }
        egui::ComboBox::from_id_salt(label).height(400.0).selected_text(name_of(value)).show_ui(ui, |ui| {
            variants.iter().for_each(|variant| drop(ui.selectable_value(value, *variant, name_of(variant))))
        });
    });
}

pub(super) fn switch(ui: &mut Ui, label: &str, value: &mut Switch) {
    let mut is_on = *value == Switch::On;
    ui.checkbox(&mut is_on, label);
    *value = if is_on { Switch::On } else { Switch::Off };
}

/// A table's cell of a fixed width.
pub(super) fn cell<R>(ui: &mut Ui, width: f32, layout: egui::Layout, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let cell = ui.allocate_ui_with_layout(egui::vec2(width, 18.0), layout, |ui| {
        ui.set_width(width);
        contents(ui)
    });
    cell.inner
}

/// A label that takes at least this width, so that what follows it lines up.
pub(super) fn column(ui: &mut Ui, width: f32, text: egui::RichText) {
    let taken = ui.label(text).rect.width();
    ui.add_space((width - taken).max(0.0));
}

/// A name from the level, which ends in an ellipsis if it is too long.
pub(super) fn name(ui: &mut Ui, width: f32, name: &str) -> Response {
    cell(ui, width, egui::Layout::left_to_right(egui::Align::Center), |ui| {
        ui.add(Label::new(printable(name)).truncate())
    })
}

/// Set flush right, so that digits line up.
pub(super) fn figure(ui: &mut Ui, width: f32, text: impl Into<RichText>) {
    cell(ui, width, egui::Layout::right_to_left(egui::Align::Center), |ui| ui.label(text.into().monospace()));
}

/// Returns whether the number was changed. A value from a file may lie outside the range, and is left there.
pub(super) fn number<T: egui::emath::Numeric>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    range: std::ops::RangeInclusive<f64>,
    speed: f32,
) -> bool {
    row(ui, label, |ui| {
        ui.add(egui::DragValue::new(value).range(range).clamp_existing_to_range(false).speed(speed)).changed()
    })
}

/// Returns whether the point was changed.
pub(super) fn point(ui: &mut Ui, label: &str, point: &mut DVec3, speed: f32) -> bool {
    let mut field = |ui: &mut Ui, axis: usize| {
        ui.add(egui::DragValue::new(&mut point[axis]).range(-1e30..=1e30).speed(speed).max_decimals(3)).changed()
    };
    row(ui, label, |ui| field(ui, 0) | field(ui, 1) | field(ui, 2))
}

/// A dark backdrop at the window's edge, which clicks pass through.
pub(super) fn backdrop(ui: &Ui, id: &str, corner: Align2, is_shown: bool, contents: impl FnOnce(&mut Ui)) {
    if is_shown {
        let frame = egui::Frame::new().fill(Color32::from_black_alpha(242)).corner_radius(6).inner_margin(10);
        let id = egui::Id::unique(id);
        let area = egui::Area::new(id)
            .anchor(corner, corner.to_sign() * -8.0)
            .constrain_to(ui.available_rect_before_wrap())
            .interactable(false)
            .fade_in(false);
        let before = ui.ctx().memory(|memory| memory.area_rect(id));
        let now = area.show(ui.ctx(), |ui| frame.show(ui, contents)).response.rect;
        // egui anchors an area by its size in the frame before, so one that has grown would stay over the edge.
        if corner != Align2::LEFT_TOP && before.is_none_or(|before| before.size() != now.size()) {
            ui.ctx().request_repaint();
        }
    }
}

pub fn progress(ui: &Ui, place: Align2, text: String, share: f32, width: f32) {
    backdrop(ui, &format!("progress {place:?}"), place, true, |ui| {
        ui.colored_label(Color32::WHITE, text);
        ui.add(egui::ProgressBar::new(share).desired_width(width).show_percentage());
    });
}
