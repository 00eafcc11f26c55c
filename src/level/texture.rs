//! Images with their mipmaps, and making images smaller.
//!
//! Colours are averaged in linear light, so that fine patterns keep their brightness.

use glam::UVec2;
use image::buffer::ConvertBuffer;
use image::{DynamicImage, RgbaImage};
use std::sync::LazyLock;

/// What a texture's texels hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum TextureKind {
    /// sRGB colour and linear alpha, in four bytes.
    Color,
    /// Opacity, or another number such as roughness, in one byte.
    Mask,
    /// A tangent-space normal with +Y along rising v, in the first three of four bytes.
    Normal,
}

impl TextureKind {
    /// The size of a texel.
    pub fn bytes_per_texel(self) -> usize {
        if self == Self::Mask { 1 } else { 4 }
    }
}

/// An image ready for upload.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texture {
    /// What the texels hold.
    pub kind: TextureKind,
    /// The size of the first mipmap.
    pub size: UVec2,
    /// Every mipmap down to one texel, each with its top row first.
    pub mips: Vec<Vec<u8>>,
    /// For pixel art, which is sampled without filtering: how many mipmaps keep the atlas's tiles apart.
    pub crisp_mips: Option<usize>,
}

impl Texture {
    /// The size of a mipmap.
    pub fn mip_size(&self, mip: usize) -> UVec2 {
        (self.size >> mip as u32).max(UVec2::ONE)
    }

    /// The size of the mipmaps that are sampled, and so uploaded.
    pub(crate) fn device_bytes(&self) -> usize {
        self.mips.iter().take(self.crisp_mips.unwrap_or(usize::MAX).max(1)).map(Vec::len).sum()
    }

    pub(crate) fn new(kind: TextureKind, size: UVec2, texels: Vec<u8>) -> Self {
        let mut texture = Self { kind, size, mips: vec![texels], crisp_mips: None };
        for mip in 0..size.max_element().ilog2() as usize {
            let (texels, size) = (&texture.mips[mip], texture.mip_size(mip));
            texture.mips.push(match kind {
                TextureKind::Color => halve::<4>(texels, size, ColorSpace::Srgb),
                TextureKind::Normal => halve::<4>(texels, size, ColorSpace::Linear),
                TextureKind::Mask => halve::<1>(texels, size, ColorSpace::Linear),
            });
        }
        texture
    }
}

/// What an image's colour channels hold. Alpha is always linear.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ColorSpace {
    Srgb,
    Linear,
}

/// Bytes to 13-bit linear values and back: enough to tell all sRGB bytes apart.
struct Curve {
    decode: [u32; 256],
    encode: [u8; Self::STEPS],
}

impl Curve {
    const STEPS: usize = 1 << 13;

    fn of(space: ColorSpace) -> &'static Self {
        static SRGB: LazyLock<Curve> = LazyLock::new(|| Curve::new(srgb_to_linear, linear_to_srgb));
        static LINEAR: LazyLock<Curve> = LazyLock::new(|| Curve::new(|value| value, |value| value));
        if space == ColorSpace::Srgb { &SRGB } else { &LINEAR }
    }

    fn new(decode: fn(f32) -> f32, encode: fn(f32) -> f32) -> Self {
        let top = (Self::STEPS - 1) as f32;
        Self {
            decode: std::array::from_fn(|byte| (decode(byte as f32 / 255.0) * top).round() as u32),
            encode: std::array::from_fn(|step| (encode(step as f32 / top) * 255.0).round() as u8),
        }
    }
}

/// The next mipmap of texels with `N` channels.
pub(super) fn halve<const N: usize>(texels: &[u8], size: UVec2, space: ColorSpace) -> Vec<u8> {
    let curve = Curve::of(space);
    let (texels, [width, height]) = (texels.as_chunks::<N>().0, size.to_array().map(|side| side as usize));
    let mut halved = Vec::with_capacity(texels.len() / 4 + 1);
    for y in 0..(height / 2).max(1) {
        let [upper, lower] = [2 * y, (2 * y + 1).min(height - 1)].map(|row| &texels[row * width..][..width]);
        halved.extend((0..(width / 2).max(1)).map(|x| {
            let right = (2 * x + 1).min(width - 1);
            average(&[upper[2 * x], upper[right], lower[2 * x], lower[right]], curve)
        }));
    }
    halved.into_flattened()
}

#[inline]
fn average<const N: usize>(four: &[[u8; N]; 4], curve: &Curve) -> [u8; N] {
    let alphas = four.map(|texel| texel.get(3).map_or(255, |&alpha| u32::from(alpha)));
    let alpha: u32 = alphas.iter().sum();
    std::array::from_fn(|channel| {
        let values = four.map(|texel| curve.decode[usize::from(texel[channel])]);
        let mean = match alpha {
            _ if channel == 3 => return ((alpha + 2) / 4) as u8,
            0 | 1020 => (values.iter().sum::<u32>() + 2) / 4,
            // The colour of clear texels must not leak into a cut-out's edge.
            _ => values.iter().zip(alphas).map(|(value, alpha)| value * alpha).sum::<u32>() / alpha,
        };
        curve.encode[mean as usize % Curve::STEPS]
    })
}

