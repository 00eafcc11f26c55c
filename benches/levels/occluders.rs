//! Drawing occluders with and without vector instructions: the solid leaves that each view keeps, nearest first.

use crate::{Figure, Outcome, Subject, race};
use abtview::internals::OcclusionBuffer;
use abtview::tree::TreeKind;
use abtview::visibility::{CullMode, CullOptions, Culler, Simd, Surface};
use std::hint::black_box;

pub fn run(subject: &Subject) -> Outcome<Vec<Figure>> {
    let scene = subject.world.scene(TreeKind::Abt);
    let (forest, options) = (scene.forest, CullOptions::new(CullMode::Occlusion));
    let mut culler = Culler::default();
    let occluders = subject.views.iter().map(|view| {
        culler.cull(&scene, view, &options);
        let mut leaves: Vec<u32> = culler.kept_leaves().collect();
        leaves.sort_by_key(|&leaf| forest.leaf_bounds(leaf).distance_squared(view.eye()).to_bits());
        let solid = leaves
            .into_iter()
            .flat_map(|leaf| forest.leaf_batches(leaf))
            .filter(|batch| scene.surface(batch.material) == Surface::Solid);
        solid.map(|batch| forest.triangles_in(&batch.triangles)).collect::<Vec<_>>()
    });
    let occluders: Vec<_> = occluders.collect();

    let draw = |simd| {
        let (mut buffer, mut options, occluders) = (OcclusionBuffer::default(), options, &occluders);
        options.simd = simd;
        move || {
            for (view, batches) in subject.views.iter().zip(occluders) {
                buffer.clear(view, &options);
                black_box(batches.iter().map(|triangles| buffer.draw(scene.positions, triangles)).sum::<usize>());
            }
        }
    };
    let [native, portable, scalar] = race([&mut draw(Simd::Native), &mut draw(Simd::Portable), &mut draw(Simd::Off)])
        .map(|time| time / subject.views.len() as f64);
    println!(
        "occluders  native {native:.2} ms a view, portable {portable:.2} ms, scalar {scalar:.2} ms: scalar / native = {:.1}",
        scalar / native
    );
    Ok(Vec::new())
}
