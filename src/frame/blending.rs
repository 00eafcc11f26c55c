//! Blended triangles become draws, back to front and not too many.
//!
//! The nearest placements are sorted triangle by triangle, together with the merged mesh. Any further ones are sorted
//! whole, and drawn first.

use super::culling::{Culled, CulledMesh};
use super::input::FrameInput;
use super::plan::{FrameIndices, Instance, MeshKind, Meshes, TriangleRun};
use super::settings::Switch;
use crate::camera::View;
use crate::geometry::Triangle;
use crate::visibility::{BlendOrder, Scene, Surface};
use glam::{UVec2, Vec2};
use std::collections::{HashMap, HashSet};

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
    /// Triangles of one source can share a draw. It is a material group, for those of the merged mesh. The placements
    /// that are sorted by triangle are numbered after the groups.
    source: u32,
    triangle: u32,
}

/// One placement of one of the frame's blended runs.
#[derive(Clone, Copy)]
struct BlendedInstance<'a> {
    run: &'a TriangleRun,
    /// The run's place among them.
    number: usize,
    instance: Instance,
}

#[derive(Default)]
pub(super) struct Blender {
    merged: BlendOrder,
    /// Of the instanced meshes that have been needed, to tell which triangles lie back to back.
    instanced: HashMap<u32, BlendOrder>,
    triangles: Vec<BlendedTriangle>,
}

impl Blender {
    pub fn new(merged: &Scene) -> Self {
        Self { merged: BlendOrder::new(merged), ..Self::default() }
    }

    /// Adds the blended runs of a frame to `runs`.
    pub fn back_to_front(
        &mut self,
        input: &FrameInput,
        culled: &Culled,
        view: &View,
        indices: &mut FrameIndices,
        runs: &mut Vec<TriangleRun>,
    ) {
        let (meshes, exact, groups) = (Meshes::of(input), &culled.exact, input.world.groups.len() as u32);
        let (mut far, near) = blended_instances(culled, view);
        // What is simplified is mostly behind what is not.
        runs.extend(culled.copies.map(|copies| simplified_runs(&copies.simplified, view)).unwrap_or_default());
        runs.extend(whole_instances(&mut far, indices));

        let triangles = &mut self.triangles;
        triangles.clear();
        self.merged.sort(exact.culler.list(), view.eye());
        for draw in self.merged.draws() {
            if self.merged.is_by_triangle() {
                triangles
                    .extend(draw.triangles.clone().map(|triangle| BlendedTriangle { source: draw.material, triangle }));
            } else {
                runs.push(exact.run(draw));
            }
        }
        for (source, BlendedInstance { run, instance, .. }) in (groups..).zip(&near) {
            let placed = culled.trees.placed(Some(instance.placement));
            let order = self
                .instanced
                .entry(run.mesh.index)
                .or_insert_with(|| BlendOrder::new(&placed.mesh.scene(&input.world.surfaces)));
            let eye = placed.placement.transform().inverse().transform_point3(view.eye());
            let shows = |&triangle: &u32| run.mesh.kind == MeshKind::Simplified || !order.is_turned_away(triangle, eye);
            triangles.extend(run.triangles.clone().filter(shows).map(|triangle| BlendedTriangle { source, triangle }));
        }

        let placed_source = |source: u32| source.checked_sub(groups).map(|index| &near[index as usize]);
        let corners = |&BlendedTriangle { source, triangle }: &BlendedTriangle| {
            let Some(BlendedInstance { run, instance, .. }) = placed_source(source) else {
                return Triangle::indexed(exact.scene.positions, exact.scene.forest.triangles()[triangle as usize]);
            };
            let mesh = meshes.get(run.mesh);
            let own = Triangle::indexed(&mesh.positions, mesh.forest.triangles()[triangle as usize]);
            culled.trees.placements()[instance.placement as usize].place(own)
        };
        if !near.is_empty() {
            triangles.sort_by_cached_key(|blended| !corners(blended).center().distance_squared(view.eye()).to_bits());
        }
        let joins_draws = input.settings.blend_batching == Switch::On
            && (triangles.len() <= BlendOrder::MOST_SORTED_TRIANGLES || !near.is_empty());
        if joins_draws && by_source(triangles).count() > FEW_DRAWS {
            let batched = batch_where_apart(triangles, corners, view);
            if by_source(&batched).count() <= MAX_BLENDED_DRAWS {
                *triangles = batched;
            } else {
                batch_in_slabs(triangles, |blended| blended.source as usize);
            }
        }
        for alike in by_source(triangles) {
            let placed =
                placed_source(alike[0].source).and_then(|placed| indices.add_instances(placed.run, [placed.instance]));
            let run = placed.unwrap_or_else(|| TriangleRun::merged(alike[0].source, MeshKind::Exact, 0..0));
            runs.push(indices.add_triangles(&run, alike.iter().map(|blended| blended.triangle)));
        }
    }
}

