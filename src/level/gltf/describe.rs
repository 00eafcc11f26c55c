//! One glTF material as a description for our shading.

use super::buffers::Buffers;
use super::json::{Flaw, Json};
use super::report::Report;
use super::textures::{Texture, Textures};
use super::uv::{Tiling, UvSource};
use crate::level::import::highlight::{self, DIELECTRIC};
use crate::level::import::{AlphaMode, MapDescription, MaterialDescription, Relief, Shine};
use crate::level::warnings::Fault;
use glam::{Vec3, Vec4};

/// The share of the light that clear glass lets through here. Nothing is refracted or mirrored, so at 1 it would vanish.
const CLEAREST: f32 = 0.75;
/// What a map of roughness or glossiness is taken to hold, for the width of the highlight.
const USUAL_TEXEL: f32 = 0.5;

struct Highlight {
    color: Vec3,
    shininess: f32,
}

impl Highlight {
    fn new(reflectance: Vec3, roughness: f32) -> Self {
        Self { color: highlight::peak(reflectance, roughness), shininess: highlight::exponent(roughness).max(1.0) }
    }
}

pub(super) struct Describer<'a, 'b> {
    pub textures: &'b mut Textures<'a>,
    pub buffers: &'b Buffers,
    pub report: &'b mut Report,
    pub detail_maps: bool,
    /// That of the first map that can be used.
    pub uv_source: Option<UvSource>,
}

impl Describer<'_, '_> {
    pub fn material(&mut self, json: Json, name: String) -> Result<MaterialDescription, Flaw> {
        let glossy = json.extension("KHR_materials_pbrSpecularGlossiness");
        let (model, [factor, texture]) = match glossy {
            Some(model) => (model, ["diffuseFactor", "diffuseTexture"]),
            None => (json.child("pbrMetallicRoughness"), ["baseColorFactor", "baseColorTexture"]),
        };
        let color = Vec4::from(model.get_or(factor, [1.0; 4])?).max(Vec4::ZERO);
        let color_texture = self.texture(model, texture);
        let mut material = MaterialDescription {
            defined_at: Some(self.report.place(json)),
            color_file: color_texture.as_ref().map(|(texture, _)| texture.image_name()),
            diffuse: color.truncate(),
            color_map: color_texture.map(|texture| self.place(texture)),
            is_unlit: json.extension("KHR_materials_unlit").is_some(),
            is_one_sided: !json.get_or("doubleSided", false)?,
            ..MaterialDescription::named(name)
        };
        alpha(json, color.w.min(1.0), &mut material)?;
        if material.is_unlit {
            return Ok(material);
        }
        self.emission(json, &mut material)?;
        material.normal_map = self.detail_map(json, "normalTexture");
        (material.relief, material.bump_strength) =
            (Relief::Normals, json.child("normalTexture").get_or("scale", 1.0)?);
        let Highlight { color, shininess } = match glossy {
            Some(model) => self.specular_glossiness(model, &mut material)?,
            None => self.metal_roughness(json, &mut material)?,
        };
        Ok(MaterialDescription { specular: Some(color), shininess, ..material })
    }

    fn emission(&mut self, json: Json, material: &mut MaterialDescription) -> Result<(), Flaw> {
        let extension = json.child("extensions").child("KHR_materials_emissive_strength");
        let color =
            Vec3::from(json.get_or("emissiveFactor", [0.0; 3])?) * extension.get_or("emissiveStrength", 1.0_f32)?;
        material.emissive_factor = color.clamp(Vec3::ZERO, Vec3::splat(1e6));
        // A map mostly says where not to glow, so if it cannot be used, nothing glows.
        material.emissive = (!json.has("emissiveTexture")).then_some(Vec3::ONE);
        if material.emissive_factor != Vec3::ZERO {
            material.emissive_map = self.map(json, "emissiveTexture");
        }
        Ok(())
    }

