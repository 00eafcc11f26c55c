//! Warnings, with repeats counted.

use super::LoadError;
use super::import::Place;
use std::path::Path;

/// What went wrong. Warnings of one fault are repeats of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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
    #[cfg(feature = "gltf")]
    BrokenEntry,
    #[cfg(feature = "gltf")]
    UnknownExtension,
    #[cfg(feature = "gltf")]
    UnusedMap,
    ZeroOpacity,
    Invisible,
    UnusedOverride,
    TextureMemory,
}

impl Fault {
    /// Each missing file or name needs its own cure, so more of those are spelt out.
    fn most_shown(self) -> usize {
        match self {
            Self::MissingLibrary
            | Self::UnknownMaterial
            | Self::MissingImage
            | Self::BrokenImage
            | Self::Invisible
            | Self::UnusedOverride
            | Self::BadStatement => 20,
            #[cfg(feature = "gltf")]
            Self::BrokenEntry | Self::UnknownExtension | Self::UnusedMap => 20,
            _ => 1,
        }
    }

    /// Whether a cut-off or corrupt file has it.
    fn is_damage(self) -> bool {
        use Fault::*;
        match self {
            BadNumber | BadFace | ShortFace | MissingVertex | BadStatement | BrokenImage => true,
            #[cfg(feature = "gltf")]
            BrokenEntry => true,
            _ => false,
        }
    }
}

/// The warnings of one load.
#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Warnings(Vec<Tally>);

#[derive(Debug, serde::Serialize, serde::Deserialize)]
struct Tally {
    fault: Fault,
    shown: Vec<String>,
    count: usize,
}

impl Warnings {
    pub(super) fn add(&mut self, fault: Fault, path: &Path, line: Option<u64>, cause: impl FnOnce() -> String) {
        let tally = self.tally(fault);
        tally.count += 1;
        if tally.count <= fault.most_shown() {
            tally.shown.push(LoadError::new(path, line, cause()).to_string());
        }
    }

    pub(super) fn add_at(&mut self, fault: Fault, place: &Place, cause: impl FnOnce() -> String) {
        self.add(fault, &place.file, place.line, || match &place.entry {
            Some(entry) => format!("{entry}: {}", cause()),
            None => cause(),
        });
    }

    /// Adds the warnings of a later step.
    pub(super) fn append(&mut self, later: Self) {
        for Tally { fault, shown, count } in later.0 {
            let tally = self.tally(fault);
            tally.count += count;
            tally.shown.extend(shown);
            tally.shown.truncate(fault.most_shown());
        }
    }

    /// Whether nothing went wrong.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn tally(&mut self, fault: Fault) -> &mut Tally {
        let index = self.0.iter().position(|tally| tally.fault == fault).unwrap_or_else(|| {
            self.0.push(Tally { fault, shown: Vec::new(), count: 0 });
            self.0.len() - 1
        });
        &mut self.0[index]
    }

    /// The count of the faults that a cut-off or corrupt file has.
    pub(super) fn damage(&self) -> usize {
        self.0.iter().filter(|tally| tally.fault.is_damage()).map(|tally| tally.count).sum()
    }

    pub(super) fn into_lines(self) -> impl Iterator<Item = String> {
        self.0.into_iter().flat_map(|mut tally| {
            let unseen = tally.count - tally.shown.len();
            if let Some(last) = tally.shown.last_mut().filter(|_| unseen > 0) {
                *last += &format!(" (and {unseen} more like it, {} in all)", tally.count);
            }
            tally.shown
        })
    }
}
