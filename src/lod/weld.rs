//! Far copies of the merged mesh, by vertex clustering (Rossignac and Borrel, 1993): all the vertices in one cell of a
//! grid become one, whatever their materials, and the triangles whose corners are left in three cells stay.
//!
//! Seams, materials and small separate parts do not stall it, as they stall edge collapses. It is coarser for the same
//! triangles on a smooth surface, so a copy is kept only where it has fewer than the materials' own.

use super::build::{exponent_of, find_leaf_spans};
use super::far_source::{FarPart, FarSource, PartTree};
use super::hierarchy::{Cut, Hierarchy, ProxyMesh, triangles_of};
use super::simplify::LeafSpan;
use crate::geometry::Triangle;
use glam::{IVec3, UVec3, Vec3};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// A node's first error is its diagonal divided by this.
const DIAGONAL_IN_ERRORS: f32 = 32.0;
/// A cell's side.
const CELL_IN_ERRORS: f32 = 2.0;
/// A texture may give way to a colour once a triangle of it, or one repeat of it, is this many errors wide.
const TEXTURE_IN_ERRORS: f32 = 4.0;
/// A subtree of up to this many leaves is welded as a whole.
const SMALLEST_SUBTREE: usize = 16;
/// A copy is kept if it has at most this share of the triangles that would be drawn without it.
const MAX_SHARE_LEFT: f32 = 0.75;

/// The vertices in one cell.
#[derive(Clone, Copy)]
struct VertexCluster {
    /// Their mean, by the area of their triangles.
    position: Vec3,
    area: f32,
    used_by: LeafSpan,
    /// Of the triangles that face +X, +Y, +Z, −X, −Y and −Z, so that a roof does not take a wall's colour.
    sides: [Shade; 6],
}

/// Sums over triangles, each weighted by its area.
#[derive(Clone, Copy, Default)]
struct Shade {
    color: Vec3,
    normal: Vec3,
    area: f32,
}

#[derive(Clone, Copy)]
struct Facet {
    corners: [u32; 3],
    side: usize,
}

#[derive(Default)]
struct Weld {
    clusters: Vec<VertexCluster>,
    facets: Vec<Facet>,
}

#[derive(PartialEq, Eq, Hash)]
enum ClusterKey {
    Cell(IVec3),
    /// The bits of a position that is shared with something outside the node, and so must stay.
    Locked(UVec3),
}

/// Makes one weld of a node.
struct Welder {
    cell: f32,
    leaves: Range<u32>,
    weld: Weld,
    clusters: HashMap<ClusterKey, u32>,
    facets: HashMap<[u32; 3], usize>,
}

impl Welder {
    fn new(exponent: i32, leaves: Range<u32>) -> Self {
        let (weld, clusters, facets) = Default::default();
        Self { cell: CELL_IN_ERRORS * 2_f32.powi(exponent), leaves, weld, clusters, facets }
    }

    /// Returns the cluster that it joins.
    fn add_vertex(&mut self, position: Vec3, area: f32, used_by: LeafSpan) -> u32 {
        let key = if used_by.reaches_beyond(&self.leaves) {
            ClusterKey::Locked(UVec3::from(position.to_array().map(f32::to_bits)))
        } else {
            ClusterKey::Cell((position / self.cell).floor().as_ivec3())
        };
        let index = *self.clusters.entry(key).or_insert_with(|| {
            self.weld.clusters.push(VertexCluster { position, area: 0.0, used_by, sides: Default::default() });
            self.weld.clusters.len() as u32 - 1
        });
        let cluster = &mut self.weld.clusters[index as usize];
        cluster.area += area;
        cluster.position += (position - cluster.position) * (area / cluster.area.max(f32::MIN_POSITIVE));
        index
    }

    fn add_shade(&mut self, cluster: u32, side: usize, Shade { color, normal, area }: Shade) {
        let sum = &mut self.weld.clusters[cluster as usize].sides[side];
        *sum = Shade { color: sum.color + color, normal: sum.normal + normal, area: sum.area + area };
    }

    fn add_facet(&mut self, facet: Facet) {
        let mut key = facet.corners;
        key.sort_unstable();
        if key[0] == key[1] || key[1] == key[2] {
            return;
        }
        match self.facets.entry(key) {
            Entry::Vacant(entry) => {
                entry.insert(self.weld.facets.len());
                self.weld.facets.push(facet);
            }
            // Where the two faces of a slab meet, its top is more likely to be seen.
            Entry::Occupied(entry) if facet.side == 1 => self.weld.facets[*entry.get()] = facet,
            Entry::Occupied(_) => {}
        }
    }

