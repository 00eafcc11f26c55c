//! A level's materials, as they are drawn.

use glam::{Vec2, Vec3};
use serde::Serialize;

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, serde::Deserialize)]
pub enum Transparency {
    /// None.
    #[default]
    Solid,
    /// All of it, where the mask is below one half.
    CutOut,
    /// Some of it.
    Blended,
}

/// Everything about a material that shows in the picture, in the terms of glTF's metal-roughness model. Colours are
/// linear, and each factor multiplies its map.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Look {
    /// The base colour: `Kd`.
    pub diffuse: Vec3,
    /// From 0 to 1: `Pm`.
    pub metallic: f32,
    /// From 0 to 1: `Pr`, or else what `Ns` comes to.
    pub roughness: f32,
    /// What the part that is no metal mirrors when it is seen straight on (F0).
    pub reflectance: Vec3,
    /// The same at a grazing angle (F90). If it is zero, and so is `metallic`, the material is matt.
    pub grazing_reflectance: f32,
    /// How much of the part that is no metal is glass. `opacity` allows for it already.
    pub transmission: f32,
    /// `Ks`, or a glTF's nearest match, for a renderer that has only Phong highlights. The viewer does not use it.
    pub specular: Vec3,
    /// `Ns`, likewise.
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
    /// `map_Ks`. Its colour multiplies `reflectance`, and its alpha both reflectances.
    pub specular_map: Option<Map>,
    /// `map_Ke`.
    pub emissive_map: Option<Map>,
    /// `map_Pr`. This and the next three have one byte a texel.
    pub roughness_map: Option<Map>,
    /// `map_Pm`.
    pub metallic_map: Option<Map>,
    /// glTF's `transmissionTexture`.
    pub transmission_map: Option<Map>,
    /// How much of the light from all round arrives.
    pub occlusion_map: Option<Map>,
    /// How far that map counts, from 0 to 1.
    pub occlusion_strength: f32,
    /// All the light that falls on the surface, baked: `MOZ_lightmap`.
    pub light_map: Option<Map>,
    /// A factor on that map.
    pub light_map_intensity: f32,
    /// Where alpha cuts holes and blends nothing, the least alpha that is drawn. The mask has that value at one half.
    #[doc(hidden)]
    pub cutoff: Option<f32>,
    /// Whether a blended material is opaque in places.
    #[doc(hidden)]
    pub has_opaque_texels: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            diffuse: Vec3::splat(0.8),
            metallic: 0.0,
            roughness: 1.0,
            reflectance: Vec3::ZERO,
            grazing_reflectance: 0.0,
            transmission: 0.0,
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
            roughness_map: None,
            metallic_map: None,
            transmission_map: None,
            occlusion_map: None,
            occlusion_strength: 1.0,
            light_map: None,
            light_map_intensity: 1.0,
            cutoff: None,
            has_opaque_texels: false,
        }
    }
}

impl Look {
    /// The colour, mask, normal, specular and emissive maps.
    pub fn maps(&self) -> [Option<Map>; 5] {
        [self.color_map, self.mask, self.normal_map, self.specular_map, self.emissive_map]
    }

    #[doc(hidden)]
    pub fn map(&self, slot: MapSlot) -> Option<Map> {
        match slot {
            MapSlot::Color => self.color_map,
            MapSlot::Mask => self.mask,
            MapSlot::Normal => self.normal_map,
            MapSlot::Specular => self.specular_map,
            MapSlot::Emissive => self.emissive_map,
            MapSlot::Roughness => self.roughness_map,
            MapSlot::Metallic => self.metallic_map,
            MapSlot::Transmission => self.transmission_map,
            MapSlot::Baked => self.light_map.or(self.occlusion_map),
        }
    }

    /// Whether it mirrors nothing at any angle.
    pub fn is_matt(&self) -> bool {
        self.metallic == 0.0 && self.grazing_reflectance == 0.0
    }

    /// Whether it has its light already, and takes no more.
    #[doc(hidden)]
    pub fn is_baked(&self) -> bool {
        self.is_unlit || self.light_map.is_some()
    }

    /// The share of `opacity` that transmission leaves. Dividing by it gives the base colour's own alpha.
    #[doc(hidden)]
    pub fn glass_opacity(&self) -> f32 {
        // A renderer that only blends would not show clear glass at all.
        1.0 - 0.75 * self.transmission
    }

    /// A hash map's key for this look: equal exactly when every field has the same bits.
    #[doc(hidden)]
    pub fn key(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("numbers serialise")
    }
}

/// What a map is for. There are no more, since OpenGL ES 3.0 has 16 textures for these and the lights together.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MapSlot {
    Color,
    Mask,
    Normal,
    Specular,
    Emissive,
    Roughness,
    Metallic,
    Transmission,
    /// A light map, or else an occlusion map: a light map has the occlusion in it.
    Baked,
}

impl MapSlot {
    pub const COUNT: usize = 9;
    pub const ALL: [Self; Self::COUNT] = {
        use MapSlot::*;
        [Color, Mask, Normal, Specular, Emissive, Roughness, Metallic, Transmission, Baked]
    };

    /// Whether only high quality draws it.
    pub fn is_detail(self) -> bool {
        matches!(self, Self::Normal | Self::Specular | Self::Roughness)
    }
}

/// A texture, and how it lies on a surface: it is sampled at `uv · scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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
    /// How it is sampled from afar.
    pub min_filter: MinFilter,
    /// Whether `uv` is [`ExtraAttributes::uv`](super::ExtraAttributes::uv). The colour map's and the mask's never is.
    pub has_second_uv: bool,
}

/// How a texture is sampled where its texels are smaller than pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub enum MinFilter {
    /// From its mipmaps.
    #[default]
    Mipmapped,
    /// Between the four nearest texels of its full size.
    Linear,
    /// At the nearest texel of its full size, as a palette needs.
    Nearest,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The texels of the edge.
    Clamp,
    /// The texture's mirror image, and then the texture again.
    Mirror,
}
