//! The side panel.

use super::cost_sections::{self, MaterialTable};
use super::hud::Hud;
use super::level_section;
use super::scene_sections::{self, Renaming};
use super::settings_sections;
use super::widgets::cell;
use crate::app::keys::Action;
use crate::app::presenter::OpenLevel;
use crate::frame::Settings;
use crate::render::Gpu;
use crate::session::{Outliner, Session};
use crate::world::OpenRequest;
use egui::{Button, CollapsingHeader, Label, RichText, Ui};
use glam::{UVec2, Vec2};
use winit::window::Window;

#[derive(Default)]
pub(in crate::app) struct Panel {
    pub is_open: bool,
    /// Load options that have been changed, and wait for a reload.
    pub request: Option<OpenRequest>,
    /// Ctrl+S in a field waits for the panel's next run, which takes in the keys before it.
    pub is_save_due: bool,
    /// Its name, and what it cannot do.
    adapter: String,
    renaming: Option<Renaming>,
    materials: MaterialTable,
    outliner: Outliner,
    /// Where the section was, while it is off.
    section_height: Option<f64>,
    /// Where the panel starts, in pixels.
    left_edge: f32,
}

impl Panel {
    pub fn new(gpu: &Gpu) -> Self {
        let limitation = gpu.profile.limitation().map(|limitation| format!("; {limitation}")).unwrap_or_default();
        Self { adapter: gpu.name() + &limitation, ..Self::default() }
    }

    /// Drops what belonged to the level before.
    pub fn forget_level(&mut self) {
        let adapter = std::mem::take(&mut self.adapter);
        *self = Self { is_open: self.is_open, left_edge: self.left_edge, adapter, ..Self::default() };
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
        OpenLevel { session, presenter }: &mut OpenLevel,
        hud: &Hud,
        settings: &mut Settings,
        window: &Window,
        actions: &mut Vec<Action>,
    ) {
        actions.extend(std::mem::take(&mut self.is_save_due).then_some(Action::SaveScene));
        if !self.is_open {
            return;
        }
        let panel = egui::Panel::right("panel").default_size(330.0).min_size(300.0).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                heading(ui, session, actions);
                settings_sections::everyday(ui, session, settings, &mut self.section_height, actions);
                cost_sections::frame_graph(ui, hud);
                ui.add(Label::new(RichText::new(&self.adapter).size(11.0).weak()).truncate());
                let mut section = |title: &str, contents: &mut dyn FnMut(&mut Ui)| {
                    ui.separator();
                    let header = CollapsingHeader::new(RichText::new(title).size(14.0))
                        .default_open(matches!(title, "Level" | "Materials"));
                    header.show_unindented(ui, contents);
                };
                if let warnings @ [_, ..] = &session.report.warnings[..] {
                    section(&format!("Warnings ({})", warnings.len()), &mut |ui| {
                        settings_sections::warnings(ui, warnings)
                    });
                }
                section("Views", &mut |ui| scene_sections::views(ui, session, &mut self.renaming, actions));
                section("Lights", &mut |ui| scene_sections::lights(ui, session, settings, actions));
                section("Culling and overlays", &mut |ui| settings_sections::culling(ui, session, settings));
                section("Level", &mut |ui| level_section::show(ui, &mut self.outliner, session, actions));
                section("Meshes in this view", &mut |ui| {
                    let size = UVec2::from(<[u32; 2]>::from(window.inner_size())).max(UVec2::ONE);
                    cost_sections::meshes(ui, session, settings, size)
                });
                section("Materials", &mut |ui| self.materials.show(ui, session, &presenter.costs, actions));
                section("Counters and passes", &mut |ui| {
                    cost_sections::counters(ui, hud.report());
                    cost_sections::passes(ui, hud, &presenter.simplifier);
                });
                section("Camera", &mut |ui| settings_sections::camera(ui, session, settings, window));
                section("Loading", &mut |ui| settings_sections::loading(ui, session, &mut self.request, actions));
                section("Advanced", &mut |ui| settings_sections::advanced(ui, session, settings));
            });
        });
        self.left_edge = (panel.response.rect.left() - 4.0) * ui.pixels_per_point();
    }
}

fn heading(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        cell(ui, ui.available_width() - 116.0, *ui.layout(), |ui| {
            ui.add(Label::new(RichText::new(session.request.name()).size(16.0).strong()).truncate())
        });
        actions.extend(ui.button("Open…").clicked().then_some(Action::ChooseLevel));
        let save = ui.add_enabled(session.document.has_unsaved_edits(), Button::new("Save"));
        actions.extend(save.on_hover_text("the scene file (Ctrl+S)").clicked().then_some(Action::SaveScene));
    });
    ui.separator();
}
