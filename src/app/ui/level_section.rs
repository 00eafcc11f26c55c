//! The panel's section that lists the whole level, to search and to select from.

use super::widgets::cell;
use crate::app::keys::Action;
use crate::frame::grouped;
use crate::level::printable;
use crate::session::{Outliner, OutlinerRow, Session, SessionAction};
use crate::world::NameKind;
use egui::{Button, RichText, ScrollArea, TextEdit, Ui};

const ROW_HEIGHT: f32 = 18.0;
const ROWS_IN_SIGHT: f32 = 10.0;
/// Each depth is set in this far, up to the deepest that leaves room for a name.
const INDENT: f32 = 12.0;
const DEEPEST: usize = 10;

pub(super) fn show(ui: &mut Ui, outliner: &mut Outliner, session: &mut Session, actions: &mut Vec<Action>) {
    ui.add(TextEdit::singleline(&mut outliner.search).hint_text("find a node or a mesh").desired_width(f32::INFINITY));
    let (world, mut toggled) = (session.world.clone(), None);
    let (outline, rows) = (&world.outline, outliner.rows(&world.outline));
    if rows.is_empty() {
        ui.weak("Nothing has that in its name.");
    }
    let mut row = |ui: &mut Ui, &OutlinerRow { node, depth, is_open }: &OutlinerRow| {
        ui.add_space(INDENT * depth.min(DEEPEST) as f32);
        cell(ui, 16.0, *ui.layout(), |ui| {
            let folder = |is_open| Button::new(RichText::new(if is_open { "-" } else { "+" }).monospace()).frame(false);
            toggled = toggled.or(is_open.is_some_and(|is_open| ui.add(folder(is_open)).clicked()).then_some(node));
        });
        let name = Some(printable(&outline.names[node])).filter(|name| !name.is_empty()).unwrap_or("(unnamed)".into());
        let is_selected =
            session.marks.selection.as_ref().is_some_and(|selection| {
                selection.node.map_or(selection.named.nodes[node], |selected| selected == node)
            });
        let button = Button::selectable(is_selected, name).truncate();
        let label = cell(ui, ui.available_width() - 76.0, *ui.layout(), |ui| ui.add(button));
        let mut chosen = label.clicked().then(|| world.select_node(node));
        let mesh = outline.nodes[node].mesh.map(|mesh| &outline.meshes[mesh as usize]);
        if let Some(mesh) = mesh.filter(|mesh| mesh.placements > 1) {
            let all = ui.small_button(format!("× {}", grouped(mesh.placements)));
            let all = all.on_hover_text(format!("select every placement of {}", printable(&mesh.name)));
            chosen = chosen.or(all.clicked().then(|| world.select_kind(NameKind::Mesh, &mesh.name)));
        }
        match chosen {
            Some(None) => actions.push(Action::Tell("that is hidden; Shift+H shows all")),
            Some(selection) => session.marks.selection = selection.map(Into::into),
            None => {}
        }
        actions.extend(label.double_clicked().then_some(Action::Session(SessionAction::Frame)));
    };
    ui.spacing_mut().item_spacing.y = 1.0;
    let height = ROWS_IN_SIGHT * (ROW_HEIGHT + 1.0);
    let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]);
    area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, in_sight| {
        rows[in_sight].iter().for_each(|one| drop(ui.horizontal(|ui| row(ui, one))));
    });
    toggled.into_iter().for_each(|node| outliner.toggle(node));
}
