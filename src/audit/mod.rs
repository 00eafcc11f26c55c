//! What a level costs from wherever a player can stand, what is to blame, and whether it is within its budget.
//!
//! Start at `run`. It takes the views from `spots`, measures each with `cost`, and sums them up as `findings`.

mod baseline;
mod cost;
mod findings;
mod floor_plans;
mod heat_map;
mod light_count;
mod options;
mod page;
mod run;
mod spots;
mod walking;

pub use baseline::{Baseline, BeforeAfter, Changes, ObjectChange};
pub use cost::{Meter, Metric, ViewCost};
pub use findings::{Audit, Blame, CostedView, Culprit, MetricStats, PICTURED_PLACES, culprits, point_text, texture_mb};
pub use options::{AuditCamera, AuditError, AuditOptions, AuditProgress, Phase};
pub use page::AuditPage;
pub use run::audit;
pub use spots::SpotPlacement;
