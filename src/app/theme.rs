//! The interface's colours, and how its controls look.

use egui::{Color32, Stroke, Style, Visuals};

pub(super) const TEXT: Color32 = Color32::from_gray(232);
pub(super) const FAINT: Color32 = Color32::from_gray(160);
pub(super) const GOOD: Color32 = Color32::from_rgb(110, 215, 140);
pub(super) const CAUTION: Color32 = Color32::from_rgb(255, 200, 90);
pub(super) const ALARM: Color32 = Color32::from_rgb(255, 120, 110);
pub(super) const ACCENT: Color32 = Color32::from_rgb(48, 104, 176);

pub(super) fn apply(style: &mut Style) {
    // Every frame of an animation would draw the level again.
    style.animation_time = 0.0;
    style.interaction.selectable_labels = false;
    style.spacing.item_spacing = egui::vec2(6.0, 5.0);
    style.spacing.button_padding = egui::vec2(6.0, 2.0);
    style.spacing.scroll = egui::style::ScrollStyle::solid();
    style.visuals = Visuals { panel_fill: Color32::from_rgb(26, 28, 33), ..Visuals::dark() };
    let visuals = &mut style.visuals;
    visuals.text_cursor.blink = false;
    visuals.weak_text_color = Some(FAINT);
    (visuals.selection.bg_fill, visuals.selection.stroke) = (ACCENT, Stroke::new(1.0, Color32::WHITE));
    visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
    let idle = &mut visuals.widgets.inactive;
    (idle.fg_stroke.color, idle.weak_bg_fill, idle.bg_fill) =
        (TEXT, Color32::from_rgb(52, 56, 65), Color32::from_rgb(62, 67, 78));
}
