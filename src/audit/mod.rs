//! What a level costs from wherever a player can stand, what is to blame, and whether it is within its budget.

mod baseline;
mod blame;
mod cost;
mod findings;
mod heat;
mod options;
mod page;
mod places;
mod progress;
mod run;
mod spots;
mod storeys;
mod wording;

pub use baseline::{Baseline, Changes, ObjectChange, Shift};
pub use blame::{Blame, Culprit, culprits};
pub use cost::{Drawn, Meter, Metric, PerMetric, ViewCost};
pub use findings::{Audit, CostedView, Place, SpotCost, Spread, texture_mb};
pub use options::{AuditCamera, AuditOptions};
pub use page::{PICTURED_PLACES, Page};
pub use progress::{AuditProgress, Phase};
pub use run::audit;
pub use spots::{FloorArea, Placement, SpotError};
pub use wording::{point_text, trend};
