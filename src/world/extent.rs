//! How large a level is. Percentiles keep a stray vertex from deciding it, and a look round from the
//! middle tells a level under a sky from a detailed statue in a plain room.

use crate::geometry::{Aabb, Ray, Triangle};
use crate::level::Geometry;
use crate::tree::{Forest, Hit};
use glam::{Quat, Vec3};

const SAMPLED_TRIANGLES: usize = 8192;
/// The share of corners that is left out at each end of each axis.
const OUTLIERS: f32 = 0.04;
/// A sky is at least this many times as far from the middle as anything in the level.
const SKY_GAP: f32 = 4.0;
/// How many times the densest part may turn out to stand in a larger room, which then joins the core.
const MOST_NESTED_ROOMS: usize = 3;
/// A part is mostly empty if its area is less than this share of its diagonal squared. A square has 0.5.
const SPARSE: f64 = 0.03;
/// A cluster stands for a sparse level if it has this share of the triangles, and is this many times as dense.
const CLUSTER_SHARE: f32 = 0.25;
const CLUSTER_LEAD: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Every triangle.
    pub bounds: Aabb,
    /// The level without its outliers.
    pub core: Aabb,
    /// The diagonal of the core; always positive.
    pub size: f32,
}

/// What lies round a part of the level.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Surroundings {
    Open,
    Room,
    Sky,
}

impl Extent {
    pub(super) fn new(geometry: &Geometry, forest: &Forest) -> Self {
        let (positions, bounds) = (&geometry.positions[..], forest.bounds());
        let around = |part: &Aabb| surroundings(forest, positions, part);
        let dense_part = |triangles: &[[u32; 3]]| {
            let step = (triangles.len() / SAMPLED_TRIANGLES) | 1;
            let sample = triangles.iter().step_by(step);
            let corners: Vec<[Vec3; 3]> =
                sample.map(|indices| indices.map(|index| positions[index as usize])).collect();
            let under_sky = inside_last_gap(&corners).filter(|part| around(part) == Surroundings::Sky);
            let part = under_sky.unwrap_or_else(|| percentiles(corners.as_flattened()));
            extended_to_bounds(&main_cluster(&part, &corners, step).unwrap_or(part), &bounds)
        };

        let mut core = dense_part(&geometry.triangles);
        for _ in 0..MOST_NESTED_ROOMS {
            if around(&core) != Surroundings::Room {
                break;
            }
            let is_outside = |&vertex: &u32| !is_part_of(&core, positions[vertex as usize]);
            let rest: Vec<_> =
                geometry.triangles.iter().copied().filter(|indices| indices.iter().any(is_outside)).collect();
            core = if rest.is_empty() { core } else { core.union(&dense_part(&rest)) };
        }
        let core = with_slender_parts(core, geometry);
        let size = core.size().length();
        Self { bounds, core, size: if size > 0.0 { size.clamp(1e-12, 1e15) } else { 1.0 } }
    }

    /// The usual near plane's distance. Reversed depth would allow less, but OpenGL gains nothing from that.
    pub fn near(&self) -> f32 {
        self.size * 1e-4
    }

    /// A flying speed that crosses the level in about ten seconds.
    pub fn speed(&self) -> f32 {
        self.size / 10.0
    }
}

fn outliers(count: usize) -> usize {
    (count as f32 * OUTLIERS).round() as usize
}

fn percentiles(points: &[Vec3]) -> Aabb {
    let ends = [0, 1, 2].map(|axis| {
        let mut values: Vec<f32> = points.iter().map(|point| point[axis]).collect();
        values.sort_unstable_by(f32::total_cmp);
        let skipped = outliers(values.len());
        [values[skipped], values[values.len() - 1 - skipped]]
    });
    let [min, max] = [0, 1].map(|end| Vec3::from_array(ends.map(|ends| ends[end])));
    Aabb { min, max }
}

/// What lies just outside the percentiles is the part's own walls and floor.
fn margin(part: &Aabb) -> f32 {
    if part.min == part.max { f32::INFINITY } else { part.size().max_element() / 3.0 }
}

fn is_part_of(part: &Aabb, point: Vec3) -> bool {
    part.distance_squared(point).sqrt() <= margin(part)
}

/// Moves each side of `part` out to that of `bounds`, where that lies within the margin.
fn extended_to_bounds(part: &Aabb, bounds: &Aabb) -> Aabb {
    let extend =
        |inner: Vec3, outer: Vec3| Vec3::select((outer - inner).abs().cmple(Vec3::splat(margin(part))), outer, inner);
    Aabb { min: extend(part.min, bounds.min), max: extend(part.max, bounds.max) }
}

/// A lamp's post or a tower's shaft has few triangles, but is part of the thing. Wide ground is not, and
/// neither is what a single vertex adds, or another object far away.
fn with_slender_parts(core: Aabb, geometry: &Geometry) -> Aabb {
    let positions = &geometry.positions;
    let outside: Vec<Vec3> = positions.iter().copied().filter(|&point| !is_part_of(&core, point)).collect();
    let grown = core.union(&Aabb::around(outside.iter().copied()));
    let mut sides = grown.size().to_array();
    sides.sort_by(f32::total_cmp);
    let is_slender = sides[1] < 2.0 * core.size().max_element() && sides[2] < 50.0 * core.size().max_element();
    let has_width = Aabb::around(outside).size().cmpgt(Vec3::ZERO).bitmask().count_ones() >= 2;
    let leads_out = |indices: &[u32; 3]| {
        matches!(indices.iter().filter(|&&vertex| is_part_of(&core, positions[vertex as usize])).count(), 1 | 2)
    };
    let is_close = sides[2] < 3.0 * core.size().max_element();
    if is_slender && has_width && (is_close || geometry.triangles.iter().any(leads_out)) { grown } else { core }
}

