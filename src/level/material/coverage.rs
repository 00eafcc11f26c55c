//! What the texels under a material's UVs say about it: how transparent it is, and whether it is pixel art.

use super::{Map, Texture, Transparency};
use crate::level::Geometry;
use glam::{IVec2, Vec2};
use std::collections::HashSet;
use std::ops::Range;

/// One material's triangles.
#[derive(Clone, Copy)]
pub(super) struct Faces<'a> {
    pub geometry: &'a Geometry,
    pub runs: &'a [Range<usize>],
}

impl Faces<'_> {
    pub fn count(&self) -> usize {
        self.runs.iter().map(Range::len).sum()
    }

    /// The least and greatest texel coordinates of each triangle, with y pointing down.
    fn rectangles(&self, map: &Map, texture: &Texture, stride: usize) -> impl Iterator<Item = [Vec2; 2]> {
        self.runs.iter().cloned().flatten().step_by(stride).map(move |triangle| {
            let [a, b, c] = self.geometry.triangles[triangle].map(|vertex| {
                let uv = self.geometry.attributes[vertex as usize].uv * map.scale + map.offset;
                Vec2::new(uv.x, 1.0 - uv.y) * texture.size.as_vec2()
            });
            [a.min(b).min(c), a.max(b).max(c)]
        })
    }
}

/// Counts of mask texels.
#[derive(Clone, Copy, Default)]
pub(super) struct Coverage {
    clear: u64,
    opaque: u64,
    /// Partly clear, and on a slope: the soft edge of a cut-out.
    edge: u64,
    /// Partly clear, like its neighbours: water or glass.
    veil: u64,
}

impl Coverage {
    /// Counts the texels under the faces. `whole` caches the count of the whole mask, which stands in
    /// once the faces have covered it several times over.
    pub fn under(faces: Faces, map: &Map, mask: &Texture, whole: &mut Option<Self>) -> Self {
        let size = mask.size.as_ivec2();
        let (mut coverage, mut seen) = (Self::default(), HashSet::new());
        let mut texels_left = 2 * i64::from(size.x) * i64::from(size.y);
        for [min, max] in faces.rectangles(map, mask, 1) {
            // The texels whose middles are inside, and at least one.
            let far = Vec2::splat(1e9);
            let first = min.round().min(((min + max) / 2.0).floor()).max(-far).min(far).as_ivec2();
            let last = (max.round() - 1.0).max(-far).min(far).as_ivec2().max(first);
            let (first, last) = if map.clamp {
                (first.clamp(IVec2::ZERO, size - 1), last.clamp(IVec2::ZERO, size - 1))
            } else {
                (first, last)
            };
            let (start, extent) = (first.rem_euclid(size), (last - first + 1).min(size));
            if !seen.insert([start, extent]) {
                continue;
            }
            texels_left -= i64::from(extent.x) * i64::from(extent.y);
            if texels_left < 0 || extent == size {
                return *whole.get_or_insert_with(|| Self::default().plus(mask, IVec2::ZERO, size));
            }
            coverage = coverage.plus(mask, start, extent);
        }
        coverage
    }

    fn plus(mut self, mask: &Texture, start: IVec2, extent: IVec2) -> Self {
        let size = mask.size.as_ivec2();
        let at = |x: i32, y: i32| mask.mips[0][((y % size.y) * size.x + x % size.x) as usize];
        for y in start.y..start.y + extent.y {
            for x in start.x..start.x + extent.x {
                match at(x, y) {
                    ..=12 => self.clear += 1,
                    243.. => self.opaque += 1,
                    value if value.abs_diff(at(x + 1, y)) <= 8 && value.abs_diff(at(x, y + 1)) <= 8 => self.veil += 1,
                    _ => self.edge += 1,
                }
            }
        }
        self
    }

    pub fn is_all_clear(&self) -> bool {
        self.opaque + self.edge + self.veil == 0
    }

    pub fn transparency(&self) -> Transparency {
        let partial = self.edge + self.veil;
        // A window in a wall's texture is a small part of it, but there are no holes for it to be the edge of.
        let has_pane = self.veil > self.clear + self.edge && self.veil * 100 > self.opaque;
        if has_pane || self.veil * 10 > self.opaque + partial || partial > self.opaque + self.clear {
            Transparency::Blended
        } else if self.clear + partial > 0 {
            Transparency::CutOut
        } else {
            Transparency::Solid
        }
    }
}

/// Evidence that a texture is pixel art: faces that use the same few small tiles, edge to edge.
#[derive(Default)]
pub(super) struct TileSurvey {
    faces: usize,
    on_grid: usize,
    tiles: HashSet<[IVec2; 2]>,
}

impl TileSurvey {
    const LARGEST_TILE: f32 = 64.0;
    const FACES_PER_MATERIAL: usize = 512;

    pub fn add(&mut self, faces: Faces, map: &Map, texture: &Texture) {
        for [min, max] in faces.rectangles(map, texture, faces.count().div_ceil(Self::FACES_PER_MATERIAL) | 1) {
            self.faces += 1;
            let is_whole = |corner: Vec2| corner.abs_diff_eq(corner.round(), 0.1) && corner.abs().max_element() < 1e6;
            if is_whole(min) && is_whole(max) && (0.5..Self::LARGEST_TILE + 0.5).contains(&(max - min).max_element()) {
                self.on_grid += 1;
                self.tiles.insert([min.round().as_ivec2(), max.round().as_ivec2()]);
            }
        }
    }

    /// For pixel art, the number of mipmaps whose texels do not straddle two tiles.
    pub fn crisp_mips(&self, texture: &Texture) -> Option<usize> {
        let is_tiny = texture.size.max_element() as f32 <= Self::LARGEST_TILE;
        // A photograph on a regular grid has its corners on texels too, but no tile twice.
        let is_atlas = self.on_grid * 10 >= self.faces * 8 && (self.tiles.len() * 4 <= self.on_grid || is_tiny);
        if !is_atlas || self.on_grid == 0 {
            return is_tiny.then_some(texture.mips.len());
        }
        // Tiles off the even grid have a border of one texel, which lasts for one halving.
        let mut halvings: Vec<u32> =
            self.tiles.iter().map(|&[min, max]| (min.x | min.y | max.x | max.y).trailing_zeros().max(1)).collect();
        halvings.sort_unstable();
        Some((halvings[halvings.len() / 2] as usize + 1).min(texture.mips.len()))
    }
}
