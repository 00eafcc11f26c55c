//! From the libraries and materials that an OBJ file names to material descriptions, with what exporters mean in place
//! of what they write.

use super::faces::{LibraryUse, MaterialUse};
use super::lines::{split_word, trim, words};
use super::mtl::{self, MapStatement, MtlDefinition, MtlDefinitions, means_none};
use crate::level::error::{Fault, Warnings};
use crate::level::import::{
    Cutoff, DEFAULT_MATERIAL, DIELECTRIC, ImageId, ImageSource, Images, MapDescription, MaterialDescription,
    NamedImage, Place, TextureRole,
};
use crate::level::paths::{Extension, Finder, folder_of};
use crate::level::text::{decode_name, excerpt};
use crate::level::{FileSource, LoadOptions, Look, MapSlot, MinFilter, Wrap};
use glam::Vec3;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) struct Libraries {
    pub obj: PathBuf,
    pub definitions: MtlDefinitions,
    pub images: Images,
    pub warnings: Warnings,
    pub finder: Finder,
    libraries_read: HashSet<PathBuf>,
    detail_maps: bool,
    statements_seen: HashSet<Vec<u8>>,
    lacks_library: bool,
}

/// The image that a map statement leads to.
pub(super) struct FoundImage {
    pub id: ImageId,
    /// Its file, if that has another extension than the one named.
    pub substitute: Option<PathBuf>,
}

/// Which definition each material of the level has.
pub(super) struct Bindings {
    /// For each distinct `usemtl`, its index in `materials`.
    pub material_of_use: Vec<u32>,
    pub materials: Vec<BoundMaterial>,
    /// For each of those, whether any corner of its faces has a colour.
    pub has_colors: Vec<bool>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct BoundMaterial {
    pub name: String,
    pub definition: Option<usize>,
}

impl Libraries {
    pub fn new(source: Arc<dyn FileSource>, obj: &Path, options: &LoadOptions) -> Self {
        Self {
            obj: obj.into(),
            definitions: MtlDefinitions::default(),
            images: Images::new(source.clone(), options.texture_memory),
            warnings: Warnings::default(),
            libraries_read: HashSet::new(),
            finder: Finder::new(source),
            detail_maps: options.detail_maps,
            statements_seen: HashSet::new(),
            lacks_library: false,
        }
    }

    /// Does what parsing the file would have done with these statements, in the same order.
    pub fn replay(&mut self, libraries: &[LibraryUse], materials: &[MaterialUse]) {
        let mut materials = materials.iter().peekable();
        for library in libraries {
            while let Some(material) = materials.next_if(|material| material.line < library.line) {
                self.prefetch(material);
            }
            self.read_statement(library);
        }
        materials.for_each(|material| self.prefetch(material));
    }

    /// Reads what follows an `mtllib`: one name that may hold spaces, or else several names.
    pub fn read_statement(&mut self, library: &LibraryUse) {
        let (text, line) = (&library.text[..], library.line);
        if text.is_empty() || !self.statements_seen.insert(text.into()) {
            return;
        }
        let folder = folder_of(&self.obj).to_path_buf();
        let names = split_names(text);
        let is_one_file = names.len() > 1
            && self.finder.find(text, &[&folder], Extension::AsNamed).is_some()
            && !text.contains(&b'/')
            && !text.contains(&b'\\');
        for name in if is_one_file { vec![text] } else { names } {
            if let Some(path) = self.finder.find(name, &[&folder], Extension::AsNamed) {
                self.read_library(path, line);
                continue;
            }
            // Names with no extension give no sign of where one ends.
            let found: Option<Vec<_>> =
                words(name).take(16).map(|word| self.finder.find(word, &[&folder], Extension::AsNamed)).collect();
            if let Some(paths) = found {
                paths.into_iter().for_each(|path| self.read_library(path, line));
            } else {
                self.miss_library(line, format!("the material library '{}' was not found", excerpt(name)));
            }
        }
    }

