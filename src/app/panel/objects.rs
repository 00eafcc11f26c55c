//! The objects, by what they cost in this view.

use crate::audit::Culprit;
use crate::frame::{Settings, grouped};
use crate::level::printable;
use crate::session::Session;
use egui::Ui;
use glam::UVec2;

const MOST_ROWS: usize = 200;

pub(super) fn show(ui: &mut Ui, session: &mut Session, settings: &Settings, size: UVec2, filter: &mut String) {
    session.measure(settings, size);
    ui.add(egui::TextEdit::singleline(filter).hint_text("filter"));
    let Some(reading) = session.reading() else { return };

    let wanted = filter.to_lowercase();
    let objects: Vec<&Culprit> =
        reading.objects.iter().filter(|object| object.name.to_lowercase().contains(&wanted)).collect();
    // It is greyed while it is that of the last view at rest.
    ui.add_enabled_ui(!session.pilot.is_moving(), |ui| {
        egui::Grid::new("objects").striped(true).show(ui, |ui| {
            ["drawn", "triangles", "parts"].into_iter().for_each(|title| drop(ui.weak(title)));
            ui.end_row();
            for Culprit { name, triangles, parts } in objects.iter().take(MOST_ROWS) {
                let name = printable(name);
                ui.label(format!("{name:.26}")).on_hover_text(name);
                ui.monospace(grouped(*triangles));
                ui.monospace(parts.to_string());
                ui.end_row();
            }
        })
    });
    if objects.len() > MOST_ROWS {
        ui.weak(format!("and {} more; the filter finds them", objects.len() - MOST_ROWS));
    }
}