/// Floats hold linear light, where bytes hold `space`. Any other image is returned as it is.
pub(super) fn quantize(image: DynamicImage, space: ColorSpace) -> DynamicImage {
    let floats: &[f32] = match &image {
        DynamicImage::ImageRgb32F(image) => image,
        DynamicImage::ImageRgba32F(image) => image,
        _ => return image,
    };
    let (curve, channels) = (Curve::of(space), usize::from(image.color().channel_count()));
    let encode = |value: f32| curve.encode[(value.clamp(0.0, 1.0) * (Curve::STEPS - 1) as f32 + 0.5) as usize];
    let mut bytes = RgbaImage::new(image.width(), image.height());
    for (out, pixel) in bytes.pixels_mut().zip(floats.chunks_exact(channels)) {
        let alpha = pixel.get(3).map_or(u8::MAX, |alpha| (alpha * 255.0 + 0.5) as u8);
        out.0 = [encode(pixel[0]), encode(pixel[1]), encode(pixel[2]), alpha];
    }
    bytes.into()
}

/// As [`DynamicImage::into_rgba8`]. The usual conversions are generic, and so are compiled in this crate, which lets
/// a dev build spend less time optimising `image`.
pub(super) fn into_rgba8(image: DynamicImage) -> RgbaImage {
    match image {
        DynamicImage::ImageRgb8(image) => image.convert(),
        DynamicImage::ImageLuma8(image) => image.convert(),
        DynamicImage::ImageLumaA8(image) => image.convert(),
        DynamicImage::ImageLuma16(image) => image.convert(),
        DynamicImage::ImageLumaA16(image) => image.convert(),
        DynamicImage::ImageRgb16(image) => image.convert(),
        DynamicImage::ImageRgba16(image) => image.convert(),
        _ => image.into_rgba8(),
    }
}

/// Averages blocks straight from the decoder's format, so that a huge image is never copied whole.
pub(super) fn shrink(image: DynamicImage, halvings: u32, space: ColorSpace) -> RgbaImage {
    let channels = usize::from(image.color().channel_count());
    let pixel_bytes = usize::from(image.color().bytes_per_pixel());
    let channel_bytes = pixel_bytes / channels;
    let high_byte = if cfg!(target_endian = "little") { channel_bytes - 1 } else { 0 };
    // Grey fills red, green and blue.
    let offsets = if channels < 3 { [0, 0, 0, channels - 1] } else { [0, 1, 2, channels - 1] }
        .map(|channel| channel * channel_bytes + high_byte);
    let (curve, has_alpha) = (Curve::of(space), image.color().has_alpha());

    let size = UVec2::new(image.width(), image.height());
    let small = (size >> halvings).max(UVec2::ONE);
    let block = UVec2::splat(1 << halvings).min(size);
    let mut shrunk = RgbaImage::new(small.x, small.y);
    let mut sums = vec![BlockSum::default(); small.x as usize];
    let row_bytes = size.x as usize * pixel_bytes;
    for (rows, out) in image.as_bytes().chunks_exact(row_bytes * block.y as usize).zip(shrunk.rows_mut()) {
        sums.fill(BlockSum::default());
        for row in rows.chunks_exact(row_bytes) {
            for (pixels, sum) in row.chunks_exact(pixel_bytes * block.x as usize).zip(&mut sums) {
                for pixel in pixels.chunks_exact(pixel_bytes) {
                    let [red, green, blue, alpha] = offsets.map(|offset| pixel[offset]);
                    let color = [red, green, blue].map(|byte| curve.decode[usize::from(byte)]);
                    sum.add(color, if has_alpha { alpha } else { u8::MAX });
                }
            }
        }
        for (pixel, sum) in out.zip(&sums) {
            pixel.0 = sum.mean(block.element_product().into(), space);
        }
    }
    shrunk
}

/// The sums over one block of pixels, with colours in linear steps.
#[derive(Clone, Copy, Default)]
struct BlockSum {
    color: [u64; 3],
    color_times_alpha: [u64; 3],
    alpha: u64,
}

impl BlockSum {
    #[inline]
    fn add(&mut self, color: [u32; 3], alpha: u8) {
        for (channel, value) in color.into_iter().map(u64::from).enumerate() {
            self.color[channel] += value;
            self.color_times_alpha[channel] += value * u64::from(alpha);
        }
        self.alpha += u64::from(alpha);
    }

    /// Colours are weighted by alpha, as in [`halve`]. The alpha beside normals or heights is not their opacity.
    fn mean(&self, pixels: u64, space: ColorSpace) -> [u8; 4] {
        let is_weighted = space == ColorSpace::Srgb && self.alpha > 0;
        let (sums, weight) = if is_weighted { (self.color_times_alpha, self.alpha) } else { (self.color, pixels) };
        let [red, green, blue] = sums.map(|sum| Curve::of(space).encode[(sum / weight) as usize]);
        [red, green, blue, ((self.alpha + pixels / 2) / pixels) as u8]
    }
}

pub(crate) fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub(super) fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
