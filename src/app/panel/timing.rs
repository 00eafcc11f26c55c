//! What frames take: the graph, each pass on the device, and the hierarchy that drafts are drawn from.

use super::widgets::row;
use crate::app::hud::{Hud, KEPT_FRAMES};
use crate::app::simplifier::Simplifier;
use crate::frame::PassKind;
use crate::frame::grouped;
use egui::{Color32, Ui};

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
    ui.label(format!("Frame time, up to {slowest:.1} ms"));
    let (area, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 48.0), egui::Sense::hover());
    ui.painter().rect_filled(area, 2, Color32::BLACK);
    let width = area.width() / KEPT_FRAMES as f32;
    for (age, time) in hud.frame_times.iter().rev().enumerate() {
        let top_right = egui::pos2(area.right() - age as f32 * width, area.bottom() - area.height() * time / slowest);
        let bar = egui::Rect::from_two_pos(top_right, egui::pos2(top_right.x - width, area.bottom()));
        ui.painter().rect_filled(bar, 0, Color32::from_rgb(90, 190, 130));
    }
}

pub(super) fn passes(ui: &mut Ui, hud: &Hud, simplifier: &Simplifier) {
    let frame = hud.report();
    ui.weak(match &frame.passes {
        None => "The device gave no times for this frame.",
        Some(_) if frame.is_draft() => "On the device, for a draft:",
        Some(_) => "On the device, for the exact picture:",
    });
    let times = PASSES.map(|(kind, name)| (name, frame.passes.as_ref().and_then(|passes| passes.get(&kind).copied())));
    for (name, time) in times.into_iter().chain([("all", frame.gpu_ms)]) {
        row(ui, name, |ui| ui.monospace(time.map_or(format!("{:>8}", "-"), |time| format!("{time:8.2} ms"))));
    }
    let hierarchy = match &simplifier.hierarchy {
        Some(hierarchy) => format!("{} triangles", grouped(hierarchy.mesh.forest.triangles().len())),
        None if simplifier.is_building() => "being built".into(),
        None => "not needed so far".into(),
    };
    row(ui, "simplified", |ui| ui.label(hierarchy));
}
