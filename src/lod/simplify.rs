//! A patch of a level's surface, and one step of simplifying it with meshoptimizer's quadric edge collapse (Garland and
//! Heckbert, 1997; Hoppe, 1999).
//!
//! Edge collapses alone would remove every leaf of a plant at about the same error. So foliage is thinned instead: only
//! some of the leaves go, and the rest grow to cover the same area (Cook, Halstead, Planck and Ryu, "Stochastic
//! Simplification of Aggregate Detail", 2007).

use crate::geometry::{Aabb, Triangle};
use crate::level::{Attributes, ExtraAttributes};
use crate::visibility::Surface;
use glam::{Vec2, Vec3};
use meshopt::SimplifyOptions;
use std::ops::Range;

/// The weight of normals in the error: turning one by a radian across a stretch of surface counts as much as moving
/// the surface by this share of that stretch's width.
const NORMAL_WEIGHT: f32 = 0.15;
/// The same for a vertex colour that changes from black to white, or from clear to opaque.
const COLOR_WEIGHT: f32 = 1.0;
/// Sets the weight of UVs: a texture may slide by the whole allowed error only within a stretch this many errors wide.
const SLIDING_WIDTH: f32 = 32.0;
/// A patch is left alone until the error is this share of its triangles' size, since little would collapse.
const MIN_ERROR: f32 = 0.25;
/// An island has vanished if the edge collapses leave less than this share of its area.
const MIN_AREA_LEFT: f32 = 0.55;
/// A patch of a solid material counts as foliage if this share of its area is in islands that vanish.
const MIN_LOST_SHARE: f32 = 0.25;

/// The first and the last of the leaves, over all the trees, that have a corner at one position.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct LeafSpan {
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct PatchVertex {
    pub position: Vec3,
    pub attributes: Attributes,
    pub extras: ExtraAttributes,
    pub used_by: LeafSpan,
}

impl LeafSpan {
    /// Whether a triangle outside these leaves touches the position. Moving it would then open a crack.
    pub fn reaches_beyond(&self, leaves: &Range<u32>) -> bool {
        self.first < leaves.start || self.last >= leaves.end
    }
}

/// A small mesh with vertices of its own, which is passed up a tree and simplified on the way.
#[derive(Default)]
pub(super) struct Patch {
    pub vertices: Vec<PatchVertex>,
    pub triangles: Vec<[u32; 3]>,
    /// How far it is from the exact surface, in the level's unit.
    pub error: f32,
}

impl Patch {
    pub fn append(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.vertices);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
        self.error = self.error.max(other.error);
    }

    /// Merges equal vertices, drops unused ones, and puts the rest in their order of use.
    pub fn weld(&mut self) {
        let (count, numbers) = meshopt::generate_vertex_remap(&self.vertices, Some(self.triangles.as_flattened()));
        let mut welded = vec![bytemuck::Zeroable::zeroed(); count];
        for (&vertex, &number) in self.vertices.iter().zip(&numbers).filter(|&(_, &number)| number != u32::MAX) {
            welded[number as usize] = vertex;
        }
        self.vertices = welded;
        self.triangles.as_flattened_mut().iter_mut().for_each(|index| *index = numbers[*index as usize]);
    }

    fn corners(&self, triangle: &[u32; 3]) -> [&PatchVertex; 3] {
        triangle.map(|index| &self.vertices[index as usize])
    }

    fn area(&self) -> f32 {
        self.triangles.iter().map(|triangle| self.area_of(triangle)).sum()
    }

    fn area_of(&self, triangle: &[u32; 3]) -> f32 {
        Triangle(self.corners(triangle).map(|corner| corner.position)).scaled_normal().length() / 2.0
    }
}

/// Shows meshopt the positions of some vertices. `T` must start with its position.
pub(super) fn positions_of<T: bytemuck::Pod>(vertices: &[T]) -> meshopt::VertexDataAdapter<'_> {
    meshopt::VertexDataAdapter::new(bytemuck::cast_slice(vertices), size_of::<T>(), 0)
        .expect("a slice holds whole vertices")
}

/// What simplification must know of a material group.
#[derive(Clone, Copy, Debug, Hash)]
pub struct GroupTraits {
    pub surface: Surface,
    pub is_textured: bool,
}

/// The least error at which simplifying a patch is worth trying.
pub(super) fn least_error(patch: &Patch) -> f32 {
    MIN_ERROR * (patch.area() / patch.triangles.len() as f32).sqrt()
}

