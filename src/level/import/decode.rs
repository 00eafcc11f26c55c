//! Decoding one image.

use crate::level::text::{LFS_POINTER, is_lfs_pointer};
use crate::level::{FileSource, Stream, limits};
use glam::UVec2;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

/// Where an encoded image is.
#[derive(Clone, Debug)]
pub enum ImageSource {
    File(PathBuf),
    /// Embedded in the level's own file.
    Bytes(Arc<[u8]>),
}

/// What is known of an image without decoding it.
#[derive(Clone, Copy)]
pub(in crate::level) struct Header {
    pub size: UVec2,
    pub has_alpha: bool,
    pub decoded_bytes: u64,
}

impl ImageSource {
    pub(super) fn header(&self, files: &dyn FileSource) -> Result<Header, String> {
        self.decoder(files).map(|decoder| Header {
            size: decoder.dimensions().into(),
            has_alpha: decoder.color_type().has_alpha(),
            decoded_bytes: decoder.total_bytes(),
        })
    }

    pub(super) fn decode(&self, files: &dyn FileSource) -> Result<DynamicImage, String> {
        DynamicImage::from_decoder(self.decoder(files)?).map_err(|error| error.to_string())
    }

    /// The content tells the format. TGA has no signature, so there the extension does.
    fn decoder(&self, files: &dyn FileSource) -> Result<impl ImageDecoder + use<>, String> {
        let (mut file, extension): (Box<dyn Stream>, _) = match self {
            Self::File(path) => (files.open(path).map_err(|error| error.to_string())?, path.extension()),
            Self::Bytes(bytes) => (Box::new(Cursor::new(bytes.clone())), None),
        };
        let start = file.fill_buf().map_err(|error| error.to_string())?;
        if is_lfs_pointer(start) {
            return Err(LFS_POINTER.into());
        }
        let is_tga = extension.is_some_and(|extension| extension.eq_ignore_ascii_case("tga"));
        let signed = image::guess_format(start).ok().filter(ImageFormat::reading_enabled);
        let format = signed.or(is_tga.then_some(ImageFormat::Tga)).ok_or("it is not PNG, JPEG, TGA or BMP")?;
        let mut reader = ImageReader::with_format(file, format);
        let mut memory = image::Limits::no_limits();
        memory.max_alloc = Some(limits::IMAGE_PIXELS * 8);
        reader.limits(memory);
        let decoder = reader.into_decoder().map_err(|error| error.to_string())?;
        let (width, height) = decoder.dimensions();
        match u64::from(width) * u64::from(height) {
            1..=limits::IMAGE_PIXELS => Ok(decoder),
            _ => Err(format!("it has {width} × {height} pixels; the limit is {} in all", limits::IMAGE_PIXELS)),
        }
    }
}
