//! The names by which game engines know what is not to be drawn: collision shapes and lower levels of detail.

use crate::slim::SlimSort;
use crate::world::{Inventory, World};
use std::collections::HashSet;

/// Unreal's collision shapes: convex, box, capsule and sphere.
const PREFIXES: [&str; 4] = ["UCX_", "UBX_", "UCP_", "USP_"];
/// Godot's import hints.
const SUFFIXES: [&str; 5] = ["-colonly", "-convcolonly", "-navmesh", "-occonly", "-noimp"];

/// Patterns for `hide` that match what is shown and has such a name.
pub(super) fn hide_patterns(world: &World, inventory: &Inventory) -> Vec<String> {
    let objects = inventory.objects.iter().filter(|object| object.triangles > 0).map(|object| &*object.name);
    let meshes = world.outline.meshes.iter().zip(&inventory.meshes).filter(|(_, listed)| listed.placements > 0);
    // An OBJ's group within an object is named "object / group".
    let names = objects.chain(meshes.map(|(mesh, _)| &*mesh.name)).flat_map(|name| name.split(" / "));
    let stems: HashSet<&str> = names.clone().map(stem).collect();
    let mut patterns = Vec::from_iter(names.filter_map(|name| pattern(name, &stems)));
    patterns.slim_sort_by(String::cmp);
    patterns.dedup();
    patterns
}

/// Without the `.001` that Blender gives a copy.
fn stem(name: &str) -> &str {
    let numbered = name.rsplit_once('.').filter(|(_, number)| number.parse::<u32>().is_ok());
    numbered.map_or(name, |(stem, _)| stem)
}

fn pattern(name: &str, stems: &HashSet<&str>) -> Option<String> {
    if let Some(prefix) = PREFIXES.into_iter().find(|prefix| name.starts_with(prefix)) {
        return Some(format!("{prefix}*"));
    }
    let (stem, copies) = (stem(name), if stem(name) == name { "" } else { ".*" });
    let suffix = SUFFIXES.into_iter().find(|suffix| stem.ends_with(suffix)).or_else(|| lower_detail(stem, stems))?;
    Some(format!("*{suffix}{copies}"))
}

/// The `_LOD1` of a name, if the level also has that thing in full detail.
fn lower_detail<'a>(name: &'a str, stems: &HashSet<&str>) -> Option<&'a str> {
    let (thing, suffix) = name.split_at(name.to_ascii_uppercase().rfind("_LOD")?);
    let (mark, level) = suffix.split_at("_LOD".len());
    let has_full = stems.contains(thing) || stems.contains(&*format!("{thing}{mark}0"));
    (level.parse::<u32>().ok()? > 0 && has_full).then_some(suffix)
}
