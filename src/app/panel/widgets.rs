//! The rows that the panel's sections are made of.

use crate::frame::name_of;
use clap::ValueEnum;
use egui::Ui;
use glam::DVec3;

/// A label, and then widgets that wrap.
pub(super) fn row<R>(ui: &mut Ui, label: &str, widgets: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(egui::vec2(88.0, 18.0), egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_width(88.0);
            ui.label(label)
        });
        ui.horizontal_wrapped(widgets).inner
    });
    row.inner
}

pub(super) fn choice<T: ValueEnum + Copy + PartialEq>(ui: &mut Ui, label: &str, value: &mut T) {
    row(ui, label, |ui| {
        T::value_variants().iter().for_each(|variant| drop(ui.selectable_value(value, *variant, name_of(variant))))
    });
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
