//! A Wavefront file's bytes to statements and words, whatever the encoding and the line ends.

use crate::level::text::{LFS_POINTER, is_lfs_pointer, shift_jis, utf16_order};
use crate::level::{LoadError, Stream, limits};
use encoding_rs_io::DecodeReaderBytesBuilder;
use infer::archive::{is_7z, is_bz2, is_gz, is_rar, is_xz, is_zip, is_zst};
use std::io::Read;
use std::path::Path;

const BLOCK_BYTES: u64 = 1 << 18;
/// The one comment that is a statement.
pub(super) const POLYPAINT: &[u8] = b"#MRGB";

/// A statement, with its continuations joined and its blanks trimmed.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Where it starts, from 1.
    pub number: u64,
    pub text: &'a [u8],
}

/// Calls `handle` with each statement that is not empty or a comment, and `advance` with about how many bytes
/// have been read.
pub(super) fn read_lines<E: From<LoadError>>(
    path: &Path,
    file: &mut dyn Stream,
    advance: &dyn Fn(u64),
    handle: impl FnMut(Line) -> Result<(), E>,
) -> Result<(), E> {
    let failed = |error: std::io::Error| LoadError::io(path, &error);
    let utf16 = utf16_order(file.fill_buf().map_err(failed)?);
    // Anything but UTF-16 passes through as bytes, since one file may mix encodings in its names.
    let mut decoder = DecodeReaderBytesBuilder::new();
    let mut reader = decoder.encoding(utf16).utf8_passthru(true).build(file);
    let mut joiner = Joiner { path, handle, number: 0, joined: Vec::new(), joined_from: 0 };
    let (mut text, mut read) = (Vec::new(), 0);
    loop {
        // Only a line's unfinished start is left from before, and perhaps its CR.
        let unsearched = text.len().saturating_sub(1);
        let count = (&mut reader).take(BLOCK_BYTES).read_to_end(&mut text).map_err(failed)? as u64;
        let (is_first, is_last) = (read == 0, count < BLOCK_BYTES);
        read += if utf16.is_some() { 2 * count } else { count };
        if is_first {
            check_is_text(&text).map_err(|cause| LoadError::new(path, None, cause))?;
        }
        if is_last {
            text.extend_from_slice(b"\n\n");
        }

        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', &text[unsearched..]).map(|offset| offset + unsearched) {
            let is_return = text[end] == b'\r';
            if end >= start && !(is_return && end + 1 == text.len()) {
                joiner.push(&text[start..end])?;
                start = end + 1 + usize::from(is_return && text[end + 1] == b'\n');
            }
        }
        text.drain(..start);
        joiner.check_length(text.len(), joiner.number + 1)?;
        advance(read);
        if is_last {
            return Ok(());
        }
    }
}

fn check_is_text(start: &[u8]) -> Result<(), &'static str> {
    let head = &start[..start.len().min(4096)];
    // A crash can leave zeros in a file that is otherwise good.
    let has_statement =
        || head.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"v ") || line.starts_with(b"newmtl "));
    if is_lfs_pointer(head) {
        Err(LFS_POINTER)
    } else if [is_gz, is_zip, is_xz, is_zst, is_bz2, is_7z, is_rar].iter().any(|is_packed| is_packed(head)) {
        Err("this is a compressed file or an archive; unpack it first")
    } else if head.contains(&0) && !has_statement() {
        Err("this is a binary file, neither Wavefront text nor GLB; export the level as OBJ or glTF")
    } else {
        Ok(())
    }
}

struct Joiner<'a, F> {
    path: &'a Path,
    handle: F,
    number: u64,
    joined: Vec<u8>,
    joined_from: u64,
}

impl<E: From<LoadError>, F: FnMut(Line) -> Result<(), E>> Joiner<'_, F> {
    #[inline]
    fn push(&mut self, line: &[u8]) -> Result<(), E> {
        self.number += 1;
        self.check_length(line.len(), self.number)?;
        // Files that were joined end to end have byte-order marks in the middle.
        let text = trim(line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line));
        let goes_on = text.ends_with(b"\\") && continues(text);
        if self.joined.is_empty() && !goes_on {
            return if text.first().is_none_or(|&first| first == b'#' && !text.starts_with(POLYPAINT)) {
                Ok(())
            } else {
                (self.handle)(Line { number: self.number, text })
            };
        }
        // If a new statement starts here, the backslash before it was the end of a name or a path.
        if matches!(split_word(text).0, b"v" | b"vt" | b"vn" | b"f" | b"usemtl" | b"newmtl") {
            self.flush()?;
        }
        if self.joined.is_empty() {
            self.joined_from = self.number;
        }
        self.joined.extend_from_slice(trim(&text[..text.len() - usize::from(goes_on)]));
        self.joined.push(b' ');
        if goes_on { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<(), E> {
        let joined = std::mem::take(&mut self.joined);
        match trim(&joined) {
            [] => Ok(()),
            text => (self.handle)(Line { number: self.joined_from, text }),
        }
    }

    #[inline]
    fn check_length(&self, length: usize, number: u64) -> Result<(), LoadError> {
        if self.joined.len() + length <= limits::LINE_BYTES {
            return Ok(());
        }
        Err(LoadError::new(
            self.path,
            Some(number),
            format!("the line is longer than the limit of {} MiB", limits::LINE_BYTES >> 20),
        ))
    }
}

/// Whether a line's final backslash continues it. It does not in a comment, or as the second byte of a Shift-JIS
/// character.
fn continues(line: &[u8]) -> bool {
    let has_comment = words(line).any(|word| word.starts_with(b"#"));
    let is_half = || std::str::from_utf8(line).is_err() && shift_jis(line).is_some_and(|text| !text.ends_with('\\'));
    !has_comment && !is_half()
}

#[inline]
pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0 | 0x0b | 0x0c | 0x1a)
}

#[inline]
pub(super) fn trim(mut text: &[u8]) -> &[u8] {
    while let [first, rest @ ..] = text
        && is_blank(*first)
    {
        text = rest;
    }
    while let [rest @ .., last] = text
        && is_blank(*last)
    {
        text = rest;
    }
    text
}

/// The first word of trimmed text, and the trimmed rest.
#[inline]
pub(super) fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(text.iter().position(|&byte| is_blank(byte)).unwrap_or(text.len()));
    (word, trim(rest))
}

#[inline]
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| is_blank(byte)).filter(|word| !word.is_empty())
}
