use super::{Scene, Surface};
use crate::tree::Forest;
use glam::Vec3;
use std::sync::Arc;
use std::time::Duration;

/// Triangles in the order of their trees, with their positions. A clone shares both.
#[doc(hidden)]
#[derive(Clone)]
pub struct TreeMesh {
    pub forest: Arc<Forest>,
    pub positions: Arc<Vec<Vec3>>,
    pub build_time: Duration,
}

impl TreeMesh {
    pub fn scene<'a>(&'a self, surfaces: &'a [Surface]) -> Scene<'a> {
        Scene { forest: &self.forest, positions: &self.positions, surfaces }
    }
}
