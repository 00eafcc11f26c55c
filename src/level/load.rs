//! The steps of loading a level.

use super::material::Catalog;
use super::{Coordinates, Disk, FileSource, Level, LoadError, SceneFile, Up, obj};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How a level is loaded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The scene file. Without one, `NAME.scene.toml` beside `NAME.obj` is read if it is there.
    pub scene: Option<PathBuf>,
    /// The up axis, overriding the scene file's.
    pub up: Option<Up>,
    /// The bytes that textures may take, with their mipmaps. The largest images are halved until all fit.
    pub texture_memory: u64,
    /// Whether to load normal, bump and specular maps.
    pub detail_maps: bool,
    /// Whether lines that need no repair go to the parser as they are. The level is the same.
    pub pass_clean_lines: bool,
    /// Where each object's faces follow its own vertices, pieces of about this much text are parsed in
    /// parallel. `None` parses the file as one. The triangles are the same.
    pub piece_bytes: Option<usize>,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self {
            scene: None,
            up: None,
            texture_memory: 2048 << 20,
            detail_maps: true,
            pass_clean_lines: true,
            piece_bytes: Some(2 << 20),
        }
    }
}

/// How long each part of loading took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadTimes {
    /// From opening the OBJ file to triangles with normals. Images decode meanwhile.
    pub parse: Duration,
    /// From then until the textures were ready.
    pub textures: Duration,
}

/// A step on the way from a file to a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Reading the OBJ file.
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

/// Loads an OBJ file from disk, with its libraries, images and scene file.
///
/// # Errors
/// If there is nothing to draw, a limit is passed, or the scene file is wrong. Lesser damage gives warnings.
pub fn load(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Level, LoadError> {
    load_from(Arc::new(Disk), path.as_ref(), options, &|_, _| {})
}

/// Like [`load`], from any file source and with progress.
///
/// # Errors
/// As for [`load`].
pub fn load_from(
    source: Arc<dyn FileSource>,
    path: &Path,
    options: &LoadOptions,
    progress: Progress,
) -> Result<Level, LoadError> {
    let started = Instant::now();
    let beside = Some(SceneFile::path_beside(path)).filter(|scene| source.identify(scene).is_some());
    let scene = options
        .scene
        .clone()
        .or(beside)
        .map(|scene| SceneFile::read(&*source, &scene))
        .transpose()?
        .unwrap_or_default();
    let up = options.up.or(scene.up).unwrap_or_default();

    let mut catalog = Catalog::new(source.clone(), path, options);
    let parsed = obj::parse(&*source, path, &mut catalog, options, progress)?;
    let origin = parsed.outline.origin;
    let bindings = catalog.bind(&parsed.outline.material_uses);
    let (geometry, face_warnings) = obj::assemble(parsed, &bindings.material_of_use, up);
    let parse = started.elapsed();

    let palette = catalog.finish(bindings, &geometry, progress);
    Ok(Level {
        geometry,
        materials: palette.materials,
        textures: palette.textures,
        image_count: palette.image_count,
        scene,
        coordinates: Coordinates { origin, up },
        damage: face_warnings.damage() + palette.warnings.damage(),
        warnings: face_warnings.into_lines().chain(palette.warnings.into_lines()).collect(),
        dependencies: palette.files,
        times: LoadTimes { parse, textures: started.elapsed() - parse },
    })
}
