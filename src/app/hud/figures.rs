//! The HUD's four figures, and the bar of what became of the triangles.

use crate::app::theme::{CAUTION, FAINT, GOOD, TEXT};
use crate::frame::{FrameReport, grouped};
use egui::{Align2, Color32, FontId, Rect, Sense, Ui, vec2};

/// Where each figure starts, as a share of the width.
const COLUMNS: [f32; 4] = [0.0, 0.23, 0.63, 0.85];

/// A draft's counts are not the level's, so they are left out.
pub(super) fn show(ui: &mut Ui, frame: &FrameReport) {
    let exact = |count: usize| if frame.is_draft() { "-".into() } else { grouped(count) };
    let milliseconds = frame.frame_ms.unwrap_or_default();
    let figures = [
        (format!("{milliseconds:.*}", usize::from(milliseconds < 100.0)), "ms"),
        (exact(frame.triangles), "triangles"),
        (exact(frame.draws), "draws"),
        (frame.lights.to_string(), "lights"),
    ];
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 62.0), Sense::hover());
    let (painter, at) = (ui.painter(), |share: f32, y: f32| area.min + vec2(share * area.width(), y));
    let small = |share, y, text: &str, color| {
        painter.text(at(share, y), Align2::LEFT_TOP, text, FontId::proportional(11.0), color)
    };
    for ((value, unit), column) in figures.into_iter().zip(COLUMNS) {
        painter.text(at(column, 0.0), Align2::LEFT_TOP, value, FontId::monospace(15.0), TEXT);
        small(column, 18.0, unit, FAINT);
    }

    let bar =
        |from: f32, to: f32, color| painter.rect_filled(Rect::from_min_max(at(from, 37.0), at(to, 44.0)), 1, color);
    if frame.is_draft() {
        bar(0.0, 1.0, FAINT.gamma_multiply(0.3));
        small(0.0, 48.0, "Stop to see what the level costs", FAINT);
        return;
    }
    let parts = [
        (frame.triangles, "drawn", GOOD),
        (frame.triangles_occluded, "occluded", CAUTION),
        (frame.triangles_outside, "outside", Color32::from_rgb(215, 95, 125)),
    ];
    let (all, mut start) = (parts.iter().map(|part| part.0).sum::<usize>().max(1), 0.0);
    for ((triangles, label, color), column) in parts.into_iter().zip([0.0, 0.32, 0.7]) {
        let share = triangles as f32 / all as f32;
        bar(start, start + share, color);
        small(column, 48.0, &format!("{:.0}% {label}", 100.0 * share), color);
        start += share;
    }
}
