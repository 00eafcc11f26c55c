//! The images of a level, each decoded once, and some of them while the level's file is still being read.

use super::memo::{ImageSource, Memo};
use crate::level::limits::{self, has_room};
use crate::level::text::{LFS_POINTER, is_lfs_pointer};
use crate::level::{FileSource, Stream};
use glam::UVec2;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};
use std::collections::HashMap;
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

/// While the level's file is being read, the images that it needs are not all known, so only one part in
/// this many of the texture memory is spent on them.
const PREFETCH_SHARE: u64 = 8;
const PREFETCH_MARGIN: u64 = 4;

/// One of [`Images`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ImageId(usize);

/// An image with the name by which a material refers to it.
pub struct NamedImage {
    pub id: ImageId,
    pub name: String,
}

pub struct Images {
    files: Arc<dyn FileSource>,
    texture_memory: u64,
    prefetched_bytes: u64,
    entries: Vec<ImageEntry>,
    by_identity: HashMap<PathBuf, ImageId>,
}

struct ImageEntry {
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
            self.entries.push(ImageEntry { source, header, pixels, is_prefetched: false });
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

impl ImageEntry {
    fn take_pixels(&self) -> Pixels {
        std::mem::replace(&mut *self.pixels.lock().unwrap_or_else(PoisonError::into_inner), Pixels::Taken)
    }
}

/// The formats that are told by their signatures.
const FORMATS: &[ImageFormat] = {
    use ImageFormat::{Bmp, Dds, Jpeg, OpenExr, Png, Tiff, WebP};
    match (cfg!(feature = "images"), cfg!(feature = "gltf")) {
        (true, _) => &[Png, Jpeg, Bmp, Tiff, WebP, OpenExr, Dds],
        (false, true) => &[Png, Jpeg, Bmp, WebP],
        (false, false) => &[Png, Jpeg, Bmp],
    }
};

const UNKNOWN_FORMAT: &str = if cfg!(feature = "images") {
    "it is not PNG, JPEG, TGA, BMP, TIFF, WebP, EXR or DDS"
} else {
    "it is not PNG, JPEG, TGA or BMP, and this build lacks the feature `images`"
};

/// What is known of an image without decoding it.
#[derive(Clone, Copy)]
pub(in crate::level) struct Header {
    pub size: UVec2,
    pub has_alpha: bool,
    pub decoded_bytes: u64,
    /// About the most that decoding takes at once.
    pub peak_bytes: u64,
}

/// An image whose header has been read.
struct OpenImage {
    decoder: Box<dyn ImageDecoder>,
    header: Header,
}

impl ImageSource {
    pub(super) fn header(&self, files: &dyn FileSource) -> Result<Header, String> {
        self.open(files).map(|opened| opened.header)
    }

    pub(super) fn decode(&self, files: &dyn FileSource) -> Result<DynamicImage, String> {
        let OpenImage { decoder, header } = self.open(files)?;
        if !has_room(header.peak_bytes) {
            return Err(format!(
                "there is not enough memory to decode its {} × {} pixels",
                header.size.x, header.size.y
            ));
        }
        DynamicImage::from_decoder(decoder).map_err(one_line)
    }

    fn stream(&self, files: &dyn FileSource) -> std::io::Result<Box<dyn Stream>> {
        match self {
            Self::File(path) => files.open(path),
            Self::Bytes(bytes) => Ok(Box::new(Cursor::new(bytes.clone()))),
        }
    }

    /// The content tells the format. TGA has no signature, so there the extension does.
    fn open(&self, files: &dyn FileSource) -> Result<OpenImage, String> {
        let mut file = self.stream(files).map_err(one_line)?;
        let start = file.fill_buf().map_err(one_line)?;
        if is_lfs_pointer(start) {
            return Err(LFS_POINTER.into());
        }
        let is_tga =
            matches!(self, Self::File(path) if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("tga")));
        let signed = image::guess_format(start).ok().filter(|format| FORMATS.contains(format));
        let format = signed.or(is_tga.then_some(ImageFormat::Tga));
        let decoder = match format {
            #[cfg(feature = "gltf")]
            _ if start.starts_with(super::ktx2::SIGNATURE) => {
                Box::new(super::ktx2::Ktx2Decoder::new(file).map_err(one_line)?)
            }
            Some(format) => decoder(file, format).map_err(one_line)?,
            None => return Err(UNKNOWN_FORMAT.into()),
        };

        let (width, height) = decoder.dimensions();
        if !(1..=limits::IMAGE_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
            return Err(format!("it has {width} × {height} pixels; the limit is {} in all", limits::IMAGE_PIXELS));
        }
        let decoded_bytes = decoder.total_bytes();
        // Some decoders write straight into the result. The others first hold planes, coefficients or floats.
        let is_direct = matches!(format, Some(ImageFormat::Png | ImageFormat::Bmp | ImageFormat::Dds));
        let peak_bytes = if is_direct { decoded_bytes * 9 / 8 } else { decoded_bytes * 3 };
        let has_alpha = decoder.color_type().has_alpha();
        Ok(OpenImage {
            decoder,
            header: Header { size: UVec2::new(width, height), has_alpha, decoded_bytes, peak_bytes },
        })
    }
}

/// Some decoders' messages have several lines.
fn one_line(error: impl std::fmt::Display) -> String {
    error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn decoder(file: Box<dyn Stream>, format: ImageFormat) -> ImageResult<Box<dyn ImageDecoder>> {
    #[cfg(feature = "images")]
    if format == ImageFormat::Dds {
        return Ok(Box::new(super::dds::DdsDecoder::new(file)?));
    }
    let mut reader = ImageReader::with_format(file, format);
    let mut memory = image::Limits::no_limits();
    memory.max_alloc = Some(limits::IMAGE_PIXELS * 8);
    reader.limits(memory);
    Ok(Box::new(reader.into_decoder()?))
}
