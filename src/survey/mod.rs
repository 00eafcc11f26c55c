//! Guesses about a level: eye height, floors, the first look and automatic lights; and how a body walks in it.

mod auto_lights;
mod body;
mod exposure;
mod eye_height;
mod first_look;
mod floors;
mod framing;
mod guesses;
mod probe;

pub use body::Body;
pub use guesses::{Survey, SurveyOptions};
pub(crate) use probe::first_hit_within;
