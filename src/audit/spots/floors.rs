//! The floors at a grid's points, on every storey, found by scan-converting the level's flat triangles.

use super::grid::Grid;
use super::stroll::Terrain;
use crate::geometry::{Aabb, Triangle};
use crate::tree::Batch;
use crate::visibility::{Scene, Surface};
use glam::{IVec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

/// The cosine of the steepest slope that counts as a floor.
const LEAST_FLATNESS: f32 = 0.7;
/// A sliver that ends at a stray vertex may be any number of rows long.
const MOST_ROWS: usize = 1 << 16;

/// A point of the grid on a floor. There may be no room to stand on it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Foothold {
    pub cell: IVec2,
    pub eye: Vec3,
    /// If not, this is the back of a ceiling, or a floor that is wound the wrong way.
    pub faces_up: bool,
}

/// Of the flat triangles within `region`, seen from above. It bounds the work of [`footholds`].
pub(super) fn flat_area(scene: &Scene, region: &Aabb) -> f64 {
    let most = region.size().xz().as_dvec2().element_product();
    let area = |batch| flat_triangles(scene, batch, region).map(|triangle| triangle.area().min(most)).sum();
    // Added up in order, so that the figure does not depend on the threads.
    scene.forest.batches().par_iter().map(area).collect::<Vec<f64>>().iter().sum()
}

/// By row, column and height.
pub(super) fn footholds(terrain: &Terrain, grid: &Grid, region: &Aabb) -> Vec<Foothold> {
    let Terrain { scene, eye_height } = terrain;
    let in_batch = |batch| {
        let mut found = Vec::new();
        flat_triangles(scene, batch, region)
            .for_each(|triangle| scan(&triangle, grid, region, *eye_height, &mut found));
        found
    };
    let mut found = scene.forest.batches().par_iter().map(in_batch).collect::<Vec<_>>().concat();
    found.sort_by(|a, b| (a.cell.y, a.cell.x).cmp(&(b.cell.y, b.cell.x)).then(a.eye.y.total_cmp(&b.eye.y)));
    // Of a carpet, its floor and the ceiling below, one stands on the uppermost.
    found.dedup_by(|upper, lower| {
        let is_same = upper.cell == lower.cell && upper.eye.y - lower.eye.y < 0.5 * eye_height;
        if is_same {
            *lower = Foothold { faces_up: upper.faces_up || lower.faces_up, ..*upper };
        }
        is_same
    });
    found
}

fn flat_triangles(scene: &Scene, batch: &Batch, region: &Aabb) -> impl Iterator<Item = Triangle> {
    let is_shown = scene.surface(batch.material) != Surface::Hidden;
    let indices = if is_shown { scene.forest.triangles_in(&batch.triangles) } else { &[] };
    indices.iter().map(|&indices| Triangle::indexed(scene.positions, indices)).filter(|triangle| {
        triangle.bounds().overlaps(region) && triangle.scaled_normal().normalize_or_zero().y.abs() > LEAST_FLATNESS
    })
}

fn scan(triangle: &Triangle, grid: &Grid, region: &Aabb, eye_height: f32, found: &mut Vec<Foothold>) {
    let cell_of = |point: Vec3| grid.cell(point.max(region.min).min(region.max).xz());
    let (bounds, faces_up) = (triangle.bounds(), triangle.scaled_normal().y > 0.0);
    for row in (cell_of(bounds.min).y..=cell_of(bounds.max).y).take(MOST_ROWS) {
        let Some([a, b]) = triangle.section(2, grid.point(IVec2::new(0, row)).y) else { continue };
        let [left, right] = if a.x < b.x { [a, b] } else { [b, a] };
        // Neighbours overlap by a hair, so that no point slips through their common edge.
        let hair = 1e-6 * left.x.abs().max(right.x.abs());
        for cell in (cell_of(left).x..=cell_of(right).x).map(|column| IVec2::new(column, row)) {
            let point = grid.point(cell);
            if (left.x - hair..=right.x + hair).contains(&point.x) {
                let along = ((point.x - left.x) / (right.x - left.x).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
                let floor = left.y + (right.y - left.y) * along;
                found.push(Foothold { cell, eye: Vec3::new(point.x, floor + eye_height, point.y), faces_up });
            }
        }
    }
}
