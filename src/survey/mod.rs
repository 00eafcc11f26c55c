//! Guesses about a level: eye height, floors, the first look and automatic lights.

mod auto_lights;
mod first_look;
mod floors;
mod guesses;
mod probe;

pub use auto_lights::light_exposure;
pub use guesses::Survey;
