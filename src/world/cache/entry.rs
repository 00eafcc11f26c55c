//! The format of a cache entry, and how meshes and textures are written in it.
//!
//! An entry is its key and then flat arrays. Each array has its length before it, and after it a checksum of the file
//! so far. Keys and checksums are XXH3 digests.

use crate::level::import::{FileMesh, ImportedMesh};
use crate::level::instanced::Instanced;
use crate::level::{Disk, FileSource, Stream, Texture, TextureKind};
use crate::slim::par_map;
use crate::tree::Forest;
use bytemuck::Pod;
use glam::UVec2;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::hash::{Hash, Hasher};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use xxhash_rust::xxh3::Xxh3Default;

/// A file is digested in chunks of this size, on all cores.
const CHUNK_BYTES: u64 = 16 << 20;
/// Small enough to stay in the processor's cache between reading and digesting.
const BLOCK_BYTES: usize = 1 << 17;

/// A 128-bit hash that stands for some content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(pub u128);

/// Makes one digest of several things in turn.
#[derive(Clone, Default)]
pub struct Digester(Xxh3Default);

impl Digest {
    pub fn of(value: impl Hash) -> Self {
        Digester::default().value(value).digest()
    }

    /// `None` for anything but a regular file that can be read.
    pub(super) fn of_file(path: &Path) -> Option<Self> {
        let length = Disk.open(path).and_then(|mut file| file.seek(SeekFrom::End(0))).ok()?;
        let chunk = |index: u64| {
            let mut file = Disk.open(path)?;
            file.seek(SeekFrom::Start(index * CHUNK_BYTES))?;
            Self::of_stream(file.take(CHUNK_BYTES))
        };
        par_map(0..=length / CHUNK_BYTES, chunk).into_iter().collect::<io::Result<Vec<_>>>().ok().map(Self::of)
    }

    pub(super) fn of_stream(stream: impl Read) -> io::Result<Self> {
        let (mut reader, mut digester) = (BufReader::with_capacity(BLOCK_BYTES, stream), Digester::default());
        while let block @ [_, ..] = reader.fill_buf()? {
            let read = block.len();
            digester.write(block);
            reader.consume(read);
        }
        Ok(digester.digest())
    }
}

impl Digester {
    pub fn value(mut self, value: impl Hash) -> Self {
        value.hash(&mut self);
        self
    }

    pub fn array<T: bytemuck::Pod>(self, items: &[T]) -> Self {
        self.value(bytemuck::cast_slice::<T, u8>(items))
    }

    /// Adds the triangles in their order, and the shape of the trees.
    pub fn forest(self, forest: &Forest) -> Self {
        let batches = forest.batches().iter().map(|batch| (batch.material, &batch.triangles));
        let nodes = (0..forest.nodes().len() as u32).map(|node| forest.node_after(node));
        nodes.fold(batches.fold(self.array(forest.triangles()), Self::value), Self::value)
    }

    pub fn digest(&self) -> Digest {
        Digest(self.0.digest128())
    }
}

impl Hasher for Digester {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.digest()
    }
}

pub struct EntryWriter<'a> {
    file: BufWriter<&'a mut dyn Write>,
    checksum: Digester,
    /// How many more bytes may be written before the cache is full.
    room: u64,
}

impl<'a> EntryWriter<'a> {
    pub(super) fn new(file: &'a mut dyn Write, key: Digest, room: u64) -> io::Result<Self> {
        let mut writer = Self { file: BufWriter::new(file), checksum: Digester::default(), room };
        writer.bytes(&key.0.to_ne_bytes()).map(|()| writer)
    }

    pub fn array<T: Pod>(&mut self, items: &[T]) -> io::Result<()> {
        self.room = self.room.checked_sub(size_of_val(items) as u64).ok_or(io::ErrorKind::StorageFull)?;
        self.bytes(&items.len().to_ne_bytes())?;
        bytemuck::cast_slice(items).chunks(BLOCK_BYTES).try_for_each(|block| self.bytes(block))?;
        self.file.write_all(&self.checksum.finish().to_ne_bytes())
    }

    /// Writes something small that is not a flat array.
    pub fn value(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.array(&postcard::to_allocvec(value).map_err(io::Error::other)?)
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.file.flush()
    }

    fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.checksum.write(bytes);
        self.file.write_all(bytes)
    }
}

/// Each method gives `None` if the entry is damaged, is cut off or has another key, or if memory is short.
pub struct EntryReader {
    file: Box<dyn Stream>,
    pub(super) file_bytes: u64,
    checksum: Digester,
}

impl EntryReader {
    pub(super) fn new(mut file: Box<dyn Stream>, key: Digest) -> Option<Self> {
        let file_bytes = file.seek(SeekFrom::End(0)).ok()?;
        file.rewind().ok()?;
        let mut reader = Self { file, file_bytes, checksum: Digester::default() };
        (reader.fixed()? == key.0.to_ne_bytes()).then_some(reader)
    }

