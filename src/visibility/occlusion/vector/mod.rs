//! Eight at a time: triangles in setup, rows in coverage, and cells in the merge and the tests.
//!
//! Each step does the arithmetic of its namesake in `scalar`, in the same order and with nothing fused.

mod drawing;
mod points;
mod testing;

pub(super) use drawing::draw;
pub(super) use testing::{cull_triangles, hides, hides_triangles, project_box};
