//! The legends of `--shading light-count` and of the heat map. They are part of the picture, since `render` has no HUD.

use super::canvas::{Canvas, opaque};
use super::lettering::{PITCH, write};
use crate::frame::Swatch;
use glam::Vec2;

/// From no light to 16, and then for any more. Neighbours differ in lightness as well as in hue.
#[rustfmt::skip]
pub const LIGHT_COUNT_COLORS: [[u8; 3]; 18] = [
    [34, 34, 42], [52, 62, 176], [56, 126, 244], [96, 200, 255], [20, 146, 138], [56, 222, 156], [44, 148, 40],
    [160, 228, 56], [250, 242, 84], [196, 160, 24], [255, 156, 52], [196, 88, 18], [252, 70, 60], [156, 22, 44],
    [244, 84, 178], [146, 52, 200], [214, 168, 255], [255, 255, 255],
];

/// In dots.
const HEIGHT: f32 = 16.0;
const MARGIN: f32 = 2.0;

pub(super) struct Legend<'a> {
    pub title: &'a str,
    pub swatches: &'a [Swatch],
}

impl Legend<'_> {
    /// In dots.
    pub fn size(&self) -> Vec2 {
        Vec2::new(self.swatch_start(self.swatches.len()) + MARGIN, HEIGHT)
    }

    pub fn draw(&self, canvas: &mut Canvas, origin: Vec2, dot: f32) {
        let at = |x: f32, y: f32| origin + Vec2::new(x, y) * dot;
        canvas.rectangle(origin, origin + self.size() * dot, [45, 45, 52, 255]);
        write(canvas, at(MARGIN, 9.0), dot, self.title, [255; 4]);
        for (index, Swatch { label, color, is_over }) in self.swatches.iter().enumerate() {
            let [left, right] = [index, index + 1].map(|index| self.swatch_start(index));
            canvas.rectangle(at(left, MARGIN), at(right, 7.0), opaque(*color));
            let start = ((left + right - PITCH * label.len() as f32) / 2.0).ceil();
            write(canvas, at(start, 9.0), dot, label, if *is_over { [255, 110, 110, 255] } else { [255; 4] });
        }
    }

    fn swatch_start(&self, index: usize) -> f32 {
        let longest = self.swatches.iter().map(|swatch| swatch.label.len()).max().unwrap_or(0);
        2.0 * MARGIN + PITCH * self.title.len() as f32 + (PITCH * longest as f32 + MARGIN) * index as f32
    }
}

/// At the bottom, in the middle.
pub(super) fn light_count(canvas: &mut Canvas, budget: Option<usize>) {
    let swatch = |(count, color): (usize, [u8; 3])| Swatch {
        label: if count + 1 == LIGHT_COUNT_COLORS.len() { "+".into() } else { count.to_string() },
        color,
        is_over: budget.is_some_and(|budget| count > budget),
    };
    let swatches: Vec<Swatch> = LIGHT_COUNT_COLORS.into_iter().enumerate().map(swatch).collect();
    let legend = Legend { title: "LIGHTS", swatches: &swatches };
    let dot = (canvas.size.y / 240.0).round().min((canvas.size.x / legend.size().x).floor()).max(1.0);
    let size = legend.size() * dot;
    legend.draw(canvas, Vec2::new(((canvas.size.x - size.x) / 2.0).round(), canvas.size.y - size.y - 4.0 * dot), dot);
}
