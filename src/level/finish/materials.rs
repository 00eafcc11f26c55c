//! Descriptions and textures become the level's materials.

use super::convert::{Cutoff, Role};
use super::coverage::Coverage;
use super::faces::Faces;
use super::images::{Request, TexturePlan};
use super::textures::TextureTable;
use super::transparency;
use crate::level::import::{AlphaMode, MapDescription, MaterialDescription, Relief, Shine};
use crate::level::warnings::Warnings;
use crate::level::{Look, Map, Material, Transparency};
use glam::Vec3;
use std::collections::HashMap;

/// A texture that a material wants, and how it lies.
#[derive(Clone, Copy)]
pub(super) struct MapRequest<'a> {
    description: &'a MapDescription,
    texture: Request,
}

/// A material's requests, in the order of [`Look::maps`].
pub(super) type MapRequests<'a> = [Option<MapRequest<'a>>; 5];

pub(super) fn request_maps<'a>(material: &'a MaterialDescription, plan: &mut TexturePlan) -> MapRequests<'a> {
    let image = |map: &Option<MapDescription>| map.as_ref()?.image;
    let color = image(&material.color_map);
    let cutoff = match material.alpha_mode {
        Some(AlphaMode::CutOut { cutoff }) => Cutoff::new(cutoff),
        _ => Cutoff::HALF,
    };
    let mask = match image(&material.mask) {
        _ if material.alpha_mode == Some(AlphaMode::Solid) => None,
        mask @ Some(_) if mask != color => Some((&material.mask, Role::Mask(cutoff))),
        _ => color.filter(|&color| plan.has_alpha(color)).map(|_| (&material.color_map, Role::Alpha(cutoff))),
    };
    let normals = match material.relief {
        Relief::Normals => Some((&material.normal_map, Role::Normals)),
        // Some exporters name the colour map again as the bump map, and it says nothing of the relief.
        Relief::Unknown => (image(&material.normal_map) != color).then_some((&material.normal_map, Role::Bump)),
    };
    let specular = match material.shine {
        Shine::Color => Role::Color,
        Shine::MetalRoughness { has_metal } => Role::Highlights { has_metal },
    };
    let colors = |map| Some((map, Role::Color));
    [
        colors(&material.color_map),
        mask,
        normals,
        Some((&material.specular_map, specular)),
        colors(&material.emissive_map),
    ]
    .map(|wanted| {
        let (map, role) = wanted?;
        let description = map.as_ref()?;
        Some(MapRequest { description, texture: plan.request(description.image?, role) })
    })
}

pub(super) fn finish(
    descriptions: &[MaterialDescription],
    requests: &[MapRequests],
    faces: &[Faces],
    textures: &mut TextureTable,
    warnings: &mut Warnings,
) -> Vec<Material> {
    let mut whole_masks = HashMap::new();
    let material = |((description, requests), faces): ((&MaterialDescription, &MapRequests), &Faces)| {
        let maps = requests.map(|request| textures.map(request?.description, request?.texture, warnings));
        let mut look = look(description, maps);
        look.color_map = look.color_map.or_else(|| Some(textures.checker(description.color_map.as_ref()?)));
        let coverage = look.mask.map(|map| {
            Coverage::under(faces, &map, textures.texture(&map), whole_masks.entry(map.texture).or_default())
        });
        transparency::decide(&mut look, description, coverage, warnings);
        let MaterialDescription { name, color_file, .. } = description;
        Material { name: name.clone(), triangles: faces.count(), color_file: color_file.clone(), look }
    };
    descriptions.iter().zip(requests).zip(faces).map(material).collect()
}

fn look(description: &MaterialDescription, maps: [Option<Map>; 5]) -> Look {
    let [color_map, mask, normal_map, specular_map, emissive_map] = maps;
    let white_under = |map: Option<Map>| if map.is_some() { Vec3::ONE } else { Vec3::ZERO };
    Look {
        diffuse: description.diffuse,
        specular: description.specular.unwrap_or(white_under(specular_map)),
        shininess: description.shininess,
        emissive: description.emissive.unwrap_or(white_under(emissive_map)) * description.emissive_factor,
        is_unlit: description.is_unlit,
        is_one_sided: description.is_one_sided,
        opacity: description.opacity,
        transparency: Transparency::Solid,
        color_map,
        mask,
        normal_map,
        bump_strength: description.bump_strength,
        specular_map,
        emissive_map,
    }
}
