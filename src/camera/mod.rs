//! Where the camera is, and what it sees.

mod fly;
mod pose;
mod projection;
mod view;

pub use fly::{Controls, FlyCamera, FlySettings};
pub use pose::Pose;
pub use projection::ClipDepth;
pub(crate) use projection::Projection;
pub use view::{Lens, View};
