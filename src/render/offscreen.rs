//! Drawing a plan into a texture: at once and from there into an image file, or a slice at a time.

use super::gpu::{Gpu, GpuError};
use super::level::GpuLevel;
use super::renderer::Renderer;
use super::targets::Output;
use crate::frame::{FramePlan, FrameReport, PassKind, PassPlan, PassTimes, SliceSize, Slicer, milliseconds};
use glam::UVec2;
use image::codecs::jpeg::JpegEncoder;
use image::{ImageFormat, ImageResult, RgbImage};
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

pub fn encode_picture(picture: &RgbImage, format: ImageFormat) -> ImageResult<Vec<u8>> {
    let mut file = std::io::Cursor::new(Vec::new());
    match format {
        ImageFormat::Jpeg => picture.write_with_encoder(JpegEncoder::new_with_quality(&mut file, 92))?,
        _ => picture.write_to(&mut file, format)?,
    }
    Ok(file.into_inner())
}

/// An exact picture that is drawn a slice at a time, into the renderer's scratch picture.
pub struct Progressive {
    pub plan: FramePlan,
    slices: Slicer,
    cpu_ms: f64,
    /// The time spent on it so far, and the part of that which was shadow maps.
    pub spent_ms: f64,
    pub shadow_ms: f64,
    passes: Option<PassTimes>,
}

impl Progressive {
    /// The plan must have been prepared. Until it is finished, the renderer may only show its kept picture.
    pub fn new(renderer: &mut Renderer, level: &GpuLevel, plan: FramePlan, size: SliceSize) -> Self {
        renderer.upload(level, &plan);
        let cpu_ms = plan.report.cpu_ms;
        let (slices, passes) = (Slicer::new(size), Some(PassTimes::new()));
        Self { plan, slices, cpu_ms, spent_ms: cpu_ms, shadow_ms: 0.0, passes }
    }

    /// Draws at least one slice, and goes on for about this long. Once all are drawn, the picture becomes
    /// the kept one, and its figures are returned.
    pub fn advance(
        &mut self,
        renderer: &mut Renderer,
        level: &GpuLevel,
        turn_ms: f64,
    ) -> Result<Option<FrameReport>, GpuError> {
        let until = self.spent_ms + turn_ms;
        while let Some(slice) = self.slices.next(&self.plan) {
            self.draw(renderer, level, slice)?;
            if self.spent_ms >= until && !self.unfinished().is_empty() {
                return Ok(None);
            }
        }
        renderer.keep_scratch_picture();
        let report = FrameReport { cpu_ms: self.cpu_ms, frame_ms: Some(self.spent_ms), ..self.plan.report.clone() };
        Ok(Some(report.with_passes(self.passes.take())))
    }

    pub fn unfinished(&self) -> &[PassPlan] {
        self.slices.unfinished(&self.plan)
    }

    fn draw(&mut self, renderer: &mut Renderer, level: &GpuLevel, slice: PassPlan) -> Result<(), GpuError> {
        let (started, kind) = (Instant::now(), slice.pass.kind());
        self.cpu_ms += renderer.draw_passes(level, &self.plan, &[slice], &renderer.scratch_picture())?;
        renderer.gpu.finish()?;
        let spent = milliseconds(started.elapsed());
        self.spent_ms += spent;
        self.shadow_ms += if kind == PassKind::Shadows { spent } else { 0.0 };
        let time = renderer.take_times().pop().and_then(|timed| timed.passes?.remove(&kind));
        self.passes = self.passes.take().zip(time).map(|(mut passes, time)| {
            *passes.entry(kind).or_default() += time;
            passes
        });
        Ok(())
    }
}
