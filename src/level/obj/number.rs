//! Numbers as exporters write them.

use super::lines::{is_blank, words};

/// Reads a number in any locale's or C library's spelling. Whatever is not finite comes back as NaN or infinity.
pub(super) fn parse(word: &[u8]) -> Option<f64> {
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
pub(super) fn list(text: &[u8]) -> impl Iterator<Item = Option<f64>> {
    words(without_comment(text)).map(parse)
}

/// How many numbers there are, if each is a plain decimal that any parser reads as a finite `f32`.
#[inline]
pub(super) fn count_plain(text: &[u8]) -> Option<usize> {
    const MOST_DIGITS: usize = 30;
    let digits_from = |at: usize| text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (mut at, mut count) = (0, 0);
    while at < text.len() {
        at += usize::from(text[at] == b'-');
        let whole = digits_from(at);
        if whole == 0 || whole > MOST_DIGITS {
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
