//! The steps of loading a level.

use super::finish::finish;
use super::import::Import;
use super::{Disk, FileSource, Format, Level, LoadError, LoadOptions, Progress, SceneFile, format, obj};
use crate::platform::Instant;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// Loads an OBJ, glTF or GLB file from disk, with the files that it names and its scene file. The content tells the
/// format. glTF needs the default feature `gltf`.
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
    let scene = read_scene(&*source, path, options)?;
    let import = import(source, path, options, progress)?;
    let reading = started.elapsed();

    let mut level = finish(import, scene, options, progress);
    level.times.parse += reading;
    Ok(level)
}

fn import(
    source: Arc<dyn FileSource>,
    path: &Path,
    options: &LoadOptions,
    progress: Progress,
) -> Result<Import, LoadError> {
    let mut start = Vec::new();
    let read = source.open(path).and_then(|file| file.take(format::START_BYTES).read_to_end(&mut start));
    read.map_err(|error| LoadError::io(path, &error))?;
    match Format::of(&start) {
        Format::Obj => obj::import(source, path, options, progress)
            .map_err(|error| format::advice(&start, path).map_or(error, |advice| LoadError::new(path, None, advice))),
        #[cfg(feature = "gltf")]
        Format::Gltf => super::gltf::import(source, path, options, progress),
        #[cfg(not(feature = "gltf"))]
        Format::Gltf => Err(LoadError::new(path, None, "this is glTF, and this build lacks the feature `gltf`")),
    }
}

/// The level's scene file, as the options amend it.
fn read_scene(source: &dyn FileSource, level: &Path, options: &LoadOptions) -> Result<SceneFile, LoadError> {
    let path = options.scene.clone().unwrap_or_else(|| SceneFile::path_beside(level));
    let may_be_missing = options.scene.is_none() || options.scene_may_be_missing;
    let is_absent = may_be_missing && source.identify(&path).is_none();
    let mut scene = if is_absent { SceneFile::default() } else { SceneFile::read(source, &path)? };
    scene.override_transparency(&options.transparency);
    Ok(scene)
}
