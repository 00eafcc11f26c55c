//! Where a material's triangles lie on its mask, and what the texels there say about how transparent it is.

use crate::level::instanced::{Instanced, strided_indices};
use crate::level::{Geometry, Map, Texture, Transparency, Wrap};
use glam::{IVec2, Vec2};
use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

/// One material's triangles.
#[derive(Clone, Default)]
pub(super) struct MaterialFaces<'a>(Vec<PlacedFaces<'a>>);

/// Consecutive triangles of one mesh, and how often that is placed.
#[derive(Clone)]
struct PlacedFaces<'a> {
    geometry: &'a Geometry,
    triangles: Range<usize>,
    placements: usize,
}

impl<'a> MaterialFaces<'a> {
    pub fn by_material(merged: &'a Geometry, instanced: &'a Instanced<Geometry>, materials: usize) -> Vec<Self> {
        let mut faces = vec![Self::default(); materials];
        let placements = instanced.tree.meshes.iter().filter(|mesh| mesh.stored_in > 0).map(|mesh| mesh.placements);
        for (geometry, placements) in [(merged, 1)].into_iter().chain(instanced.meshes.iter().zip(placements)) {
            for (part, triangles) in geometry.part_ranges() {
                faces[part.material as usize].0.push(PlacedFaces { geometry, triangles, placements });
            }
        }
        faces
    }

    /// Every placement's.
    pub fn count(&self) -> usize {
        self.0.iter().map(|faces| faces.triangles.len() * faces.placements).sum()
    }

    /// The least and the greatest alpha of their vertices.
    pub fn vertex_alphas(&self) -> [u8; 2] {
        let alphas = self.0.iter().flat_map(|PlacedFaces { geometry, triangles, .. }| {
            let corners = geometry.triangles[triangles.clone()].as_flattened();
            corners.iter().map(|&vertex| geometry.attributes[vertex as usize].color[3])
        });
        alphas.fold([u8::MAX, 0], |[least, greatest], alpha| [least.min(alpha), greatest.max(alpha)])
    }

    /// The rectangle of every `stride`th triangle, among those of all the placements.
    pub fn sample(&self, map: &Map, texture: &Texture, stride: usize) -> impl Iterator<Item = [Vec2; 2]> {
        let mut skip = 0;
        self.0.iter().flat_map(move |faces| {
            let Range { start, end } = faces.triangles;
            let indices = strided_indices(&mut skip, (end - start) * faces.placements, stride);
            indices.map(move |index| faces.rectangle(start + index % (end - start), map, texture))
        })
    }

    /// The rectangle of each triangle that is stored.
    fn rectangles(&self, map: &Map, texture: &Texture) -> impl Iterator<Item = [Vec2; 2]> {
        self.0
            .iter()
            .flat_map(move |faces| faces.triangles.clone().map(move |index| faces.rectangle(index, map, texture)))
    }
}

impl PlacedFaces<'_> {
    /// The least and greatest texel coordinates of a triangle, with y pointing down.
    fn rectangle(&self, triangle: usize, map: &Map, texture: &Texture) -> [Vec2; 2] {
        let [a, b, c] = self.geometry.triangles[triangle].map(|vertex| {
            let uv = self.geometry.attributes[vertex as usize].uv * map.scale + map.offset;
            Vec2::new(uv.x, 1.0 - uv.y) * texture.size.as_vec2()
        });
        [a.min(b).min(c), a.max(b).max(c)]
    }
}

/// Values this near the ends of the range count as wholly clear or opaque, since compression blurs them.
const CLEAR: u8 = 12;
const OPAQUE: u8 = 243;

/// Counts of mask texels.
#[derive(Clone, Copy, Default)]
pub(super) struct Coverage {
    clear: u64,
    opaque: u64,
    /// Partly clear, and on a slope: the soft edge of a cut-out.
    edge: u64,
    /// Partly clear, like its neighbours: water or glass.
    translucent: u64,
    /// Of the partly clear ones, those that are off the line between their neighbours.
    noisy: u64,
    highest: u8,
}

