//! What a decoded image becomes: a colour map, a mask or a normal map.

use super::resample::{Light, halve};
use glam::{UVec2, Vec3};
use image::{Rgba, RgbaImage};
use std::collections::HashMap;

/// What a texture's texels hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// What a material wants from an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Color,
    /// Opacity from alpha, if the image has any.
    Alpha,
    /// Opacity from alpha, or else from brightness.
    Mask,
    Bump,
}

impl Role {
    pub fn kind(self) -> TextureKind {
        match self {
            Self::Color => TextureKind::Color,
            Self::Alpha | Self::Mask => TextureKind::Mask,
            Self::Bump => TextureKind::Normal,
        }
    }
}

impl Texture {
    /// The size of a mipmap.
    pub fn mip_size(&self, level: usize) -> UVec2 {
        (self.size >> level as u32).max(UVec2::ONE)
    }

    pub(crate) fn new(kind: TextureKind, size: UVec2, texels: Vec<u8>) -> Self {
        let mut texture = Self { kind, size, mips: vec![texels], crisp_mips: None };
        for level in 0..size.max_element().ilog2() as usize {
            let (texels, size) = (&texture.mips[level], texture.mip_size(level));
            texture.mips.push(match kind {
                TextureKind::Color => halve::<4>(texels, size, Light::Srgb),
                TextureKind::Normal => halve::<4>(texels, size, Light::Linear),
                TextureKind::Mask => halve::<1>(texels, size, Light::Linear),
            });
        }
        texture
    }

    pub(super) fn derive(image: RgbaImage, roles: &[Role]) -> HashMap<Role, Self> {
        let size = UVec2::from(image.dimensions());
        let mut textures = HashMap::new();
        for &role in roles {
            let texels = match role {
                Role::Alpha | Role::Mask if image.pixels().any(|pixel| pixel[3] < u8::MAX) => {
                    image.pixels().map(|pixel| pixel[3]).collect()
                }
                Role::Mask => image.pixels().map(brightness).collect(),
                Role::Bump if is_normal_map(&image) => upright_normals(&image),
                Role::Bump => normals_from_height(&image),
                Role::Alpha | Role::Color => continue,
            };
            textures.insert(role, Self::new(role.kind(), size, texels));
        }
        if roles.contains(&Role::Color) {
            textures.insert(Role::Color, Self::new(TextureKind::Color, size, image.into_raw()));
        }
        textures
    }
}

fn brightness(&Rgba([red, green, blue, _]): &Rgba<u8>) -> u8 {
    ((54 * u32::from(red) + 183 * u32::from(green) + 19 * u32::from(blue)) >> 8) as u8
}

/// A few thousand pixels, by a stride that is prime to any usual width.
fn sample(image: &RgbaImage) -> impl Iterator<Item = UVec2> + Clone {
    let (width, count) = (image.width(), image.width() * image.height());
    (0..count).step_by((count as usize / 4096) | 1).map(move |index| UVec2::new(index % width, index / width))
}

/// Most texels of a normal map are unit vectors that point out of the surface, and none is grey.
fn is_normal_map(image: &RgbaImage) -> bool {
    let is_normal = |at: &UVec2| {
        let [red, green, blue, _] = image[(at.x, at.y)].0.map(f32::from);
        let normal = Vec3::new(red, green, blue) / 127.5 - 1.0;
        let is_grey = normal.max_element() - normal.min_element() < 0.1;
        // A steep slope could be a colour too, so its length must be exact.
        let slack = if normal.z > normal.x.abs().max(normal.y.abs()) + 0.1 { 0.3 } else { 0.03 };
        (normal.length() - 1.0).abs() < slack && normal.z > 0.2 && !is_grey
    };
    sample(image).filter(is_normal).count() * 2 > sample(image).count()
}

/// Green points up in some tools and down in others. Slopes of a real surface have no curl, which tells.
fn upright_normals(image: &RgbaImage) -> Vec<u8> {
    let (mut agreement, mut total) = (0, 0);
    for at in sample(image).filter(|at| at.x + 1 < image.width() && at.y + 1 < image.height()) {
        let value = |right: u32, down: u32, channel: usize| i64::from(image[(at.x + right, at.y + down)][channel]);
        let red_downward = value(0, 1, 0) + value(1, 1, 0) - value(0, 0, 0) - value(1, 0, 0);
        let green_rightward = value(1, 0, 1) + value(1, 1, 1) - value(0, 0, 1) - value(0, 1, 1);
        agreement += red_downward * green_rightward;
        total += (red_downward * green_rightward).abs();
    }
    let flip = if agreement * 3 > total { u8::MAX } else { 0 };
    image.pixels().map(|pixel| [pixel[0], pixel[1] ^ flip, pixel[2], u8::MAX]).collect::<Vec<_>>().into_flattened()
}

fn normals_from_height(image: &RgbaImage) -> Vec<u8> {
    /// The height of white above black, as a share of the image's width.
    const RELIEF: f32 = 1.0 / 64.0;
    let (width, height) = image.dimensions();
    let slope_scale = width as f32 * RELIEF / (2.0 * 255.0);
    let at = |x: u32, y: u32| f32::from(brightness(&image[(x % width, y % height)]));
    let normals = image.enumerate_pixels().map(|(x, y, _)| {
        let (right, up) = (at(x + 1, y) - at(x + width - 1, y), at(x, y + height - 1) - at(x, y + 1));
        let normal = Vec3::new(-right * slope_scale, -up * slope_scale, 1.0).normalize();
        (normal.extend(1.0) * 127.5 + 128.0).to_array().map(|channel| channel as u8)
    });
    normals.collect::<Vec<_>>().into_flattened()
}
