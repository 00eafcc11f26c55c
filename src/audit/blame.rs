//! What each object or material costs, over all the views or in one.

use super::Drawn;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Triangles are "nearly always" under a pixel from this share of the times that they are drawn.
const NEARLY_ALWAYS: f64 = 0.9;
/// The most objects or materials that one view lists.
const MOST_CULPRITS: usize = 1000;

/// An object or a material, over all the views.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blame {
    pub name: String,
    pub triangles: usize,
    /// In one view.
    pub most_drawn: usize,
    /// Those that draw any of it.
    pub views: usize,
    /// Over all the views, those that do not draw it included.
    #[serde(default)]
    pub mean_drawn: f64,
    /// The share of its drawn triangles that were under a pixel.
    #[serde(default)]
    pub subpixel: f64,
}

impl Blame {
    pub fn is_never_drawn(&self) -> bool {
        self.views == 0
    }

    pub fn is_too_fine(&self) -> bool {
        self.subpixel >= NEARLY_ALWAYS
    }
}

/// An object or a material in one view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Culprit {
    pub name: String,
    pub triangles: usize,
    pub parts: usize,
}

/// Most triangles first.
pub fn culprits<'a>(drawn: BTreeMap<usize, Drawn>, name: impl Fn(usize) -> &'a str) -> Vec<Culprit> {
    let mut drawn: Vec<(usize, Drawn)> = drawn.into_iter().collect();
    drawn.sort_by_key(|(_, drawn)| Reverse(drawn.triangles));
    let culprit = |(index, Drawn { triangles, parts, .. })| Culprit { name: name(index).into(), triangles, parts };
    drawn.into_iter().take(MOST_CULPRITS).map(culprit).collect()
}

/// Sums of whole numbers, so the order in which views are added does not matter.
pub(super) struct Ledger(Vec<Account>);

struct Account {
    blame: Blame,
    drawn: u64,
    subpixel: u64,
}

impl Ledger {
    /// From each one's name and triangles.
    pub fn new<'a>(entries: impl Iterator<Item = (&'a str, usize)>) -> Self {
        let blames = entries.map(|(name, triangles)| Blame { name: name.into(), triangles, ..Blame::default() });
        Self(blames.map(|blame| Account { blame, drawn: 0, subpixel: 0 }).collect())
    }

    pub fn add_view(&mut self, drawn: &BTreeMap<usize, Drawn>) {
        for (&index, drawn) in drawn {
            let account = &mut self.0[index];
            account.blame.most_drawn = account.blame.most_drawn.max(drawn.triangles);
            account.blame.views += 1;
            account.drawn += drawn.triangles as u64;
            account.subpixel += drawn.subpixel as u64;
        }
    }

    /// The most drawn first.
    pub fn close(mut self, views: usize) -> Vec<Blame> {
        self.0
            .sort_by_key(|account| Reverse((account.blame.most_drawn, account.drawn, account.blame.triangles as u64)));
        let ratio = |part: u64, whole: u64| (part as f64 / whole.max(1) as f64 * 1e3).round() / 1e3;
        let blame = |Account { blame, drawn, subpixel }| Blame {
            mean_drawn: ratio(drawn, views as u64),
            subpixel: ratio(subpixel, drawn),
            ..blame
        };
        self.0.into_iter().map(blame).collect()
    }
}
