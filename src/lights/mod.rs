//! Which lights a view needs: how far each one reaches, the clusters that it touches, and its shadow maps.

mod clusters;
mod falloff;
mod shadows;

pub use clusters::*;
pub use falloff::*;
pub use shadows::*;
