//! Asking about a level's triangles, wherever they are stored: in the merged mesh, or in an instanced one's placements.

use crate::camera::View;
use crate::geometry::{Aabb, Ray, Triangle};
use crate::slim::{SlimSort, par_map};
use crate::tree::{Batch, Hit, PlacedMesh, PlacementTree, Search};
use crate::visibility::{CullLayer, CullOptions, Culler, Draw, PlacementCuller, Scene, Surface};
use glam::Vec3;

/// A sum is exact up to this many placed triangles. Beyond, an even sample of each mesh's placements stands for all.
const MAX_SUMMED: usize = 32 << 20;
/// Enough to find the furthest vertex of any real level, which then takes microseconds.
const MAX_SUPPORT_TESTS: usize = 1 << 18;

/// The triangles that are not hidden.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    /// Its first mesh is the merged one, which has no placement.
    pub trees: &'a PlacementTree,
    pub surfaces: &'a [Surface],
}

impl<'a> Shown<'a> {
    pub fn merged(self) -> Scene<'a> {
        self.trees.merged().scene(self.surfaces)
    }

    /// The merged mesh, and then the placements whose boxes are `wanted`.
    pub fn placed_where(self, wanted: impl Fn(&Aabb) -> bool) -> impl Iterator<Item = PlacedMesh<'a>> {
        [self.trees.placed(None)].into_iter().chain(self.trees.placed_where(wanted))
    }

    /// The triangles in those of a mesh's leaves whose boxes are `wanted`.
    pub fn triangles_of(
        self,
        placed: PlacedMesh<'a>,
        wanted: impl Fn(&Aabb) -> bool,
    ) -> impl Iterator<Item = Triangle> {
        placed.batches_where(wanted).flat_map(move |batch| self.triangles_in(placed, batch))
    }

    /// The triangles whose boxes overlap `region`.
    pub fn triangles_near(self, region: Aabb) -> impl Iterator<Item = Triangle> {
        let is_near = move |bounds: &Aabb| region.overlaps(bounds);
        let triangles = self.placed_where(is_near).flat_map(move |placed| self.triangles_of(placed, is_near));
        triangles.filter(move |triangle| is_near(&triangle.bounds()))
    }

    pub fn triangles_in(self, placed: PlacedMesh<'a>, batch: &Batch) -> impl Iterator<Item = Triangle> + use<'a> {
        placed.mesh.forest.triangles_in(&batch.triangles).iter().map(move |&indices| placed.triangle(indices))
    }

    /// The nearest hit that `accept` takes. It settles for the nearest so far after about `most_tests` triangles.
    pub fn cast(self, ray: &Ray, max_distance: f32, most_tests: usize, accept: impl Fn(&Hit) -> bool) -> Option<Hit> {
        let (Scene { forest, positions, .. }, accept) = (self.merged(), &accept);
        let merged = forest.cast_ray_limited(positions, ray, max_distance, most_tests, accept);
        self.trees.cast_ray_limited(ray, merged.map_or(max_distance, |hit| hit.distance), most_tests, accept).or(merged)
    }

    pub fn triangle_at(self, hit: &Hit) -> Triangle {
        let placed = self.trees.placed(hit.placement);
        placed.triangle(placed.mesh.forest.triangles()[hit.triangle as usize])
    }

    /// The least `value` of any triangle, or the search's limit. `bound` gives the least that anything in a box can
    /// have. If the search runs out of tests, the answer may be too low.
    pub fn least(self, mut search: Search, bound: impl Fn(&Aabb) -> f32, value: impl Fn(&Triangle) -> f32) -> f32 {
        let visit = |triangle: &Triangle, _, least: &mut f32| *least = least.min(value(triangle));
        self.trees.placed(None).search(&mut search, &bound, visit);
        self.trees.search(&mut search, &bound, visit);
        search.least.min(search.unsearched)
    }

    /// How far the level reaches along `direction` from `origin`, once its vertices are clamped to `part`.
    pub fn support(self, part: &Aabb, origin: Vec3, direction: Vec3) -> f32 {
        let behind = |point: Vec3| -direction.dot(point.max(part.min).min(part.max) - origin);
        let bound = |bounds: &Aabb| behind(Vec3::select(direction.cmpge(Vec3::ZERO), bounds.max, bounds.min));
        let value = |triangle: &Triangle| Vec3::from(triangle.0.map(behind)).min_element();
        -self.least(Search::new(f32::INFINITY, MAX_SUPPORT_TESTS), bound, value)
    }

    /// The tight box of all the triangles.
    pub fn bounds(self) -> Aabb {
        let loose = self.merged().forest.bounds().union(&self.trees.forest().bounds());
        let reach = |sign: f32| Vec3::from(Vec3::AXES.map(|axis| sign * self.support(&loose, Vec3::ZERO, axis * sign)));
        // Adding zero turns −0 into 0.
        Aabb { min: reach(-1.0) + 0.0, max: reach(1.0) + 0.0 }
    }

    /// The sum over the triangles of the leaves that overlap `region`. It does not depend on the threads.
    pub fn sum(self, region: &Aabb, value: impl Fn(Triangle) -> f64 + Sync) -> f64 {
        let is_near = |bounds: &Aabb| region.overlaps(bounds);
        let of_mesh = |&placed: &PlacedMesh<'a>| {
            let batches: Vec<&Batch> = placed.batches_where(is_near).collect();
            let of_batch = |batch: &&Batch| self.triangles_in(placed, batch).map(&value).sum::<f64>();
            par_map(batches.chunks(256), |some| some.iter().map(of_batch).sum::<f64>()).iter().sum::<f64>()
        };
        let mut all: Vec<PlacedMesh> = self.placed_where(is_near).collect();
        all.slim_sort_by_key(|placed| placed.placement.mesh());
        let stride = all.iter().map(|placed| placed.mesh.forest.triangles().len()).sum::<usize>() / MAX_SUMMED + 1;
        let of_placements = |alike: &[PlacedMesh<'a>]| {
            let sample: Vec<f64> = par_map(alike.iter().step_by(stride), of_mesh);
            sample.iter().sum::<f64>() * (alike.len() as f64 / sample.len() as f64)
        };
        all.chunk_by(|a, b| a.placement.mesh() == b.placement.mesh()).map(of_placements).sum()
    }
}

/// Culls a level's exact triangles, where a frame is counted and not drawn.
#[derive(Default)]
pub struct LevelCuller {
    pub merged: Culler,
    pub placed: PlacementCuller,
}

impl LevelCuller {
    /// Returns the triangles that are kept.
    pub fn cull(&mut self, shown: Shown, view: &View, options: &CullOptions) -> usize {
        let merged = CullLayer::new(&mut self.merged, shown.merged(), None);
        self.placed.cull_among([Some(merged), None, None], shown.trees, None, shown.surfaces, view, options);
        self.triangles()
    }

    pub fn triangles(&self) -> usize {
        self.merged.list().triangles() + self.placed.list().triangles()
    }

    /// Each draw, once for each of its placements.
    pub fn drawn<'a>(&self, trees: &'a PlacementTree) -> impl Iterator<Item = (PlacedMesh<'a>, Draw)> {
        let list = self.placed.list();
        let placed = list.draws().iter().flat_map(move |draw| {
            let part = Draw { material: draw.material, triangles: draw.triangles.clone() };
            list.placements_of(draw).iter().map(move |&index| (trees.placed(Some(index)), part.clone()))
        });
        self.merged.list().draws().iter().map(|draw| (trees.placed(None), draw.clone())).chain(placed)
    }
}
