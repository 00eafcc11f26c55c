//! Cutting polygons into triangles, be they concave, tilted or keyholed.

use earcut::Earcut;
use glam::{DVec2, DVec3, Vec3};
use std::collections::{HashSet, VecDeque};

/// Up to this many corners, even earcut's cubic time is short.
pub(super) const SMALL_POLYGON: usize = 128;
/// What earcut may spend on the larger tangles of one file, in cubed corners: about a second.
const TANGLE_BUDGET: u64 = 1 << 32;
/// A keyhole repeats two corners for each hole. A polygon with this many to a point goes over itself.
const MAX_CORNERS_PER_POINT: usize = 4;

/// A polygon that crosses itself too much to be cut in reasonable time, and was cut as if it were convex.
pub(super) struct Tangled;

#[derive(Default)]
pub(super) struct Triangulator {
    earcut: Earcut<f64>,
    flat: Vec<DVec2>,
    /// Three indices into `flat` for each triangle.
    ears: Vec<u32>,
    spent_on_tangles: u64,
}

impl Triangulator {
    /// Adds exactly `corners.len() − 2` triangles, wound as the polygon is, even on an error.
    #[inline]
    pub fn add(&mut self, positions: &[Vec3], corners: &[u32], triangles: &mut Vec<[u32; 3]>) -> Result<(), Tangled> {
        if corners.len() == 3 || !self.flatten(positions, corners) || self.is_convex() {
            triangles.extend(fan(corners));
            return Ok(());
        }
        let end = triangles.len() + corners.len() - 2;
        let outcome = if corners.len() <= SMALL_POLYGON {
            self.earcut.earcut(self.flat.iter().map(|point| point.to_array()), &[], &mut self.ears);
            Ok(())
        } else {
            self.cut_large()
        };
        for &[a, b, c] in self.ears.as_chunks().0 {
            let point = |ear: u32| self.flat[ear as usize];
            let is_anticlockwise = (point(b) - point(a)).perp_dot(point(c) - point(a)) >= 0.0;
            triangles.push(if is_anticlockwise { [a, b, c] } else { [a, c, b] }.map(|ear| corners[ear as usize]));
        }
        // Corners in line with their neighbours yield no ear; empty triangles keep the count.
        triangles.resize(end, [corners[0]; 3]);
        outcome
    }

    fn cut_large(&mut self) -> Result<(), Tangled> {
        self.ears.clear();
        let points: HashSet<_> = self.flat.iter().map(|point| point.to_array().map(f64::to_bits)).collect();
        let rest = if self.flat.len() > MAX_CORNERS_PER_POINT * points.len() {
            (0..self.flat.len() as u32).collect()
        } else {
            clip_ears(&self.flat, SMALL_POLYGON, &mut self.ears)
        };
        let cost = if rest.len() > SMALL_POLYGON { (rest.len() as u64).pow(3) } else { 0 };
        if self.spent_on_tangles + cost > TANGLE_BUDGET {
            self.ears.extend(fan(&rest).flatten());
            return Err(Tangled);
        }
        self.spent_on_tangles += cost;
        let mut ears: Vec<u32> = Vec::new();
        self.earcut.earcut(rest.iter().map(|&corner| self.flat[corner as usize].to_array()), &[], &mut ears);
        self.ears.extend(ears.iter().map(|&ear| rest[ear as usize]));
        Ok(())
    }

    /// Projects the corners along the axis nearest the polygon's normal, anticlockwise. Dropping an
    /// axis is exact, so a keyhole's doubled edge stays doubled. Fails for a polygon with no area.
    fn flatten(&mut self, positions: &[Vec3], corners: &[u32]) -> bool {
        let point = |corner: u32| positions[corner as usize].as_dvec3() - positions[corners[0] as usize].as_dvec3();
        let normal: DVec3 = corners[1..].windows(2).map(|edge| point(edge[0]).cross(point(edge[1]))).sum();
        let axis = normal.abs().max_position();
        let project = |point: DVec3| DVec2::new(point[(axis + 1) % 3], point[(axis + 2) % 3] * normal[axis].signum());
        self.flat.clear();
        self.flat.extend(corners.iter().map(|&corner| project(point(corner))));
        normal[axis] != 0.0
    }

    /// A repeated corner may hide a reflex one, so it counts as concave.
    fn is_convex(&self) -> bool {
        let corner = |index: usize| self.flat[index % self.flat.len()];
        (0..self.flat.len()).all(|index| {
            let (arriving, leaving) = (corner(index + 1) - corner(index), corner(index + 2) - corner(index + 1));
            let turn = arriving.perp_dot(leaving);
            turn > 0.0 || (turn == 0.0 && arriving.dot(leaving) > 0.0)
        })
    }
}

#[inline]
fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]])
}

/// A pass ends when no ear is left. Another helps only if dropping flat corners has uncovered some.
const MAX_PASSES: usize = 8;

