//! What is written over the picture: a few figures, what is amiss with them, the budget, the selection and the legends.

use super::widgets::{ALARM, CAUTION, FAINT, GOOD, TEXT, backdrop, column};
use crate::frame::{ColorKey, ColorKeyEntry, Cull, DeviceProfile, FrameReport, Quality, Settings, color_keys, grouped};
use crate::level::printable;
use crate::session::{BudgetLine, Caption, Session};
use crate::tree::TreeKind;
use egui::{Align2, Color32, FontId, Label, Rect, RichText, Sense, Ui, vec2};
use glam::Vec3;
use std::collections::VecDeque;
use std::time::Duration;

/// In points. It never changes, so that nothing jumps as the figures do.
const WIDTH: f32 = 256.0;
const CAPTION_WIDTH: f32 = 520.0;
pub(in crate::app) const KEPT_FRAMES: usize = 180;

#[derive(Default)]
pub(in crate::app) struct Hud {
    /// The latest frames' milliseconds, oldest first.
    pub frame_times: VecDeque<f32>,
    report: FrameReport,
    is_stale: bool,
}

impl Hud {
    pub fn record(&mut self, report: FrameReport) {
        if self.frame_times.len() == KEPT_FRAMES {
            self.frame_times.pop_front();
        }
        self.frame_times.push_back(report.frame_ms.unwrap_or_default() as f32);
        let counts = |report: &FrameReport| {
            [
                report.triangles,
                report.triangles_occluded,
                report.draws,
                report.lights,
                report.light_entries,
                report.cull as usize,
                report.is_draft().into(),
            ]
        };
        self.is_stale = counts(&report) != counts(&self.report);
        self.report = report;
    }

    /// The HUD is laid out before the frame under it is drawn, so after its counts change it needs one more frame.
    pub fn take_is_stale(&mut self) -> bool {
        std::mem::take(&mut self.is_stale)
    }

    pub fn report(&self) -> &FrameReport {
        &self.report
    }

    pub fn frame_time(&self) -> Duration {
        Duration::from_secs_f64(self.report.frame_ms.unwrap_or_default() / 1e3)
    }

    pub fn show(&self, ui: &Ui, session: &Session, settings: &Settings, device: &DeviceProfile) {
        backdrop(ui, "hud", Align2::LEFT_TOP, true, |ui| {
            ui.set_width(WIDTH);
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.spacing_mut().interact_size.y = 0.0;
            figures(ui, &self.report);
            caveats(ui, session, settings, &self.report);
            budget(ui, session, settings, &self.report);
            marks(ui, session);
            legends(ui, session, settings);
            let faint = |text: &str| RichText::new(text).size(11.0).color(FAINT);
            if device.is_software {
                let is_low = settings.quality == Quality::Low;
                ui.label(faint(if is_low {
                    "No GPU, so quality is low; Tab offers high"
                } else {
                    "No GPU: the CPU draws this"
                }));
            }
            if session.ideas.is_none() {
                ui.label(
                    RichText::new(
                        "Y tours the four ideas: the ABT, the plane test, lights with a range, and smoothing",
                    )
                    .size(11.5)
                    .color(TEXT),
                );
            }
            ui.label(faint("W A S D fly, right drag looks, F1 keys, Tab panel"));
        });
        if let Some(Caption { title, lines }) = session.caption(settings, &self.report) {
            backdrop(ui, "caption", Align2::CENTER_BOTTOM, true, |ui| {
                ui.set_width(CAPTION_WIDTH.min(ui.ctx().content_rect().width() - 40.0));
                ui.horizontal(|ui| {
                    ui.label(RichText::new(title).size(15.0).color(GOOD));
                    let keys = RichText::new("Y next, Shift+Y back, Esc leaves").size(11.0).color(FAINT);
                    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| ui.label(keys));
                });
                lines.into_iter().for_each(|line| drop(ui.label(RichText::new(line).size(14.0).color(TEXT))));
            });
        }
    }
}

/// Where each figure starts, as a share of the width.
const COLUMNS: [f32; 4] = [0.0, 0.23, 0.63, 0.85];