    pub fn array<T: Pod>(&mut self) -> Option<Vec<T>> {
        let length = Some(usize::from_ne_bytes(self.fixed()?));
        let length = length.filter(|&length| length as u64 <= self.file_bytes / size_of::<T>() as u64)?;
        let mut items = bytemuck::try_zeroed_vec(length).ok()?;
        bytemuck::cast_slice_mut(&mut items).chunks_mut(BLOCK_BYTES).try_for_each(|block| self.bytes(block))?;
        let mut checksum = [0; 8];
        self.file.read_exact(&mut checksum).ok()?;
        (checksum == self.checksum.finish().to_ne_bytes()).then_some(items)
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Option<T> {
        postcard::from_bytes(&self.array()?).ok()
    }

    fn fixed<const N: usize>(&mut self) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        self.bytes(&mut bytes).map(|()| bytes)
    }

    fn bytes(&mut self, bytes: &mut [u8]) -> Option<()> {
        self.file.read_exact(bytes).ok().map(|()| self.checksum.write(bytes))
    }
}

/// Something that can be written to an entry and read back.
pub trait Stored {
    /// What is read back: the owned form of what is written.
    type Owned;

    fn write(&self, entry: &mut EntryWriter) -> io::Result<()>;
    fn read(entry: &mut EntryReader) -> Option<Self::Owned>;
}

/// Marks a type that has no large arrays, and so is stored whole through serde.
pub trait SmallValue: Serialize + DeserializeOwned {}

impl<T: SmallValue> Stored for T {
    type Owned = Self;

    fn write(&self, entry: &mut EntryWriter) -> io::Result<()> {
        entry.value(self)
    }

    fn read(entry: &mut EntryReader) -> Option<Self> {
        entry.value()
    }
}

impl<T: Stored<Owned = T>> Stored for Vec<T> {
    type Owned = Self;

    fn write(&self, entry: &mut EntryWriter) -> io::Result<()> {
        entry.value(&self.len())?;
        self.iter().try_for_each(|item| item.write(entry))
    }

    fn read(entry: &mut EntryReader) -> Option<Self> {
        (0..entry.value::<usize>()?).map(|_| T::read(entry)).collect()
    }
}

impl Stored for ImportedMesh {
    type Owned = Self;

    fn write(&self, entry: &mut EntryWriter) -> io::Result<()> {
        let Self { origin, positions, attributes, extras, triangles, runs, objects } = self;
        entry.value(&(origin, runs, objects))?;
        entry.array(positions)?;
        entry.array(attributes)?;
        entry.array(extras)?;
        entry.array(triangles)
    }

    fn read(entry: &mut EntryReader) -> Option<Self> {
        let (origin, runs, objects) = entry.value()?;
        let (positions, attributes, extras, triangles) =
            (entry.array()?, entry.array()?, entry.array()?, entry.array()?);
        Some(Self { origin, positions, attributes, extras, triangles, runs, objects })
    }
}

impl Stored for FileMesh {
    type Owned = Self;

    fn write(&self, entry: &mut EntryWriter) -> io::Result<()> {
        let Self { mesh, instanced: Instanced { meshes, transforms, tree }, warnings, notes } = self;
        entry.value(&(tree, warnings, notes))?;
        mesh.write(entry)?;
        meshes.write(entry)?;
        entry.array(transforms)
    }

    fn read(entry: &mut EntryReader) -> Option<Self> {
        let (tree, warnings, notes) = entry.value()?;
        let (mesh, meshes, transforms) = (ImportedMesh::read(entry)?, Vec::read(entry)?, entry.array()?);
        Some(Self { mesh, instanced: Instanced { meshes, transforms, tree }, warnings, notes })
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

    fn write(&self, entry: &mut EntryWriter) -> io::Result<()> {
        let header = |&Texture { kind, size, ref mips, crisp_mips }: &Texture| TextureHeader {
            kind,
            size,
            mips: mips.len(),
            crisp_mips,
        };
        entry.value(&self.iter().map(|texture| texture.as_ref().map(header)).collect::<Vec<_>>())?;
        self.iter().flatten().flat_map(|texture| &texture.mips).try_for_each(|mip| entry.array(mip))
    }

    fn read(entry: &mut EntryReader) -> Option<Self::Owned> {
        let headers: Vec<Option<TextureHeader>> = entry.value()?;
        let texture = |header| {
            let Some(TextureHeader { kind, size, mips, crisp_mips }) = header else { return Some(None) };
            let mips = (0..mips).map(|_| entry.array()).collect::<Option<_>>()?;
            Some(Some(Texture { kind, size, mips, crisp_mips }))
        };
        headers.into_iter().map(texture).collect()
    }
}
