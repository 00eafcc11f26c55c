//! The rows that the panel's sections are made of.

use crate::frame::{Switch, name_of};
use crate::level::printable;
use clap::ValueEnum;
use egui::{Button, Label, Response, RichText, Ui};
use glam::DVec3;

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
