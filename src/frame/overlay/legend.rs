//! What colours mean: scales that are drawn into the picture, since `render` has no HUD, and the HUD's own keys.

use super::canvas::{Canvas, Color, PITCH, fate_color, opaque, write};
use super::trees::{AXIS_COLORS, CELL_COLOR, PLANES};
use crate::frame::input::{FrameInput, Swatch};
use crate::frame::settings::{Overlay, Settings, name_of, tree_name};
use crate::frame::style::Shading;
use crate::frame::triangle_size::SIZE_CLASSES;
use crate::level::printable;
use crate::tree::TreeKind;
use crate::visibility::Fate;
use crate::world::World;
use glam::Vec2;

/// The colours of the shadings that have a scale, such as from no light to 16 and then any more. Neighbours
/// differ in lightness as well as in hue.
#[rustfmt::skip]
pub const PALETTE: [[u8; 3]; 18] = [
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
        2.0 * MARGIN + PITCH * self.title.chars().count() as f32 + (PITCH * longest as f32 + LABEL_GAP) * index as f32
    }
}

/// With no colour map, and then by powers of two, as `texel_density` in debug.wgsl has them.
const TEXEL_DENSITIES: [&str; 18] =
    ["-", ".06", ".12", ".25", ".5", "1", "2", "4", "8", "16", "32", "64", "128", "256", "512", "1K", "2K", "4K"];

/// The scale of a shading that has one: at the bottom, in the middle of the first `width` pixels.
pub(super) fn shading_scale(canvas: &mut Canvas, input: &FrameInput, width: f32) {
    let light_budget = input.light_budget();
    let swatch = |color: usize, label: &str| Swatch { label: label.into(), color: PALETTE[color], is_over: false };
    let light_count = |count: usize| Swatch {
        is_over: light_budget.is_some_and(|budget| count > budget),
        ..swatch(count, &if count + 1 == PALETTE.len() { "+".into() } else { count.to_string() })
    };
    let (title, swatches): (&str, Vec<Swatch>) = match input.settings.shading {
        Shading::LightCount => ("LIGHTS", (0..PALETTE.len()).map(light_count).collect()),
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

/// The keys of the overlays, in the top left corner. The heat map has its own.
pub(super) fn overlay_keys(canvas: &mut Canvas, input: &FrameInput) {
    let dot = (canvas.size.y / 360.0).round().max(1.0);
    let overlays = input.settings.overlays.iter().filter(|&&overlay| overlay != Overlay::Budget);
    for (row, &overlay) in overlays.enumerate() {
        let ColorKey { title, entries, .. } = of_overlay(overlay, input.settings, input.world);
        let swatch = |ColorKeyEntry { color: [red, green, blue, _], label }| Swatch {
            label: String::from(label),
            color: [red, green, blue],
            is_over: false,
        };
        let legend = Legend { title: &title, swatches: &Vec::from_iter(entries.into_iter().map(swatch)) };
        legend.draw(canvas, Vec2::new(4.0, 4.0 + row as f32 * (HEIGHT + 1.0)) * dot, dot);
    }
}

pub struct ColorKey {
    pub title: String,
    pub meaning: &'static str,
    pub entries: Vec<ColorKeyEntry>,
}

pub struct ColorKeyEntry {
    pub color: Color,
    pub label: &'static str,
}

/// One for the shading, unless that is `lit`, and one for each overlay.
pub fn color_keys(settings: &Settings, world: &World) -> Vec<ColorKey> {
    let shading = Some(settings.shading).filter(|&shading| shading != Shading::Lit).map(of_shading);
    shading.into_iter().chain(settings.overlays.iter().map(|&overlay| of_overlay(overlay, settings, world))).collect()
}

fn entries<const N: usize>(colors: [Color; N], labels: [&'static str; N]) -> Vec<ColorKeyEntry> {
    colors.into_iter().zip(labels).map(|(color, label)| ColorKeyEntry { color, label }).collect()
}

fn of_shading(shading: Shading) -> ColorKey {
    let (meaning, entries) = match shading {
        Shading::Lit => ("the lights and the materials", Vec::new()),
        Shading::Unlit => ("the base colour alone", Vec::new()),
        Shading::Metallic => ("white is metal", Vec::new()),
        Shading::Roughness => ("black is a mirror, and white is rough", Vec::new()),
        Shading::Bounce => ("light from the sky and from other surfaces, on white", Vec::new()),
        Shading::Leaves => ("a colour for each leaf of the tree", Vec::new()),
        Shading::Materials => ("a colour for each material", Vec::new()),
        Shading::Wireframe => ("the edges of what is drawn", Vec::new()),
        Shading::LightCount => ("the lights that reach each point", Vec::new()),
        Shading::TexelDensity => ("the colour map's texels along one unit", Vec::new()),
        Shading::TriangleSize => ("the pixels that each triangle covers", Vec::new()),
        Shading::Normals => {
            let colors = [[255, 128, 128, 255], [128, 255, 128, 255], [128, 128, 255, 255]];
            ("which way surfaces face", entries(colors, ["+X", "up", "+Z"]))
        }
        Shading::Overdraw => {
            let colors = [[137, 71, 34, 255], [255, 137, 71, 255], [255, 255, 137, 255], [255; 4]];
            ("the layers on each pixel", entries(colors, ["1", "4", "16", "64"]))
        }
    };
    ColorKey { title: name_of(&shading), meaning, entries }
}

fn of_overlay(overlay: Overlay, settings: &Settings, world: &World) -> ColorKey {
    let Settings { tree, tree_depth, shown_tree, .. } = *settings;
    let fates = [Fate::Kept, Fate::Occluded, Fate::Outside].map(|fate| fate_color(fate, 255));
    let fates = || entries(fates, ["drawn", "occluded", "outside"]);
    let (meaning, entries) = match overlay {
        Overlay::Tree => ("[ and ] set the depth, Shift+T the material", fates()),
        Overlay::Map => ("the leaves from above", fates()),
        Overlay::Frustum => ("what the culling camera sees", entries([[255; 4]], ["its edges"])),
        Overlay::Lights => ("click a dot to see its range", Vec::new()),
        Overlay::Budget => ("each spot's most expensive view; click to go", Vec::new()),
        Overlay::Occluders => {
            let colors = [[220, 220, 220, 255], [60, 60, 60, 255], [150, 20, 40, 255]];
            ("the occlusion buffer", entries(colors, ["near", "far", "hides nothing"]))
        }
        Overlay::Splits if tree == TreeKind::Octree => ("cut at midpoints", entries([CELL_COLOR], ["cells"])),
        Overlay::Splits => ("the ABT's planes, by the axis that each cuts", entries(AXIS_COLORS, ["X", "up", "Z"])),
        Overlay::Corners => (
            "a dot where each plane tests a box, which takes the colour of the plane that rejects it; best seen frozen",
            entries(PLANES.map(|plane| plane.color), PLANES.map(|plane| plane.name)),
        ),
    };
    let depth = tree_depth.map_or("leaves".into(), |depth| format!("depth {depth}"));
    let title = match overlay {
        Overlay::Tree => format!("{} of {}, {depth}", tree_name(tree), printable(&shown_tree.name(world))),
        _ => name_of(&overlay),
    };
    ColorKey { title, meaning, entries }
}
