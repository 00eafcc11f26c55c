//! Keeping the tiles of a pixel-art atlas apart.
//!
//! A GPU rounds vertices to 1/256 of a pixel, so a pixel on a face's edge can lie that far outside it.
//! Without filtering, it would then show the next tile at full strength.

use crate::level::{Geometry, Material, Texture};
use glam::Vec2;

/// This share of a tile covers the rounding while the tile is two pixels wide or more.
const INSET: f32 = 1.0 / 512.0;
const MOST_INSET_TEXELS: f32 = 1.0 / 16.0;

/// Moves each corner's UV a hair into the rectangle round its triangle.
pub(super) fn inset_tiles(geometry: &mut Geometry, materials: &[Material], textures: &[Texture]) {
    let most_inset = |material: &Material| {
        let map = material.look.color_map.filter(|map| textures[map.texture].crisp_mips.is_some())?;
        Some(MOST_INSET_TEXELS / (textures[map.texture].size.as_vec2() * map.scale.abs()))
    };
    let most_insets: Vec<Option<Vec2>> = materials.iter().map(most_inset).collect();
    if most_insets.iter().all(Option::is_none) {
        return;
    }
    let mut is_moved = vec![false; geometry.attributes.len()];
    for (triangle, &material) in geometry.triangles.iter().zip(&geometry.materials) {
        let Some(most) = most_insets[material as usize] else { continue };
        let [a, b, c] = triangle.map(|vertex| geometry.attributes[vertex as usize].uv);
        let middle = (a.min(b).min(c) + a.max(b).max(c)) / 2.0;
        for vertex in triangle.map(|vertex| vertex as usize) {
            if !std::mem::replace(&mut is_moved[vertex], true) {
                let uv = &mut geometry.attributes[vertex].uv;
                *uv += ((middle - *uv) * 2.0 * INSET).max(-most).min(most);
            }
        }
    }
}