    fn read_library(&mut self, path: PathBuf, line: u64) {
        if self.libraries_read.insert(path.clone()) {
            match mtl::read(&*self.finder.source, &path) {
                Ok(definitions) => definitions.into_iter().for_each(|definition| self.definitions.add(definition)),
                Err(error) => self.miss_library(line, error.to_string()),
            }
        }
    }

    fn miss_library(&mut self, line: u64, cause: String) {
        self.lacks_library = true;
        self.warnings.add(Fault::MissingLibrary, &self.obj, Some(line), || {
            format!("{cause}; its materials get the default look")
        });
    }

    /// Starts decoding a material's images, if it is defined already.
    pub fn prefetch(&mut self, material: &MaterialUse) {
        let Some(index) = self.definitions.find(&material.name) else { return };
        let definition = self.definitions.all[index].clone();
        for slot in MapSlot::ALL {
            if let Some(image) = self.statement(&definition, slot).and_then(|map| self.image_of(&definition, map)) {
                self.images.prefetch(image.id);
            }
        }
    }

    /// The map in a slot, if there is one and it is wanted.
    pub fn statement<'a>(&self, definition: &'a MtlDefinition, slot: MapSlot) -> Option<&'a MapStatement> {
        definition.map(slot).filter(|_| self.detail_maps || !slot.is_detail())
    }

    /// The image that a map names, if its file is there.
    pub fn image_of(&mut self, definition: &MtlDefinition, map: &MapStatement) -> Option<FoundImage> {
        let folders = &image_folders(definition, &self.obj);
        let named = self.finder.find(&map.file, folders, Extension::AsNamed);
        let substitute = if named.is_none() { self.finder.find(&map.file, folders, Extension::AnyImage) } else { None };
        let id = self.images.add(ImageSource::File(named.or(substitute.clone())?));
        Some(FoundImage { id, substitute })
    }

    /// Every image that a used material names. Those of unused materials are looked for too, so that they are known
    /// as the level's files.
    pub fn named_images(&mut self, bindings: &Bindings) -> Vec<NamedImage> {
        let used: HashSet<usize> = bindings.materials.iter().filter_map(|material| material.definition).collect();
        let (mut seen, mut named) = (HashSet::new(), Vec::new());
        for (index, definition) in self.definitions.all.iter().enumerate() {
            let is_used = used.contains(&index);
            for name in definition.image_names.iter().filter(|&name| seen.insert((&definition.library, name, is_used)))
            {
                let found = self.finder.find(name, &image_folders(definition, &self.obj), Extension::AsNamed);
                let id = found.filter(|_| is_used).map(|path| self.images.add(ImageSource::File(path)));
                named.extend(id.map(|id| NamedImage { id, name: excerpt(name) }));
            }
        }
        named
    }

    /// Gives each name that has faces a material. Names are resolved only now, as a library may come last.
    pub fn bind(&mut self, uses: &[MaterialUse]) -> Bindings {
        // A file that names no library often has one of its own name.
        let beside = self.obj.with_extension("mtl");
        if self.statements_seen.is_empty() && uses.len() > 1 && self.finder.exists(&beside) {
            self.read_library(beside, uses[1].line);
        }
        let mut bindings = Bindings { material_of_use: Vec::new(), materials: Vec::new(), has_colors: Vec::new() };
        let mut indices = HashMap::new();
        for material in uses {
            let index = material.has_faces.then(|| {
                *indices.entry(self.binding(material)).or_insert_with_key(|binding| {
                    bindings.materials.push(binding.clone());
                    bindings.materials.len() as u32 - 1
                })
            });
            bindings.has_colors.resize(bindings.materials.len(), false);
            if let Some(index) = index {
                bindings.has_colors[index as usize] |= material.has_colors;
            }
            bindings.material_of_use.push(index.unwrap_or_default());
        }
        bindings
    }

    fn binding(&mut self, material: &MaterialUse) -> BoundMaterial {
        if let Some(index) = self.definitions.find(&material.name) {
            return BoundMaterial { name: self.definitions.all[index].name.clone(), definition: Some(index) };
        }
        if means_none(&material.name) {
            return BoundMaterial { name: DEFAULT_MATERIAL.into(), definition: None };
        }
        if !self.lacks_library {
            let cause = || {
                format!(
                    "no library defines the material '{}'; it gets the default look",
                    excerpt(material.name.as_bytes())
                )
            };
            self.warnings.add(Fault::UnknownMaterial, &self.obj, Some(material.line), cause);
        }
        BoundMaterial { name: material.name.clone(), definition: None }
    }
}

