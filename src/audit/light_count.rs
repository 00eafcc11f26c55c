//! Counting the lights at the busiest point that a view sees. A small depth buffer gives the visible points, and a
//! search by branch and bound finds the one that is in range of the most lights.

use crate::camera::View;
use crate::frame::{RowSpan, SampleGrid};
use crate::geometry::{Aabb, Triangle};
use crate::lights::LightVolume;
use crate::tree::PlacedMesh;
use crate::visibility::{Draw, Surface};
use crate::world::{LevelCuller, Shown};
use glam::{UVec2, Vec3, Vec3A};
use std::ops::Range;

/// Samples along the picture's longer side: one in 4 × 4 pixels of 1280x720.
const MAX_SAMPLES: f32 = 320.0;
/// Points are listed in square tiles of this many samples a side, so that neighbours in the list are close together.
const TILE: u32 = 16;
/// A placement whose diagonal spans fewer samples than this is left out, since it has far more triangles than points.
const SMALLEST_PLACEMENT: f32 = 4.0;
/// Into how many groups the search splits its points at each step.
const BRANCHES: usize = 16;

/// The depth buffer, and the points that were read from it.
#[derive(Default)]
pub(super) struct VisiblePoints {
    depths: Vec<f32>,
    points: Vec<Vec3A>,
}

impl VisiblePoints {
    /// The points that the view sees, relative to the eye. Cut-out and blended surfaces count, but hide nothing.
    pub fn find(&mut self, shown: Shown, culler: &LevelCuller, view: &View, one_sided: bool) -> &[Vec3A] {
        let (Self { depths, points }, screen) = (self, SampleGrid::new(view, MAX_SAMPLES, one_sided));
        let (size, to_relative) = (screen.size, screen.from_relative.inverse());
        let index = |at: UVec2| (at.y * size.x + at.x) as usize;
        let point = |at: UVec2, depth: f32| to_relative * Vec3A::new(at.x as f32, at.y as f32, 1.0) / depth;
        let least_size = SMALLEST_PLACEMENT * view.size().y as f32 / size.y as f32 / view.focal_length();
        let is_large =
            |bounds: &Aabb| bounds.size().length_squared() >= least_size.powi(2) * bounds.distance_squared(view.eye());
        let draws = |is_solid: bool| {
            culler.drawn(shown.trees).filter(move |(placed, draw)| {
                (shown.surfaces[draw.material as usize] == Surface::Solid) == is_solid
                    && placed.index.is_none_or(|index| is_large(shown.trees.bounds(index)))
            })
        };

        depths.clear();
        depths.resize(size.element_product() as usize, 0.0);
        scan_draws(&screen, draws(true), |span| {
            let row = &mut depths[index(UVec2::new(span.columns.start, span.y))..][..span.columns.len()];
            for (x, held) in (span.columns.start as i32..span.columns.end as i32).zip(row) {
                let depth = span.depth(x);
                *held = if depth > *held { depth } else { *held };
            }
        });
        points.clear();
        for corner in cells(0..size.x.div_ceil(TILE), 0..size.y.div_ceil(TILE)).map(|tile| tile * TILE) {
            let end = (corner + TILE).min(size);
            for y in corner.y..end.y {
                let row = (corner.x..end.x).zip(&depths[index(corner.with_y(y))..]);
                for (x, &depth) in row.filter(|&(_, &depth)| depth > 0.0) {
                    points.push(point(UVec2::new(x, y), depth));
                }
            }
        }
        // Many layers of foliage must not take all the memory.
        let most_points = 16 * depths.len();
        scan_draws(&screen, draws(false), |span| {
            for x in span.columns.clone() {
                let (at, depth) = (UVec2::new(x, span.y), span.depth(x as i32));
                if depth > depths[index(at)] && points.len() < most_points {
                    points.push(point(at, depth));
                }
            }
        });
        points
    }
}

fn scan_draws<'a>(
    screen: &SampleGrid,
    draws: impl Iterator<Item = (PlacedMesh<'a>, Draw)>,
    mut plot: impl FnMut(RowSpan),
) {
    for (placed, draw) in draws {
        for &indices in placed.mesh.forest.triangles_in(&draw.triangles) {
            let Triangle([a, b, c]) = placed.triangle(indices);
            screen.scan([screen.project(a), screen.project(b), screen.project(c)], &mut plot);
        }
    }
}

fn cells(across: Range<u32>, down: Range<u32>) -> impl Iterator<Item = UVec2> {
    down.flat_map(move |y| across.clone().map(move |x| UVec2::new(x, y)))
}

/// The point that the most lights contain. It is fastest if neighbours in the list lie close together.
pub(super) fn busiest_point(points: &[Vec3A], lights: &[LightVolume]) -> Option<Vec3> {
    let mut busiest = BusiestPoint::default();
    search(points, lights, &mut busiest);
    busiest.point
}

#[derive(Default)]
struct BusiestPoint {
    point: Option<Vec3>,
    lights: usize,
}

/// A group of points is skipped if too few lights touch its box to beat `busiest`.
fn search(points: &[Vec3A], lights: &[LightVolume], busiest: &mut BusiestPoint) {
    if points.len() <= BRANCHES {
        for point in points.iter().map(|&point| Vec3::from(point)) {
            let lights = lights.iter().filter(|light| light.contains(point)).count();
            if lights > busiest.lights {
                *busiest = BusiestPoint { point: Some(point), lights };
            }
        }
        return;
    }
    let (min, max) = points
        .iter()
        .fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), &point| (min.min(point), max.max(point)));
    let bounds = Aabb { min: min.into(), max: max.into() };
    let near: Vec<LightVolume> = lights.iter().copied().filter(|light| light.may_touch(&bounds)).collect();
    for branch in points.chunks(points.len().div_ceil(BRANCHES).max(BRANCHES)) {
        if near.len() > busiest.lights {
            search(branch, &near, busiest);
        }
    }
}
