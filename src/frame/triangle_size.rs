//! `--shading triangle-size`: each triangle in the colour of its area on the screen.

use super::culling::Culled;
use super::input::FrameInput;
use super::plan::{FrameIndices, Instance, Meshes, TriangleRun, merge_neighbours};
use crate::camera::View;
use crate::geometry::Triangle;
use crate::slim::SlimSort;
use glam::{Vec3, Vec3Swizzles};
use std::collections::BTreeMap;

/// About the most triangles of placements that are listed one by one.
const MAX_LISTED: usize = 4_000_000;

type ByGroupAndColor = BTreeMap<[u32; 2], Vec<u32>>;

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

/// A leaf of one colour is drawn whole, and the triangles of any other are listed by colour.
pub(super) fn runs(input: &FrameInput, culled: &Culled, view: &View, indices: &mut FrameIndices) -> Vec<TriangleRun> {
    let (meshes, mut runs) = (Meshes::of(input), Vec::new());
    let color_for = |pixels: f32| {
        let class = SIZE_CLASSES.partition_point(|class| class.pixels <= pixels / input.detail.scale.powi(2));
        SIZE_CLASSES[class.min(SIZE_CLASSES.len() - 1)].color
    };
    let triangles_of = |run: &TriangleRun| {
        let mesh = meshes.get(run.mesh);
        mesh.forest.triangles_in(&run.triangles).iter().map(|&indices| Triangle::indexed(&mesh.positions, indices))
    };
    for mesh in culled.meshes() {
        let mut mixed = ByGroupAndColor::new();
        for leaf in mesh.leaf_runs() {
            let colors: Vec<u32> = triangles_of(&leaf).map(|triangle| color_for(pixels(triangle, view))).collect();
            if colors.iter().all(|&color| color == colors[0]) {
                runs.push(TriangleRun { tag: colors[0], ..leaf });
                continue;
            }
            for (triangle, color) in leaf.triangles.zip(colors) {
                mixed.entry([leaf.group, color]).or_default().push(triangle);
            }
        }
        for ([group, tag], triangles) in mixed {
            runs.push(TriangleRun {
                tag,
                ..indices.add_triangles(&TriangleRun::merged(group, mesh.kind, 0..0), triangles)
            });
        }
    }
    merge_neighbours(&mut runs);

    // The nearest placements are coloured triangle by triangle, and each of the rest by its mean triangle.
    let distance = |instance: &Instance| culled.trees.bounds(instance.placement).distance_squared(view.eye());
    let all = culled.placed.runs.iter().flat_map(|run| {
        culled.placed.instances_of(run).iter().map(move |instance| (distance(instance), run.triangles.len()))
    });
    let (mut all, mut listed) = (Vec::from_iter(all), 0);
    all.slim_sort_by(|a, b| a.0.total_cmp(&b.0));
    let first_whole = all.iter().find(|(_, triangles)| {
        listed += triangles;
        listed > MAX_LISTED
    });
    let whole_from = first_whole.map_or(f32::INFINITY, |&(distance, _)| distance);
    for run in &culled.placed.runs {
        let mean_area =
            triangles_of(run).map(|triangle| triangle.area()).sum::<f64>() as f32 / run.triangles.len() as f32;
        let mut whole = Vec::new();
        for &instance in culled.placed.instances_of(run) {
            let placement = &culled.trees.placements()[instance.placement as usize];
            if distance(&instance) >= whole_from {
                // Over all the ways that it may be turned, a triangle shows half of its area.
                let pixels =
                    mean_area / 2.0 * (placement.largest_scale() * view.focal_length()).powi(2) / distance(&instance);
                whole.push(Instance { tag: color_for(pixels), ..instance });
                continue;
            }
            let mut by_color = ByGroupAndColor::new();
            for (index, triangle) in run.triangles.clone().zip(triangles_of(run)) {
                by_color
                    .entry([run.group, color_for(pixels(placement.place(triangle), view))])
                    .or_default()
                    .push(index);
            }
            for ([_, tag], triangles) in by_color {
                let listed = indices.add_triangles(run, triangles);
                runs.extend(indices.add_instances(&listed, [Instance { tag, ..instance }]));
            }
        }
        runs.extend(indices.add_instances(run, whole));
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
