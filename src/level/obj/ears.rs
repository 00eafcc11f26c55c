//! Cutting ears off a large polygon, for as long as that is cheap.
//!
//! earcut takes cubic time over what is left of a polygon that crosses itself, and cannot be stopped. This goes
//! first, so that the size of what is left is known. Of a sound polygon, it leaves as little as it is asked to.

use glam::DVec2;
use std::collections::VecDeque;

/// A pass ends when no ear is left. Another helps only if dropping flat corners has uncovered some.
const MOST_PASSES: usize = 8;

/// Adds ears of the anticlockwise polygon `points` to `ears` until `enough` corners are left or it finds no more.
/// Returns the corners that are left, in order.
pub(super) fn clip(points: &[DVec2], enough: usize, ears: &mut Vec<u32>) -> Vec<u32> {
    let mut ring = Ring::new(points);
    for _ in 0..MOST_PASSES {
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
