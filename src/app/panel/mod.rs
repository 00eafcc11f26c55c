//! The side panel.

mod lights;
mod materials;
mod objects;
mod settings;
mod timing;
mod widgets;

use super::action::Action;
use super::hud::Hud;
use super::presenter::Presenter;
use crate::frame::Settings;
use crate::session::Session;
use crate::world::OpenRequest;
use egui::{CollapsingHeader, Ui};
use glam::{UVec2, Vec2};
use winit::window::Window;

/// What the panel shows of the last frames.
pub(super) struct Figures<'a> {
    pub hud: &'a Hud,
    pub presenter: &'a Presenter,
}

#[derive(Default)]
pub(super) struct Panel {
    pub is_open: bool,
    /// Load options that have been changed, and wait for a reload.
    pub request: Option<OpenRequest>,
    device_limitation: Option<&'static str>,
    selected_light: usize,
    material_filter: String,
    object_filter: String,
    /// Where the panel starts, in pixels.
    left_edge: f32,
}

impl Panel {
    pub fn new(device_limitation: Option<&'static str>) -> Self {
        Self { device_limitation, ..Self::default() }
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
        &Figures { hud, presenter }: &Figures,
        settings: &mut Settings,
        window: &Window,
        actions: &mut Vec<Action>,
    ) {
        if !self.is_open {
            return;
        }
        let panel = egui::Panel::right("panel").default_size(340.0).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                timing::frame_graph(ui, hud);
                let mut section = |title: &str, contents: &mut dyn FnMut(&mut Ui)| {
                    drop(CollapsingHeader::new(title).default_open(title == "Materials").show(ui, contents))
                };
                section("Passes", &mut |ui| timing::passes(ui, hud, &presenter.simplifier));
                section("Picture", &mut |ui| settings::picture(ui, session, settings, self.device_limitation));
                section("Culling", &mut |ui| settings::culling(ui, session, settings));
                section("Camera and views", &mut |ui| settings::camera(ui, session, settings, window, actions));
                section("Level", &mut |ui| settings::level(ui, session, &mut self.request, actions));
                section("Lights", &mut |ui| lights::show(ui, session, &mut self.selected_light, actions));
                section(&format!("Warnings ({})", session.report.warnings.len()), &mut |ui| {
                    session.report.warnings.iter().for_each(|warning| drop(ui.label(warning)));
                });
                section("Objects", &mut |ui| {
                    let size = UVec2::from(<[u32; 2]>::from(window.inner_size())).max(UVec2::ONE);
                    objects::show(ui, session, settings, size, &mut self.object_filter)
                });
                section("Materials", &mut |ui| {
                    materials::show(ui, session, &presenter.costs, &mut self.material_filter, actions)
                });
            });
        });
        self.left_edge = (panel.response.rect.left() - 4.0) * ui.pixels_per_point();
    }
}
