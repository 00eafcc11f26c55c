//! The report: one HTML file that loads nothing from elsewhere.

mod cards;
mod document;
mod markup;
mod plans;
mod tables;
mod walls;

pub use cards::PICTURED_PLACES;
pub use document::Page;
