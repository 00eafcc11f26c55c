//! MTL definitions become material descriptions, with what exporters mean in place of what they write.

use super::libraries::{Binding, Bindings, Libraries};
use super::mtl::{Definition, Slot};
use crate::level::Wrap;
use crate::level::import::{MapDescription, MaterialDescription, Place};
use crate::level::text::{decode_name, excerpt};
use crate::level::warnings::Fault;
use glam::Vec3;
use std::collections::HashSet;

pub(super) fn materials(bindings: &Bindings, libraries: &mut Libraries) -> Vec<MaterialDescription> {
    let mut describer = Describer { libraries, missing: HashSet::new() };
    let mut materials: Vec<_> = bindings
        .materials
        .iter()
        .zip(&bindings.has_colors)
        .map(|(binding, &has_colors)| describer.material(binding, has_colors))
        .collect();
    correct_zero_opacity(&mut materials, libraries);
    materials
}

/// `d 0` does not always mean invisible. Blender 2.7 writes it where `map_d` gives the opacity, and some
/// exporters write it for opaque, which shows in every material having it.
fn correct_zero_opacity(materials: &mut [MaterialDescription], libraries: &mut Libraries) {
    let is_everywhere = materials.iter().all(|material| material.opacity == 0.0);
    if is_everywhere && materials.iter().any(|material| material.mask.is_none()) {
        let cause = || "every material has 'd 0'; they are drawn opaque".into();
        libraries.warnings.add(Fault::ZeroOpacity, &libraries.obj, None, cause);
    }
    for material in materials {
        if material.opacity == 0.0 && (is_everywhere || material.mask.is_some()) {
            material.opacity = 1.0;
        }
    }
}

struct Describer<'a> {
    libraries: &'a mut Libraries,
    /// The names of the images that have been warned of.
    missing: HashSet<Vec<u8>>,
}

impl Describer<'_> {
    fn material(&mut self, binding: &Binding, has_vertex_colors: bool) -> MaterialDescription {
        let mut default = MaterialDescription::named(&binding.name);
        // The default grey is for faces with no colour at all.
        if has_vertex_colors {
            default.diffuse = Vec3::ONE;
        }
        let Some(index) = binding.definition else { return default };
        let definition = self.libraries.definitions.all[index].clone();
        for fault in &definition.faults {
            self.libraries.warnings.add(Fault::BadStatement, &fault.path, fault.line, || fault.cause.clone());
        }
        let [color_map, mask, normal_map, specular_map, emissive_map] =
            Slot::ALL.map(|slot| self.map(&definition, slot));
        // Maya writes a black colour wherever a map gives it.
        let unless_black = |color: Option<Vec3>| color.filter(|&color| color != Vec3::ZERO);
        MaterialDescription {
            defined_at: Some(Place { file: definition.library.clone(), line: Some(definition.line), entry: None }),
            color_file: definition.map(Slot::Color).map(|map| decode_name(&map.file)),
            diffuse: match color_map {
                Some(_) => unless_black(definition.diffuse).unwrap_or(Vec3::ONE),
                None => definition.diffuse.unwrap_or(default.diffuse),
            },
            specular: definition.specular,
            emissive: unless_black(definition.emissive),
            shininess: definition.shininess.unwrap_or(default.shininess).max(0.0),
            opacity: definition.opacity(),
            color_map,
            mask,
            normal_map,
            bump_strength: definition.map(Slot::Bump).map_or(default.bump_strength, |map| map.bump_strength),
            specular_map,
            emissive_map,
            ..default
        }
    }

    fn map(&mut self, definition: &Definition, slot: Slot) -> Option<MapDescription> {
        let map = self.libraries.statement(definition, slot)?;
        let (image, name) = (self.libraries.image_of(definition, map), excerpt(&map.file));
        let instead = match &image {
            Some(found) => found.substitute.as_ref().map(|path| format!("{} is used instead", path.display())),
            None if slot == Slot::Color => Some("a checker is drawn instead".into()),
            None => Some("the material is drawn without it".into()),
        };
        if let Some(instead) = instead.filter(|_| self.missing.insert(map.file.clone())) {
            self.libraries.warnings.add(Fault::MissingImage, &definition.library, Some(map.line), || {
                format!("the image '{name}' was not found; {instead}")
            });
        }
        Some(MapDescription {
            image: image.map(|found| found.id),
            scale: map.scale,
            offset: map.offset,
            wrap: [if map.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2],
            filter: None,
            name,
            named_at: Place { file: definition.library.clone(), line: Some(map.line), entry: None },
        })
    }
}
