//! What the viewer asks of a browser, under the names of `disk` and `desktop`, which say what each does.
//!
//! `host` is an object that web/page.js makes for the page, and web/worker.js for a worker.

use std::ffi::OsString;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ["host", "files"])]
    fn identify(path: &str) -> Option<String>;
    #[wasm_bindgen(js_namespace = ["host", "files"])]
    fn list(folder: &str) -> Vec<String>;
    #[wasm_bindgen(js_namespace = ["host", "files"])]
    fn size(path: &str) -> Option<f64>;
    #[wasm_bindgen(js_namespace = ["host", "files"])]
    fn read(path: &str, offset: f64, into: &mut [u8]) -> usize;
    #[wasm_bindgen(js_namespace = ["host", "files"])]
    fn write(path: &str, bytes: &[u8]);

    #[wasm_bindgen(js_namespace = host, js_name = startErrand)]
    fn start_errand(errand: &[u8], opens: Option<&str>, progress: JsValue, done: JsValue) -> u32;
    #[wasm_bindgen(js_namespace = host, js_name = cancelErrand)]
    fn cancel_errand(number: u32);
    /// From a worker.
    #[wasm_bindgen(js_namespace = host, js_name = showProgress)]
    pub fn show_progress(step: &str, share: f32);
    /// The viewer has ended, and can be started again.
    #[wasm_bindgen(js_namespace = host, js_name = reportEnd)]
    pub fn report_end(message: &str);
    /// The module is about to abort.
    #[wasm_bindgen(js_namespace = host, js_name = reportCrash)]
    fn report_crash(message: &str);
    #[wasm_bindgen(js_namespace = host)]
    fn download(path: &str, bytes: &[u8]);
    #[wasm_bindgen(js_namespace = host)]
    fn choose();
    #[wasm_bindgen(js_namespace = host)]
    fn copy(text: &str) -> bool;
    #[wasm_bindgen(js_namespace = host)]
    fn address() -> String;
    #[wasm_bindgen(js_namespace = host, js_name = showStatus)]
    fn show_status(json: &str);
    #[wasm_bindgen(js_namespace = console)]
    fn log(line: &str);
}

/// A file whose bytes stay with the host, so that they take none of the module's memory.
pub struct HostFile {
    path: String,
    size: u64,
    position: u64,
}

impl Read for HostFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = read(&self.path, self.position as f64, buffer);
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for HostFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(step) => self.size.checked_add_signed(step),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

pub fn open_file(path: &Path) -> io::Result<HostFile> {
    let path = path.to_string_lossy().into_owned();
    let size = size(&path).ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))?;
    Ok(HostFile { path, size: size as u64, position: 0 })
}

pub fn identify_file(path: &Path) -> Option<PathBuf> {
    identify(&path.to_string_lossy()).map(PathBuf::from)
}

pub fn list_folder(folder: &Path) -> Vec<OsString> {
    list(&folder.to_string_lossy()).into_iter().map(OsString::from).collect()
}

/// The browser has the tables for this, so they need not be downloaded.
pub fn join_accents(name: &str) -> String {
    web_sys::js_sys::JsString::from(name).normalize("NFC").into()
}

/// A web worker on an errand, which is stopped when this is dropped.
///
/// Workers share no memory with a page, unless its server sends special headers. So a worker is a second run of the
/// program. It does the slow work first, and hands over its cache; `work` then runs on the page, and finds it all there.
pub struct Worker(u32);

impl Worker {
    pub fn start(
        errand: &impl serde::Serialize,
        opens: Option<&Path>,
        progress: impl Fn(String, f32) + 'static,
        _free_cores: Option<usize>,
        work: impl FnOnce(Result<(), String>) + Send + 'static,
    ) -> Self {
        let errand = postcard::to_allocvec(errand).expect("a browser's paths are text");
        let progress = Closure::<dyn Fn(String, f32)>::new(progress).into_js_value();
        let done = Closure::once(|failure: Option<String>| work(failure.map_or(Ok(()), Err))).into_js_value();
        Self(start_errand(&errand, opens.and_then(Path::to_str), progress, done))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        cancel_errand(self.0);
    }
}

pub fn exit_with(message: std::fmt::Arguments) -> ! {
    let mut text = io::Cursor::new([0; 512]);
    let _ = write!(text, "{message}");
    let written = &text.get_ref()[..text.position() as usize];
    report_crash(written.utf8_chunks().next().map_or("", |chunk| chunk.valid()));
    std::process::abort()
}

/// Nothing, since a page's cache ends with the page.
pub fn program() -> io::Result<impl Read> {
    Ok(io::empty())
}

/// No one reads a file while it is written, so it has its own name from the start.
pub struct NewFile {
    pub bytes: u64,
}

impl NewFile {
    pub fn write(path: PathBuf, _: &str, fill: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
        let mut bytes = Vec::new();
        fill(&mut bytes)?;
        write(&path.to_string_lossy(), &bytes);
        Ok(Self { bytes: bytes.len() as u64 })
    }

    pub fn keep(self) {}
}

/// It is a download. The page keeps the file too, for the next save and for a reload.
pub fn save_file<E>(path: &Path, edit: impl FnOnce(bool) -> Result<Vec<u8>, E>) -> io::Result<Result<(), E>> {
    Ok(edit(identify_file(path).is_some()).map(|bytes| {
        write(&path.to_string_lossy(), &bytes);
        download(&path.to_string_lossy(), &bytes);
    }))
}

pub fn save_screenshot(png: &[u8]) -> io::Result<String> {
    download("abtview.png", png);
    Ok("abtview.png".into())
}

/// The page answers as it does to a drop.
pub fn choose_level(_: Option<&Path>, _: impl FnOnce(Option<PathBuf>) + Send + 'static) {
    choose();
}

#[derive(Default)]
pub struct Clipboard(());

impl Clipboard {
    pub fn copy(&mut self, text: &str) -> bool {
        copy(text)
    }

    /// A page would have to ask for permission.
    pub fn paste(&mut self) -> Option<String> {
        None
    }
}

pub fn page_address() -> Option<String> {
    Some(address())
}

pub fn tell_page<T: serde::Serialize>(status: impl FnOnce() -> T) {
    show_status(&serde_json::json!(status()).to_string());
}

/// A line for the browser's console, which gets it when it is dropped.
struct ConsoleLine(Vec<u8>);

impl Write for ConsoleLine {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for ConsoleLine {
    fn drop(&mut self) {
        log(String::from_utf8_lossy(&self.0).trim_end());
    }
}

pub fn stdout() -> impl Write {
    ConsoleLine(Vec::new())
}

pub use stdout as stderr;
