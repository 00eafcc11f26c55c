//! Descriptions and textures become the level's materials, each solid, cut out or blended: as the scene file says,
//! or the level's file, or else by a guess.

use super::coverage::{Coverage, MaterialFaces};
use super::textures::{TexturePlan, TextureRequest, TextureTable};
use crate::level::error::{Fault, Warnings};
use crate::level::import::{AlphaMode, Cutoff, MapDescription, MaterialDescription, TextureRole};
use crate::level::text::excerpt;
use crate::level::{Look, Map, MapSlot, Material, SceneFile, Transparency};
use crate::slim::par_map;
use glam::Vec3;
use std::collections::HashSet;
use std::path::Path;
use std::sync::OnceLock;

/// A texture that a material wants, and how it lies.
#[derive(Clone, Copy)]
pub(super) struct MapRequest<'a> {
    description: &'a MapDescription,
    texture: TextureRequest,
}

/// A material's requests, in the order of [`MapSlot::ALL`].
pub(super) type MapRequests<'a> = [Option<MapRequest<'a>>; MapSlot::COUNT];

pub(super) fn request_maps<'a>(material: &'a MaterialDescription, plan: &mut TexturePlan) -> MapRequests<'a> {
    let image = |slot| material.maps.get(&slot)?.image;
    let color = image(MapSlot::Color);
    let cutoff = match material.alpha_mode {
        Some(AlphaMode::CutOut { cutoff }) => Cutoff::new(cutoff),
        _ => Cutoff::HALF,
    };
    MapSlot::ALL.map(|slot| {
        let (slot, role) = match slot {
            MapSlot::Mask if material.alpha_mode == Some(AlphaMode::Solid) => return None,
            MapSlot::Mask if image(slot).is_some() && image(slot) != color => (slot, TextureRole::Mask(cutoff)),
            MapSlot::Mask => plan.has_alpha(color?).then_some((MapSlot::Color, TextureRole::Alpha(cutoff)))?,
            _ => (slot, material.maps.get(&slot)?.role),
        };
        // Some exporters name the colour map again as the bump map, and it says nothing of the relief.
        let image = image(slot).filter(|&image| role != TextureRole::Bump || Some(image) != color)?;
        Some(MapRequest { description: &material.maps[&slot], texture: plan.request(image, role) })
    })
}

pub(super) fn finish(
    descriptions: &[MaterialDescription],
    requests: &[MapRequests],
    faces: &[MaterialFaces],
    textures: &mut TextureTable,
    warnings: &mut Warnings,
) -> Vec<Material> {
    let look_of = |(description, requests): (&MaterialDescription, &MapRequests)| {
        let maps = requests.map(|request| textures.map(request?.description, request?.texture, warnings));
        let look = look(description, maps);
        let color_map = look.color_map.or_else(|| Some(textures.checker(description.maps.get(&MapSlot::Color)?)));
        Look { color_map, ..look }
    };
    let looks = Vec::from_iter(descriptions.iter().zip(requests).map(look_of));
    let (textures, whole_masks) = (&textures.textures, vec![OnceLock::new(); textures.textures.len()]);
    let coverages = par_map(looks.iter().zip(faces), |(look, faces)| {
        look.mask.map(|map| Coverage::under(faces, &map, &textures[map.texture], &whole_masks[map.texture]))
    });
    let material = |(index, mut look): (usize, Look)| {
        let description @ MaterialDescription { name, color_file, .. } = &descriptions[index];
        decide_transparency(&mut look, description, &faces[index], coverages[index], warnings);
        Material { name: name.clone(), triangles: faces[index].count(), color_file: color_file.clone(), look }
    };
    looks.into_iter().enumerate().map(material).collect()
}

