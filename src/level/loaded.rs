//! What loading gives.

use super::staging::LightsAndCameras;
use super::{Coordinates, Format, Geometry, ImageCost, Material, SceneFile, Texture};
use std::path::PathBuf;
use std::time::Duration;

/// A loaded level. Positions have +Y up and lie near the origin; `coordinates` leads back to the file's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Level {
    /// The kind of file that it was read from.
    pub format: Format,
    /// The triangles.
    pub geometry: Geometry,
    /// The materials that faces use, in order of first use.
    pub materials: Vec<Material>,
    /// What the materials' maps refer to.
    pub textures: Vec<Texture>,
    /// How many image files were decoded for those textures.
    pub image_count: usize,
    /// Those images, the largest on the device first.
    pub images: Vec<ImageCost>,
    /// The scene file, in the level file's coordinates. It is empty if there is none.
    pub scene: SceneFile,
    #[doc(hidden)]
    pub authored: LightsAndCameras,
    /// Between the file's coordinates and the level's.
    pub coordinates: Coordinates,
    /// What was dropped or replaced, each as `file:line: cause`.
    pub warnings: Vec<String>,
    /// How many lines, primitives and images were broken, as against merely missing or not drawn.
    pub damage: usize,
    /// The libraries, buffers and images that were read, and every path where one was looked for in vain. Those paths may
    /// lie in folders that do not exist.
    pub dependencies: Vec<PathBuf>,
    /// How long loading took.
    pub times: LoadTimes,
}

/// How long each part of loading took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadTimes {
    /// From opening the level's file to triangles with normals. Images decode meanwhile.
    pub parse: Duration,
    /// From then until the textures were ready.
    pub textures: Duration,
}
