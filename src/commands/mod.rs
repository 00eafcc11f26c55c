//! Arguments in, reports out.

mod args;
mod bench;
mod compare;
mod generate;
mod info;
mod opening;
mod output;
mod render;
mod run;
mod values;

pub use run::run;
