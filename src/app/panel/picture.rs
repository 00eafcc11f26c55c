//! What the picture shows: the everyday choices, the culling, and the switches for comparing.

use super::widgets::{choice, number, option, row, switch, toggle};
use crate::app::action::Action;
use crate::frame::{Overlay, Settings, TargetFps, name_of};
use crate::level::printable;
use crate::session::{Session, SessionAction};
use clap::ValueEnum;
use egui::{DragValue, Slider, Ui};
use glam::Vec3;

pub(super) fn everyday(
    ui: &mut Ui,
    session: &mut Session,
    settings: &mut Settings,
    section_height: &mut Option<f64>,
    actions: &mut Vec<Action>,
) {
    choice(ui, "quality", &mut settings.quality);
    choice(ui, "shading", &mut settings.shading);
    let mut stops = settings.exposure.unwrap_or(session.document.lighting().exposure);
    let slider = Slider::new(&mut stops, -4.0..=4.0).clamping(egui::SliderClamping::Edits).fixed_decimals(1);
    if row(ui, "exposure", |ui| ui.add(slider).changed()) {
        settings.exposure = None;
        session.document.set_exposure(stops);
    }
    row(ui, "section", |ui| section(ui, session, settings, section_height));
    row(ui, "show", |ui| {
        let mut act = |is_clicked: bool, action| actions.extend(is_clicked.then_some(Action::Session(action)));
        ui.add_enabled_ui(session.marks.selection.is_some(), |ui| {
            act(ui.button("hide").on_hover_text("the selected object (H)").clicked(), SessionAction::HideSelection);
            act(ui.button("alone").on_hover_text("the selected object (I)").clicked(), SessionAction::IsolateSelection);
        });
        act(ui.button("all").on_hover_text("Shift+H").clicked(), SessionAction::ShowAll);
        act(toggle(ui, session.marks.ruler.is_some(), "ruler"), SessionAction::Ruler);
    });
}

fn section(ui: &mut Ui, session: &Session, settings: &mut Settings, last_height: &mut Option<f64>) {
    let (coordinates, core) = (session.world.coordinates, session.world.extent.core);
    let height_of = |point: Vec3| coordinates.to_file(point).dot(coordinates.up.to_file(Vec3::Y).as_dvec3());
    *last_height = settings.section.or(*last_height);
    let (mut height, mut is_on) = (last_height.unwrap_or(height_of(core.center())), settings.section.is_some());
    ui.checkbox(&mut is_on, "");
    ui.spacing_mut().slider_width -= 24.0;
    let slider =
        Slider::new(&mut height, height_of(core.min)..=height_of(core.max)).clamping(egui::SliderClamping::Never);
    is_on |= ui.add(slider).changed();
    settings.section = is_on.then_some(height);
}

pub(super) fn culling(ui: &mut Ui, session: &mut Session, settings: &mut Settings) {
    choice(ui, "cull", &mut settings.cull);
    choice(ui, "tree", &mut settings.tree);
    choice(ui, "back faces", &mut settings.backfaces);
    let Session { world, document, frozen, pilot, .. } = session;
    row(ui, "cull from", |ui| {
        option(ui, frozen, None, "the camera");
        if toggle(ui, frozen.is_some(), "frozen") {
            *frozen = Some(pilot.pose());
        }
        ui.menu_button("a view", |ui| {
            document
                .views()
                .iter()
                .for_each(|view| option(ui, frozen, Some(world.pose_of(view)), printable(&view.name)));
        });
    });
    row(ui, "overlays", |ui| {
        for &overlay in Overlay::value_variants() {
            if toggle(ui, settings.shows(overlay), name_of(&overlay)) {
                settings.toggle(overlay);
            }
        }
    });
    let mut depth = settings.tree_depth.unwrap_or(0);
    let label = |depth: f64, _| if depth == 0.0 { "auto".into() } else { depth.to_string() };
    row(ui, "tree depth", |ui| ui.add(DragValue::new(&mut depth).range(0..=64).speed(0.05).custom_formatter(label)));
    settings.tree_depth = Some(depth).filter(|&depth| depth > 0);
}

pub(super) fn advanced(ui: &mut Ui, session: &mut Session, settings: &mut Settings) {
    choice(ui, "tone map", &mut settings.tonemap);
    choice(ui, "falloff", &mut settings.falloff);
    row(ui, "target fps", |ui| {
        let mut rate = if let TargetFps::Rate(rate) = settings.target_fps { rate } else { 30.0 };
        option(ui, &mut settings.target_fps, TargetFps::Automatic, "auto");
        option(ui, &mut settings.target_fps, TargetFps::Off, "off");
        option(ui, &mut settings.target_fps, TargetFps::Rate(rate), "rate");
        if ui.add(DragValue::new(&mut rate).range(1.0..=1000.0).clamp_existing_to_range(false)).changed() {
            settings.target_fps = TargetFps::Rate(rate);
        }
    });
    number(ui, "lights' clock", &mut session.pilot.time, -1e12..=1e12, 0.05);
    ui.checkbox(&mut session.pilot.is_time_paused, "moving lights are paused");
    switch(ui, "wait for the monitor (vsync)", &mut settings.vsync);
    ui.weak("Fast paths, to turn off for comparison:");
    switch(ui, "light culling", &mut settings.light_culling);
    switch(ui, "depth pre-pass", &mut settings.prepass);
    switch(ui, "shadow cache", &mut settings.shadow_cache);
    switch(ui, "nearest mipmap, with no GPU", &mut settings.nearest_mipmap);
    switch(ui, "blend batching", &mut settings.blend_batching);
    switch(ui, "per-triangle culling of drafts", &mut settings.triangle_culling);
    switch(ui, "occlusion's early out", &mut settings.early_out);
    switch(ui, "occlusion on a second core", &mut settings.second_core);
    choice(ui, "SIMD", &mut settings.simd);
}
