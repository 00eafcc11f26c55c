//! `--shading triangle-size`: each triangle in the colour of its area on the screen.

use super::culling::Culled;
use super::plan::{FrameIndices, IndexSource, TriangleRun};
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
pub(super) fn runs(culled: &Culled, view: &View, scale: f32, indices: &mut FrameIndices) -> Vec<TriangleRun> {
    let mut runs: Vec<TriangleRun> = Vec::new();
    for mesh in &culled.meshes {
        let list = indices.of_mut(mesh.kind);
        let color_of = |&indices: &[u32; 3]| {
            let pixels = pixels(Triangle::indexed(mesh.scene.positions, indices), view) / (scale * scale);
            SIZE_CLASSES[SIZE_CLASSES.partition_point(|class| class.pixels <= pixels).min(SIZE_CLASSES.len() - 1)].color
        };
        let mut mixed: BTreeMap<[u32; 2], Vec<u32>> = BTreeMap::new();
        for leaf in mesh.leaf_runs() {
            let colors: Vec<u32> = mesh.scene.forest.triangles_in(&leaf.triangles).iter().map(color_of).collect();
            if colors.iter().all(|&color| color == colors[0]) {
                TriangleRun { tag: colors[0], ..leaf }.append_to(&mut runs);
                continue;
            }
            for (triangle, color) in leaf.triangles.zip(colors) {
                mixed.entry([leaf.group, color]).or_default().push(triangle);
            }
        }
        for ([group, tag], triangles) in mixed {
            let start = list.len() as u32;
            list.extend(triangles);
            let triangles = start..list.len() as u32;
            runs.push(TriangleRun { group, mesh: mesh.kind, indices: IndexSource::PerFrame, triangles, tag });
        }
    }
    runs
}

/// A triangle's area on the screen. It is infinite for one that reaches behind the camera.
fn pixels(Triangle(corners): Triangle, view: &View) -> f32 {
    let relative = corners.map(|corner| corner - view.eye());
    if relative.iter().any(|corner| corner.dot(view.forward()) <= 0.0) {
        return f32::INFINITY;
    }
    let [a, b, c] = relative.map(|corner: Vec3| view.clip_from_relative().project_point3(corner).xy());
    (b - a).perp_dot(c - a).abs() * view.size().as_vec2().element_product() / 8.0
}
