//! What one view costs, with no adapter.

mod depth;
mod meter;
mod metric;
mod overlap;
mod tally;

pub use meter::Meter;
pub use metric::{Metric, PerMetric, ViewCost};
pub use tally::Drawn;
