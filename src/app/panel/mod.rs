//! The side panel.

mod lights;
mod materials;
mod settings;

use super::hud::Hud;
use super::keys::Action;
use super::session::Session;
use crate::world::{Request, Settings};
use clap::ValueEnum;
use egui::{CollapsingHeader, Color32, Ui};
use glam::{DVec3, Vec2};
use winit::window::Window;

#[derive(Default)]
pub(super) struct Panel {
    pub is_open: bool,
    /// Load options that have been changed, and wait for a reload.
    pub request: Option<Request>,
    /// The user's choice, in place of the guess.
    pub eye_height: Option<f32>,
    device_notes: Vec<&'static str>,
    selected_light: usize,
    material_filter: String,
    /// Where the panel starts, in pixels.
    left_edge: f32,
}

impl Panel {
    pub fn new(device_notes: Vec<&'static str>) -> Self {
        Self { device_notes, ..Self::default() }
    }

    pub fn covers(&self, pixel: Vec2) -> bool {
        self.is_open && pixel.x >= self.left_edge
    }

    pub fn covered_width(&self, window_width: u32) -> f32 {
        if self.is_open { window_width as f32 - self.left_edge } else { 0.0 }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        settings: &mut Settings,
        hud: &Hud,
        window: &Window,
        actions: &mut Vec<Action>,
    ) {
        if !self.is_open {
            return;
        }
        let panel = egui::Panel::right("panel").default_size(340.0).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                frame_graph(ui, hud);
                let mut section = |title: &str, contents: &mut dyn FnMut(&mut Ui)| {
                    drop(CollapsingHeader::new(title).default_open(title == "Materials").show(ui, contents))
                };
                section("Picture", &mut |ui| settings::picture(ui, session, settings, &self.device_notes));
                section("Culling", &mut |ui| settings::culling(ui, session, settings));
                section("Camera and views", &mut |ui| {
                    settings::camera(ui, session, settings, &mut self.eye_height, window, actions)
                });
                section("Level", &mut |ui| settings::level(ui, session, &mut self.request, actions));
                section("Lights", &mut |ui| lights::show(ui, session, &mut self.selected_light, actions));
                section(&format!("Warnings ({})", session.level.world.warnings.len()), &mut |ui| {
                    session.level.world.warnings.iter().for_each(|warning| drop(ui.label(warning)));
                });
                section("Materials", &mut |ui| materials::show(ui, &mut session.level, &mut self.material_filter));
            });
        });
        self.left_edge = (panel.response.rect.left() - 4.0) * ui.pixels_per_point();
    }
}

fn frame_graph(ui: &mut Ui, hud: &Hud) {
    let slowest = hud.frame_times.iter().copied().fold(1.0, f32::max);
    ui.label(format!("Frame time, up to {slowest:.1} ms"));
    let (area, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 48.0), egui::Sense::hover());
    ui.painter().rect_filled(area, 2, Color32::BLACK);
    let width = area.width() / super::hud::KEPT_FRAMES as f32;
    for (age, time) in hud.frame_times.iter().rev().enumerate() {
        let top_right = egui::pos2(area.right() - age as f32 * width, area.bottom() - area.height() * time / slowest);
        let bar = egui::Rect::from_two_pos(top_right, egui::pos2(top_right.x - width, area.bottom()));
        ui.painter().rect_filled(bar, 0, Color32::from_rgb(90, 190, 130));
    }
}

/// A value's spelling on the command line.
pub(super) fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

/// A label, and then widgets that wrap.
fn row<R>(ui: &mut Ui, label: &str, widgets: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(egui::vec2(88.0, 18.0), egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_width(88.0);
            ui.label(label)
        });
        ui.horizontal_wrapped(widgets).inner
    });
    row.inner
}

fn choice<T: ValueEnum + Copy + PartialEq>(ui: &mut Ui, label: &str, value: &mut T) {
    row(ui, label, |ui| {
        T::value_variants().iter().for_each(|variant| drop(ui.selectable_value(value, *variant, name_of(variant))))
    });
}

/// Returns whether the number was changed. A value from a file may lie outside the range, and is left there.
fn number<T: egui::emath::Numeric>(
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
fn point(ui: &mut Ui, label: &str, point: &mut DVec3, speed: f32) -> bool {
    let mut field = |ui: &mut Ui, axis: usize| {
        ui.add(egui::DragValue::new(&mut point[axis]).range(-1e30..=1e30).speed(speed).max_decimals(3)).changed()
    };
    row(ui, label, |ui| field(ui, 0) | field(ui, 1) | field(ui, 2))
}
