//! The back end: draws what a plan lists into a texture view that it is given.

mod ambient_occlusion;
mod cameras;
mod capture;
mod frame;
mod gpu;
mod layouts;
mod light_tables;
mod materials;
mod mesh;
mod overlay;
mod passes;
mod pipelines;
mod shaders;
mod targets;
mod timer;

pub use capture::{Offscreen, save_png};
pub use frame::{Drawable, Renderer};
pub use gpu::{Gpu, GpuError};
pub use shaders::{Program, ShaderError, Shaders};
