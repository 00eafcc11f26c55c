//! What a caller may choose about loading, and is told while it runs.

use crate::level::{Transparency, Up};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// How a level is loaded.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The scene file. Without one, `NAME.scene.toml` beside `NAME.obj` is read if it is there.
    pub scene: Option<PathBuf>,
    /// Whether a `scene` that does not exist counts as an empty one.
    pub scene_may_be_missing: bool,
    /// Transparencies by material name, overriding the scene file's. `None` leaves one to the level's file.
    pub transparency: BTreeMap<String, Option<Transparency>>,
    /// The up axis, overriding the scene file's.
    pub up: Option<Up>,
    /// The bytes that textures may take, with their mipmaps. The largest images are halved until all fit.
    pub texture_memory: u64,
    /// Whether to load normal, bump, specular and roughness maps.
    pub detail_maps: bool,
    /// Whether lines that need no repair go to the parser as they are. The level is the same.
    pub pass_clean_lines: bool,
    /// An OBJ file is parsed in parallel, in chunks of about this much text. `None` parses it as one. The
    /// triangles are the same.
    pub piece_bytes: Option<usize>,
    /// Whether a mesh that is placed many times stays out of the level's geometry, and is stored once.
    #[doc(hidden)]
    pub instancing: bool,
    /// A vertex's colour is its bytes to this power. The released bytes are linear, which posterises dark colours.
    #[doc(hidden)]
    pub color_gamma: u8,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self {
            scene: None,
            scene_may_be_missing: false,
            transparency: BTreeMap::new(),
            up: None,
            texture_memory: 2048 << 20,
            detail_maps: true,
            pass_clean_lines: true,
            piece_bytes: Some(2 << 20),
            instancing: false,
            color_gamma: 1,
        }
    }
}

/// A step on the way from a file to a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Reading the level's file.
    #[default]
    Parse,
    /// Decoding images.
    Textures,
    /// Building trees.
    Build,
    /// Copying to the graphics device.
    Upload,
}

impl std::fmt::Display for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Parse => "Reading the level",
            Self::Textures => "Decoding images",
            Self::Build => "Building trees",
            Self::Upload => "Uploading",
        })
    }
}

/// Told, from any thread, which stage is running and what share of it is done.
pub type Progress<'a> = &'a (dyn Fn(Stage, f32) + Sync);
