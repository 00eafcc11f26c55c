//! Whether a material is solid, cut out or blended: as the scene file says, or the level's file, or else by a guess.

use super::coverage::Coverage;
use crate::level::import::{AlphaMode, MaterialDescription};
use crate::level::text::excerpt;
use crate::level::warnings::{Fault, Warnings};
use crate::level::{Look, SceneFile, Transparency};
use std::collections::HashSet;
use std::path::Path;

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
pub(super) fn decide(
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
