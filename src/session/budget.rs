//! The view in front of the camera, held against the level's budget.

use crate::audit::{AuditOptions, Culprit, Meter, Metric, ViewCost, culprits};
use crate::camera::Pose;
use crate::frame::{FrameReport, grouped};
use crate::level::Budget;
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
    /// The most expensive first.
    pub objects: Vec<Culprit>,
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
        let objects = culprits(self.meter.counts.by_object(inventory), |object| &inventory.objects[object].name);
        self.last = Some(ViewMeasurement { cost, objects, pose, options });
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
/// disagree. Parts and lights come from `measured`, since a frame does not count them as the budget does.
pub(super) fn budget_lines(
    budget: &Budget,
    frame: &FrameReport,
    measured: Option<&ViewCost>,
    texture_mb: f64,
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
    let texture_line = budget.texture_mb.map(|limit| BudgetLine {
        text: format!("{texture_mb:.1} of {limit} MB of textures"),
        is_over: Some(texture_mb > limit),
    });
    view_lines.chain(texture_line).collect()
}
