//! The tests, in one binary. Those that need an adapter or a display are ignored; scripts/test runs them too.

// Many helpers serve only the viewer's tests.
#![cfg_attr(not(feature = "viewer"), allow(dead_code))]

// The library's tests, which also run with `--no-default-features`.
mod camera;
mod culling;
mod games;
#[cfg(feature = "gltf")]
mod gltf;
mod layout;
mod materials;
mod mutation;
mod obj_files;
mod placements;
mod support;
mod trees;

// The viewer's.
#[cfg(feature = "viewer")]
mod audit;
#[cfg(all(feature = "viewer", feature = "gltf"))]
mod blame;
#[cfg(feature = "viewer")]
mod bounce;
#[cfg(feature = "viewer")]
mod cache;
#[cfg(feature = "viewer")]
mod command_line;
#[cfg(all(feature = "viewer", feature = "gltf"))]
mod exploring;
#[cfg(all(feature = "viewer", feature = "gltf"))]
mod instancing;
#[cfg(feature = "viewer")]
mod jobs;
#[cfg(feature = "viewer")]
mod lights;
#[cfg(feature = "viewer")]
mod lod;
#[cfg(feature = "viewer")]
mod output_files;
#[cfg(feature = "viewer")]
mod pacing;
#[cfg(feature = "viewer")]
mod pictures;
#[cfg(feature = "viewer")]
mod pilot;
#[cfg(feature = "viewer")]
mod planning;
#[cfg(feature = "viewer")]
mod scene_files;
#[cfg(feature = "viewer")]
mod session;
#[cfg(feature = "viewer")]
mod shaders;
#[cfg(feature = "viewer")]
mod window;
#[cfg(feature = "viewer")]
mod world;
