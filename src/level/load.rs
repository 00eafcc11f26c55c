//! The steps of loading a level.

use super::finish::finish;
use super::{Disk, FileSource, Level, LoadError, LoadOptions, Progress, SceneFile, obj};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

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
    let scene = read_scene(&*source, path, options)?;
    let import = obj::import(source, path, options, progress)?;
    let reading = started.elapsed();

    let mut level = finish(import, scene, options, progress);
    level.times.parse += reading;
    Ok(level)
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
