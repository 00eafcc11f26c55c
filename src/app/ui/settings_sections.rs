//! The panel's sections that change how the level is loaded, seen and drawn.

use super::widgets::{CAUTION, choice, number, option, point, row, switch, toggle};
use crate::app::keys::Action;
use crate::frame::{Overlay, Settings, TargetFps, name_of};
use crate::level::printable;
use crate::platform::IS_BROWSER;
use crate::session::{Session, SessionAction};
use crate::world::OpenRequest;
use clap::ValueEnum;
use egui::{DragValue, Slider, Ui};
use std::path::PathBuf;
use winit::window::Window;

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
    let (core, height_of) = (session.world.extent.core, |point| session.world.coordinates.file_height(point));
    *last_height = settings.section.or(*last_height);
    let (mut height, mut is_on) = (last_height.unwrap_or(height_of(core.center())), settings.section.is_some());
    ui.checkbox(&mut is_on, "");
    ui.spacing_mut().slider_width -= 24.0;
    let slider =
        Slider::new(&mut height, height_of(core.min)..=height_of(core.max)).clamping(egui::SliderClamping::Never);
    is_on |= ui.add(slider).changed();
    if settings.section != is_on.then_some(height) {
        (settings.section, settings.chosen_section) = (is_on.then_some(height), None);
    }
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
    choice(ui, "bounce", &mut settings.bounce);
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
    if !IS_BROWSER {
        switch(ui, "wait for the monitor (vsync)", &mut settings.vsync);
    }
    ui.weak("Fast paths, to turn off for comparison:");
    switch(ui, "light culling", &mut settings.light_culling);
    switch(ui, "probe culling", &mut settings.probe_culling);
    switch(ui, "depth pre-pass", &mut settings.prepass);
    switch(ui, "shadow cache", &mut settings.shadow_cache);
    switch(ui, "nearest mipmap, with no GPU", &mut settings.nearest_mipmap);
    switch(ui, "blend batching", &mut settings.blend_batching);
    switch(ui, "per-triangle culling", &mut settings.triangle_culling);
    switch(ui, "far copies in drafts", &mut settings.far_copies);
    switch(ui, "occlusion's early out", &mut settings.early_out);
    if !IS_BROWSER {
        switch(ui, "occlusion on a second core", &mut settings.second_core);
    }
    choice(ui, "SIMD", &mut settings.simd);
}

pub(super) fn camera(ui: &mut Ui, session: &mut Session, settings: &mut Settings, window: &Window) {
    let mut height = session.eye_height();
    let (world, pilot) = (&session.world, &mut session.pilot);
    let step = world.extent.size / 1000.0;
    let mut view = world.view_of(String::new(), &pilot.pose());
    if (point(ui, "eye", &mut view.eye, step) | point(ui, "target", &mut view.target, step)) && view.eye != view.target
    {
        pilot.jump_to(&world.pose_of(&view));
    }
    if number(ui, "field of view", &mut settings.fov, 1.0..=170.0, 0.2) {
        settings.chosen_fov = Some(settings.fov);
    }
    row(ui, "near plane", |ui| {
        let mut near = settings.near.unwrap_or(world.extent.near());
        option(ui, &mut settings.near, None, "auto");
        option(ui, &mut settings.near, Some(near), "at");
        let speed = near / 50.0;
        if ui.add(DragValue::new(&mut near).range(1e-15..=1e15).speed(speed)).changed() {
            settings.near = Some(near);
        }
    });
    number(ui, "speed", &mut pilot.settings.speed, f64::from(step) / 10.0..=f64::from(step) * 1e5, step);
    number(ui, "smoothing", &mut pilot.settings.smoothing, 0.0..=2.0, 0.002);
    let mut size = window.inner_size();
    let side = |ui: &mut Ui, pixels: &mut u32| {
        ui.add(DragValue::new(pixels).range(400..=16384).clamp_existing_to_range(false).update_while_editing(false))
            .changed()
    };
    if !IS_BROWSER && row(ui, "size", |ui| side(ui, &mut size.width) | side(ui, &mut size.height)) {
        let _ = window.request_inner_size(size);
    }

    if number(ui, "eye height", &mut height, f64::from(step) / 10.0..=f64::from(step) * 1e3, step / 10.0) {
        session.set_eye_height(height);
    }
}

pub(super) fn warnings(ui: &mut Ui, warnings: &[String]) {
    for warning in warnings {
        ui.add(egui::Label::new(egui::RichText::new(warning).color(CAUTION)).wrap().selectable(true));
        ui.add_space(3.0);
    }
}

/// These take a reload, so they are gathered in `pending` until it is asked for.
pub(super) fn loading(ui: &mut Ui, session: &Session, pending: &mut Option<OpenRequest>, actions: &mut Vec<Action>) {
    let request = pending.get_or_insert_with(|| session.request.clone());
    request.eye_height = session.request.eye_height;
    if !IS_BROWSER {
        path(ui, "level", "an OBJ, glTF or GLB file to open", &mut request.level);
        path(ui, "scene file", "beside the level", &mut request.load.scene);
    }
    let before = request.load.up.unwrap_or(session.world.coordinates.up);
    let mut up = before;
    choice(ui, "up", &mut up);
    if up != before {
        request.load.up = Some(up);
    }
    number(ui, "leaf size", &mut request.params.leaf_size, 1.0..=1e6, 1.0);
    let mut megabytes = request.load.texture_memory >> 20;
    if number(ui, "texture MB", &mut megabytes, 1.0..=1e6, 4.0) {
        request.load.texture_memory = megabytes << 20;
    }
    if row(ui, "", |ui| ui.button("load with these (F5)").clicked()) {
        actions.push(Action::Reload);
    }
}

fn path(ui: &mut Ui, label: &str, if_empty: &str, path: &mut Option<PathBuf>) {
    let mut text = path.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
    if row(ui, label, |ui| ui.add(egui::TextEdit::singleline(&mut text).hint_text(if_empty)).changed()) {
        *path = Some(text).filter(|text| !text.is_empty()).map(PathBuf::from);
    }
}
