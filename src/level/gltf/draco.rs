//! Primitives compressed by `KHR_draco_mesh_compression`.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{Flaw, Json};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use std::ops::RangeInclusive;

/// More than a vertex has with every attribute that glTF names.
const MOST_VERTEX_BYTES: u64 = 512;

pub(super) struct DracoMesh<'a> {
    extension: Json<'a>,
    mesh: Mesh,
}

impl<'a> DracoMesh<'a> {
    /// The stream may not hold more than the `triangles` that the JSON declares, since those were counted.
    pub fn decode(extension: Json<'a>, triangles: usize, buffers: &Buffers) -> Result<Self, Flaw> {
        let view = extension.follow_needed("bufferView", "bufferViews")?;
        let limits = DecodeLimits::default()
            .with_max_faces(triangles as u64)
            .with_max_decoded_bytes(3 * triangles as u64 * MOST_VERTEX_BYTES);
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(buffers.view(view)?).with_limits(limits), &mut mesh)
            .map_err(|error| view.flaw(format_args!("the Draco data is broken: {error}")))?;
        if mesh.num_points() > 3 * triangles {
            return Err(view.flaw("the Draco data has more vertices than corners"));
        }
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
