//! Which level is open and how it was loaded, and its warnings.

use super::widgets::{choice, number, row};
use crate::app::action::Action;
use crate::app::theme::CAUTION;
use crate::session::Session;
use crate::world::OpenRequest;
use egui::Ui;
use std::path::PathBuf;

pub(super) fn warnings(ui: &mut Ui, warnings: &[String]) {
    for warning in warnings {
        ui.add(egui::Label::new(egui::RichText::new(warning).color(CAUTION)).wrap().selectable(true));
        ui.add_space(3.0);
    }
}

/// These take a reload, so they are gathered in `pending` until it is asked for.
pub(super) fn show(ui: &mut Ui, session: &Session, pending: &mut Option<OpenRequest>, actions: &mut Vec<Action>) {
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
