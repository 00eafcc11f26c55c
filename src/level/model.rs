//! What loading gives.

use crate::level::instanced::Instanced;
use crate::level::{Bookmark, Coordinates, Format, Geometry, Light, Material, SceneFile, Texture};
use glam::DVec3;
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
    #[doc(hidden)]
    pub instanced: Instanced<Geometry>,
    /// The materials that faces use, in order of first use.
    pub materials: Vec<Material>,
    /// What the materials' maps refer to.
    pub textures: Vec<Texture>,
    /// How many image files were decoded for those textures.
    pub image_count: usize,
    /// Every image that a used material names, drawn or not, the largest first.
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
    /// The libraries, buffers and images that were read, and every path where one was looked for in vain. Those paths
    /// may lie in folders that do not exist.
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

/// An image that a used material names, with all the textures that were made of it. One that is not drawn, or that
/// holds only numbers such as roughness, counts as one texture of four bytes a texel.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ImageCost {
    /// As the first material that uses it names it.
    pub file: String,
    /// In texels, after any halving to fit the texture memory.
    pub width: u32,
    /// Likewise.
    pub height: u32,
    /// On the device, with mipmaps.
    pub bytes: usize,
}

/// The lights and cameras of a level's own file, in its coordinates. A scene file wins over both.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct LightsAndCameras {
    pub cameras: Vec<Bookmark>,
    pub lights: Vec<Light<DVec3>>,
    pub light_names: Vec<String>,
}
