//! The saved views: going to them, naming, reordering and deleting.

use super::widgets::toggle;
use crate::app::action::Action;
use crate::level::scene::save::ViewChange;
use crate::session::{Session, SessionAction};
use egui::{Button, RichText, TextEdit, Ui};

const MOST_ROWS: usize = 200;

/// A name while it is typed.
pub(super) struct Renaming {
    index: usize,
    name: String,
}

pub(super) fn show(ui: &mut Ui, session: &mut Session, renaming: &mut Option<Renaming>, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        actions.extend(ui.button("save this view").on_hover_text("B").clicked().then_some(Action::SaveView));
        actions.extend(toggle(ui, session.pilot.is_touring(), "tour").then_some(Action::Session(SessionAction::Tour)));
        actions
            .extend(toggle(ui, session.pilot.walker.is_some(), "walk").then_some(Action::Session(SessionAction::Walk)));
    });
    let (views, mut edit) = (session.document.views(), None);
    for (index, view) in views.iter().enumerate().take(MOST_ROWS) {
        ui.horizontal(|ui| {
            let go =
                ui.add(Button::new((index + 1).to_string()).min_size(egui::vec2(26.0, 0.0))).on_hover_text("go there");
            actions.extend(go.clicked().then_some(Action::Session(SessionAction::GoToView(index))));
            let mut name =
                renaming.as_ref().filter(|typed| typed.index == index).map_or(&view.name, |typed| &typed.name).clone();
            let field = ui.add(TextEdit::singleline(&mut name).desired_width(ui.available_width() - 118.0));
            if field.changed() {
                *renaming = Some(Renaming { index, name });
            }
            if let Some(Renaming { name, .. }) = renaming.take_if(|typed| typed.index == index && !field.has_focus()) {
                edit = Some(name.trim())
                    .filter(|name| !name.is_empty())
                    .map(|name| (index, ViewChange::Rename(name.into())));
            }
            for (text, lower) in [("↑", index), ("↓", index + 1)] {
                if ui
                    .add_enabled((1..views.len()).contains(&lower), Button::new(RichText::new(text).monospace()))
                    .clicked()
                {
                    edit = Some((lower, ViewChange::Raise));
                }
            }
            if ui.button(RichText::new("×").monospace()).on_hover_text("delete").clicked() {
                edit = Some((index, ViewChange::Delete));
            }
        });
    }
    if let Some((index, change)) = edit {
        session.document.edit_view(index, change);
    }
}
