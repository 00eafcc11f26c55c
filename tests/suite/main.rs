//! The tests, in one binary. Those that need an adapter or a display are ignored; scripts/test runs them too.

mod audit;
mod cache;
mod camera;
mod command_line;
mod culling;
mod games;
#[cfg(feature = "gltf")]
mod gltf;
mod jobs;
mod layout;
mod lights;
mod lod;
mod materials;
mod mutation;
mod obj_files;
mod output_files;
mod pacing;
mod pictures;
mod planning;
mod scene_files;
mod session;
mod shaders;
mod support;
mod trees;
mod window;
mod world;
