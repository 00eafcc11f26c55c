//! What a probe holds, and looking light up among probes. shaders/bounce.wgsl does the same for each pixel.
//!
//! A probe's light is an ambient cube (McTaggart, 2004): what falls on a surface that faces each way along each axis.
//! It also has a tiny octahedral depth map, by which it is kept from lighting what it cannot see (Majercik and others,
//! "Dynamic Diffuse Global Illumination with Ray-Traced Irradiance Fields", 2019).

use super::grid::ProbeGrid;
use crate::world::{EntryReader, EntryWriter, Stored};
use glam::{UVec3, Vec2, Vec2Swizzles, Vec3, Vec3A, Vec3Swizzles};

/// The side of a depth map. Its outer texels lie on the octahedron's seams, so it needs no border.
pub const DEPTH_SIDE: usize = 8;
/// It holds one over the distance, in cells and summed over the axes. That is linear across a plane, so filtering is
/// exact for a wall, and errs on the dark side at a corner. This is the value of a full byte.
pub const MAX_INVERSE_DEPTH: f32 = 8.0;
/// A probe's weight falls to nothing for a point that is this share further off than its depth map allows.
pub const TOLERANCE: f32 = 0.2;
/// A point is looked up this many cells off its surface, and this many nearer to whatever sees it.
pub const NORMAL_BIAS: f32 = 0.1;
pub const VIEW_BIAS: f32 = 0.2;

/// +X, +Y and +Z, and then −X, −Y and −Z.
#[derive(Clone, Copy, Default)]
pub(super) struct AmbientCube(pub [Vec3A; 6]);

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct DepthMap(pub [[u8; DEPTH_SIDE]; DEPTH_SIDE]);

impl DepthMap {
    /// Through a texel. The sizes of its parts add up to 1.
    pub fn direction(column: usize, row: usize) -> Vec3 {
        let flat = Vec2::new(column as f32, row as f32) * (2.0 / (DEPTH_SIDE - 1) as f32) - 1.0;
        let height = 1.0 - flat.abs().element_sum();
        let flat = if height < 0.0 { fold(flat) } else { flat };
        Vec3::new(flat.x, height, flat.y)
    }

    /// The share by which a point lies beyond what the probe sees. `offset` leads to it, in cells.
    #[inline]
    fn excess(&self, offset: Vec3) -> f32 {
        let distance = offset.abs().element_sum() + 1e-9;
        let flat = offset.xz() / distance;
        let place = (if offset.y < 0.0 { fold(flat) } else { flat } + 1.0) * ((DEPTH_SIDE - 1) as f32 / 2.0);
        let texel = |value: f32| (value as i32 as usize).min(DEPTH_SIDE - 2);
        let (column, row) = (texel(place.x), texel(place.y));
        let mix = |low: f32, high: f32, share: f32| low + (high - low) * share;
        let along =
            |row: usize| mix(self.0[row][column].into(), self.0[row][column + 1].into(), place.x - column as f32);
        distance * mix(along(row), along(row + 1), place.y - row as f32) * (MAX_INVERSE_DEPTH / 255.0) - 1.0
    }
}

/// The octahedron's lower half lies in the corners of the map.
fn fold(flat: Vec2) -> Vec2 {
    (1.0 - flat.yx().abs()).copysign(flat)
}

/// The probes while they are gathered. Only those near a surface exist.
pub(super) struct ProbeField<'a> {
    pub grids: &'a [ProbeGrid],
    /// For each place in each grid, its probe's number from 1, or else 0.
    pub numbers: Vec<Vec<u32>>,
    pub depths: Vec<DepthMap>,
    pub cubes: Vec<AmbientCube>,
}