    /// A metal keeps its diffuse colour, which stands in for the surroundings that it would mirror.
    fn metal_roughness(&mut self, json: Json, material: &mut MaterialDescription) -> Result<Highlight, Flaw> {
        let model = json.child("pbrMetallicRoughness");
        let (metallic, roughness) = (share(model, "metallicFactor", 1.0)?, share(model, "roughnessFactor", 1.0)?);
        let tuning = json.child("extensions").child("KHR_materials_specular");
        let tint = Vec3::from(tuning.get_or("specularColorFactor", [1.0; 3])?) * share(tuning, "specularFactor", 1.0)?;
        let dielectric = (tint * DIELECTRIC).clamp(Vec3::ZERO, Vec3::ONE);
        let is_metal = metallic >= 0.5;
        if model.has("metallicRoughnessTexture") {
            material.specular_map = self.detail_map(model, "metallicRoughnessTexture");
            material.shine = Shine::MetalRoughness { has_metal: is_metal };
            let usual = Highlight::new(dielectric, roughness * USUAL_TEXEL);
            let is_usable = material.specular_map.as_ref().is_some_and(|map| self.textures.is_usable(map));
            return Ok(if is_usable { Highlight { color: Vec3::ONE, ..usual } } else { usual });
        }
        if is_metal && self.detail_maps {
            material.specular_map = material.color_map.clone();
        }
        Ok(Highlight::new(dielectric.lerp(material.diffuse.min(Vec3::ONE), metallic), roughness))
    }

    fn specular_glossiness(&mut self, model: Json, material: &mut MaterialDescription) -> Result<Highlight, Flaw> {
        material.specular_map = self.detail_map(model, "specularGlossinessTexture");
        let texel = if model.has("specularGlossinessTexture") { USUAL_TEXEL } else { 1.0 };
        let reflectance = Vec3::from(model.get_or("specularFactor", [1.0; 3])?).clamp(Vec3::ZERO, Vec3::ONE);
        Ok(Highlight::new(reflectance, 1.0 - texel * share(model, "glossinessFactor", 1.0)?))
    }

    fn detail_map(&mut self, holder: Json, key: &str) -> Option<MapDescription> {
        if self.detail_maps { self.map(holder, key) } else { None }
    }

    fn map(&mut self, holder: Json, key: &str) -> Option<MapDescription> {
        self.texture(holder, key).map(|texture| self.place(texture))
    }

    fn place(&mut self, (texture, Tiling { scale, offset }): (Texture, Tiling)) -> MapDescription {
        MapDescription { scale, offset, ..self.textures.map(&texture, self.buffers, self.report) }
    }

    /// The texture under `key`, unless it cannot be used, of which this warns.
    fn texture<'j>(&mut self, holder: Json<'j>, key: &str) -> Option<(Texture<'j>, Tiling)> {
        let reference = holder.object(key)?;
        let read =
            self.textures.read(reference, self.report).and_then(|texture| Ok((texture, UvSource::read(reference)?)));
        let (fault, cause) = match read {
            Ok((None, _)) => return None,
            Ok((Some(texture), source)) => match source.tiling_on(self.uv_source.get_or_insert(source)) {
                Ok(tiling) => return Some((texture, tiling)),
                Err(cause) => (Fault::UnusedMap, cause.into()),
            },
            Err(Flaw(cause)) => (Fault::BrokenEntry, cause),
        };
        self.report.warn(fault, format_args!("{} is drawn without its {key}: {cause}", holder.place()));
        None
    }
}

fn alpha(json: Json, alpha: f32, material: &mut MaterialDescription) -> Result<(), Flaw> {
    let (mode, opacity) = match json.get_or("alphaMode", "OPAQUE")? {
        "OPAQUE" => (AlphaMode::Solid, 1.0),
        "MASK" => (AlphaMode::CutOut { cutoff: json.get_or("alphaCutoff", 0.5_f32)? / alpha }, alpha),
        "BLEND" => (AlphaMode::Blended, alpha),
        _ => return Err(json.flaw("'alphaMode' must be OPAQUE, MASK or BLEND")),
    };
    let transmission = share(json.child("extensions").child("KHR_materials_transmission"), "transmissionFactor", 0.0)?;
    material.alpha_mode = Some(if transmission > 0.0 { AlphaMode::Blended } else { mode });
    material.opacity = opacity * (1.0 - CLEAREST * transmission);
    Ok(())
}

/// A number from 0 to 1.
fn share(json: Json, key: &str, default: f32) -> Result<f32, Flaw> {
    Ok(json.get_or(key, default)?.clamp(0.0, 1.0))
}
