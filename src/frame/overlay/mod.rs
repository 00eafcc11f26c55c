//! Debug overlays. All are made on the CPU, of lines in the level and flat shapes on the screen.

mod canvas;
mod compose;
mod legend;
mod map;
mod outlines;
mod trees;

pub use canvas::{OverlayGeometry, OverlayVertex};
pub(super) use compose::Overlays;
