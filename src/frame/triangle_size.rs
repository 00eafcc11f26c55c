//! `--shading triangle-size`: each triangle in the colour of its area on the screen.

use super::culling::Layer;
use super::{Listed, Source, TriangleRun, draws};
use crate::camera::View;
use crate::geometry::Triangle;
use glam::{Vec3, Vec3Swizzles};
use std::collections::BTreeMap;

/// Triangles of fewer pixels than this, and their colour's place in the palette.
pub(super) struct SizeClass {
    pub label: &'static str,
    pub color: u32,
    pixels: f32,
}

pub(super) const SIZE_CLASSES: [SizeClass; 7] = [
    SizeClass { label: "<1", color: 12, pixels: 1.0 },
    SizeClass { label: "<4", color: 10, pixels: 4.0 },
    SizeClass { label: "<16", color: 8, pixels: 16.0 },
    SizeClass { label: "<64", color: 6, pixels: 64.0 },
    SizeClass { label: "<256", color: 4, pixels: 256.0 },
    SizeClass { label: "<1K", color: 2, pixels: 1024.0 },
    SizeClass { label: "+", color: 1, pixels: f32::INFINITY },
];

/// A leaf of one colour is drawn whole, and the triangles of any other are listed by colour. `scale` is the draft's.
pub(super) fn runs(layers: &[Layer], view: &View, scale: f32, listed: &mut Listed) -> Vec<TriangleRun> {
    let mut runs: Vec<TriangleRun> = Vec::new();
    let lists = [(Source::ListedExact, &mut listed.exact), (Source::ListedSimplified, &mut listed.simplified)];
    for (layer, (source, list)) in layers.iter().zip(lists) {
        let color_of = |&indices: &[u32; 3]| {
            let pixels = pixels(Triangle::indexed(layer.scene.positions, indices), view) / (scale * scale);
            SIZE_CLASSES[SIZE_CLASSES.partition_point(|class| class.pixels <= pixels).min(SIZE_CLASSES.len() - 1)].color
        };
        let mut mixed: BTreeMap<[u32; 2], Vec<u32>> = BTreeMap::new();
        for leaf in draws::leaves(layer) {
            let colors: Vec<u32> = layer.scene.forest.triangles_in(&leaf.triangles).iter().map(color_of).collect();
            let (tag, start) = (colors[0], leaf.triangles.start);
            match runs.last_mut() {
                _ if colors.iter().any(|&color| color != tag) => {
                    for (triangle, color) in leaf.triangles.zip(colors) {
                        mixed.entry([leaf.group, color]).or_default().push(triangle);
                    }
                }
                Some(last)
                    if (last.group, last.source, last.tag, last.triangles.end)
                        == (leaf.group, leaf.source, tag, start) =>
                {
                    last.triangles.end = leaf.triangles.end;
                }
                _ => runs.push(TriangleRun { tag, ..leaf }),
            }
        }
        for ([group, tag], triangles) in mixed {
            let start = list.len() as u32;
            list.extend(triangles);
            runs.push(TriangleRun { group, source, triangles: start..list.len() as u32, tag });
        }
    }
    runs
}

/// One that reaches behind the camera has no end.
fn pixels(Triangle(corners): Triangle, view: &View) -> f32 {
    let relative = corners.map(|corner| corner - view.eye());
    if relative.iter().any(|corner| corner.dot(view.forward()) <= 0.0) {
        return f32::INFINITY;
    }
    let [a, b, c] = relative.map(|corner: Vec3| view.clip_from_relative().project_point3(corner).xy());
    (b - a).perp_dot(c - a).abs() * view.size().as_vec2().element_product() / 8.0
}