/// Where `part` is mostly empty, as with a far object or roads that run off a map, the cluster round its median.
/// Each triangle stands for `step` of the level's.
fn main_cluster(part: &Aabb, triangles: &[[Vec3; 3]], step: usize) -> Option<Aabb> {
    #[derive(Clone, Copy)]
    struct Cluster {
        bounds: Aabb,
        area: f64,
    }
    let area = |corners: &[Vec3; 3]| Triangle(*corners).area() * step as f64;
    let density = |cluster: &Cluster| cluster.area / cluster.bounds.size().as_dvec3().length_squared().max(1e-60);
    let inside = triangles.iter().filter(|corners| corners.iter().all(|&corner| is_part_of(part, corner)));
    let whole = density(&Cluster { bounds: *part, area: inside.map(area).sum() });
    if whole >= SPARSE {
        return None;
    }
    let median = Vec3::from_array([0, 1, 2].map(|axis| {
        let mut values: Vec<f32> = triangles.iter().map(|corners| corners[0][axis]).collect();
        *values.select_nth_unstable_by(triangles.len() / 2, f32::total_cmp).1
    }));
    // The median of several clusters may lie in none of them.
    let firsts = triangles.iter().map(|corners| corners[0]);
    let middle = firsts.min_by(|a, b| a.distance(median).total_cmp(&b.distance(median)))?;
    let reach = |corners: &[Vec3; 3]| corners.iter().map(|corner| corner.distance(middle)).fold(0.0, f32::max);
    let mut outward = triangles.to_vec();
    outward.sort_by(|a, b| reach(a).total_cmp(&reach(b)));
    let growing = outward.iter().scan(Cluster { bounds: Aabb::EMPTY, area: 0.0 }, |cluster, corners| {
        *cluster =
            Cluster { bounds: cluster.bounds.union(&Aabb::around(*corners)), area: cluster.area + area(corners) };
        Some(*cluster)
    });
    let clusters: Vec<Cluster> = growing.skip((triangles.len() as f32 * CLUSTER_SHARE) as usize).collect();
    let best = clusters.iter().map(density).fold(0.0, f64::max);
    let widest = clusters.iter().rfind(|cluster| density(cluster) * 2.0 >= best)?;
    let is_smaller = widest.bounds.size().length() < part.size().length();
    (best > CLUSTER_LEAD * whole && is_smaller).then_some(widest.bounds)
}

/// Going outward from the smallest triangle, what comes before the last wide stretch that no triangle
/// spans. The largest few are left out, since one with a stray vertex spans everything.
fn inside_last_gap(triangles: &[[Vec3; 3]]) -> Option<Aabb> {
    let perimeter = |[a, b, c]: &[Vec3; 3]| a.distance(*b) + b.distance(*c) + c.distance(*a);
    let mut triangles = triangles.to_vec();
    triangles.sort_by(|a, b| perimeter(a).total_cmp(&perimeter(b)));
    triangles.truncate(triangles.len() - outliers(triangles.len()));
    let start = triangles.iter().find(|corners| perimeter(corners) > 0.0)?[0];

    let distances = |corners: &[Vec3; 3]| Vec3::from_array(corners.map(|corner| corner.distance(start)));
    triangles.sort_by(|a, b| distances(a).min_element().total_cmp(&distances(b).min_element()));
    let (mut reach, mut gap) = (0.0, None);
    for (index, distances) in triangles.iter().map(distances).enumerate() {
        if reach > 0.0 && distances.min_element() > SKY_GAP * reach {
            gap = Some(index);
        }
        reach = distances.max_element().max(reach);
    }
    gap.map(|index| percentiles(triangles[..index].as_flattened()))
}

/// A sky is about as high as it is wide, and far away. A room has a floor, and is flat or small.
fn surroundings(forest: &Forest, positions: &[Vec3], part: &Aabb) -> Surroundings {
    const BEARINGS: usize = 8;
    let clearance = |direction: Vec3| {
        let ray = Ray { origin: part.center(), direction };
        let is_beyond = |hit: &Hit| !is_part_of(part, ray.at(hit.distance));
        forest.cast_ray_where(positions, &ray, f32::INFINITY, is_beyond).map(|hit| hit.distance)
    };
    let bearing =
        |index: usize| Quat::from_rotation_y(index as f32 * std::f32::consts::TAU / BEARINGS as f32) * Vec3::X;
    let walls: Vec<f32> = (0..BEARINGS).filter_map(|index| clearance(bearing(index))).collect();
    if walls.len() * 4 < BEARINGS * 3 {
        return Surroundings::Open;
    }
    let highest_room = walls.iter().map(|wall| wall * 0.6).fold(3.0 * part.size().length(), f32::max);
    let floor = forest.cast_ray(positions, &Ray { origin: part.center(), direction: Vec3::NEG_Y }, highest_room);
    match (clearance(Vec3::Y), floor) {
        (Some(ceiling), _) if ceiling > highest_room => Surroundings::Sky,
        (_, Some(_)) => Surroundings::Room,
        (_, None) => Surroundings::Open,
    }
}
