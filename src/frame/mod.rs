//! The front end of a frame. [`Planner::plan`] makes every choice, and returns them as one [`FramePlan`].

// The path of a frame: the planner, what goes in and comes out, and its steps in their order.
mod planner;

mod input;
mod plan;

mod culling;
mod instancing;

mod blending;
mod draws;

mod triangle_culling;

mod lighting;

mod passes;

// What decides how a frame is drawn, and what it reports.
mod counting;
mod profile;
mod report;
mod settings;
mod style;

// When a window draws a draft, and when the exact picture.
mod pacing;
mod schedule;
mod slices;

// Debug views.
mod overlay;
mod raster;
mod shown_tree;
mod triangle_size;

pub use blending::MAX_BLENDED_DRAWS;
pub use input::{BounceLight, Detail, FrameInput, HeatCell, HeatMap, HeatStorey, Marks, Swatch, Viewpoint, Views};
pub use overlay::{ColorKey, ColorKeyEntry, DIGIT_GLYPHS, PALETTE, color_keys, plane_name};
pub use pacing::{FrameClock, Pacer};
pub use passes::warm_up_passes;
pub use plan::{
    DrawCall, FrameIndices, FramePlan, IndexSource, Instance, Instances, LightPlan, MeshId, MeshKind, Meshes,
    OverlayGeometry, OverlayVertex, Pass, PassPlan, Resources, TriangleRun,
};
pub use planner::Planner;
pub use profile::{Capabilities, DeviceKind, DeviceProfile, SliceSize};
pub use raster::{RowSpan, SampleGrid};
pub use report::{FrameReport, GroupCost, PassKind, PassTimes, grouped, milliseconds};
pub use schedule::{Difference, InputSnapshot, NextFrame, Schedule};
pub use settings::{Bounce, Cull, DEFAULT_FOV, DEFAULT_SIZE, Overlay, Settings, Switch, TargetFps, name_of, tree_name};
pub use shown_tree::ShownTree;
pub use slices::Slicer;
pub use style::{Backfaces, Effects, Filtering, Quality, Shading, Style, Tonemap};
