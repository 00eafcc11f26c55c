//! The legend of `--shading light-count`. It is part of the picture, since `render` has no HUD.

use super::canvas::{Canvas, Color};
use glam::{UVec2, Vec2, Vec3};

/// Glyphs of 3 × 5 dots, an octal digit to a row.
fn glyph(letter: char) -> u32 {
    match letter {
        '0' => 0o75557,
        '1' => 0o26227,
        '2' => 0o71747,
        '3' => 0o71717,
        '4' => 0o55711,
        '6' => 0o74757,
        '8' => 0o75757,
        '+' => 0o02720,
        'L' => 0o44447,
        'I' => 0o72227,
        'G' => 0o74557,
        'H' => 0o55755,
        'T' => 0o72222,
        'S' => 0o74717,
        _ => 0,
    }
}

/// `heat` in surface.wgsl.
fn heat(count: u32) -> Color {
    let along = (count.max(1) as f32).log2() / 6.0;
    let ramp = (1.5 - (4.0 * (0.1 + 0.85 * along) - Vec3::new(3.0, 2.0, 1.0)).abs()).saturate() * count.min(1) as f32;
    (ramp.extend(1.0) * 255.0).to_array().map(|channel| channel as u8)
}

pub(super) fn draw(canvas: &mut Canvas) {
    const COUNTS: [u32; 8] = [0, 1, 2, 4, 8, 16, 32, 64];
    /// The legend's measures, in dots.
    const TITLE: f32 = 28.0;
    const SWATCH: f32 = 14.0;
    let dot = (canvas.size.y / 240.0).round().max(1.0);
    let size = Vec2::new(TITLE + SWATCH * COUNTS.len() as f32 + 2.0, 16.0) * dot;
    let origin = Vec2::new(((canvas.size.x - size.x) / 2.0).round(), canvas.size.y - size.y - 4.0 * dot);
    let at = |x: f32, y: f32| origin + Vec2::new(x, y) * dot;
    let write = |canvas: &mut Canvas, x: f32, y: f32, text: &str| {
        for (index, letter) in text.chars().enumerate() {
            let is_set = |place: UVec2| glyph(letter) >> (14 - 3 * place.y - place.x) & 1 != 0;
            canvas.grid(at(x + 4.0 * index as f32, y), Vec2::splat(dot), UVec2::new(3, 5), |place| {
                [if is_set(place) { 255 } else { 0 }; 4]
            });
        }
    };

    canvas.rectangle(origin, origin + size, [45, 45, 52, 255]);
    write(canvas, 2.0, 9.0, "LIGHTS");
    for (index, count) in COUNTS.into_iter().enumerate() {
        let x = TITLE + SWATCH * index as f32;
        canvas.rectangle(at(x, 2.0), at(x + SWATCH, 7.0), heat(count));
        let label = if index + 1 == COUNTS.len() { format!("{count}+") } else { count.to_string() };
        write(canvas, x + SWATCH / 2.0 - 2.0 * label.len() as f32, 9.0, &label);
    }
}
