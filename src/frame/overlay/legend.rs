//! The legends of the heat map and of the shadings that have a scale.
//! They are part of the picture, since `render` has no HUD.

use super::canvas::{Canvas, opaque};
use super::lettering::{PITCH, write};
use super::map_layout::MapLayout;
use crate::frame::triangle_size::SIZE_CLASSES;
use crate::frame::{FrameInput, Shading, Swatch};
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
const LABEL_GAP: f32 = 3.0;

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
        2.0 * MARGIN + PITCH * self.title.len() as f32 + (PITCH * longest as f32 + LABEL_GAP) * index as f32
    }
}

/// With no colour map, and then by powers of two, as `texel_density` in surface.wgsl has them.
const TEXEL_DENSITIES: [&str; 18] =
    ["-", ".06", ".12", ".25", ".5", "1", "2", "4", "8", "16", "32", "64", "128", "256", "512", "1K", "2K", "4K"];

/// At the bottom, in the middle of what a panel and the map leave.
pub(super) fn of_shading(canvas: &mut Canvas, input: &FrameInput) {
    let width = if input.has_map() { MapLayout::new(input).min.x } else { canvas.size.x - input.covered_width };
    let light_budget = input.light_budget();
    let swatch =
        |color: usize, label: &str| Swatch { label: label.into(), color: LIGHT_COUNT_COLORS[color], is_over: false };
    let light_count = |count: usize| Swatch {
        is_over: light_budget.is_some_and(|budget| count > budget),
        ..swatch(count, &if count + 1 == LIGHT_COUNT_COLORS.len() { "+".into() } else { count.to_string() })
    };
    let (title, swatches): (&str, Vec<Swatch>) = match input.settings.shading {
        Shading::LightCount => ("LIGHTS", (0..LIGHT_COUNT_COLORS.len()).map(light_count).collect()),
        Shading::TexelDensity => {
            ("TEXELS", (0..).zip(TEXEL_DENSITIES).map(|(color, label)| swatch(color, label)).collect())
        }
        Shading::TriangleSize => ("PIXELS", SIZE_CLASSES.map(|class| swatch(class.color as usize, class.label)).into()),
        _ => return,
    };
    let legend = Legend { title, swatches: &swatches };
    let dot = (canvas.size.y / 240.0).round().min((width / legend.size().x).floor()).max(1.0);
    let size = legend.size() * dot;
    legend.draw(canvas, Vec2::new(((width - size.x) / 2.0).round(), canvas.size.y - size.y - 4.0 * dot), dot);
}