fn look(description: &MaterialDescription, maps: [Option<Map>; MapSlot::COUNT]) -> Look {
    let [color_map, mask, normal_map, specular_map, emissive_map, roughness_map, metallic_map, transmission_map, baked] =
        maps;
    let is_light = |_: &Map| description.maps[&MapSlot::Baked].role == TextureRole::Color;
    let is_lost = |slot: MapSlot| description.maps.contains_key(&slot) && maps[slot as usize].is_none();
    let described = &description.look;
    Look {
        // These two maps mostly say where not to glow or be metal, so if one cannot be used, nothing does or is.
        emissive: if is_lost(MapSlot::Emissive) { Vec3::ZERO } else { described.emissive },
        metallic: if is_lost(MapSlot::Metallic) { 0.0 } else { described.metallic },
        color_map,
        mask,
        normal_map,
        specular_map,
        emissive_map,
        roughness_map,
        metallic_map,
        transmission_map,
        light_map: baked.filter(is_light),
        occlusion_map: baked.filter(|map| !is_light(map)),
        ..described.clone()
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
        if scene.transparency.get(&material.name).is_some_and(|&chosen| chosen != Transparency::Blended) {
            material.look.transmission = 0.0;
        }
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
    faces: &MaterialFaces,
    coverage: Option<Coverage>,
    warnings: &mut Warnings,
) {
    match description.alpha_mode {
        Some(mode) => declare(look, mode, faces),
        None => guess(look, description, coverage),
    }
    let coverage = coverage.filter(|_| look.mask.is_some());
    look.cutoff = look.cutoff.or((look.transparency == Transparency::CutOut).then_some(0.5));
    // The depth passes have only the first UV to tell glass from wall by.
    let has_wall = look.transmission == 0.0 || look.transmission_map.is_some_and(|map| !map.has_second_uv);
    look.has_opaque_texels = look.transparency == Transparency::Blended
        && has_wall
        && look.opacity == look.glass_opacity()
        && coverage.is_none_or(|coverage| coverage.has_opaque_texels())
        && (look.cutoff.is_some() || faces.vertex_alphas()[1] == u8::MAX);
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

fn declare(look: &mut Look, mode: AlphaMode, faces: &MaterialFaces) {
    (look.transparency, look.opacity, look.cutoff) = match mode {
        AlphaMode::Blended => (Transparency::Blended, look.opacity, None),
        AlphaMode::CutOut { cutoff } if look.mask.is_some() => (Transparency::CutOut, 1.0, Some(cutoff)),
        // A missing mask counts as 1 everywhere.
        AlphaMode::CutOut { cutoff } if cutoff > 1.0 => (Transparency::Blended, 0.0, None),
        AlphaMode::CutOut { cutoff } if f32::from(faces.vertex_alphas()[0]) < cutoff * 255.0 => {
            (Transparency::CutOut, 1.0, Some(cutoff))
        }
        // Glass is blended whatever its mode, and then a cut-off of zero makes it ignore alpha.
        AlphaMode::CutOut { .. } | AlphaMode::Solid => {
            (Transparency::Solid, 1.0, (look.transmission > 0.0).then_some(0.0))
        }
    };
    if look.transmission > 0.0 {
        (look.transparency, look.opacity) = (Transparency::Blended, look.opacity * look.glass_opacity());
    }
}

fn guess(look: &mut Look, description: &MaterialDescription, coverage: Option<Coverage>) {
    // Unless the material names it as a mask, an alpha channel may be unused and all zeros, or hold gloss.
    let is_no_mask =
        |coverage: &Coverage| coverage.is_all_clear() || (look.opacity == 1.0 && coverage.looks_like_gloss());
    let coverage = coverage.filter(|coverage| description.maps.contains_key(&MapSlot::Mask) || !is_no_mask(coverage));
    let masked = coverage.map_or(Transparency::Solid, |coverage| coverage.transparency());
    look.mask = look.mask.filter(|_| masked != Transparency::Solid);
    look.transparency = if look.opacity < 1.0 { Transparency::Blended } else { masked };
}
