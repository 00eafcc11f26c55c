//! Far copies, against the exact picture and against drafts without them.

use super::Rig;
use crate::support::{Files, ball_obj, point};
use abtview::camera::Pose;
use abtview::glam::Vec3;
use abtview::internals::{Cull, Detail, FramePlan, MeshKind, Switch, Tonemap};
use abtview::level::Level;
use fastrand::Rng;
use image::{Rgb, RgbImage};
use std::collections::BTreeSet;

/// Each square of it has another material than its neighbours, so no material alone can be simplified.
fn patchwork_ball(more: &str) -> Level {
    let library: String = (0..5).map(|index| format!("newmtl m{index}\nKd 1 0.{} 0.{index}\n", 2 * index)).collect();
    let files = Files::with_library(&(ball_obj(|_, x, y| (x + 2 * y) % 5) + more), library + "newmtl m5\nKd 0 0 0");
    files.scene("ambient = [0.8, 0.8, 0.8]\nlight = []").load()
}

fn rig_of(level: Level) -> Rig {
    Rig::new(level, [200, 150]).simplify(Detail::EXACT)
}

fn light_of(pixel: &Rgb<u8>) -> Vec3 {
    (Vec3::from(pixel.0.map(f32::from)) / 255.0).powf(2.2)
}

fn mean_color(picture: &RgbImage) -> Vec3 {
    picture.pixels().map(light_of).sum::<Vec3>() / picture.pixels().len() as f32
}

/// Asserts that far copies keep the picture's mean colour, and leave under a third of what `cost` counts.
fn assert_cheaper_and_alike(rig: &mut Rig, lod: f32, tolerance: f32, cost: fn(&FramePlan) -> usize) {
    (rig.detail, rig.settings.tonemap) = (Detail::EXACT, Tonemap::None);
    let exact = rig.draw();
    let covered = mean_color(&exact) - light_of(&exact[(0, 0)]);
    rig.detail.lod = lod;
    let [without, with] = [Switch::Off, Switch::On].map(|switch| {
        rig.settings.far_copies = switch;
        cost(&rig.plan())
    });
    let shift = mean_color(&rig.draw()) - mean_color(&exact);
    assert!(3 * with < without, "{with} of {without}");
    assert!(covered.length() > 0.005 && shift.length() < tolerance * covered.length(), "{shift} of {covered}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn many_materials_weld_into_one_mesh_of_their_colour_and_size() {
    let mut rig = rig_of(patchwork_ball(""));
    rig.viewpoint.pose = Pose::looking_at(Vec3::new(30.0, 30.0, 40.0), Vec3::ZERO);
    assert_cheaper_and_alike(&mut rig, 1.0, 0.1, |plan| plan.report.triangles);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn no_crack_opens_between_far_copies_or_beside_them() {
    let (mut rig, mut random, mut welded) = (rig_of(patchwork_ball("")), Rng::with_seed(1), 0);
    rig.settings.fov = 120.0;
    for _ in 0..100 {
        rig.viewpoint.pose = Pose::looking_along(point(&mut random, 5.0), point(&mut random, 1.0));
        rig.detail.lod = 1.0 + 7.0 * random.f32();
        assert!(rig.draw().pixels().all(|pixel| pixel[0] > 128), "{:?}", rig.viewpoint.pose);
        welded += usize::from(rig.plan().surfaces().any(|run| run.mesh.kind == MeshKind::Far));
    }
    assert!(welded > 30, "{welded}");
}

#[cfg(feature = "gltf")]
#[test]
#[ignore = "needs a graphics adapter"]
fn far_placements_cover_as_much_as_near_ones_and_go_when_hidden() {
    let files = crate::gltf::Gltf::field(24).files().scene("ambient = [0.8, 0.8, 0.8]\nlight = []");
    let mut rig = rig_of(files.load_with(true));
    let middle = rig.to_level([70.0, -19.0, -70.0]);
    for (from, lod) in [(Vec3::new(50.0, 250.0, 60.0), 1.0), (Vec3::new(200.0, 150.0, 100.0), 4.0)] {
        rig.viewpoint.pose = Pose::looking_at(middle + from, middle);
        // How much a box covers depends on the side that it is seen from, as a ball's does not.
        assert_cheaper_and_alike(&mut rig, lod, 0.15, |plan| plan.indices.instances.len());
    }
    assert_eq!(rig.frame.placements, 24 * 24 + 1);
    rig.session.hide("balls".into());
    rig.draw();
    assert_eq!((rig.frame.placements, rig.frame.triangles), (1, 2));
}

#[cfg(feature = "gltf")]
#[test]
#[ignore = "needs a graphics adapter"]
fn no_coarse_box_from_outside_the_view_reaches_into_it() {
    let (mut gltf, mut random) = (crate::gltf::Gltf::field(1), Rng::with_seed(1));
    let place = |index: u32| [(index % 60) as f32 * 2.0 - 60.0, -19.0, (index / 60) as f32 * 2.0 - 60.0];
    gltf.add_row("crowd", 2, (0..3600).map(place).collect());
    // Their boxes are then turned against those of the tree.
    gltf.json["nodes"].as_array_mut().unwrap().last_mut().unwrap()["rotation"] =
        serde_json::json!([0, 0.3827, 0, 0.9239]);
    let mut rig = rig_of(gltf.files().load_with(true));
    (rig.detail.lod, rig.settings.cull, rig.settings.fov) = (1.0, Cull::Frustum, 20.0);
    let middle = rig.to_level([0.0, -19.0, 0.0]);
    for _ in 0..300 {
        let eye = middle + point(&mut random, 60.0).with_y(6.0);
        rig.viewpoint.pose = Pose::looking_along(eye, point(&mut random, 1.0));
        let (plan, view) = (rig.plan(), rig.view());
        let far = &plan.meshes.hierarchies.as_ref().unwrap().far.hierarchy;
        for run in plan.surfaces().filter(|run| run.mesh.kind == MeshKind::Far) {
            let batches = far.mesh.forest.batches();
            let leaf = batches.partition_point(|batch| batch.triangles.end <= run.triangles.start);
            let bounds = far.mesh.forest.leaf_bounds(leaf as u32);
            let distance = bounds.center().distance(eye) + bounds.size().length() / 2.0;
            assert!(far.proxies[batches[leaf].material as usize].error * view.focal_length() <= distance);
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_back_of_a_one_sided_outline_stays_unseen() {
    // A black shell that faces inwards, as cartoons have for their outlines.
    let mut level = patchwork_ball(&ball_obj(|_, _, _| 5));
    let (geometry, mut shell) = (&mut level.geometry, BTreeSet::new());
    for (corners, &material) in geometry.triangles.iter_mut().zip(&geometry.materials) {
        if level.materials[material as usize].name == "m5" {
            corners.reverse();
            shell.extend(*corners);
        }
    }
    shell.into_iter().for_each(|vertex| geometry.positions[vertex as usize] *= 1.02);
    level.materials.iter_mut().for_each(|material| material.look.is_one_sided = true);
    let mut rig = rig_of(level);
    rig.viewpoint.pose = Pose::looking_at(Vec3::new(30.0, 30.0, 40.0), Vec3::ZERO);
    assert_cheaper_and_alike(&mut rig, 2.0, 0.15, |plan| plan.report.triangles);
}
