//! The materials that primitives use, each described once in the terms of our shading.

use super::buffers::Buffers;
use super::json::{Flaw, GltfWarnings, Json};
use super::primitive::Primitive;
use super::shape::VertexNeeds;
use super::textures::{GltfTextures, Tiling, UvSource, image_name};
use crate::level::error::Fault;
use crate::level::import::{
    AlphaMode, DEFAULT_MATERIAL, DIELECTRIC, MapDescription, MaterialDescription, NamedImage, TextureRole,
};
use crate::level::{LoadOptions, Look, MapSlot};
use glam::{Vec3, Vec4};
use std::collections::{BTreeMap, HashMap};

/// An entry of the file's `materials` from 1, or 0 for the default.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MaterialId(pub u32);

pub(super) struct GltfMaterials<'a> {
    pub textures: GltfTextures<'a>,
    /// Those that triangles have, in order of first use.
    pub used: Vec<MaterialDescription>,
    detail_maps: bool,
    color_gamma: u8,
    known: HashMap<MaterialId, KnownMaterial>,
}

struct KnownMaterial {
    description: MaterialDescription,
    uv_sources: Vec<UvSource>,
    /// Its place in `used`.
    number: Option<u32>,
}

impl<'a> GltfMaterials<'a> {
    pub fn new(textures: GltfTextures<'a>, options: &LoadOptions) -> Self {
        let LoadOptions { detail_maps, color_gamma, .. } = *options;
        Self { textures, used: Vec::new(), detail_maps, color_gamma, known: HashMap::new() }
    }

    pub fn of(&mut self, primitive: &Primitive, buffers: &Buffers, report: &mut GltfWarnings) -> MaterialId {
        let json = primitive.json.follow("material", "materials").unwrap_or_else(|flaw| {
            report.warn(Fault::BrokenEntry, format_args!("{} gets the default look: {flaw}", primitive.place()));
            None
        });
        let id = MaterialId(json.map_or(0, |json| json.index() as u32 + 1));
        self.known.entry(id).or_insert_with(|| {
            let name = |json: Json| json.name().map_or_else(|| format!("material-{}", json.index()), String::from);
            let (textures, detail_maps) = (&mut self.textures, self.detail_maps);
            let mut describer =
                GltfDescriber { textures, buffers, report, detail_maps, maps: BTreeMap::new(), uv_sources: Vec::new() };
            let description = match json {
                Some(json) => describer.material(json, name(json)),
                // The specification's default is an empty material. Nobody chose to hide its back faces, so they show.
                None => {
                    let mut default = describer.material(primitive.json.empty(), DEFAULT_MATERIAL.into());
                    (default.defined_at, default.look.is_one_sided) = (None, false);
                    default
                }
            };
            KnownMaterial { description, uv_sources: describer.uv_sources, number: None }
        });
        id
    }

    pub fn vertex_needs(&self, material: MaterialId) -> VertexNeeds {
        let KnownMaterial { description, uv_sources, .. } = &self.known[&material];
        VertexNeeds {
            uv: uv_sources.first().copied().unwrap_or_default(),
            second_uv: uv_sources.get(1).copied(),
            tangents: description.maps.contains_key(&MapSlot::Normal),
            color_gamma: self.color_gamma,
        }
    }

    pub fn is_unlit(&self, material: MaterialId) -> bool {
        self.known[&material].description.look.is_unlit
    }

    /// All that reading a primitive takes from its material.
    pub fn settings(&self, material: MaterialId) -> impl Iterator<Item = u64> {
        let VertexNeeds { uv, second_uv, tangents, color_gamma } = self.vertex_needs(material);
        let uvs = [uv].into_iter().chain(second_uv).flat_map(|UvSource { set, transform }| {
            transform.to_cols_array().map(|value| value.to_bits().into()).into_iter().chain([set as u64])
        });
        let flags = [self.is_unlit(material), tangents, second_uv.is_some()].map(u64::from);
        [material.0.into(), color_gamma.into()].into_iter().chain(flags).chain(uvs)
    }

