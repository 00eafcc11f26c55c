//! The saved views: going to them, naming, reordering and deleting.

use super::widgets::toggle;
use crate::app::action::Action;
use crate::app::theme::CAUTION;
use crate::level::SavedView;
use crate::save::ViewChange;
use crate::session::{Session, SessionAction};
use egui::{Button, RichText, TextEdit, Ui};

const MOST_ROWS: usize = 200;

/// A name while it is typed. Each keystroke renames the view, so that a save or a click elsewhere loses nothing.
pub(super) struct Renaming {
    index: usize,
    typed: String,
    /// The view goes back to this while the typed name is empty or another's.
    before: String,
}

impl Renaming {
    fn refusal(&self, views: &[SavedView]) -> Option<&'static str> {
        let name = self.typed.trim();
        let is_taken = views.iter().enumerate().any(|(index, view)| index != self.index && view.name == name);
        is_taken.then_some("Another view has this name.").or(name.is_empty().then_some("A view needs a name."))
    }

    fn name(&self, views: &[SavedView]) -> &str {
        if self.refusal(views).is_some() { &self.before } else { self.typed.trim() }
    }
}

pub(super) fn show(ui: &mut Ui, session: &mut Session, renaming: &mut Option<Renaming>, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        actions.extend(ui.button("save this view").on_hover_text("B").clicked().then_some(Action::SaveView));
        actions.extend(toggle(ui, session.pilot.is_touring(), "tour").then_some(Action::Session(SessionAction::Tour)));
        actions
            .extend(toggle(ui, session.pilot.walker.is_some(), "walk").then_some(Action::Session(SessionAction::Walk)));
    });
    let (views, mut edits) = (session.document.views(), Vec::new());
    for (index, view) in views.iter().enumerate().take(MOST_ROWS) {
        ui.horizontal(|ui| {
            let go =
                ui.add(Button::new((index + 1).to_string()).min_size(egui::vec2(26.0, 0.0))).on_hover_text("go there");
            actions.extend(go.clicked().then_some(Action::Session(SessionAction::GoToView(index))));
            let own = renaming.as_ref().filter(|renaming| renaming.index == index);
            let mut typed = own.map_or(&view.name, |own| &own.typed).clone();
            let field = ui.add(TextEdit::singleline(&mut typed).desired_width(ui.available_width() - 118.0));
            if field.changed() {
                let before = own.map_or(&view.name, |own| &own.before).clone();
                let name = renaming.insert(Renaming { index, typed, before }).name(views);
                edits.extend((name != view.name).then(|| (index, ViewChange::Rename(name.into()))));
            }
            renaming.take_if(|renaming| renaming.index == index && !field.has_focus());
            for (text, lower) in [("↑", index), ("↓", index + 1)] {
                if ui
                    .add_enabled((1..views.len()).contains(&lower), Button::new(RichText::new(text).monospace()))
                    .clicked()
                {
                    edits.push((lower, ViewChange::Raise));
                }
            }
            if ui.button(RichText::new("×").monospace()).on_hover_text("delete").clicked() {
                edits.push((index, ViewChange::Delete));
            }
        });
    }
    if let Some(refusal) = renaming.as_ref().and_then(|renaming| renaming.refusal(views)) {
        ui.colored_label(CAUTION, refusal);
    }
    for (index, change) in edits {
        session.document.edit_view(index, change);
    }
}
