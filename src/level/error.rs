//! What is wrong with a file: errors, and warnings with their repeats counted.

use crate::level::text::{excerpt, printable};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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

/// What went wrong. Warnings of one fault are repeats of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(not(feature = "gltf"), allow(dead_code))]
pub(super) enum Fault {
    BadNumber,
    BadFace,
    ShortFace,
    MissingVertex,
    UnusableVertex,
    MissingAttribute,
    TangledPolygon,
    Polyline,
    Point,
    Curve,
    MissingLibrary,
    UnknownMaterial,
    BadStatement,
    MissingImage,
    BrokenImage,
    BrokenEntry,
    Undrawn,
    UnusedMap,
    ZeroOpacity,
    Invisible,
    UnusedOverride,
    TextureMemory,
}

impl Fault {
    /// How many are listed before the rest are only counted. Each missing file or name must be mended by itself.
    fn most_shown(self) -> usize {
        use Fault::*;
        match self {
            MissingLibrary | UnknownMaterial | MissingImage | BrokenImage | Invisible | UnusedOverride => 20,
            BadStatement | BrokenEntry | UnusedMap => 20,
            _ => 1,
        }
    }

    /// Whether a cut-off or corrupt file has it.
    fn is_damage(self) -> bool {
        use Fault::*;
        matches!(self, BadNumber | BadFace | ShortFace | MissingVertex | BadStatement | BrokenImage | BrokenEntry)
    }
}

/// The warnings of one load.
#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Warnings(Vec<FaultCount>);

#[derive(Debug, serde::Serialize, serde::Deserialize)]
struct FaultCount {
    fault: Fault,
    shown: Vec<String>,
    count: usize,
}

impl Warnings {
    pub(super) fn add(&mut self, fault: Fault, path: &Path, line: Option<u64>, cause: impl FnOnce() -> String) {
        let counted = self.counted(fault);
        counted.count += 1;
        if counted.count <= fault.most_shown() {
            counted.shown.push(LoadError::new(path, line, cause()).to_string());
        }
    }

    pub(super) fn add_at(&mut self, fault: Fault, place: &Place, cause: impl FnOnce() -> String) {
        self.add(fault, &place.file, place.line, || match &place.entry {
            Some(entry) => format!("{entry}: {}", cause()),
            None => cause(),
        });
    }

    /// Names all the features that a file uses and that are not drawn, in one warning.
    pub(super) fn add_undrawn(&mut self, path: &Path, features: impl IntoIterator<Item = impl AsRef<str>>) {
        let names: Vec<String> = features.into_iter().map(|name| excerpt(name.as_ref().as_bytes())).collect();
        if !names.is_empty() {
            self.add(Fault::Undrawn, path, None, || format!("it uses what is not drawn: {}", names.join(", ")));
        }
    }

    /// Adds the warnings of a later step.
    pub(super) fn append(&mut self, later: Self) {
        for FaultCount { fault, shown, count } in later.0 {
            let counted = self.counted(fault);
            counted.count += count;
            counted.shown.extend(shown);
            counted.shown.truncate(fault.most_shown());
        }
    }

    /// Whether nothing went wrong.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn counted(&mut self, fault: Fault) -> &mut FaultCount {
        let index = self.0.iter().position(|counted| counted.fault == fault).unwrap_or_else(|| {
            self.0.push(FaultCount { fault, shown: Vec::new(), count: 0 });
            self.0.len() - 1
        });
        &mut self.0[index]
    }

    /// The count of the faults that a cut-off or corrupt file has.
    pub(super) fn damage(&self) -> usize {
        self.0.iter().filter(|counted| counted.fault.is_damage()).map(|counted| counted.count).sum()
    }

    pub(super) fn into_lines(self) -> impl Iterator<Item = String> {
        self.0.into_iter().flat_map(|mut counted| {
            let unseen = counted.count - counted.shown.len();
            if let Some(last) = counted.shown.last_mut().filter(|_| unseen > 0) {
                *last += &format!(" (and {unseen} more like it, {} in all)", counted.count);
            }
            counted.shown
        })
    }
}

/// Where a file says something, for a warning about it.
#[derive(Clone, Debug)]
pub struct Place {
    /// The file that says it.
    pub file: Arc<Path>,
    /// From 1.
    pub line: Option<u64>,
    /// In a file that has no lines to speak of, as in `materials[2]`.
    pub entry: Option<String>,
}
