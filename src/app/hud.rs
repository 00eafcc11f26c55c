//! What is written over the picture: figures, help, the pick, progress and the one question.

use super::budget_rows;
use super::keys::BINDINGS;
use super::loader::Status;
use crate::frame::{Cull, FrameReport, Overlay, Settings, grouped, name_of};
use crate::level::printable;
use crate::session::Session;
use crate::world::Pick;
use egui::{Align2, Color32, RichText, Ui};
use std::collections::VecDeque;
use std::time::Duration;

pub(super) const KEPT_FRAMES: usize = 180;

#[derive(Default)]
pub(super) struct Hud {
    pub shows_help: bool,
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

    /// The HUD shows the frame before, so after a change it needs one more.
    pub fn take_is_stale(&mut self) -> bool {
        std::mem::take(&mut self.is_stale)
    }

    pub fn report(&self) -> &FrameReport {
        &self.report
    }

    pub fn frame_time(&self) -> Duration {
        Duration::from_secs_f64(self.report.frame_ms.unwrap_or_default() / 1e3)
    }

    pub fn show(&self, ui: &mut Ui, session: &Session, settings: &Settings, with_figures: bool) {
        backdrop(ui, "hud", Align2::LEFT_TOP, with_figures || self.shows_help, |ui| {
            if with_figures {
                rows(ui, "figures", self.figures(session, settings));
            }
            if with_figures && session.has_budget(settings) {
                grid("budget").show(ui, |ui| budget_rows::show(ui, session, settings, &self.report));
            }
            if let Some(pick) = session.picked.as_ref().filter(|_| with_figures) {
                ui.add_space(6.0);
                rows(ui, "picked", describe(pick));
            }
            if self.shows_help {
                ui.add_space(6.0);
                rows(ui, "help", BINDINGS.iter().map(|binding| (binding.label, binding.help.into())));
            } else {
                ui.label("W A S D fly, right drag looks, F1 all keys, Tab panel");
            }
        });
    }

    fn figures(&self, session: &Session, settings: &Settings) -> Vec<(&'static str, String)> {
        let (frame, pilot) = (&self.report, &session.pilot);
        let frame_ms = frame.frame_ms.unwrap_or_default();
        let used = name_of(&Cull::from(frame.cull));
        let states = [
            (settings.cull == Cull::Auto).then(|| "auto".into()),
            session.frozen.map(|_| "frozen".into()),
            Some(name_of(&settings.tree)),
            settings
                .shows(Overlay::Tree)
                .then(|| settings.tree_depth.map_or("leaves".into(), |depth| format!("depth {depth}"))),
        ];
        let travel = if pilot.is_touring() {
            "touring".into()
        } else if pilot.walker.is_some() {
            "walking".into()
        } else {
            format!("flying at {:.3}", pilot.settings.speed)
        };
        let (drawn, all) = (grouped(frame.triangles), grouped(session.world.triangle_count()));
        // A draft's counts are not the level's, so they are not shown as if they were.
        let [triangles, culled, draws] = if frame.is_draft() {
            [
                ("DRAFT", format!("{:.0}% of the size, {} px of error", frame.scale * 100.0, frame.lod)),
                ("", format!("{drawn} triangles in this draft")),
                ("", "stop to see what the level costs".into()),
            ]
        } else {
            [
                ("triangles", format!("{drawn} drawn of {all}")),
                (
                    "culled",
                    format!(
                        "{} outside, {} occluded",
                        grouped(frame.triangles_outside),
                        grouped(frame.triangles_occluded)
                    ),
                ),
                ("draws", format!("{} from {} batches", grouped(frame.draws), grouped(frame.batches))),
            ]
        };
        let gpu = frame.gpu_ms.map(|time| format!(", GPU {time:.2} ms")).unwrap_or_default();
        vec![
            ("frame", format!("{frame_ms:.1} ms, CPU {:.2} ms{gpu}", frame.cpu_ms)),
            triangles,
            culled,
            draws,
            (
                "cull",
                format!(
                    "{:.2} ms, {used} ({})",
                    frame.cull_ms,
                    states.into_iter().flatten().collect::<Vec<_>>().join(", ")
                ),
            ),
            ("lights", format!("{}, in {} cluster entries", frame.lights, grouped(frame.light_entries))),
            ("view", format!("{}, {}, {travel}", name_of(&settings.shading), name_of(&settings.quality))),
        ]
    }
}

fn describe(pick: &Pick) -> [(&'static str, String); 6] {
    let or_none = |name: &str| if name.is_empty() { "(none)".into() } else { format!("{:.60}", printable(name)) };
    [
        ("object", or_none(&pick.object)),
        ("material", or_none(&pick.material)),
        ("texture", or_none(pick.texture.as_deref().unwrap_or_default())),
        ("position", pick.position.map(|value| format!("{value:.3}")).join(", ")),
        ("distance", format!("{:.3}", pick.distance)),
        ("triangle", format!("{}, in a leaf at depth {}", pick.triangle, pick.path.len())),
    ]
}

fn grid(id: &str) -> egui::Grid {
    egui::Grid::new(id).min_row_height(0.0).min_col_width(66.0).spacing([10.0, 1.0])
}

fn rows(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = (&'static str, String)>) {
    grid(id).show(ui, |ui| {
        for (name, value) in rows {
            ui.label(RichText::new(name).monospace().color(Color32::from_gray(165)));
            ui.label(RichText::new(value).monospace().color(Color32::WHITE));
            ui.end_row();
        }
    });
}

/// A dark backdrop at the window's edge, which clicks pass through.
pub(super) fn backdrop(ui: &Ui, id: &str, corner: Align2, is_shown: bool, contents: impl FnOnce(&mut Ui)) {
    if is_shown {
        let frame = egui::Frame::new().fill(Color32::from_black_alpha(242)).corner_radius(4).inner_margin(8);
        let area = egui::Area::new(egui::Id::unique(id))
            .anchor(corner, corner.to_sign() * -8.0)
            .interactable(false)
            .fade_in(false);
        area.show(ui.ctx(), |ui| frame.show(ui, contents));
    }
}

pub(super) fn progress(ui: &Ui, name: &str, status: Status) {
    backdrop(ui, "progress", Align2::CENTER_CENTER, true, |ui| {
        ui.label(RichText::new(format!("{name}: {}", status.stage)).color(Color32::WHITE));
        ui.add(egui::ProgressBar::new(status.share).desired_width(320.0).show_percentage());
    });
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    Save,
    Discard,
    Stay,
}

pub(super) fn ask_about_edits(ui: &Ui) -> Option<Answer> {
    let choices = [("Save (Enter)", Answer::Save), ("Discard (Delete)", Answer::Discard), ("Stay (Esc)", Answer::Stay)];
    let question = egui::Modal::new(egui::Id::unique("question")).show(ui.ctx(), |ui| {
        ui.label("Your changes to the scene are not saved.");
        ui.horizontal(|ui| choices.map(|(text, answer)| ui.button(text).clicked().then_some(answer))).inner
    });
    question.inner.into_iter().flatten().next()
}
