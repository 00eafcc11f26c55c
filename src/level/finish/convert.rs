//! What a decoded image becomes: a colour map, a mask, a normal map, or one number for each texel.

use crate::level::import::{Cutoff, TextureRole};
use crate::level::{Texture, TextureKind};
use glam::{UVec2, Vec3};
use image::{Rgba, RgbaImage};
use std::collections::HashMap;

impl TextureRole {
    pub(super) fn kind(self) -> TextureKind {
        match self {
            Self::Color | Self::Specular { .. } => TextureKind::Color,
            Self::Alpha(_) | Self::Mask(_) | Self::Channel(_) | Self::Gloss(_) => TextureKind::Mask,
            Self::Normals | Self::Bump => TextureKind::Normal,
        }
    }
}

impl Cutoff {
    /// Stretches the values on each side of the cut-off, so that it comes to lie at one half.
    fn move_to_half(self, values: impl Iterator<Item = u8>) -> Vec<u8> {
        let cutoff = usize::from(self.0);
        let moved: [u8; 256] = std::array::from_fn(|value| {
            (if value < cutoff { value * 128 / cutoff } else { 255 - (255 - value) * 128 / (256 - cutoff) }) as u8
        });
        values.map(|value| moved[usize::from(value)]).collect()
    }
}

/// The texture for each role. A role that the image cannot play is left out.
pub(super) fn convert(image: RgbaImage, roles: &[TextureRole]) -> HashMap<TextureRole, Texture> {
    let size = UVec2::from(image.dimensions());
    let mut textures = HashMap::new();
    for &role in roles {
        let texels = match role {
            TextureRole::Alpha(cutoff) | TextureRole::Mask(cutoff)
                if image.pixels().any(|pixel| pixel[3] < u8::MAX) =>
            {
                cutoff.move_to_half(image.pixels().map(|pixel| pixel[3]))
            }
            TextureRole::Mask(cutoff) => cutoff.move_to_half(image.pixels().map(brightness)),
            TextureRole::Normals => normals(&image, false),
            TextureRole::Bump if is_normal_map(&image) => normals(&image, is_green_down(&image)),
            TextureRole::Bump => normals_from_height(&image),
            TextureRole::Specular { has_color, has_alpha } => {
                let unused = [has_color, has_color, has_color, has_alpha].map(|is_used| if is_used { 0 } else { 255 });
                let texel = |pixel: &Rgba<u8>| [0, 1, 2, 3].map(|channel| pixel[channel] | unused[channel]);
                image.pixels().map(texel).collect::<Vec<_>>().into_flattened()
            }
            TextureRole::Channel(channel) => image.pixels().map(|pixel| pixel[channel.into()]).collect(),
            TextureRole::Gloss(factor) => {
                image.pixels().map(|pixel| !((u16::from(pixel[3]) * u16::from(factor) / 255) as u8)).collect()
            }
            TextureRole::Alpha(_) | TextureRole::Color => continue,
        };
        textures.insert(role, Texture::new(role.kind(), size, texels));
    }
    // Last, so that it can take the image's own buffer.
    if roles.contains(&TextureRole::Color) {
        textures.insert(TextureRole::Color, Texture::new(TextureKind::Color, size, image.into_raw()));
    }
    textures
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

/// Green points up in some tools and down in others. The slopes of a real surface have no curl, and
/// only one of the two readings gives none.
fn is_green_down(image: &RgbaImage) -> bool {
    let (mut agreement, mut total) = (0, 0);
    for at in sample(image).filter(|at| at.x + 1 < image.width() && at.y + 1 < image.height()) {
        let value = |right: u32, down: u32, channel: usize| i64::from(image[(at.x + right, at.y + down)][channel]);
        let red_downward = value(0, 1, 0) + value(1, 1, 0) - value(0, 0, 0) - value(1, 0, 0);
        let green_rightward = value(1, 0, 1) + value(1, 1, 1) - value(0, 0, 1) - value(0, 1, 1);
        agreement += red_downward * green_rightward;
        total += (red_downward * green_rightward).abs();
    }
    agreement * 3 > total
}

fn normals(image: &RgbaImage, flip_green: bool) -> Vec<u8> {
    let flip = if flip_green { u8::MAX } else { 0 };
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
