//! The list of keys.

use super::keys::GROUPS;
use super::theme::{FAINT, TEXT};
use egui::{Align2, Color32, Rect, RichText, Ui};
use glam::Vec2;

#[derive(Default)]
pub(super) struct Help {
    pub is_open: bool,
    /// Where it was last shown, in pixels.
    area: Option<Rect>,
}

impl Help {
    pub fn covers(&self, pixel: Vec2) -> bool {
        self.is_open && self.area.is_some_and(|area| area.contains(egui::pos2(pixel.x, pixel.y)))
    }

    pub fn show(&mut self, ui: &Ui) {
        if !self.is_open {
            return;
        }
        let room = ui.ctx().content_rect();
        let frame = egui::Frame::new().fill(Color32::from_rgb(20, 22, 26)).corner_radius(6).inner_margin(14);
        let area = egui::Area::new(egui::Id::unique("help")).anchor(Align2::CENTER_CENTER, [0.0, 0.0]).fade_in(false);
        let shown = area.order(egui::Order::Foreground).default_size(room.size()).show(ui.ctx(), |ui| {
            frame.show(ui, |ui| {
                ui.set_width((room.width() - 60.0).clamp(100.0, 420.0));
                egui::ScrollArea::vertical()
                    .max_height((room.height() - 60.0).max(40.0))
                    .auto_shrink([false, true])
                    .show(ui, rows)
            })
        });
        self.area = Some(shown.response.rect * ui.pixels_per_point());
    }
}

fn rows(ui: &mut Ui) {
    ui.spacing_mut().item_spacing.y = 1.0;
    for group in &GROUPS {
        ui.label(RichText::new(group.title).size(15.0).color(TEXT));
        for binding in group.bindings {
            ui.horizontal_top(|ui| {
                ui.label(RichText::new(format!("{:<15}", binding.label)).monospace().color(TEXT));
                ui.add(egui::Label::new(RichText::new(binding.help).color(FAINT)).wrap());
            });
        }
        ui.add_space(10.0);
    }
}
