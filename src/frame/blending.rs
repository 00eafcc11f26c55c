//! Blended triangles become draws, back to front and not too many.

use super::culling::Layer;
use super::{Source, TriangleRun, draws};
use crate::camera::View;
use crate::geometry::Triangle;
use crate::visibility::{BlendOrder, Scene, Surface};
use glam::{UVec2, Vec2};
use std::collections::HashMap;

/// Up to this many draws are taken as the sort gives them.
const FEW_DRAWS: usize = 128;
/// Sorted triangles never take more draws than this, unless they have more materials.
pub const MOST_BLENDED_DRAWS: usize = 2048;
/// Overlap is judged on a grid of this many cells a side.
const GRID: u32 = 128;
/// A triangle over more cells than this is taken to overlap everything.
const MOST_CELLS: u32 = 256;

#[derive(Clone, Copy)]
struct Blended {
    group: u32,
    triangle: u32,
}

/// The exact layer's runs. Single triangles are listed in `sorted`, so that a group's neighbours share a run.
pub(super) fn exact_runs(
    layer: &Layer,
    order: &BlendOrder,
    view: &View,
    batches: bool,
    sorted: &mut Vec<u32>,
) -> Vec<TriangleRun> {
    if !order.is_by_triangle() {
        return order.draws().iter().map(|draw| layer.run(draw)).collect();
    }
    let triangles = order
        .draws()
        .iter()
        .flat_map(|draw| draw.triangles.clone().map(|triangle| Blended { group: draw.material, triangle }));
    let mut triangles: Vec<Blended> = triangles.collect();
    if batches && triangles.len() <= BlendOrder::MOST_SORTED_TRIANGLES && runs_of(&triangles).count() > FEW_DRAWS {
        let batched = batch_where_apart(&triangles, &layer.scene, view);
        triangles = if runs_of(&batched).count() <= MOST_BLENDED_DRAWS { batched } else { batch_in_slabs(triangles) };
    }
    let run = |triangles: &[Blended]| {
        let (start, group) = (sorted.len() as u32, triangles[0].group);
        sorted.extend(triangles.iter().map(|blended| blended.triangle));
        TriangleRun { group, source: Source::ListedExact, triangles: start..sorted.len() as u32, tag: group }
    };
    runs_of(&triangles).map(run).collect()
}

/// The simplified layer's runs, sorted by leaf.
pub(super) fn simplified_runs(layer: &Layer, view: &View) -> Vec<TriangleRun> {
    let leaves = draws::leaves(layer);
    let is_blended = |run: &TriangleRun| {
        layer.scene.surface(layer.scene.forest.batches()[run.tag as usize].material) == Surface::Blended
    };
    let mut runs: Vec<TriangleRun> = leaves.filter(is_blended).collect();
    runs.sort_by_cached_key(|run| {
        !layer.scene.forest.leaf_bounds(run.tag).center().distance_squared(view.eye()).to_bits()
    });
    runs
}

fn runs_of(triangles: &[Blended]) -> impl Iterator<Item = &[Blended]> {
    triangles.chunk_by(|a, b| a.group == b.group)
}

/// Order matters only where triangles overlap on the screen. So each joins the earliest draw of its
/// group that comes no sooner than all that it may cover, and the picture stays the same.
fn batch_where_apart(triangles: &[Blended], scene: &Scene, view: &View) -> Vec<Blended> {
    let mut draws: Vec<Vec<Blended>> = Vec::new();
    let mut draws_of_group: HashMap<u32, Vec<usize>> = HashMap::new();
    let mut last_in_cell = vec![0; (GRID * GRID) as usize];
    let mut last_everywhere = 0;
    for &blended in triangles {
        let corners = Triangle::indexed(scene.positions, scene.forest.triangles()[blended.triangle as usize]);
        let cells = cells_under(corners, view);
        let covered = cells.clone().and_then(|cells| cells.map(|cell| last_in_cell[cell]).max());
        let earliest = covered.unwrap_or(draws.len().saturating_sub(1)).max(last_everywhere);
        let own = draws_of_group.entry(blended.group).or_default();
        let draw = own.get(own.partition_point(|&draw| draw < earliest)).copied().unwrap_or(draws.len());
        if draw == draws.len() {
            own.push(draw);
            draws.push(Vec::new());
        }
        draws[draw].push(blended);
        match cells {
            Some(cells) => cells.for_each(|cell| last_in_cell[cell] = draw),
            None => last_everywhere = draw,
        }
    }
    draws.concat()
}

/// `None` for a triangle that is large, or reaches behind the camera.
fn cells_under(Triangle(corners): Triangle, view: &View) -> Option<impl Iterator<Item = usize> + Clone + use<>> {
    let clip = corners.map(|corner| view.clip_from_relative() * (corner - view.eye()).extend(1.0));
    let [a, b, c] = clip.map(|corner| Vec2::new(corner.x, corner.y) / corner.w);
    // A tenth of a pixel covers the device's rounding of vertices.
    let margin = 0.2 / view.size().as_vec2();
    let cell = |point: Vec2| ((point + 1.0) / 2.0 * GRID as f32).as_uvec2().min(UVec2::splat(GRID - 1));
    let (first, last) = (cell(a.min(b).min(c) - margin), cell(a.max(b).max(c) + margin));
    let is_small =
        clip.iter().all(|corner| corner.w > 0.0) && (last.saturating_sub(first) + 1).element_product() <= MOST_CELLS;
    is_small.then(|| (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| (y * GRID + x) as usize)))
}

/// The last resort, where thousands of layers cover each other: within a thin slab of depth, by group.
fn batch_in_slabs(mut triangles: Vec<Blended>) -> Vec<Blended> {
    let mut groups: Vec<u32> = triangles.iter().map(|blended| blended.group).collect();
    groups.sort_unstable();
    groups.dedup();
    let slab = triangles.len().div_ceil((MOST_BLENDED_DRAWS / groups.len()).max(1));
    triangles.chunks_mut(slab).for_each(|slab| slab.sort_by_key(|blended| blended.group));
    triangles
}
