//! Text in a picture that has no HUD: capitals and digits of 3 × 5 dots.

use super::canvas::{Canvas, Color};
use glam::{UVec2, Vec2};

/// The dots from one letter to the next.
pub(super) const PITCH: f32 = 4.0;
/// An octal digit to a row.
pub const DIGIT_GLYPHS: [u32; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];

/// Only the letters that the legends use.
fn glyph(letter: char) -> u32 {
    match letter {
        '0'..='9' => DIGIT_GLYPHS[letter as usize - '0' as usize],
        '+' => 0o02720,
        '.' => 0o00002,
        '%' => 0o51245,
        '-' => 0o00700,
        '<' => 0o12421,
        'A' => 0o25755,
        'B' => 0o65656,
        'D' => 0o65556,
        'E' => 0o74647,
        'G' => 0o74557,
        'H' => 0o55755,
        'I' => 0o72227,
        'K' => 0o55655,
        'L' => 0o44447,
        'M' => 0o57755,
        'N' => 0o75555,
        'P' => 0o65644,
        'R' => 0o65655,
        'S' => 0o34216,
        'T' => 0o72222,
        'U' => 0o55557,
        'X' => 0o55255,
        _ => 0,
    }
}

/// `dot` is the side of a dot, in pixels.
pub(super) fn write(canvas: &mut Canvas, origin: Vec2, dot: f32, text: &str, color: Color) {
    for (index, letter) in text.chars().enumerate() {
        let is_set = |place: UVec2| glyph(letter) >> (14 - 3 * place.y - place.x) & 1 != 0;
        let origin = origin + Vec2::X * PITCH * dot * index as f32;
        canvas.grid(origin, Vec2::splat(dot), UVec2::new(3, 5), |place| if is_set(place) { color } else { [0; 4] });
    }
}
