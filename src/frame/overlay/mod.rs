//! Debug overlays. All are made on the CPU, of lines in the level and flat shapes on the screen.

mod canvas;
mod compose;
mod corners;
mod keys;
mod legend;
mod lettering;
mod map;
mod map_layout;
mod marks;
mod outlines;
mod splits;
mod trees;

pub use canvas::{OverlayGeometry, OverlayVertex};
pub(super) use compose::Overlays;
pub use keys::{Key, KeyEntry, keys};
pub use legend::LIGHT_COUNT_COLORS;
pub use lettering::DIGIT_GLYPHS;
