//! Where a player can stand.

mod choose;
mod floors;
mod grid;
mod reach;
mod starts;
mod stroll;

pub use choose::{FloorArea, Placement, SpotError};
pub(super) use choose::{Spots, find};
