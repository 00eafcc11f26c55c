//! Digests of files and arrays, by XXH3.

use crate::tree::Forest;
use rayon::prelude::*;
use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use xxhash_rust::xxh3::Xxh3Default;

/// A file is digested in parts of this size, on all cores.
const PART_BYTES: u64 = 16 << 20;
/// Small enough to stay in the processor's cache between reading and digesting.
pub(super) const BLOCK_BYTES: usize = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(pub u128);

#[derive(Clone, Default)]
pub struct Digester(Xxh3Default);

impl Digest {
    pub fn of(value: impl Hash) -> Self {
        Digester::default().value(value).digest()
    }

    /// `None` for anything but a regular file that can be read.
    pub(super) fn of_file(path: &Path) -> Option<Self> {
        let length = path.metadata().ok().filter(|file| file.is_file())?.len();
        let part = |index: u64| {
            let mut file = File::open(path)?;
            file.seek(SeekFrom::Start(index * PART_BYTES))?;
            Self::of_stream(file.take(PART_BYTES))
        };
        (0..=length / PART_BYTES).into_par_iter().map(part).collect::<io::Result<Vec<_>>>().ok().map(Self::of)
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

    /// The triangles in their order, and the shape of the trees.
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
