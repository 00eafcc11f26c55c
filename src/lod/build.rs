//! Building the hierarchy, from the leaves up and on all cores.
//!
//! The errors that are tried are the powers of two. Each is tried on the largest nodes whose diagonal is
//! within a fixed multiple of it. Vertices that a node shares with anything outside it stay where they
//! are, so any two neighbours fit, whichever copy each is drawn by.

use super::copies::Copies;
use super::hierarchy::{Proxy, is_bottom, triangles_of};
use super::patch::{Patch, Users, Vertex, positions_of};
use super::simplify::{GroupTraits, least_error, simplify};
use crate::level::Attributes;
use crate::tree::Forest;
use crate::visibility::{BlendOrder, Surface, TreeMesh};
use glam::Vec3;
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A node's diagonal is at most this many of its errors. Larger nodes have less locked border, but the
/// nearest point of each decides for more of the picture.
const DIAGONAL_IN_ERRORS: f32 = 256.0;
/// A node with next to no locked border, such as a whole object, tries this many errors more. It then gets coarse
/// even while the camera is too near its parent for that to.
const FREE_STEPS: i32 = 3;
const MOST_LOCKED_SHARE: f32 = 0.04;
/// A copy is kept if it has at most this share of the triangles that it replaces.
const MOST_SHARE_LEFT: f32 = 0.7;
/// Fewer triangles than this cost less than the draw call that they are in.
const FEWEST_TRIANGLES: usize = 24;

/// What a hierarchy is built from.
#[derive(Clone)]
pub struct LodSource {
    /// The level's ABTs.
    pub mesh: TreeMesh,
    pub attributes: Arc<Vec<Attributes>>,
    pub groups: Vec<GroupTraits>,
}

struct ProxyMesh {
    proxy: Proxy,
    positions: Vec<Vec3>,
    attributes: Vec<Attributes>,
    triangles: Vec<[u32; 3]>,
}

/// The coarsest version of a subtree so far, and the copies that were kept on the way.
#[derive(Default)]
struct Subtree {
    patch: Patch,
    copies: Vec<ProxyMesh>,
}

struct Builder<'a> {
    source: &'a LodSource,
    forest: &'a Forest,
    users: Vec<Users>,
    is_cancelled: &'a AtomicBool,
}

impl LodSource {
    /// Once `is_cancelled` is set, it soon returns with what it has.
    pub fn simplify(&self, is_cancelled: &AtomicBool) -> Copies {
        let forest = &*self.mesh.forest;
        let builder = Builder { source: self, forest, users: find_users(&self.mesh), is_cancelled };
        let is_blended = |&root: &u32| self.groups[builder.group(root) as usize].surface == Surface::Blended;
        let size = |root: u32| triangles_of(forest, &forest.leaves_below(root)).len();
        // A few blended triangles are sorted one by one, which a copy's would not be.
        let sorts_singly =
            forest.roots().filter(is_blended).map(size).sum::<usize>() <= BlendOrder::MOST_SORTED_TRIANGLES;
        let roots: Vec<u32> = forest.roots().filter(|root| !(sorts_singly && is_blended(root))).collect();
        // A root's errors go on until one is about as large as the root itself.
        let top = |root| builder.exponent(root) + DIAGONAL_IN_ERRORS.log2() as i32 + 1 - FREE_STEPS;
        let copies = roots
            .into_par_iter()
            .with_max_len(1)
            .flat_map_iter(|root| builder.subtree(root, top(root)).copies)
            .collect();
        drop(builder);
        join(copies)
    }
}

impl Builder<'_> {
    fn group(&self, node: u32) -> u32 {
        self.forest.batches()[self.forest.leaves_below(node).start as usize].material
    }

    /// Of the least error that is tried on a node.
    fn exponent(&self, node: u32) -> i32 {
        let diagonal = self.forest.nodes()[node as usize].bounds.size().length();
        exponent_of(diagonal / DIAGONAL_IN_ERRORS)
    }

    /// Tries each error from the node's own up to its parent's.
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
        while patch.triangles.len() >= FEWEST_TRIANGLES {
            let locked = patch.vertices.iter().filter(|vertex| vertex.is_shared_beyond(&leaves)).count();
            let is_free = (locked as f32) < MOST_LOCKED_SHARE * patch.triangles.len() as f32;
            if exponent >= parent_exponent + if is_free { FREE_STEPS } else { 0 } {
                break;
            }
            let simpler = simplify(&mut patch, &leaves, self.source.groups[group as usize], 2_f32.powi(exponent));
            if simpler.triangles.len() as f32 > patch.triangles.len() as f32 * MOST_SHARE_LEFT {
                // What is locked in place would fail again and again, so the next try is bolder.
                exponent += 2;
                continue;
            }
            patch = simpler;
            patch.weld();
            copies.push(ProxyMesh {
                proxy: Proxy { node, group, error: patch.error, leaves: 0..0 },
                positions: patch.vertices.iter().map(|vertex| vertex.position).collect(),
                attributes: patch.vertices.iter().map(|vertex| vertex.attributes).collect(),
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
                vertices.push(Vertex {
                    position: source.mesh.positions[corner],
                    attributes: source.attributes[corner],
                    users: self.users[corner],
                });
            }
        }
        Patch { vertices, triangles: numbers.as_chunks().0.into(), error: 0.0 }
    }
}

/// Of the first power of two that is not below `error`, within what floats can square.
fn exponent_of(error: f32) -> i32 {
    (error.log2().ceil() as i32).clamp(-50, 50)
}

/// It goes by position, so that vertices are shared across seams and between materials too.
fn find_users(mesh: &TreeMesh) -> Vec<Users> {
    let firsts = meshopt::generate_position_remap(&positions_of(&mesh.positions));
    let mut users = vec![Users { first: u32::MAX, last: 0 }; firsts.len()];
    for (leaf, batch) in (0..).zip(mesh.forest.batches()) {
        for &corner in mesh.forest.triangles_in(&batch.triangles).as_flattened() {
            let users = &mut users[firsts[corner as usize] as usize];
            *users = Users { first: users.first.min(leaf), last: leaf };
        }
    }
    (0..users.len()).for_each(|vertex| users[vertex] = users[firsts[vertex] as usize]);
    users
}

fn join(mut copies: Vec<ProxyMesh>) -> Copies {
    copies.sort_by_key(|copy| copy.proxy.node);
    let vertex_count = copies.iter().map(|copy| copy.positions.len()).sum();
    let triangle_count = copies.iter().map(|copy| copy.triangles.len()).sum();
    let mut all = Copies {
        positions: Vec::with_capacity(vertex_count),
        attributes: Vec::with_capacity(vertex_count),
        triangles: Vec::with_capacity(triangle_count),
        owners: Vec::with_capacity(triangle_count),
        proxies: Vec::new(),
    };
    for copy in copies {
        let first = all.positions.len() as u32;
        all.positions.extend(copy.positions);
        all.attributes.extend(copy.attributes);
        all.triangles.extend(copy.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
        all.owners.resize(all.triangles.len(), all.proxies.len() as u32);
        all.proxies.push(copy.proxy);
    }
    all
}
