//! The materials, by what they cost in this view.

use crate::app::hud::grouped;
use crate::level::printable;
use crate::render::Drawable;
use egui::Ui;

const MOST_ROWS: usize = 200;

#[derive(Clone, Copy, Default)]
struct Cost {
    triangles: usize,
    draws: usize,
}

pub(super) fn show(ui: &mut Ui, level: &mut Drawable, filter: &mut String) {
    let world = &mut level.world;
    let count = world.groups.len();
    let mut costs = vec![Cost::default(); count];
    for draw in level.plan.culler.list().draws() {
        costs[draw.material as usize].triangles += draw.triangles.len();
        costs[draw.material as usize].draws += 1;
    }
    ui.horizontal(|ui| {
        if ui.button("show all").clicked() {
            (0..count).for_each(|group| world.set_hidden(group, false));
        }
        ui.add(egui::TextEdit::singleline(filter).hint_text("filter"));
    });

    let wanted = filter.to_lowercase();
    let mut order: Vec<usize> =
        (0..count).filter(|&group| world.group_name(group).to_lowercase().contains(&wanted)).collect();
    // Hidden ones come first, where they are found again.
    order.sort_by_key(|&group| (!world.is_hidden(group), std::cmp::Reverse(costs[group].triangles)));
    egui::Grid::new("materials").striped(true).show(ui, |ui| {
        ["shown", "triangles", "draws"].into_iter().for_each(|title| drop(ui.weak(title)));
        ui.end_row();
        for &group in order.iter().take(MOST_ROWS) {
            let others = Some(world.groups[group].members.len() - 1)
                .filter(|&others| others > 0)
                .map(|others| format!(" and {others} alike"));
            let name = format!("{:.22}{}", printable(world.group_name(group)), others.unwrap_or_default());
            let mut is_shown = !world.is_hidden(group);
            if ui.checkbox(&mut is_shown, name).changed() {
                world.set_hidden(group, !is_shown);
            }
            ui.monospace(grouped(costs[group].triangles));
            ui.monospace(costs[group].draws.to_string());
            if ui.small_button("alone").clicked() {
                (0..count).for_each(|other| world.set_hidden(other, other != group));
            }
            ui.end_row();
        }
    });
    if order.len() > MOST_ROWS {
        ui.weak(format!("and {} more; the filter finds them", order.len() - MOST_ROWS));
    }
}
