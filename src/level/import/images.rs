//! The images of a level, each decoded once, and some of them while the level's file is still being read.

use super::decode::Header;
use super::memo::{ImageSource, Memo};
use crate::level::FileSource;
use crate::level::limits::has_room;
use image::DynamicImage;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

/// While the level's file is being read, the images that it needs are not all known, so only one part in
/// this many of the texture memory is spent on them.
const PREFETCH_SHARE: u64 = 8;
const PREFETCH_MARGIN: u64 = 4;

/// One of [`Images`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ImageId(usize);

pub struct Images {
    files: Arc<dyn FileSource>,
    texture_memory: u64,
    prefetched_bytes: u64,
    entries: Vec<Entry>,
    by_identity: HashMap<PathBuf, ImageId>,
}

struct Entry {
    source: ImageSource,
    header: Result<Header, String>,
    pixels: Arc<Mutex<Pixels>>,
    is_prefetched: bool,
}

enum Pixels {
    Waiting,
    Ready(Result<DynamicImage, String>),
    Taken,
}

impl Images {
    pub fn new(files: Arc<dyn FileSource>, texture_memory: u64) -> Self {
        Self { files, texture_memory, prefetched_bytes: 0, entries: Vec::new(), by_identity: HashMap::new() }
    }

    /// Reads an image's header. Every spelling of one file gets the same id.
    pub fn add(&mut self, source: ImageSource) -> ImageId {
        let new = ImageId(self.entries.len());
        let image = match &source {
            ImageSource::File(path) => {
                *self.by_identity.entry(self.files.identify(path).unwrap_or_else(|| path.clone())).or_insert(new)
            }
            ImageSource::Bytes(_) => new,
        };
        if image == new {
            let (header, pixels) = (source.header(&*self.files), Arc::new(Mutex::new(Pixels::Waiting)));
            self.entries.push(Entry { source, header, pixels, is_prefetched: false });
        }
        image
    }

    /// Starts decoding an image on another thread, if there is memory to spare.
    pub fn prefetch(&mut self, image: ImageId) {
        let entry = &mut self.entries[image.0];
        let Ok(Header { decoded_bytes, peak_bytes, .. }) = entry.header else { return };
        if entry.is_prefetched || self.prefetched_bytes + decoded_bytes > self.texture_memory / PREFETCH_SHARE {
            return;
        }
        // Other threads allocate meanwhile, so this leaves them a wide margin.
        if !has_room(PREFETCH_MARGIN * (self.prefetched_bytes + peak_bytes)) {
            return;
        }
        entry.is_prefetched = true;
        self.prefetched_bytes += decoded_bytes;
        if self.files.memo().may_recall(&entry.source) {
            return;
        }
        let (files, source, pixels) = (self.files.clone(), entry.source.clone(), entry.pixels.clone());
        rayon::spawn(move || {
            let mut pixels = pixels.lock().unwrap_or_else(PoisonError::into_inner);
            if matches!(*pixels, Pixels::Waiting) {
                *pixels = Pixels::Ready(source.decode(&*files));
            }
        });
    }

    pub(in crate::level) fn prefetched_bytes(&self) -> u64 {
        self.prefetched_bytes
    }

    /// `None` for an image that cannot be used; [`take`](Self::take) says why.
    pub(in crate::level) fn header(&self, image: ImageId) -> Option<Header> {
        self.entries[image.0].header.as_ref().ok().copied()
    }

    pub(in crate::level) fn source(&self, image: ImageId) -> &ImageSource {
        &self.entries[image.0].source
    }

    pub(in crate::level) fn memo(&self) -> &dyn Memo {
        self.files.memo()
    }

    /// The decoded image. It is not kept.
    pub(in crate::level) fn take(&self, image: ImageId) -> Result<DynamicImage, String> {
        let entry = &self.entries[image.0];
        entry.header.clone()?;
        if let Pixels::Ready(image) = entry.take_pixels() { image } else { entry.source.decode(&*self.files) }
    }

    /// Frees or cancels what was prefetched for any other image.
    pub(in crate::level) fn keep_only(&self, is_wanted: impl Fn(ImageId) -> bool) {
        for (_, entry) in self.entries.iter().enumerate().filter(|&(index, _)| !is_wanted(ImageId(index))) {
            entry.take_pixels();
        }
    }
}

impl Entry {
    fn take_pixels(&self) -> Pixels {
        std::mem::replace(&mut *self.pixels.lock().unwrap_or_else(PoisonError::into_inner), Pixels::Taken)
    }
}
