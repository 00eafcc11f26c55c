//! Finding the file that a name in another file means.

use super::FileSource;
use super::text::{before_comment, readings, unquote};
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use unicode_normalization::UnicodeNormalization;

/// Where images are usually moved to when a level is shared.
const IMAGE_FOLDERS: [&str; 5] = ["textures", "texture", "maps", "images", "materials"];
/// The most folders from the end of an author's path that are tried here.
const LONGEST_TAIL: usize = 8;

pub(super) struct Finder {
    pub source: Arc<dyn FileSource>,
    /// Each folder's entries, by their loose names.
    listings: HashMap<PathBuf, HashMap<String, OsString>>,
}

impl Finder {
    pub fn new(source: Arc<dyn FileSource>) -> Self {
        Self { source, listings: HashMap::new() }
    }

    /// The regular file that `name` means, looking from each of `folders`.
    pub fn find(&mut self, name: &[u8], folders: &[&Path]) -> Option<PathBuf> {
        let readings = readings(name);
        let whole = readings.iter().map(|reading| unquote(reading));
        let uncommented = readings.iter().filter_map(|reading| before_comment(reading));
        whole.chain(uncommented).find_map(|name| self.find_text(&name.replace('\\', "/"), folders))
    }

    fn find_text(&mut self, name: &str, folders: &[&Path]) -> Option<PathBuf> {
        // Even asking whether a network path exists would send the user's credentials to its host.
        let is_network = name.starts_with("//") || name.contains("://");
        if !is_network && Path::new(name).is_absolute() && self.source.identify(Path::new(name)).is_some() {
            return Some(name.into());
        }
        let parts: Vec<&str> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let file = *parts.last()?;
        // The path may be from the author's machine, so ever shorter ends of it are tried.
        let starts = (0..parts.len()).filter(|&start| start == 0 || start + LONGEST_TAIL >= parts.len());
        let moved = IMAGE_FOLDERS.map(|folder| [folder, file]);
        let mut tails = starts.map(|start| &parts[start..]).chain(moved.iter().map(|tail| &tail[..]));
        tails.find_map(|tail| folders.iter().find_map(|folder| self.follow(folder, tail)))
    }

    /// Follows `parts` as they are spelt, or else loosely.
    fn follow(&mut self, folder: &Path, parts: &[&str]) -> Option<PathBuf> {
        // A drive letter would replace the folder that it is joined to.
        if parts
            .iter()
            .any(|part| Path::new(part).components().any(|part| matches!(part, std::path::Component::Prefix(_))))
        {
            return None;
        }
        let mut path = parts.iter().fold(folder.to_path_buf(), |path, part| path.join(part));
        if self.source.identify(&path).is_none() {
            path = folder.into();
            for &part in parts {
                let entry = if part == ".." { part.into() } else { self.listing(&path).get(&loose(part))?.clone() };
                path.push(entry);
            }
        }
        self.source.identify(&path).map(|_| path)
    }

    fn listing(&mut self, folder: &Path) -> &HashMap<String, OsString> {
        self.listings.entry(folder.into()).or_insert_with(|| {
            let mut names = self.source.list(folder);
            names.sort();
            names.into_iter().map(|name| (loose(&readings(name.as_encoded_bytes())[0]), name)).collect()
        })
    }
}

/// One spelling for any letter case, for macOS's separate accents, and for a URL's spaces.
fn loose(name: &str) -> String {
    name.to_lowercase().replace("%20", " ").nfc().collect()
}

/// The folder that holds a file.
pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// Where a file that was not found is likeliest to turn up.
pub(super) fn expected_at(name: &[u8], folder: &Path) -> PathBuf {
    let name = readings(name).swap_remove(0);
    let parts = unquote(&name).split(['/', '\\']).filter(|part| !part.is_empty() && !part.contains(':'));
    parts.fold(folder.into(), |path: PathBuf, part| path.join(part))
}
