//! Descriptions and textures become the level's materials, each solid, cut out or blended: as the scene file says,
//! or the level's file, or else by a guess.

use super::convert::{Cutoff, TextureRole};
use super::coverage::{Coverage, MaterialFaces};
use super::textures::{TexturePlan, TextureRequest, TextureTable};
use crate::level::error::{Fault, Warnings};
use crate::level::import::{AlphaMode, MapDescription, MaterialDescription, Relief, Shine};
use crate::level::text::excerpt;
use crate::level::{Look, Map, Material, SceneFile, Transparency};
use glam::Vec3;
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// A texture that a material wants, and how it lies.
#[derive(Clone, Copy)]
pub(super) struct MapRequest<'a> {
    description: &'a MapDescription,
    texture: TextureRequest,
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
        mask @ Some(_) if mask != color => Some((&material.mask, TextureRole::Mask(cutoff))),
        _ => color.filter(|&color| plan.has_alpha(color)).map(|_| (&material.color_map, TextureRole::Alpha(cutoff))),
    };
    let normals = match material.relief {
        Relief::Normals => Some((&material.normal_map, TextureRole::Normals)),
        // Some exporters name the colour map again as the bump map, and it says nothing of the relief.
        Relief::Unknown => (image(&material.normal_map) != color).then_some((&material.normal_map, TextureRole::Bump)),
    };
    let specular = match material.shine {
        Shine::Color => TextureRole::Color,
        Shine::MetalRoughness { has_metal } => TextureRole::Highlights { has_metal },
    };
    let colors = |map| Some((map, TextureRole::Color));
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
    faces: &[MaterialFaces],
    textures: &mut TextureTable,
    warnings: &mut Warnings,
) -> Vec<Material> {
    let mut whole_masks = HashMap::new();
    let material = |((description, requests), faces): ((&MaterialDescription, &MapRequests), &MaterialFaces)| {
        let maps = requests.map(|request| textures.map(request?.description, request?.texture, warnings));
        let mut look = look(description, maps);
        look.color_map = look.color_map.or_else(|| Some(textures.checker(description.color_map.as_ref()?)));
        let coverage = look.mask.map(|map| {
            Coverage::under(faces, &map, &textures.textures[map.texture], whole_masks.entry(map.texture).or_default())
        });
        decide_transparency(&mut look, description, coverage, warnings);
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

/// Declares the alpha mode of each material that the scene file names.
pub(super) fn apply_scene(
    materials: &mut [MaterialDescription],
    scene: &SceneFile,
    level: &Path,
    warnings: &mut Warnings,
) {
    for material in materials.iter_mut() {
        material.alpha_mode = match (scene.transparency.get(&material.name), material.alpha_mode) {
            (None, mode) | (Some(Transparency::CutOut), mode @ Some(AlphaMode::CutOut { .. })) => mode,
            (Some(Transparency::CutOut), _) => Some(AlphaMode::CutOut { cutoff: 0.5 }),
            (Some(Transparency::Solid), _) => Some(AlphaMode::Solid),
            (Some(Transparency::Blended), _) => Some(AlphaMode::Blended),
        };
    }
    let used: HashSet<&String> = materials.iter().map(|material| &material.name).collect();
    for name in scene.transparency.keys().filter(|name| !used.contains(name)) {
        warnings.add(Fault::UnusedOverride, level, None, || {
            format!(
                "the scene file sets the transparency of '{}', but no face has that material",
                excerpt(name.as_bytes())
            )
        });
    }
}

/// Sets a look's transparency, and drops the opacity and the mask where they play no part. `coverage` is of
/// the mask under the material's faces.
fn decide_transparency(
    look: &mut Look,
    description: &MaterialDescription,
    coverage: Option<Coverage>,
    warnings: &mut Warnings,
) {
    match description.alpha_mode {
        Some(mode) => declare(look, mode),
        None => guess(look, description, coverage),
    }
    let coverage = coverage.filter(|_| look.mask.is_some());
    let cause = match look.transparency {
        Transparency::Blended if look.opacity == 0.0 => "its opacity is 0",
        Transparency::Blended if coverage.is_some_and(|coverage| coverage.is_all_clear()) => "its mask is clear",
        Transparency::CutOut if coverage.is_some_and(|coverage| coverage.is_all_cut()) => "its mask cuts all of it",
        _ => return,
    };
    if let Some(place) = &description.defined_at {
        warnings.add_at(Fault::Invisible, place, || {
            let name = excerpt(description.name.as_bytes());
            format!("the material '{name}' is invisible, as {cause}; the scene file's [transparency] can make it solid")
        });
    }
}

fn declare(look: &mut Look, mode: AlphaMode) {
    (look.transparency, look.opacity) = match mode {
        AlphaMode::Blended => (Transparency::Blended, look.opacity),
        AlphaMode::CutOut { .. } if look.mask.is_some() => (Transparency::CutOut, 1.0),
        // A missing mask counts as 1 everywhere, which only a cut-off above 1 cuts.
        AlphaMode::CutOut { cutoff } if cutoff > 1.0 => (Transparency::Blended, 0.0),
        AlphaMode::CutOut { .. } | AlphaMode::Solid => (Transparency::Solid, 1.0),
    };
}

fn guess(look: &mut Look, description: &MaterialDescription, coverage: Option<Coverage>) {
    // Unless the material names it as a mask, an alpha channel may be unused and all zeros, or hold gloss.
    let is_no_mask =
        |coverage: &Coverage| coverage.is_all_clear() || (look.opacity == 1.0 && coverage.looks_like_gloss());
    let coverage = coverage.filter(|coverage| description.mask.is_some() || !is_no_mask(coverage));
    let masked = coverage.map_or(Transparency::Solid, |coverage| coverage.transparency());
    look.mask = look.mask.filter(|_| masked != Transparency::Solid);
    look.transparency = if look.opacity < 1.0 { Transparency::Blended } else { masked };
}