/// `patch` with fewer triangles and an error of up to `error`. What it shares with anything outside `leaves` stays.
pub(super) fn simplify(patch: &mut Patch, leaves: &Range<u32>, traits: GroupTraits, error: f32) -> Patch {
    patch.weld();
    let locks: Vec<bool> = patch.vertices.iter().map(|vertex| vertex.used_by.reaches_beyond(leaves)).collect();
    // UVs that are far from zero would lose their precision in the quadrics.
    let uv_origins = uvs_of(&patch.vertices[0]);
    let attributes: Vec<[f32; 11]> = patch.vertices.iter().map(|vertex| attributes_of(vertex, uv_origins)).collect();
    // The errors of successive steps are taken as independent, so they add as squares.
    let step = (error * error - patch.error * patch.error).max(0.0).sqrt();
    let mut reached = 0.0;
    let indices = meshopt::simplify_with_attributes_and_locks(
        patch.triangles.as_flattened(),
        &positions_of(&patch.vertices),
        attributes.as_flattened(),
        &weights(patch, traits, error),
        size_of::<[f32; 11]>(),
        &locks,
        0,
        step,
        SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive,
        Some(&mut reached),
    );
    let collapsed = Patch { vertices: Vec::new(), triangles: indices.as_chunks().0.into(), error: reached };
    let mut simpler = keep_coverage(patch, collapsed, &locks, traits.surface, step);
    simpler.error = simpler.error.hypot(patch.error).min(error);
    simpler
}

fn uvs_of(vertex: &PatchVertex) -> [Vec2; 2] {
    [vertex.attributes.uv, vertex.extras.uv]
}

fn attributes_of(vertex: &PatchVertex, uv_origins: [Vec2; 2]) -> [f32; 11] {
    let [[u, v], [s, t]] = [0, 1].map(|set| (uvs_of(vertex)[set] - uv_origins[set]).to_array());
    let [x, y, z, _] = vertex.attributes.normal.map(|value| f32::from(value) / 127.0);
    let [red, green, blue, alpha] = vertex.attributes.color.map(|value| f32::from(value) / 255.0);
    [u, v, s, t, x, y, z, red, green, blue, alpha]
}

/// The weights for [`attributes_of`]. One that cannot be seen gets none, and then costs the simplifier no time.
fn weights(patch: &Patch, traits: GroupTraits, error: f32) -> [f32; 11] {
    let area = patch.area();
    let [uv, second_uv] = [0, 1].map(|set| {
        let uv_area = |triangle| {
            let [a, b, c] = patch.corners(triangle).map(|corner| uvs_of(corner)[set]);
            (b - a).perp_dot(c - a).abs() / 2.0
        };
        let units_per_uv = traits.is_textured.then(|| (area / patch.triangles.iter().map(uv_area).sum::<f32>()).sqrt());
        units_per_uv.filter(|units| units.is_finite()).unwrap_or(0.0) / (SLIDING_WIDTH * error)
    });
    let [red, green, blue, alpha] = [0, 1, 2, 3].map(|channel| {
        let value = |vertex: &PatchVertex| vertex.attributes.color[channel];
        let is_even = patch.vertices.iter().all(|vertex| value(vertex) == value(&patch.vertices[0]));
        if is_even || (channel == 3 && traits.surface == Surface::Solid) { 0.0 } else { COLOR_WEIGHT }
    });
    [uv, uv, second_uv, second_uv, NORMAL_WEIGHT, NORMAL_WEIGHT, NORMAL_WEIGHT, red, green, blue, alpha]
}

/// A connected part of a patch, such as one leaf of a plant.
#[derive(Clone, Copy)]
struct MeshIsland {
    bounds: Aabb,
    /// Whether it touches anything outside the patch, and so may not move or go.
    is_locked: bool,
    /// Its area before the edge collapses, and after.
    area_before: f32,
    area_after: f32,
}

/// What becomes of an island. One that stays grows by `scale`, with or without its edge collapses.
#[derive(Clone, Copy, PartialEq)]
enum Thinning {
    Dropped,
    Collapsed { scale: f32 },
    Uncollapsed { scale: f32 },
}

impl MeshIsland {
    fn radius(&self) -> f32 {
        self.bounds.size().length() / 2.0
    }

    fn vanishes(&self, error: f32) -> bool {
        !self.is_locked && (self.area_after < self.area_before * MIN_AREA_LEFT || self.radius() < error)
    }
}

