//! The worst places. One dear corner has many dear views, and is named once.

use super::{Metric, ViewCost};
use crate::level::{Budget, SavedView};
use std::cmp::Reverse;

const DEAREST: usize = 6;
/// Eyes within this many spacings of each other, on one storey, are at the same place.
const PLACE_RADIUS: f64 = 3.5;

/// A view and what it costs.
pub(super) struct Sample {
    pub view: SavedView,
    /// Of its eye, in the level.
    pub height: f32,
    pub cost: ViewCost,
}

/// The dearest views of distinct places, and then a view of each other place that is over budget.
pub(super) fn worst<'a>(samples: &'a [Sample], budget: &Budget, spacing: f64, eye_height: f32) -> Vec<&'a Sample> {
    let is_same_place = |a: &Sample, b: &Sample| {
        a.view.eye.distance(b.view.eye) < PLACE_RADIUS * spacing && (a.height - b.height).abs() < 1.5 * eye_height
    };
    let mut ranked: Vec<&Sample> = samples.iter().collect();
    ranked.sort_by_key(|sample| Reverse(sample.cost.triangles));
    let mut worst: Vec<&Sample> = Vec::new();
    for &sample in &ranked {
        if worst.len() < DEAREST && !worst.iter().any(|listed| is_same_place(listed, sample)) {
            worst.push(sample);
        }
    }

    let dearest = worst.len();
    for metric in Metric::ALL {
        ranked.sort_by_key(|sample| Reverse(sample.cost.get(metric)));
        for &sample in ranked.iter().take_while(|sample| sample.cost.exceeds(metric, budget)) {
            if !worst.iter().any(|listed| listed.cost.exceeds(metric, budget) && is_same_place(listed, sample)) {
                worst.push(sample);
            }
        }
    }
    worst[dearest..].sort_by_key(|sample| Reverse(sample.cost.triangles));
    worst
}
