//! Decoding one image.

use super::memo::ImageSource;
use crate::level::limits::{self, has_room};
use crate::level::text::{LFS_POINTER, is_lfs_pointer};
use crate::level::{FileSource, Stream};
use glam::UVec2;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};
use std::io::Cursor;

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
struct Opened {
    decoder: Box<dyn ImageDecoder>,
    header: Header,
}

impl ImageSource {
    pub(super) fn header(&self, files: &dyn FileSource) -> Result<Header, String> {
        self.open(files).map(|opened| opened.header)
    }

    pub(super) fn decode(&self, files: &dyn FileSource) -> Result<DynamicImage, String> {
        let Opened { decoder, header } = self.open(files)?;
        if !has_room(header.peak_bytes) {
            return Err(format!(
                "there is not enough memory to decode its {} × {} pixels",
                header.size.x, header.size.y
            ));
        }
        DynamicImage::from_decoder(decoder).map_err(|error| error.to_string())
    }

    /// The content tells the format. TGA has no signature, so there the extension does.
    fn open(&self, files: &dyn FileSource) -> Result<Opened, String> {
        let (mut file, extension): (Box<dyn Stream>, _) = match self {
            Self::File(path) => (files.open(path).map_err(|error| error.to_string())?, path.extension()),
            Self::Bytes(bytes) => (Box::new(Cursor::new(bytes.clone())), None),
        };
        let start = file.fill_buf().map_err(|error| error.to_string())?;
        if is_lfs_pointer(start) {
            return Err(LFS_POINTER.into());
        }
        let is_tga = extension.is_some_and(|extension| extension.eq_ignore_ascii_case("tga"));
        let signed = image::guess_format(start).ok().filter(|format| FORMATS.contains(format));
        let format = signed.or(is_tga.then_some(ImageFormat::Tga)).ok_or(UNKNOWN_FORMAT)?;
        let decoder = decoder(file, format).map_err(|error| error.to_string())?;

        let (width, height) = decoder.dimensions();
        if !(1..=limits::IMAGE_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
            return Err(format!("it has {width} × {height} pixels; the limit is {} in all", limits::IMAGE_PIXELS));
        }
        let decoded_bytes = decoder.total_bytes();
        // Some decoders write straight into the result. The others first hold planes, coefficients or floats.
        let is_direct = matches!(format, ImageFormat::Png | ImageFormat::Bmp | ImageFormat::Dds);
        let peak_bytes = if is_direct { decoded_bytes * 9 / 8 } else { decoded_bytes * 3 };
        let has_alpha = decoder.color_type().has_alpha();
        Ok(Opened { decoder, header: Header { size: UVec2::new(width, height), has_alpha, decoded_bytes, peak_bytes } })
    }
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
