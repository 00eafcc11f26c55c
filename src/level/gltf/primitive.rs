//! A primitive's triangles, and the attributes of its vertices, whether they are compressed or not.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::draco::DracoMesh;
use super::json::{Flaw, Json};
use std::ops::RangeInclusive;

const DRACO: &str = "KHR_draco_mesh_compression";

#[derive(Clone, Copy)]
enum Topology {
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
    topology: Topology,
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
    /// Believes a count only if there are bytes for it. Draco's cannot be checked yet, so its decoder is held to them.
    pub fn count(json: Json<'a>, number: usize, buffers: &Buffers) -> Result<Counted<'a>, Flaw> {
        let topology = match json.get_or::<usize>("mode", 4)? {
            0 => return Ok(Counted::Points),
            1..=3 => return Ok(Counted::Lines),
            4 => Topology::List,
            5 => Topology::Strip,
            6 => Topology::Fan,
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
            Topology::List => corners / 3,
            Topology::Strip | Topology::Fan => corners.saturating_sub(2),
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

    pub fn open(&self, buffers: &'a Buffers) -> Result<Streams<'a>, Flaw> {
        let decode = |extension| DracoMesh::decode(extension, self.triangle_count, buffers);
        Ok(Streams { primitive: *self, draco: self.json.extension(DRACO).map(decode).transpose()?, buffers })
    }
}

/// Where a primitive's data is read from.
pub(super) struct Streams<'a> {
    pub primitive: Primitive<'a>,
    pub buffers: &'a Buffers,
    draco: Option<DracoMesh<'a>>,
}

impl<'a> Streams<'a> {
    /// Their corners are not checked yet.
    pub fn triangles(&self) -> Result<Vec<[u32; 3]>, Flaw> {
        if let Some(draco) = &self.draco {
            return Ok(draco.triangles());
        }
        let Primitive { json, triangle_count, topology, .. } = self.primitive;
        let indices = json.follow("indices", "accessors")?;
        let indices = indices.map(|indices| Accessor::open_indices(indices, self.buffers)).transpose()?;
        let corners = |n: usize| match topology {
            Topology::List => [3 * n, 3 * n + 1, 3 * n + 2],
            Topology::Strip => [n, n + 1 + n % 2, n + 2 - n % 2],
            Topology::Fan => [n + 1, n + 2, 0],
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
