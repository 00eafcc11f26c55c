//! A level's triangles and vertices, and how their coordinates relate to the file's.

use glam::{DVec3, Vec2, Vec3};
use std::io::Write;
use std::ops::Range;

/// Indexed triangles, in the order of the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Geometry {
    /// Where each vertex is.
    pub positions: Vec<Vec3>,
    /// The rest of each vertex.
    pub attributes: Vec<Attributes>,
    /// For each vertex, or empty if no material needs them.
    pub extras: Vec<ExtraAttributes>,
    /// Three vertices for each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// Each triangle's index into [`Level::materials`](super::Level::materials).
    pub materials: Vec<u32>,
    /// Which material and object each triangle came from.
    pub parts: Parts,
}

impl Geometry {
    /// Turns vertices that have the file's axes, so that +Y is up.
    pub(crate) fn turn_upright(&mut self, up: Up) {
        let turn = |[x, y, z, w]: [i8; 4]| [x, z, -y, w];
        if up == Up::Z {
            self.positions.iter_mut().for_each(|position| *position = up.to_level(*position));
            self.attributes.iter_mut().for_each(|vertex| vertex.normal = turn(vertex.normal));
            self.extras.iter_mut().for_each(|vertex| vertex.tangent = turn(vertex.tangent));
        }
    }

    /// The triangles of each part, as ranges.
    pub(crate) fn part_ranges(&self) -> impl Iterator<Item = (&Part, Range<usize>)> {
        let starts = self.parts.runs.iter().map(|part| part.first_triangle as usize);
        let ends = starts.clone().skip(1).chain([self.triangles.len()]);
        self.parts.runs.iter().zip(starts.zip(ends).map(|(start, end)| start..end))
    }
}

/// What a vertex has beside its position, ready for a vertex buffer.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Attributes {
    /// As in the file, with v pointing up.
    pub uv: Vec2,
    /// A unit vector times 127, and a spare byte.
    pub normal: [i8; 4],
    /// Linear red, green and blue, and an opacity that counts in blended materials.
    pub color: [u8; 4],
}

/// What only some levels' vertices have.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ExtraAttributes {
    /// For the maps that have [`Map::has_second_uv`](super::Map::has_second_uv), with v pointing up.
    pub uv: Vec2,
    /// glTF's `TANGENT` times 127, or zeros where there is none.
    pub tangent: [i8; 4],
}

/// All that only the renderer and the simplifier need of a mesh's vertices.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct VertexData {
    pub attributes: Vec<Attributes>,
    /// Empty, or one for each vertex.
    pub extras: Vec<ExtraAttributes>,
}

/// A linear colour channel as a vertex holds it.
pub(super) fn pack_channel(linear: f32, gamma: u8) -> u8 {
    (linear.powf(f32::from(gamma).recip()) * 255.0 + 0.5) as u8
}

/// The material and object of every triangle, stored once for each run of them.
#[derive(Clone, Debug, Default)]
pub struct Parts {
    pub(crate) runs: Vec<Part>,
    pub(crate) objects: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub first_triangle: u32,
    pub material: u32,
    pub object: u32,
}

impl Parts {
    /// The name of a triangle's object and group, which may be empty.
    pub fn object(&self, triangle: u32) -> &str {
        &self.objects[self.part(triangle).object as usize]
    }

    /// A triangle's index into [`Level::materials`](super::Level::materials).
    pub fn material(&self, triangle: u32) -> u32 {
        self.part(triangle).material
    }

    fn run_of(&self, triangle: u32) -> usize {
        self.runs.partition_point(|part| part.first_triangle <= triangle) - 1
    }

    fn part(&self, triangle: u32) -> &Part {
        &self.runs[self.run_of(triangle)]
    }
}

/// The axis that points up in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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

    /// How high a point of the level is along the file's up axis.
    #[cfg(feature = "viewer")]
    pub(crate) fn file_height(&self, point: Vec3) -> f64 {
        self.to_file(point)[if self.up == Up::Y { 1 } else { 2 }]
    }
}

/// The `f64` that prints as `value` does: 0.1, and not 0.10000000149.
pub(crate) fn widen(value: f32) -> f64 {
    // Each frame's report has several, so the text stays on the stack.
    let mut text = [b' '; 16];
    let _ = write!(&mut text[..], "{value:e}");
    String::from_utf8_lossy(text.trim_ascii_end()).parse().unwrap_or(f64::from(value))
}
