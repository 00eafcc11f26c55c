//! Both tiers together: all of a level's copies, and the cut through them that a draft takes.

use super::far::{FarCopies, FarCut, FarMeshes};
use super::hierarchy::{Cut, Hierarchy, MeshCopies, Tolerance};
use crate::level::VertexData;
use crate::tree::PlacementTree;
use crate::visibility::Scene;
use std::sync::Arc;
use std::time::Duration;

/// All of a level's copies.
pub struct Hierarchies {
    /// One for each mesh that is stored.
    pub meshes: Vec<Hierarchy>,
    pub far: FarCopies,
    pub build_time: Duration,
}

/// The hierarchies, and the attributes of their vertices, which only the renderer needs.
pub struct LevelCopies {
    pub hierarchies: Arc<Hierarchies>,
    /// In the order of [`Hierarchies::all`].
    pub vertices: Vec<Arc<VertexData>>,
}

impl LevelCopies {
    /// `trees` are those that the far copies were made from.
    pub fn new(meshes: Vec<MeshCopies>, far: FarMeshes, trees: &Arc<PlacementTree>, build_time: Duration) -> Self {
        let vertices = meshes.iter().chain([&far.copies]).map(|copies| copies.vertices.clone()).collect();
        let meshes = meshes.into_iter().map(|copies| copies.hierarchy).collect();
        Self { hierarchies: Arc::new(Hierarchies { meshes, far: FarCopies::new(far, trees), build_time }), vertices }
    }
}

impl Hierarchies {
    pub fn merged(&self) -> &Hierarchy {
        &self.meshes[0]
    }

    /// Which of `meshes` a placement's mesh has. Hiding can list each mesh twice, with other materials left out.
    pub fn stored_index(&self, mesh: u32) -> u32 {
        mesh % self.meshes.len() as u32
    }

    /// The far copies come last.
    pub fn all(&self) -> impl Iterator<Item = &Hierarchy> {
        self.meshes.iter().chain([&self.far.hierarchy])
    }

    /// Of all the copies.
    pub fn triangles(&self) -> usize {
        self.all().map(|hierarchy| hierarchy.mesh.forest.triangles().len()).sum()
    }
}

/// What stands for a level, as one eye sees it. Each placement that is left then takes a cut through its own mesh.
#[derive(Default)]
pub struct LevelCut {
    pub far: FarCut,
    pub merged: Cut,
}

impl LevelCut {
    /// `merged` is the first mesh of `trees`. Without `has_far_copies`, it takes none.
    pub fn choose(
        &mut self,
        hierarchies: &Hierarchies,
        trees: &Arc<PlacementTree>,
        merged: &Scene,
        tolerance: Tolerance,
        has_far_copies: bool,
    ) {
        let none = Tolerance { per_distance: 0.0, frustum: None, ..tolerance };
        hierarchies.far.cut(trees, if has_far_copies { tolerance } else { none }, &mut self.far);
        hierarchies.merged().cut(merged, self.far.near_leaves(), tolerance, &mut self.merged);
    }
}
