//! Finding the file that a name in another file means.

use super::FileSource;
use super::text::{before_comment, readings, unquote};
use crate::platform::join_accents;
use crate::slim::SlimSort;
use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// Where images are usually moved to when a level is shared.
const IMAGE_FOLDERS: [&str; 5] = ["textures", "texture", "maps", "images", "materials"];
/// The most folders from the end of an author's path that are tried here.
const LONGEST_TAIL: usize = 8;
/// What an image may have been converted to, lossless formats first.
const IMAGE_EXTENSIONS: [&str; 10] = ["png", "tga", "bmp", "tif", "tiff", "exr", "webp", "dds", "jpg", "jpeg"];

pub(super) struct Finder {
    pub source: Arc<dyn FileSource>,
    /// Every path that was found, or was tried in vain.
    pub tried: BTreeSet<PathBuf>,
    /// Each folder's entries, by their loose names.
    listings: HashMap<PathBuf, HashMap<String, OsString>>,
}

/// Which extension a file may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extension {
    AsNamed,
    AnyImage,
}

impl Finder {
    pub fn new(source: Arc<dyn FileSource>) -> Self {
        Self { source, tried: BTreeSet::new(), listings: HashMap::new() }
    }

    /// Whether exactly this path is a regular file.
    pub fn exists(&mut self, path: &Path) -> bool {
        self.tried.insert(path.into());
        self.source.identify(path).is_some()
    }

    /// The regular file that `name` means, looking from each of `folders`.
    pub fn find(&mut self, name: &[u8], folders: &[&Path], extension: Extension) -> Option<PathBuf> {
        let readings = readings(name);
        let whole = readings.iter().map(|reading| unquote(reading));
        let uncommented = readings.iter().filter_map(|reading| before_comment(reading));
        whole.chain(uncommented).find_map(|name| self.find_text(&name.replace('\\', "/"), folders, extension))
    }

    fn find_text(&mut self, name: &str, folders: &[&Path], extension: Extension) -> Option<PathBuf> {
        // Even asking whether a network path exists would send the user's credentials to its host.
        let is_network = name.starts_with("//") || name.contains("://");
        if !is_network && Path::new(name).is_absolute() && self.exists(Path::new(name)) {
            return Some(name.into());
        }
        let parts: Vec<&str> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let file = *parts.last()?;
        // The path may be from the author's machine, so ever shorter ends of it are tried.
        let starts = (0..parts.len()).filter(|&start| start == 0 || start + LONGEST_TAIL >= parts.len());
        let moved = IMAGE_FOLDERS.map(|folder| [folder, file]);
        let mut tails = starts.map(|start| &parts[start..]).chain(moved.iter().map(|tail| &tail[..]));
        tails.find_map(|tail| folders.iter().find_map(|folder| self.follow(folder, tail, extension)))
    }

    /// Follows `parts` as they are spelt, or else loosely.
    fn follow(&mut self, folder: &Path, parts: &[&str], extension: Extension) -> Option<PathBuf> {
        // A drive letter would replace the folder that it is joined to.
        if parts.iter().any(|part| Path::new(part).components().any(|part| matches!(part, Component::Prefix(_)))) {
            return None;
        }
        let exact = parts.iter().fold(folder.to_path_buf(), |path, part| path.join(part));
        if extension == Extension::AsNamed && self.exists(&exact) {
            return Some(exact);
        }
        let (&file, folders) = parts.split_last()?;
        let mut folder = folder.to_path_buf();
        for &part in folders {
            let entry = if part == ".." { part.into() } else { self.listing(&folder).get(&loose(part))?.clone() };
            folder.push(entry);
        }
        let listing = self.listing(&folder);
        let entry = match extension {
            Extension::AsNamed => listing.get(&loose(file)),
            Extension::AnyImage => image_names(&loose(file)).find_map(|name| listing.get(&name)),
        };
        // The folder may be spelt otherwise than in `exact`, so this is another place for the file to turn up.
        let path = folder.join(entry.map_or(file.as_ref(), OsString::as_os_str));
        self.exists(&path).then_some(path)
    }

    fn listing(&mut self, folder: &Path) -> &HashMap<String, OsString> {
        self.listings.entry(folder.into()).or_insert_with(|| {
            let mut names = self.source.list(folder);
            names.slim_sort_by(Ord::cmp);
            names.into_iter().map(|name| (loose_entry(&name), name)).collect()
        })
    }
}

/// One spelling for any letter case, for macOS's separate accents, and for a URL's spaces.
fn loose(name: &str) -> String {
    join_accents(&name.to_lowercase().replace("%20", " "))
}

/// The folder that holds a file.
pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// The names that an image has in each format.
fn image_names(name: &str) -> impl Iterator<Item = String> + use<> {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    IMAGE_EXTENSIONS.into_iter().map(move |extension| format!("{stem}.{extension}"))
}

/// Whether loading could take a new entry called `arrived` for the one called `wanted` in the same folder: the
/// two differ only in letter case, accents or escapes, or in an image's extension.
pub fn may_stand_for(wanted: &OsStr, arrived: &OsStr) -> bool {
    let [wanted, arrived] = [wanted, arrived].map(loose_entry);
    wanted == arrived || image_names(&wanted).any(|name| name == arrived)
}

fn loose_entry(name: &OsStr) -> String {
    loose(&readings(name.as_encoded_bytes())[0])
}