    /// The entries of the file's `materials` that triangles have.
    pub fn used_entries<'j>(&self, root: Json<'j>) -> Vec<Json<'j>> {
        let is_used = |json: &Json| {
            self.known.get(&MaterialId(json.index() as u32 + 1)).is_some_and(|known| known.number.is_some())
        };
        root.entries("materials").filter(is_used).collect()
    }

    /// Every image that a used material names.
    pub fn named_images(&mut self, root: Json, buffers: &Buffers) -> Vec<NamedImage> {
        let references = self.used_entries(root).into_iter().flat_map(Json::texture_references);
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

struct GltfDescriber<'a, 'b> {
    textures: &'b mut GltfTextures<'a>,
    buffers: &'b Buffers,
    report: &'b mut GltfWarnings,
    detail_maps: bool,
    maps: BTreeMap<MapSlot, MapDescription>,
    /// A vertex has up to two UVs. The first maps that need them decide what they are.
    uv_sources: Vec<UvSource>,
}

impl GltfDescriber<'_, '_> {
    fn material(&mut self, json: Json, name: String) -> MaterialDescription {
        let glossy = json.extension("KHR_materials_pbrSpecularGlossiness");
        let (model, [factor, texture]) = match glossy {
            Some(model) => (model, ["diffuseFactor", "diffuseTexture"]),
            None => (json.child("pbrMetallicRoughness"), ["baseColorFactor", "baseColorTexture"]),
        };
        let color = Vec4::from(model.numbers_or(factor, [1.0; 4])).max(Vec4::ZERO);
        let color_file = self.map(model, texture, MapSlot::Color, TextureRole::Color).map(image_name);
        let (alpha_mode, opacity) = alpha(json, color.w.min(1.0));
        let mut look = Look {
            diffuse: color.truncate(),
            opacity,
            is_unlit: json.extension("KHR_materials_unlit").is_some(),
            is_one_sided: !json.optional("doubleSided").unwrap_or(false),
            ..Look::default()
        };
        let baked = json.child("extensions");
        self.map(baked, "MOZ_lightmap", MapSlot::Baked, TextureRole::Color);
        look.light_map_intensity = baked.child("MOZ_lightmap").optional("intensity").unwrap_or(1.0_f32).max(0.0);
        if !look.is_unlit {
            self.light_and_relief(json, &mut look);
            match glossy {
                Some(model) => self.specular_glossiness(model, &mut look),
                None => self.metal_roughness(json, &mut look),
            }
            (look.specular, look.shininess) = phong_highlight(&look);
        }
        let (defined_at, maps) = (Some(self.report.place(json)), std::mem::take(&mut self.maps));
        MaterialDescription { name, defined_at, color_file, look, alpha_mode: Some(alpha_mode), maps }
    }

    fn light_and_relief(&mut self, json: Json, look: &mut Look) {
        let strength = json.extension_or_empty("KHR_materials_emissive_strength").optional("emissiveStrength");
        let color = Vec3::from(json.numbers_or("emissiveFactor", [0.0; 3])) * strength.unwrap_or(1.0_f32);
        // A map mostly says where not to glow, so if it cannot be used, nothing glows.
        let mut has_map = || self.map(json, "emissiveTexture", MapSlot::Emissive, TextureRole::Color).is_some();
        if color != Vec3::ZERO && (!json.has("emissiveTexture") || has_map()) {
            look.emissive = color.clamp(Vec3::ZERO, Vec3::splat(1e6));
        }
        self.map(json, "occlusionTexture", MapSlot::Baked, TextureRole::Channel(0));
        look.occlusion_strength = share(json.child("occlusionTexture"), "strength", 1.0);
        self.map(json, "normalTexture", MapSlot::Normal, TextureRole::Normals);
        look.bump_strength = json.child("normalTexture").optional("scale").unwrap_or(1.0);
    }

    fn metal_roughness(&mut self, json: Json, look: &mut Look) {
        let model = json.child("pbrMetallicRoughness");
        (look.metallic, look.roughness) = (share(model, "metallicFactor", 1.0), share(model, "roughnessFactor", 1.0));
        self.map(model, "metallicRoughnessTexture", MapSlot::Roughness, TextureRole::Channel(1));

        let glass = json.extension_or_empty("KHR_materials_transmission");
        let is_all_metal = look.metallic == 1.0 && !model.has("metallicRoughnessTexture");
        look.transmission = if is_all_metal { 0.0 } else { share(glass, "transmissionFactor", 0.0) };
        if look.transmission > 0.0 {
            self.map(glass, "transmissionTexture", MapSlot::Transmission, TextureRole::Channel(0));
        }
        // At low quality a metal is drawn as if it were matt, so only glass needs to know where it is.
        if look.metallic > 0.0 && (self.detail_maps || look.transmission > 0.0) {
            self.map(model, "metallicRoughnessTexture", MapSlot::Metallic, TextureRole::Channel(2));
        }

        // An index of 0 is allowed, and makes a mirror.
        let ior = json.extension_or_empty("KHR_materials_ior").optional("ior").map(|ior: f32| ior.max(0.0));
        let from_ior = ior.map_or(DIELECTRIC, |ior| ((ior - 1.0) / (ior + 1.0)).powi(2));
        let specular = json.extension_or_empty("KHR_materials_specular");
        let tint = Vec3::from(specular.numbers_or("specularColorFactor", [1.0; 3]));
        look.grazing_reflectance = share(specular, "specularFactor", 1.0);
        look.reflectance = (tint * from_ior).clamp(Vec3::ZERO, Vec3::ONE) * look.grazing_reflectance;
        // The colour and the strength share a slot, as they are meant to share an image.
        let [color, strength] = ["specularColorTexture", "specularTexture"];
        let index = |key| specular.child(key).optional::<usize>("index");
        if index(color).zip(index(strength)).is_some_and(|(color, strength)| color != strength) {
            self.leave_out(specular, strength, Fault::UnusedMap, "it is not the specularColorTexture's alpha");
        }
        let role = TextureRole::Specular { has_color: true, has_alpha: index(color) == index(strength) };
        self.map(specular, color, MapSlot::Specular, role);
        self.map(specular, strength, MapSlot::Specular, TextureRole::Specular { has_color: false, has_alpha: true });
    }

    /// This model is the other one's non-metal, with any reflectance.
    fn specular_glossiness(&mut self, model: Json, look: &mut Look) {
        let (texture, gloss) = ("specularGlossinessTexture", share(model, "glossinessFactor", 1.0));
        self.map(model, texture, MapSlot::Specular, TextureRole::Specular { has_color: true, has_alpha: false });
        let is_mapped = self.map(model, texture, MapSlot::Roughness, TextureRole::Gloss((gloss * 255.0).round() as u8));
        look.roughness = if is_mapped.is_some() { 1.0 } else { 1.0 - gloss };
        look.reflectance = Vec3::from(model.numbers_or("specularFactor", [1.0; 3])).clamp(Vec3::ZERO, Vec3::ONE);
        look.grazing_reflectance = 1.0;
    }

    /// Puts the texture under `key` in a slot that is wanted and free, and returns its image. It warns of one that
    /// cannot be used.
    fn map<'j>(&mut self, holder: Json<'j>, key: &str, slot: MapSlot, role: TextureRole) -> Option<Json<'j>> {
        let is_wanted = !self.maps.contains_key(&slot) && (self.detail_maps || !slot.is_detail());
        let reference = holder.object(key).filter(|_| is_wanted)?;
        let texture = GltfTextures::read(reference);
        let texture = texture.map_err(|Flaw(cause)| self.leave_out(holder, key, Fault::BrokenEntry, &cause)).ok()?;
        let source = UvSource::read(reference);
        if self.uv_sources.len() < 2 && self.uv_sources.iter().all(|lead| source.tiling_on(lead).is_none()) {
            self.uv_sources.push(source);
        }
        let mut tilings = self.uv_sources.iter().enumerate();
        let Some((uv, Tiling { scale, offset })) = tilings.find_map(|(uv, lead)| Some((uv, source.tiling_on(lead)?)))
        else {
            self.leave_out(holder, key, Fault::UnusedMap, "it needs a third UV set, or is rotated against the others");
            return None;
        };
        let map = self.textures.map(&texture, role, self.buffers, self.report);
        self.maps.insert(slot, MapDescription { scale, offset, has_second_uv: uv == 1, ..map });
        Some(texture.image)
    }

    /// One texture may fill two slots, and is warned of once.
    fn leave_out(&mut self, holder: Json, key: &str, fault: Fault, cause: &str) {
        self.report.warn_once(fault, format!("{} is drawn without its {key}: {cause}", holder.place()));
    }
}

