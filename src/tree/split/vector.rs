//! The score of `scalar.rs` with vector instructions: the samples are binned once, and all the candidates
//! of an axis are scored together. The arithmetic is in the same order, so the two choose the same plane.

use super::scalar::{BINS, half_area, samples};
use crate::tree::BuildParams;
use crate::tree::partition::{SplitPlane, TriangleSet};
use crate::tree::triangle_box::{SimdLevel, TriangleBox};
use fearless_simd::{dispatch, f32x4, f32x8, i32x4, prelude::*};

/// What the sampled triangles look like along one axis.
struct AxisBins<S: Simd> {
    boxes: [f32x8<S>; BINS],
    counts: [i32; BINS],
    /// The change in the number of straddling triangles from the previous candidate.
    straddle_steps: [i32; BINS],
}

/// The plane with the lowest score, if any has sampled triangles on both sides.
pub(super) fn best_plane(simd: SimdLevel, set: &TriangleSet, params: &BuildParams) -> Option<SplitPlane> {
    dispatch!(simd, simd => choose(simd, set, params))
}

#[inline(always)]
fn choose<S: Simd>(simd: S, set: &TriangleSet, params: &BuildParams) -> Option<SplitPlane> {
    let samples = samples(set, params);
    let (mut lowest, mut highest) = (f32x4::splat(simd, f32::INFINITY), f32x4::splat(simd, f32::NEG_INFINITY));
    for triangle_box in samples.clone() {
        let (min, negated_max) = f32x8::load_array_ref(simd, &triangle_box.0).split();
        lowest = lowest.min(min - negated_max);
        highest = highest.max(min - negated_max);
    }
    let width = ((highest - lowest) / BINS as f32).max(f32::MIN_POSITIVE);
    let bins = fill_bins(simd, samples, set, params.growth, lowest, width);

    let mut best = None;
    let mut best_score = f32::INFINITY;
    let above_bin = f32x8::load_array(simd, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    for (axis, bins) in bins.iter().enumerate() {
        let keys = above_bin * width[axis] + lowest[axis];
        let scores = score(simd, bins, keys, axis, set, params);
        for candidate in 0..BINS - 1 {
            if scores[candidate] < best_score {
                best_score = scores[candidate];
                best = Some(SplitPlane { axis, key: keys[candidate] });
            }
        }
    }
    best
}

/// Bins the samples along all three axes at once, an axis to a lane.
#[inline(always)]
fn fill_bins<'a, S: Simd>(
    simd: S,
    samples: impl Iterator<Item = &'a TriangleBox>,
    set: &TriangleSet,
    growth: f32,
    lowest: f32x4<S>,
    width: f32x4<S>,
) -> [AxisBins<S>; 3] {
    let boxes = [f32x8::splat(simd, f32::INFINITY); BINS];
    let mut bins: [_; 3] = std::array::from_fn(|_| AxisBins { boxes, counts: [0; BINS], straddle_steps: [0; BINS] });
    let per_key = f32x4::splat(simd, 1.0) / width;
    let node_min = f32x4::load_array(simd, set.bounds.min.extend(0.0).to_array());
    let node_max = f32x4::load_array(simd, set.bounds.max.extend(0.0).to_array());
    let shrink = 2.0 / (1.0 + growth);
    for triangle_box in samples {
        let bounds = f32x8::load_array_ref(simd, &triangle_box.0);
        let (min, negated_max) = bounds.split();
        let middle = bin_of((min - negated_max - lowest) * per_key);
        // Planes between these two leave the triangle sticking out of whichever grown child it joins.
        let from = bin_of(((node_max * growth + min) * shrink - lowest) * per_key);
        let to = bin_of(((node_min * growth - negated_max) * shrink - lowest) * per_key);
        for (axis, bins) in bins.iter_mut().enumerate() {
            let bin = middle[axis] as usize % BINS;
            bins.boxes[bin] = bins.boxes[bin].min(bounds);
            bins.counts[bin] += 1;
            if from[axis] < to[axis] {
                bins.straddle_steps[from[axis] as usize % BINS] += 1;
                bins.straddle_steps[to[axis] as usize % BINS] -= 1;
            }
        }
    }
    bins
}

#[inline(always)]
fn bin_of<S: Simd>(position: f32x4<S>) -> [i32; 4] {
    position.max(0.0).min(BINS as f32 - 1.0).to_int::<i32x4<S>>().to_array()
}

/// The score of each candidate on one axis, a candidate to a lane. The last lane is no candidate.
#[inline(always)]
fn score<S: Simd>(
    simd: S,
    bins: &AxisBins<S>,
    keys: f32x8<S>,
    axis: usize,
    set: &TriangleSet,
    params: &BuildParams,
) -> f32x8<S> {
    let (mut low_area, mut high_area) = ([0.0; BINS], [0.0; BINS]);
    let (mut low_count, mut straddling) = ([0.0; BINS], [0.0; BINS]);
    let (mut low_box, mut high_box) = (bins.boxes[0], bins.boxes[BINS - 1]);
    let (mut count, mut straddles) = (0, 0);
    for bin in 0..BINS {
        low_box = low_box.min(bins.boxes[bin]);
        low_area[bin] = half_area(TriangleBox(low_box.to_array()).bounds().size());
        if bin < BINS - 1 {
            high_box = high_box.min(bins.boxes[BINS - 1 - bin]);
            high_area[BINS - 2 - bin] = half_area(TriangleBox(high_box.to_array()).bounds().size());
        }
        count += bins.counts[bin];
        straddles += bins.straddle_steps[bin];
        (low_count[bin], straddling[bin]) = (count as f32, straddles as f32);
    }

    let weights = &params.weights;
    let size = set.bounds.size();
    let one = f32x8::splat(simd, 1.0);
    let low_share = f32x8::load_array(simd, low_count) / count as f32;
    let high_share = one - low_share;
    let area = f32x8::load_array(simd, low_area) * low_share + f32x8::load_array(simd, high_area) * high_share;
    let leaves = set.boxes.len() as f32 / params.leaf_size as f32;
    let leaves_needed = (low_share * leaves).ceil() + (high_share * leaves).ceil();

    let score = ((keys - 2.0 * set.bounds.min[axis]) / size[axis] - 1.0).abs() * weights.volume
        + (low_share - high_share).abs() * weights.balance
        + f32x8::load_array(simd, straddling) * (weights.straddle / count as f32)
        + area * (weights.area / half_area(size).max(f32::MIN_POSITIVE))
        + (leaves_needed / leaves.ceil() - 1.0) * weights.fill
        + (1.0 - size[axis] / size.max_element()) * weights.axis;
    (low_share * high_share).simd_gt(0.0).select(score, f32x8::splat(simd, f32::INFINITY))
}
