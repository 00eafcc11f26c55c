//! Replacing a file so that a crash, a full disk or a second writer never leaves it half written.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Linux follows this many links in a row before it reports a loop.
const MAX_LINKS: usize = 40;
/// Virus scanners, indexers and previews keep a file open for well under this.
const LONGEST_BUSY_WAIT: Duration = Duration::from_secs(1);
pub(super) const RETRY_AFTER: Duration = Duration::from_millis(2);

/// Writes a temporary file beside `path` and renames it, so that on any failure the old file is still whole. The folder
/// must exist. A link is followed, and a read-only file is refused.
pub fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = real_path(path)?;
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("this is not a regular file"));
    }
    let permissions = old.map(|old| old.permissions());
    if permissions.as_ref().is_some_and(std::fs::Permissions::readonly) {
        return Err(io::Error::other("the file is read-only"));
    }
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    // Written through the plain `File`, so that an error message does not name the temporary file.
    file.as_file_mut().write_all(contents)?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    flush_to_disk(file.as_file())?;
    move_into_place(file.into_temp_path(), &path)
}

/// Renames a finished temporary file to `path`, over any file that is there. On failure the temporary file is deleted.
fn move_into_place(mut file: tempfile::TempPath, path: &Path) -> io::Result<()> {
    retry_while_busy(|| std::fs::rename(&file, path))?;
    file.disable_cleanup(true);
    Ok(())
}

/// Repeats a file operation for a moment if it fails because another program has the file open. Windows does not let
/// such a file be replaced, and nor do Windows shares that are mounted elsewhere.
pub fn retry_while_busy<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    /// Windows's `ERROR_SHARING_VIOLATION` and `ERROR_LOCK_VIOLATION`, which have no `ErrorKind`.
    const VIOLATIONS: [Option<i32>; 2] = [Some(32), Some(33)];
    let is_busy = |error: &io::Error| {
        matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ResourceBusy)
            || VIOLATIONS.contains(&error.raw_os_error())
    };
    let deadline = Instant::now() + LONGEST_BUSY_WAIT;
    loop {
        match attempt() {
            Err(error) if is_busy(&error) && Instant::now() < deadline => std::thread::sleep(RETRY_AFTER),
            outcome => return outcome,
        }
    }
}

/// Waits until a file's bytes are stored, as far as its file system can promise that. A network share often reports a
/// full disk only now.
pub fn flush_to_disk(file: &File) -> io::Result<()> {
    let flushed = file.sync_all();
    // On macOS `sync_all` is `F_FULLFSYNC`, which most SMB shares refuse. They do take a plain `fsync`.
    #[cfg(unix)]
    let flushed = {
        use rustix::io::Errno;
        let refusals = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::INVAL, Errno::NOSYS].map(Some);
        let is_refusal = |error: &io::Error| refusals.contains(&Errno::from_io_error(error));
        flushed
            .or_else(|error| if is_refusal(&error) { Ok(rustix::fs::fsync(file)?) } else { Err(error) })
            .or_else(|error| if is_refusal(&error) { Ok(()) } else { Err(error) })
    };
    flushed
}

/// The absolute path at which a file is stored, past any links. Neither the file nor a link's target need exist yet.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..=MAX_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        // A relative target starts from the link's own folder.
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("this link leads round in a circle"))
}
