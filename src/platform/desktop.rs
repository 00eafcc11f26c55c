//! What the viewer asks of a desktop. `browser` has the same names.

use super::replace::{RETRY_AFTER, real_path, replace_file, retry_while_busy};
use same_file::Handle;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub use std::io::{stderr, stdout};

/// A save takes milliseconds, so whoever holds the lock for this long is stuck.
const LONGEST_LOCK_WAIT: Duration = Duration::from_secs(10);

/// A job's thread. Dropping it stops nothing: the job watches a flag of its own.
pub struct Worker;

impl Worker {
    /// Runs `work` on another thread. With `free_cores`, it gets a pool of its own that leaves so many idle, so that
    /// the window never waits behind it for a tree. The rest is for a browser: what the work is, and the level if it is
    /// the opening of one.
    pub fn start(
        _errand: &impl serde::Serialize,
        _opens: Option<&Path>,
        _progress: impl Fn(String, f32) + 'static,
        free_cores: Option<usize>,
        work: impl FnOnce(Result<(), String>) + Send + 'static,
    ) -> Self {
        let threads = free_cores.map(|free| rayon::current_num_threads().saturating_sub(free).max(1));
        match threads.map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build()) {
            Some(Ok(pool)) => pool.spawn(|| work(Ok(()))),
            _ => drop(std::thread::spawn(|| work(Ok(())))),
        }
        Self
    }
}

/// Ends the program with a message. It allocates nothing.
pub fn exit_with(message: std::fmt::Arguments) -> ! {
    // SAFETY: this is the C library's signature on every system, and the function takes no pointers.
    unsafe extern "C" {
        /// Unlike `exit`, it runs no library's clean-up, which would allocate, and race with the other threads.
        safe fn _exit(status: std::ffi::c_int) -> !;
    }
    let _ = writeln!(stderr(), "abtview: {message}");
    _exit(1)
}

/// The bytes of the running program.
pub fn program() -> io::Result<impl Read> {
    File::open(std::env::current_exe()?)
}

/// A file under a temporary name, which is deleted unless it is kept.
pub struct NewFile {
    temporary: tempfile::TempPath,
    path: PathBuf,
    pub bytes: u64,
}

impl NewFile {
    /// The temporary name is beside `path`, and ends in `suffix`.
    pub fn write(path: PathBuf, suffix: &str, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().prefix("new-").suffix(suffix).tempfile_in(folder)?;
        write(file.as_file_mut())?;
        Ok(Self { bytes: file.as_file().metadata()?.len(), temporary: file.into_temp_path(), path })
    }

    pub fn keep(self) {
        let _ = self.temporary.persist(self.path);
    }
}

/// Replaces a file with what `edit` gives, which is told whether it exists. Viewers that save at once take turns. The
/// outer error is the system's.
pub fn save_file<E>(path: &Path, edit: impl FnOnce(bool) -> Result<Vec<u8>, E>) -> io::Result<Result<(), E>> {
    let real_path = real_path(path)?;
    real_path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let _lock = SaveLock::take(&real_path)?;
    match edit(path.try_exists().unwrap_or(true)) {
        Ok(bytes) => replace_file(path, &bytes).map(Ok),
        Err(error) => Ok(Err(error)),
    }
}

/// Lets one viewer at a time save a file. It locks `NAME.lock`, since saving replaces the file itself. The system lifts
/// the lock if its holder dies.
struct SaveLock {
    path: PathBuf,
    _locked: Handle,
}

impl SaveLock {
    fn take(file: &Path) -> io::Result<Self> {
        let path = file.with_added_extension("lock");
        let deadline = Instant::now() + LONGEST_LOCK_WAIT;
        while Instant::now() < deadline {
            // On Windows, a lock file that its last holder is still deleting cannot be opened.
            let lock = retry_while_busy(|| File::options().write(true).create(true).truncate(false).open(&path))?;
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
        // A lock file that cannot be removed does no harm: the next save uses it again.
        let _ = std::fs::remove_file(&self.path);
    }
}

/// Writes a PNG file under the first name that is free, and returns that name.
pub fn save_screenshot(png: &[u8]) -> io::Result<String> {
    let mut number = 1;
    loop {
        let name = format!("abtview-{number:04}.png");
        match File::create_new(&name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            file => return file?.write_all(png).map(|()| name),
        }
    }
}

/// Opens the system's file dialog, unless it is open. It waits on a thread of its own, so that the window goes on
/// answering.
pub fn choose_level(beside: Option<&Path>, chosen: impl FnOnce(Option<PathBuf>) + Send + 'static) {
    static IS_OPEN: AtomicBool = AtomicBool::new(false);
    if IS_OPEN.swap(true, Ordering::Relaxed) {
        return;
    }
    let level = beside.and_then(|level| level.canonicalize().ok());
    let folder = level.as_deref().and_then(Path::parent).unwrap_or(".".as_ref());
    let dialog = rfd::AsyncFileDialog::new().set_title("Open a level").set_directory(folder);
    let file = dialog.add_filter("Levels", &["obj", "gltf", "glb"]).pick_file();
    std::thread::spawn(move || {
        let path = pollster::block_on(file).map(|file| file.path().into());
        IS_OPEN.store(false, Ordering::Relaxed);
        chosen(path);
    });
}

/// The system's, opened when it is first needed. On X11, what is copied lasts only as long as this does.
#[derive(Default)]
pub struct Clipboard(Option<arboard::Clipboard>);

impl Clipboard {
    /// Returns whether it took the text.
    pub fn copy(&mut self, text: &str) -> bool {
        self.open().is_some_and(|clipboard| clipboard.set_text(text).is_ok())
    }

    pub fn paste(&mut self) -> Option<String> {
        self.open()?.get_text().ok()
    }

    fn open(&mut self) -> Option<&mut arboard::Clipboard> {
        self.0 = self.0.take().or_else(|| arboard::Clipboard::new().ok());
        self.0.as_mut()
    }
}

/// The address of the page that the viewer is on.
pub fn page_address() -> Option<String> {
    None
}

/// Tells that page how things stand.
pub fn tell_page<T: serde::Serialize>(_status: impl FnOnce() -> T) {}
