//! Building a forest of either kind, and a mesh that owns one.

use super::{BuildError, BuildParams, Forest, Mesh, TreeKind, abt, octree};
use crate::geometry::Aabb;
use crate::level::limits::has_room;
use crate::platform::Instant;
use glam::Vec3;
use std::sync::Arc;
use std::time::Duration;

/// A build's peak for each triangle: 32 bytes of box, 16 of output, and a share of the nodes.
const BYTES_PER_TRIANGLE: u64 = 56;

impl Forest {
    /// Builds trees of the given kind, on all cores.
    ///
    /// # Errors
    /// If the mesh has an index out of range or a vertex that is not finite, or memory is short; see [`BuildError`].
    pub fn build(kind: TreeKind, mesh: &Mesh, params: &BuildParams) -> Result<Self, BuildError> {
        mesh.check(params)?;
        if !has_room(BYTES_PER_TRIANGLE * mesh.triangles.len() as u64) {
            return Err(BuildError::OutOfMemory);
        }
        Ok(Self::build_unchecked(kind, mesh, params))
    }

    /// Trees with a box in each leaf. `materials` is as in a [`Mesh`].
    pub(crate) fn over_boxes(kind: TreeKind, boxes: impl Iterator<Item = Aabb>, materials: &[u32]) -> Self {
        // The builders see only a triangle's box, so a triangle along a box's diagonal stands for that box.
        let corners: Vec<Vec3> = boxes.flat_map(|Aabb { min, max }| [min, max]).collect();
        let diagonals: Vec<[u32; 3]> = (0..corners.len() as u32).step_by(2).map(|min| [min, min + 1, min]).collect();
        let mesh = Mesh { positions: &corners, triangles: &diagonals, materials };
        Self::build_unchecked(kind, &mesh, &BuildParams::with_leaf_size(1))
    }

    /// For all or part of a mesh that has been built before.
    pub(crate) fn build_unchecked(kind: TreeKind, mesh: &Mesh, params: &BuildParams) -> Self {
        let (nodes, layout) = match kind {
            TreeKind::Abt => abt::build(mesh, params),
            TreeKind::Octree => octree::build(mesh, params),
        };
        Self::link(kind, params.leaf_size, &nodes, layout)
    }
}

/// A mesh with its trees, ready to be [placed](super::PlacementTree). A clone shares both.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TreeMesh {
    /// The trees, and the index buffer to upload.
    pub forest: Arc<Forest>,
    /// The vertices, in the mesh's own space.
    pub positions: Arc<Vec<Vec3>>,
    #[doc(hidden)]
    pub build_time: Duration,
}

impl TreeMesh {
    /// Builds the trees as [`Forest::build`] does, and keeps a copy of the positions.
    ///
    /// # Errors
    /// As for [`Forest::build`].
    pub fn build(kind: TreeKind, mesh: &Mesh, params: &BuildParams) -> Result<Self, BuildError> {
        let started = Instant::now();
        let forest = Arc::new(Forest::build(kind, mesh, params)?);
        Ok(Self { forest, positions: Arc::new(mesh.positions.into()), build_time: started.elapsed() })
    }
}
