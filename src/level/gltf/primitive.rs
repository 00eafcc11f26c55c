//! A primitive's triangles, and the attributes of its vertices, whether they are compressed or not.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{Flaw, Json};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use std::ops::RangeInclusive;

const DRACO: &str = "KHR_draco_mesh_compression";

#[derive(Clone, Copy)]
enum PrimitiveMode {
    List,
    Strip,
    Fan,
}

/// A primitive that has been counted, but not read.
#[derive(Clone, Copy)]
pub(super) struct Primitive<'a> {
    pub json: Json<'a>,
    /// Its place among its mesh's.
    pub number: usize,
    pub triangle_count: usize,
    pub vertex_count: usize,
    topology: PrimitiveMode,
}

/// What a primitive turns out to be.
pub(super) enum Counted<'a> {
    Triangles(Primitive<'a>),
    Points,
    Lines,
}

/// As in `meshes[2].primitives[0]`.
pub(super) fn place(json: Json, number: usize) -> String {
    format!("{}.primitives[{number}]", json.place())
}

impl<'a> Primitive<'a> {
    /// Believes a count only if there are bytes for it. Draco's cannot be checked until it is decoded.
    pub fn count(json: Json<'a>, number: usize, buffers: &Buffers) -> Result<Counted<'a>, Flaw> {
        let topology = match json.get_or::<usize>("mode", 4)? {
            0 => return Ok(Counted::Points),
            1..=3 => return Ok(Counted::Lines),
            4 => PrimitiveMode::List,
            5 => PrimitiveMode::Strip,
            6 => PrimitiveMode::Fan,
            other => return Err(Flaw(format!("the 'mode' {other} is unknown"))),
        };
        let positions = json.child("attributes").follow_needed("POSITION", "accessors")?;
        let indices = json.follow("indices", "accessors")?;
        if json.extension(DRACO).is_none() {
            if !Accessor::open(positions, 3..=3, buffers)?.has_data() {
                return Err(positions.flaw("the positions have no data"));
            }
            indices.map(|indices| Accessor::open_indices(indices, buffers)).transpose()?;
        }
        let corners: usize = indices.unwrap_or(positions).need("count")?;
        let triangle_count = match topology {
            PrimitiveMode::List => corners / 3,
            PrimitiveMode::Strip | PrimitiveMode::Fan => corners.saturating_sub(2),
        };
        let vertex_count = positions.need::<usize>("count")?.min(corners);
        Ok(Counted::Triangles(Self { json, number, triangle_count, vertex_count, topology }))
    }

    pub fn place(&self) -> String {
        place(self.json, self.number)
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.json.child("attributes").has(attribute)
    }

    pub fn open(&self, buffers: &'a Buffers) -> Result<PrimitiveData<'a>, Flaw> {
        let decode = |extension| DracoMesh::decode(extension, self.triangle_count, buffers);
        Ok(PrimitiveData { primitive: *self, draco: self.json.extension(DRACO).map(decode).transpose()?, buffers })
    }
}

/// Where a primitive's data is read from.
pub(super) struct PrimitiveData<'a> {
    pub primitive: Primitive<'a>,
    pub buffers: &'a Buffers,
    draco: Option<DracoMesh<'a>>,
}

impl<'a> PrimitiveData<'a> {
    /// Their corners are not checked yet.
    pub fn triangles(&self) -> Result<Vec<[u32; 3]>, Flaw> {
        if let Some(draco) = &self.draco {
            return Ok(draco.triangles());
        }
        let Primitive { json, triangle_count, topology, .. } = self.primitive;
        let indices = json.follow("indices", "accessors")?;
        let indices = indices.map(|indices| Accessor::open_indices(indices, self.buffers)).transpose()?;
        let corners = |n: usize| match topology {
            PrimitiveMode::List => [3 * n, 3 * n + 1, 3 * n + 2],
            PrimitiveMode::Strip => [n, n + 1 + n % 2, n + 2 - n % 2],
            PrimitiveMode::Fan => [n + 1, n + 2, 0],
        };
        let vertex = |corner: usize| indices.as_ref().map_or(corner as u32, |indices| indices.whole(corner));
        Ok((0..triangle_count).map(|n| corners(n).map(vertex)).collect())
    }

    /// An attribute, if the primitive has it. It must reach to the vertex `last`.
    pub fn attribute(
        &self,
        name: &str,
        widths: RangeInclusive<usize>,
        last: u32,
    ) -> Result<Option<Accessor<'a>>, Flaw> {
        let Some(json) = self.primitive.json.child("attributes").follow(name, "accessors")? else { return Ok(None) };
        let decoded = self.draco.as_ref().map_or(Ok(None), |draco| draco.attribute(name, json, widths.clone()))?;
        let accessor = decoded.map_or_else(|| Accessor::open(json, widths, self.buffers), Ok)?;
        reaching(accessor, json, last).map(Some)
    }
}

pub(super) fn reaching<'a>(accessor: Accessor<'a>, json: Json, last: u32) -> Result<Accessor<'a>, Flaw> {
    if (last as usize) < accessor.count {
        return Ok(accessor);
    }
    Err(Flaw(format!("it uses vertex {last}, but {} has only {}", json.place(), accessor.count)))
}

/// More than a vertex has with every attribute that glTF names.
const MAX_VERTEX_BYTES: u64 = 512;

/// How far a stream is believed beyond what the JSON declares.
const MAX_TRIANGLES_PER_BYTE: usize = 8;
/// What a triangle's share of the vertices takes once it is decoded.
const USUAL_TRIANGLE_BYTES: u64 = 64;

/// A primitive that is compressed by `KHR_draco_mesh_compression`.
pub(super) struct DracoMesh<'a> {
    extension: Json<'a>,
    mesh: Mesh,
}

impl<'a> DracoMesh<'a> {
    /// The stream's own counts hold, as in other viewers, even where the `declared` triangles of the JSON differ. Only
    /// a stream that claims far more than those, and than its length makes likely, is refused as broken.
    pub fn decode(extension: Json<'a>, declared: usize, buffers: &Buffers) -> Result<Self, Flaw> {
        let view = extension.follow_needed("bufferView", "bufferViews")?;
        let bytes = buffers.view(view)?;
        let most_triangles = declared.max(MAX_TRIANGLES_PER_BYTE * bytes.len()) as u64;
        let most_bytes = (3 * declared as u64 * MAX_VERTEX_BYTES).max(most_triangles * USUAL_TRIANGLE_BYTES);
        let limits = DecodeLimits::default().with_max_faces(most_triangles).with_max_decoded_bytes(most_bytes);
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
            .map_err(|error| view.flaw(format_args!("the Draco data is broken: {error}")))?;
        Ok(Self { extension, mesh })
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.mesh.faces().iter().map(|face| face.map(|point| point.0)).collect()
    }

    /// An attribute in the form that `accessor` declares, unless it was left out of the compression.
    pub fn attribute(
        &self,
        name: &str,
        accessor: Json,
        widths: RangeInclusive<usize>,
    ) -> Result<Option<Accessor<'static>>, Flaw> {
        let Some(id) = self.extension.child("attributes").get::<usize>(name)? else { return Ok(None) };
        let attribute = u32::try_from(id).ok().and_then(|id| self.mesh.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| Flaw(format!("the Draco data has no {name}")))?;
        let are_integers = !matches!(attribute.data_type(), DataType::Float32 | DataType::Float64);
        Accessor::decoded(accessor, widths, are_integers, |width| attribute.read_f32s(self.mesh.num_points(), width))
            .map(Some)
    }
}
