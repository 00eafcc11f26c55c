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
    let beside = Some(SceneFile::path_beside(path)).filter(|scene| source.identify(scene).is_some());
    let scene = options
        .scene
        .clone()
        .or(beside)
        .map(|scene| SceneFile::read(&*source, &scene))
        .transpose()?
        .unwrap_or_default();
    let import = obj::import(source, path, options, progress)?;
    let reading = started.elapsed();

    let mut level = finish(import, scene, options, progress);
    level.times.parse += reading;
    Ok(level)
}
