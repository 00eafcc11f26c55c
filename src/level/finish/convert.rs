//! What a decoded image becomes: a colour map, a mask, a normal map or a specular map.

use crate::level::import::{DIELECTRIC, highlight_peak};
use crate::level::texture::linear_to_srgb;
use crate::level::{Texture, TextureKind};
use glam::{FloatExt, UVec2, Vec3};
use image::{Rgba, RgbaImage};
use std::collections::HashMap;
use std::sync::LazyLock;

/// What a material wants from an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum TextureRole {
    Color,
    /// Opacity from alpha, if the image has any.
    Alpha(Cutoff),
    /// Opacity from alpha, or else from brightness.
    Mask(Cutoff),
    /// A normal map with green up.
    Normals,
    /// A normal map of either kind, or a height map.
    Bump,
    /// A specular map, from roughness in green and, with `has_metal`, metal in blue.
    Highlights {
        has_metal: bool,
    },
}

impl TextureRole {
    /// Equal exactly when the roles are.
    pub fn bits(self) -> [u32; 2] {
        match self {
            Self::Color => [0, 0],
            Self::Alpha(cutoff) => [1, cutoff.0.into()],
            Self::Mask(cutoff) => [2, cutoff.0.into()],
            Self::Normals => [3, 0],
            Self::Bump => [4, 0],
            Self::Highlights { has_metal } => [5, has_metal.into()],
        }
    }

    pub fn kind(self) -> TextureKind {
        match self {
            Self::Color | Self::Highlights { .. } => TextureKind::Color,
            Self::Alpha(_) | Self::Mask(_) => TextureKind::Mask,
            Self::Normals | Self::Bump => TextureKind::Normal,
        }
    }
}

/// The least mask value that is drawn, from 0 (all are) to 256 (none is).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cutoff(u16);

impl Cutoff {
    /// Where every renderer cuts. A mask with this cut-off is left as it is.
    pub const HALF: Self = Self(128);

    pub fn new(share: f32) -> Self {
        Self(((share * 255.0).ceil() as u16).min(256))
    }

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
            TextureRole::Highlights { has_metal } => highlights(&image, has_metal),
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

fn highlights(image: &RgbaImage, has_metal: bool) -> Vec<u8> {
    /// What a metal reflects. Its colour is in another image, so its highlight is grey.
    const METAL: f32 = 0.6;
    /// By metal, in sixteen steps, and by roughness.
    static PEAKS: LazyLock<[[u8; 256]; 16]> = LazyLock::new(|| {
        let peak = |metal: f32, roughness| highlight_peak(Vec3::splat(DIELECTRIC.lerp(METAL, metal)), roughness).x;
        let byte = |peak| (linear_to_srgb(peak) * 255.0).round() as u8;
        std::array::from_fn(|metal| std::array::from_fn(|rough| byte(peak(metal as f32 / 15.0, rough as f32 / 255.0))))
    });
    let peaks = &*PEAKS;
    let texel = |&Rgba([_, roughness, metal, _]): &Rgba<u8>| {
        let peak = peaks[if has_metal { usize::from(metal / 16) } else { 0 }][usize::from(roughness)];
        [peak, peak, peak, u8::MAX]
    };
    image.pixels().map(texel).collect::<Vec<_>>().into_flattened()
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