/// Thins foliage so that it covers as much as it did. `collapsed` indexes the vertices of `before`, and no vertex moves
/// by more than `error`.
fn keep_coverage(before: &Patch, collapsed: Patch, locks: &[bool], surface: Surface, error: f32) -> Patch {
    let island_of = find_islands(before);
    let island_count = island_of.iter().max().map_or(0, |last| last + 1);
    let mut islands =
        vec![MeshIsland { bounds: Aabb::EMPTY, is_locked: false, area_before: 0.0, area_after: 0.0 }; island_count];
    for ((vertex, &island), is_locked) in before.vertices.iter().zip(&island_of).zip(locks) {
        islands[island].bounds = islands[island].bounds.union(&Aabb::around([vertex.position]));
        islands[island].is_locked |= is_locked;
    }
    let island = |triangle: &[u32; 3]| island_of[triangle[0] as usize];
    before.triangles.iter().for_each(|triangle| islands[island(triangle)].area_before += before.area_of(triangle));
    collapsed.triangles.iter().for_each(|triangle| islands[island(triangle)].area_after += before.area_of(triangle));

    let choices = choose_thinning(&islands, surface, error);
    let is_thinned = choices.iter().any(|&choice| choice != Thinning::Collapsed { scale: 1.0 });
    let vertices = before.vertices.iter().zip(&island_of).map(|(&vertex, &island)| match choices[island] {
        Thinning::Collapsed { scale } | Thinning::Uncollapsed { scale } if scale > 1.0 => {
            PatchVertex { position: islands[island].bounds.center().lerp(vertex.position, scale), ..vertex }
        }
        _ => vertex,
    });
    let simpler =
        collapsed.triangles.iter().filter(|triangle| matches!(choices[island(triangle)], Thinning::Collapsed { .. }));
    let whole =
        before.triangles.iter().filter(|triangle| matches!(choices[island(triangle)], Thinning::Uncollapsed { .. }));
    Patch {
        vertices: vertices.collect(),
        triangles: simpler.chain(whole).copied().collect(),
        error: if is_thinned { error } else { collapsed.error },
    }
}

/// The area of a dropped island is owed to the next one that stays. They are in the tree's order, so that is nearby.
fn choose_thinning(islands: &[MeshIsland], surface: Surface, error: f32) -> Vec<Thinning> {
    let area_of = |is_counted: &dyn Fn(&&MeshIsland) -> bool| {
        islands.iter().filter(is_counted).map(|island| island.area_before).sum::<f32>()
    };
    let is_foliage =
        surface != Surface::Solid || area_of(&|island| island.vanishes(error)) > MIN_LOST_SHARE * area_of(&|_| true);
    let mut owed = 0.0;
    let choice = |island: &MeshIsland| {
        if island.is_locked || !is_foliage {
            return if !island.is_locked && island.radius() < error {
                Thinning::Dropped
            } else {
                Thinning::Collapsed { scale: 1.0 }
            };
        }
        let is_collapsed = island.area_after >= island.area_before * MIN_AREA_LEFT;
        let area = if is_collapsed { island.area_after } else { island.area_before };
        let largest_scale = 1.0 + error / island.radius();
        owed += island.area_before;
        if !area.is_normal() || (island.vanishes(error) && owed < 0.75 * area * largest_scale * largest_scale) {
            return Thinning::Dropped;
        }
        // A solid that keeps its shape does not grow: the area that it lost was only its roughness.
        let grows = surface != Surface::Solid || island.vanishes(error);
        let scale = if grows { (owed / area).sqrt().min(largest_scale).max(1.0) } else { 1.0 };
        owed -= if grows { area * scale * scale } else { island.area_before };
        if is_collapsed { Thinning::Collapsed { scale } } else { Thinning::Uncollapsed { scale } }
    };
    islands.iter().map(choice).collect()
}

/// The island of each vertex, by union-find over positions. They are numbered by their first vertices.
fn find_islands(patch: &Patch) -> Vec<usize> {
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
    let (mut island_of, mut count) = (Vec::with_capacity(parents.len()), 0);
    for (vertex, &parent) in parents.iter().enumerate() {
        // A parent never comes after its child.
        island_of.push(if parent as usize == vertex { count } else { island_of[parent as usize] });
        count += usize::from(parent as usize == vertex);
    }
    island_of
}
