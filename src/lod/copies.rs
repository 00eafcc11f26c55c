//! The simplified copies as flat arrays, which can be cached, and the trees that are built over them.

use super::hierarchy::{Hierarchy, Proxy};
use crate::level::Attributes;
use crate::tree::{BuildParams, Forest, Mesh, TreeKind};
use crate::visibility::TreeMesh;
use glam::Vec3;
use std::sync::Arc;
use std::time::Instant;

/// Half the level's usual size, since simplified triangles are larger.
const LEAF_SIZE: u32 = 32;

#[derive(Default)]
pub struct Copies {
    pub positions: Vec<Vec3>,
    pub attributes: Vec<Attributes>,
    pub triangles: Vec<[u32; 3]>,
    /// Each triangle's index into `proxies`.
    pub owners: Vec<u32>,
    /// Their leaves are not known yet.
    pub proxies: Vec<Proxy>,
}

/// A hierarchy, and what only drawing needs of it.
pub struct Simplified {
    pub hierarchy: Hierarchy,
    pub attributes: Arc<Vec<Attributes>>,
}

impl Copies {
    /// Gives each copy a tree. The hierarchy's building time counts from `started`.
    pub fn into_hierarchy(self, started: Instant) -> Simplified {
        let Self { positions, attributes, triangles, owners, mut proxies } = self;
        let mesh = Mesh { positions: &positions, triangles: &triangles, materials: &owners };
        let forest = Forest::build(TreeKind::Abt, &mesh, &BuildParams::with_leaf_size(LEAF_SIZE));
        // Only a level near the limit of `Mesh` can fail here, and it is then drawn exactly.
        let Ok(forest) = forest else { return Self::default().into_hierarchy(started) };
        for (index, proxy) in (0..).zip(&mut proxies) {
            let first_leaf = |proxy: u32| forest.batches().partition_point(|batch| batch.material < proxy) as u32;
            proxy.leaves = first_leaf(index)..first_leaf(index + 1);
        }
        let mesh = TreeMesh { forest: Arc::new(forest), positions: Arc::new(positions), build_time: started.elapsed() };
        Simplified { hierarchy: Hierarchy { mesh, proxies }, attributes: Arc::new(attributes) }
    }
}
