//! Building the hierarchy, from the leaves up and on all cores.
//!
//! A node joins its children's coarsest meshes, and simplifies the result to ever larger errors, which are powers of
//! two. It starts at an error that suits its size, and stops where its parent will start. Vertices that it shares with
//! anything outside it are locked in place, so two neighbours meet with no crack, whichever copy of each is drawn.

use super::hierarchy::{Copies, MeshCopies, Proxy, ProxyMesh, is_bottom, triangles_of};
use super::simplify::{GroupTraits, LeafSpan, Patch, PatchVertex, least_error, positions_of, simplify};
use crate::level::VertexData;
use crate::slim::par_map;
use crate::tree::{Forest, TreeMesh};
use crate::visibility::{BlendOrder, Surface};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A node's first error is its diagonal divided by this. More would give each error to larger nodes, which have less
/// locked border, but whose nearest point then sets the detail for more of the picture.
const DIAGONAL_IN_ERRORS: f32 = 256.0;
/// A node with hardly any locked vertices, such as a whole object, goes on for this many errors beyond its parent's
/// first. It can then be drawn coarsely even while the camera is too near the parent for the parent's copies.
const FREE_STEPS: i32 = 3;
/// "Hardly any" is fewer than this for each triangle.
const MAX_LOCKED_SHARE: f32 = 0.04;
/// A copy is kept if it has at most this share of the triangles that it replaces.
const MAX_SHARE_LEFT: f32 = 0.7;
/// With fewer over all its placements, a patch is not simplified further: its draw call costs more than they do.
const MIN_TRIANGLES: usize = 24;
/// The triangles in a leaf of a copy's tree. It is half the usual number, since they are larger.
const LEAF_SIZE: u32 = 32;

/// Errors lie between two to this power and its inverse, so that their squares fit a float.
pub(super) const MAX_EXPONENT: i32 = 50;

/// What a hierarchy is built from.
#[derive(Clone)]
pub struct LodSource {
    /// A mesh's ABTs.
    pub mesh: TreeMesh,
    pub vertices: Arc<VertexData>,
    pub groups: Arc<[GroupTraits]>,
    pub placements: usize,
}

/// The coarsest version of a subtree so far, and the copies that were kept on the way.
#[derive(Default)]
struct Subtree {
    patch: Patch,
    copies: Vec<ProxyMesh>,
}

struct HierarchyBuilder<'a> {
    source: &'a LodSource,
    forest: &'a Forest,
    /// For each vertex of the mesh.
    used_by: Vec<LeafSpan>,
    is_cancelled: &'a AtomicBool,
}

impl LodSource {
    /// Once `is_cancelled` is set, it soon returns with what it has.
    pub fn simplify(&self, is_cancelled: &AtomicBool) -> MeshCopies {
        let forest = &*self.mesh.forest;
        let builder =
            HierarchyBuilder { source: self, forest, used_by: find_leaf_spans(&self.mesh, |leaf| leaf), is_cancelled };
        let is_blended = |&root: &u32| self.groups[builder.group(root) as usize].surface == Surface::Blended;
        let size = |root: u32| triangles_of(forest, &forest.leaves_below(root)).len();
        // Blended triangles stay exact while they are few enough to be sorted one by one: a copy's are not sorted.
        let sorts_singly = forest.roots().filter(is_blended).map(size).sum::<usize>() * self.placements
            <= BlendOrder::MOST_SORTED_TRIANGLES;
        let roots: Vec<u32> = forest.roots().filter(|root| !(sorts_singly && is_blended(root))).collect();
        // A root has no parent to stop it, so it goes on until the error is about as large as the root itself.
        let top = |root| builder.exponent(root) + DIAGONAL_IN_ERRORS.log2() as i32 + 1 - FREE_STEPS;
        let copies = par_map(roots, |root| builder.subtree(root, top(root)).copies);
        drop(builder);
        Copies::join(copies).with_trees(LEAF_SIZE)
    }
}

