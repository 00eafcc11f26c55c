//! The view in front of the camera, held against the level's budget.

use crate::audit::{AuditOptions, Culprits, Meter, Metric, TextureMetric, ViewCost};
use crate::camera::Pose;
use crate::frame::{FrameReport, HeatMap, grouped};
use crate::level::{Budget, ImageCost};
use crate::tree::TreeKind;
use crate::world::{Inventory, World};

/// Measures views of one world as an audit does, and remembers the last result.
#[derive(Default)]
pub(super) struct ViewMeter {
    meter: Meter,
    inventory: Option<(TreeKind, Inventory)>,
    pub last: Option<ViewMeasurement>,
}

/// What one view costs.
pub struct ViewMeasurement {
    pub cost: ViewCost,
    pub culprits: Culprits,
    pose: Pose,
    options: AuditOptions,
}

impl ViewMeter {
    /// Does nothing if the last measurement still holds.
    pub fn measure(&mut self, world: &World, options: AuditOptions, pose: Pose) {
        if self.last.as_ref().is_some_and(|last| last.pose == pose && last.options == options) {
            return;
        }
        let tree = options.camera.tree;
        self.inventory.take_if(|(listed_tree, _)| *listed_tree != tree);
        let (_, inventory) = self.inventory.get_or_insert_with(|| (tree, Inventory::new(world, tree)));
        let cost = self.meter.measure(world, inventory, &options, &pose);
        let culprits = Culprits::new(world, inventory, &self.meter.tally);
        self.last = Some(ViewMeasurement { cost, culprits, pose, options });
    }
}

/// One limit and how much of it is used, as the HUD words it.
#[derive(Debug, PartialEq)]
pub struct BudgetLine {
    pub text: String,
    /// `None` while the cost is not known.
    pub is_over: Option<bool>,
}

/// A line for each limit that is set.
///
/// The triangles are always the frame's own count, which the HUD also shows above these lines, so that the two cannot
/// disagree. The others come from `measured`, since a frame does not count them as the budget does.
pub(super) fn budget_lines(
    budget: &Budget,
    frame: &FrameReport,
    measured: Option<&ViewCost>,
    images: &[ImageCost],
) -> Vec<BudgetLine> {
    let view_lines = Metric::ALL.into_iter().filter_map(|metric| {
        let limit = metric.limit(budget)?;
        let value = match metric {
            Metric::Triangles => (!frame.is_draft()).then_some(frame.triangles),
            _ => measured.and_then(|cost| cost.get(metric).copied()),
        };
        // The HUD's own figure for lights is of all those in view, which is another number.
        let place = if metric == Metric::Lights { " at one point" } else { "" };
        let text = format!("{} of {} {}{place}", value.map_or("-".into(), grouped), grouped(limit), metric.name());
        Some(BudgetLine { text, is_over: value.map(|value| value > limit) })
    });
    let texture_lines = TextureMetric::ALL.into_iter().filter_map(|metric| {
        let (limit, megabytes) = (metric.limit(budget)?, metric.of(images));
        let kind = if metric == TextureMetric::Compressed { "compressed " } else { "" };
        Some(BudgetLine {
            text: format!("{megabytes:.1} of {limit} MB of {kind}textures"),
            is_over: Some(megabytes > limit),
        })
    });
    view_lines.chain(texture_lines).collect()
}

/// Which storey the heat map shows from `pose`, what is over budget there and elsewhere, and which worst place this is.
pub(super) fn audit_lines(map: &HeatMap, pose: &Pose, has_budget: bool) -> [String; 2] {
    let (storey, all_over) = (map.storey_at(pose.eye.y), map.storeys.iter().map(|storey| storey.over).sum::<usize>());
    let (here, others) = (map.storeys[storey].over, all_over - map.storeys[storey].over);
    let over = match map.storeys.len() {
        _ if !has_budget => String::new(),
        1 => format!(": {} spots over", grouped(here)),
        _ => format!(": {} spots over, {} on the others", grouped(here), grouped(others)),
    };
    let place = match map.worst.iter().position(|worst| worst == pose) {
        Some(index) => format!("Worst place {} of {}; Shift+J goes on", index + 1, map.worst.len()),
        None => "Shift+J goes to the worst place".into(),
    };
    [format!("Storey {} of {}{over}", storey + 1, map.storeys.len()), place]
}
