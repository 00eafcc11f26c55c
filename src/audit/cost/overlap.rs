//! The most spheres that hold one of many points, by branch and bound.

use crate::geometry::{Aabb, Sphere};
use glam::Vec3A;

const BRANCHES: usize = 16;

/// It is fastest if neighbours in the list lie close together.
pub(super) fn deepest_overlap(points: &[Vec3A], spheres: &[Sphere]) -> usize {
    let mut deepest = 0;
    search(points, spheres, &mut deepest);
    deepest
}

fn search(points: &[Vec3A], spheres: &[Sphere], deepest: &mut usize) {
    if points.len() <= BRANCHES {
        for &point in points {
            let holds = |sphere: &&Sphere| point.distance_squared(sphere.center.into()) < sphere.radius * sphere.radius;
            *deepest = spheres.iter().filter(holds).count().max(*deepest);
        }
        return;
    }
    let (min, max) = points
        .iter()
        .fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), &point| (min.min(point), max.max(point)));
    let bounds = Aabb { min: min.into(), max: max.into() };
    let near: Vec<Sphere> = spheres.iter().copied().filter(|sphere| sphere.touches_box(&bounds)).collect();
    for branch in points.chunks(points.len().div_ceil(BRANCHES).max(BRANCHES)) {
        if near.len() > *deepest {
            search(branch, &near, deepest);
        }
    }
}