impl HierarchyBuilder<'_> {
    fn group(&self, node: u32) -> u32 {
        self.forest.batches()[self.forest.leaves_below(node).start as usize].material
    }

    /// A node's first error is two to this power.
    fn exponent(&self, node: u32) -> i32 {
        let diagonal = self.forest.nodes()[node as usize].bounds.size().length();
        exponent_of(diagonal / DIAGONAL_IN_ERRORS)
    }

    /// Makes the copies of a node and of all below it, trying each error from the node's first up to its parent's.
    fn subtree(&self, node: u32, parent_exponent: i32) -> Subtree {
        if self.is_cancelled.load(Ordering::Relaxed) {
            return Subtree::default();
        }
        let (leaves, group, exponent) = (self.forest.leaves_below(node), self.group(node), self.exponent(node));
        let Subtree { mut patch, mut copies } = if is_bottom(self.forest, node) {
            Subtree { patch: self.exact_patch(node), copies: Vec::new() }
        } else {
            let second = self.forest.node_after(node + 1);
            let (mut both, second) =
                rayon::join(|| self.subtree(node + 1, exponent), || self.subtree(second, exponent));
            both.patch.append(second.patch);
            both.copies.extend(second.copies);
            both
        };
        let mut exponent = exponent.max(exponent_of(least_error(&patch))).max(exponent_of(patch.error * 1.5));
        while patch.triangles.len() * self.source.placements >= MIN_TRIANGLES {
            let locked = patch.vertices.iter().filter(|vertex| vertex.used_by.reaches_beyond(&leaves)).count();
            let is_free = (locked as f32) < MAX_LOCKED_SHARE * patch.triangles.len() as f32;
            if exponent >= parent_exponent + if is_free { FREE_STEPS } else { 0 } {
                break;
            }
            let simpler = simplify(&mut patch, &leaves, self.source.groups[group as usize], 2_f32.powi(exponent));
            if simpler.triangles.len() as f32 > patch.triangles.len() as f32 * MAX_SHARE_LEFT {
                // Locked vertices are likely to spoil the next error too, so that one is skipped.
                exponent += if is_free { 1 } else { 2 };
                continue;
            }
            patch = simpler;
            patch.weld();
            let with_extras = patch.vertices.iter().filter(|_| !self.source.vertices.extras.is_empty());
            copies.push(ProxyMesh {
                proxy: Proxy { node, group, error: patch.error, leaves: 0..0 },
                positions: patch.vertices.iter().map(|vertex| vertex.position).collect(),
                vertices: VertexData {
                    attributes: patch.vertices.iter().map(|vertex| vertex.attributes).collect(),
                    extras: with_extras.map(|vertex| vertex.extras).collect(),
                },
                triangles: patch.triangles.clone(),
            });
            exponent += 1;
        }
        Subtree { patch, copies }
    }

    fn exact_patch(&self, node: u32) -> Patch {
        let corners =
            self.forest.triangles_in(&triangles_of(self.forest, &self.forest.leaves_below(node))).as_flattened();
        let (_, numbers) = meshopt::generate_vertex_remap(corners, None);
        let mut vertices = Vec::new();
        for (&corner, &number) in corners.iter().zip(&numbers) {
            if number as usize == vertices.len() {
                let (source, corner) = (self.source, corner as usize);
                vertices.push(PatchVertex {
                    position: source.mesh.positions[corner],
                    attributes: source.vertices.attributes[corner],
                    extras: source.vertices.extras.get(corner).copied().unwrap_or_default(),
                    used_by: self.used_by[corner],
                });
            }
        }
        Patch { vertices, triangles: numbers.as_chunks().0.into(), error: 0.0 }
    }
}

/// The exponent of the first power of two that is at least `error`.
pub(super) fn exponent_of(error: f32) -> i32 {
    (error.log2().ceil() as i32).clamp(-MAX_EXPONENT, MAX_EXPONENT)
}

/// The leaves that use each vertex, each under the number that `place` gives it. Vertices at one position count as one,
/// even across UV seams and materials.
pub(super) fn find_leaf_spans(mesh: &TreeMesh, place: impl Fn(u32) -> u32) -> Vec<LeafSpan> {
    let firsts = meshopt::generate_position_remap(&positions_of(&mesh.positions));
    let mut used_by = vec![LeafSpan { first: u32::MAX, last: 0 }; firsts.len()];
    for (leaf, batch) in (0..mesh.forest.leaf_count() as u32).map(place).zip(mesh.forest.batches()) {
        for &corner in mesh.forest.triangles_in(&batch.triangles).as_flattened() {
            let used_by = &mut used_by[firsts[corner as usize] as usize];
            *used_by = LeafSpan { first: used_by.first.min(leaf), last: used_by.last.max(leaf) };
        }
    }
    (0..used_by.len()).for_each(|vertex| used_by[vertex] = used_by[firsts[vertex] as usize]);
    used_by
}
