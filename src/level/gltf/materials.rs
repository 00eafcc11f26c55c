//! The materials that primitives use, each described once in the terms of our shading.

use super::buffers::Buffers;
use super::json::{Flaw, GltfWarnings, Json};
use super::primitive::Primitive;
use super::textures::{GltfTexture, GltfTextures, Tiling, UvSource, image_name};
use crate::level::error::Fault;
use crate::level::import::{
    AlphaMode, DEFAULT_MATERIAL, DIELECTRIC, MapDescription, MaterialDescription, NamedImage, Relief, Shine,
    highlight_exponent, highlight_peak,
};
use glam::{Vec3, Vec4};
use std::collections::HashMap;

/// An entry of the file's `materials` from 1, or 0 for the default.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MaterialId(pub u32);

pub(super) struct GltfMaterials<'a> {
    pub textures: GltfTextures<'a>,
    /// Those that triangles have, in order of first use.
    pub used: Vec<MaterialDescription>,
    detail_maps: bool,
    known: HashMap<MaterialId, KnownMaterial>,
}

struct KnownMaterial {
    description: MaterialDescription,
    uv_source: Option<UvSource>,
    /// Its place in `used`.
    number: Option<u32>,
}

impl<'a> GltfMaterials<'a> {
    pub fn new(textures: GltfTextures<'a>, detail_maps: bool) -> Self {
        Self { textures, used: Vec::new(), detail_maps, known: HashMap::new() }
    }

    pub fn of(&mut self, primitive: &Primitive, buffers: &Buffers, report: &mut GltfWarnings) -> MaterialId {
        let json = primitive.json.follow("material", "materials").unwrap_or_else(|flaw| {
            report.warn(Fault::BrokenEntry, format_args!("{} gets the default look: {flaw}", primitive.place()));
            None
        });
        let id = MaterialId(json.map_or(0, |json| json.index() as u32 + 1));
        let known = self.known.entry(id).or_insert_with(|| {
            let Some(json) = json else {
                let description = MaterialDescription::named(DEFAULT_MATERIAL);
                return KnownMaterial { description, uv_source: None, number: None };
            };
            let name = json.name().map_or_else(|| format!("material-{}", json.index()), String::from);
            let (textures, detail_maps) = (&mut self.textures, self.detail_maps);
            let mut describer = GltfDescriber { textures, buffers, report, detail_maps, uv_source: None };
            let (description, uv_source) = (describer.material(json, name), describer.uv_source);
            KnownMaterial { description, uv_source, number: None }
        });
        // The default grey is for faces with no colour at all.
        if json.is_none() && primitive.has("COLOR_0") {
            known.description.diffuse = Vec3::ONE;
        }
        id
    }

    /// `None` for a material with no map.
    pub fn uv_source(&self, material: MaterialId) -> Option<UvSource> {
        self.known[&material].uv_source
    }

    pub fn is_unlit(&self, material: MaterialId) -> bool {
        self.known[&material].description.is_unlit
    }

    /// All that reading a primitive takes from its material.
    pub fn settings(&self, material: MaterialId) -> impl Iterator<Item = u64> {
        let UvSource { set, transform } = self.uv_source(material).unwrap_or_default();
        let transform = transform.to_cols_array().map(|value| value.to_bits().into());
        [material.0.into(), self.is_unlit(material).into(), set as u64].into_iter().chain(transform)
    }

    /// Every image that a used material names.
    pub fn named_images(&mut self, root: Json, buffers: &Buffers) -> Vec<NamedImage> {
        let is_used = |json: &Json| {
            self.known.get(&MaterialId(json.index() as u32 + 1)).is_some_and(|known| known.number.is_some())
        };
        let references = root.entries("materials").filter(is_used).flat_map(Json::texture_references);
        references.filter_map(|reference| self.textures.named_image(reference, buffers)).collect()
    }

    /// A material's place in `used`, which it is given when it is first asked for.
    pub fn number(&mut self, material: MaterialId) -> u32 {
        let known = self.known.get_mut(&material).expect("ids come only from `of`");
        *known.number.get_or_insert_with(|| {
            self.used.push(known.description.clone());
            self.used.len() as u32 - 1
        })
    }
}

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
        Self { color: highlight_peak(reflectance, roughness), shininess: highlight_exponent(roughness).max(1.0) }
    }
}

pub(super) struct GltfDescriber<'a, 'b> {
    pub textures: &'b mut GltfTextures<'a>,
    pub buffers: &'b Buffers,
    pub report: &'b mut GltfWarnings,
    pub detail_maps: bool,
    /// That of the first map that can be used.
    pub uv_source: Option<UvSource>,
}

impl GltfDescriber<'_, '_> {
    pub fn material(&mut self, json: Json, name: String) -> MaterialDescription {
        let glossy = json.extension("KHR_materials_pbrSpecularGlossiness");
        let (model, [factor, texture]) = match glossy {
            Some(model) => (model, ["diffuseFactor", "diffuseTexture"]),
            None => (json.child("pbrMetallicRoughness"), ["baseColorFactor", "baseColorTexture"]),
        };
        let color = Vec4::from(model.numbers_or(factor, [1.0; 4])).max(Vec4::ZERO);
        let color_texture = self.texture(model, texture);
        let mut material = MaterialDescription {
            defined_at: Some(self.report.place(json)),
            color_file: color_texture.as_ref().map(|(texture, _)| image_name(texture.image)),
            diffuse: color.truncate(),
            color_map: color_texture.map(|texture| self.place(texture)),
            is_unlit: json.extension("KHR_materials_unlit").is_some(),
            is_one_sided: !json.optional("doubleSided").unwrap_or(false),
            ..MaterialDescription::named(name)
        };
        alpha(json, color.w.min(1.0), &mut material);
        if material.is_unlit {
            return material;
        }
        self.emission(json, &mut material);
        material.normal_map = self.detail_map(json, "normalTexture");
        (material.relief, material.bump_strength) =
            (Relief::Normals, json.child("normalTexture").optional("scale").unwrap_or(1.0));
        let Highlight { color, shininess } = match glossy {
            Some(model) => self.specular_glossiness(model, &mut material),
            None => self.metal_roughness(json, &mut material),
        };
        MaterialDescription { specular: Some(color), shininess, ..material }
    }

