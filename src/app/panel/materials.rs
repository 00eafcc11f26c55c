//! The materials, by what they cost in this view.

use crate::app::hud::grouped;
use crate::frame::GroupCost;
use crate::level::printable;
use crate::session::Session;
use egui::Ui;

const MOST_ROWS: usize = 200;

pub(super) fn show(ui: &mut Ui, session: &mut Session, costs: &[GroupCost], filter: &mut String) {
    let Session { world, hidden, .. } = session;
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
            let name = format!("{:.22}{}", printable(world.group_name(group)), others.unwrap_or_default());
            let mut is_shown = !hidden.contains(group);
            if ui.checkbox(&mut is_shown, name).changed() {
                hidden.set(world, group, !is_shown);
            }
            ui.monospace(grouped(cost(group).triangles));
            ui.monospace(cost(group).draws.to_string());
            if ui.small_button("alone").clicked() {
                (0..count).for_each(|other| hidden.set(world, other, other != group));
            }
            ui.end_row();
        }
    });
    if order.len() > MOST_ROWS {
        ui.weak(format!("and {} more; the filter finds them", order.len() - MOST_ROWS));
    }
}
