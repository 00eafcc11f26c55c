//! Ray and sphere queries. Each takes the positions that the forest was built from.

use super::Forest;
use crate::geometry::{Aabb, Ray, Sphere, Triangle};
use glam::Vec3;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Along the ray, in lengths of its direction.
    pub distance: f32,
    /// An index into [`Forest::triangles`] and [`Forest::sources`].
    pub triangle: u32,
    /// The triangle's material.
    pub material: u32,
    /// The leaf that holds the triangle.
    pub leaf: u32,
    /// The placement, if a [`PlacementTree`](super::PlacementTree) was asked. The other fields then are of its mesh.
    pub placement: Option<u32>,
}

/// A search for the least of some value, such as a distance, by branch and bound.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// The least so far. A box whose bound is not below it is passed over.
    pub least: f32,
    /// The search ends once it has tried about this many triangles.
    pub tests_left: usize,
    /// The lowest bound of the boxes that it had no tests left for.
    pub unsearched: f32,
}

impl Search {
    pub fn new(limit: f32, most_tests: usize) -> Self {
        Self { least: limit, tests_left: most_tests, unsearched: f32::INFINITY }
    }
}

/// Orders the bits of floats as the floats are ordered. It is its own inverse.
fn ordered(bits: i32) -> i32 {
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

impl Forest {
    /// The nearest triangle that the ray meets, from either side, within `max_distance`.
    pub fn cast_ray(&self, positions: &[Vec3], ray: &Ray, max_distance: f32) -> Option<Hit> {
        self.cast_ray_where(positions, ray, max_distance, |_| true)
    }

    /// Like [`cast_ray`](Self::cast_ray), but passes through the hits that `accept` refuses.
    pub fn cast_ray_where(
        &self,
        positions: &[Vec3],
        ray: &Ray,
        max_distance: f32,
        accept: impl Fn(&Hit) -> bool,
    ) -> Option<Hit> {
        self.cast_ray_limited(positions, ray, max_distance, usize::MAX, accept)
    }

    /// Settles for the nearest hit so far once about `most_tests` triangles have been tried.
    pub(crate) fn cast_ray_limited(
        &self,
        positions: &[Vec3],
        ray: &Ray,
        mut max_distance: f32,
        most_tests: usize,
        accept: impl Fn(&Hit) -> bool,
    ) -> Option<Hit> {
        let (mut nearest, mut from, mut tests) = (None, 0, 0);
        while tests < most_tests
            && let Some(leaf) =
                self.next_leaf(&mut from, |bounds| ray.enters(bounds).is_some_and(|entry| entry <= max_distance))
        {
            for batch in self.leaf_batches(leaf) {
                tests += batch.triangles.len();
                for (triangle, &indices) in batch.triangles.clone().zip(self.triangles_in(&batch.triangles)) {
                    let distance =
                        ray.hits(&Triangle::indexed(positions, indices)).filter(|&distance| distance <= max_distance);
                    let hit = distance.map(|distance| Hit {
                        distance,
                        triangle,
                        material: batch.material,
                        leaf,
                        placement: None,
                    });
                    if let Some(hit) = hit.filter(&accept) {
                        max_distance = hit.distance;
                        nearest = Some(hit);
                    }
                }
            }
        }
        nearest
    }

    /// The leaves whose boxes touch the sphere, in rising order.
    pub fn leaves_in_sphere(&self, sphere: Sphere) -> impl Iterator<Item = u32> {
        self.leaves_where(move |bounds| sphere.touches_box(bounds))
    }

    /// The leaves whose boxes overlap `region`, in rising order.
    pub fn leaves_in_box(&self, region: Aabb) -> impl Iterator<Item = u32> {
        self.leaves_where(move |bounds| region.overlaps(bounds))
    }

    /// The leaves whose boxes are `wanted`, as are all the boxes above them.
    pub(crate) fn leaves_where(&self, wanted: impl Fn(&Aabb) -> bool) -> impl Iterator<Item = u32> {
        let mut from = 0;
        std::iter::from_fn(move || self.next_leaf(&mut from, &wanted))
    }

    /// Visits the leaves that may lower `search.least`, the most promising first. `bound` gives the least value that
    /// anything in a box can have.
    pub(super) fn search(
        &self,
        search: &mut Search,
        bound: impl Fn(&Aabb) -> f32,
        mut visit: impl FnMut(u32, &mut Search),
    ) {
        // Of equal bounds the later node wins, which leads down to a leaf soonest.
        let entry = |node: u32, least: f32| {
            let bound = bound(&self.nodes[node as usize].bounds);
            (bound < least).then_some((Reverse(ordered(bound.to_bits() as i32)), node))
        };
        let mut queue: BinaryHeap<_> = self.roots().filter_map(|root| entry(root, search.least)).collect();
        while let Some((Reverse(key), node)) = queue.pop()
            && let bound = f32::from_bits(ordered(key) as u32)
            && bound < search.least
        {
            if search.tests_left == 0 {
                search.unsearched = search.unsearched.min(bound);
                return;
            } else if self.is_leaf(node) {
                visit(self.nodes[node as usize].first_leaf, search);
            } else {
                queue.extend(self.children(node).filter_map(|child| entry(child, search.least)));
            }
        }
    }

    /// The triangles that touch the sphere, as indices into [`triangles`](Self::triangles).
    pub fn triangles_in_sphere(&self, positions: &[Vec3], sphere: Sphere) -> impl Iterator<Item = u32> {
        self.leaves_in_sphere(sphere)
            .flat_map(|leaf| self.leaf_batches(leaf))
            .flat_map(|batch| batch.triangles.clone())
            .filter(move |&index| {
                sphere.touches_triangle(&Triangle::indexed(positions, self.triangles()[index as usize]))
            })
    }

    /// Advances `node` past the next leaf that is `wanted`, skipping the subtrees that are not.
    fn next_leaf(&self, node: &mut u32, wanted: impl Fn(&Aabb) -> bool) -> Option<u32> {
        while let Some(current) = self.nodes().get(*node as usize) {
            if !wanted(&current.bounds) {
                *node = current.skip;
                continue;
            }
            *node += 1;
            if current.skip == *node {
                return Some(current.first_leaf);
            }
        }
        None
    }
}
