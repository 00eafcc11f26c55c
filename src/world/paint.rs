//! The mean colour of each triangle, for rays. It is taken before the textures' pixels are freed.

use super::cache::Digester;
use crate::geometry::Triangle;
use crate::level::{Geometry, Look, Map, Material, Texture, TextureKind, srgb_to_linear};
use glam::{Vec2, Vec3};
use rayon::prelude::*;
use std::sync::LazyLock;

/// In a level of more triangles than this, neighbours in the file share the colour of the largest of them.
const MAX_TINTS: usize = 1 << 19;
/// The most texels that a sliver's colour is the mean of.
const MAX_TAPS: u32 = 8;

/// What a triangle does to light.
#[derive(Clone, Copy, Debug)]
pub struct Paint {
    /// The material's colour, with its map and the vertices'.
    pub base: Vec3,
    pub albedo: Vec3,
    pub emission: Vec3,
    /// What an unlit or light-mapped surface shows. It has its light already, so its albedo is zero.
    pub baked: Vec3,
    /// The chance that it stops a ray, apart from a cut-out's holes.
    pub opacity: f32,
}

/// What the maps and the vertices multiply a material's colours by, in sRGB.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Tint {
    base: [u8; 3],
    alpha: u8,
    /// From the light map, or else the emissive one.
    glow: [u8; 3],
}

pub(super) struct Tints {
    /// For each mesh that is stored, in the file's order.
    meshes: Vec<Vec<Tint>>,
    /// Two to this power of triangles share one.
    shift: u32,
}

impl Tints {
    pub fn new(meshes: &[Geometry], materials: &[Material], textures: &[Texture]) -> Self {
        let triangles: usize = meshes.iter().map(|mesh| mesh.triangles.len()).sum();
        let shift = triangles.div_ceil(MAX_TINTS).next_power_of_two().ilog2();
        let of_mesh = |mesh: &Geometry| {
            let firsts = (0..mesh.triangles.len()).into_par_iter().step_by(1 << shift).with_min_len(4096);
            let area = |index: usize| {
                Triangle::indexed(&mesh.positions, mesh.triangles[index]).scaled_normal().length_squared()
            };
            let largest = |first: usize| {
                let others = first + 1..mesh.triangles.len().min(first + (1 << shift));
                others.fold(first, |best, other| if area(other) > area(best) { other } else { best })
            };
            firsts
                .map(largest)
                .map(|index| tint(mesh, index, &materials[mesh.materials[index] as usize].look, textures))
                .collect()
        };
        Self { meshes: meshes.iter().map(of_mesh).collect(), shift }
    }

    /// `source` is a triangle's place in the file's order of its mesh.
    pub fn paint(&self, look: &Look, mesh: usize, source: u32) -> Paint {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));
        let Tint { base, alpha, glow } = self.meshes[mesh % self.meshes.len()][source as usize >> self.shift];
        let table = &*LINEAR;
        let [base, glow] = [base, glow].map(|bytes| Vec3::from(bytes.map(|byte| table[usize::from(byte)])));
        let (base, opacity) = (base * look.diffuse, look.opacity * f32::from(alpha) / 255.0);
        if look.is_baked() {
            return Paint {
                base,
                albedo: Vec3::ZERO,
                emission: Vec3::ZERO,
                baked: base * glow * look.light_map_intensity,
                opacity,
            };
        }
        // What is mirrored is scattered too, which takes some colour out of the light that bounces.
        let mirrored = look.reflectance * (1.0 - look.metallic);
        Paint {
            base,
            albedo: base.min(Vec3::ONE) * (1.0 - mirrored) + mirrored,
            emission: look.emissive * glow,
            baked: Vec3::ZERO,
            opacity,
        }
    }

    pub fn add_to(&self, digester: Digester) -> Digester {
        self.meshes.iter().fold(digester, |digester, tints| digester.array(tints))
    }
}

fn tint(mesh: &Geometry, triangle: usize, look: &Look, textures: &[Texture]) -> Tint {
    let corners = mesh.triangles[triangle].map(|vertex| vertex as usize);
    let texel = |map: Option<Map>| {
        let Some(map) = map else { return [u8::MAX; 3] };
        let second = |vertex: usize| mesh.extras.get(vertex).filter(|_| map.has_second_uv).map(|extra| extra.uv);
        let uvs = corners.map(|vertex| second(vertex).unwrap_or(mesh.attributes[vertex].uv) * map.scale + map.offset);
        mean_texel(&textures[map.texture], &map, uvs)
    };
    // A vertex's square root is near enough to sRGB.
    let tinted = |byte: u8, channel: usize| {
        let sum: u32 = corners.iter().map(|&vertex| u32::from(mesh.attributes[vertex].color[channel])).sum();
        (u32::from(byte) * sum / (3 * 255)) as u8
    };
    let (color, glow) = (texel(look.color_map), texel(look.light_map.or(look.emissive_map)));
    Tint {
        base: [0, 1, 2].map(|channel| tinted(color[channel], channel)),
        // A cut-out's mask is looked up exactly.
        alpha: tinted(texel(look.mask.filter(|_| look.cutoff.is_none() || look.transmission > 0.0))[0], 3),
        glow,
    }
}

/// From the mipmap whose texels are about as large as the triangle: the one in its middle, or several along a sliver.
fn mean_texel(texture: &Texture, map: &Map, [a, b, c]: [Vec2; 3]) -> [u8; 3] {
    let whole = texture.size.as_vec2();
    let area = ((b - a).perp_dot(c - a).abs() / 2.0 * whole.element_product()).max(1.0);
    let last_mip = texture.crisp_mips.unwrap_or(texture.mips.len()).max(1) - 1;
    let mip = ((area as u64).max(1).ilog2() as usize / 2).min(last_mip);
    let (size, channels) = (texture.mip_size(mip), texture.kind.bytes_per_texel());
    let texel_at = |uv: Vec2| {
        let texel = (super::materials::place_on(map, uv) * size.as_vec2()).as_uvec2().min(size - 1);
        let bytes = &texture.mips[mip][(texel.y * size.x + texel.x) as usize * channels..];
        if channels == 1 { [bytes[0]; 3] } else { [bytes[0], bytes[1], bytes[2]] }
    };

    let squared_length = |edge: Vec2| (edge * whole).length_squared();
    let longer = |one: Vec2, other: Vec2| if squared_length(one) > squared_length(other) { one } else { other };
    let (middle, longest) = ((a + b + c) / 3.0, longer(b - a, longer(c - b, a - c)));
    let count = (((squared_length(longest) / area).sqrt() / 2.0) as u32).min(MAX_TAPS);
    if count < 2 {
        return texel_at(middle);
    }
    // Squares of sRGB are near enough to light.
    let (is_srgb, mut mean) = (texture.kind == TextureKind::Color, Vec3::ZERO);
    for tap in 0..count {
        let [red, green, blue] = texel_at(middle + longest * ((tap as f32 + 0.5) / count as f32 - 0.5) * (2.0 / 3.0));
        let texel = Vec3::new(red.into(), green.into(), blue.into());
        mean += if is_srgb { texel * texel } else { texel } / count as f32;
    }
    (if is_srgb { mean.map(f32::sqrt) } else { mean } + 0.5).to_array().map(|value| value as u8)
}
