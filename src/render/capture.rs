//! Drawing into a texture, and from there into the bytes of an image file.

use super::{Gpu, GpuError, GpuLevel, Output, Renderer};
use crate::frame::{FramePlan, FrameReport, milliseconds};
use glam::UVec2;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::codecs::{bmp::BmpEncoder, jpeg::JpegEncoder, tga::TgaEncoder};
use image::{ImageResult, RgbImage};
use std::time::Instant;
use wgpu::{TextureFormat, TextureUsages};

pub struct Offscreen {
    pub output: Output,
}

impl Offscreen {
    /// The format to give a renderer that has no window.
    pub const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

    pub fn new(renderer: &Renderer, size: UVec2) -> Result<Self, GpuError> {
        let limit = renderer.gpu.limits.max_texture_dimension_2d;
        if size.max_element() > limit {
            return Err(GpuError::TooLarge { width: size.x, height: size.y, limit });
        }
        renderer
            .gpu
            .attempt(|| Self { output: Output::new(&renderer.gpu, size, renderer.format, TextureUsages::COPY_SRC) })
    }

    /// Draws a frame and waits for it.
    pub fn draw(
        &self,
        renderer: &mut Renderer,
        level: &mut GpuLevel,
        plan: &FramePlan,
    ) -> Result<FrameReport, GpuError> {
        renderer.prepare(level, plan)?;
        let started = Instant::now();
        let report = renderer.draw(level, plan, &self.output)?;
        renderer.gpu.finish()?;
        let frame_ms = Some(plan.report.cpu_ms + milliseconds(started.elapsed()));
        Ok(FrameReport { frame_ms, ..report }.with_passes(renderer.take_times().pop().and_then(|timed| timed.passes)))
    }

    pub fn read(&self, gpu: &Gpu) -> Result<RgbImage, GpuError> {
        let texture = self.output.view.texture();
        let (width, height) = (texture.width(), texture.height());
        let row_bytes = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.buffer("read-back", u64::from(row_bytes) * u64::from(height), wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        gpu.queue.submit([encoder.finish()]);

        let bytes = gpu.read(&buffer)?;
        let channels = if texture.format() == TextureFormat::Bgra8UnormSrgb { [2, 1, 0] } else { [0, 1, 2] };
        Ok(RgbImage::from_fn(width, height, |x, y| {
            let start = y as usize * row_bytes as usize + x as usize * 4;
            image::Rgb(channels.map(|channel| bytes[start + channel]))
        }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureFormat {
    Png,
    Jpeg,
    Bmp,
    Tga,
}

impl PictureFormat {
    const JPEG_QUALITY: u8 = 92;

    pub fn encode(self, picture: &RgbImage) -> ImageResult<Vec<u8>> {
        let mut bytes = Vec::new();
        let file = &mut bytes;
        match self {
            Self::Png => picture.write_with_encoder(PngEncoder::new_with_quality(
                file,
                CompressionType::Fast,
                FilterType::Adaptive,
            )),
            Self::Jpeg => picture.write_with_encoder(JpegEncoder::new_with_quality(file, Self::JPEG_QUALITY)),
            Self::Bmp => picture.write_with_encoder(BmpEncoder::new(file)),
            Self::Tga => picture.write_with_encoder(TgaEncoder::new(file)),
        }?;
        Ok(bytes)
    }
}
