//! The objects, by what they cost in this view.

use super::widgets::{figure, name};
use crate::audit::Culprit;
use crate::frame::{Settings, grouped};
use crate::session::Session;
use egui::{RichText, Ui};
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
        let width = ui.available_width() - 130.0;
        ui.horizontal(|ui| {
            name(ui, width, "in this view");
            figure(ui, 76.0, RichText::new("triangles").weak());
            figure(ui, 40.0, RichText::new("parts").weak());
        });
        for object in objects.iter().take(MOST_ROWS) {
            ui.horizontal(|ui| {
                name(ui, width, &object.name);
                figure(ui, 76.0, grouped(object.triangles));
                figure(ui, 40.0, object.parts.to_string());
            });
        }
    });
    if objects.len() > MOST_ROWS {
        ui.weak(format!("and {} more; the filter finds them", objects.len() - MOST_ROWS));
    }
}
