//! The materials, by what they cost in this view.

use super::widgets::{cell, figure, name};
use crate::app::action::Action;
use crate::frame::{GroupCost, grouped};
use crate::level::Transparency;
use crate::level::scene::transparency_name;
use crate::session::{SceneDocument, Session};
use crate::world::World;
use egui::{RichText, Ui};

const MOST_ROWS: usize = 200;
const TRANSPARENCIES: [Transparency; 3] = [Transparency::Solid, Transparency::CutOut, Transparency::Blended];

#[derive(Default)]
pub(super) struct MaterialTable {
    filter: String,
    /// The groups by cost. It holds still while the pointer is on the panel, or a menu is open.
    order: Vec<usize>,
}

impl MaterialTable {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, costs: &[GroupCost], actions: &mut Vec<Action>) {
        let Session { world, hidden, document, .. } = session;
        let count = world.groups.len();
        let cost = |group: usize| costs.get(group).copied().unwrap_or_default();
        ui.horizontal(|ui| {
            if ui.button("show all").clicked() {
                (0..count).for_each(|group| hidden.set(world, group, false));
            }
            ui.add(egui::TextEdit::singleline(&mut self.filter).hint_text("filter"));
        });
        let is_held = ui.rect_contains_pointer(ui.clip_rect()) || egui::Popup::is_any_open(ui.ctx());
        if self.order.len() != count || !is_held {
            self.order = (0..count).collect();
            // Hidden ones come first, where they are found again.
            self.order.sort_by_key(|&group| (!hidden.contains(group), std::cmp::Reverse(cost(group).triangles)));
        }

        let (wanted, width) = (self.filter.to_lowercase(), ui.available_width() - 186.0);
        let rows: Vec<usize> = self
            .order
            .iter()
            .copied()
            .filter(|&group| world.group_name(group).to_lowercase().contains(&wanted))
            .collect();
        ui.horizontal(|ui| {
            name(ui, width + 24.0, "in this view");
            figure(ui, 70.0, RichText::new("triangles").weak());
            figure(ui, 38.0, RichText::new("draws").weak());
        });
        for &group in rows.iter().take(MOST_ROWS) {
            ui.horizontal(|ui| {
                let mut is_shown = !hidden.contains(group);
                if cell(ui, 18.0, *ui.layout(), |ui| ui.add(egui::Checkbox::without_text(&mut is_shown)).changed()) {
                    hidden.set(world, group, !is_shown);
                }
                let others = Some(world.groups[group].members.len() - 1).filter(|&others| others > 0);
                let others = others.map(|others| format!(" and {others} alike")).unwrap_or_default();
                name(ui, width, &format!("{}{others}", world.group_name(group)));
                figure(ui, 70.0, grouped(cost(group).triangles));
                figure(ui, 38.0, cost(group).draws.to_string());
                ui.menu_button("…", |ui| {
                    if ui.button("show it alone").clicked() {
                        (0..count).for_each(|other| hidden.set(world, other, other != group));
                    }
                    ui.separator();
                    actions
                        .extend(choose_transparency(ui, world, document, group).then_some(Action::ApplyTransparency));
                });
            });
        }
        if rows.len() > MOST_ROWS {
            ui.weak(format!("and {} more; the filter finds them", rows.len() - MOST_ROWS));
        }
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
