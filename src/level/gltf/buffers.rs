//! Buffers and their views. Each is read or decompressed when it is first used, and only once.

use super::container::Binary;
use super::json::{Flaw, Json};
use super::meshopt_view;
use super::uri::{Resolver, Resource};
use crate::level::FileSource;
use crate::level::paths::Extension;
use crate::level::text::{LFS_POINTER, is_lfs_pointer};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(super) struct Buffers {
    files: Arc<dyn FileSource>,
    buffers: Vec<Result<Buffer, Flaw>>,
    /// By buffer view.
    decompressed: Vec<OnceLock<Result<meshopt_view::Decoded, Flaw>>>,
}

enum Buffer {
    Chunk(Binary),
    Embedded(Vec<u8>),
    File(PathBuf, OnceLock<Result<Vec<u8>, Flaw>>),
}

impl Buffers {
    pub fn new(root: Json, mut binary: Option<Binary>, resolver: &mut Resolver) -> Self {
        let locate = |buffer: Json| match buffer.get("uri")? {
            Some(uri) => Ok(match resolver.resolve(uri, Extension::AsNamed).map_err(|cause| buffer.flaw(cause))? {
                Resource::Embedded(bytes) => Buffer::Embedded(bytes),
                Resource::File(path) => Buffer::File(path, OnceLock::new()),
            }),
            None => (binary.take_if(|_| buffer.index() == 0).map(Buffer::Chunk))
                .ok_or_else(|| buffer.flaw("there is no 'uri', and no binary chunk stands for it")),
        };
        Self {
            buffers: root.entries("buffers").map(locate).collect(),
            decompressed: root.entries("bufferViews").map(|_| OnceLock::new()).collect(),
            files: resolver.finder.source.clone(),
        }
    }

    /// The buffers that are files of their own.
    pub fn files(&self) -> Vec<PathBuf> {
        let path = |buffer: &Buffer| if let Buffer::File(path, _) = buffer { Some(path.clone()) } else { None };
        self.buffers.iter().flatten().filter_map(path).collect()
    }

    /// The indices of the buffers that were found.
    pub fn found(&self) -> impl Iterator<Item = u64> {
        (0..).zip(&self.buffers).filter_map(|(index, buffer)| buffer.is_ok().then_some(index))
    }

    /// The bytes of an entry of `bufferViews`.
    pub fn view(&self, view: Json) -> Result<&[u8], Flaw> {
        let Some(compression) = view.extension("EXT_meshopt_compression").or(view.extension("KHR_meshopt_compression"))
        else {
            return self.slice(view);
        };
        let decode = || meshopt_view::decode(compression, self.slice(compression)?);
        self.decompressed[view.index()].get_or_init(decode).as_ref().map(|decoded| decoded.bytes()).map_err(Flaw::clone)
    }

    fn slice(&self, view: Json) -> Result<&[u8], Flaw> {
        let buffer = view.follow_needed("buffer", "buffers")?;
        let bytes = self.buffer(buffer)?;
        let start = view.get_or("byteOffset", 0)?;
        let end = view.need::<usize>("byteLength")?.saturating_add(start);
        bytes.get(start..end).ok_or_else(|| {
            let (buffer, length) = (buffer.place(), bytes.len());
            view.flaw(format_args!("bytes {start} to {end} lie past the end of {buffer}, which has {length}"))
        })
    }

    fn buffer(&self, buffer: Json) -> Result<&[u8], Flaw> {
        match self.buffers[buffer.index()].as_ref().map_err(Flaw::clone)? {
            Buffer::Chunk(Binary { file, chunk }) => Ok(&file[chunk.clone()]),
            Buffer::Embedded(bytes) => Ok(bytes),
            Buffer::File(path, contents) => {
                let failed = |error| buffer.flaw(format_args!("{}: {error}", path.display()));
                let read = || read_file(&*self.files, path).map_err(failed);
                contents.get_or_init(read).as_deref().map_err(Flaw::clone)
            }
        }
    }
}

/// A whole file, or an error if there is no memory for it.
pub(super) fn read_file(files: &dyn FileSource, path: &Path) -> io::Result<Vec<u8>> {
    let mut file = files.open(path)?;
    let length = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize).map_err(|_| io::Error::other("there is not enough memory to read it"))?;
    file.take(length).read_to_end(&mut bytes)?;
    if is_lfs_pointer(&bytes) { Err(io::Error::other(LFS_POINTER)) } else { Ok(bytes) }
}
