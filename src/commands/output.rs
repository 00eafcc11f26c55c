//! Where a command's results go: reports to standard output, messages to standard error, and files to the disk.

use crate::frame::FrameReport;
use crate::level::{printable, printable_json};
use crate::platform::{real_path, replace_file};
use crate::session::Session;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Whatever ends a command. It displays as one line that says what is wrong.
pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A failure that names the file and the cause.
pub(super) fn file_error(path: &Path, cause: impl std::fmt::Display) -> Failure {
    format!("{}: {cause}", path.display()).into()
}

/// Prints a report as one JSON object, or else as text.
pub(super) fn report<T: serde::Serialize>(
    report: &T,
    json: bool,
    text: impl FnOnce(&T) -> String,
) -> Result<(), Failure> {
    let text = if json { printable_json(&serde_json::to_string(report)?) } else { text(report) };
    match writeln!(io::stdout(), "{text}") {
        // A reader that stops early, as `head` does, is no failure.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("standard output: {error}").into()),
        _ => Ok(()),
    }
}

/// Prints a line on standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub(super) fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub(super) fn warn(warning: &str) {
    note(&format!("warning: {warning}"));
}

/// Lays rows out in columns. The first column is aligned left, and the others right.
pub(super) fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| printable(&cell))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60));
    let line = |row: &[String; N]| {
        let rest: String = row.iter().zip(widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}")).collect();
        format!("{:<1$}{rest}", row[0], widths[0]).trim_end().to_string()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// What a report says if its counts are those of a draft, and not of the exact level.
pub(super) fn draft_note(frame: &FrameReport) -> String {
    let note = format!(" (a draft at scale {}, with up to {} px of error)", frame.scale, frame.lod);
    if frame.is_draft() { note } else { String::new() }
}

/// Fails unless a file could be written at `path`, so that a typo is found before the level is loaded.
pub(super) fn check_file(path: &Path) -> Result<(), Failure> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if path.is_dir() {
        Err(file_error(path, "this is a folder; name a file in it"))
    } else if path.to_string_lossy().to_lowercase().ends_with(".scene.toml") {
        Err(file_error(
            path,
            "this is the name of a scene file, whose level would no longer open; name another with -o",
        ))
    } else if !folder.is_dir() {
        Err(file_error(path, format!("there is no folder {}", folder.display())))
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
        file => Err(file_error(file, "this is a file, and not a folder")),
    }
}

fn check_writable(path: &Path, folder: &Path) -> Result<(), Failure> {
    let made = tempfile::tempfile_in(folder).map(drop);
    made.map_err(|error| file_error(path, format!("cannot write in its folder: {}", error.kind())))
}

/// Fails if any of `paths` leads to a file of the level, or to one that it would read if it were there.
pub(super) fn spare_level(paths: impl IntoIterator<Item: AsRef<Path>>, session: &Session) -> Result<(), Failure> {
    let files: Vec<PathBuf> = session.files().map(|(file, _)| file).collect();
    paths.into_iter().try_for_each(|path| spare(path.as_ref(), &files, "the level's own file"))
}

/// Fails if `path` leads to one of `files`, by whatever name or link, and whether or not that exists yet.
pub(super) fn spare(path: &Path, files: &[PathBuf], what: &str) -> Result<(), Failure> {
    let Ok(real) = real_path(path) else { return Ok(()) };
    let is_same = |a: &Path, b: &Path| same_file::is_same_file(a, b).unwrap_or(false);
    let exists = real.is_file();
    let is_taken = |file: &&PathBuf| {
        if exists {
            return file.is_file() && is_same(file, &real);
        }
        let has_same_folder = |file: PathBuf| file.parent().zip(real.parent()).is_some_and(|(a, b)| is_same(a, b));
        file.file_name() == real.file_name() && std::path::absolute(file).is_ok_and(has_same_folder)
    };
    match files.iter().find(is_taken) {
        Some(file) => Err(file_error(path, format!("this is {what} {}; name another with -o", file.display()))),
        None => Ok(()),
    }
}

/// Replaces a file in one step, so that a full disk leaves the old one whole.
pub(super) fn write_file(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    let written = if is_stream(path) { std::fs::write(path, contents) } else { replace_file(path, contents) };
    written.map_err(|error| file_error(path, format!("cannot be written: {error}")))
}

/// Whether writing here would replace a file with something in it.
pub(super) fn has_contents(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

/// A pipe or a device, such as `/dev/stdout`.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}
