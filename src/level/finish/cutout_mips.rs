//! Keeping a cut-out's coverage in its mipmaps.
//!
//! Averaging takes a sparse mask below the cut-off, so foliage would vanish with distance. Each mipmap is scaled
//! until as much of it passes as of the full-size mask, after Ignacio Castaño's alpha mipmaps. Here the scale is
//! found block by block, because one atlas may hold both grass and dense leaves.

use crate::level::{Material, Texture, TextureKind, Transparency};
use crate::slim::par_map;
use fastrand::Rng;
use glam::{IVec2, UVec2, Vec2};
use std::collections::{HashMap, HashSet};

/// The side of a block, in texels of the mipmap.
const BLOCK: u32 = 16;
/// Each block is sampled on a jittered grid of this side.
const SAMPLES: u32 = 16;
/// The noise that is added to partly clear texels. A regular fence averages to one value, and no scale could
/// make only some of those pass.
const DITHER: i16 = 3;
/// Coverage below this, of 255, is allowed to fade, since a mipmap of few texels could only make it solid.
const FAINTEST: f32 = 6.0;
const CUTOFF: f32 = 127.5;

/// Corrects the masks of cut-outs. `shrunk` are the textures whose first mipmap is an average already.
pub(super) fn correct(textures: &mut Vec<Texture>, materials: &mut [Material], shrunk: &HashSet<usize>) {
    let blended = materials.iter().filter(|material| material.look.transparency == Transparency::Blended);
    let blended: HashSet<usize> = blended.filter_map(|material| Some(material.look.mask?.texture)).collect();
    let (mut moved, mut is_shrunk) = (HashMap::new(), HashMap::new());
    for Material { look, .. } in
        materials.iter_mut().filter(|material| material.look.transparency == Transparency::CutOut)
    {
        let Some(mask) = &mut look.mask else { continue };
        let original = mask.texture;
        // Blending needs the plain averages, so a mask that serves both is copied.
        if blended.contains(&original) {
            mask.texture = *moved.entry(original).or_insert_with(|| {
                textures.push(textures[original].clone());
                textures.len() - 1
            });
        }
        is_shrunk.insert(mask.texture, shrunk.contains(&original));
    }
    par_map(textures.iter_mut().enumerate(), |(index, mask)| {
        if let Some(&is_shrunk) = is_shrunk.get(&index) {
            keep_coverage(mask, is_shrunk);
        }
    });
}

fn keep_coverage(mask: &mut Texture, is_shrunk: bool) {
    // Each texel of `coverage` is the share of the full-size mask under it that passes.
    let coverage = if is_shrunk {
        mask.clone()
    } else {
        let passing = mask.mips[0].iter().map(|&texel| if f32::from(texel) > CUTOFF { u8::MAX } else { 0 });
        Texture::new(TextureKind::Mask, mask.size, passing.collect())
    };
    let mut random = Rng::with_seed(0);
    for mip in usize::from(!is_shrunk)..mask.mips.len() {
        let (size, is_filtered) = (mask.mip_size(mip), mask.crisp_mips.is_none());
        let dither = |&texel: &u8| match texel {
            0 | u8::MAX => texel,
            _ => (i16::from(texel) + random.i16(-DITHER..=DITHER)).clamp(1, 254) as u8,
        };
        let dithered: Vec<u8> = mask.mips[mip].iter().map(dither).collect();
        let [values, shares] = [&dithered, &coverage.mips[mip]].map(|texels| Mip { texels, size, is_filtered });
        let is_soft = |block: &TexelBlock| !block.indices().all(|index| matches!(dithered[index], 0 | u8::MAX));
        let blocks = Vec::from_iter(TexelBlock::all(size).filter(is_soft));
        let seeded = blocks.iter().map(|block| (block, random.fork()));
        let thresholds = par_map(seeded, |(block, mut random)| threshold(block, &values, &shares, &mut random));
        for (block, threshold) in blocks.iter().zip(thresholds) {
            let Some(threshold) = threshold else { continue };
            block.indices().for_each(|index| mask.mips[mip][index] = move_to_cutoff(dithered[index], threshold));
        }
    }
}

/// The value above which the right share of a block's samples lie. `None` if the cut-off does as well.
fn threshold(block: &TexelBlock, values: &Mip, shares: &Mip, random: &mut Rng) -> Option<f32> {
    let mut share = 0.0;
    let mut samples: [f32; (SAMPLES * SAMPLES) as usize] = std::array::from_fn(|index| {
        let cell = UVec2::new(index as u32 % SAMPLES, index as u32 / SAMPLES).as_vec2();
        let within = (cell + Vec2::new(random.f32(), random.f32())) / SAMPLES as f32;
        let point = block.start.as_vec2() + within * block.size.as_vec2();
        share += shares.sample(point) / 255.0;
        values.sample(point)
    });
    let wanted = (share.round() as usize).min(samples.len());
    let passing = samples.iter().filter(|&&sample| sample > CUTOFF).count();
    if passing.abs_diff(wanted) <= wanted / 32 {
        return None;
    }
    let (_, &mut last_passing, _) = samples.select_nth_unstable_by(wanted.max(1) - 1, |a, b| b.total_cmp(a));
    // Just below it, so that it passes however it is rounded.
    Some((last_passing - 0.05).clamp(FAINTEST, 255.0 - FAINTEST))
}

/// Scales about the clear end to add coverage, and about the opaque end to remove some, so that both ends stay.
fn move_to_cutoff(texel: u8, threshold: f32) -> u8 {
    let end = if threshold < CUTOFF { 0.0 } else { 255.0 };
    (end + (f32::from(texel) - end) * (CUTOFF - end) / (threshold - end)).round() as u8
}

/// A rectangle of one mipmap's texels.
struct TexelBlock {
    start: UVec2,
    size: UVec2,
    mip_width: u32,
}

impl TexelBlock {
    fn all(mip_size: UVec2) -> impl Iterator<Item = Self> {
        let starts = |side: u32| (0..side).step_by(BLOCK as usize);
        starts(mip_size.y).flat_map(move |y| starts(mip_size.x).map(move |x| UVec2::new(x, y))).map(move |start| Self {
            start,
            size: (mip_size - start).min(UVec2::splat(BLOCK)),
            mip_width: mip_size.x,
        })
    }

    fn indices(&self) -> impl Iterator<Item = usize> {
        let rows = (self.start.y..self.start.y + self.size.y).map(|y| (y * self.mip_width + self.start.x) as usize);
        rows.flat_map(|first| first..first + self.size.x as usize)
    }
}

/// One mipmap, sampled as the device will sample it.
struct Mip<'a> {
    texels: &'a [u8],
    size: UVec2,
    is_filtered: bool,
}

impl Mip<'_> {
    fn sample(&self, point: Vec2) -> f32 {
        let at = |texel: IVec2| {
            // Few texels lie past an edge, and a division is slow.
            let is_inside = texel.as_uvec2().cmplt(self.size).all();
            let texel = if is_inside { texel } else { texel.rem_euclid(self.size.as_ivec2()) }.as_uvec2();
            f32::from(self.texels[(texel.y * self.size.x + texel.x) as usize])
        };
        if !self.is_filtered {
            return at(point.as_ivec2());
        }
        let corner = (point + 0.5).as_ivec2() - 1;
        let weight = point - 0.5 - corner.as_vec2();
        let row = |left: IVec2| at(left) * (1.0 - weight.x) + at(left + IVec2::X) * weight.x;
        row(corner) * (1.0 - weight.y) + row(corner + IVec2::Y) * weight.y
    }
}
