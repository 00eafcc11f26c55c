//! An entry's file: its key, and then flat arrays, each between its length and a checksum of the file so far.

use super::digest::{BLOCK_BYTES, Digest, Digester};
use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, BufReader, BufWriter, Read, Write};

pub struct Writer<'a> {
    file: BufWriter<&'a File>,
    checksum: Digester,
    /// The bytes that it may still take.
    room: u64,
}

impl<'a> Writer<'a> {
    pub(super) fn new(file: &'a File, key: Digest, room: u64) -> io::Result<Self> {
        let mut writer = Self { file: BufWriter::new(file), checksum: Digester::default(), room };
        writer.bytes(&key.0.to_ne_bytes()).map(|()| writer)
    }

    pub(super) fn array<T: Pod>(&mut self, items: &[T]) -> io::Result<()> {
        self.room = self.room.checked_sub(size_of_val(items) as u64).ok_or(io::ErrorKind::StorageFull)?;
        self.bytes(&items.len().to_ne_bytes())?;
        bytemuck::cast_slice(items).chunks(BLOCK_BYTES).try_for_each(|block| self.bytes(block))?;
        self.file.write_all(&self.checksum.finish().to_ne_bytes())
    }

    /// For what is small and not flat.
    pub(super) fn value(&mut self, value: &impl Serialize) -> io::Result<()> {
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

/// Each method gives `None` for an entry that is damaged, cut off or foreign, or when memory is short.
pub struct Reader {
    file: BufReader<File>,
    file_bytes: u64,
    checksum: Digester,
}

impl Reader {
    pub(super) fn new(file: File, key: Digest) -> Option<Self> {
        let file_bytes = file.metadata().ok()?.len();
        let mut reader = Self { file: BufReader::new(file), file_bytes, checksum: Digester::default() };
        (reader.fixed()? == key.0.to_ne_bytes()).then_some(reader)
    }

    pub(super) fn array<T: Pod>(&mut self) -> Option<Vec<T>> {
        let length = Some(usize::from_ne_bytes(self.fixed()?));
        let length = length.filter(|&length| length as u64 <= self.file_bytes / size_of::<T>() as u64)?;
        let mut items = bytemuck::try_zeroed_vec(length).ok()?;
        bytemuck::cast_slice_mut(&mut items).chunks_mut(BLOCK_BYTES).try_for_each(|block| self.bytes(block))?;
        let mut checksum = [0; 8];
        self.file.read_exact(&mut checksum).ok()?;
        (checksum == self.checksum.finish().to_ne_bytes()).then_some(items)
    }

    pub(super) fn value<T: DeserializeOwned>(&mut self) -> Option<T> {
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
