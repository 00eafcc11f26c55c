//! Light from the sky and between surfaces, gathered on the CPU into grids of probes. docs/light.md has the method, and
//! `bounce_light` in shaders/bounce.wgsl looks the result up.

mod gather;
mod grid;
mod probes;
mod tracer;
mod transport;

pub use gather::{BounceRequest, GatherProgress};
pub use grid::{FADE_CELLS, MAX_GRIDS, ProbeGrid};
pub use probes::{DEPTH_SIDE, MAX_INVERSE_DEPTH, NORMAL_BIAS, Probes, TOLERANCE, VIEW_BIAS};
pub use transport::LightSources;
pub(crate) use transport::{RayHit, Rays, Strike, Transport, on_sphere, spread_directions};
