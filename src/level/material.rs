//! A level's materials, as they are drawn.

use glam::{Vec2, Vec3};
use std::hash::Hash;

/// A material that faces use.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Its name in the file, or `(default)`.
    pub name: String,
    /// How many triangles have it.
    pub triangles: usize,
    /// The file of its colour map, as the library names it.
    pub color_file: Option<String>,
    /// How it is drawn.
    pub look: Look,
}

/// How much of what is behind a material shows, as the scene file says, or else as told by `d` and by the mask
/// texels that its UVs cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Transparency {
    /// None.
    #[default]
    Solid,
    /// All of it, where the mask is below one half.
    CutOut,
    /// Some of it.
    Blended,
}

/// Everything about a material that shows in the picture. Colours are linear.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// `Kd`.
    pub diffuse: Vec3,
    /// `Ks`.
    pub specular: Vec3,
    /// `Ns`.
    pub shininess: f32,
    /// `Ke`.
    pub emissive: Vec3,
    /// Whether the diffuse colour is shown as it is, with no light and no tone mapping.
    pub is_unlit: bool,
    /// Whether back faces are left out, as glTF has it unless a material is `doubleSided`. They still cast shadows.
    pub is_one_sided: bool,
    /// `d`, or else 1 − `Tr`.
    pub opacity: f32,
    /// How it is drawn over what is behind it.
    pub transparency: Transparency,
    /// `map_Kd`, or else `map_Ka`. It is a checker if the image is missing or broken.
    pub color_map: Option<Map>,
    /// `map_d`, or else the alpha of `map_Kd`.
    pub mask: Option<Map>,
    /// `norm` or `bump`, as a normal map.
    pub normal_map: Option<Map>,
    /// The normal map's `-bm`.
    pub bump_strength: f32,
    /// `map_Ks`.
    pub specular_map: Option<Map>,
    /// `map_Ke`.
    pub emissive_map: Option<Map>,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            diffuse: Vec3::splat(0.8),
            specular: Vec3::ZERO,
            shininess: 32.0,
            emissive: Vec3::ZERO,
            is_unlit: false,
            is_one_sided: false,
            opacity: 1.0,
            transparency: Transparency::Solid,
            color_map: None,
            mask: None,
            normal_map: None,
            bump_strength: 1.0,
            specular_map: None,
            emissive_map: None,
        }
    }
}

impl Look {
    /// The colour, mask, normal, specular and emissive maps.
    pub fn maps(&self) -> [Option<Map>; 5] {
        [self.color_map, self.mask, self.normal_map, self.specular_map, self.emissive_map]
    }

    /// A hash map's key for this look: equal exactly when every field has the same bits.
    #[doc(hidden)]
    pub fn key(&self) -> impl Hash + Eq + use<> {
        // Every field is named, so that a new one cannot be forgotten.
        let Self {
            diffuse,
            specular,
            shininess,
            emissive,
            is_unlit,
            is_one_sided,
            opacity,
            transparency,
            bump_strength,
            color_map: _,
            mask: _,
            normal_map: _,
            specular_map: _,
            emissive_map: _,
        } = *self;
        let colors = [diffuse, specular, emissive].map(|color| color.to_array().map(f32::to_bits));
        let maps = self.maps().map(|map| {
            map.map(|Map { texture, scale, offset, wrap, clamp: _ }| {
                (texture, [scale.x, scale.y, offset.x, offset.y].map(f32::to_bits), wrap)
            })
        });
        (colors, [shininess, opacity, bump_strength].map(f32::to_bits), transparency, [is_unlit, is_one_sided], maps)
    }
}

/// A texture, and how it lies on a surface: it is sampled at `uv · scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// An index into [`Level::textures`](super::Level::textures).
    pub texture: usize,
    /// `-s`.
    pub scale: Vec2,
    /// `-o`.
    pub offset: Vec2,
    /// `-clamp on`: the texture does not repeat.
    pub clamp: bool,
    /// What lies beyond the texture's edges, along u and along v. With `clamp`, both are [`Wrap::Clamp`].
    pub wrap: [Wrap; 2],
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The texels of the edge.
    Clamp,
    /// The texture's mirror image, and then the texture again.
    Mirror,
}
