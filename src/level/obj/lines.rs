//! A Wavefront file's bytes to statements, words and numbers, whatever the encoding, the line ends and the locale.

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
pub(super) struct Statement<'a> {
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
    handle: impl FnMut(Statement) -> Result<(), E>,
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

impl<E: From<LoadError>, F: FnMut(Statement) -> Result<(), E>> Joiner<'_, F> {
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
                (self.handle)(Statement { number: self.number, text })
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
            text => (self.handle)(Statement { number: self.joined_from, text }),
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

/// Reads a number in any locale's or C library's spelling. Whatever is not finite comes back as NaN or infinity.
pub(super) fn parse_number(word: &[u8]) -> Option<f64> {
    let word = std::str::from_utf8(word).ok()?.trim_end_matches([',', ';']);
    if let Ok(value) = word.parse() {
        return Some(value);
    }
    let word = word.to_ascii_lowercase().replace(',', ".").replace('\u{2212}', "-");
    let unsigned = word.trim_start_matches(['-', '+']);
    if unsigned.starts_with("1.#") || unsigned.starts_with("nan") || matches!(unsigned, "qnan" | "snan" | "ind" | "∞")
    {
        return Some(f64::NAN);
    }
    // Fortran writes its exponents with a D.
    word.replace('d', "e").parse().ok()
}

/// The text before a comment. Microsoft's `1.#INF` and `1.#QNAN` start none.
pub(super) fn without_comment(text: &[u8]) -> &[u8] {
    let is_in_number = |at: usize| {
        matches!(text[..at], [.., b'1', b'.' | b',']) && text.get(at + 1).is_some_and(|next| b"IQSJRiqs".contains(next))
    };
    &text[..memchr::memchr_iter(b'#', text).find(|&at| !is_in_number(at)).unwrap_or(text.len())]
}

/// The numbers of a statement, each `None` if it is not one.
pub(super) fn numbers_in(text: &[u8]) -> impl Iterator<Item = Option<f64>> {
    words(without_comment(text)).map(parse_number)
}

/// How many numbers there are, if each is a plain decimal that any parser reads as a finite `f32`.
#[inline]
pub(super) fn count_plain_numbers(text: &[u8]) -> Option<usize> {
    const MAX_DIGITS: usize = 30;
    let digits_from = |at: usize| text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (mut at, mut count) = (0, 0);
    while at < text.len() {
        at += usize::from(text[at] == b'-');
        let whole = digits_from(at);
        if whole == 0 || whole > MAX_DIGITS {
            return None;
        }
        at += whole;
        if text.get(at) == Some(&b'.') {
            at += 1 + digits_from(at + 1);
        }
        let end = at;
        while matches!(text.get(at), Some(b' ' | b'\t')) {
            at += 1;
        }
        if at == end && at < text.len() {
            return None;
        }
        count += 1;
    }
    Some(count)
}

/// Whether the text starts as an index does, which tells `l 1 2` from a line of prose.
pub(super) fn starts_with_index(text: &[u8]) -> bool {
    text.iter().find(|&&byte| !is_blank(byte) && byte != b'-').is_some_and(u8::is_ascii_digit)
}