fn image_folders<'a>(definition: &'a MtlDefinition, obj: &'a Path) -> Vec<&'a Path> {
    let mut folders = vec![folder_of(&definition.library), folder_of(obj)];
    folders.dedup();
    folders
}

/// A name ends at its closing quote or its `.mtl`. A comment may follow the last.
fn split_names(text: &[u8]) -> Vec<&[u8]> {
    let (mut names, mut start, mut rest) = (Vec::new(), 0, text);
    while !rest.is_empty() {
        if !names.is_empty() && text[start..].starts_with(b"#") {
            break;
        }
        let word;
        (word, rest) = split_word(rest);
        if rest.is_empty() || word.ends_with(b"\"") || word.to_ascii_lowercase().ends_with(b".mtl") {
            let end = text.len() - rest.len();
            names.push(trim(&text[start..end]));
            start = end;
        }
    }
    names
}

pub(super) fn describe_materials(bindings: &Bindings, libraries: &mut Libraries) -> Vec<MaterialDescription> {
    let mut describer = MtlDescriber { libraries, missing: HashSet::new() };
    let mut materials: Vec<_> = bindings
        .materials
        .iter()
        .zip(&bindings.has_colors)
        .map(|(binding, &has_colors)| describer.material(binding, has_colors))
        .collect();
    correct_zero_opacity(&mut materials, libraries);
    let used = bindings.materials.iter().filter_map(|material| material.definition);
    let undrawn: BTreeSet<&str> = used.flat_map(|index| libraries.definitions.all[index].undrawn.clone()).collect();
    libraries.warnings.add_undrawn(&libraries.obj, undrawn);
    materials
}

/// `d 0` does not always mean invisible. Blender 2.7 writes it where `map_d` gives the opacity, and some
/// exporters write it for opaque, which shows in every material having it.
fn correct_zero_opacity(materials: &mut [MaterialDescription], libraries: &mut Libraries) {
    let is_everywhere = materials.iter().all(|material| material.look.opacity == 0.0);
    if is_everywhere && materials.iter().any(|material| !material.maps.contains_key(&MapSlot::Mask)) {
        let cause = || "every material has 'd 0'; they are drawn opaque".into();
        libraries.warnings.add(Fault::ZeroOpacity, &libraries.obj, None, cause);
    }
    for material in materials {
        if material.look.opacity == 0.0 && (is_everywhere || material.maps.contains_key(&MapSlot::Mask)) {
            material.look.opacity = 1.0;
        }
    }
}