/// Adds ears of the anticlockwise polygon `points` to `ears` until `enough` corners are left or it finds no more.
/// Returns the corners that are left, in order.
///
/// earcut takes cubic time over what is left of a polygon that crosses itself, and cannot be stopped. This goes first,
/// so that the size of what is left is known.
fn clip_ears(points: &[DVec2], enough: usize, ears: &mut Vec<u32>) -> Vec<u32> {
    let mut ring = Ring::new(points);
    for _ in 0..MAX_PASSES {
        let before = ring.count;
        ring.clip_ears(enough, ears);
        ring.drop_flat_corners(enough);
        if ring.count == before || ring.count <= enough {
            break;
        }
    }
    ring.corners().map(|corner| corner as u32).collect()
}

/// The corners that are left, as a linked list.
struct Ring<'a> {
    points: &'a [DVec2],
    links: Vec<Option<Link>>,
    count: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Link {
    previous: usize,
    next: usize,
}

/// A corner that is not convex. Only such a corner can be the first to lie in an ear.
#[derive(Clone, Copy)]
struct Reflex {
    point: DVec2,
    corner: usize,
}

impl<'a> Ring<'a> {
    fn new(points: &'a [DVec2]) -> Self {
        let count = points.len();
        let link = |corner| Some(Link { previous: (corner + count - 1) % count, next: (corner + 1) % count });
        Self { points, links: (0..count).map(link).collect(), count }
    }

    fn corners(&self) -> impl Iterator<Item = usize> {
        (0..self.links.len()).filter(|&corner| self.links[corner].is_some())
    }

    /// Positive at a convex corner, and `None` at one that is gone.
    fn turn(&self, corner: usize) -> Option<f64> {
        self.links[corner].map(|link| area(self.points[link.previous], self.points[corner], self.points[link.next]))
    }

    fn is_reflex(&self, corner: usize) -> bool {
        self.turn(corner).is_some_and(|turn| turn <= 0.0)
    }

    fn remove(&mut self, corner: usize) {
        let Some(Link { previous, next }) = self.links[corner].take() else { return };
        self.links[previous] = self.links[previous].map(|link| Link { next, ..link });
        self.links[next] = self.links[next].map(|link| Link { previous, ..link });
        self.count -= 1;
    }

    fn clip_ears(&mut self, enough: usize, ears: &mut Vec<u32>) {
        let reflex = [0, 1].map(|axis| {
            let corners = self.corners().filter(|&corner| self.is_reflex(corner));
            let mut sorted: Vec<_> = corners.map(|corner| Reflex { point: self.points[corner], corner }).collect();
            sorted.sort_by(|a, b| a.point[axis].total_cmp(&b.point[axis]));
            sorted
        });
        // A corner whose neighbour is cut goes to the back, so that ears stay small and few corners are near each.
        let mut queue: VecDeque<_> = self.corners().map(|corner| (corner, self.links[corner])).collect();
        while self.count > enough
            && let Some((corner, queued)) = queue.pop_front()
        {
            if let Some(Link { previous, next }) = self.links[corner].filter(|&link| Some(link) == queued)
                && self.is_ear([previous, corner, next], &reflex)
            {
                ears.extend([previous, corner, next].map(|corner| corner as u32));
                self.remove(corner);
                queue.extend([previous, next].map(|corner| (corner, self.links[corner])));
            }
        }
    }

    /// `reflex` is sorted along x and along y, and whichever has fewer corners beside the triangle is searched.
    fn is_ear(&self, corners: [usize; 3], reflex: &[Vec<Reflex>; 2]) -> bool {
        let [a, b, c] = corners.map(|corner| self.points[corner]);
        if area(a, b, c) <= 0.0 {
            return false;
        }
        let (min, max) = (a.min(b).min(c), a.max(b).max(c));
        let [along_x, along_y] = [0, 1].map(|axis| {
            let from = &reflex[axis][reflex[axis].partition_point(|other| other.point[axis] < min[axis])..];
            &from[..from.partition_point(|other| other.point[axis] <= max[axis])]
        });
        // As in earcut, a corner on the triangle's edge blocks it, unless it is a keyhole's copy of the first.
        let blocks = |&Reflex { point, corner }: &Reflex| {
            let is_inside = area(a, b, point).min(area(b, c, point)).min(area(c, a, point)) >= 0.0;
            is_inside && point != a && !corners.contains(&corner) && self.is_reflex(corner)
        };
        !std::cmp::min_by_key(along_x, along_y, |near| near.len()).iter().any(blocks)
    }

    /// Drops repeated corners, the tips of spikes, and corners in line with their neighbours.
    fn drop_flat_corners(&mut self, enough: usize) {
        let mut suspects: Vec<usize> = self.corners().collect();
        while self.count > enough
            && let Some(corner) = suspects.pop()
        {
            if let Some(link) = self.links[corner].filter(|_| self.turn(corner) == Some(0.0)) {
                self.remove(corner);
                suspects.extend([link.previous, link.next]);
            }
        }
    }
}

/// Twice the area of an anticlockwise triangle.
#[inline]
fn area(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    (b - a).perp_dot(c - b)
}
