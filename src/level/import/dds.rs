//! DDS files, through the `dds` crate. The `image` crate's own decoder drops BC1's cut-out alpha, and reads
//! neither uncompressed files nor anything after BC3.

use crate::level::Stream;
use dds::header::ParseOptions;
use dds::{Channels, ColorFormat, Format, ImageViewMut};
use glam::Vec2;
use image::error::DecodingError;
use image::{ColorType, ImageDecoder, ImageError, ImageFormat, ImageResult};

/// Decodes the first mipmap of the first surface.
pub(super) struct DdsDecoder(dds::Decoder<Box<dyn Stream>>);

impl DdsDecoder {
    pub fn new(file: Box<dyn Stream>) -> ImageResult<Self> {
        dds::Decoder::new_with_options(file, &ParseOptions::new_permissive(None)).map(Self).map_err(failed)
    }
}

impl ImageDecoder for DdsDecoder {
    fn dimensions(&self) -> (u32, u32) {
        (self.0.main_size().width, self.0.main_size().height)
    }

    fn color_type(&self) -> ColorType {
        match self.0.native_color().channels {
            Channels::Rgba | Channels::Alpha => ColorType::Rgba8,
            Channels::Rgb | Channels::Grayscale => ColorType::Rgb8,
        }
    }

    fn read_image(mut self, pixels: &mut [u8]) -> ImageResult<()> {
        let color = if self.color_type().has_alpha() { ColorFormat::RGBA_U8 } else { ColorFormat::RGB_U8 };
        let view = ImageViewMut::new(pixels, self.0.main_size(), color).expect("the buffer has `total_bytes`");
        self.0.read_surface(view).map_err(failed)?;
        // BC5 holds normal maps, without the z that follows from x and y.
        if matches!(self.0.format(), Format::BC5_UNORM | Format::BC5_SNORM) {
            for [x, y, z] in pixels.as_chunks_mut().0 {
                let slope = Vec2::new(f32::from(*x), f32::from(*y)) / 127.5 - 1.0;
                *z = ((1.0 - slope.length_squared()).max(0.0).sqrt() * 127.5 + 128.0) as u8;
            }
        }
        Ok(())
    }

    fn read_image_boxed(self: Box<Self>, pixels: &mut [u8]) -> ImageResult<()> {
        (*self).read_image(pixels)
    }
}

fn failed(error: dds::DecodingError) -> ImageError {
    ImageError::Decoding(DecodingError::new(ImageFormat::Dds.into(), error))
}
