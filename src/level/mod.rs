//! OBJ, MTL, images and a scene file in; one [`Level`] out.

mod coordinates;
mod error;
pub mod limits;
mod load;
mod material;
mod number;
mod obj;
mod paths;
pub(crate) mod scene;
mod source;
mod text;
mod warnings;

pub use coordinates::{Coordinates, Up};
pub use error::LoadError;
pub use load::{LoadOptions, LoadTimes, Progress, Stage, load, load_from};
pub use material::{Look, Map, Material, Texture, TextureKind, Transparency};
pub use scene::{Light, Orbit, SavedView, SceneFile};
pub use source::{Disk, FileSource, MemoryFiles, Stream};
#[doc(hidden)]
pub use text::printable;

use glam::{Vec2, Vec3};
use std::path::PathBuf;

/// A loaded level. Positions have +Y up and lie near the origin; `coordinates` leads back to the file's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Level {
    /// The triangles.
    pub geometry: Geometry,
    /// The materials that faces use, in order of first use.
    pub materials: Vec<Material>,
    /// What the materials' maps refer to.
    pub textures: Vec<Texture>,
    /// How many image files were decoded for those textures.
    pub image_count: usize,
    /// The scene file, in the OBJ file's coordinates. It is empty if there is none.
    pub scene: SceneFile,
    /// Between the OBJ file's coordinates and the level's.
    pub coordinates: Coordinates,
    /// What was dropped or replaced, each as `file:line: cause`.
    pub warnings: Vec<String>,
    /// How many lines and images were broken, as against merely missing or not drawn.
    pub damage: usize,
    /// The libraries and images that were read, or looked for.
    pub dependencies: Vec<PathBuf>,
    /// How long loading took.
    pub times: LoadTimes,
}

/// Indexed triangles, in the order of the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Geometry {
    /// Where each vertex is.
    pub positions: Vec<Vec3>,
    /// The rest of each vertex.
    pub attributes: Vec<Attributes>,
    /// Three vertices for each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// Each triangle's index into [`Level::materials`].
    pub materials: Vec<u32>,
    /// Which material and object each triangle came from.
    pub parts: Parts,
}

/// What a vertex has beside its position, ready for a vertex buffer.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Attributes {
    /// As in the file, with v pointing up.
    pub uv: Vec2,
    /// A unit vector times 127, and a spare byte.
    pub normal: [i8; 4],
    /// Linear red, green and blue, and a spare byte.
    pub color: [u8; 4],
}

/// The material and object of every triangle, stored once for each run of them.
#[derive(Clone, Debug, Default)]
pub struct Parts {
    runs: Vec<Part>,
    objects: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
struct Part {
    first_triangle: u32,
    material: u32,
    object: u32,
}

impl Parts {
    /// The name of a triangle's object and group, which may be empty.
    pub fn object(&self, triangle: u32) -> &str {
        &self.objects[self.part(triangle).object as usize]
    }

    /// A triangle's index into [`Level::materials`].
    pub fn material(&self, triangle: u32) -> u32 {
        self.part(triangle).material
    }

    fn part(&self, triangle: u32) -> &Part {
        &self.runs[self.runs.partition_point(|part| part.first_triangle <= triangle) - 1]
    }
}
