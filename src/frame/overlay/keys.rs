//! What the colours of each debug shading and overlay mean, for the HUD.

use super::canvas::{Color, fate_color};
use super::corners::PLANES;
use super::splits::{AXIS_COLORS, CELL_COLOR};
use crate::frame::{Overlay, Settings, Shading, name_of};
use crate::tree::TreeKind;
use crate::visibility::Fate;

pub struct Key {
    pub title: String,
    pub meaning: &'static str,
    pub entries: Vec<KeyEntry>,
}

pub struct KeyEntry {
    pub color: Color,
    pub label: &'static str,
}

/// One for the shading, unless that is `lit`, and one for each overlay.
pub fn keys(settings: &Settings) -> Vec<Key> {
    let shading = Some(settings.shading).filter(|&shading| shading != Shading::Lit).map(of_shading);
    shading.into_iter().chain(settings.overlays.iter().map(|&overlay| of_overlay(overlay, settings.tree))).collect()
}

fn entries<const N: usize>(colors: [Color; N], labels: [&'static str; N]) -> Vec<KeyEntry> {
    colors.into_iter().zip(labels).map(|(color, label)| KeyEntry { color, label }).collect()
}

fn of_shading(shading: Shading) -> Key {
    let (meaning, entries) = match shading {
        Shading::Lit => ("the lights and the materials", Vec::new()),
        Shading::Unlit => ("the base colour alone", Vec::new()),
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
    Key { title: name_of(&shading), meaning, entries }
}

fn of_overlay(overlay: Overlay, tree: TreeKind) -> Key {
    let fates = [Fate::Kept, Fate::Occluded, Fate::Outside].map(|fate| fate_color(fate, 255));
    let fates = || entries(fates, ["drawn", "occluded", "outside"]);
    let (meaning, entries) = match overlay {
        Overlay::Tree => ("its boxes; [ and ] set the depth", fates()),
        Overlay::Map => ("the leaves from above", fates()),
        Overlay::Frustum => ("what the culling camera sees", Vec::new()),
        Overlay::Lights => ("click a dot to see its range", Vec::new()),
        Overlay::Budget => ("each spot's dearest view; click to go", Vec::new()),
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
    Key { title: name_of(&overlay), meaning, entries }
}
