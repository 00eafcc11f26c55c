//! Definitions and images become the level's materials and textures.

use super::catalog::{Bindings, Catalog};
use super::coverage::{Coverage, Faces, TileSurvey};
use super::images::Derived;
use super::mtl::{Definition, Slot};
use super::texture::Role;
use super::{Look, Map, Material, Texture, Transparency};
use crate::level::text::{decode_name, excerpt};
use crate::level::warnings::{Fault, Warnings};
use crate::level::{Geometry, Progress};
use glam::Vec3;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;

pub(in crate::level) struct Palette {
    pub materials: Vec<Material>,
    pub textures: Vec<Texture>,
    pub image_count: usize,
    pub warnings: Warnings,
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Request {
    image: usize,
    role: Role,
}

/// Hands out each derived texture once, and keeps what is learnt about it.
struct Shelf {
    derived: Vec<Derived>,
    indices: HashMap<Request, usize>,
    textures: Vec<Texture>,
    whole_coverage: HashMap<usize, Option<Coverage>>,
    surveys: HashMap<usize, TileSurvey>,
}

impl Catalog {
    pub fn finish(mut self, bindings: Bindings, geometry: &Geometry, progress: Progress) -> Palette {
        let definitions: Vec<_> =
            bindings.materials.iter().map(|binding| Some(self.definitions.all[binding.definition?].clone())).collect();
        let mut reported = HashSet::new();
        let requests: Vec<_> =
            definitions.iter().map(|definition| Some(self.request_maps(definition.as_ref()?, &mut reported))).collect();
        if let reduced @ 1.. = self.images.fit_budget() {
            let cause =
                || format!("{reduced} images were scaled down to fit the texture memory; --texture-memory raises it");
            self.warnings.add(Fault::TextureMemory, &self.obj, None, cause);
        }
        let derived = self.images.derive(progress);
        let image_count = derived
            .iter()
            .enumerate()
            .filter(|(image, result)| result.is_ok() && self.images.is_requested(*image))
            .count();

        let mut shelf = Shelf {
            derived,
            indices: HashMap::new(),
            textures: Vec::new(),
            whole_coverage: HashMap::new(),
            surveys: HashMap::new(),
        };
        let runs = runs_by_material(geometry, bindings.materials.len());
        let mut materials = Vec::new();
        for (index, binding) in bindings.materials.into_iter().enumerate() {
            let faces = Faces { geometry, runs: &runs[index] };
            let look = definitions[index].as_ref().zip(requests[index]).map(|(definition, requests)| {
                let maps =
                    Slot::ALL.map(|slot| shelf.map(definition, slot, requests[slot as usize]?, &mut self.warnings));
                shelf.look(definition, maps, faces)
            });
            let color_map =
                definitions[index].as_ref().and_then(|definition| definition.maps[Slot::Color as usize].as_ref());
            let color_file = color_map.map(|map| decode_name(&map.file));
            materials.push(Material {
                name: binding.name,
                triangles: faces.count(),
                color_file,
                look: look.unwrap_or_default(),
            });
        }
        self.reveal_if_invisible(&mut materials);
        shelf.mark_pixel_art(&materials);
        Palette {
            materials,
            textures: shelf.textures,
            image_count,
            warnings: self.warnings,
            files: self.files.into_iter().collect(),
        }
    }

    fn request_maps(&mut self, definition: &Definition, reported: &mut HashSet<Vec<u8>>) -> [Option<Request>; 5] {
        for fault in &definition.faults {
            self.warnings.add(Fault::BadStatement, &fault.path, fault.line, || fault.cause.clone());
        }
        let [color, mask, bump, specular, emissive] = Slot::ALL.map(|slot| {
            let map = self.statement(definition, slot)?;
            let image = self.image_of(definition, map);
            if image.is_none() && reported.insert(map.file.clone()) {
                let cause =
                    || format!("the image '{}' was not found; the material is drawn without it", excerpt(&map.file));
                self.warnings.add(Fault::MissingImage, &definition.library, Some(map.line), cause);
            }
            image
        });
        let mask = match mask {
            Some(image) if mask != color => Some(Request { image, role: Role::Mask }),
            _ => color.filter(|&image| self.images.has_alpha(image)).map(|image| Request { image, role: Role::Alpha }),
        };
        let with_role = |image: Option<usize>, role| image.map(|image| Request { image, role });
        // The colour map in the bump slot is an exporter's filler, and says nothing of the relief.
        let bump = with_role(bump.filter(|_| bump != color), Role::Bump);
        let requests = [
            with_role(color, Role::Color),
            mask,
            bump,
            with_role(specular, Role::Color),
            with_role(emissive, Role::Color),
        ];
        requests.iter().flatten().for_each(|request| self.images.request(request.image, request.role));
        requests
    }

