//! The HUD's rows that hold the view against the budget.

use crate::app::theme::{ALARM, FAINT, GOOD};
use crate::audit::{Metric, texture_mb};
use crate::frame::{FrameReport, Settings, grouped};
use crate::session::Session;
use egui::Ui;

struct Row {
    text: String,
    /// `None` while it is not known.
    is_over: Option<bool>,
}

/// One for each limit.
pub(super) fn show(ui: &mut Ui, session: &Session, settings: &Settings, frame: &FrameReport) {
    let budget = session.budget(settings);
    let value = |metric| match session.reading() {
        Some(reading) if !session.pilot.is_moving() => reading.cost.get(metric).copied(),
        _ => (metric == Metric::Triangles && !frame.is_draft()).then_some(frame.triangles),
    };
    let views = Metric::ALL.into_iter().filter_map(|metric| {
        let (limit, value) = (metric.limit(&budget)?, value(metric));
        let text = format!("{} of {} {}", value.map_or("-".into(), grouped), grouped(limit), metric.name());
        Some(Row { text, is_over: value.map(|value| value > limit) })
    });
    let textures = budget.texture_mb.map(|limit| {
        let value = texture_mb(&session.report.images);
        Row { text: format!("{value:.1} of {limit} MB of textures"), is_over: Some(value > limit) }
    });
    for Row { text, is_over } in views.chain(textures) {
        match is_over {
            None => ui.colored_label(FAINT, text),
            Some(false) => ui.colored_label(GOOD, text),
            Some(true) => ui.colored_label(ALARM, text + ": OVER"),
        };
    }
}
