//! How each thing that is cached becomes flat arrays, and comes back.

use super::entry::{Reader, Writer};
use crate::level::import::{FileMesh, ImportedMesh};
use crate::level::{Texture, TextureKind};
use crate::lod::Copies;
use glam::UVec2;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io;

pub trait Stored {
    /// What is read back: the owned form of what is written.
    type Owned;

    fn write(&self, entry: &mut Writer) -> io::Result<()>;
    fn read(entry: &mut Reader) -> Option<Self::Owned>;
}

/// Marks what has no large arrays, and is stored as one value.
pub trait Small: Serialize + DeserializeOwned {}

impl<T: Small> Stored for T {
    type Owned = Self;

    fn write(&self, entry: &mut Writer) -> io::Result<()> {
        entry.value(self)
    }

    fn read(entry: &mut Reader) -> Option<Self> {
        entry.value()
    }
}

impl Stored for FileMesh {
    type Owned = Self;

    fn write(&self, entry: &mut Writer) -> io::Result<()> {
        let Self { mesh, warnings, materials, libraries } = self;
        let ImportedMesh { origin, positions, attributes, triangles, runs, objects } = mesh;
        entry.value(&(origin, runs, objects, warnings, materials, libraries))?;
        entry.array(positions)?;
        entry.array(attributes)?;
        entry.array(triangles)
    }

    fn read(entry: &mut Reader) -> Option<Self> {
        let (origin, runs, objects, warnings, materials, libraries) = entry.value()?;
        let (positions, attributes, triangles) = (entry.array()?, entry.array()?, entry.array()?);
        let mesh = ImportedMesh { origin, positions, attributes, triangles, runs, objects };
        Some(Self { mesh, warnings, materials, libraries })
    }
}

#[derive(Serialize, Deserialize)]
struct TextureHeader {
    kind: TextureKind,
    size: UVec2,
    mips: usize,
    crisp_mips: Option<usize>,
}

impl Stored for [Option<Texture>] {
    type Owned = Vec<Option<Texture>>;

    fn write(&self, entry: &mut Writer) -> io::Result<()> {
        let header = |&Texture { kind, size, ref mips, crisp_mips }: &Texture| TextureHeader {
            kind,
            size,
            mips: mips.len(),
            crisp_mips,
        };
        entry.value(&self.iter().map(|texture| texture.as_ref().map(header)).collect::<Vec<_>>())?;
        self.iter().flatten().flat_map(|texture| &texture.mips).try_for_each(|mip| entry.array(mip))
    }

    fn read(entry: &mut Reader) -> Option<Self::Owned> {
        let headers: Vec<Option<TextureHeader>> = entry.value()?;
        let texture = |header| {
            let Some(TextureHeader { kind, size, mips, crisp_mips }) = header else { return Some(None) };
            let mips = (0..mips).map(|_| entry.array()).collect::<Option<_>>()?;
            Some(Some(Texture { kind, size, mips, crisp_mips }))
        };
        headers.into_iter().map(texture).collect()
    }
}

impl Stored for Copies {
    type Owned = Self;

    fn write(&self, entry: &mut Writer) -> io::Result<()> {
        let Self { positions, attributes, triangles, owners, proxies } = self;
        entry.value(proxies)?;
        entry.array(positions)?;
        entry.array(attributes)?;
        entry.array(triangles)?;
        entry.array(owners)
    }

    fn read(entry: &mut Reader) -> Option<Self> {
        Some(Self {
            proxies: entry.value()?,
            positions: entry.array()?,
            attributes: entry.array()?,
            triangles: entry.array()?,
            owners: entry.array()?,
        })
    }
}