    fn emission(&mut self, json: Json, material: &mut MaterialDescription) {
        let extension = json.extension_or_empty("KHR_materials_emissive_strength");
        let color = Vec3::from(json.numbers_or("emissiveFactor", [0.0; 3]))
            * extension.optional("emissiveStrength").unwrap_or(1.0_f32);
        material.emissive_factor = color.clamp(Vec3::ZERO, Vec3::splat(1e6));
        // A map mostly says where not to glow, so if it cannot be used, nothing glows.
        material.emissive = (!json.has("emissiveTexture")).then_some(Vec3::ONE);
        if material.emissive_factor != Vec3::ZERO {
            material.emissive_map = self.map(json, "emissiveTexture");
        }
    }

    /// A metal keeps its diffuse colour, which stands in for the surroundings that it would mirror.
    fn metal_roughness(&mut self, json: Json, material: &mut MaterialDescription) -> Highlight {
        let model = json.child("pbrMetallicRoughness");
        let (metallic, roughness) = (share(model, "metallicFactor", 1.0), share(model, "roughnessFactor", 1.0));
        let tuning = json.extension_or_empty("KHR_materials_specular");
        let tint =
            Vec3::from(tuning.numbers_or("specularColorFactor", [1.0; 3])) * share(tuning, "specularFactor", 1.0);
        let dielectric = (tint * DIELECTRIC).clamp(Vec3::ZERO, Vec3::ONE);
        let is_metal = metallic >= 0.5;
        if model.has("metallicRoughnessTexture") {
            material.specular_map = self.detail_map(model, "metallicRoughnessTexture");
            material.shine = Shine::MetalRoughness { has_metal: is_metal };
            let usual = Highlight::new(dielectric, roughness * USUAL_TEXEL);
            let is_usable = material.specular_map.as_ref().is_some_and(|map| self.textures.is_usable(map));
            return if is_usable { Highlight { color: Vec3::ONE, ..usual } } else { usual };
        }
        if is_metal && self.detail_maps {
            material.specular_map = material.color_map.clone();
        }
        Highlight::new(dielectric.lerp(material.diffuse.min(Vec3::ONE), metallic), roughness)
    }

    fn specular_glossiness(&mut self, model: Json, material: &mut MaterialDescription) -> Highlight {
        material.specular_map = self.detail_map(model, "specularGlossinessTexture");
        let texel = if model.has("specularGlossinessTexture") { USUAL_TEXEL } else { 1.0 };
        let reflectance = Vec3::from(model.numbers_or("specularFactor", [1.0; 3])).clamp(Vec3::ZERO, Vec3::ONE);
        Highlight::new(reflectance, 1.0 - texel * share(model, "glossinessFactor", 1.0))
    }

    fn detail_map(&mut self, holder: Json, key: &str) -> Option<MapDescription> {
        if self.detail_maps { self.map(holder, key) } else { None }
    }

    fn map(&mut self, holder: Json, key: &str) -> Option<MapDescription> {
        self.texture(holder, key).map(|texture| self.place(texture))
    }

    fn place(&mut self, (texture, Tiling { scale, offset }): (GltfTexture, Tiling)) -> MapDescription {
        MapDescription { scale, offset, ..self.textures.map(&texture, self.buffers, self.report) }
    }

    /// The texture under `key`, unless it cannot be used, of which this warns.
    fn texture<'j>(&mut self, holder: Json<'j>, key: &str) -> Option<(GltfTexture<'j>, Tiling)> {
        let reference = holder.object(key)?;
        let source = UvSource::read(reference);
        let (fault, cause) = match self.textures.read(reference, self.report) {
            Ok(None) => return None,
            Ok(Some(texture)) => match source.tiling_on(self.uv_source.get_or_insert(source)) {
                Ok(tiling) => return Some((texture, tiling)),
                Err(cause) => (Fault::UnusedMap, cause.into()),
            },
            Err(Flaw(cause)) => (Fault::BrokenEntry, cause),
        };
        self.report.warn(fault, format_args!("{} is drawn without its {key}: {cause}", holder.place()));
        None
    }
}

fn alpha(json: Json, alpha: f32, material: &mut MaterialDescription) {
    let (mode, opacity) = match json.optional("alphaMode").unwrap_or("OPAQUE") {
        "OPAQUE" => (AlphaMode::Solid, 1.0),
        "MASK" => (AlphaMode::CutOut { cutoff: json.optional("alphaCutoff").unwrap_or(0.5_f32) / alpha }, alpha),
        "BLEND" => (AlphaMode::Blended, alpha),
        _ => {
            json.note(json.flaw("'alphaMode' must be OPAQUE, MASK or BLEND; it is ignored"));
            (AlphaMode::Solid, 1.0)
        }
    };
    let transmission = share(json.extension_or_empty("KHR_materials_transmission"), "transmissionFactor", 0.0);
    material.alpha_mode = Some(if transmission > 0.0 { AlphaMode::Blended } else { mode });
    material.opacity = opacity * (1.0 - CLEAREST * transmission);
}

/// A number from 0 to 1.
fn share(json: Json, key: &str, default: f32) -> f32 {
    json.optional(key).unwrap_or(default).clamp(0.0, 1.0)
}
