//! Keeping foliage as dense as it was, after Cook, Halstead, Planck and Ryu, "Stochastic Simplification of
//! Aggregate Detail" (2007).
//!
//! Edge collapses remove every leaf of a plant at about the same error. Here only some of the leaves
//! go, and the rest grow to cover the same area.

use super::patch::{Patch, Vertex, positions_of};
use crate::geometry::Aabb;
use crate::visibility::Surface;

/// A piece that collapses leave less than this share of is taken as it was before them.
const LEAST_SHARE_LEFT: f32 = 0.55;
/// A solid patch counts as foliage if the pieces that vanish are this share of its area.
const LEAST_LOST_SHARE: f32 = 0.25;

/// Triangles that are connected to each other and to nothing else.
#[derive(Clone, Copy)]
struct Piece {
    bounds: Aabb,
    is_locked: bool,
    area_before: f32,
    area_after: f32,
}

/// What becomes of a piece.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Dropped,
    Collapsed { scale: f32 },
    Uncollapsed { scale: f32 },
}

impl Piece {
    fn radius(&self) -> f32 {
        self.bounds.size().length() / 2.0
    }

    fn vanishes(&self, error: f32) -> bool {
        !self.is_locked && (self.area_after < self.area_before * LEAST_SHARE_LEFT || self.radius() < error)
    }
}

/// `collapsed` indexes the vertices of `before`. No vertex of the result is further than `error` from its place.
pub(super) fn keep_coverage(before: &Patch, collapsed: Patch, locks: &[bool], surface: Surface, error: f32) -> Patch {
    let piece_of = connect(before);
    let piece_count = piece_of.iter().max().map_or(0, |last| last + 1);
    let mut pieces =
        vec![Piece { bounds: Aabb::EMPTY, is_locked: false, area_before: 0.0, area_after: 0.0 }; piece_count];
    for ((vertex, &piece), is_locked) in before.vertices.iter().zip(&piece_of).zip(locks) {
        pieces[piece].bounds = pieces[piece].bounds.union(&Aabb::around([vertex.position]));
        pieces[piece].is_locked |= is_locked;
    }
    let piece = |triangle: &[u32; 3]| piece_of[triangle[0] as usize];
    before.triangles.iter().for_each(|triangle| pieces[piece(triangle)].area_before += before.area_of(triangle));
    collapsed.triangles.iter().for_each(|triangle| pieces[piece(triangle)].area_after += before.area_of(triangle));

    let fates = choose_fates(&pieces, surface, error);
    let has_other_fates = fates.iter().any(|&fate| fate != Fate::Collapsed { scale: 1.0 });
    let vertices = before.vertices.iter().zip(&piece_of).map(|(&vertex, &piece)| match fates[piece] {
        Fate::Collapsed { scale } | Fate::Uncollapsed { scale } if scale > 1.0 => {
            Vertex { position: pieces[piece].bounds.center().lerp(vertex.position, scale), ..vertex }
        }
        _ => vertex,
    });
    let simpler =
        collapsed.triangles.iter().filter(|triangle| matches!(fates[piece(triangle)], Fate::Collapsed { .. }));
    let whole = before.triangles.iter().filter(|triangle| matches!(fates[piece(triangle)], Fate::Uncollapsed { .. }));
    Patch {
        vertices: vertices.collect(),
        triangles: simpler.chain(whole).copied().collect(),
        error: if has_other_fates { error } else { collapsed.error },
    }
}

/// Pieces are in the tree's order, so the area of those that are dropped goes to a near neighbour.
fn choose_fates(pieces: &[Piece], surface: Surface, error: f32) -> Vec<Fate> {
    let area_of = |is_counted: &dyn Fn(&&Piece) -> bool| {
        pieces.iter().filter(is_counted).map(|piece| piece.area_before).sum::<f32>()
    };
    let is_foliage =
        surface != Surface::Solid || area_of(&|piece| piece.vanishes(error)) > LEAST_LOST_SHARE * area_of(&|_| true);
    let mut owed = 0.0;
    let fate = |piece: &Piece| {
        if piece.is_locked || !is_foliage {
            return if !piece.is_locked && piece.radius() < error {
                Fate::Dropped
            } else {
                Fate::Collapsed { scale: 1.0 }
            };
        }
        let is_collapsed = piece.area_after >= piece.area_before * LEAST_SHARE_LEFT;
        let area = if is_collapsed { piece.area_after } else { piece.area_before };
        let largest_scale = 1.0 + error / piece.radius();
        owed += piece.area_before;
        if !area.is_normal() || (piece.vanishes(error) && owed < 0.75 * area * largest_scale * largest_scale) {
            return Fate::Dropped;
        }
        // A solid that keeps its shape keeps its size: what it lost was roughness, and not cover.
        let grows = surface != Surface::Solid || piece.vanishes(error);
        let scale = if grows { (owed / area).sqrt().min(largest_scale).max(1.0) } else { 1.0 };
        owed -= if grows { area * scale * scale } else { piece.area_before };
        if is_collapsed { Fate::Collapsed { scale } } else { Fate::Uncollapsed { scale } }
    };
    pieces.iter().map(fate).collect()
}

/// The piece of each vertex, by union-find over positions. Pieces are numbered in the order of their first vertices.
fn connect(patch: &Patch) -> Vec<usize> {
    fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
        while parents[vertex as usize] != vertex {
            parents[vertex as usize] = parents[parents[vertex as usize] as usize];
            vertex = parents[vertex as usize];
        }
        vertex
    }
    let mut parents = meshopt::generate_position_remap(&positions_of(&patch.vertices));
    for triangle in &patch.triangles {
        let roots = triangle.map(|vertex| root(&mut parents, vertex));
        let first = roots[0].min(roots[1]).min(roots[2]);
        roots.into_iter().for_each(|other| parents[other as usize] = first);
    }
    let (mut piece_of, mut count) = (Vec::with_capacity(parents.len()), 0);
    for (vertex, &parent) in parents.iter().enumerate() {
        // A parent never comes after its child.
        piece_of.push(if parent as usize == vertex { count } else { piece_of[parent as usize] });
        count += usize::from(parent as usize == vertex);
    }
    piece_of
}
