//! How large a level is. Percentiles keep a stray vertex from deciding it, and a look round from the
//! middle tells a level under a sky from a detailed statue in a plain room.

use super::outline::{FileOrder, Span};
use super::shown::Shown;
use crate::geometry::{Aabb, Ray, Triangle};
use crate::slim::SlimSort;
use crate::tree::Hit;
use glam::{Quat, Vec3};

const SAMPLED_TRIANGLES: usize = 8192;
/// Of the placed triangles that may lie outside the core, no more than about this many are looked at.
const MAX_PLACED_OUTSIDE: usize = 1 << 22;
/// The share of corners that is left out at each end of each axis.
const OUTLIERS: f32 = 0.04;
/// A sky is at least this many times as far from the middle as anything in the level.
const SKY_GAP: f32 = 4.0;
/// How many times the densest part may turn out to stand in a larger room, which then joins the core.
const MAX_NESTED_ROOMS: usize = 3;
/// The share of triangles, the largest, that are no detail: ground, water and plain walls.
const COARSE: f32 = 0.25;
/// A part is mostly empty if its area is less than this share of its diagonal squared. A square has 0.5.
const SPARSE: f64 = 0.04;
/// A cluster stands for a sparse level if it has this share of the triangles, and is this many times as dense.
const CLUSTER_SHARE: f32 = 0.25;
const CLUSTER_LEAD: f64 = 3.0;
/// How many triangles are tried as the middle of that cluster.
const CLUSTER_SEEDS: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Every triangle.
    pub bounds: Aabb,
    /// The level without its outliers.
    pub core: Aabb,
    /// The part of the core to show first. It is smaller only where the whole would leave the detail as specks.
    pub detail: Aabb,
    /// The diagonal of the core; always positive.
    pub size: f32,
}

/// What lies round a part of the level.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enclosure {
    Open,
    Room,
    Sky,
}

impl Extent {
    /// Also returns the sample of the triangles that it went by.
    pub(super) fn new(order: FileOrder, shown: Shown) -> (Self, Vec<Triangle>) {
        let (bounds, around) = (shown.bounds(), |part: &Aabb| surroundings(shown, part));
        let dense_part = |corners: &[[Vec3; 3]], step: usize| {
            let under_sky = inside_last_gap(corners).filter(|part| around(part) == Enclosure::Sky);
            let part = under_sky.unwrap_or_else(|| percentiles(corners.as_flattened(), OUTLIERS));
            extended_to_bounds(&main_cluster(&part, corners, step).unwrap_or(part), &bounds)
        };
        let step = sampling_step(order.outline.spans().map(|span| span.len()).sum());
        let sample: Vec<Triangle> = order.every(step, order.outline.spans()).collect();
        let mut fine: Vec<[Vec3; 3]> = sample.iter().map(|triangle| triangle.0).collect();

        let mut core = dense_part(&fine, step);
        for _ in 0..MAX_NESTED_ROOMS {
            if around(&core) != Enclosure::Room {
                break;
            }
            let rest = sticking_out(order, shown, core, &bounds);
            let step = sampling_step(rest.clone().count());
            let rest: Vec<[Vec3; 3]> = rest.step_by(step).map(|triangle| triangle.0).collect();
            core = if rest.is_empty() { core } else { core.union(&dense_part(&rest, step)) };
        }
        let core = with_slender_parts(core, sticking_out(order, shown, core, &bounds));
        fine.retain(|corners| corners.iter().all(|&corner| is_part_of(&core, corner)));
        sort_by_measure(&mut fine, &|corners| Triangle(*corners).area());
        fine.truncate(fine.len() - share_of(fine.len(), COARSE));
        let (detail, size) = (main_cluster(&core, &fine, step).unwrap_or(core), core.size().length());
        (Self { bounds, core, detail, size: if size > 0.0 { size.clamp(1e-12, 1e15) } else { 1.0 } }, sample)
    }

    /// The usual near plane's distance. Reversed depth would allow less, but OpenGL gains nothing from that.
    pub fn near(&self) -> f32 {
        self.size * 1e-4
    }

    /// What a sun's shadows cover: the level, but for what lies far outside its core, such as a sky.
    pub fn lit(&self) -> Aabb {
        let (core, margin) = (self.core, self.size / 2.0);
        Aabb { min: self.bounds.min.max(core.min - margin), max: self.bounds.max.min(core.max + margin) }
    }

    /// A flying speed that crosses the level in about ten seconds.
    pub fn speed(&self) -> f32 {
        self.size / 10.0
    }
}

/// How many of so many triangles each one in an even sample stands for.
fn sampling_step(count: usize) -> usize {
    (count / SAMPLED_TRIANGLES) | 1
}

/// The triangles with a corner that is no part of `core`. `bounds` is the whole level's box.
fn sticking_out(order: FileOrder, shown: Shown, core: Aabb, bounds: &Aabb) -> impl Iterator<Item = Triangle> + Clone {
    let is_outside = move |&point: &Vec3| !is_part_of(&core, point);
    let is_any_outside = bounds.corners().iter().any(is_outside);
    let spans = order.outline.spans().take_while(move |_| is_any_outside).flat_map(move |span| {
        let placements = span.placements.clone().unwrap_or_default();
        let outer = placements.filter(move |&index| shown.trees.bounds(index).corners().iter().any(is_outside));
        let merged = span.placements.is_none().then(|| span.clone());
        merged.into_iter().chain(outer.map(move |index| Span { placements: Some(index..index + 1), ..span }))
    });
    let placed: usize = spans.clone().filter(|span| span.placements.is_some()).map(|span| span.len()).sum();
    let stride = move |span: &Span| if span.placements.is_some() { (placed / MAX_PLACED_OUTSIDE) | 1 } else { 1 };
    spans
        .flat_map(move |span| order.every(stride(&span), [span].into_iter()))
        .filter(move |triangle| triangle.0.iter().any(is_outside))
}

