//! The panel's sections for the options of the command line.

use super::widgets::{choice, number, point, row};
use crate::app::action::Action;
use crate::frame::{Overlay, Settings, TargetFps, name_of};
use crate::level::printable;
use crate::session::{Session, SessionAction};
use crate::world::OpenRequest;
use clap::ValueEnum;
use egui::{DragValue, Ui};
use std::path::PathBuf;
use winit::window::Window;

pub(super) fn picture(ui: &mut Ui, session: &mut Session, settings: &mut Settings, limitation: Option<&str>) {
    choice(ui, "quality", &mut settings.quality);
    if let Some(limitation) = limitation {
        ui.weak(limitation);
    }
    choice(ui, "shading", &mut settings.shading);
    choice(ui, "back faces", &mut settings.backfaces);
    choice(ui, "tone map", &mut settings.tonemap);
    choice(ui, "falloff", &mut settings.falloff);
    choice(ui, "light culling", &mut settings.light_culling);
    choice(ui, "pre-pass", &mut settings.prepass);
    choice(ui, "shadow cache", &mut settings.shadow_cache);
    choice(ui, "nearest mip", &mut settings.nearest_mipmap);
    choice(ui, "blend batching", &mut settings.blend_batching);
    choice(ui, "sifting", &mut settings.sifting);
    choice(ui, "vsync", &mut settings.vsync);
    row(ui, "target fps", |ui| {
        let mut rate = if let TargetFps::Rate(rate) = settings.target_fps { rate } else { 30.0 };
        ui.selectable_value(&mut settings.target_fps, TargetFps::Automatic, "auto");
        ui.selectable_value(&mut settings.target_fps, TargetFps::Off, "off");
        ui.selectable_value(&mut settings.target_fps, TargetFps::Rate(rate), "rate");
        if ui.add(DragValue::new(&mut rate).range(1.0..=1000.0).clamp_existing_to_range(false)).changed() {
            settings.target_fps = TargetFps::Rate(rate);
        }
    });
    row(ui, "time", |ui| {
        ui.add(DragValue::new(&mut session.pilot.time).range(-1e12..=1e12).speed(0.05).max_decimals(2).suffix(" s"));
        ui.checkbox(&mut session.pilot.is_time_paused, "paused");
    });
}

pub(super) fn culling(ui: &mut Ui, session: &mut Session, settings: &mut Settings) {
    let world = &session.world;
    choice(ui, "cull", &mut settings.cull);
    choice(ui, "tree", &mut settings.tree);
    choice(ui, "early out", &mut settings.early_out);
    choice(ui, "SIMD", &mut settings.simd);
    row(ui, "cull from", |ui| {
        ui.selectable_value(&mut session.frozen, None, "the camera");
        ui.selectable_value(&mut session.frozen, Some(session.pilot.pose()), "here");
        session.document.views().iter().for_each(|view| {
            drop(ui.selectable_value(&mut session.frozen, Some(world.pose_of(view)), printable(&view.name)))
        });
    });
    row(ui, "overlays", |ui| {
        for &overlay in Overlay::value_variants() {
            if ui.selectable_label(settings.shows(overlay), name_of(&overlay)).clicked() {
                settings.toggle(overlay);
            }
        }
    });
    let mut depth = settings.tree_depth.unwrap_or(0);
    let label = |depth: f64, _| if depth == 0.0 { "leaves".into() } else { depth.to_string() };
    row(ui, "tree depth", |ui| ui.add(DragValue::new(&mut depth).range(0..=64).speed(0.05).custom_formatter(label)));
    settings.tree_depth = Some(depth).filter(|&depth| depth > 0);
}

pub(super) fn camera(
    ui: &mut Ui,
    session: &mut Session,
    settings: &mut Settings,
    window: &Window,
    actions: &mut Vec<Action>,
) {
    let mut height = session.eye_height();
    let (world, pilot) = (&session.world, &mut session.pilot);
    let step = world.extent.size / 1000.0;
    let mut view = world.view_of(String::new(), &pilot.pose());
    if (point(ui, "eye", &mut view.eye, step) | point(ui, "target", &mut view.target, step)) && view.eye != view.target
    {
        pilot.jump_to(&world.pose_of(&view));
    }
    number(ui, "field of view", &mut settings.fov, 1.0..=170.0, 0.2);
    row(ui, "near plane", |ui| {
        let mut near = settings.near.unwrap_or(world.extent.near());
        ui.selectable_value(&mut settings.near, None, "auto");
        ui.selectable_value(&mut settings.near, Some(near), "at");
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
    if row(ui, "size", |ui| side(ui, &mut size.width) | side(ui, &mut size.height)) {
        let _ = window.request_inner_size(size);
    }

    if number(ui, "eye height", &mut height, f64::from(step) / 10.0..=f64::from(step) * 1e3, step / 10.0) {
        session.set_eye_height(height);
    }
    let pilot = &session.pilot;
    row(ui, "", |ui| {
        actions.extend(
            ui.selectable_label(pilot.walker.is_some(), "walk")
                .clicked()
                .then_some(Action::Session(SessionAction::Walk)),
        );
        actions.extend(
            ui.selectable_label(pilot.is_touring(), "tour").clicked().then_some(Action::Session(SessionAction::Tour)),
        );
        actions.extend(ui.button("save this view").clicked().then_some(Action::SaveView));
    });
    row(ui, "views", |ui| {
        for (index, view) in session.document.views().iter().enumerate() {
            actions.extend(
                ui.button(printable(&view.name)).clicked().then_some(Action::Session(SessionAction::GoToView(index))),
            );
        }
    });
}

/// These take a reload, so they are gathered in `pending` until it is asked for.
pub(super) fn level(ui: &mut Ui, session: &Session, pending: &mut Option<OpenRequest>, actions: &mut Vec<Action>) {
    let request = pending.get_or_insert_with(|| session.request.clone());
    request.eye_height = session.request.eye_height;
    path(ui, "level", "an OBJ, glTF or GLB file to open", &mut request.level);
    path(ui, "scene file", "beside the level", &mut request.load.scene);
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
