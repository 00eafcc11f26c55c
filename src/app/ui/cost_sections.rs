//! The panel's sections that say what a view costs: by material, by mesh, and by pass.

use super::hud::{Hud, KEPT_FRAMES};
use super::widgets::{FAINT, GOOD, MAX_ROWS, TEXT, cell, figure, name, row};
use crate::app::keys::Action;
use crate::app::simplifier::Simplifier;
use crate::audit::Culprit;
use crate::frame::{Cull, FrameReport, GroupCost, PassKind, Settings, grouped, name_of};
use crate::level::Transparency;
use crate::level::scene::transparency_name;
use crate::session::{SceneDocument, Session, SessionAction, ViewMeasurement};
use crate::slim::SlimSort;
use crate::world::World;
use egui::collapsing_header::CollapsingState;
use egui::{Align2, Color32, FontId, RichText, Ui};
use glam::UVec2;

const TRANSPARENCIES: [Transparency; 3] = [Transparency::Solid, Transparency::CutOut, Transparency::Blended];

#[derive(Default)]
pub(super) struct MaterialTable {
    filter: String,
    /// The groups by cost. It holds still while the pointer is on the panel, or a menu is open.
    order: Vec<usize>,
}

impl MaterialTable {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, costs: &[GroupCost], actions: &mut Vec<Action>) {
        let world = &session.world.clone();
        let (count, is_hidden) = (world.groups.len(), |group: usize| world.groups[group].triangles == 0);
        let cost = |group: usize| costs.get(group).copied().unwrap_or_default();
        ui.horizontal(|ui| {
            actions.extend(ui.button("show all").clicked().then_some(Action::Session(SessionAction::ShowAll)));
            ui.add(egui::TextEdit::singleline(&mut self.filter).hint_text("filter"));
        });
        let is_held = ui.rect_contains_pointer(ui.clip_rect()) || egui::Popup::is_any_open(ui.ctx());
        if self.order.len() != count || !is_held {
            self.order = (0..count).collect();
            // Hidden ones come first, where they are found again.
            self.order.slim_sort_by_key(|&group| (!is_hidden(group), std::cmp::Reverse(cost(group).triangles)));
        }

        let (wanted, width) = (self.filter.to_lowercase(), ui.available_width() - 186.0);
        let rows: Vec<usize> = self
            .order
            .iter()
            .copied()
            .filter(|&group| world.group_name(group).to_lowercase().contains(&wanted))
            .collect();
        heading(ui, width + 24.0, [("triangles", 70.0), ("draws", 38.0)]);
        for &group in rows.iter().take(MAX_ROWS) {
            ui.horizontal(|ui| {
                let mut is_shown = !is_hidden(group);
                if cell(ui, 18.0, *ui.layout(), |ui| ui.add(egui::Checkbox::without_text(&mut is_shown)).changed()) {
                    let names = session.names_of_group(group);
                    if is_shown {
                        session.unhide(&names)
                    } else {
                        names.into_iter().for_each(|name| session.hide(name))
                    }
                }
                let others = Some(world.groups[group].members.len() - 1).filter(|&others| others > 0);
                let others = others.map(|others| format!(" and {others} alike")).unwrap_or_default();
                name(ui, width, &format!("{}{others}", world.group_name(group)));
                figure(ui, 70.0, grouped(cost(group).triangles));
                figure(ui, 38.0, cost(group).draws.to_string());
                ui.menu_button("…", |ui| {
                    if ui.button("show it alone").clicked() {
                        let names = session.names_of_group(group);
                        session.unhide(&names);
                        session.show_alone(names);
                    }
                    ui.separator();
                    actions.extend(
                        choose_transparency(ui, world, &mut session.document, group)
                            .then_some(Action::ApplyTransparency),
                    );
                });
            });
        }
        count_the_rest(ui, rows.len());
    }
}

fn heading(ui: &mut Ui, width: f32, columns: [(&str, f32); 2]) {
    ui.horizontal(|ui| {
        name(ui, width, "in this view");
        columns.into_iter().for_each(|(title, width)| figure(ui, width, RichText::new(title).weak()));
    });
}

fn count_the_rest(ui: &mut Ui, rows: usize) {
    if rows > MAX_ROWS {
        ui.weak(format!("and {} more; the filter finds them", rows - MAX_ROWS));
    }
}

/// Returns whether a choice was made.
fn choose_transparency(ui: &mut Ui, world: &World, document: &mut SceneDocument, group: usize) -> bool {
    let mut members = world.groups[group].members.iter().map(|&member| &world.materials[member]).peekable();
    let Some(first) = members.peek() else { return false };
    let before = document.transparency_of(&first.name);
    let mut chosen = before;
    ui.weak(format!("drawn {}", transparency_name(first.look.transparency)));
    ui.radio_value(&mut chosen, None, "as the level says");
    for transparency in TRANSPARENCIES {
        ui.radio_value(&mut chosen, Some(transparency), transparency_name(transparency));
    }
    if chosen != before {
        members.for_each(|material| document.set_transparency(&material.name, chosen));
    }
    chosen != before
}

/// Each mesh unfolds to its objects.
pub(super) fn meshes(ui: &mut Ui, session: &mut Session, settings: &Settings, size: UVec2) {
    session.measure(settings, size);
    let Some(ViewMeasurement { cost, culprits, .. }) = session.measurement() else { return };
    let figures = |ui: &mut Ui, label: &str, culprit: &Culprit| {
        name(ui, ui.available_width() - 130.0, label);
        figure(ui, 76.0, grouped(culprit.triangles));
        figure(ui, 40.0, culprit.percent_of(cost.triangles));
    };
    // It is greyed while it is that of the last view at rest.
    ui.add_enabled_ui(!session.pilot.is_moving(), |ui| {
        heading(ui, ui.available_width() - 130.0, [("triangles", 76.0), ("share", 40.0)]);
        for (index, mesh) in culprits.meshes.iter().take(MAX_ROWS).enumerate() {
            let folder = CollapsingState::load_with_default_open(
                ui.ctx(),
                egui::Id::unique(format!("mesh {index} {}", mesh.name)),
                false,
            );
            folder.show_header(ui, |ui| figures(ui, &mesh.label(), mesh)).body(|ui| {
                let objects = culprits.objects.iter().filter(|object| object.mesh.as_ref() == Some(&mesh.name));
                objects.take(MAX_ROWS).for_each(|object| drop(ui.horizontal(|ui| figures(ui, &object.name, object))));
            });
        }
    });
}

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
    let hierarchy = match &simplifier.hierarchies {
        Some(hierarchies) => format!("{} triangles", grouped(hierarchies.triangles())),
        None if simplifier.is_building() => "being built".into(),
        None => "not needed so far".into(),
    };
    row(ui, "simplified", |ui| ui.label(hierarchy));
}
