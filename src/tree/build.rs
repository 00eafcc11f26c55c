//! Building a forest of either kind.

use super::{BuildError, BuildParams, Forest, Mesh, TreeKind, abt, octree};

impl Forest {
    /// Builds trees of the given kind, on all cores.
    ///
    /// # Errors
    /// If the mesh has an index out of range or a vertex that is not finite; see [`BuildError`].
    pub fn build(kind: TreeKind, mesh: &Mesh, params: &BuildParams) -> Result<Self, BuildError> {
        mesh.check(params)?;
        let (nodes, layout) = match kind {
            TreeKind::Abt => abt::build(mesh, params),
            TreeKind::Octree => octree::build(mesh, params),
        };
        Ok(Self::link(kind, params.leaf_size, &nodes, layout))
    }
}
