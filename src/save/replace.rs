//! Replacing a file in one step.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Writes beside the file and renames, so that a crash or a full disk leaves the old one whole. The folder must
/// exist. A link is followed, and a read-only file is refused.
pub(crate) fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = real_path(path)?;
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("this is not a regular file"));
    }
    let permissions = old.map(|old| old.permissions());
    if permissions.as_ref().is_some_and(std::fs::Permissions::readonly) {
        return Err(io::Error::other("the file is read-only"));
    }
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    // Through the plain file, so that an error does not name the temporary one.
    file.as_file_mut().write_all(contents)?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}

/// The absolute path of a file that need not exist, past any link.
pub(super) fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path))
}
