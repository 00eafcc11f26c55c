//! A scene file's bytes to text and back, in the encoding and with the line ends that it came with.

use crate::level::text::utf16_order;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How a file spells its text.
#[derive(Clone, Copy)]
pub(crate) struct TextFormat {
    encoding: &'static Encoding,
    has_mark: bool,
    line_end: &'static str,
    /// Whether some bytes were no character, and were replaced in the text.
    is_lossy: bool,
}

/// The text with `\n` for line ends, from UTF-8, UTF-16 or else CP1252, in which any byte is a character.
pub(crate) fn decode(bytes: &[u8]) -> (String, TextFormat) {
    let is_utf8 = std::str::from_utf8(bytes).is_ok();
    let (text, encoding, is_lossy) =
        utf16_order(bytes).unwrap_or(if is_utf8 { UTF_8 } else { WINDOWS_1252 }).decode(bytes);
    let line_end = ["\r\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n");
    let format = TextFormat { encoding, has_mark: Encoding::for_bom(bytes).is_some(), line_end, is_lossy };
    (text.trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n"), format)
}

impl TextFormat {
    /// The bytes of `text`, or why some of the user's would be lost.
    pub fn encode(&self, text: &str) -> Result<Vec<u8>, String> {
        let name = self.encoding.name();
        if self.is_lossy {
            return Err(format!("the file has bytes that are not {name}, which saving would lose; save it as UTF-8"));
        }
        let text = format!("{}{}", if self.has_mark { "\u{feff}" } else { "" }, text.replace('\n', self.line_end));
        // encoding_rs does not write UTF-16.
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let to_bytes = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Ok(text.encode_utf16().flat_map(to_bytes).collect());
        }
        match self.encoding.encode(&text) {
            (bytes, _, false) => Ok(bytes.into_owned()),
            _ => Err(format!("the file is in {name}, which cannot spell a new name; save it as UTF-8")),
        }
    }
}
