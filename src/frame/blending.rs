//! Blended triangles become draws, back to front and not too many.

use super::culling::{Culled, CulledMesh};
use super::plan::{IndexSource, MeshKind, TriangleRun};
use crate::camera::View;
use crate::geometry::Triangle;
use crate::visibility::{BlendOrder, Scene, Surface};
use glam::{UVec2, Vec2};
use std::collections::HashMap;

/// Up to this many draws are taken as the sort gives them.
const FEW_DRAWS: usize = 128;
/// Sorted triangles never take more draws than this, unless they have more materials.
pub const MAX_BLENDED_DRAWS: usize = 2048;
/// Overlap is judged on a grid of this many cells a side.
const GRID: u32 = 128;
/// A triangle over more cells than this is taken to overlap everything.
const MAX_CELLS: u32 = 256;

#[derive(Clone, Copy)]
struct BlendedTriangle {
    group: u32,
    triangle: u32,
}

/// The blended runs of a frame. Triangles that are sorted one by one are added to `sorted`, the frame's own indices.
pub(super) fn back_to_front(
    culled: &Culled,
    order: &BlendOrder,
    view: &View,
    batches: bool,
    sorted: &mut Vec<u32>,
) -> Vec<TriangleRun> {
    // What is simplified is mostly behind what is not.
    let mut runs = culled.meshes.get(1).map(|mesh| simplified_runs(mesh, view)).unwrap_or_default();
    let mesh = culled.exact();
    if !order.is_by_triangle() {
        runs.extend(order.draws().iter().map(|draw| mesh.run(draw)));
        return runs;
    }
    let triangles = order
        .draws()
        .iter()
        .flat_map(|draw| draw.triangles.clone().map(|triangle| BlendedTriangle { group: draw.material, triangle }));
    let mut triangles: Vec<BlendedTriangle> = triangles.collect();
    if batches && triangles.len() <= BlendOrder::MOST_SORTED_TRIANGLES && runs_of(&triangles).count() > FEW_DRAWS {
        let batched = batch_where_apart(&triangles, &mesh.scene, view);
        triangles = if runs_of(&batched).count() <= MAX_BLENDED_DRAWS { batched } else { batch_in_slabs(triangles) };
    }
    let run = |triangles: &[BlendedTriangle]| {
        let (start, group) = (sorted.len() as u32, triangles[0].group);
        sorted.extend(triangles.iter().map(|blended| blended.triangle));
        let triangles = start..sorted.len() as u32;
        TriangleRun { group, mesh: MeshKind::Exact, indices: IndexSource::PerFrame, triangles, tag: group }
    };
    runs.extend(runs_of(&triangles).map(run));
    runs
}

/// Simplified triangles are sorted only by their leaves.
fn simplified_runs(mesh: &CulledMesh, view: &View) -> Vec<TriangleRun> {
    let leaves = mesh.leaf_runs();
    let is_blended = |run: &TriangleRun| {
        mesh.scene.surface(mesh.scene.forest.batches()[run.tag as usize].material) == Surface::Blended
    };
    let mut runs: Vec<TriangleRun> = leaves.filter(is_blended).collect();
    runs.sort_by_cached_key(|run| {
        !mesh.scene.forest.leaf_bounds(run.tag).center().distance_squared(view.eye()).to_bits()
    });
    runs
}

fn runs_of(triangles: &[BlendedTriangle]) -> impl Iterator<Item = &[BlendedTriangle]> {
    triangles.chunk_by(|a, b| a.group == b.group)
}

/// Order matters only where triangles overlap on the screen. So each joins the earliest draw of its
/// group that comes no sooner than all that it may cover, and the picture stays the same.
fn batch_where_apart(triangles: &[BlendedTriangle], scene: &Scene, view: &View) -> Vec<BlendedTriangle> {
    let mut draws: Vec<Vec<BlendedTriangle>> = Vec::new();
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
        clip.iter().all(|corner| corner.w > 0.0) && (last.saturating_sub(first) + 1).element_product() <= MAX_CELLS;
    is_small.then(|| (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| (y * GRID + x) as usize)))
}

/// The last resort, where thousands of surfaces cover each other. It cuts the order into thin slabs of depth, and sorts
/// each by material group, which can change the picture a little.
fn batch_in_slabs(mut triangles: Vec<BlendedTriangle>) -> Vec<BlendedTriangle> {
    let mut groups: Vec<u32> = triangles.iter().map(|blended| blended.group).collect();
    groups.sort_unstable();
    groups.dedup();
    let slab = triangles.len().div_ceil((MAX_BLENDED_DRAWS / groups.len()).max(1));
    triangles.chunks_mut(slab).for_each(|slab| slab.sort_by_key(|blended| blended.group));
    triangles
}
