//! What a buffer's or an image's URI stands for. Nothing is ever fetched.

use crate::level::FileSource;
use crate::level::paths::{Extension, Finder, folder_of};
use crate::level::text::excerpt;
use data_url::DataUrl;
use percent_encoding::percent_decode_str;
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) enum Resource {
    Embedded(Vec<u8>),
    File(PathBuf),
}

pub(super) struct Resolver<'a> {
    pub finder: Finder,
    folder: &'a Path,
}

impl<'a> Resolver<'a> {
    pub fn new(source: Arc<dyn FileSource>, level: &'a Path) -> Self {
        Self { finder: Finder::new(source), folder: folder_of(level) }
    }

    /// Files are looked for as an MTL's are, which tries only the end of a network address, and here.
    pub fn resolve(&mut self, uri: &str, extension: Extension) -> Result<Resource, String> {
        if let Ok(data) = DataUrl::process(uri) {
            let decoded = data.decode_to_vec().map_err(|error| format!("its embedded data is broken: {error}"))?;
            return Ok(Resource::Embedded(decoded.0));
        }
        // Not every exporter escapes a name that has a % of its own.
        let spellings: [Cow<[u8]>; 2] = [percent_decode_str(uri).into(), uri.as_bytes().into()];
        let found = spellings.iter().find_map(|name| self.finder.find(name, &[self.folder], extension));
        found.map(Resource::File).ok_or_else(|| {
            let is_remote = uri.starts_with("//") || (uri.contains("://") && !uri.starts_with("file:///"));
            let cause = if is_remote { "is on a network, and is never fetched" } else { "was not found" };
            format!("'{}' {cause}", excerpt(&spellings[0]))
        })
    }
}

/// The file that a URI names, to show to people.
pub(super) fn file_name(uri: &str) -> Option<String> {
    DataUrl::process(uri).is_err().then(|| percent_decode_str(uri).decode_utf8_lossy().into())
}
