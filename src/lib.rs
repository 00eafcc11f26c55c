//! x
pub mod camera;
pub mod geometry;
pub mod level;
pub mod tree;
pub mod visibility;
