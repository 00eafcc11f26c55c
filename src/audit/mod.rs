//! What a level costs from wherever a player can stand, what is to blame, and whether it is within its budget.
//!
//! Start at `run`. It takes views from `spots`, measures each with `cost`, sums them up as `blame`, and finds `fixes`.

mod baseline;
mod blame;
mod conventions;
mod cost;
mod coverage;
mod findings;
mod fixes;
mod floor_plans;
mod heat_map;
mod light_count;
mod options;
mod page;
mod run;
mod spots;
mod tally;
mod walking;

pub use baseline::{Baseline, BeforeAfter, Changes, CostChange};
pub use blame::{Blame, Culprit, Culprits};
pub use cost::{Meter, Metric, TextureMetric, ViewCost};
pub use coverage::Unseen;
pub use findings::{Audit, CostedView, MetricStats, PICTURED_PLACES, point_text};
pub use options::{AuditCamera, AuditError, AuditOptions, AuditProgress, Phase};
pub use page::AuditPage;
pub use run::{BudgetMap, audit};
pub use spots::SpotPlacement;
pub(crate) use walking::WalkRules;
