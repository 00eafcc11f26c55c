//! How the simplified and the far copies are written in an entry, with their trees.

use super::entry::{EntryReader, EntryWriter, Stored};
use crate::level::VertexData;
use crate::lod::{FarMeshes, Hierarchy, MeshCopies, PartTree};
use crate::tree::{Forest, ForestShape};
use std::io;

impl Stored for Forest {
    type Owned = Self;

    fn write(&self, entry: &mut EntryWriter) -> io::Result<()> {
        let ForestShape { leaf_size, boxes, subtree_nodes, batches } = self.shape();
        entry.value(&leaf_size)?;
        entry.array(&boxes)?;
        entry.array(&subtree_nodes)?;
        entry.array(&batches)?;
        entry.array(self.triangles())?;
        entry.array(self.sources())
    }

    fn read(entry: &mut EntryReader) -> Option<Self> {
        let (leaf_size, boxes) = (entry.value()?, entry.array()?);
        let shape = ForestShape { leaf_size, boxes, subtree_nodes: entry.array()?, batches: entry.array()? };
        Some(Self::from_shape(&shape, entry.array()?, entry.array()?))
    }
}

impl Stored for MeshCopies {
    type Owned = Self;

    fn write(&self, entry: &mut EntryWriter) -> io::Result<()> {
        let Self { hierarchy: Hierarchy { mesh, proxies, .. }, vertices } = self;
        mesh.forest.write(entry)?;
        entry.array(&mesh.positions)?;
        entry.value(proxies)?;
        entry.array(&vertices.attributes)?;
        entry.array(&vertices.extras)
    }

    fn read(entry: &mut EntryReader) -> Option<Self> {
        Some(Self {
            hierarchy: Hierarchy::new(Forest::read(entry)?, entry.array()?, entry.value()?),
            vertices: VertexData { attributes: entry.array()?, extras: entry.array()? }.into(),
        })
    }
}

impl Stored for FarMeshes {
    type Owned = Self;

    fn write(&self, entry: &mut EntryWriter) -> io::Result<()> {
        let Self { copies, tree: PartTree { forest, parts }, zones } = self;
        copies.write(entry)?;
        forest.write(entry)?;
        entry.value(&(parts, zones))
    }

    fn read(entry: &mut EntryReader) -> Option<Self> {
        let (copies, forest, (parts, zones)) = (MeshCopies::read(entry)?, Forest::read(entry)?, entry.value()?);
        Some(Self { copies, tree: PartTree { forest, parts }, zones })
    }
}