/// The mode and the opacity of a material whose base colour has this alpha.
fn alpha(json: Json, alpha: f32) -> (AlphaMode, f32) {
    match json.optional("alphaMode").unwrap_or("OPAQUE") {
        "OPAQUE" => (AlphaMode::Solid, 1.0),
        "MASK" => {
            let cutoff = json.optional("alphaCutoff").unwrap_or(0.5_f32) / alpha.max(f32::MIN_POSITIVE);
            (AlphaMode::CutOut { cutoff: cutoff.clamp(0.0, 2.0) }, alpha)
        }
        "BLEND" => (AlphaMode::Blended, alpha),
        _ => {
            json.note(json.flaw("'alphaMode' must be OPAQUE, MASK or BLEND; it is ignored"));
            (AlphaMode::Solid, 1.0)
        }
    }
}

/// The colour and the exponent of a highlight of about the same width and energy, after Walter and others (2007).
fn phong_highlight(look: &Look) -> (Vec3, f32) {
    let exponent = (2.0 / look.roughness.powi(4) - 2.0).min(512.0);
    let peak = look.reflectance.lerp(look.diffuse.min(Vec3::ONE), look.metallic) * exponent / 8.0;
    (peak / peak.max_element().max(1.0), exponent.max(1.0))
}

/// A number from 0 to 1.
fn share(json: Json, key: &str, default: f32) -> f32 {
    json.optional(key).unwrap_or(default).clamp(0.0, 1.0)
}