/// From back to front: those that are sorted whole, and the nearest, which are few enough to be sorted by triangle.
fn blended_instances<'a>(culled: &Culled<'a>, view: &View) -> (Vec<BlendedInstance<'a>>, Vec<BlendedInstance<'a>>) {
    let is_blended = |run: &&TriangleRun| culled.exact.scene.surface(run.group) == Surface::Blended;
    let runs = culled.placed.runs.iter().filter(is_blended).enumerate();
    let mut all = Vec::from_iter(runs.flat_map(|(number, run)| {
        culled.placed.instances_of(run).iter().map(move |&instance| BlendedInstance { run, number, instance })
    }));
    all.sort_by_cached_key(|blended| {
        !culled.trees.bounds(blended.instance.placement).center().distance_squared(view.eye()).to_bits()
    });
    let mut triangles = 0;
    let fits = |blended: &&BlendedInstance| {
        let fits = triangles < BlendOrder::MOST_SORTED_TRIANGLES;
        triangles += blended.run.triangles.len();
        fits
    };
    let near = all.split_off(all.len() - all.iter().rev().take(MAX_BLENDED_DRAWS / 2).take_while(fits).count());
    (all, near)
}

/// Neighbours in the order that are of one run share a draw.
fn whole_instances(instances: &mut [BlendedInstance], indices: &mut FrameIndices) -> Vec<TriangleRun> {
    let is_alike = |a: &BlendedInstance, b: &BlendedInstance| a.number == b.number;
    if instances.chunk_by(is_alike).count() > MAX_BLENDED_DRAWS {
        batch_in_slabs(instances, |blended| blended.number);
    }
    let run =
        |alike: &[BlendedInstance]| indices.add_instances(alike[0].run, alike.iter().map(|blended| blended.instance));
    instances.chunk_by(is_alike).filter_map(run).collect()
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

fn by_source(triangles: &[BlendedTriangle]) -> impl Iterator<Item = &[BlendedTriangle]> {
    triangles.chunk_by(|a, b| a.source == b.source)
}

/// Order matters only where triangles overlap on the screen. So each joins the earliest draw of its
/// source that comes no sooner than all that it may cover, and the picture stays the same.
fn batch_where_apart(
    triangles: &[BlendedTriangle],
    corners: impl Fn(&BlendedTriangle) -> Triangle,
    view: &View,
) -> Vec<BlendedTriangle> {
    let mut draws: Vec<Vec<BlendedTriangle>> = Vec::new();
    let mut draws_of_source: HashMap<u32, Vec<usize>> = HashMap::new();
    let mut last_in_cell = vec![0; (GRID * GRID) as usize];
    let mut last_everywhere = 0;
    for &blended in triangles {
        let cells = cells_under(corners(&blended), view);
        let covered = cells.clone().and_then(|cells| cells.map(|cell| last_in_cell[cell]).max());
        let earliest = covered.unwrap_or(draws.len().saturating_sub(1)).max(last_everywhere);
        let own = draws_of_source.entry(blended.source).or_default();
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
/// each by what can share a draw, which can change the picture a little.
fn batch_in_slabs<T>(items: &mut [T], source: impl Fn(&T) -> usize) {
    let sources = items.iter().map(&source).collect::<HashSet<_>>().len();
    let slab = items.len().div_ceil((MAX_BLENDED_DRAWS / sources).max(1));
    items.chunks_mut(slab).for_each(|slab| slab.sort_by_key(&source));
}
