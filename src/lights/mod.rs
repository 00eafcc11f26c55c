//! Which lights a view needs: how far each one reaches, the clusters that it touches, and its shadow maps.

mod cascades;
mod clusters;
mod falloff;
mod shadows;
mod volume;

pub use cascades::*;
pub use clusters::*;
pub use falloff::*;
pub use shadows::*;
pub use volume::*;
