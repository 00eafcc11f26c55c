//! Showing text that came from a file.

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
