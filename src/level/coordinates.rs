//! A file's coordinates and a level's.

use glam::{DVec3, Vec3};

/// The axis that points up in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "viewer", derive(clap::ValueEnum))]
pub enum Up {
    /// +Y, as in most OBJ files.
    #[default]
    Y,
    /// +Z, as in 3ds Max, Rhino and surveys.
    Z,
}

impl Up {
    /// Turns a file's vector so that +Y is up.
    pub fn to_level(self, vector: Vec3) -> Vec3 {
        match self {
            Self::Y => vector,
            Self::Z => Vec3::new(vector.x, vector.z, -vector.y),
        }
    }

    /// The inverse of [`to_level`](Self::to_level).
    pub fn to_file(self, vector: Vec3) -> Vec3 {
        match self {
            Self::Y => vector,
            Self::Z => Vec3::new(vector.x, -vector.z, vector.y),
        }
    }
}

/// Between a file's coordinates and a level's, which have +Y up and are small enough for `f32`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coordinates {
    /// The point of the file that is the level's origin. It is zero unless the file lies far from its own.
    pub origin: DVec3,
    /// The file's up axis.
    pub up: Up,
}

impl Coordinates {
    /// A point of the file, in the level.
    pub fn to_level(&self, point: DVec3) -> Vec3 {
        self.up.to_level((point - self.origin).as_vec3())
    }

    /// A point of the level, in the file, with no more digits than `f32` gave it.
    pub fn to_file(&self, point: Vec3) -> DVec3 {
        DVec3::from_array(self.up.to_file(point).to_array().map(widen)) + self.origin
    }
}

/// The `f64` that prints as `value` does: 0.1, and not 0.10000000149.
pub(crate) fn widen(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::from(value))
}