impl Coverage {
    /// Counts the texels under the faces. `whole` caches the count of the whole mask, which stands in
    /// once the faces have covered it several times over.
    pub fn under(faces: &MaterialFaces, map: &Map, mask: &Texture, whole: &OnceLock<Self>) -> Self {
        let size = mask.size.as_ivec2();
        let (mut coverage, mut seen) = (Self::default(), HashSet::new());
        let mut texels_left = 2 * i64::from(size.x) * i64::from(size.y);
        for [min, max] in faces.rectangles(map, mask) {
            // The texels whose middles are inside, and at least one.
            let far = Vec2::splat(1e9);
            let first = min.round().min(((min + max) / 2.0).floor()).max(-far).min(far).as_ivec2();
            let last = (max.round() - 1.0).max(-far).min(far).as_ivec2().max(first);
            let [across, down] = [0, 1].map(|axis| wrapped(first[axis], last[axis], size[axis], map.wrap[axis]));
            let start = IVec2::new(across.start, down.start);
            let extent = IVec2::new(across.end, down.end) - start;
            if !seen.insert([start, extent]) {
                continue;
            }
            texels_left -= i64::from(extent.x) * i64::from(extent.y);
            if texels_left < 0 || extent == size {
                return *whole.get_or_init(|| Self::default().plus(mask, IVec2::ZERO, size));
            }
            coverage = coverage.plus(mask, start, extent);
        }
        coverage
    }

    fn plus(mut self, mask: &Texture, start: IVec2, extent: IVec2) -> Self {
        let size = mask.size.as_ivec2();
        let row_at = |y: i32| &mask.mips[0][(y % size.y * size.x) as usize..][..size.x as usize];
        for y in start.y..start.y + extent.y {
            let (above, row, below) = (row_at(y + size.y - 1), row_at(y), row_at(y + 1));
            // The columns up to the right edge, and those that run on round it.
            let end = (start.x + extent.x) as usize;
            for columns in [start.x as usize..end.min(row.len()), 0..end.saturating_sub(row.len())] {
                let texels = &row[columns.clone()];
                let count = |is_it: fn(u8) -> bool| texels.iter().map(|&value| u32::from(is_it(value))).sum::<u32>();
                self.clear += u64::from(count(|value| value <= CLEAR));
                self.opaque += u64::from(count(|value| value >= OPAQUE));
                self.highest = texels.iter().copied().fold(self.highest, u8::max);
                for (x, &value) in columns.zip(texels).filter(|(_, value)| (CLEAR + 1..OPAQUE).contains(value)) {
                    let (left, right) =
                        (row[x.checked_sub(1).unwrap_or(row.len() - 1)], *row.get(x + 1).unwrap_or(&row[0]));
                    let bend = |a: u8, b: u8| (2 * i32::from(value) - i32::from(a) - i32::from(b)).abs();
                    self.noisy += u64::from(bend(left, right).max(bend(above[x], below[x])) > 8);
                    let is_even = value.abs_diff(right) <= 8 && value.abs_diff(below[x]) <= 8;
                    self.translucent += u64::from(is_even);
                    self.edge += u64::from(!is_even);
                }
            }
        }
        self
    }

    pub fn is_all_clear(&self) -> bool {
        self.opaque + self.edge + self.translucent == 0
    }

    pub fn has_opaque_texels(&self) -> bool {
        self.opaque > 0
    }

    /// Whether a cut-out with this mask has nothing left.
    pub fn is_all_cut(&self) -> bool {
        self.highest < 128
    }

    /// Games keep gloss or height in a colour map's alpha. That is grainy, where glass and smoke are smooth, and
    /// it has few of the clear and opaque texels that make up a cut-out.
    pub fn looks_like_gloss(&self) -> bool {
        let partial = self.edge + self.translucent;
        let all = self.clear + self.opaque + partial;
        self.opaque * 10 < all && self.clear * 4 < all && self.noisy * 5 > partial
    }

    pub fn transparency(&self) -> Transparency {
        let partial = self.edge + self.translucent;
        // A window may be a small part of a wall's texture. With no holes near, it cannot be a cut-out's soft edge.
        let has_pane = self.translucent > self.clear + self.edge && self.translucent * 100 > self.opaque;
        if has_pane || self.translucent * 10 > self.opaque + partial || partial > self.opaque + self.clear {
            Transparency::Blended
        } else if self.clear + partial > 0 {
            Transparency::CutOut
        } else {
            Transparency::Solid
        }
    }
}

/// The texels that those from `first` to `last` stand for, along one side of `size`. They may run on round its end.
fn wrapped(first: i32, last: i32, size: i32, wrap: Wrap) -> Range<i32> {
    let start = first.rem_euclid(size);
    match wrap {
        Wrap::Clamp => first.clamp(0, size - 1)..last.clamp(0, size - 1) + 1,
        Wrap::Mirror if first < 0 || last >= size => 0..size,
        Wrap::Repeat | Wrap::Mirror => start..start + (last - first + 1).min(size),
    }
}
