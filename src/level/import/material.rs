//! Materials as a file describes them.

use super::images::ImageId;
use crate::level::error::Place;
use crate::level::{Look, MapSlot, MinFilter, Wrap};
use glam::Vec2;
use std::collections::BTreeMap;

/// The name of the material of faces that have none.
pub const DEFAULT_MATERIAL: &str = "(default)";

/// A material whose images are not decoded yet.
#[derive(Clone, Debug)]
pub struct MaterialDescription {
    pub name: String,
    /// `None` for a material that no file defines.
    pub defined_at: Option<Place>,
    /// The file of the colour map, to show to people.
    pub color_file: Option<String>,
    /// With no maps, and no transparency yet.
    pub look: Look,
    /// `None` leaves it to be guessed from the opacity and the mask's texels.
    pub alpha_mode: Option<AlphaMode>,
    /// Without a mask, the colour map's alpha is one.
    pub maps: BTreeMap<MapSlot, MapDescription>,
}

impl MaterialDescription {
    /// A material with the default look.
    pub fn named(name: impl Into<String>) -> Self {
        let (look, maps) = Default::default();
        Self { name: name.into(), defined_at: None, color_file: None, look, alpha_mode: None, maps }
    }
}

/// What a material's opacity and mask mean, where that is declared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Both are ignored.
    Solid,
    /// Nothing is drawn where the mask is below `cutoff`, and the rest is solid. The opacity is ignored, so a
    /// format in which it counts divides its cut-off by it.
    CutOut { cutoff: f32 },
    /// The surface covers what is behind it by their product.
    Blended,
}

/// What a material wants from an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub enum TextureRole {
    Color,
    /// Opacity from alpha, if the image has any.
    Alpha(Cutoff),
    /// Opacity from alpha, or else from brightness.
    Mask(Cutoff),
    /// A normal map with green up.
    Normals,
    /// A normal map with green up or down, or a height map. The texels tell which.
    Bump,
    /// A specular map: its colour or else white, and its alpha or else 1.
    Specular {
        has_color: bool,
        has_alpha: bool,
    },
    /// One of red, green and blue, as a number.
    Channel(u8),
    /// Roughness, from the glossiness in alpha, times this out of 255.
    Gloss(u8),
}

/// The least mask value that is drawn, from 0 (all are) to 256 (none is).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Cutoff(pub u16);

impl Cutoff {
    /// Where every renderer cuts. A mask with this cut-off is left as it is.
    pub const HALF: Self = Self(128);

    pub fn new(share: f32) -> Self {
        Self(((share * 255.0).ceil() as u16).min(256))
    }
}

/// How texels are magnified, where that is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MagFilter {
    Nearest,
    Linear,
}

/// An image, and how it lies on a surface: it is sampled at `uv · scale + offset`.
#[derive(Clone, Debug)]
pub struct MapDescription {
    /// `None` if it was not found, of which the reader has warned.
    pub image: Option<ImageId>,
    pub role: TextureRole,
    pub has_second_uv: bool,
    pub scale: Vec2,
    pub offset: Vec2,
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// `None` leaves it to be guessed from the image and the faces.
    pub filter: Option<MagFilter>,
    pub min_filter: MinFilter,
    /// What a warning calls the image.
    pub name: String,
    pub named_at: Place,
}

/// What a surface that is no metal usually reflects, seen straight on.
pub(in crate::level) const DIELECTRIC: f32 = 0.04;
