//! Every test, in one binary. Those that need an adapter or a display are ignored; scripts/test runs them too.

mod camera;
mod culling;
mod lights;
mod materials;
mod mutation;
mod obj_files;
mod scene_files;
mod support;
mod trees;
mod world;

#[cfg(feature = "viewer")]
mod command_line;
#[cfg(feature = "viewer")]
mod pictures;
#[cfg(feature = "viewer")]
mod shaders;
#[cfg(feature = "viewer")]
mod window;
