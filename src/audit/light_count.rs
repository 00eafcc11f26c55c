//! Counting the lights at the busiest point that a view sees. A small depth buffer gives the visible points, and a
//! search by branch and bound finds the one that is in range of the most lights.
//!
//! Triangles are rasterised with no clipping, after Olano and Greer, "Triangle Scan Conversion using 2D
//! Homogeneous Coordinates" (1997). A point is (x·w, y·w, w), with x and y in samples; depth is 1/w.

use crate::camera::View;
use crate::geometry::Aabb;
use crate::lights::LightVolume;
use crate::visibility::Surface;
use crate::world::{LevelCuller, Shown};
use glam::{Mat3, Mat3A, UVec2, Vec2, Vec3, Vec3A};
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

/// Where the depth buffer's samples lie in a view.
struct SampleGrid {
    eye: Vec3A,
    /// From a position relative to the eye to (x·w, y·w, w).
    from_relative: Mat3A,
    size: UVec2,
    near: f32,
    one_sided: bool,
}

/// The samples of a row that a triangle covers.
struct RowSpan {
    y: u32,
    columns: Range<u32>,
    depth_at_zero: f32,
    slope: f32,
    /// The depth of the near plane.
    nearest: f32,
}

impl RowSpan {
    /// Zero, which means empty, where the triangle is nearer than the near plane.
    #[inline]
    fn depth(&self, x: i32) -> f32 {
        let depth = self.slope * x as f32 + self.depth_at_zero;
        if depth <= self.nearest { depth } else { 0.0 }
    }
}

impl VisiblePoints {
    /// The points that the view sees, relative to the eye. Cut-out and blended surfaces count, but hide nothing.
    pub fn find(&mut self, shown: Shown, culler: &LevelCuller, view: &View, one_sided: bool) -> &[Vec3A] {
        let (Self { depths, points }, screen) = (self, SampleGrid::new(view, one_sided));
        let (size, to_relative) = (screen.size, screen.from_relative.inverse());
        let index = |at: UVec2| (at.y * size.x + at.x) as usize;
        let point = |at: UVec2, depth: f32| to_relative * Vec3A::new(at.x as f32, at.y as f32, 1.0) / depth;
        let least_size = SMALLEST_PLACEMENT * view.size().y as f32 / size.y as f32 / view.focal_length();
        let is_large =
            |bounds: &Aabb| bounds.size().length_squared() >= least_size.powi(2) * bounds.distance_squared(view.eye());
        let triangles = |is_solid: bool| {
            let draws = culler.drawn(shown.trees).filter(move |(placed, draw)| {
                (shown.surfaces[draw.material as usize] == Surface::Solid) == is_solid
                    && placed.index.is_none_or(|index| is_large(shown.trees.bounds(index)))
            });
            let triangles = draws.flat_map(|(placed, draw)| {
                placed.mesh.forest.triangles_in(&draw.triangles).iter().map(move |&indices| placed.triangle(indices))
            });
            triangles.map(|triangle| triangle.0.map(|corner| screen.project(corner)))
        };

        depths.clear();
        depths.resize(size.element_product() as usize, 0.0);
        triangles(true).for_each(|corners| {
            screen.scan(corners, |span| {
                let row =
                    &mut depths[index(UVec2::new(0, span.y))..][span.columns.start as usize..span.columns.end as usize];
                for (x, held) in (span.columns.start as i32..).zip(row) {
                    let depth = span.depth(x);
                    *held = if depth > *held { depth } else { *held };
                }
            })
        });
        points.clear();
        for corner in cells(0..size.x.div_ceil(TILE), 0..size.y.div_ceil(TILE)).map(|tile| tile * TILE) {
            let end = (corner + TILE).min(size);
            let covered = cells(corner.x..end.x, corner.y..end.y).filter(|&at| depths[index(at)] > 0.0);
            covered.for_each(|at| points.push(point(at, depths[index(at)])));
        }
        // Many layers of foliage must not take all the memory.
        let most_points = 16 * depths.len();
        triangles(false).for_each(|corners| {
            screen.scan(corners, |span| {
                for x in span.columns.clone() {
                    let (at, depth) = (UVec2::new(x, span.y), span.depth(x as i32));
                    if depth > depths[index(at)] && points.len() < most_points {
                        points.push(point(at, depth));
                    }
                }
            })
        });
        points
    }
}

fn cells(across: Range<u32>, down: Range<u32>) -> impl Iterator<Item = UVec2> {
    down.flat_map(move |y| across.clone().map(move |x| UVec2::new(x, y)))
}

