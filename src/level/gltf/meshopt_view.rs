//! Buffer views compressed by `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use super::json::{Flaw, Json};
use bytemuck::{cast_slice, cast_slice_mut};
use meshopt::ffi;

/// No stream is denser than this: a block of 256 equal words takes one byte.
const BEST_RATIO: usize = 1024;

pub(super) struct Decoded {
    /// Words, for the alignment that the decoders and the filters need.
    words: Vec<u32>,
    length: usize,
}

impl Decoded {
    pub fn bytes(&self) -> &[u8] {
        &cast_slice(&self.words)[..self.length]
    }
}

pub(super) fn decode(compression: Json, encoded: &[u8]) -> Result<Decoded, Flaw> {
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
    let mut words = Vec::new();
    words.try_reserve_exact(length.div_ceil(4)).map_err(|_| compression.flaw("there is not enough memory"))?;
    words.resize(length.div_ceil(4), 0_u32);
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
    Ok(Decoded { words, length })
}
