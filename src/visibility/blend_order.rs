//! Back-to-front order for see-through triangles.

use super::{Draw, DrawList, Scene, Surface};
use crate::geometry::Triangle;
use glam::{IVec3, Vec3};
use std::collections::HashSet;
use std::ops::Range;

/// Sorts the blended part of a draw list. It belongs to one forest.
#[derive(Clone, Debug, Default)]
pub struct BlendOrder {
    by_triangle: bool,
    items: Vec<SortItem>,
    doubled: Vec<Doubled>,
    /// The visible items, each with its distance above its index, so that ties keep the index order.
    keys: Vec<u64>,
    draws: Vec<Draw>,
}

/// What is sorted: a triangle or a batch.
#[derive(Clone, Debug)]
struct SortItem {
    triangles: Range<u32>,
    material: u32,
    center: Vec3,
    /// Its part of [`BlendOrder::doubled`].
    doubled: Range<usize>,
}

/// A triangle that has another back to back with it, and so shows only its front.
#[derive(Clone, Copy, Debug)]
struct Doubled {
    triangle: u32,
    center: Vec3,
    normal: Vec3,
}

impl Doubled {
    fn is_turned_away(&self, eye: Vec3) -> bool {
        self.normal.dot(eye - self.center) <= 0.0
    }
}

impl BlendOrder {
    /// Up to this many blended triangles in a scene are sorted one by one, which takes about a
    /// millisecond. More are sorted by batch.
    pub const MOST_SORTED_TRIANGLES: usize = 50_000;

    /// Prepares for the scene's blended materials.
    pub fn new(scene: &Scene) -> Self {
        let batches =
            || scene.forest.batches().iter().filter(|batch| scene.surface(batch.material) == Surface::Blended);
        let by_triangle = batches().map(|batch| batch.triangles.len()).sum::<usize>() <= Self::MOST_SORTED_TRIANGLES;
        let triangle = |index: u32| Triangle::indexed(scene.positions, scene.forest.triangles()[index as usize]);

        let doubled = find_doubled(batches().flat_map(|batch| batch.triangles.clone()), triangle);
        let doubled_before = |triangle: u32| doubled.partition_point(|doubled| doubled.triangle < triangle);

        let mut items = Vec::new();
        for batch in batches() {
            let step = if by_triangle { 1 } else { batch.triangles.len() };
            items.extend(batch.triangles.clone().step_by(step).map(|start| {
                let triangles = start..start + step as u32;
                let center = triangles.clone().map(|index| triangle(index).center()).sum::<Vec3>() / step as f32;
                let doubled = doubled_before(triangles.start)..doubled_before(triangles.end);
                SortItem { triangles, material: batch.material, center, doubled }
            }));
        }
        let (keys, draws) = (Vec::with_capacity(items.len()), Vec::with_capacity(items.len() + doubled.len()));
        Self { by_triangle, items, doubled, keys, draws }
    }

    /// Whether the draws may be single triangles, which are best copied into one index buffer.
    pub fn is_by_triangle(&self) -> bool {
        self.by_triangle || !self.doubled.is_empty()
    }

    /// Orders the blended triangles of `list`, furthest from `eye` first.
    pub fn sort(&mut self, list: &DrawList, eye: Vec3) -> &[Draw] {
        self.keys.clear();
        for draw in list.draws() {
            let first = self.items.partition_point(|item| item.triangles.start < draw.triangles.start);
            let items = (first..).zip(&self.items[first..]);
            for (index, item) in items.take_while(|(_, item)| item.triangles.start < draw.triangles.end) {
                self.keys.push(u64::from(!item.center.distance_squared(eye).to_bits()) << 32 | index as u64);
            }
        }
        self.keys.sort_unstable();
        self.draws.clear();
        for item in self.keys.iter().map(|&key| &self.items[key as u32 as usize]) {
            let doubled = self.doubled[item.doubled.clone()].iter();
            let turned_away = doubled.filter(|doubled| doubled.is_turned_away(eye));
            let mut start = item.triangles.start;
            for end in turned_away.map(|doubled| doubled.triangle).chain([item.triangles.end]) {
                match self.draws.last_mut() {
                    _ if start == end => {}
                    Some(last) if last.material == item.material && last.triangles.end == start => {
                        last.triangles.end = end;
                    }
                    _ => self.draws.push(Draw { material: item.material, triangles: start..end }),
                }
                start = end + 1;
            }
        }
        &self.draws
    }

    /// Whether a triangle is the far one of two that lie back to back, and so must not be drawn.
    #[doc(hidden)]
    pub fn is_turned_away(&self, triangle: u32, eye: Vec3) -> bool {
        let found = self.doubled.binary_search_by_key(&triangle, |doubled| doubled.triangle);
        found.is_ok_and(|index| self.doubled[index].is_turned_away(eye))
    }

    /// The result of the last sort.
    pub fn draws(&self) -> &[Draw] {
        &self.draws
    }
}

/// Goes by corners and not by whole triangles, since the two sides may have different diagonals.
fn find_doubled(indices: impl Iterator<Item = u32> + Clone, triangle: impl Fn(u32) -> Triangle) -> Vec<Doubled> {
    #[derive(PartialEq, Eq, Hash)]
    struct FacingCorner {
        position: [u32; 3],
        normal: IVec3,
    }
    let corners = |index: u32, side: f32| {
        let triangle = triangle(index);
        let normal = (triangle.scaled_normal().normalize_or_zero() * side * 64.0).round().as_ivec3();
        // Adding zero turns −0 into 0.
        triangle.0.map(|position| FacingCorner { position: (position + 0.0).to_array().map(f32::to_bits), normal })
    };
    let fronts: HashSet<FacingCorner> = indices.clone().flat_map(|index| corners(index, 1.0)).collect();
    let doubled = indices.filter(|&index| corners(index, -1.0).iter().all(|corner| fronts.contains(corner)));
    let describe = |index| {
        let normal = triangle(index).scaled_normal().try_normalize()?;
        Some(Doubled { triangle: index, center: triangle(index).center(), normal })
    };
    doubled.filter_map(describe).collect()
}