/// `Ks` and `Ns` mean what they do to Blender, which writes most of them: `Ks 0.5` is the usual reflectance, and
/// `Ns` runs from 0 at roughness 1 to 1,000 for a mirror.
fn look_of(definition: &MtlDefinition, default: Look) -> Look {
    let has_map = |slot| definition.map(slot).is_some();
    // Maya writes a black colour wherever a map gives it.
    let under_map = |slot, color: Option<Vec3>| match color {
        None | Some(Vec3::ZERO) if has_map(slot) => Some(Vec3::ONE),
        _ => color,
    };
    let share = |slot, value: Option<f32>| if has_map(slot) { Some(1.0) } else { Some(value?.clamp(0.0, 1.0)) };
    let (roughness, metallic) =
        (share(MapSlot::Roughness, definition.roughness), share(MapSlot::Metallic, definition.metallic));
    let specular = definition.specular.or(has_map(MapSlot::Specular).then_some(Vec3::ONE));
    let usual = Vec3::splat(if roughness.is_some() { 0.5 } else { 0.0 });
    let strength = 2.0 * specular.unwrap_or(usual);
    let shininess = definition.shininess.unwrap_or(default.shininess).max(0.0);
    let from_shininess = 1.0 - (shininess / 1000.0).min(1.0).sqrt();
    Look {
        diffuse: under_map(MapSlot::Color, definition.diffuse).unwrap_or(default.diffuse),
        emissive: under_map(MapSlot::Emissive, definition.emissive).unwrap_or_default(),
        metallic: metallic.unwrap_or_default(),
        roughness: roughness.unwrap_or(if specular.is_some() || metallic.is_some() {
            from_shininess
        } else {
            default.roughness
        }),
        reflectance: (strength * DIELECTRIC).min(Vec3::ONE),
        grazing_reflectance: strength.max_element().min(1.0),
        specular: specular.unwrap_or_default(),
        shininess,
        opacity: definition.opacity(),
        bump_strength: definition.map(MapSlot::Normal).map_or(default.bump_strength, |map| map.bump_strength),
        ..default
    }
}

struct MtlDescriber<'a> {
    libraries: &'a mut Libraries,
    /// The names of the images that have been warned of.
    missing: HashSet<Vec<u8>>,
}

impl MtlDescriber<'_> {
    fn material(&mut self, binding: &BoundMaterial, has_vertex_colors: bool) -> MaterialDescription {
        let mut default = MaterialDescription::named(&binding.name);
        // The default grey is for faces with no colour at all.
        if has_vertex_colors {
            default.look.diffuse = Vec3::ONE;
        }
        let Some(index) = binding.definition else { return default };
        let definition = self.libraries.definitions.all[index].clone();
        for fault in &definition.faults {
            self.libraries.warnings.add(Fault::BadStatement, &fault.path, fault.line, || fault.cause.clone());
        }
        let maps = MapSlot::ALL.into_iter().filter_map(|slot| Some((slot, self.map(&definition, slot)?)));
        let maps: BTreeMap<MapSlot, MapDescription> = maps.collect();
        MaterialDescription {
            defined_at: Some(Place { file: definition.library.clone(), line: Some(definition.line), entry: None }),
            color_file: definition.map(MapSlot::Color).map(|map| decode_name(&map.file)),
            look: look_of(&definition, default.look),
            maps,
            ..default
        }
    }

    fn map(&mut self, definition: &MtlDefinition, slot: MapSlot) -> Option<MapDescription> {
        let map = self.libraries.statement(definition, slot)?;
        let (image, name) = (self.libraries.image_of(definition, map), excerpt(&map.file));
        let instead = match &image {
            Some(found) => found.substitute.as_ref().map(|path| format!("{} is used instead", path.display())),
            None if slot == MapSlot::Color => Some("a checker is drawn instead".into()),
            None => Some("the material is drawn without it".into()),
        };
        if let Some(instead) = instead.filter(|_| self.missing.insert(map.file.clone())) {
            self.libraries.warnings.add(Fault::MissingImage, &definition.library, Some(map.line), || {
                format!("the image '{name}' was not found; {instead}")
            });
        }
        Some(MapDescription {
            image: image.map(|found| found.id),
            role: match slot {
                MapSlot::Mask => TextureRole::Mask(Cutoff::HALF),
                MapSlot::Normal => TextureRole::Bump,
                MapSlot::Specular => TextureRole::Specular { has_color: true, has_alpha: false },
                // These maps are grey, or else packed as glTF's are.
                MapSlot::Roughness => TextureRole::Channel(1),
                MapSlot::Metallic => TextureRole::Channel(2),
                _ => TextureRole::Color,
            },
            has_second_uv: false,
            min_filter: MinFilter::Mipmapped,
            scale: map.scale,
            offset: map.offset,
            wrap: [if map.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2],
            filter: None,
            name,
            named_at: Place { file: definition.library.clone(), line: Some(map.line), entry: None },
        })
    }
}