impl SampleGrid {
    fn new(view: &View, one_sided: bool) -> Self {
        let pixels = view.size().as_vec2();
        let size = (pixels * (MAX_SAMPLES / pixels.max_element()).min(1.0)).ceil();
        // Samples lie at whole numbers, in the middle of their squares.
        let samples_from_clip = Mat3::from_scale_angle_translation(size / 2.0, 0.0, size / 2.0 - 0.5);
        let [x, y, w] = [0, 1, 3].map(|row| view.clip_from_relative().row(row).truncate());
        let from_relative = (samples_from_clip * Mat3::from_cols(x, y, w).transpose()).into();
        Self { eye: view.eye().into(), from_relative, size: size.as_uvec2(), near: view.near(), one_sided }
    }

    fn project(&self, position: Vec3) -> Vec3A {
        self.from_relative * (Vec3A::from(position) - self.eye)
    }

    /// Calls `plot` with each row of samples that a projected triangle covers.
    #[inline]
    fn scan(&self, [a, b, c]: [Vec3A; 3], mut plot: impl FnMut(RowSpan)) {
        let (mut first, mut end) = (UVec2::ZERO, self.size);
        if a.min(b).min(c).z >= self.near {
            let [a, b, c] = [a / a.z, b / b.z, c / c.z];
            first = ceiling(a.min(b).min(c).truncate());
            end = ceiling(a.max(b).max(c).truncate()).min(end);
        }
        let normal = (b - a).cross(c - a);
        let volume = a.dot(normal);
        if first.cmpge(end).any() || a.max(b).max(c).z < self.near || volume == 0.0 || (self.one_sided && volume < 0.0)
        {
            return;
        }
        // Two triangles compute exactly opposite equations for the edge that they share, so no sample falls between them.
        let edges = (Mat3A::from_cols(a.cross(b), b.cross(c), c.cross(a)) * volume.signum()).transpose();
        // A horizontal edge needs no case of its own: it is treated as a left edge, which lies infinitely far to the
        // right in the rows that are outside it.
        let is_right = edges.x_axis.cmplt(Vec3A::ZERO);
        let step = Vec3A::select(edges.x_axis.cmpeq(Vec3A::ZERO), Vec3A::MIN, -edges.x_axis.recip());
        let (plane, nearest, limits) =
            (normal / volume, self.near.recip(), [first, end].map(|at| Vec3A::splat(at.x as f32)));
        for y in first.y..end.y {
            let crossings = ((edges.y_axis * y as f32 + edges.z_axis) * step).max(limits[0]).min(limits[1]);
            let left = Vec3A::select(is_right, limits[0], crossings).max_element();
            let span = ceiling(Vec2::new(left, Vec3A::select(is_right, crossings, limits[1]).min_element()));
            if span.x < span.y {
                let depth_at_zero = plane.y * y as f32 + plane.z;
                plot(RowSpan { y, columns: span.x..span.y, depth_at_zero, slope: plane.x, nearest });
            }
        }
    }
}

/// Rounds up, and clamps negative values to zero. It avoids `ceil`, which is a function call without SSE4.1.
fn ceiling(value: Vec2) -> UVec2 {
    let whole = value.min(Vec2::splat(2.0 * MAX_SAMPLES)).as_uvec2();
    whole + UVec2::from(whole.as_vec2().cmplt(value))
}

/// The most lights that contain one of the points. It is fastest if neighbours in the list lie close together.
pub(super) fn deepest_overlap(points: &[Vec3A], lights: &[LightVolume]) -> usize {
    let mut deepest = 0;
    search(points, lights, &mut deepest);
    deepest
}

/// Raises `deepest`. A group of points is skipped if too few lights touch its box to beat that.
fn search(points: &[Vec3A], lights: &[LightVolume], deepest: &mut usize) {
    if points.len() <= BRANCHES {
        for &point in points {
            let holds = |light: &&LightVolume| light.contains(point.into());
            *deepest = lights.iter().filter(holds).count().max(*deepest);
        }
        return;
    }
    let (min, max) = points
        .iter()
        .fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), &point| (min.min(point), max.max(point)));
    let bounds = Aabb { min: min.into(), max: max.into() };
    let near: Vec<LightVolume> = lights.iter().copied().filter(|light| light.may_touch(&bounds)).collect();
    for branch in points.chunks(points.len().div_ceil(BRANCHES).max(BRANCHES)) {
        if near.len() > *deepest {
            search(branch, &near, deepest);
        }
    }
}
