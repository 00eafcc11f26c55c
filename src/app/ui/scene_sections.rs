//! The panel's sections that edit the scene file: its views and its lights.

use super::widgets::{CAUTION, MAX_ROWS, number, point, row, toggle};
use crate::app::keys::Action;
use crate::frame::{Overlay, Settings};
use crate::level::{Light, Orbit, SavedView};
use crate::save::ViewChange;
use crate::session::{Session, SessionAction};
use egui::{Button, RichText, TextEdit, Ui};
use glam::DVec3;

/// A name while it is typed. Each keystroke renames the view, so that a save or a click elsewhere loses nothing.
pub(super) struct Renaming {
    index: usize,
    typed: String,
    /// The view goes back to this while the typed name is empty or another's.
    before: String,
}

impl Renaming {
    fn refusal(&self, views: &[SavedView]) -> Option<&'static str> {
        let name = self.typed.trim();
        let is_taken = views.iter().enumerate().any(|(index, view)| index != self.index && view.name == name);
        is_taken.then_some("Another view has this name.").or(name.is_empty().then_some("A view needs a name."))
    }

    fn name(&self, views: &[SavedView]) -> &str {
        if self.refusal(views).is_some() { &self.before } else { self.typed.trim() }
    }
}

pub(super) fn views(ui: &mut Ui, session: &mut Session, renaming: &mut Option<Renaming>, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        actions.extend(ui.button("save this view").on_hover_text("B").clicked().then_some(Action::SaveView));
        actions.extend(toggle(ui, session.pilot.is_touring(), "tour").then_some(Action::Session(SessionAction::Tour)));
        actions
            .extend(toggle(ui, session.pilot.walker.is_some(), "walk").then_some(Action::Session(SessionAction::Walk)));
    });
    let (views, mut edits) = (session.document.views(), Vec::new());
    for (index, view) in views.iter().enumerate().take(MAX_ROWS) {
        ui.horizontal(|ui| {
            let go =
                ui.add(Button::new((index + 1).to_string()).min_size(egui::vec2(26.0, 0.0))).on_hover_text("go there");
            actions.extend(go.clicked().then_some(Action::Session(SessionAction::GoToView(index))));
            let own = renaming.as_ref().filter(|renaming| renaming.index == index);
            let mut typed = own.map_or(&view.name, |own| &own.typed).clone();
            let field = ui.add(TextEdit::singleline(&mut typed).desired_width(ui.available_width() - 118.0));
            if field.changed() {
                let before = own.map_or(&view.name, |own| &own.before).clone();
                let name = renaming.insert(Renaming { index, typed, before }).name(views);
                edits.extend((name != view.name).then(|| (index, ViewChange::Rename(name.into()))));
            }
            renaming.take_if(|renaming| renaming.index == index && !field.has_focus());
            for (text, lower) in [("↑", index), ("↓", index + 1)] {
                if ui
                    .add_enabled((1..views.len()).contains(&lower), Button::new(RichText::new(text).monospace()))
                    .clicked()
                {
                    edits.push((lower, ViewChange::Raise));
                }
            }
            if ui.button(RichText::new("×").monospace()).on_hover_text("delete").clicked() {
                edits.push((index, ViewChange::Delete));
            }
        });
    }
    if let Some(refusal) = renaming.as_ref().and_then(|renaming| renaming.refusal(views)) {
        ui.colored_label(CAUTION, refusal);
    }
    for (index, change) in edits {
        session.document.view_list.edit(index, change);
    }
}

/// A light that is put at a point stands this far off its surface, as a share of its range.
const STAND_OFF: f32 = 0.1;

pub(super) fn lights(ui: &mut Ui, session: &mut Session, settings: &mut Settings) {
    let Session { world, document, pilot, marks, .. } = session;
    let (eye, selected) = (world.coordinates.to_file(pilot.pose().eye), marks.light.get_or_insert(0));
    ui.horizontal(|ui| {
        if toggle(ui, settings.shows(Overlay::Lights), "show (L)") {
            settings.toggle(Overlay::Lights);
        }
        if ui.button("add at the camera").clicked() {
            *selected = document.lighting().lights.len();
            document.add_light(Light::new(eye, world.extent.size / 5.0));
            settings.show(Overlay::Lights, true);
        }
        if ui.add_enabled(!document.lighting().lights.is_empty(), Button::new("remove all")).clicked() {
            document.delete_all_lights();
        }
    });
    if document.lighting().is_automatic {
        ui.weak("These lights are not in the scene file. Saving a change writes them all there.");
    }
    let lights = &document.lighting().lights;
    let Some(last) = lights.len().checked_sub(1) else { return };
    *selected = last.min(*selected);
    let is_deleted = row(ui, "light", |ui| {
        let mut number = *selected + 1;
        ui.add(egui::DragValue::new(&mut number).range(1..=last + 1).speed(0.1).suffix(format!(" of {}", last + 1)));
        *selected = number - 1;
        if ui.button("nearest").clicked() {
            let distance = |&index: &usize| lights[index].position.distance(eye);
            *selected = (0..=last).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default();
        }
        ui.button("delete").clicked()
    });
    let mut edited = edit(ui, lights[*selected], world.extent.size / 1000.0);
    let pick = marks.selection.as_ref().map(|selection| &selection.pick);
    let put = row(ui, "", |ui| ui.add_enabled(pick.is_some(), Button::new("put at the picked point")));
    if let Some(pick) = pick.filter(|_| put.clicked()) {
        let normal = pick.corners.scaled_normal().normalize_or_zero();
        let outward = normal * normal.dot(pilot.pose().eye - pick.point).signum();
        edited.position =
            world.coordinates.to_file(pick.point + outward * (STAND_OFF * edited.range).min(pick.distance / 4.0));
    }
    if is_deleted {
        document.delete_light(*selected);
    } else if edited != lights[*selected] {
        document.change_light(*selected, edited);
    }
}

fn edit(ui: &mut Ui, mut light: Light<DVec3>, step: f32) -> Light<DVec3> {
    point(ui, "position", &mut light.position, step);
    number(ui, "range", &mut light.range, f64::from(step) / 100.0..=1e18, step);
    number(ui, "intensity", &mut light.intensity, 0.0..=1e6, 0.02);
    let mut color = light.color.to_array();
    row(ui, "colour", |ui| {
        if ui.color_edit_button_rgb(&mut color).changed() {
            light.color = color.into();
        }
        ui.checkbox(&mut light.shadow, "shadow");
        let mut orbits = light.orbit.is_some();
        if ui.checkbox(&mut orbits, "orbit").changed() {
            light.orbit = orbits.then_some(Orbit { radius: light.range / 5.0, period: 6.0 });
        }
    });
    if let Some(orbit) = &mut light.orbit {
        number(ui, "radius", &mut orbit.radius, 0.0..=1e18, step);
        number(ui, "period", &mut orbit.period, 0.01..=1e6, 0.05);
    }
    light
}
