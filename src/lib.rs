//! Frustum and occlusion culling on the CPU, over an Adaptive Binary Tree per material, and an OBJ and glTF
//! loader that opens the files that people really have.
//!
//! With `default-features = false` the crate needs no GPU and no window. docs/library.md has the conventions for
//! cameras, threads and occlusion, and examples/demo.rs is a whole viewer in one file.
//!
//! From triangles to draw ranges:
//!
//! ```
//! use abtview::camera::{Lens, Pose, View};
//! use abtview::glam::{UVec2, Vec3};
//! use abtview::tree::{BuildParams, Forest, Mesh, TreeKind};
//! use abtview::visibility::{CullMode, CullOptions, Culler, Scene};
//!
//! // A wall, something behind the wall, and something behind the camera.
//! let triangle = |size: f32, z| [Vec3::new(-size, -size, z), Vec3::new(size, -size, z), Vec3::new(0.0, size, z)];
//! let positions = [triangle(50.0, -5.0), triangle(1.0, -9.0), triangle(1.0, 9.0)].concat();
//! let mesh = Mesh { positions: &positions, triangles: &[[0, 1, 2], [3, 4, 5], [6, 7, 8]], materials: &[0, 1, 2] };
//! let forest = Forest::build(TreeKind::Abt, &mesh, &BuildParams::default())?;
//! let index_buffer = forest.triangles().as_flattened(); // upload this once
//!
//! // Each frame:
//! let lens = Lens { fov: 60_f32.to_radians(), near: 0.1, size: UVec2::new(1280, 720) };
//! let view = View::new(&Pose::looking_at(Vec3::ZERO, Vec3::NEG_Z), &lens);
//! let scene = Scene { forest: &forest, positions: &positions, surfaces: &[] };
//! let mut culler = Culler::default();
//! let list = culler.cull(&scene, &view, &CullOptions::new(CullMode::Occlusion));
//!
//! let [wall] = list.draws() else { panic!("only the wall shows") };
//! assert_eq!((wall.material, wall.indices()), (0, 0..3));
//! assert_eq!(index_buffer[..3], [0, 1, 2]);
//! # Ok::<(), abtview::tree::BuildError>(())
//! ```

// Data flows down this list, and a module imports only from those above it.
mod platform;

mod slim;

pub mod geometry;

pub mod level;

pub mod tree;

pub mod camera;

pub mod visibility;

#[cfg(feature = "viewer")]
#[doc(hidden)]
mod save;

#[cfg(feature = "viewer")]
#[doc(hidden)]
mod lights;

#[cfg(feature = "viewer")]
#[doc(hidden)]
mod lod;

#[cfg(feature = "viewer")]
#[doc(hidden)]
mod temple;

#[cfg(feature = "viewer")]
#[doc(hidden)]
mod world;

#[cfg(feature = "viewer")]
#[doc(hidden)]
mod bounce;

#[cfg(feature = "viewer")]
#[doc(hidden)]
mod survey;

#[cfg(feature = "viewer")]
#[doc(hidden)]
mod frame;

#[cfg(feature = "viewer")]
#[doc(hidden)]
mod audit;

#[cfg(feature = "viewer")]
#[doc(hidden)]
mod session;

#[cfg(feature = "viewer")]
#[doc(hidden)]
mod render;

#[cfg(feature = "viewer")]
mod app;

#[cfg(feature = "viewer")]
#[doc(hidden)]
mod commands;

#[cfg(all(feature = "viewer", target_family = "wasm"))]
mod web;

/// The maths crate whose types this one takes and gives.
pub use glam;

/// What the binary, the tests, the benchmarks and the fuzzers need. It promises nothing.
#[doc(hidden)]
pub mod internals {
    #[cfg(feature = "viewer")]
    pub use crate::platform::{flush_to_disk, retry_while_busy};
    pub use crate::slim::{SlimSort, par_map};
    pub use crate::visibility::{frustum_walk::*, occlusion::*};
    #[cfg(feature = "viewer")]
    pub use crate::{
        audit::*, bounce::*, commands::run, frame::*, lights::*, lod::*, render::*, save::*, session::*, survey::*,
        temple::*, world::*,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Guide;
