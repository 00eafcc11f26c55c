//! Letting one viewer at a time save a scene file.

use same_file::Handle;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A save takes milliseconds, so whoever holds the lock for this long is stuck.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const RETRY_AFTER: Duration = Duration::from_millis(2);

/// A lock on `NAME.lock`, since the file itself is replaced by saving. The system lifts it if the holder dies.
pub(super) struct SaveLock {
    path: PathBuf,
    _locked: Handle,
}

impl SaveLock {
    pub fn take(file: &Path) -> io::Result<Self> {
        let path = file.with_added_extension("lock");
        let deadline = Instant::now() + LONGEST_WAIT;
        while Instant::now() < deadline {
            let lock = File::options().write(true).create(true).truncate(false).open(&path)?;
            // Any other error is from a file system that has no locks, where saving must still work.
            if !matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
                // The last holder may have removed the file since it was opened, and then it locks nothing.
                let locked = Handle::from_file(lock)?;
                if Handle::from_path(&path).is_ok_and(|current| current == locked) {
                    return Ok(Self { path, _locked: locked });
                }
            }
            std::thread::sleep(RETRY_AFTER);
        }
        Err(io::Error::other("another program is saving this file; try again"))
    }
}

impl Drop for SaveLock {
    fn drop(&mut self) {
        // If it stays, the next save uses it again.
        let _ = std::fs::remove_file(&self.path);
    }
}