/// A length or an area is never negative, and such floats are in the order of their bits.
fn sort_by_measure(triangles: &mut [[Vec3; 3]], measure: &dyn Fn(&[Vec3; 3]) -> f64) {
    triangles.sort_by_cached_key(|corners| measure(corners).to_bits());
}

fn share_of(count: usize, share: f32) -> usize {
    (count as f32 * share).round() as usize
}

/// The box round the points, less a share of them at each end of each axis.
pub(super) fn percentiles(points: &[Vec3], outliers: f32) -> Aabb {
    let ends = [0, 1, 2].map(|axis| {
        let mut values: Vec<f32> = points.iter().map(|point| point[axis]).collect();
        let skipped = share_of(values.len(), outliers);
        [skipped, values.len() - 1 - skipped].map(|place| *values.select_nth_unstable_by(place, f32::total_cmp).1)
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

/// A street light's post or a tower's shaft has few triangles, but is part of the thing. Wide ground is not, and
/// neither is what a single vertex adds, or another object far away.
fn with_slender_parts(core: Aabb, sticking_out: impl Iterator<Item = Triangle>) -> Aabb {
    let (mut outside, mut is_attached) = (Aabb::EMPTY, false);
    for corner in sticking_out.flat_map(|triangle| triangle.0) {
        if is_part_of(&core, corner) {
            is_attached = true;
        } else {
            outside = outside.union(&Aabb::around([corner]));
        }
    }
    let grown = core.union(&outside);
    let mut sides = grown.size().to_array();
    sides.slim_sort_by(f32::total_cmp);
    let is_slender = sides[1] < 2.0 * core.size().max_element() && sides[2] < 50.0 * core.size().max_element();
    let has_width = outside.size().cmpgt(Vec3::ZERO).bitmask().count_ones() >= 2;
    let is_close = sides[2] < 3.0 * core.size().max_element();
    if is_slender && has_width && (is_close || is_attached) { grown } else { core }
}

/// Where `part` is mostly empty, as with a far object or roads that run off a map, its densest cluster.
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
    let least = (triangles.len() as f32 * CLUSTER_SHARE) as usize;
    let spread = |&middle: &Vec3| {
        let mut distances: Vec<f32> = triangles.iter().map(|corners| corners[0].distance(middle)).collect();
        distances.select_nth_unstable_by(least, f32::total_cmp).1.to_bits()
    };
    let seeds = triangles.iter().step_by(triangles.len() / CLUSTER_SEEDS + 1).map(|corners| corners[0]);
    let middle = seeds.min_by_key(spread)?;
    let farthest = |corners: &[Vec3; 3]| corners.iter().map(|corner| corner.distance(middle)).fold(0.0, f32::max);
    let mut outward = triangles.to_vec();
    sort_by_measure(&mut outward, &|corners| farthest(corners).into());
    let growing = outward.iter().scan(Cluster { bounds: Aabb::EMPTY, area: 0.0 }, |cluster, corners| {
        *cluster =
            Cluster { bounds: cluster.bounds.union(&Aabb::around(*corners)), area: cluster.area + area(corners) };
        Some(*cluster)
    });
    let clusters: Vec<Cluster> = growing.skip(least).collect();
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
    sort_by_measure(&mut triangles, &|corners| perimeter(corners).into());
    triangles.truncate(triangles.len() - share_of(triangles.len(), OUTLIERS));
    let start = triangles.iter().find(|corners| perimeter(corners) > 0.0)?[0];

    let distances = |corners: &[Vec3; 3]| Vec3::from_array(corners.map(|corner| corner.distance(start)));
    sort_by_measure(&mut triangles, &|corners| distances(corners).min_element().into());
    let (mut radius, mut gap) = (0.0, None);
    for (index, distances) in triangles.iter().map(distances).enumerate() {
        if radius > 0.0 && distances.min_element() > SKY_GAP * radius {
            gap = Some(index);
        }
        radius = distances.max_element().max(radius);
    }
    gap.map(|index| percentiles(triangles[..index].as_flattened(), OUTLIERS))
}

/// A sky is about as high as it is wide, and far away. A room has a floor, and is flat or small.
fn surroundings(shown: Shown, part: &Aabb) -> Enclosure {
    const BEARINGS: usize = 8;
    let clearance = |direction: Vec3| {
        let ray = Ray { origin: part.center(), direction };
        let is_beyond = |hit: &Hit| !is_part_of(part, ray.at(hit.distance));
        shown.cast(&ray, f32::INFINITY, usize::MAX, is_beyond).map(|hit| hit.distance)
    };
    let bearing =
        |index: usize| Quat::from_rotation_y(index as f32 * std::f32::consts::TAU / BEARINGS as f32) * Vec3::X;
    let walls: Vec<f32> = (0..BEARINGS).filter_map(|index| clearance(bearing(index))).collect();
    if walls.len() * 4 < BEARINGS * 3 {
        return Enclosure::Open;
    }
    let highest_room = walls.iter().map(|wall| wall * 0.6).fold(3.0 * part.size().length(), f32::max);
    let floor = shown.cast(&Ray { origin: part.center(), direction: Vec3::NEG_Y }, highest_room, usize::MAX, |_| true);
    match (clearance(Vec3::Y), floor) {
        (Some(ceiling), _) if ceiling > highest_room => Enclosure::Sky,
        (_, Some(_)) => Enclosure::Room,
        (_, None) => Enclosure::Open,
    }
}
