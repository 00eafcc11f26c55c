//! What frames take: the graph, each pass on the device, and the hierarchy that drafts are drawn from.

use super::widgets::{figure, row};
use crate::app::hud::{Hud, KEPT_FRAMES};
use crate::app::simplifier::Simplifier;
use crate::app::theme::{FAINT, GOOD, TEXT};
use crate::frame::{Cull, FrameReport, PassKind, grouped, name_of};
use egui::{Align2, Color32, FontId, Ui};

const FIGURE_WIDTH: f32 = 90.0;
const PASSES: [(PassKind, &str); 6] = [
    (PassKind::Shadows, "shadows"),
    (PassKind::AmbientOcclusion, "ambient occl."),
    (PassKind::Prepass, "pre-pass"),
    (PassKind::Color, "colour"),
    (PassKind::Enlarge, "enlarging"),
    (PassKind::Overlays, "overlays"),
];

pub(super) fn frame_graph(ui: &mut Ui, hud: &Hud) {
    let slowest = hud.frame_times.iter().copied().fold(1.0, f32::max);
    // The first of 2, 5, 10, 20 and so on that holds them all.
    let decade = 10_f32.powf(slowest.log10().floor());
    let slowest = [2.0, 5.0].map(|step| step * decade).into_iter().find(|&top| top >= slowest).unwrap_or(10.0 * decade);
    let (area, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 52.0), egui::Sense::hover());
    ui.painter().rect_filled(area, 3, Color32::from_gray(12));
    let width = area.width() / KEPT_FRAMES as f32;
    for (age, time) in hud.frame_times.iter().rev().enumerate() {
        let top_right = egui::pos2(area.right() - age as f32 * width, area.bottom() - area.height() * time / slowest);
        let bar = egui::Rect::from_two_pos(top_right, egui::pos2(top_right.x - width, area.bottom()));
        ui.painter().rect_filled(bar, 0, GOOD.gamma_multiply(0.7));
    }
    for share in [1.0, 0.5] {
        let left = egui::pos2(area.left() + 3.0, area.bottom() - share * area.height());
        ui.painter().hline(area.x_range(), left.y, (1.0, FAINT.gamma_multiply(0.3)));
        ui.painter().text(left, Align2::LEFT_TOP, format!("{} ms", share * slowest), FontId::proportional(11.0), TEXT);
    }
}

/// The counts of the last frame, in the trade's own terms.
pub(super) fn counters(ui: &mut Ui, frame: &FrameReport) {
    let used = name_of(&Cull::from(frame.cull));
    ui.weak(format!("{}, culled by: {used}", if frame.is_draft() { "A draft" } else { "The exact picture" }));
    let counts = [
        ("drawn", frame.triangles),
        ("occluded", frame.triangles_occluded),
        ("outside", frame.triangles_outside),
        ("batches", frame.batches),
        ("plane tests", frame.plane_tests),
        ("occluders", frame.occluders),
        ("light entries", frame.light_entries),
    ];
    counts.into_iter().for_each(|(label, count)| row(ui, label, |ui| figure(ui, FIGURE_WIDTH, grouped(count))));
    time(ui, "culling", Some(frame.cull_ms));
    time(ui, "CPU", Some(frame.cpu_ms));
}

fn time(ui: &mut Ui, label: &str, milliseconds: Option<f64>) {
    row(ui, label, |ui| figure(ui, FIGURE_WIDTH, milliseconds.map_or("-".into(), |time| format!("{time:.2} ms"))));
}

pub(super) fn passes(ui: &mut Ui, hud: &Hud, simplifier: &Simplifier) {
    let frame = hud.report();
    ui.weak(match &frame.passes {
        None => "The device gave no times for this frame.",
        Some(_) if frame.is_draft() => "On the device, for a draft:",
        Some(_) => "On the device, for the exact picture:",
    });
    let times = PASSES.map(|(kind, name)| (name, frame.passes.as_ref().and_then(|passes| passes.get(&kind).copied())));
    times.into_iter().chain([("all", frame.gpu_ms)]).for_each(|(name, milliseconds)| time(ui, name, milliseconds));
    let hierarchy = match &simplifier.hierarchy {
        Some(hierarchy) => format!("{} triangles", grouped(hierarchy.mesh.forest.triangles().len())),
        None if simplifier.is_building() => "being built".into(),
        None => "not needed so far".into(),
    };
    row(ui, "simplified", |ui| ui.label(hierarchy));
}