impl ProbeField<'_> {
    /// The light on a point that is seen from `to_viewer` away, by the finest grid that has it.
    pub fn light_on(&self, point: Vec3, normal: Vec3, to_viewer: Vec3) -> Option<Vec3> {
        let faces = [0, 1, 2].map(|axis| axis + 3 * usize::from(normal[axis] < 0.0));
        let shares = normal * normal;
        self.grids.iter().zip(&self.numbers).find_map(|(grid, numbers)| {
            let bias = normal * NORMAL_BIAS + (to_viewer / (2.0 * grid.spacing)).clamp_length_max(VIEW_BIAS);
            let place = (point - grid.origin) / grid.spacing + bias;
            if !(place.cmpge(Vec3::ZERO).all() && place.cmplt((grid.counts - 1).as_vec3()).all()) {
                return None;
            }
            let (cell, strides) = (place.as_ivec3().as_uvec3(), grid.strides());
            let (mut sum, mut total, within) = (Vec3A::ZERO, 0.0, place - cell.as_vec3());
            for corner in (0..8).map(|corner| UVec3::new(corner & 1, corner >> 1 & 1, corner >> 2)) {
                let offset = within - corner.as_vec3();
                let in_front = (normal.dot(bias - offset) * 20.0).min(1.0);
                let number = numbers[(cell + corner).dot(strides) as usize] as usize;
                if in_front > 0.0 && number > 0 {
                    let seen = (1.0 - self.depths[number - 1].excess(offset) / TOLERANCE).clamp(0.0, 1.0);
                    let weight = (1.0 - offset.abs()).element_product() * in_front * seen * seen;
                    let cube = &self.cubes[number - 1].0;
                    sum += (cube[faces[0]] * shares.x + cube[faces[1]] * shares.y + cube[faces[2]] * shares.z) * weight;
                    total += weight;
                }
            }
            // A point that no probe sees passes on no light, so that none leaks.
            Some((sum / total.max(1e-9)).into())
        })
    }

    pub fn packed(self, is_buried: &[bool]) -> Probes {
        let brightest = self.cubes.iter().flat_map(|cube| cube.0).map(Vec3A::max_element).fold(1e-30, f32::max);
        let texels = |&number: &u32| {
            let AmbientCube(faces) = number.checked_sub(1).map(|index| self.cubes[index as usize]).unwrap_or_default();
            let [x, y, z, back_x, back_y, back_z] = faces.map(|color| shared_exponent(color / brightest));
            let is_buried = number.checked_sub(1).is_some_and(|index| is_buried[index as usize]);
            [[x, y, z, number], [back_x, back_y, back_z, is_buried.into()]]
        };
        Probes {
            grids: self.grids.into(),
            brightest,
            texels: self.numbers.iter().flatten().flat_map(texels).collect(),
            depths: bytemuck::cast_vec(self.depths),
        }
    }
}

/// A colour of at most 1, as three numbers of 9 bits and how often they are to be halved.
fn shared_exponent(color: Vec3A) -> u32 {
    let halvings = (-color.max_element().log2()).clamp(0.0, 31.0) as u32;
    let [red, green, blue] = (color * 511.0 * (halvings as f32).exp2()).to_array().map(|value| (value + 0.5) as u32);
    red.min(511) | green.min(511) << 9 | blue.min(511) << 18 | halvings << 27
}

/// Gathered light, ready for the device.
#[derive(Debug, Default, PartialEq)]
pub struct Probes {
    pub grids: Vec<ProbeGrid>,
    /// What their colours are shares of.
    pub brightest: f32,
    /// Two for each place in each grid: an ambient cube, the number of its depth map from 1, and whether it is buried.
    pub texels: Vec<[u32; 4]>,
    pub depths: Vec<[[u8; DEPTH_SIDE]; DEPTH_SIDE]>,
}

impl Stored for Probes {
    type Owned = Self;

    fn write(&self, entry: &mut EntryWriter) -> std::io::Result<()> {
        entry.value(&(&self.grids, self.brightest))?;
        entry.array(&self.texels)?;
        entry.array(&self.depths)
    }

    fn read(entry: &mut EntryReader) -> Option<Self> {
        let (grids, brightest) = entry.value()?;
        Some(Self { grids, brightest, texels: entry.array()?, depths: entry.array()? })
    }
}
