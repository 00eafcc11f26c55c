//! One step of simplification, by meshoptimizer's quadric edge collapse (Garland and Heckbert, 1997; Hoppe, 1999).

use super::patch::{Patch, Vertex, positions_of};
use super::thinning;
use crate::visibility::Surface;
use glam::Vec2;
use meshopt::SimplifyOptions;
use std::ops::Range;

/// Turning a normal by one radian over a stretch of surface counts as moving it by this share of its width.
const NORMAL_WEIGHT: f32 = 0.15;
/// Likewise for a vertex colour's change from black to white.
const COLOR_WEIGHT: f32 = 1.0;
/// A texture may slide by the whole error only within a stretch this many errors wide.
const SLIDING_WIDTH: f32 = 32.0;
/// A patch is left alone until the error is this share of its triangles' size, since little would collapse.
const LEAST_ERROR: f32 = 0.25;

/// What simplification must know of a material group.
#[derive(Clone, Copy, Debug, Hash)]
pub struct GroupTraits {
    pub surface: Surface,
    pub is_textured: bool,
}

/// The least error at which simplifying a patch is worth trying.
pub(super) fn least_error(patch: &Patch) -> f32 {
    LEAST_ERROR * (patch.area() / patch.triangles.len() as f32).sqrt()
}

/// `patch` with fewer triangles and an error of up to `error`. What it shares with anything outside `leaves` stays.
pub(super) fn simplify(patch: &mut Patch, leaves: &Range<u32>, traits: GroupTraits, error: f32) -> Patch {
    patch.weld();
    let locks: Vec<bool> = patch.vertices.iter().map(|vertex| vertex.is_shared_beyond(leaves)).collect();
    // Far from zero, UVs would drown the quadrics in rounding.
    let uv_origin = patch.vertices[0].attributes.uv;
    let attributes: Vec<[f32; 8]> = patch.vertices.iter().map(|vertex| attributes_of(vertex, uv_origin)).collect();
    // The errors of successive steps are taken as independent, so they add as squares.
    let step = (error * error - patch.error * patch.error).max(0.0).sqrt();
    let mut reached = 0.0;
    let indices = meshopt::simplify_with_attributes_and_locks(
        patch.triangles.as_flattened(),
        &positions_of(&patch.vertices),
        attributes.as_flattened(),
        &weights(patch, traits, error),
        size_of::<[f32; 8]>(),
        &locks,
        0,
        step,
        SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive,
        Some(&mut reached),
    );
    let collapsed = Patch { vertices: Vec::new(), triangles: indices.as_chunks().0.into(), error: reached };
    let mut simpler = thinning::keep_coverage(patch, collapsed, &locks, traits.surface, step);
    simpler.error = simpler.error.hypot(patch.error).min(error);
    simpler
}

fn attributes_of(vertex: &Vertex, uv_origin: Vec2) -> [f32; 8] {
    let [u, v] = (vertex.attributes.uv - uv_origin).to_array();
    let [x, y, z, _] = vertex.attributes.normal.map(|value| f32::from(value) / 127.0);
    let [red, green, blue, _] = vertex.attributes.color.map(|value| f32::from(value) / 255.0);
    [u, v, x, y, z, red, green, blue]
}

/// An attribute that cannot show gets no weight, and then costs the simplifier no time.
fn weights(patch: &Patch, traits: GroupTraits, error: f32) -> [f32; 8] {
    let uv_area = |triangle| {
        let [a, b, c] = patch.corners(triangle).map(|corner| corner.attributes.uv);
        (b - a).perp_dot(c - a).abs() / 2.0
    };
    let units_per_uv =
        if traits.is_textured { (patch.area() / patch.triangles.iter().map(uv_area).sum::<f32>()).sqrt() } else { 0.0 };
    let uv = if units_per_uv.is_finite() { units_per_uv / (SLIDING_WIDTH * error) } else { 0.0 };
    let is_one_color =
        patch.vertices.iter().all(|vertex| vertex.attributes.color == patch.vertices[0].attributes.color);
    let color = if is_one_color { 0.0 } else { COLOR_WEIGHT };
    [uv, uv, NORMAL_WEIGHT, NORMAL_WEIGHT, NORMAL_WEIGHT, color, color, color]
}
