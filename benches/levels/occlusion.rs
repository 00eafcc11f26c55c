//! Occlusion on two cores and on one, with and without vector instructions, and asking it about boxes.

use crate::{Figure, Outcome, Subject, race};
use abtview::camera::{Lens, Pose, View};
use abtview::geometry::{Aabb, Ray};
use abtview::glam::{UVec2, Vec3};
use abtview::tree::TreeKind;
use abtview::visibility::{CullMode, CullOptions, Culler, Scene, Simd};
use std::hint::black_box;

const BOXES: usize = 10_000;

pub fn run(subject: &Subject) -> Outcome<Vec<Figure>> {
    let scene = subject.world.merged(TreeKind::Abt);
    let boxes = characters(&scene, &subject.world.extent.core, subject.eye_height);
    for (size, multisampled) in [(UVec2::new(1280, 720), false), (UVec2::new(3840, 2160), true)] {
        let resized = |view: &View| {
            let lens = Lens { fov: 60_f32.to_radians(), near: view.near(), size };
            View::new(&Pose::looking_along(view.eye(), view.forward()), &lens)
        };
        let views: Vec<View> = subject.views.iter().map(resized).collect();
        let options = |second_core, simd| {
            let mut options = CullOptions::new(CullMode::Occlusion);
            (options.multisampled, options.second_core, options.simd) = (multisampled, second_core, simd);
            options
        };
        let cull = |options: CullOptions| {
            let (mut culler, views) = (Culler::default(), &views);
            move || views.iter().for_each(|view| _ = black_box(culler.cull(&scene, view, &options)))
        };
        let culled = views.iter().map(|view| {
            let mut culler = Culler::default();
            culler.cull(&scene, view, &options(true, Simd::Native));
            culler
        });
        let culled: Vec<Culler> = culled.collect();
        let mean = |count: &dyn Fn(&Culler) -> usize| culled.iter().map(count).sum::<usize>() / views.len();
        let visible = |culler: &Culler| culler.visible_among(&boxes).count();

        let [two, one, portable, scalar, asking] = race([
            &mut cull(options(true, Simd::Native)),
            &mut cull(options(false, Simd::Native)),
            &mut cull(options(false, Simd::Portable)),
            &mut cull(options(false, Simd::Off)),
            &mut || _ = black_box(mean(&visible)),
        ])
        .map(|time| time / views.len() as f64);
        let (triangles, work) = (mean(&|culler| culler.list().triangles()), mean(&|culler| culler.stats().work));
        println!("occlusion  {size}, MSAA {multisampled}: keeps {triangles} triangles for {work} of work");
        println!("           {two:.2} ms; on one core {one:.2}, portable {portable:.2}, scalar {scalar:.2}");
        println!("           {BOXES} boxes {asking:.2} ms, {:.2} of a cull; {} visible", asking / two, mean(&visible));
    }
    Ok(Vec::new())
}

/// Boxes of a person's size, each dropped from a seeded point onto whatever is below it.
fn characters(scene: &Scene, within: &Aabb, height: f32) -> Vec<Aabb> {
    let mut random = fastrand::Rng::with_seed(1);
    let character = |_| {
        let origin = within.min + within.size() * Vec3::new(random.f32(), random.f32(), random.f32());
        let ray = Ray { origin, direction: Vec3::NEG_Y };
        let feet =
            scene.forest.cast_ray(scene.positions, &ray, f32::INFINITY).map_or(origin, |hit| ray.at(hit.distance));
        let half_width = Vec3::new(0.17, 0.0, 0.17) * height;
        Aabb { min: feet - half_width, max: feet + half_width + Vec3::Y * height }
    };
    (0..BOXES).map(character).collect()
}