    fn add_weld(&mut self, Weld { clusters, facets }: &Weld) {
        let join = |old: &VertexCluster| {
            let index = self.add_vertex(old.position, old.area, old.used_by);
            old.sides.iter().enumerate().for_each(|(side, &shade)| self.add_shade(index, side, shade));
            index
        };
        let indices: Vec<u32> = clusters.iter().map(join).collect();
        for &Facet { corners, side } in facets {
            self.add_facet(Facet { corners: corners.map(|corner| indices[corner as usize]), side });
        }
    }
}

impl Weld {
    fn add_to(&self, copy: &mut ProxyMesh) {
        let mut vertices = vec![[None; 6]; self.clusters.len()];
        for &Facet { corners, side } in &self.facets {
            let clusters = corners.map(|corner| &self.clusters[corner as usize]);
            let [a, b, c] = [0, 1, 2].map(|corner| {
                let (position, Shade { color, normal, area }) =
                    (clusters[corner].position, clusters[corner].sides[side]);
                *vertices[corners[corner] as usize][side]
                    .get_or_insert_with(|| copy.add_vertex(position, normal, color / area))
            });
            // Clustering can fold a triangle over, and its back would be lit from the other side.
            let normal: Vec3 = clusters.iter().map(|cluster| cluster.sides[side].normal).sum();
            let is_folded = Triangle(clusters.map(|cluster| cluster.position)).scaled_normal().dot(normal) < 0.0;
            copy.triangles.push(if is_folded { [a, c, b] } else { [a, b, c] });
        }
    }
}

/// The welds of a subtree so far, and the copies that were kept on the way.
#[derive(Default)]
struct WeldedSubtree {
    welds: Vec<Weld>,
    copies: Vec<ProxyMesh>,
}

pub(super) struct WeldBuilder<'a> {
    source: &'a FarSource<'a>,
    tree: &'a PartTree,
    /// The merged mesh's.
    hierarchy: &'a Hierarchy,
    is_cancelled: &'a AtomicBool,
    /// The merged mesh's leaves, in the order of the tree. They come first in it.
    leaves: Vec<u32>,
    /// For each of those, the least error at which its texture may go.
    least_errors: Vec<f32>,
    /// For each vertex of the mesh.
    used_by: Vec<LeafSpan>,
    /// By the exponent of an error, from −50: the triangles that the materials' own copies have for each leaf.
    rivals: Vec<OnceLock<Vec<f32>>>,
}

impl<'a> WeldBuilder<'a> {
    /// The copies of the tree over the merged mesh's leaves.
    pub fn copies(
        source: &'a FarSource<'a>,
        tree: &'a PartTree,
        hierarchy: &'a Hierarchy,
        is_cancelled: &'a AtomicBool,
    ) -> Vec<ProxyMesh> {
        let leaves =
            tree.parts.iter().map_while(|&part| if let FarPart::Leaf(leaf) = part { Some(leaf) } else { None });
        let (leaves, mesh) = (Vec::from_iter(leaves), &source.trees.meshes()[0]);
        // The leaves that have no far copy are numbered after all the others, which locks what they touch.
        let mut places = vec![u32::MAX - 1; mesh.forest.leaf_count()];
        (0..).zip(&leaves).for_each(|(place, &leaf)| places[leaf as usize] = place);
        let builder = Self {
            least_errors: leaves.iter().map(|&leaf| least_error(source, leaf)).collect(),
            used_by: find_leaf_spans(mesh, |leaf| places[leaf as usize]),
            rivals: vec![OnceLock::new(); 101],
            source,
            tree,
            hierarchy,
            is_cancelled,
            leaves,
        };
        builder.subtree(0, exponent_of(tree.forest.nodes()[0].bounds.size().length() / 4.0)).copies
    }

