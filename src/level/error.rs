//! Why a file cannot be used.

use super::printable;
use std::fmt;
use std::path::{Path, PathBuf};

/// Why a file cannot be used. It displays as one line: `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadError {
    /// The file at fault.
    pub path: PathBuf,
    /// The line at fault, from 1, if it is one line.
    pub line: Option<u64>,
    /// What is wrong.
    pub cause: String,
}

impl LoadError {
    pub(crate) fn new(path: &Path, line: Option<u64>, cause: impl fmt::Display) -> Self {
        Self { path: path.into(), line, cause: cause.to_string() }
    }

    pub(crate) fn io(path: &Path, error: &std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::new(path, None, "no such file; check the path"),
            _ => Self::new(path, None, error),
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        f.write_str(&printable(&format!("{}{line}: {}", self.path.display(), self.cause)))
    }
}

impl std::error::Error for LoadError {}
