//! How tall a person is in a level whose unit nobody has stated.

use crate::level::Format;
use crate::slim::SlimSort;
use crate::world::World;
use std::ops::Range;

/// In inches, which is also about right for the games that descend from Quake.
const IN_GAME_UNITS: f32 = 64.0;
/// In metres, inches, centimetres and millimetres.
const USUAL: [f32; 4] = [1.7, IN_GAME_UNITS, 170.0, 1700.0];
/// A level is in metres if its size is in this range, and it has no ceilings higher than this. glTF is meant to be.
const GLTF_IN_METRES: (Range<f32>, f32) = (3.0..f32::INFINITY, 30.0);
const OBJ_IN_METRES: (Range<f32>, f32) = (25.0..3000.0, 24.0);
/// A gap that would make the level higher than this lies between layers, as under an outline's shell.
const MAX_STOREYS: f32 = 100.0;

/// A usual unit is taken if it makes the ceilings believable; otherwise the ceilings alone decide.
///
/// `headrooms` has the room above each floor on each vertical line. A line counts once, with its tallest room, so
/// that the many gaps in blinds, shelves or a rack of pipes are no ceilings.
pub(super) fn guess(world: &World, headrooms: &[Vec<f32>]) -> f32 {
    let size = world.extent.size;
    let least_room = (size * 1e-3).max(world.extent.core.size().y / MAX_STOREYS);
    let tallest = |line: &Vec<f32>| {
        line.iter().copied().filter(|&room| room.is_finite() && room > least_room).max_by(f32::total_cmp)
    };
    let mut ceilings: Vec<f32> = headrooms.iter().filter_map(tallest).collect();
    ceilings.slim_sort_by(f32::total_cmp);
    let floored = headrooms.iter().filter(|line| !line.is_empty()).count();
    let has_ceilings = ceilings.len() * 20 > floored;
    let ceiling = if has_ceilings { ceilings[ceilings.len() * 2 / 5] } else { size / 12.0 };
    // A game's halls are as high in its units as a house's rooms in centimetres, so only its grid tells them apart.
    if (1.25..32.0).contains(&(ceiling / IN_GAME_UNITS)) && is_on_binary_grid(world) {
        return IN_GAME_UNITS;
    }
    let (sizes, highest) = if world.format == Format::Gltf { GLTF_IN_METRES } else { OBJ_IN_METRES };
    if sizes.contains(&size) && (!has_ceilings || ceiling < highest) {
        return USUAL[0];
    }
    USUAL.into_iter().rev().find(|eyes| (1.25..14.0).contains(&(ceiling / eyes))).unwrap_or(ceiling * 0.45)
}

/// Whether lengths are multiples of 8, as a map editor snaps them, rather than of 5, as people choose them.
fn is_on_binary_grid(world: &World) -> bool {
    let sides = world.sample.iter().flat_map(|triangle| triangle.bounds().size().to_array());
    let sides: Vec<f32> = sides.filter(|&side| side > 7.0).collect();
    let multiples =
        |step: f32| sides.iter().filter(|&&side| (side - (side / step).round() * step).abs() < 0.02).count();
    multiples(8.0) * 4 > sides.len() && multiples(8.0) * 2 > multiples(5.0) * 3
}
