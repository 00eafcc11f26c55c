//! Images with their mipmaps.

use super::resample::{ColorSpace, halve};
use glam::UVec2;

/// What a texture's texels hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum TextureKind {
    /// sRGB colour and linear alpha, in four bytes.
    Color,
    /// Opacity, in one byte.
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
