//! Faces whose vertices lie in many chunks, as a scan's do.
//!
//! No one parser sees all of those vertices. Each hands its own back whole, and the faces are joined to them by the
//! indices that the repair step has already read in order to check them.

use super::faces::{CornerIndices, first_uv, form_of};
use super::vertices::VertexCounts;

const NONE: u32 = u32::MAX;
/// The corners in one polygon of a listing: few enough for tobj's hash map to stay in the processor's cache.
const LISTED_TOGETHER: usize = 1024;
/// How many of a position's vertices are searched for a match. The hub of a flat-shaded fan may have any number.
const MAX_SEARCHED: usize = 16;

/// The `v`, `vt` and `vn` of the shared chunks, end to end.
#[derive(Default)]
pub(super) struct Pool {
    positions: Vec<[f32; 3]>,
    colors: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
}

impl Pool {
    /// tobj gives only what faces use, so this ends a chunk with models of polygons that use everything in order.
    pub fn write_listing(counts: VertexCounts, out: &mut Vec<u8>) {
        if counts[0] == 0 {
            out.extend_from_slice(b"v 0 0 0\n");
        }
        let mut digits = itoa::Buffer::new();
        for index in 0..longest(counts) {
            if index.is_multiple_of(LISTED_TOGETHER) {
                out.extend_from_slice(b"\ng\nf");
            }
            for (separator, count) in [(b' ', counts[0].max(1)), (b'/', counts[1]), (b'/', counts[2])] {
                out.push(separator);
                if count > 0 {
                    out.extend_from_slice(digits.format(count.min(index + 1)).as_bytes());
                }
            }
        }
        out.push(b'\n');
    }

    /// Takes the listing off the end of a chunk's models.
    pub fn take_listing(&mut self, models: &mut Vec<tobj::Mesh>, counts: VertexCounts) {
        let listing = models.drain(models.len() - longest(counts).div_ceil(LISTED_TOGETHER)..);
        for (model, first) in listing.zip((0..).step_by(LISTED_TOGETHER)) {
            let [positions, uvs, normals] = counts.map(|count| count.saturating_sub(first));
            self.positions.extend(model.positions.as_chunks().0.iter().take(positions));
            self.colors.extend(model.vertex_color.as_chunks().0.iter().take(positions));
            self.uvs.extend(model.texcoords.as_chunks().0.iter().take(uvs));
            self.normals.extend(model.normals.as_chunks().0.iter().take(normals));
        }
    }
}

fn longest([positions, uvs, normals]: VertexCounts) -> usize {
    positions.max(uvs).max(normals)
}

/// One way in which faces use a position.
#[derive(Clone, Copy)]
struct SharedVertex {
    /// In the pool, or [`NONE`].
    uv: u32,
    normal: u32,
    /// The vertex before it at the same position.
    older: u32,
}

/// Corners that are alike become one vertex, however far apart their faces are in the file.
pub(super) struct SharedFaces {
    /// The vertices before the pool's first.
    pub before: VertexCounts,
    /// For each position of the pool, its latest vertex.
    newest: Vec<u32>,
    vertices: Vec<SharedVertex>,
    indices: Vec<u32>,
    arities: Vec<u32>,
}

impl SharedFaces {
    pub fn new(before: VertexCounts) -> Self {
        Self { before, newest: Vec::new(), vertices: Vec::new(), indices: Vec::new(), arities: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, corners: &[CornerIndices]) {
        let (form, spare_uv, before) = (form_of(corners), first_uv(corners), self.before);
        let in_pool = |slot: usize, index: usize| if index == 0 { NONE } else { (index - 1 - before[slot]) as u32 };
        for &[position, uv, normal] in corners {
            let uv = in_pool(1, if uv == 0 { spare_uv } else { uv });
            let normal = if form.normal { in_pool(2, normal) } else { NONE };
            let vertex = self.vertex(in_pool(0, position) as usize, uv, normal);
            self.indices.push(vertex);
        }
        self.arities.push(corners.len() as u32);
    }

    /// Vertices take the order of their positions, which keeps neighbours together where faces are shuffled.
    pub fn into_model(mut self, pool: &Pool) -> tobj::Mesh {
        let (mut model, mut numbers) = (tobj::Mesh::default(), vec![0; self.vertices.len()]);
        for (position, &newest) in self.newest.iter().enumerate() {
            for (index, SharedVertex { uv, normal, .. }) in chain(&self.vertices, newest) {
                numbers[index as usize] = (model.positions.len() / 3) as u32;
                model.positions.extend(pool.positions[position]);
                model.vertex_color.extend(pool.colors.get(position).into_iter().flatten());
                if !pool.uvs.is_empty() {
                    model.texcoords.extend(pool.uvs.get(uv as usize).unwrap_or(&[0.0; 2]));
                }
                if !pool.normals.is_empty() {
                    model.normals.extend(pool.normals.get(normal as usize).unwrap_or(&[0.0; 3]));
                }
            }
        }
        self.indices.iter_mut().for_each(|index| *index = numbers[*index as usize]);
        tobj::Mesh { indices: self.indices, face_arities: self.arities, ..model }
    }

    #[inline]
    fn vertex(&mut self, position: usize, uv: u32, normal: u32) -> u32 {
        if position >= self.newest.len() {
            self.newest.resize(position + 1, NONE);
        }
        let older = self.newest[position];
        let is_alike = |(_, vertex): &(u32, SharedVertex)| vertex.uv == uv && vertex.normal == normal;
        if let Some((index, _)) = chain(&self.vertices, older).take(MAX_SEARCHED).find(is_alike) {
            return index;
        }
        self.newest[position] = self.vertices.len() as u32;
        self.vertices.push(SharedVertex { uv, normal, older });
        self.newest[position]
    }
}

/// A position's vertices with their indices, from `newest` back.
#[inline]
fn chain(vertices: &[SharedVertex], newest: u32) -> impl Iterator<Item = (u32, SharedVertex)> + use<'_> {
    let at = move |index: u32| Some((index, *vertices.get(index as usize)?));
    std::iter::successors(at(newest), move |(_, vertex)| at(vertex.older))
}
