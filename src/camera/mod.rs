//! Where the camera is, what it sees, and how it moves.

mod fly;
mod pose;
mod tour;
mod view;

pub use fly::{Controls, FlyCamera, FlySettings, Motion};
pub use pose::Pose;
pub use tour::Tour;
pub use view::{Lens, View};
