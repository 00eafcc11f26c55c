//! The sentences that the terminal, the page and the window share.

use super::{Audit, FloorArea, Placement, Shift};
use crate::frame::grouped;

impl Audit {
    pub fn verdict(&self) -> String {
        let textures = self.are_textures_over().then_some("texture memory");
        let over: Vec<&str> = self.exceeded().map(|(metric, _)| metric.name()).chain(textures).collect();
        match &over[..] {
            [] if self.has_budget() => "within budget".into(),
            [] => "no budget is set".into(),
            [only] => format!("over budget in {only}"),
            [others @ .., last] => format!("over budget in {} and {last}", others.join(", ")),
        }
    }

    /// Where it looked from.
    pub fn coverage(&self) -> String {
        let Self { spacing, eye_height, .. } = self;
        let [views, spots] = [self.views, self.spots].map(grouped);
        let spacing = *spacing as f32;
        match self.placement {
            Placement::RoundAbout => format!("{views} views from round about, as there is no floor to stand on"),
            _ => {
                format!("{views} views from {spots} spots, {spacing} apart, with the eyes {eye_height} above the floor")
            }
        }
    }

    /// How much floor could not be walked to.
    pub fn omission(&self) -> Option<String> {
        let FloorArea { reached, unreached, unreached_indoors } = self.floor;
        let percent = |area: f64| (100.0 * area / (reached + unreached)).ceil();
        match self.placement {
            _ if reached + unreached == 0.0 => None,
            Placement::Everywhere => Some("every floor with headroom is included".into()),
            _ if unreached == 0.0 => Some("all the floor was reached".into()),
            _ => Some(format!(
                "not reached: {}% of the floor, {}% without roofs; --everywhere includes it",
                percent(unreached),
                percent(unreached_indoors)
            )),
        }
    }
}

/// A point for people to read; a command needs all its digits.
pub fn point_text(point: [f64; 3]) -> String {
    point.map(|value| ((value * 1e3).round() / 1e3 + 0.0).to_string()).join(", ")
}

/// As in "+1,200 worse".
pub fn trend(Shift { before, after }: Shift<usize>) -> String {
    match after.cmp(&before) {
        std::cmp::Ordering::Less => format!("-{} better", grouped(before - after)),
        std::cmp::Ordering::Equal => "same".into(),
        std::cmp::Ordering::Greater => format!("+{} worse", grouped(after - before)),
    }
}

impl Shift<f64> {
    /// [`trend`], for megabytes.
    pub fn trend(self) -> String {
        match self.after - self.before {
            change if change.abs() < 0.005 => "same".into(),
            change => format!("{change:+.2} {}", if change < 0.0 { "better" } else { "worse" }),
        }
    }
}
