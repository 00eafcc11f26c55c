//! The front end of a frame. [`Planner::plan`] makes every choice, and returns them as one [`FramePlan`].

mod auto_cull;
mod draws;
mod effects;
mod input;
mod lighting;
mod overlay;
mod plan;
mod planner;
mod profile;
mod report;
mod resources;
mod settings;

pub use auto_cull::AutoCull;
pub use effects::{Backfaces, Effects, Filtering, Quality, Shading, Style, Tonemap};
pub use input::{FrameInput, Viewpoint};
pub use lighting::Lighting;
pub use overlay::{OverlayGeometry, OverlayVertex};
pub use plan::{Ambient, DrawCall, FramePlan, Pass, PassPlan, Source, TriangleRun};
pub use planner::Planner;
pub use profile::{Capabilities, DeviceKind, DeviceProfile};
pub use report::{FrameReport, milliseconds};
pub use resources::Resources;
pub use settings::{Cull, Overlay, Settings, Switch, name_of};
