//! Materials as a file describes them.

use super::images::ImageId;
use crate::level::error::Place;
use crate::level::{Look, Wrap};
use glam::{Vec2, Vec3};

/// The name of the material of faces that have none.
pub const DEFAULT_MATERIAL: &str = "(default)";

/// A material whose images are not decoded yet. Colours are linear, and multiply their maps.
#[derive(Clone, Debug)]
pub struct MaterialDescription {
    pub name: String,
    /// `None` for a material that no file defines.
    pub defined_at: Option<Place>,
    /// The file of the colour map, to show to people.
    pub color_file: Option<String>,
    pub diffuse: Vec3,
    /// `None` is white under a map that can be used, and otherwise black.
    pub specular: Option<Vec3>,
    /// As for `specular`.
    pub emissive: Option<Vec3>,
    /// A factor on whatever `emissive` comes to.
    pub emissive_factor: Vec3,
    pub is_unlit: bool,
    pub is_one_sided: bool,
    pub shininess: f32,
    pub opacity: f32,
    /// `None` leaves it to be guessed from the opacity and the mask's texels.
    pub alpha_mode: Option<AlphaMode>,
    pub color_map: Option<MapDescription>,
    /// Its alpha is the mask, or else its brightness. Without it, the colour map's alpha is.
    pub mask: Option<MapDescription>,
    pub normal_map: Option<MapDescription>,
    pub relief: Relief,
    pub bump_strength: f32,
    pub specular_map: Option<MapDescription>,
    pub shine: Shine,
    pub emissive_map: Option<MapDescription>,
}

impl MaterialDescription {
    /// A material with the default look.
    pub fn named(name: impl Into<String>) -> Self {
        let Look { diffuse, shininess, opacity, bump_strength, .. } = Look::default();
        Self {
            name: name.into(),
            defined_at: None,
            color_file: None,
            diffuse,
            specular: None,
            emissive: None,
            emissive_factor: Vec3::ONE,
            is_unlit: false,
            is_one_sided: false,
            shininess,
            opacity,
            alpha_mode: None,
            color_map: None,
            mask: None,
            normal_map: None,
            relief: Relief::Unknown,
            bump_strength,
            specular_map: None,
            shine: Shine::Color,
            emissive_map: None,
        }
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

/// What a normal map's image holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relief {
    /// Normals with green up or down, or heights. The texels tell which.
    Unknown,
    /// Normals with green up.
    Normals,
}

/// What a specular map's image holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shine {
    /// The colour of the highlight.
    Color,
    /// Roughness in green, and in blue how metallic the surface is, which counts only with `has_metal`.
    MetalRoughness { has_metal: bool },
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
    pub scale: Vec2,
    pub offset: Vec2,
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// `None` leaves it to be guessed from the image and the faces.
    pub filter: Option<MagFilter>,
    /// What a warning calls the image.
    pub name: String,
    pub named_at: Place,
}

/// What a surface that is no metal reflects, seen straight on.
pub(in crate::level) const DIELECTRIC: f32 = 0.04;
/// Lights are points, so on a perfect mirror they would not show at all.
const SHARPEST: f32 = 512.0;

/// The Blinn-Phong exponent that stands in for a microfacet roughness, after Walter and others (2007).
pub(in crate::level) fn highlight_exponent(roughness: f32) -> f32 {
    (2.0 / roughness.powi(4) - 2.0).min(SHARPEST)
}

/// That highlight's colour. A narrower one is brighter, up to white, so that it reflects as much light in all.
pub(in crate::level) fn highlight_peak(reflectance: Vec3, roughness: f32) -> Vec3 {
    let peak = reflectance * highlight_exponent(roughness) / 8.0;
    peak / peak.max_element().max(1.0)
}
