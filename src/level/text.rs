//! Bytes to text and names, whatever the encoding, and such text made safe to show.

use encoding_rs::{Encoding, SHIFT_JIS, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::borrow::Cow;

/// UTF-16 is told by its mark, or without one by the zero bytes of ASCII letters.
pub(super) fn utf16_order(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [0xff, 0xfe, ..] | [1..0x80, 0, 1..0x80, 0, 1..0x80, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..0x80, 0, 1..0x80, 0, 1..0x80, ..] => Some(UTF_16BE),
        _ => None,
    }
}

pub(super) const LFS_POINTER: &str = "this is a Git LFS pointer, not the file itself; run `git lfs pull`";

pub(super) fn is_lfs_pointer(start: &[u8]) -> bool {
    start.starts_with(b"version https://git-lfs")
}

pub(super) fn shift_jis(bytes: &[u8]) -> Option<Cow<'_, str>> {
    SHIFT_JIS.decode_without_bom_handling_and_without_replacement(bytes)
}

/// What a name may say, likeliest first: UTF-8, or else Shift-JIS and CP1252.
pub(super) fn readings(bytes: &[u8]) -> Vec<String> {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return vec![text.into()];
    }
    let mut readings = vec![WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned()];
    if let Some(japanese) = shift_jis(bytes) {
        // Western accents are 0xC0 and up; nearly all Japanese has a byte between that and ASCII.
        let is_likely = bytes.iter().any(|byte| (0x81..0xc0).contains(byte));
        readings.insert(usize::from(!is_likely), japanese.into_owned());
    }
    readings
}

/// The likeliest reading of a name, without its quotes.
pub(super) fn decode_name(bytes: &[u8]) -> String {
    unquote(&readings(bytes)[0]).into()
}

pub(super) fn unquote(name: &str) -> &str {
    ['"', '\''].iter().find_map(|&quote| name.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(name)
}

/// What is before a `#` that starts a word, if there is one. Only a look-up can tell a comment from a name.
pub(super) fn before_comment(name: &str) -> Option<&str> {
    let at = name.find(" #").into_iter().chain(name.find("\t#")).min()?;
    Some(unquote(name[..at].trim_end()))
}

/// The start of some bytes, to quote in a message.
pub(super) fn excerpt(bytes: &[u8]) -> String {
    const MAX_BYTES: usize = 160;
    let dots = if bytes.len() > MAX_BYTES { "…" } else { "" };
    format!("{}{dots}", readings(&bytes[..bytes.len().min(MAX_BYTES)])[0])
}

/// Escapes the characters that could drive a terminal or reorder its text.
pub fn printable(text: &str) -> String {
    escaped(text, |letter| letter.escape_default().to_string())
}

/// The same for one line of JSON, whose writers escape only what the format demands. Its values stay the same.
#[cfg(feature = "viewer")]
pub(crate) fn printable_json(json: &str) -> String {
    escaped(json, |letter| format!("\\u{:04x}", u32::from(letter)))
}

fn escaped(text: &str, escape: fn(char) -> String) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        let sets_direction =
            matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if letter.is_control() || sets_direction || matches!(letter, '\u{2028}' | '\u{2029}') {
            shown += &escape(letter);
        } else {
            shown.push(letter);
        }
    }
    shown
}
