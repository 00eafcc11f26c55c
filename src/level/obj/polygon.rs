//! Cutting polygons into triangles, be they concave, tilted or keyholed.

use super::ears;
use earcut::Earcut;
use glam::{DVec2, DVec3, Vec3};
use std::collections::HashSet;

/// Up to this many corners, even earcut's cubic time is short.
pub(super) const SMALL_POLYGON: usize = 128;
/// What earcut may spend on the larger tangles of one file, in cubed corners: about a second.
const TANGLE_BUDGET: u64 = 1 << 32;
/// A keyhole repeats two corners for each hole. A polygon with this many to a point goes over itself.
const MOST_CORNERS_PER_POINT: usize = 4;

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
        let rest = if self.flat.len() > MOST_CORNERS_PER_POINT * points.len() {
            (0..self.flat.len() as u32).collect()
        } else {
            ears::clip(&self.flat, SMALL_POLYGON, &mut self.ears)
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
