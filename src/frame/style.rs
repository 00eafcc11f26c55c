//! What a frame is shaded with. `--quality` is a preset of separate effects.

use super::profile::DeviceProfile;
use crate::level::{Look, MapSlot};
use crate::lights::Falloff;
use crate::visibility::{CullMode, CullOptions};
use crate::world::World;
use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    Low,
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Shading {
    Lit,
    Leaves,
    Materials,
    Normals,
    Wireframe,
    Overdraw,
    LightCount,
    Unlit,
    TexelDensity,
    TriangleSize,
    Metallic,
    Roughness,
    Bounce,
}

impl Shading {
    /// Whether surfaces have their own colours and transparency.
    pub fn shows_materials(self) -> bool {
        matches!(self, Self::Lit | Self::Unlit)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backfaces {
    Draw,
    Cull,
    Highlight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Tonemap {
    Neutral,
    None,
}

/// How textures are filtered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filtering {
    NearestMipmap,
    Trilinear,
    Anisotropic,
    /// The shader takes several trilinear samples of the colour map.
    AnisotropicInShader,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effects {
    pub shadows: bool,
    pub specular: bool,
    pub normal_maps: bool,
    pub ambient_occlusion: bool,
    pub sky: bool,
    /// 4× MSAA.
    pub multisampling: bool,
    pub filtering: Filtering,
}

impl Effects {
    /// What a device draws at a quality. Debug shadings have no use for any effect but the filtering of masks.
    pub fn preset(quality: Quality, shading: Shading, device: &DeviceProfile) -> Self {
        let is_on = quality == Quality::High && shading == Shading::Lit;
        Self {
            shadows: is_on,
            specular: is_on,
            normal_maps: is_on,
            ambient_occlusion: is_on,
            sky: is_on,
            multisampling: is_on && device.has_multisampling,
            filtering: match quality {
                Quality::Low if device.prefers_nearest_mipmap => Filtering::NearestMipmap,
                Quality::Low => Filtering::Trilinear,
                Quality::High if device.has_anisotropy => Filtering::Anisotropic,
                Quality::High => Filtering::AnisotropicInShader,
            },
        }
    }

    pub fn samples(&self) -> u32 {
        if self.multisampling { 4 } else { 1 }
    }
}

/// All that a frame's pipelines depend on, beside the materials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Style {
    pub effects: Effects,
    pub shading: Shading,
    pub backfaces: Backfaces,
    pub falloff: Falloff,
    pub tonemap: Tonemap,
    /// Whether a cluster's list is one word with a bit for each light, which saves the shader a load for every light.
    pub has_light_masks: bool,
    pub has_bounce: bool,
    pub culls_probes: bool,
    /// Whether the level has such lights.
    pub has_suns: bool,
    pub has_spots_or_physical: bool,
    pub has_section: bool,
}

impl Style {
    /// Whether a map of this kind changes the picture.
    pub fn shows(&self, slot: MapSlot) -> bool {
        let Self { effects, shading, .. } = *self;
        match slot {
            MapSlot::Color => shading.shows_materials() || shading == Shading::TexelDensity,
            MapSlot::Mask => !matches!(shading, Shading::Overdraw | Shading::Wireframe),
            MapSlot::Normal => effects.normal_maps,
            MapSlot::Specular => effects.specular,
            MapSlot::Roughness => effects.specular || shading == Shading::Roughness,
            MapSlot::Metallic => effects.specular || shading == Shading::Metallic,
            MapSlot::Transmission => shading.shows_materials(),
            MapSlot::Emissive | MapSlot::Baked => shading == Shading::Lit,
        }
    }

    /// Whether the maps that only high quality draws must be loaded.
    pub fn needs_detail_maps(&self) -> bool {
        self.shows(MapSlot::Roughness) || self.shows(MapSlot::Metallic)
    }

    pub fn is_one_sided(&self) -> bool {
        self.backfaces == Backfaces::Cull
    }

    /// How to cull for this style. If any back faces are not drawn, none may count as an occluder.
    pub fn cull_options(&self, world: &World, mode: CullMode) -> CullOptions {
        CullOptions {
            multisampled: self.effects.multisampling,
            one_sided: self.is_one_sided() || world.has_one_sided_material,
            has_lines: self.shading == Shading::Wireframe,
            ..CullOptions::new(mode)
        }
    }

    /// Highlighting shows the back faces even of a one-sided material.
    pub fn culls_backs_of(&self, look: &Look) -> bool {
        self.is_one_sided() || (look.is_one_sided && self.backfaces == Backfaces::Draw)
    }
}
