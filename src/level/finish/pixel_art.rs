//! Telling pixel art from photographs, by how faces lie on a texture.

use super::coverage::MaterialFaces;
use crate::level::import::MagFilter;
use crate::level::{Map, Material, Texture};
use crate::slim::SlimSort;
use glam::{IVec2, Vec2};
use std::collections::{HashMap, HashSet};

/// Sets [`Texture::crisp_mips`] for the colour maps that are pixel art, and for their masks. A texture in
/// `filters` is as that says.
pub(super) fn mark(
    textures: &mut [Texture],
    filters: &HashMap<usize, MagFilter>,
    materials: &[Material],
    faces: &[MaterialFaces],
) {
    let mut evidence: HashMap<usize, TileEvidence> = HashMap::new();
    for (material, faces) in materials.iter().zip(faces) {
        if let Some(map) = &material.look.color_map {
            evidence.entry(map.texture).or_default().add(faces, map, &textures[map.texture]);
        }
    }
    for (index, tiles) in evidence {
        textures[index].crisp_mips = tiles.crisp_mips(&textures[index]);
    }
    for (&index, filter) in filters {
        let texture = &mut textures[index];
        texture.crisp_mips = (*filter == MagFilter::Nearest).then(|| texture.crisp_mips.unwrap_or(texture.mips.len()));
    }
    for (color, mask) in materials.iter().filter_map(|material| material.look.color_map.zip(material.look.mask)) {
        if textures[color.texture].size == textures[mask.texture].size {
            textures[mask.texture].crisp_mips = textures[color.texture].crisp_mips;
        }
    }
}

/// Evidence that a texture is pixel art: faces that use the same few small tiles, edge to edge.
#[derive(Default)]
struct TileEvidence {
    faces: usize,
    on_grid: usize,
    tiles: HashSet<[IVec2; 2]>,
}

impl TileEvidence {
    const LARGEST_TILE: f32 = 64.0;
    const FACES_PER_MATERIAL: usize = 512;

    fn add(&mut self, faces: &MaterialFaces, map: &Map, texture: &Texture) {
        for [min, max] in faces.sample(map, texture, faces.count().div_ceil(Self::FACES_PER_MATERIAL) | 1) {
            self.faces += 1;
            let is_whole = |corner: Vec2| corner.abs_diff_eq(corner.round(), 0.1) && corner.abs().max_element() < 1e6;
            if is_whole(min) && is_whole(max) && (0.5..Self::LARGEST_TILE + 0.5).contains(&(max - min).max_element()) {
                self.on_grid += 1;
                self.tiles.insert([min.round().as_ivec2(), max.round().as_ivec2()]);
            }
        }
    }

    /// For pixel art, the number of mipmaps whose texels do not straddle two tiles.
    fn crisp_mips(&self, texture: &Texture) -> Option<usize> {
        let is_tiny = texture.size.max_element() as f32 <= Self::LARGEST_TILE;
        // A photograph on a regular grid has its corners on texels too, but no tile twice.
        let is_atlas = self.on_grid * 10 >= self.faces * 8 && (self.tiles.len() * 4 <= self.on_grid || is_tiny);
        if !is_atlas || self.on_grid == 0 {
            return is_tiny.then_some(texture.mips.len());
        }
        // Tiles off the even grid have a border of one texel, which lasts for one halving.
        let mut halvings: Vec<u32> =
            self.tiles.iter().map(|&[min, max]| (min.x | min.y | max.x | max.y).trailing_zeros().max(1)).collect();
        halvings.slim_sort_by(Ord::cmp);
        Some((halvings[halvings.len() / 2] as usize + 1).min(texture.mips.len()))
    }
}
