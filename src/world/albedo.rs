//! How bright a level's surfaces are, so that automatic lights can make up for dark ones.

use crate::geometry::Triangle;
use crate::level::{Level, Map, Texture};
use glam::{Vec2, Vec3};

const SAMPLED_TRIANGLES: usize = 4096;
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// The mean luminance of the base colour over a sample of the triangles. They are weighted by the root
/// of their area, so that neither a skybox nor one finely cut ornament decides it.
pub(super) fn mean_albedo(level: &Level) -> f32 {
    let geometry = &level.geometry;
    let triangles = geometry.triangles.iter().zip(&geometry.materials);
    let (mut sum, mut weights) = (0.0, 0.0);
    for (&indices, &material) in triangles.step_by((geometry.triangles.len() / SAMPLED_TRIANGLES) | 1) {
        let look = &level.materials[material as usize].look;
        let corners = indices.map(|vertex| geometry.attributes[vertex as usize]);
        let uv = corners.iter().map(|corner| corner.uv).sum::<Vec2>() / 3.0;
        let texel = look.color_map.map_or(Vec3::ONE, |map| color_at(&level.textures[map.texture], &map, uv));
        let color = look.diffuse * texel * fractions(&corners[0].color);
        let weight = Triangle::indexed(&geometry.positions, indices).area().sqrt();
        sum += weight * f64::from(color.dot(LUMINANCE));
        weights += weight;
    }
    if weights > 0.0 { (sum / weights) as f32 } else { 1.0 }
}

fn color_at(texture: &Texture, map: &Map, uv: Vec2) -> Vec3 {
    let uv = (uv * map.scale + map.offset).fract_gl();
    let texel = (uv.with_y(1.0 - uv.y) * texture.size.as_vec2()).as_uvec2().min(texture.size - 1);
    fractions(&texture.mips[0][(texel.y * texture.size.x + texel.x) as usize * 4..]).powf(2.2)
}

fn fractions(rgb: &[u8]) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|channel| f32::from(rgb[channel]) / 255.0))
}
