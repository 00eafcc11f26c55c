//! The back end of a frame. [`Renderer::draw`] records what a plan lists, and decides nothing.

// The path of a frame: the renderer opens each pass, and records its draws with their pipelines.
mod renderer;

mod passes;

mod recorder;

mod pipelines;
mod shaders;

// What lives on the device.
mod bindings;
mod gpu;
mod level;
mod materials;
mod mesh;
mod probes;
mod targets;
mod timer;

// Drawing into a texture: at once, or in slices.
mod offscreen;
mod progressive;

pub use bindings::{UniformLayout, uniform_layouts};
pub use gpu::{Backends, Fence, Gpu, GpuError, SurfaceRetries};
pub use level::{GpuCopies, GpuLevel};
pub use offscreen::{Offscreen, ReadBack, encode_picture};
pub use passes::{begin_pass, color_target};
pub use progressive::Progressive;
pub use renderer::Renderer;
pub use shaders::{PixelArtUv, Program, ShaderError, Shaders};
pub use targets::Output;
pub use timer::SubmissionTimes;
