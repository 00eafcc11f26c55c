//! The points that a view sees, from a small depth buffer.
//!
//! Triangles are scan-converted with no clipping, after Olano and Greer, "Triangle Scan Conversion using 2D
//! Homogeneous Coordinates" (1997). A point is (x·w, y·w, w), with x and y in samples; depth is 1/w.

use crate::camera::View;
use crate::visibility::{DrawList, Scene, Surface};
use glam::{Mat3, Mat3A, UVec2, Vec2, Vec3, Vec3A};
use std::ops::Range;

/// Samples along the picture's longer side: one in 4 × 4 pixels of 1280x720.
const MOST_SAMPLES: f32 = 320.0;
/// Points are listed by squares of this side, so that neighbours in the list are neighbours in the level.
const TILE: u32 = 16;

#[derive(Default)]
pub(super) struct DepthBuffer {
    depths: Vec<f32>,
    points: Vec<Vec3A>,
}

struct Screen {
    eye: Vec3A,
    from_relative: Mat3A,
    size: UVec2,
    near: f32,
    one_sided: bool,
}

/// The samples of a row that a triangle covers.
struct Span {
    y: u32,
    columns: Range<u32>,
    depth_at_zero: f32,
    slope: f32,
    nearest: f32,
}

impl Span {
    /// Zero before the near plane.
    #[inline]
    fn depth(&self, x: i32) -> f32 {
        let depth = self.slope * x as f32 + self.depth_at_zero;
        if depth <= self.nearest { depth } else { 0.0 }
    }
}

impl DepthBuffer {
    /// Relative to the eye. A cut-out or blended surface shows, and so does what is behind it.
    pub fn visible_points(&mut self, scene: &Scene, list: &DrawList, view: &View, one_sided: bool) -> &[Vec3A] {
        let (Self { depths, points }, screen) = (self, Screen::new(view, one_sided));
        let (size, to_relative) = (screen.size, screen.from_relative.inverse());
        let index = |at: UVec2| (at.y * size.x + at.x) as usize;
        let point = |at: UVec2, depth: f32| to_relative * Vec3A::new(at.x as f32, at.y as f32, 1.0) / depth;
        let triangles = |is_solid: bool| {
            let draws =
                list.draws().iter().filter(move |draw| (scene.surface(draw.material) == Surface::Solid) == is_solid);
            let indices = draws.flat_map(|draw| scene.forest.triangles_in(&draw.triangles));
            indices.map(|indices| indices.map(|index| screen.project(scene.positions[index as usize])))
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
        // A deep stack of leaves must not take all the memory.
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

impl Screen {
    fn new(view: &View, one_sided: bool) -> Self {
        let pixels = view.size().as_vec2();
        let size = (pixels * (MOST_SAMPLES / pixels.max_element()).min(1.0)).ceil();
        // Samples lie at whole numbers, in the middle of their squares.
        let samples_from_clip = Mat3::from_scale_angle_translation(size / 2.0, 0.0, size / 2.0 - 0.5);
        let [x, y, w] = [0, 1, 3].map(|row| view.clip_from_relative().row(row).truncate());
        let from_relative = (samples_from_clip * Mat3::from_cols(x, y, w).transpose()).into();
        Self { eye: view.eye().into(), from_relative, size: size.as_uvec2(), near: view.near(), one_sided }
    }

    fn project(&self, position: Vec3) -> Vec3A {
        self.from_relative * (Vec3A::from(position) - self.eye)
    }

    #[inline]
    fn scan(&self, [a, b, c]: [Vec3A; 3], mut plot: impl FnMut(Span)) {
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
        // A neighbour gets just the opposite of each edge, so no sample falls between them.
        let edges = (Mat3A::from_cols(a.cross(b), b.cross(c), c.cross(a)) * volume.signum()).transpose();
        // A horizontal edge acts as a left one that is infinitely far to the right in the rows that it excludes.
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
                plot(Span { y, columns: span.x..span.y, depth_at_zero, slope: plane.x, nearest });
            }
        }
    }
}

/// Rounds up, and to zero from below. Without SSE4.1, `ceil` is a call.
fn ceiling(value: Vec2) -> UVec2 {
    let whole = value.min(Vec2::splat(2.0 * MOST_SAMPLES)).as_uvec2();
    whole + UVec2::from(whole.as_vec2().cmplt(value))
}
