//! Adding, changing and deleting lights.

use super::widgets::{number, point, row, toggle};
use crate::frame::{Overlay, Settings};
use crate::level::{Light, Orbit};
use crate::session::Session;
use egui::{Button, Ui};
use glam::DVec3;

/// A light that is put at a point stands this far off its surface, as a share of its range.
const STAND_OFF: f32 = 0.1;

pub(super) fn show(ui: &mut Ui, session: &mut Session, settings: &mut Settings) {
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
