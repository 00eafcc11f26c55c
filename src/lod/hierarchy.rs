//! The simplified copies of a mesh's subtrees, and the choice among them for a view.

use crate::geometry::{Aabb, Frustum};
use crate::level::VertexData;
use crate::slim::SlimSort;
use crate::tree::{BuildParams, Forest, Mesh, TreeKind, TreeMesh};
use crate::visibility::{BitSet, Scene};
use glam::Vec3;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// A subtree of up to this many triangles is simplified as a whole: the nodes within it get no copies.
const SMALLEST_SUBTREE: usize = 1024;
/// A proxy repeats the leaves that a far copy has replaced, so it is taken only if this share of its leaves is left.
const MIN_WANTED_SHARE: f32 = 0.5;

/// An error that no copy has, and so where it is the most allowed, none is taken.
pub(super) const NO_COPY: f32 = -1.0;

/// A copy of all that is below one node of a tree: a simplified one, or a far one.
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
    /// For each node up to the last that has a proxy, how many proxies lie before it.
    proxies_before: Vec<u32>,
}

/// A hierarchy, and the attributes of its vertices, which only the renderer needs.
pub struct MeshCopies {
    pub hierarchy: Hierarchy,
    pub vertices: Arc<VertexData>,
}

/// How much error is too small to see.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    pub eye: Vec3,
    /// The error that is allowed one unit from the eye. It grows in proportion to the distance.
    pub per_distance: f32,
    /// A cut leaves out the nodes outside of this, so that it spends no time on them.
    pub frustum: Option<Frustum>,
}

impl Tolerance {
    /// The error that is allowed anywhere in a box.
    pub fn within(&self, bounds: &Aabb) -> f32 {
        self.per_distance * bounds.distance_squared(self.eye).sqrt()
    }

    pub(super) fn leaves_out(&self, bounds: &Aabb) -> bool {
        self.frustum.as_ref().is_some_and(|frustum| frustum.excludes(bounds))
    }
}

/// Leaves that together cover the wanted part of a mesh just once: exact ones near the eye, and simplified ones beyond.
#[derive(Default)]
pub struct Cut {
    /// Leaves of the mesh's forest.
    pub exact: BitSet,
    /// Leaves of the hierarchy's forest.
    pub simplified: BitSet,
    pub stand_ins: Vec<StandIn>,
    /// The exact triangles that it leaves out as outside the frustum.
    pub triangles_outside: usize,
}

/// A proxy's leaves, and the exact ones that they replace.
pub struct StandIn {
    pub simplified: Range<u32>,
    pub exact: Range<u32>,
}

impl Hierarchy {
    /// Finds each proxy's leaves in `forest`.
    pub fn new(forest: Forest, positions: Vec<Vec3>, mut proxies: Vec<Proxy>) -> Self {
        let mut proxies_before = Vec::new();
        for (index, proxy) in (0..).zip(&mut proxies) {
            proxies_before.resize(proxy.node as usize + 1, index);
            let first_leaf = |proxy: u32| forest.batches().partition_point(|batch| batch.material < proxy) as u32;
            proxy.leaves = first_leaf(index)..first_leaf(index + 1);
        }
        let mesh = TreeMesh { forest: Arc::new(forest), positions: Arc::new(positions), build_time: Duration::ZERO };
        Self { mesh, proxies, proxies_before }
    }

    pub(super) fn has_proxies_below(&self, forest: &Forest, node: u32) -> bool {
        !self.proxies_in(node + 1..forest.node_after(node)).is_empty()
    }

    pub(super) fn proxies_of(&self, node: u32) -> &[Proxy] {
        self.proxies_in(node..node + 1)
    }

    fn proxies_in(&self, nodes: Range<u32>) -> &[Proxy] {
        let before = |node: u32| self.proxies_before.get(node as usize).map_or(self.proxies.len(), |&n| n as usize);
        &self.proxies[before(nodes.start)..before(nodes.end)]
    }

    /// Takes the coarsest proxies that are within the tolerance. `scene` is the mesh's ABTs, which may have been
    /// pruned since. With `wanted`, only those leaves need be covered.
    pub fn cut(&self, scene: &Scene, wanted: Option<&BitSet>, tolerance: Tolerance, cut: &mut Cut) {
        let mut outside = 0;
        let allowed = |node: u32| {
            let (bounds, leaves) = (&scene.forest.nodes()[node as usize].bounds, scene.forest.leaves_below(node));
            if tolerance.leaves_out(bounds) {
                outside += triangles_of(scene.forest, &leaves).len();
                return None;
            }
            let count = wanted.map_or(leaves.len(), |wanted| wanted.count_in(leaves.clone()));
            let may_stand_in = count as f32 >= MIN_WANTED_SHARE * leaves.len() as f32;
            (count > 0).then(|| if may_stand_in { tolerance.within(bounds) } else { NO_COPY })
        };
        self.cut_by(scene, allowed, cut);
        cut.triangles_outside = outside;
        wanted.inspect(|wanted| cut.exact.intersect(wanted));
    }

