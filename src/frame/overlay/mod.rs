//! Debug overlays. All are made on the CPU, of lines in the level and flat shapes on the screen.

mod canvas;
mod compose;
mod legend;
mod map;
mod marks;
mod silhouette;
mod trees;

pub use canvas::DIGIT_GLYPHS;
pub(super) use compose::Overlays;
pub use legend::{ColorKey, ColorKeyEntry, PALETTE, color_keys};
pub use trees::plane_name;
