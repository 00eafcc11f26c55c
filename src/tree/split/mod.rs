//! Choosing an ABT node's plane. `scalar.rs` is the one to read, and `vector.rs` the one that runs.

mod scalar;
mod vector;

use super::partition::{SplitPlane, TriangleSet};
use super::triangle_box::SimdLevel;
use super::{BuildParams, SplitRule};

/// The plane to split at, or `None` to halve the triangles by count.
pub(super) fn best_plane(simd: SimdLevel, set: &TriangleSet, params: &BuildParams) -> Option<SplitPlane> {
    match params.split_rule {
        SplitRule::VectorScore => vector::best_plane(simd, set, params),
        SplitRule::ScalarScore => scalar::best_plane(set, params),
        SplitRule::Median => None,
    }
}
