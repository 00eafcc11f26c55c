//! The side panel.

mod camera;
mod level;
mod lights;
mod materials;
mod objects;
mod picture;
mod timing;
mod views;
mod widgets;

use super::action::Action;
use super::hud::Hud;
use super::presenter::Presenter;
use crate::frame::Settings;
use crate::render::Gpu;
use crate::session::Session;
use crate::world::OpenRequest;
use egui::{Button, CollapsingHeader, Label, RichText, Ui};
use glam::{UVec2, Vec2};
use materials::MaterialTable;
use views::Renaming;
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
    /// Ctrl+S in a field waits for the panel's next run, which takes in the keys before it.
    pub is_save_due: bool,
    /// Its name, and what it cannot do.
    adapter: String,
    renaming: Option<Renaming>,
    materials: MaterialTable,
    object_filter: String,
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
        session: &mut Session,
        &Figures { hud, presenter }: &Figures,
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
                picture::everyday(ui, session, settings, &mut self.section_height, actions);
                timing::frame_graph(ui, hud);
                ui.add(Label::new(RichText::new(&self.adapter).size(11.0).weak()).truncate());
                let mut section = |title: &str, contents: &mut dyn FnMut(&mut Ui)| {
                    ui.separator();
                    let header =
                        CollapsingHeader::new(RichText::new(title).size(14.0)).default_open(title == "Materials");
                    header.show_unindented(ui, contents);
                };
                if let warnings @ [_, ..] = &session.report.warnings[..] {
                    section(&format!("Warnings ({})", warnings.len()), &mut |ui| level::warnings(ui, warnings));
                }
                section("Views", &mut |ui| views::show(ui, session, &mut self.renaming, actions));
                section("Lights", &mut |ui| lights::show(ui, session, settings));
                section("Culling and overlays", &mut |ui| picture::culling(ui, session, settings));
                section("Objects", &mut |ui| {
                    let size = UVec2::from(<[u32; 2]>::from(window.inner_size())).max(UVec2::ONE);
                    objects::show(ui, session, settings, size, &mut self.object_filter)
                });
                section("Materials", &mut |ui| self.materials.show(ui, session, &presenter.costs, actions));
                section("Counters and passes", &mut |ui| {
                    timing::counters(ui, hud.report());
                    timing::passes(ui, hud, &presenter.simplifier);
                });
                section("Camera", &mut |ui| camera::show(ui, session, settings, window));
                section("Loading", &mut |ui| level::show(ui, session, &mut self.request, actions));
                section("Advanced", &mut |ui| picture::advanced(ui, session, settings));
            });
        });
        self.left_edge = (panel.response.rect.left() - 4.0) * ui.pixels_per_point();
    }
}

fn heading(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        widgets::cell(ui, ui.available_width() - 116.0, *ui.layout(), |ui| {
            ui.add(Label::new(RichText::new(session.request.name()).size(16.0).strong()).truncate())
        });
        actions.extend(ui.button("Open…").clicked().then_some(Action::ChooseLevel));
        let save = ui.add_enabled(session.document.has_unsaved_edits(), Button::new("Save"));
        actions.extend(save.on_hover_text("the scene file (Ctrl+S)").clicked().then_some(Action::SaveScene));
    });
    ui.separator();
}
