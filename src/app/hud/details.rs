//! The parts of the HUD that come and go.

use crate::app::theme::{CAUTION, FAINT, TEXT};
use crate::frame::{ColorKey, ColorKeyEntry, Cull, FrameReport, Settings, color_keys, grouped};
use crate::level::printable;
use crate::session::Session;
use egui::{Color32, Label, RichText, Ui};
use glam::Vec3;

/// Whatever makes the picture or its figures other than the level's own.
pub(super) fn caveats(ui: &mut Ui, session: &Session, settings: &Settings, frame: &FrameReport) {
    let (triangles, materials) = (session.filtered_triangles(), session.hidden.count());
    let caveats = [
        frame.is_draft().then(|| format!("DRAFT at {:.0}% size, {} px of error", frame.scale * 100.0, frame.lod)),
        (triangles > 0).then(|| format!("HIDDEN: {} triangles; Shift+H shows all", grouped(triangles))),
        (materials > 0).then(|| format!("HIDDEN: {materials} of the materials")),
        settings.section.map(|height| format!("CUT above {}", length(height as f32))),
        session.frozen.map(|_| "FROZEN culling; F lets go".into()),
        (settings.cull == Cull::None).then(|| "CULLING OFF; C turns it on".into()),
    ];
    caveats.into_iter().flatten().for_each(|caveat| drop(ui.colored_label(CAUTION, caveat)));
    let pilot = &session.pilot;
    if pilot.is_touring() || pilot.walker.is_some() {
        ui.colored_label(TEXT, if pilot.is_touring() { "Touring; P stops" } else { "Walking; E jumps, G flies" });
    }
}

pub(super) fn marks(ui: &mut Ui, session: &Session) {
    let name = |name: &str| if name.is_empty() { "(unnamed)".into() } else { printable(name) };
    if let Some(selection) = &session.marks.selection {
        let pick = &selection.pick;
        ui.separator();
        ui.add(Label::new(RichText::new(name(&pick.object)).size(14.0).color(TEXT)).truncate());
        row(ui, "triangles", grouped(selection.object_triangles));
        row(ui, "size", lengths(selection.object_size.into()).join(" × "));
        row(ui, "material", name(&pick.material));
        pick.texture.iter().for_each(|texture| row(ui, "texture", name(texture)));
        row(ui, "point", pick.position.map(|value| format!("{value:.2}")).join(", "));
        row(ui, "distance", length(pick.distance));
        ui.label(RichText::new("Z frames it, H hides it, I shows it alone").size(11.0).color(FAINT));
    }
    if session.marks.ruler.is_some() {
        ui.separator();
        row(ui, "ruler", session.measured().map_or("click two points".into(), |span| length(span.length())));
        session.measured().map(Vec3::abs).iter().for_each(|span| row(ui, "x, y, z", lengths(*span).join(", ")));
    }
}

pub(super) fn legends(ui: &mut Ui, settings: &Settings) {
    for ColorKey { title, meaning, entries } in color_keys(settings) {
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
        ui.label(RichText::new(format!("{label:<9}")).monospace().size(11.0).color(FAINT));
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
