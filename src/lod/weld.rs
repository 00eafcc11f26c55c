//! Far copies of the merged mesh, by vertex clustering (Rossignac and Borrel, 1993): all the vertices in one cell of a
//! grid become one, whatever their materials, and the triangles whose corners are left in three cells stay.
//!
//! Seams, materials and small separate parts do not stall it, as they stall edge collapses. It is coarser for the same
//! triangles on a smooth surface, so a copy is kept only where it has fewer than the materials' own.

use super::build::{MAX_EXPONENT, exponent_of, find_leaf_spans};
use super::far_source::{FarPart, FarSource, PartTree, Zones};
use super::hierarchy::{Cut, Hierarchy, ProxyMesh, triangles_of};
use super::simplify::LeafSpan;
use crate::geometry::Triangle;
use glam::{IVec3, UVec3, Vec3};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// A node's first error is its diagonal divided by this. With less, most of a copy would be its locked border.
const DIAGONAL_IN_ERRORS: f32 = 256.0;
/// A cell's side. Its vertices move mostly along the surface, and leave it by about a quarter of this.
const CELL_IN_ERRORS: f32 = 4.0;
/// A copy is kept if it has less than this share of the triangles that would be drawn without it.
const MAX_SHARE_LEFT: f32 = 0.6;
/// Nor is it kept if more than this share of the area is in cells that no triangle is left at, as foliage would be.
const MAX_AREA_LOST: f32 = 0.1;

/// The vertices in one cell.
#[derive(Clone, Copy)]
struct VertexCluster {
    /// Their mean, by the area of their triangles.
    position: Vec3,
    area: f32,
    lock: VertexLock,
    /// Of the triangles that face +X, +Y, +Z, −X, −Y and −Z, so that a roof does not take a wall's colour.
    sides: [Shade; 6],
}

/// A position stays where it is while it touches any triangle that is not in the weld.
#[derive(Clone, Copy)]
struct VertexLock {
    /// The leaves of the tree over the zones.
    used_by: LeafSpan,
    /// The least error at which all of its triangles may be welded.
    until: f32,
}

/// Sums over triangles, each weighted by its area.
#[derive(Clone, Copy, Default)]
struct Shade {
    color: Vec3,
    normal: Vec3,
    area: f32,
}

#[derive(Clone, Copy)]
struct WeldedFacet {
    corners: [u32; 3],
    side: usize,
}

#[derive(Default)]
struct Weld {
    clusters: Vec<VertexCluster>,
    facets: Vec<WeldedFacet>,
}

#[derive(PartialEq, Eq, Hash)]
enum ClusterKey {
    Cell(IVec3),
    /// The bits of a position.
    Locked(UVec3),
}

/// Makes one weld of a node.
struct Welder {
    error: f32,
    leaves: Range<u32>,
    /// Whether two facets that lie back to back both stay.
    is_one_sided: bool,
    weld: Weld,
    clusters: FxHashMap<ClusterKey, u32>,
    facets: FxHashMap<[u32; 3], usize>,
}

impl Welder {
    fn new(error: f32, leaves: Range<u32>, is_one_sided: bool) -> Self {
        let (weld, clusters, facets) = Default::default();
        Self { error, leaves, is_one_sided, weld, clusters, facets }
    }

