//! The ABT's split score, one plane and one triangle at a time.
//!
//! Surface area leads the score. The terms for volume, balance, straddling and axis are from Martin Fleisz,
//! "Spatial Partitioning Using an Adaptive Binary Tree", Game Programming Gems 6.
//!
//! Positions along an axis are keys, which are twice the coordinate: see [`TriangleBox::key`].

use crate::geometry::Aabb;
use crate::tree::BuildParams;
use crate::tree::partition::{SplitPlane, TriangleSet};
use crate::tree::triangle_box::TriangleBox;
use glam::Vec3;

/// Each axis is cut into this many equal bins, and the planes between them are the candidates.
pub(super) const BINS: usize = 8;

/// The plane with the lowest score, if any has sampled triangles on both children.
pub(super) fn best_plane(set: &TriangleSet, params: &BuildParams) -> Option<SplitPlane> {
    let (mut best, mut best_score) = (None, f32::INFINITY);
    for axis in 0..3 {
        let bins = Bins::along(axis, set, params);
        for first_high_bin in 1..BINS {
            let plane = SplitPlane { axis, key: first_high_bin as f32 * bins.width + bins.lowest };
            let score = score(plane, &bins.children(first_high_bin, set, params), set, params);
            if score < best_score {
                (best, best_score) = (Some(plane), score);
            }
        }
    }
    best
}

/// The weighted sum of a plane's costs, each of which runs from 0 to 1.
fn score(plane: SplitPlane, children: &Children, set: &TriangleSet, params: &BuildParams) -> f32 {
    let Children { low, high, straddling } = children;
    if low.count == 0 || high.count == 0 {
        return f32::INFINITY;
    }
    let (weights, size, axis) = (&params.weights, set.bounds.size(), plane.axis);
    let count = (low.count + high.count) as f32;
    let low_share = low.count as f32 / count;
    let high_share = 1.0 - low_share;

    // A box is seen about as often as its surface is large, and then costs its triangles.
    let area = half_area(low.bounds.size()) * low_share + half_area(high.bounds.size()) * high_share;
    let off_center = ((plane.key - 2.0 * set.bounds.min[axis]) / size[axis] - 1.0).abs();
    let imbalance = (low_share - high_share).abs();
    let leaves = set.boxes.len() as f32 / params.leaf_size as f32;
    let extra_leaves = ((low_share * leaves).ceil() + (high_share * leaves).ceil()) / leaves.ceil() - 1.0;
    let shortness = 1.0 - size[axis] / size.max_element();

    off_center * weights.volume
        + imbalance * weights.balance
        + *straddling as f32 * (weights.straddle / count)
        + area * (weights.area / half_area(size).max(f32::MIN_POSITIVE))
        + extra_leaves * weights.fill
        + shortness * weights.axis
}

/// How a plane divides the sampled triangles.
struct Children {
    low: Child,
    high: Child,
    /// How many stick out of whichever child they join, even after it has grown.
    straddling: usize,
}

struct Child {
    bounds: Aabb,
    count: usize,
}

/// The bins of one axis.
struct Bins {
    axis: usize,
    lowest: f32,
    width: f32,
}

impl Bins {
    /// Bins span the triangles' middles, so that one huge triangle cannot crowd the rest into one.
    fn along(axis: usize, set: &TriangleSet, params: &BuildParams) -> Self {
        let keys = samples(set, params).map(|triangle| triangle.key(axis));
        let (lowest, highest) = (keys.clone().fold(f32::INFINITY, f32::min), keys.fold(f32::NEG_INFINITY, f32::max));
        Self { axis, lowest, width: ((highest - lowest) / BINS as f32).max(f32::MIN_POSITIVE) }
    }

    fn children(&self, first_high_bin: usize, set: &TriangleSet, params: &BuildParams) -> Children {
        let (axis, growth) = (self.axis, params.growth);
        let is_low = |key: f32| (((key - self.lowest) * (1.0 / self.width)) as usize) < first_high_bin;
        let empty = || Child { bounds: Aabb::EMPTY, count: 0 };
        let mut children = Children { low: empty(), high: empty(), straddling: 0 };
        for triangle in samples(set, params) {
            let bounds = triangle.bounds();
            let side = if is_low(triangle.key(axis)) { &mut children.low } else { &mut children.high };
            side.bounds = side.bounds.union(&bounds);
            side.count += 1;

            // A child grows past the plane by `growth` of its length. These are the highest plane at which
            // the grown high child holds the triangle, and the lowest at which the grown low child does.
            let fits_high = (set.bounds.max[axis] * growth + bounds.min[axis]) * (2.0 / (1.0 + growth));
            let fits_low = (set.bounds.min[axis] * growth + bounds.max[axis]) * (2.0 / (1.0 + growth));
            children.straddling += usize::from(is_low(fits_high) && !is_low(fits_low));
        }
        children
    }
}

/// An even sample of a node's triangles. The stride is odd, so that it does not fall in step with quads.
#[inline(always)]
pub(super) fn samples<'a>(set: &'a TriangleSet, params: &BuildParams) -> impl Iterator<Item = &'a TriangleBox> + Clone {
    set.boxes.iter().step_by(set.boxes.len().div_ceil(params.samples.max(2)) | 1)
}

#[inline(always)]
pub(super) fn half_area(size: Vec3) -> f32 {
    size.x * size.y + size.y * size.z + size.z * size.x
}
