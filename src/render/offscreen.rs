//! Drawing a plan into a texture, and from there into an image file.

use super::gpu::{Gpu, GpuError};
use super::level::GpuLevel;
use super::renderer::Renderer;
use super::targets::Output;
use crate::frame::{FramePlan, FrameReport, milliseconds};
use crate::platform::Instant;
use glam::UVec2;
use image::codecs::{bmp::BmpEncoder, jpeg::JpegEncoder, png::PngEncoder, tga::TgaEncoder};
use image::{ImageFormat, ImageResult, RgbImage};
use std::sync::{Arc, OnceLock};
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
        renderer.make_pipelines(level, &plan.style, &plan.passes);
        let started = Instant::now();
        let report = renderer.draw(level, plan, &self.output)?;
        renderer.gpu.finish()?;
        let frame_ms = Some(plan.report.cpu_ms + milliseconds(started.elapsed()));
        Ok(FrameReport { frame_ms, ..report }.with_passes(renderer.take_times().pop().and_then(|timed| timed.passes)))
    }

    /// Waits for the picture, which only a desktop can.
    pub fn read(&self, gpu: &Gpu) -> Result<RgbImage, GpuError> {
        let read_back = self.begin_read(gpu)?;
        // Another thread that waits on the device may be the one to report the copy, a moment later.
        loop {
            match read_back.picture(gpu) {
                Some(picture) => return picture,
                None => std::thread::yield_now(),
            }
        }
    }

    pub fn begin_read(&self, gpu: &Gpu) -> Result<ReadBack, GpuError> {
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
        gpu.check()?;
        let mapped = Arc::new(OnceLock::new());
        let outcome = mapped.clone();
        buffer.map_async(wgpu::MapMode::Read, .., move |_| _ = outcome.set(()));
        gpu.finish()?;
        Ok(ReadBack { buffer, texture: texture.clone(), mapped })
    }
}

/// A picture on its way to the CPU.
pub struct ReadBack {
    buffer: wgpu::Buffer,
    texture: wgpu::Texture,
    mapped: Arc<OnceLock<()>>,
}

impl ReadBack {
    pub fn picture(&self, gpu: &Gpu) -> Option<Result<RgbImage, GpuError>> {
        let _ = gpu.device.poll(wgpu::PollType::Poll);
        self.mapped.get()?;
        let (texture, bytes) = (&self.texture, self.buffer.get_mapped_range(..));
        let channels = if texture.format() == TextureFormat::Bgra8UnormSrgb { [2, 1, 0] } else { [0, 1, 2] };
        Some(bytes.map_err(|error| GpuError::Lost(error.to_string())).map(|bytes| {
            let (bytes, row_bytes) = (&bytes[..], bytes.len() / texture.height() as usize);
            RgbImage::from_fn(texture.width(), texture.height(), |x, y| {
                let start = y as usize * row_bytes + x as usize * 4;
                image::Rgb(channels.map(|channel| bytes[start + channel]))
            })
        }))
    }
}

/// As JPEG, BMP or TGA, or else as PNG. `write_to` would compile every other encoder too.
pub fn encode_picture(picture: &RgbImage, format: ImageFormat) -> ImageResult<Vec<u8>> {
    let mut file = Vec::new();
    match format {
        ImageFormat::Jpeg => picture.write_with_encoder(JpegEncoder::new_with_quality(&mut file, 92))?,
        ImageFormat::Bmp => picture.write_with_encoder(BmpEncoder::new(&mut file))?,
        ImageFormat::Tga => picture.write_with_encoder(TgaEncoder::new(&mut file))?,
        _ => picture.write_with_encoder(PngEncoder::new(&mut file))?,
    }
    Ok(file)
}
