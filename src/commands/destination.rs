//! Where a command writes: checked before any work is done, and never over a file of the level.

use super::output::Failure;
use crate::save::replace_file;
use crate::session::Session;
use std::path::{Path, PathBuf};

/// Fails unless a file could be written at `path`, so that a typo does not cost a load.
pub(super) fn check_file(path: &Path) -> Result<(), Failure> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if path.is_dir() {
        Err(format!("{}: this is a folder; name a file in it", path.display()).into())
    } else if !folder.is_dir() {
        Err(format!("{}: there is no folder {}", path.display(), folder.display()).into())
    } else if is_stream(path) {
        Ok(())
    } else {
        check_writable(path, folder)
    }
}

/// The same for a folder, which need not exist yet.
pub(super) fn check_folder(path: &Path) -> Result<(), Failure> {
    match path.ancestors().find(|above| above.exists()).unwrap_or(Path::new(".")) {
        nearest if nearest.is_dir() => check_writable(path, nearest),
        file => Err(format!("{}: this is a file, and not a folder", file.display()).into()),
    }
}

fn check_writable(path: &Path, folder: &Path) -> Result<(), Failure> {
    let made = tempfile::tempfile_in(folder).map(drop);
    made.map_err(|error| format!("{}: cannot write in its folder: {}", path.display(), error.kind()).into())
}

/// Fails if any of `paths` leads to a file of the level, by whatever name or link.
pub(super) fn spare_level(paths: impl IntoIterator<Item: AsRef<Path>>, session: &Session) -> Result<(), Failure> {
    let files: Vec<PathBuf> = session.files().map(|(file, _)| file).filter(|file| file.is_file()).collect();
    for path in paths.into_iter().filter(|path| path.as_ref().is_file()) {
        if let Some(file) = files.iter().find(|file| same_file::is_same_file(file, &path).unwrap_or(false)) {
            let (path, file) = (path.as_ref().display(), file.display());
            return Err(format!("{path}: this is the level's own file {file}; name another with -o").into());
        }
    }
    Ok(())
}

/// Replaces a file in one step, so that a full disk leaves the old one whole.
pub(super) fn write(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    let written = if is_stream(path) { std::fs::write(path, contents) } else { replace_file(path, contents) };
    written.map_err(|error| format!("{}: cannot be written: {error}", path.display()).into())
}

/// A pipe or a device, such as `/dev/stdout`.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}
