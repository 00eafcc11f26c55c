//! What is written over the picture: a few figures, what is amiss with them, the selection and the legends.

mod budget;
mod details;
mod figures;
mod state;

pub(super) use state::{Hud, KEPT_FRAMES};
