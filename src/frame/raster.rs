//! A plain rasteriser for a coarse grid of samples over a view.
//!
//! Triangles are not clipped, after Olano and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates"
//! (1997). A point is (x·w, y·w, w), with x and y in samples; depth is 1/w.

use crate::camera::View;
use crate::geometry::ceiling;
use glam::{Mat3, Mat3A, UVec2, Vec2, Vec3, Vec3A};
use std::ops::Range;

/// Where the samples lie in a view.
pub struct SampleGrid {
    eye: Vec3A,
    /// From a position relative to the eye to (x·w, y·w, w).
    pub from_relative: Mat3A,
    pub size: UVec2,
    near: f32,
    one_sided: bool,
}

/// The samples of a row that a triangle covers.
pub struct RowSpan {
    pub y: u32,
    pub columns: Range<u32>,
    depth_at_zero: f32,
    slope: f32,
    /// The depth of the near plane.
    nearest: f32,
}

impl RowSpan {
    /// Zero, which means empty, where the triangle is nearer than the near plane.
    #[inline]
    pub fn depth(&self, x: i32) -> f32 {
        let depth = self.slope * x as f32 + self.depth_at_zero;
        if depth <= self.nearest { depth } else { 0.0 }
    }
}

impl SampleGrid {
    /// The longer side has at most `most_samples`.
    pub fn new(view: &View, most_samples: f32, one_sided: bool) -> Self {
        let pixels = view.size().as_vec2();
        let size = (pixels * (most_samples / pixels.max_element()).min(1.0)).ceil();
        // Samples lie at whole numbers, in the middle of their squares.
        let samples_from_clip = Mat3::from_scale_angle_translation(size / 2.0, 0.0, size / 2.0 - 0.5);
        let [x, y, w] = [0, 1, 3].map(|row| view.clip_from_relative().row(row).truncate());
        let from_relative = (samples_from_clip * Mat3::from_cols(x, y, w).transpose()).into();
        Self { eye: view.eye().into(), from_relative, size: size.as_uvec2(), near: view.near(), one_sided }
    }

    pub fn project(&self, position: Vec3) -> Vec3A {
        self.from_relative * (Vec3A::from(position) - self.eye)
    }

    /// Calls `plot` with each row of samples that a projected triangle covers.
    #[inline]
    pub fn scan(&self, [a, b, c]: [Vec3A; 3], mut plot: impl FnMut(RowSpan)) {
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
        // Two triangles compute exactly opposite equations for their shared edge, so no sample falls between them.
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
