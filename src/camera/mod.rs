//! Where the camera is, and what it sees.

#[doc(hidden)]
pub(crate) mod fly;
mod pose;
#[doc(hidden)]
pub(crate) mod tour;
mod view;

pub use pose::Pose;
pub use view::{Lens, View};
