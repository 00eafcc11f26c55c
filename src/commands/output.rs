//! Results to standard output, and the rest to standard error.

use crate::frame::FrameReport;
use crate::level::printable;
use std::io::{self, Write};

/// Whatever ends a command. It displays as one line that says what is wrong.
pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A reader that stops early, as `head` does, is no failure.
pub(super) fn print(text: &str) -> Result<(), Failure> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("standard output: {error}").into()),
        _ => Ok(()),
    }
}

/// Prints a report as one JSON object, or else as text.
pub(super) fn report<T: serde::Serialize>(
    report: &T,
    json: bool,
    text: impl FnOnce(&T) -> String,
) -> Result<(), Failure> {
    print(&if json { serde_json::to_string(report)? } else { text(report) })
}

pub(super) fn warn(warning: &str) {
    let _ = writeln!(io::stderr(), "warning: {warning}");
}

/// Rows in columns: the first to the left, and the others to the right.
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
/// What is added to a report whose counts are not the level's own.
pub(super) fn draft_note(frame: &FrameReport) -> String {
    let note = format!(" (a draft at scale {}, with up to {} px of error)", frame.scale, frame.lod);
    if frame.is_draft() { note } else { String::new() }
}
