//! Building trees, beside obvhs at its fastest. obvhs builds down to leaves of about one triangle,
//! for ray tracing, so it does more work; it stands here for the speed of a good parallel builder.

use crate::{Figure, Outcome, Subject, race};
use abtview::level::{LoadOptions, load_from};
use abtview::tree::{BuildParams, Forest, Mesh, TreeKind};
use obvhs::bvh2::builder::build_bvh2_from_tris;
use obvhs::{BvhBuildParams, triangle::Triangle};
use std::hint::black_box;
use std::time::Duration;

pub fn run(subject: &Subject) -> Outcome<Vec<Figure>> {
    let geometry = load_from(subject.source.clone(), &subject.path, &LoadOptions::default(), &|_, _| {})?.geometry;
    let mesh = Mesh::from(&geometry);
    let corners = mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.positions[index as usize].into()));
    let triangles: Vec<Triangle> = corners.map(|[v0, v1, v2]| Triangle { v0, v1, v2 }).collect();

    let params = BuildParams::default();
    let build = |kind| move || drop(black_box(Forest::build(kind, &mesh, &params)));
    let mut peer =
        || drop(black_box(build_bvh2_from_tris(&triangles, BvhBuildParams::fastest_build(), &mut Duration::default())));
    let [abt, octree, obvhs] = race([&mut build(TreeKind::Abt), &mut build(TreeKind::Octree), &mut peer]);
    println!(
        "build      ABT {abt:.1} ms and octree {octree:.1} ms to leaves of {}, obvhs {obvhs:.1} ms to much smaller ones: ABT / obvhs = {:.2}",
        params.leaf_size,
        abt / obvhs
    );
    Ok(vec![Figure { name: "build time", value: abt }])
}