/// The four figures, and the bar of what became of the triangles. A draft's counts are not the level's, so they are
/// left out.
fn figures(ui: &mut Ui, frame: &FrameReport) {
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

/// Whatever makes the picture or its figures other than the level's own.
fn caveats(ui: &mut Ui, session: &Session, settings: &Settings, frame: &FrameReport) {
    let triangles = session.hidden_triangles();
    let caveats = [
        frame.is_draft().then(|| format!("DRAFT at {:.0}% size, {} px of error", frame.scale * 100.0, frame.lod)),
        (triangles > 0).then(|| format!("HIDDEN: {} triangles; Shift+H shows all", grouped(triangles))),
        (settings.tree == TreeKind::Octree).then(|| "OCTREE; O goes back to the ABT".into()),
        settings.section.map(|height| format!("CUT above {}", length(height as f32))),
        session.frozen.map(|_| "FROZEN culling; F lets go".into()),
        (settings.cull == Cull::None).then(|| "CULLING OFF; C turns it on".into()),
    ];
    caveats.into_iter().flatten().for_each(|caveat| drop(ui.colored_label(CAUTION, caveat)));
    if settings.cull == Cull::None {
        let why = "Draws fall, as each material is now one unbroken range. Culling cuts it up, and trades draws for triangles.";
        ui.label(RichText::new(why).size(11.0).color(FAINT));
    }
    let pilot = &session.pilot;
    if pilot.is_touring() || pilot.walker.is_some() {
        ui.colored_label(TEXT, if pilot.is_touring() { "Touring; P stops" } else { "Walking; E jumps, G flies" });
    }
}

fn marks(ui: &mut Ui, session: &Session) {
    let name = |name: &str| if name.is_empty() { "(unnamed)".into() } else { printable(name) };
    if let Some(selection) = &session.marks.selection {
        ui.separator();
        ui.add(Label::new(RichText::new(name(&selection.object)).size(14.0).color(TEXT)).truncate());
        row(ui, "triangles", grouped(selection.object_triangles));
        row(ui, "size", lengths(selection.object_size.into()).join(" × "));
        if let Some(pick) = &selection.pick {
            let point = |point: [f64; 3]| point.map(|value| format!("{value:.2}")).join(", ");
            row(ui, "material", name(&pick.material));
            pick.texture.iter().for_each(|texture| row(ui, "texture", name(texture)));
            row(ui, "point", point(pick.position));
            pick.blender_position.into_iter().for_each(|position| row(ui, "Blender", point(position)));
            row(ui, "distance", length(pick.distance));
        }
        ui.label(RichText::new("Z frames it, H hides it, I shows it alone").size(11.0).color(FAINT));
    }
    if session.marks.ruler.is_some() {
        ui.separator();
        row(ui, "ruler", session.measured().map_or("click two points".into(), |span| length(span.length())));
        session.measured().map(Vec3::abs).iter().for_each(|span| row(ui, "x, y, z", lengths(*span).join(", ")));
    }
}

fn legends(ui: &mut Ui, session: &Session, settings: &Settings) {
    for ColorKey { title, meaning, entries } in color_keys(settings, &session.world) {
        ui.separator();
        ui.label(RichText::new(format!("{title}: {meaning}")).size(11.5).color(TEXT));
        ui.horizontal_wrapped(|ui| {
            for ColorKeyEntry { color: [red, green, blue, _], label } in entries {
                let (swatch, _) = ui.allocate_exact_size(egui::vec2(9.0, 9.0), egui::Sense::hover());
                ui.painter().rect_filled(swatch, 2, Color32::from_rgb(red, green, blue));
                ui.label(RichText::new(label).size(11.0).color(FAINT));
            }
        });
    }
}

fn row(ui: &mut Ui, label: &str, value: String) {
    ui.horizontal(|ui| {
        column(ui, 60.0, RichText::new(label).monospace().size(11.0).color(FAINT));
        ui.add(Label::new(RichText::new(value).color(TEXT)).truncate());
    });
}

/// To four figures, whatever the level's unit.
fn length(value: f32) -> String {
    format!("{value:.*}", decimals(value))
}

/// To four figures of the longest, so that rounding does not show as a length.
fn lengths(span: Vec3) -> [String; 3] {
    span.to_array().map(|value| format!("{value:.*}", decimals(span.max_element())))
}

fn decimals(value: f32) -> usize {
    (3.0 - value.abs().max(1e-3).log10().floor()).max(0.0) as usize
}

/// A line for each limit.
fn budget(ui: &mut Ui, session: &Session, settings: &Settings, frame: &FrameReport) {
    for BudgetLine { text, is_over } in session.budget_lines(settings, frame) {
        match is_over {
            None => ui.colored_label(FAINT, text),
            Some(false) => ui.colored_label(GOOD, text),
            Some(true) => ui.colored_label(ALARM, text + ": OVER"),
        };
    }
    session
        .audit_lines(settings)
        .into_iter()
        .for_each(|line| drop(ui.add(Label::new(RichText::new(line).size(11.5).color(TEXT)).truncate())));
}
