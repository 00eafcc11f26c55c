//! Adding, changing and deleting lights.

use super::{number, point, row};
use crate::app::keys::Action;
use crate::app::session::Session;
use crate::level::{Light, Orbit};
use crate::world::World;
use egui::Ui;

pub(super) fn show(ui: &mut Ui, session: &mut Session, selected: &mut usize, actions: &mut Vec<Action>) {
    let Session { level, edits, scene, pilot, .. } = session;
    let (world, lighting) = (&level.world, &mut level.lighting);
    ui.horizontal(|ui| {
        if ui.button("add at the camera").clicked() {
            *selected = lighting.lights.len();
            edits.add_light(scene, lighting, Light::new(pilot.pose().eye, world.extent.size / 5.0));
        }
        actions.extend(
            ui.add_enabled(!edits.is_empty(), egui::Button::new("save (Ctrl+S)"))
                .clicked()
                .then_some(Action::SaveScene),
        );
    });
    if lighting.is_automatic {
        ui.weak("These lights are automatic. Saving a change writes them all to the scene file, less the headlamp.");
    }
    let Some(last) = lighting.lights.len().checked_sub(1) else { return };
    *selected = last.min(*selected);
    let is_deleted = row(ui, "light", |ui| {
        ui.add(egui::DragValue::new(selected).range(0..=last).speed(0.1).suffix(format!(" of 0-{last}")));
        if ui.button("nearest").clicked() {
            let distance = |&index: &usize| lighting.lights[index].position.distance(pilot.pose().eye);
            *selected = (0..=last).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default();
        }
        ui.button("delete").clicked()
    });
    let before = lighting.lights[*selected];
    let after = Some(edit(ui, world, before)).filter(|_| !is_deleted);
    if after != Some(before) {
        edits.change_light(scene, lighting, *selected, after);
    }
}

fn edit(ui: &mut Ui, world: &World, mut light: Light) -> Light {
    let step = world.extent.size / 1000.0;
    let mut position = world.coordinates.to_file(light.position);
    if point(ui, "position", &mut position, step) {
        light.position = world.coordinates.to_level(position);
    }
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
