//! The back end: draws what a plan lists into a texture view that it is given.

mod ambient_occlusion;
mod backends;
mod cameras;
mod capture;
mod gpu;
mod layouts;
mod level;
mod light_tables;
mod materials;
mod mesh;
mod passes;
mod pictures;
mod pipelines;
mod progressive;
mod recorder;
mod renderer;
mod shaders;
mod streams;
mod targets;
mod timer;

pub use backends::Backends;
pub use capture::{Offscreen, PictureFormat};
pub use gpu::{Gpu, GpuError};
pub use level::{GpuLevel, SimplifiedMesh};
pub use pictures::Output;
pub use progressive::Progressive;
pub use renderer::Renderer;
pub use shaders::{Program, ShaderError, Shaders};
pub use timer::Timed;