    /// Some exporters write `d 0` for opaque. It shows when nothing at all would be drawn.
    fn reveal_if_invisible(&mut self, materials: &mut [Material]) {
        if materials.iter().all(|material| material.look.opacity == 0.0) {
            self.warnings
                .add(Fault::Invisible, &self.obj, None, || "every material has 'd 0'; they are drawn opaque".into());
            for Material { look, .. } in materials {
                look.opacity = 1.0;
                look.transparency = if look.mask.is_some() { Transparency::CutOut } else { Transparency::Solid };
            }
        }
    }
}

fn runs_by_material(geometry: &Geometry, materials: usize) -> Vec<Vec<Range<usize>>> {
    let mut runs = vec![Vec::new(); materials];
    let parts = &geometry.parts.runs;
    for (index, part) in parts.iter().enumerate() {
        let end = parts.get(index + 1).map_or(geometry.triangles.len(), |next| next.first_triangle as usize);
        runs[part.material as usize].push(part.first_triangle as usize..end);
    }
    runs
}

impl Shelf {
    fn map(&mut self, definition: &Definition, slot: Slot, request: Request, warnings: &mut Warnings) -> Option<Map> {
        // A mask in the colour map's alpha lies as the colour map does.
        let slot = if request.role == Role::Alpha { Slot::Color } else { slot };
        let statement = definition.maps[slot as usize].as_ref()?;
        let derived = &mut self.derived[request.image];
        if let Err(cause) = derived {
            let cause = format!(
                "the image '{}' cannot be used: {cause}; the material is drawn without it",
                excerpt(&statement.file)
            );
            warnings.add(Fault::BrokenImage, &definition.library, Some(statement.line), || cause);
            *derived = Ok(HashMap::new());
        }
        if let Some(texture) = derived.as_mut().ok()?.remove(&request.role) {
            self.indices.insert(request, self.textures.len());
            self.textures.push(texture);
        }
        Some(Map {
            texture: *self.indices.get(&request)?,
            scale: statement.scale,
            offset: statement.offset,
            clamp: statement.clamp,
        })
    }

    fn look(&mut self, definition: &Definition, maps: [Option<Map>; 5], faces: Faces) -> Look {
        let [color_map, mask, normal_map, specular_map, emissive_map] = maps;
        if let Some(map) = &color_map {
            self.surveys.entry(map.texture).or_default().add(faces, map, &self.textures[map.texture]);
        }
        let masked = mask.map_or(Transparency::Solid, |map| {
            let coverage = Coverage::under(
                faces,
                &map,
                &self.textures[map.texture],
                self.whole_coverage.entry(map.texture).or_default(),
            );
            // Some tools save an alpha channel of zeros, and no `map_d` asked for it.
            let is_accident = coverage.is_all_clear() && definition.maps[Slot::Mask as usize].is_none();
            if is_accident { Transparency::Solid } else { coverage.transparency() }
        });
        // Maya writes a black colour wherever a map gives it.
        let under = |color: Option<Vec3>, has_map: bool| {
            if has_map { color.filter(|&color| color != Vec3::ZERO).or(Some(Vec3::ONE)) } else { color }
        };
        let (default, opacity) = (Look::default(), definition.opacity());
        Look {
            diffuse: under(definition.diffuse, definition.maps[Slot::Color as usize].is_some())
                .unwrap_or(default.diffuse),
            specular: definition.specular.or(specular_map.map(|_| Vec3::ONE)).unwrap_or(default.specular),
            shininess: definition.shininess.unwrap_or(default.shininess).max(0.0),
            emissive: under(definition.emissive, emissive_map.is_some()).unwrap_or(default.emissive),
            opacity,
            transparency: if opacity < 1.0 { Transparency::Blended } else { masked },
            color_map,
            mask: mask.filter(|_| masked != Transparency::Solid),
            normal_map,
            bump_strength: definition.maps[Slot::Bump as usize].as_ref().map_or(1.0, |map| map.bump_strength),
            specular_map,
            emissive_map,
        }
    }

    /// A mask is as crisp as the colour map that it cuts.
    fn mark_pixel_art(&mut self, materials: &[Material]) {
        for (&index, survey) in &self.surveys {
            self.textures[index].crisp_mips = survey.crisp_mips(&self.textures[index]);
        }
        for (color, mask) in materials.iter().filter_map(|material| material.look.color_map.zip(material.look.mask)) {
            if self.textures[color.texture].size == self.textures[mask.texture].size {
                self.textures[mask.texture].crisp_mips = self.textures[color.texture].crisp_mips;
            }
        }
    }
}
