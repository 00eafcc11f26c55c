//! Buffers and their views, and what a URI stands for. Each is read or decompressed when it is first used, and only
//! once. Nothing is ever fetched.

use super::container::Binary;
use super::json::{Flaw, Json};
use crate::level::FileSource;
use crate::level::limits::has_room;
use crate::level::paths::{Extension, Finder, folder_of};
use crate::level::text::{LFS_POINTER, excerpt, is_lfs_pointer};
use bytemuck::{cast_slice, cast_slice_mut};
use data_url::DataUrl;
use meshopt::ffi;
use percent_encoding::percent_decode_str;
use std::borrow::Cow;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(super) struct Buffers {
    files: Arc<dyn FileSource>,
    buffers: Vec<Result<BufferSource, Flaw>>,
    /// By buffer view.
    decompressed: Vec<OnceLock<Result<Decompressed, Flaw>>>,
}

enum BufferSource {
    Chunk(Binary),
    Embedded(Vec<u8>),
    File(PathBuf, OnceLock<Result<Vec<u8>, Flaw>>),
}

impl Buffers {
    pub fn new(root: Json, mut binary: Option<Binary>, resolver: &mut Resolver) -> Self {
        let locate = |buffer: Json| match buffer.get("uri")? {
            Some(uri) => Ok(match resolver.resolve(uri, Extension::AsNamed).map_err(|cause| buffer.flaw(cause))? {
                Resource::Embedded(bytes) => BufferSource::Embedded(bytes),
                Resource::File(path) => BufferSource::File(path, OnceLock::new()),
            }),
            None => (binary.take_if(|_| buffer.index() == 0).map(BufferSource::Chunk))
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
        let path =
            |buffer: &BufferSource| if let BufferSource::File(path, _) = buffer { Some(path.clone()) } else { None };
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
        let decode = || decode_meshopt(compression, self.slice(compression)?);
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
            BufferSource::Chunk(Binary { file, chunk }) => Ok(&file[chunk.clone()]),
            BufferSource::Embedded(bytes) => Ok(bytes),
            BufferSource::File(path, contents) => {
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
    if !has_room(length) {
        return Err(io::Error::other("there is not enough memory to read it"));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes)?;
    if is_lfs_pointer(&bytes) { Err(io::Error::other(LFS_POINTER)) } else { Ok(bytes) }
}

/// No stream is denser than this: a block of 256 equal words takes one byte.
const BEST_RATIO: usize = 1024;

struct Decompressed {
    /// Words, for the alignment that the decoders and the filters need.
    words: Vec<u32>,
    length: usize,
}

impl Decompressed {
    pub fn bytes(&self) -> &[u8] {
        &cast_slice(&self.words)[..self.length]
    }
}

/// A buffer view that is compressed by `EXT_meshopt_compression` or `KHR_meshopt_compression`.
fn decode_meshopt(compression: Json, encoded: &[u8]) -> Result<Decompressed, Flaw> {
    let (count, stride): (usize, usize) = (compression.need("count")?, compression.need("byteStride")?);
    // The crate's safe functions want the stride at compile time.
    let decoder = match (compression.need("mode")?, stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => ffi::meshopt_decodeVertexBuffer,
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => ffi::meshopt_decodeIndexBuffer,
        ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
        _ => return Err(compression.flaw("meshopt's 'mode', 'byteStride' and 'count' do not go together")),
    };
    let length = count.saturating_mul(stride);
    if length / BEST_RATIO > encoded.len() {
        return Err(compression.flaw(format_args!("{} bytes cannot hold {count} elements", encoded.len())));
    }
    if !has_room(length as u64) {
        return Err(compression.flaw("there is not enough memory"));
    }
    let mut words = vec![0_u32; length.div_ceil(4)];
    // SAFETY: `words` is aligned and holds `count` elements of `stride` bytes, and the match above checked all that
    // each decoder asserts of those two. The decoders check every read against the length of `encoded`.
    let status = unsafe { decoder(words.as_mut_ptr().cast(), count, stride, encoded.as_ptr(), encoded.len()) };
    if status != 0 {
        return Err(compression.flaw("the meshopt data is broken"));
    }
    match (compression.get_or("filter", "NONE")?, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(&mut words)),
        _ => return Err(compression.flaw("meshopt's 'filter' is unknown, or does not go with its 'byteStride'")),
    }
    Ok(Decompressed { words, length })
}

pub(super) enum Resource {
    Embedded(Vec<u8>),
    File(PathBuf),
}

pub(super) struct Resolver<'a> {
    pub finder: Finder,
    folder: &'a Path,
}

impl<'a> Resolver<'a> {
    pub fn new(source: Arc<dyn FileSource>, level: &'a Path) -> Self {
        Self { finder: Finder::new(source), folder: folder_of(level) }
    }

    /// Files are looked for as an MTL's are, which tries only the end of a network address, and here.
    pub fn resolve(&mut self, uri: &str, extension: Extension) -> Result<Resource, String> {
        if let Ok(data) = DataUrl::process(uri) {
            let decoded = data.decode_to_vec().map_err(|error| format!("its embedded data is broken: {error}"))?;
            return Ok(Resource::Embedded(decoded.0));
        }
        // Not every exporter escapes a name that has a % of its own.
        let spellings: [Cow<[u8]>; 2] = [percent_decode_str(uri).into(), uri.as_bytes().into()];
        let found = spellings.iter().find_map(|name| self.finder.find(name, &[self.folder], extension));
        found.map(Resource::File).ok_or_else(|| {
            let is_remote = uri.starts_with("//") || (uri.contains("://") && !uri.starts_with("file:///"));
            let cause = if is_remote { "is on a network, and is never fetched" } else { "was not found" };
            format!("'{}' {cause}", excerpt(&spellings[0]))
        })
    }
}

/// The file that a URI names, to show to people.
pub(super) fn uri_file_name(uri: &str) -> Option<String> {
    DataUrl::process(uri).is_err().then(|| percent_decode_str(uri).decode_utf8_lossy().into())
}
