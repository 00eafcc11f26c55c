//! Arguments in, reports out.

mod args;
mod audit;
mod bench;
mod compare;
mod destination;
mod generate;
mod info;
mod opening;
mod output;
mod picture_file;
mod render;
mod run;
mod values;

pub use run::run;
