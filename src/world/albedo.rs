//! How bright a level's surfaces are, so that automatic lights can make up for dark ones.

use crate::geometry::Triangle;
use crate::level::{Level, Map, Texture};
use glam::{Vec2, Vec3};

const SAMPLES_PER_MATERIAL: usize = 256;
/// The weights of linear red, green and blue in luminance.
pub const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

#[derive(Clone, Copy, Default)]
struct Tally {
    /// Triangles to pass over before the next sample.
    skip: usize,
    sum: f64,
    weight: f64,
}

/// The mean luminance of each material's base colour, over a sample of its triangles. They are weighted by the root
/// of their area, so that neither one vast face nor one finely cut ornament decides it.
pub(super) fn by_material(level: &Level) -> Vec<f32> {
    let geometry = &level.geometry;
    let mut tallies = vec![Tally::default(); level.materials.len()];
    for (&indices, &material) in geometry.triangles.iter().zip(&geometry.materials) {
        let (tally, material) = (&mut tallies[material as usize], &level.materials[material as usize]);
        if tally.skip > 0 {
            tally.skip -= 1;
            continue;
        }
        let look = &material.look;
        let corners = indices.map(|vertex| geometry.attributes[vertex as usize]);
        let uv = corners.iter().map(|corner| corner.uv).sum::<Vec2>() / 3.0;
        let texel = look.color_map.map_or(Vec3::ONE, |map| color_at(&level.textures[map.texture], &map, uv));
        let color = look.diffuse * texel * fractions(&corners[0].color);
        let weight = Triangle::indexed(&geometry.positions, indices).area().sqrt();
        tally.sum += weight * f64::from(color.dot(LUMINANCE));
        tally.weight += weight;
        tally.skip = material.triangles / SAMPLES_PER_MATERIAL;
    }
    tallies.iter().map(|tally| if tally.weight > 0.0 { (tally.sum / tally.weight) as f32 } else { 1.0 }).collect()
}

fn color_at(texture: &Texture, map: &Map, uv: Vec2) -> Vec3 {
    let uv = (uv * map.scale + map.offset).fract_gl();
    let texel = (uv.with_y(1.0 - uv.y) * texture.size.as_vec2()).as_uvec2().min(texture.size - 1);
    fractions(&texture.mips[0][(texel.y * texture.size.x + texel.x) as usize * 4..]).powf(2.2)
}

fn fractions(rgb: &[u8]) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|channel| f32::from(rgb[channel]) / 255.0))
}