    /// The same for any rule. `allowed` gives the error that a node may have, or `None` to leave it out.
    pub fn cut_by(&self, scene: &Scene, mut allowed: impl FnMut(u32) -> Option<f32>, cut: &mut Cut) {
        let (forest, own) = (scene.forest, &self.mesh.forest);
        cut.exact.reset(forest.leaf_count());
        cut.simplified.reset(own.leaf_count());
        cut.stand_ins.clear();
        forest.visit(|node, _| {
            let leaves = forest.leaves_below(node);
            let Some(allowed) = allowed(node) else { return false };
            let proxies = forest.origin(node).map_or(&[][..], |origin| self.proxies_of(origin));
            if let Some(proxy) = proxies.iter().rfind(|proxy| proxy.error <= allowed) {
                cut.stand_ins.push(StandIn { simplified: proxy.leaves.clone(), exact: leaves });
                cut.simplified.insert_range(proxy.leaves.clone());
            } else if is_bottom(forest, node) {
                cut.exact.insert_range(leaves);
            } else {
                return true;
            }
            false
        });
    }

    /// The triangles in a cut through it.
    pub fn triangles_in(&self, scene: &Scene, cut: &Cut) -> usize {
        let count = |forest, leaves: &BitSet| leaves.runs().map(|run| triangles_of(forest, &run).len()).sum::<usize>();
        count(scene.forest, &cut.exact) + count(&self.mesh.forest, &cut.simplified)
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

/// The simplified copies as flat arrays with no trees yet.
#[derive(Default)]
pub(super) struct Copies {
    pub positions: Vec<Vec3>,
    pub vertices: VertexData,
    pub triangles: Vec<[u32; 3]>,
    /// Each triangle's index into `proxies`.
    pub owners: Vec<u32>,
    /// Their `leaves` are empty until the trees are built.
    pub proxies: Vec<Proxy>,
}

/// One copy, with vertices of its own.
pub(super) struct ProxyMesh {
    pub proxy: Proxy,
    pub positions: Vec<Vec3>,
    pub vertices: VertexData,
    pub triangles: Vec<[u32; 3]>,
}

impl Copies {
    /// Puts all the copies in one set of arrays, sorted by node.
    pub(super) fn join(of_trees: Vec<Vec<ProxyMesh>>) -> Self {
        let mut copies = Vec::from_iter(of_trees.into_iter().flatten());
        copies.slim_sort_by_key(|copy| copy.proxy.node);
        let vertex_count = copies.iter().map(|copy| copy.positions.len()).sum();
        let triangle_count = copies.iter().map(|copy| copy.triangles.len()).sum();
        let mut all = Self {
            positions: Vec::with_capacity(vertex_count),
            vertices: VertexData { attributes: Vec::with_capacity(vertex_count), extras: Vec::new() },
            triangles: Vec::with_capacity(triangle_count),
            owners: Vec::with_capacity(triangle_count),
            proxies: Vec::new(),
        };
        for copy in copies {
            let first = all.positions.len() as u32;
            all.positions.extend(copy.positions);
            all.vertices.attributes.extend(copy.vertices.attributes);
            all.vertices.extras.extend(copy.vertices.extras);
            all.triangles.extend(copy.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
            all.owners.resize(all.triangles.len(), all.proxies.len() as u32);
            all.proxies.push(copy.proxy);
        }
        all
    }

    /// Gives each copy a tree.
    pub(super) fn with_trees(self, leaf_size: u32) -> MeshCopies {
        let Self { positions, vertices, triangles, owners, proxies } = self;
        let mesh = Mesh { positions: &positions, triangles: &triangles, materials: &owners };
        let forest = Forest::build(TreeKind::Abt, &mesh, &BuildParams::with_leaf_size(leaf_size));
        // Only a level near the limits of a forest fails here. It gets no copies, and so is drawn exactly.
        let Ok(forest) = forest else { return Self::default().with_trees(leaf_size) };
        MeshCopies { hierarchy: Hierarchy::new(forest, positions, proxies), vertices: Arc::new(vertices) }
    }
}
