//! The single-point plane test: one corner of a box answers for all eight.

use super::Aabb;
use glam::Vec3;

/// The points where `normal · p + offset = 0`. The normal points to the front.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// Of unit length, if distances are to be true.
    pub normal: Vec3,
    /// The signed distance of the origin.
    pub offset: f32,
}

/// Where a box lies with respect to a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Every corner is behind the plane.
    Behind,
    /// The plane cuts the box.
    Across,
    /// No corner is behind the plane.
    InFront,
}

impl Plane {
    /// The signed distance of `point`, positive in front.
    #[inline]
    pub fn distance(&self, point: Vec3) -> f32 {
        self.normal.dot(point) + self.offset
    }

    /// Whether the box is wholly behind the plane, by its corner furthest along the normal.
    #[inline]
    pub fn excludes(&self, bounds: &Aabb) -> bool {
        self.distance(self.furthest_corner(bounds)) < 0.0
    }

    /// The one corner that [`excludes`](Self::excludes) tests.
    #[inline]
    pub fn furthest_corner(&self, bounds: &Aabb) -> Vec3 {
        self.along_normal(bounds.max, bounds.min)
    }

    /// Like [`excludes`](Self::excludes), and the opposite corner tells a box wholly in front.
    #[inline]
    pub fn classify(&self, bounds: &Aabb) -> Side {
        if self.excludes(bounds) {
            Side::Behind
        } else if self.distance(self.along_normal(bounds.min, bounds.max)) >= 0.0 {
            Side::InFront
        } else {
            Side::Across
        }
    }

    #[inline]
    fn along_normal(&self, if_positive: Vec3, if_negative: Vec3) -> Vec3 {
        Vec3::select(self.normal.cmpge(Vec3::ZERO), if_positive, if_negative)
    }
}