    /// Makes the copies of a node and of all below it, at each error from the node's first up to its parent's.
    fn subtree(&self, node: u32, parent_exponent: i32) -> WeldedSubtree {
        let (forest, leaves) = (&self.tree.forest, self.tree.forest.leaves_below(node));
        let places = leaves.start as usize..leaves.end as usize;
        let own = forest.nodes()[node as usize].bounds.size().length() / DIAGONAL_IN_ERRORS;
        let first = exponent_of(self.least_errors[places.clone()].iter().copied().fold(own, f32::max));
        let WeldedSubtree { mut welds, mut copies } = if self.is_cancelled.load(Ordering::Relaxed) {
            return WeldedSubtree::default();
        } else if leaves.len() <= SMALLEST_SUBTREE {
            WeldedSubtree { welds: vec![self.first_weld(&leaves, first)], copies: Vec::new() }
        } else {
            let (mut both, second) =
                rayon::join(|| self.subtree(node + 1, first), || self.subtree(forest.node_after(node + 1), first));
            both.welds.extend(second.welds);
            both.copies.extend(second.copies);
            both
        };
        for exponent in first..parent_exponent {
            let mut welder = Welder::new(exponent, leaves.clone());
            welds.iter().for_each(|weld| welder.add_weld(weld));
            let rival = self.rival(exponent);
            let without: f32 = self.leaves[places.clone()].iter().map(|&leaf| rival[leaf as usize]).sum();
            if welder.weld.facets.len() as f32 <= MAX_SHARE_LEFT * without {
                let mut copy = self.source.empty_copy(node, 2_f32.powi(exponent));
                welder.weld.add_to(&mut copy);
                copies.push(copy);
            }
            welds = vec![welder.weld];
        }
        WeldedSubtree { welds, copies }
    }

    fn first_weld(&self, places: &Range<u32>, exponent: i32) -> Weld {
        let (placed, mut welder) = (self.source.trees.placed(None), Welder::new(exponent, places.clone()));
        let batches = places.clone().map(|place| &placed.mesh.forest.batches()[self.leaves[place as usize] as usize]);
        for triangle in batches.flat_map(|batch| batch.triangles.clone()) {
            let indices = placed.mesh.forest.triangles()[triangle as usize];
            let normal = placed.triangle(indices).scaled_normal();
            let (area, axis) = (normal.length(), normal.abs().max_position());
            let shade = Shade { color: self.source.paint.color(placed, triangle) * area, normal, area };
            let side = if normal[axis] < 0.0 { axis + 3 } else { axis };
            let corners = indices.map(|vertex| {
                let cluster =
                    welder.add_vertex(placed.mesh.positions[vertex as usize], area, self.used_by[vertex as usize]);
                welder.add_shade(cluster, side, shade);
                cluster
            });
            if area > 0.0 {
                welder.add_facet(Facet { corners, side });
            }
        }
        welder.weld
    }

    fn rival(&self, exponent: i32) -> &[f32] {
        self.rivals[(exponent + 50) as usize].get_or_init(|| {
            let (scene, mut cut) = (self.source.trees.meshes()[0].scene(&[]), Cut::default());
            self.hierarchy.cut_by(&scene, |_| Some(2_f32.powi(exponent)), &mut cut);
            let mut triangles = Vec::from_iter(scene.forest.batches().iter().map(|batch| batch.triangles.len() as f32));
            for stand_in in cut.stand_ins {
                let simplified = triangles_of(&self.hierarchy.mesh.forest, &stand_in.simplified).len() as f32;
                let share = simplified / triangles_of(scene.forest, &stand_in.exact).len() as f32;
                stand_in.exact.for_each(|leaf| triangles[leaf as usize] *= share);
            }
            triangles
        })
    }
}

/// The least error at which a leaf of the merged mesh may lose its texture.
fn least_error(source: &FarSource, leaf: u32) -> f32 {
    let placed = source.trees.placed(None);
    let batch = &placed.mesh.forest.batches()[leaf as usize];
    let look = source.paint.look(batch.material);
    let Some(map) = look.color_map.or(look.mask) else { return 0.0 };
    let squared_width = |&indices: &[u32; 3]| {
        let [a, b, c] = indices.map(|vertex| source.vertices.attributes[vertex as usize].uv * map.scale);
        placed.triangle(indices).scaled_normal().length() / (b - a).perp_dot(c - a).abs().max(1.0)
    };
    placed.mesh.forest.triangles_in(&batch.triangles).iter().map(squared_width).fold(0.0, f32::max).sqrt()
        / TEXTURE_IN_ERRORS
}
