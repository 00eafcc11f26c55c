//! The materials, by what they cost in this view.

use crate::app::action::Action;
use crate::frame::{GroupCost, grouped};
use crate::level::scene::transparency_name;
use crate::level::{Transparency, printable};
use crate::session::{SceneDocument, Session};
use crate::world::World;
use egui::Ui;

const MOST_ROWS: usize = 200;
const TRANSPARENCIES: [Transparency; 3] = [Transparency::Solid, Transparency::CutOut, Transparency::Blended];

pub(super) fn show(
    ui: &mut Ui,
    session: &mut Session,
    costs: &[GroupCost],
    filter: &mut String,
    actions: &mut Vec<Action>,
) {
    let Session { world, hidden, document, .. } = session;
    let count = world.groups.len();
    let cost = |group: usize| costs.get(group).copied().unwrap_or_default();
    ui.horizontal(|ui| {
        if ui.button("show all").clicked() {
            (0..count).for_each(|group| hidden.set(world, group, false));
        }
        ui.add(egui::TextEdit::singleline(filter).hint_text("filter"));
    });

    let wanted = filter.to_lowercase();
    let mut order: Vec<usize> =
        (0..count).filter(|&group| world.group_name(group).to_lowercase().contains(&wanted)).collect();
    // Hidden ones come first, where they are found again.
    order.sort_by_key(|&group| (!hidden.contains(group), std::cmp::Reverse(cost(group).triangles)));
    egui::Grid::new("materials").striped(true).show(ui, |ui| {
        ["shown", "triangles", "draws"].into_iter().for_each(|title| drop(ui.weak(title)));
        ui.end_row();
        for &group in order.iter().take(MOST_ROWS) {
            let others = Some(world.groups[group].members.len() - 1)
                .filter(|&others| others > 0)
                .map(|others| format!(" and {others} alike"));
            let name = format!("{:.16}{}", printable(world.group_name(group)), others.unwrap_or_default());
            let mut is_shown = !hidden.contains(group);
            if ui.checkbox(&mut is_shown, name).changed() {
                hidden.set(world, group, !is_shown);
            }
            ui.monospace(grouped(cost(group).triangles));
            ui.monospace(cost(group).draws.to_string());
            if ui.small_button("alone").clicked() {
                (0..count).for_each(|other| hidden.set(world, other, other != group));
            }
            if choose_transparency(ui, world, document, group) {
                actions.push(Action::ApplyTransparency);
            }
            ui.end_row();
        }
    });
    if order.len() > MOST_ROWS {
        ui.weak(format!("and {} more; the filter finds them", order.len() - MOST_ROWS));
    }
}

/// Returns whether a choice was made.
fn choose_transparency(ui: &mut Ui, world: &World, document: &mut SceneDocument, group: usize) -> bool {
    let mut members = world.groups[group].members.iter().map(|&member| &world.materials[member]).peekable();
    let Some(first) = members.peek() else { return false };
    let before = document.transparency_of(&first.name);
    let mut chosen = before;
    let shown = transparency_name(first.look.transparency);
    egui::ComboBox::from_id_salt(group).width(64.0).selected_text(shown).show_ui(ui, |ui| {
        ui.selectable_value(&mut chosen, None, "as the level says");
        for transparency in TRANSPARENCIES {
            ui.selectable_value(&mut chosen, Some(transparency), transparency_name(transparency));
        }
    });
    if chosen != before {
        members.for_each(|material| document.set_transparency(&material.name, chosen));
    }
    chosen != before
}
