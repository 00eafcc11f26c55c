//! The simplified copies of a mesh's subtrees, and the choice among them for a view.

use crate::geometry::Aabb;
use crate::level::VertexData;
use crate::tree::{BuildParams, Forest, Mesh, TreeKind, TreeMesh};
use crate::visibility::{BitSet, Scene, Surface};
use glam::Vec3;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

/// A subtree of up to this many triangles is simplified as a whole: the nodes within it get no copies.
const SMALLEST_SUBTREE: usize = 1024;
/// The triangles in a leaf of a copy's tree. It is half the usual number, since simplified triangles are larger.
const LEAF_SIZE: u32 = 32;

/// A simplified copy of all that is below one node of an ABT.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Proxy {
    pub node: u32,
    /// The material group of its triangles.
    pub group: u32,
    /// How far it is from the exact surface, in the mesh's unit. No proxy below it has more.
    pub error: f32,
    /// Its leaves in the hierarchy's own forest.
    pub leaves: Range<u32>,
}

/// Every simplified copy of one mesh.
pub struct Hierarchy {
    /// A small ABT for each proxy, so that part of one can be culled. A material here is an index into `proxies`.
    pub mesh: TreeMesh,
    /// Sorted by node, and then by rising error.
    pub proxies: Vec<Proxy>,
}

/// How much error is too small to see.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    pub eye: Vec3,
    /// The error that is allowed one unit from the eye. It grows in proportion to the distance.
    pub per_distance: f32,
}

impl Tolerance {
    /// The error that is allowed anywhere in a box.
    pub fn within(&self, bounds: &Aabb) -> f32 {
        self.per_distance * bounds.distance_squared(self.eye).sqrt()
    }
}

/// Leaves that together cover a whole mesh just once: exact ones near the eye, and simplified ones further away.
#[derive(Default)]
pub struct Cut {
    /// Leaves of the mesh's forest.
    pub exact: BitSet,
    /// Leaves of the hierarchy's forest.
    pub simplified: BitSet,
    pub triangles: usize,
    pub stand_ins: Vec<StandIn>,
}

/// A proxy's leaves, and the exact ones that they replace.
pub struct StandIn {
    pub simplified: Range<u32>,
    pub exact: Range<u32>,
}

impl Hierarchy {
    fn proxies_of(&self, node: u32) -> &[Proxy] {
        let from = &self.proxies[self.proxies.partition_point(|proxy| proxy.node < node)..];
        &from[..from.iter().take_while(|proxy| proxy.node == node).count()]
    }

    /// Takes the coarsest proxies that are within the tolerance. `scene` is the mesh's ABTs, which may have been
    /// pruned since; hidden groups are left out.
    pub fn cut(&self, scene: &Scene, tolerance: Tolerance, cut: &mut Cut) {
        self.cut_by(scene, |node| Some(tolerance.within(&scene.forest.nodes()[node as usize].bounds)), cut);
    }

    /// The same for any rule. `allowed` gives the error that a node may have, or `None` to leave it out.
    pub fn cut_by(&self, scene: &Scene, allowed: impl Fn(u32) -> Option<f32>, cut: &mut Cut) {
        let (forest, own) = (scene.forest, &self.mesh.forest);
        cut.exact.reset(forest.leaf_count());
        cut.simplified.reset(own.leaf_count());
        cut.triangles = 0;
        cut.stand_ins.clear();
        forest.visit(|node, _| {
            let leaves = forest.leaves_below(node);
            if scene.surface(forest.batches()[leaves.start as usize].material) == Surface::Hidden {
                return false;
            }
            let Some(allowed) = allowed(node) else { return false };
            let proxies = forest.origin(node).map_or(&[][..], |origin| self.proxies_of(origin));
            if let Some(proxy) = proxies.iter().rfind(|proxy| proxy.error <= allowed) {
                cut.stand_ins.push(StandIn { simplified: proxy.leaves.clone(), exact: leaves });
                cut.simplified.insert_range(proxy.leaves.clone());
                cut.triangles += triangles_of(own, &proxy.leaves).len();
            } else if is_bottom(forest, node) {
                cut.triangles += triangles_of(forest, &leaves).len();
                cut.exact.insert_range(leaves);
            } else {
                return true;
            }
            false
        });
    }
}

/// The triangles of a range of leaves. In an ABT each leaf is one batch, and they follow each other with no gaps.
pub fn triangles_of(forest: &Forest, leaves: &Range<u32>) -> Range<u32> {
    let batches = &forest.batches()[leaves.start as usize..leaves.end as usize];
    batches.first().zip(batches.last()).map_or(0..0, |(first, last)| first.triangles.start..last.triangles.end)
}

/// Whether there are no proxies below a node.
pub(super) fn is_bottom(forest: &Forest, node: u32) -> bool {
    forest.is_leaf(node) || triangles_of(forest, &forest.leaves_below(node)).len() <= SMALLEST_SUBTREE
}

/// The simplified copies as flat arrays with no trees yet, which is how they are cached.
#[derive(Default)]
pub struct Copies {
    pub positions: Vec<Vec3>,
    pub vertices: VertexData,
    pub triangles: Vec<[u32; 3]>,
    /// Each triangle's index into `proxies`.
    pub owners: Vec<u32>,
    /// Their `leaves` are empty until the trees are built.
    pub proxies: Vec<Proxy>,
}

/// A hierarchy for each mesh that a level stores, and their vertices' attributes, which only the renderer needs.
pub struct Simplified {
    pub hierarchies: Arc<[Hierarchy]>,
    pub vertices: Vec<Arc<VertexData>>,
}

impl Simplified {
    /// Gives each copy a tree. The building times count from `started`.
    pub fn new(copies: Vec<Copies>, started: Instant) -> Self {
        let (hierarchies, vertices): (Vec<_>, _) =
            copies.into_par_iter().map(|copies| copies.into_hierarchy(started)).unzip();
        Self { hierarchies: hierarchies.into(), vertices }
    }
}

/// The triangles of all the simplified copies.
pub fn simplified_triangles(hierarchies: &[Hierarchy]) -> usize {
    hierarchies.iter().map(|hierarchy| hierarchy.mesh.forest.triangles().len()).sum()
}

impl Copies {
    fn into_hierarchy(self, started: Instant) -> (Hierarchy, Arc<VertexData>) {
        let Self { positions, vertices, triangles, owners, mut proxies } = self;
        let mesh = Mesh { positions: &positions, triangles: &triangles, materials: &owners };
        let forest = Forest::build(TreeKind::Abt, &mesh, &BuildParams::with_leaf_size(LEAF_SIZE));
        // Only a level near the limits of a forest fails here. It gets no copies, and so is drawn exactly.
        let Ok(forest) = forest else { return Self::default().into_hierarchy(started) };
        for (index, proxy) in (0..).zip(&mut proxies) {
            let first_leaf = |proxy: u32| forest.batches().partition_point(|batch| batch.material < proxy) as u32;
            proxy.leaves = first_leaf(index)..first_leaf(index + 1);
        }
        let mesh = TreeMesh { forest: Arc::new(forest), positions: Arc::new(positions), build_time: started.elapsed() };
        (Hierarchy { mesh, proxies }, Arc::new(vertices))
    }
}
