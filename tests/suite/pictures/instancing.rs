//! Instanced meshes draw as their copies do.

use super::{QUALITIES, Rig, share_differing};
use crate::gltf::Gltf;
use crate::support::point;
use abtview::camera::Pose;
use abtview::glam::{DVec3, Vec3};
use abtview::internals::{
    Backfaces, Cull, Detail, Filter, Offscreen, Overlay, PickOptions, Progressive, Renderer, Shading, SliceSize,
    warm_up_passes,
};
use abtview::tree::TreeKind;
use fastrand::Rng;
use image::imageops::thumbnail;
use std::sync::Arc;

const LIGHTS: &str = "ambient = [0.2, 0.2, 0.2]\n[[light]]\nposition = [3, 24, 5]\nrange = 90\n";

fn village(instancing: bool, origin: DVec3) -> Rig {
    let light = format!("[{}, {}, {}]", origin.x + 3.0, origin.y + 24.0, origin.z + 5.0);
    let files = Gltf::village(1, origin).files().scene(&LIGHTS.replace("[3, 24, 5]", &light));
    let mut rig = Rig::new(files.load_with(instancing), [240, 160]);
    rig.viewpoint.pose = looking_in(&rig, &mut Rng::with_seed(0));
    rig
}

fn looking_in(rig: &Rig, random: &mut Rng) -> Pose {
    let middle = rig.session.world.extent.bounds.center();
    Pose::looking_at(middle + point(random, 1.0).normalize() * Vec3::new(28.0, 15.0, 28.0), middle + point(random, 8.0))
}

#[test]
#[ignore = "needs a graphics adapter"]
fn placements_with_any_matrix_look_as_their_copies_do() {
    let mut random = Rng::with_seed(1);
    for (quality, origin) in QUALITIES.into_iter().zip([DVec3::new(4e6, 0.0, -9e6), DVec3::ZERO]) {
        let mut rigs = [true, false].map(|instancing| village(instancing, origin));
        for index in 0..6 {
            let pose = looking_in(&rigs[0], &mut random);
            let [on, off] = rigs.each_mut().map(|rig| {
                rig.viewpoint.pose = pose;
                rig.draw_with(|settings| {
                    settings.quality = quality;
                    settings.section = (index == 5).then_some(2.0);
                    settings.tree = [TreeKind::Abt, TreeKind::Octree][index % 2];
                })
            });
            assert!(share_differing(&on, &off, 6) < 0.002, "{quality:?} {index}: {}", share_differing(&on, &off, 6));
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn so_do_they_in_the_debug_shadings_and_with_materials_hidden() {
    let mut rigs = [true, false].map(|instancing| village(instancing, DVec3::ZERO));
    let mut assert_same = |change: &dyn Fn(&mut Rig), what: &str| {
        let [on, off] = rigs.each_mut().map(|rig| {
            change(rig);
            rig.draw_with(|settings| settings.cull = Cull::Frustum)
        });
        assert!(share_differing(&on, &off, 6) < 0.005, "{what}: {}", share_differing(&on, &off, 6));
    };
    for shading in [Shading::Materials, Shading::Normals, Shading::Wireframe, Shading::TriangleSize, Shading::Lit] {
        assert_same(&|rig| rig.settings.shading = shading, &format!("{shading:?}"));
    }
    assert_same(&|rig| rig.settings.backfaces = Backfaces::Highlight, "back faces");
    let filter = Filter { hide: Vec::new(), only: ["prop-1*", "lattice"].map(String::from).into() };
    assert_same(&|rig| rig.session.world = rig.session.world.filtered(&filter), "filtered");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn culling_and_slices_change_no_pixel_of_placements() {
    let (mut rig, mut random, mut kept) = (village(true, DVec3::ZERO), Rng::with_seed(2), [0; 2]);
    rig.renderer = Renderer::for_window(&rig.renderer.gpu, Offscreen::FORMAT);
    for index in 0..8 {
        (rig.viewpoint.pose, rig.settings.quality) = (looking_in(&rig, &mut random), QUALITIES[index % 2]);
        let plain = rig.draw_with(|settings| settings.cull = Cull::None);
        for (kept, cull) in kept.iter_mut().zip([Cull::Frustum, Cull::Occlusion]) {
            assert_eq!(
                share_differing(&rig.draw_with(|settings| settings.cull = cull), &plain, 2),
                0.0,
                "{index} {cull:?}"
            );
            *kept += rig.frame.triangles;
        }
        let (whole, plan) = (rig.draw(), rig.plan());
        let (Rig { renderer, level, session, .. }, size) = (&mut rig, SliceSize { samples: 20_000, triangles: 2500 });
        renderer.prepare(level, &plan).unwrap();
        let target = Offscreen::new(renderer, plan.views.full.size()).unwrap();
        renderer.draw_passes(level, &plan, &warm_up_passes(&plan, &session.world), &target.output).unwrap();
        Progressive::new(renderer, level, plan, size).advance(renderer, level, f64::INFINITY).unwrap().unwrap();
        renderer.show_kept_picture(&target.output);
        assert_eq!(share_differing(&target.read(&renderer.gpu).unwrap(), &whole, 0), 0.0, "{index}");
    }
    assert!(kept[1] < kept[0], "{kept:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_heavy_frame_in_several_submissions_and_its_draft_look_like_the_frame() {
    let mut rig = Rig::new(Gltf::field(8).files().scene(LIGHTS).load_with(true), [480, 272]);
    rig.viewpoint.pose = Pose::looking_at(Vec3::new(-5.0, -8.0, 8.0), Vec3::new(20.0, -20.0, -20.0));
    let (exact, triangles) = (rig.draw(), rig.frame.triangles);
    rig.renderer.gpu.profile.slice_size.triangles = 2000;
    assert!(rig.draw() == exact && triangles > 4 * rig.renderer.gpu.profile.most_placed_triangles());

    let mut rig = rig.simplify(Detail { scale: 1.0, lod: 1.0 });
    assert!(share_differing(&thumbnail(&rig.draw(), 120, 68), &thumbnail(&exact, 120, 68), 24) < 0.01);
    assert!(rig.frame.triangles < triangles / 2, "{} of {triangles}", rig.frame.triangles);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_tree_overlay_has_the_placements_and_a_selected_ones_own_trees() {
    let mut rig = Rig::new(Gltf::field(3).files().load_with(true), [240, 160]);
    rig.viewpoint.pose = Pose::looking_at(Vec3::new(6.0, 0.0, 20.0), Vec3::new(6.0, -19.0, 0.0));
    rig.settings.overlays = vec![Overlay::Tree];
    let boxes = |rig: &mut Rig| rig.plan().overlays.lines.len() / 24;
    assert_eq!(boxes(&mut rig), 1 + 9);

    let world = rig.session.world.clone();
    let pick = world.pick(&rig.view().ray_through([120.0, 80.0].into()), &PickOptions::default()).unwrap();
    rig.session.marks.selection = world.select_picked(pick).map(Arc::new);
    assert!(boxes(&mut rig) > 1 + 9 + world.trees(TreeKind::Abt).meshes()[1].forest.leaf_count());
}