    /// Returns the cluster that it joins.
    fn add_vertex(&mut self, position: Vec3, area: f32, lock: VertexLock) -> u32 {
        let key = if lock.until > self.error || lock.used_by.reaches_beyond(&self.leaves) {
            ClusterKey::Locked(UVec3::from(position.to_array().map(f32::to_bits)))
        } else {
            ClusterKey::Cell((position / (CELL_IN_ERRORS * self.error)).floor().as_ivec3())
        };
        let index = *self.clusters.entry(key).or_insert_with(|| {
            self.weld.clusters.push(VertexCluster { position, area: 0.0, lock, sides: Default::default() });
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

    fn add_facet(&mut self, facet: WeldedFacet) {
        let mut key = facet.corners;
        key.sort_unstable();
        if key[0] == key[1] || key[1] == key[2] {
            return;
        }
        let [a, b, c] = facet.corners;
        if self.is_one_sided && ((a < b) ^ (b < c) ^ (c < a)) {
            key.reverse();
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
            let index = self.add_vertex(old.position, old.area, old.lock);
            old.sides.iter().enumerate().for_each(|(side, &shade)| self.add_shade(index, side, shade));
            index
        };
        let indices: Vec<u32> = clusters.iter().map(join).collect();
        for &WeldedFacet { corners, side } in facets {
            self.add_facet(WeldedFacet { corners: corners.map(|corner| indices[corner as usize]), side });
        }
    }
}

impl Weld {
    fn keeps_its_area(&self) -> bool {
        let mut lost = Vec::from_iter(self.clusters.iter().map(|cluster| cluster.area));
        let whole: f32 = lost.iter().sum();
        self.facets.iter().flat_map(|facet| facet.corners).for_each(|corner| lost[corner as usize] = 0.0);
        lost.iter().sum::<f32>() <= MAX_AREA_LOST * whole
    }

    fn add_to(&self, copy: &mut ProxyMesh, is_one_sided: bool) {
        let mut vertices = vec![[None; 6]; self.clusters.len()];
        for &WeldedFacet { corners, side } in &self.facets {
            let clusters = corners.map(|corner| &self.clusters[corner as usize]);
            let normal = Triangle(clusters.map(|cluster| cluster.position)).scaled_normal();
            let shading = |side: usize| clusters.iter().map(|cluster| cluster.sides[side].normal).sum::<Vec3>();
            // Clustering turns triangles. A wall's that now lies in a roof would be a dark patch there.
            let is_up = !is_one_sided && normal.abs().max_position() == 1 && side != side_of(Vec3::NEG_Y);
            let turned = side_of(if is_up { Vec3::Y } else { normal * normal.dot(shading(side)).signum() });
            let side = if clusters.iter().all(|cluster| cluster.sides[turned].area > 0.0) { turned } else { side };
            let [a, b, c] = [0, 1, 2].map(|corner| {
                let (position, Shade { color, normal, area }) =
                    (clusters[corner].position, clusters[corner].sides[side]);
                *vertices[corners[corner] as usize][side]
                    .get_or_insert_with(|| copy.add_vertex(position, normal, color / area))
            });
            // One that was folded over would be lit from the other side.
            copy.triangles.push(if normal.dot(shading(side)) < 0.0 { [a, c, b] } else { [a, b, c] });
        }
    }
}

/// The index in [`VertexCluster::sides`].
fn side_of(normal: Vec3) -> usize {
    let axis = normal.abs().max_position();
    if normal[axis] < 0.0 { axis + 3 } else { axis }
}

/// The welds of a subtree so far, and the copies that were kept on the way.
#[derive(Default)]
struct WeldedSubtree {
    welds: Vec<Weld>,
    /// Its triangles that are in none of the welds yet.
    waiting: Vec<WaitingTriangle>,
    copies: Vec<ProxyMesh>,
}

struct WaitingTriangle {
    index: u32,
    least_error: f32,
}

pub(super) struct WeldBuilder<'a> {
    source: &'a FarSource<'a>,
    tree: &'a PartTree,
    zones: &'a Zones,
    /// The merged mesh's.
    hierarchy: &'a Hierarchy,
    is_cancelled: &'a AtomicBool,
    /// For each vertex of the mesh.
    locks: Vec<VertexLock>,
    /// By the exponent of an error: the share of each leaf's triangles that the materials' own copies keep.
    rivals: Vec<OnceLock<Vec<f32>>>,
}

impl<'a> WeldBuilder<'a> {
    /// The copies of the tree over the zones, which comes first in `tree`.
    pub fn copies(
        source: &'a FarSource<'a>,
        tree: &'a PartTree,
        zones: &'a Zones,
        hierarchy: &'a Hierarchy,
        is_cancelled: &'a AtomicBool,
    ) -> Vec<ProxyMesh> {
        let mut places = vec![0; zones.contents.len()];
        (0..).zip(tree.zones_below(0)).for_each(|(place, zone)| places[zone] = place);
        let mesh = source.trees.merged();
        let (used_by, errors) = rayon::join(
            || find_leaf_spans(&zones.mesh, |zone| places[zone as usize]),
            // Positive floats are in the order of their bits.
            || find_leaf_spans(mesh, |leaf| zones.least_errors[leaf as usize].to_bits()),
        );
        let lock = |(used_by, errors): (LeafSpan, LeafSpan)| VertexLock { used_by, until: f32::from_bits(errors.last) };
        let (locks, rivals) =
            (used_by.into_iter().zip(errors).map(lock).collect(), vec![OnceLock::new(); 2 * MAX_EXPONENT as usize + 1]);
        let builder = Self { source, tree, zones, hierarchy, is_cancelled, locks, rivals };
        builder.subtree(0, exponent_of(tree.forest.nodes()[0].bounds.size().length() / 4.0)).copies
    }

    /// Makes the copies of a node and of all below it, at each error from the node's first up to its parent's.
    fn subtree(&self, node: u32, parent_exponent: i32) -> WeldedSubtree {
        let (forest, zones) = (&self.tree.forest, self.zones);
        let first = exponent_of(forest.nodes()[node as usize].bounds.size().length() / DIAGONAL_IN_ERRORS);
        let WeldedSubtree { mut welds, mut waiting, mut copies } = if self.is_cancelled.load(Ordering::Relaxed) {
            return WeldedSubtree::default();
        } else if let [FarPart::Zone(zone)] = *self.tree.parts_below(node) {
            let leaves = zones.contents[zone as usize].iter();
            let errors = leaves.flat_map(|part| std::iter::repeat_n(part.least_error, part.triangles as usize));
            let waiting = zones.triangles_of(zone).into_iter().zip(errors);
            let waiting = waiting.map(|(index, least_error)| WaitingTriangle { index, least_error }).collect();
            WeldedSubtree { waiting, ..WeldedSubtree::default() }
        } else {
            let (mut both, second) =
                rayon::join(|| self.subtree(node + 1, first), || self.subtree(forest.node_after(node + 1), first));
            both.welds.extend(second.welds);
            both.waiting.extend(second.waiting);
            both.copies.extend(second.copies);
            both
        };
        for exponent in first..parent_exponent {
            let error = 2_f32.powi(exponent);
            let mut welder = Welder::new(error, forest.leaves_below(node), self.source.groups.one_sided.is_some());
            welds.iter().for_each(|weld| welder.add_weld(weld));
            let ready = waiting.extract_if(.., |triangle| triangle.least_error <= error);
            ready.for_each(|triangle| self.add_triangle(&mut welder, triangle.index));

            let (rival, leaves) =
                (self.rival(exponent), self.tree.zones_below(node).flat_map(|zone| &zones.contents[zone]));
            let welded = leaves.filter(|part| part.least_error <= error);
            let without: f32 = welded.map(|part| part.triangles as f32 * rival[part.leaf as usize]).sum();
            if (welder.weld.facets.len() as f32) < MAX_SHARE_LEFT * without && welder.weld.keeps_its_area() {
                let mut copy = self.source.empty_copy(node, error);
                copy.proxy.group = self.source.groups.one_sided.unwrap_or(copy.proxy.group);
                welder.weld.add_to(&mut copy, welder.is_one_sided);
                copies.push(copy);
            }
            welds = vec![welder.weld];
        }
        WeldedSubtree { welds, waiting, copies }
    }

    fn add_triangle(&self, welder: &mut Welder, triangle: u32) {
        let placed = self.source.trees.placed(None);
        let ([a, b, c], batches) = (placed.mesh.forest.triangles()[triangle as usize], placed.mesh.forest.batches());
        let color = self.source.paint.color(placed, triangle);
        self.add_face(welder, [a, b, c], color);
        let group = || batches[batches.partition_point(|batch| batch.triangles.end <= triangle)].material;
        if welder.is_one_sided && !self.source.paint.look(group()).is_one_sided {
            self.add_face(welder, [a, c, b], color);
        }
    }

    fn add_face(&self, welder: &mut Welder, indices: [u32; 3], color: Vec3) {
        let placed = self.source.trees.placed(None);
        let normal = placed.triangle(indices).scaled_normal();
        let (area, side) = (normal.length(), side_of(normal));
        let shade = Shade { color: color * area, normal, area };
        let corners = indices.map(|vertex| {
            let cluster = welder.add_vertex(placed.mesh.positions[vertex as usize], area, self.locks[vertex as usize]);
            welder.add_shade(cluster, side, shade);
            cluster
        });
        if area > 0.0 {
            welder.add_facet(WeldedFacet { corners, side });
        }
    }

    fn rival(&self, exponent: i32) -> &[f32] {
        self.rivals[(exponent + MAX_EXPONENT) as usize].get_or_init(|| {
            let (scene, mut cut) = (self.source.trees.merged().scene(&[]), Cut::default());
            self.hierarchy.cut_by(&scene, |_| Some(2_f32.powi(exponent)), &mut cut);
            let mut shares = vec![1.0; scene.forest.leaf_count()];
            for stand_in in cut.stand_ins {
                let simplified = triangles_of(&self.hierarchy.mesh.forest, &stand_in.simplified).len() as f32;
                let share = simplified / triangles_of(scene.forest, &stand_in.exact).len() as f32;
                stand_in.exact.for_each(|leaf| shares[leaf as usize] = share);
            }
            shares
        })
    }
}
