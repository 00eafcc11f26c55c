//! KTX2 files of Basis Universal, both ETC1S and UASTC, through the `basisu` crate.

use crate::level::Stream;
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::error::{DecodingError, ImageFormatHint};
use image::{ColorType, ImageDecoder, ImageError, ImageResult};

pub(super) const SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

/// Decodes the first mipmap of the first image.
pub(super) struct Ktx2Decoder {
    file: Vec<u8>,
    size: (u32, u32),
    color: ColorType,
}

impl Ktx2Decoder {
    pub fn new(mut stream: Box<dyn Stream>) -> ImageResult<Self> {
        let mut file = Vec::new();
        stream.read_to_end(&mut file)?;
        let transcoder = Transcoder::new(&file).map_err(failed)?;
        let color = if transcoder.has_alpha() { ColorType::Rgba8 } else { ColorType::Rgb8 };
        Ok(Self { size: transcoder.base_dimensions(), color, file })
    }
}

impl ImageDecoder for Ktx2Decoder {
    fn dimensions(&self) -> (u32, u32) {
        self.size
    }

    fn color_type(&self) -> ColorType {
        self.color
    }

    fn read_image(self, pixels: &mut [u8]) -> ImageResult<()> {
        let transcoder = Transcoder::new(&self.file).map_err(failed)?;
        let rgba = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(failed)?;
        let channels = self.color.channel_count().into();
        for (pixel, decoded) in pixels.chunks_exact_mut(channels).zip(rgba.as_chunks::<4>().0) {
            pixel.copy_from_slice(&decoded[..channels]);
        }
        Ok(())
    }

    fn read_image_boxed(self: Box<Self>, pixels: &mut [u8]) -> ImageResult<()> {
        (*self).read_image(pixels)
    }
}

fn failed(error: basisu::Error) -> ImageError {
    let cause = format!("it is broken, or is not Basis Universal ({error:?})");
    ImageError::Decoding(DecodingError::new(ImageFormatHint::Name("KTX2".into()), cause))
}
