//! A level whose meshes are instanced, against the same level copied.

use crate::command_line::{abtview, assert_fails, json_of};
use crate::gltf::Gltf;
use crate::support::{Files, point, session_of, simplified, terrain_obj, wall};
use abtview::camera::Pose;
use abtview::geometry::Ray;
use abtview::glam::{DVec3, UVec2, Vec3};
use abtview::internals::{
    Body, Cull, Detail, DeviceKind, DeviceProfile, DrawCall, Filter, FrameInput, FramePlan, MeshKind, PickOptions,
    Planner, Quality, Session, Settings, SliceSize, Slicer, Switch, Viewpoint, World,
};
use abtview::tree::{BuildParams, TreeKind};
use fastrand::Rng;
use serde_json::json;
use std::sync::Arc;

/// Instanced, and copied.
fn both(gltf: &Gltf) -> [World; 2] {
    [true, false].map(|instancing| World::new(gltf.files().load_with(instancing), BuildParams::default()).unwrap().0)
}

fn folder_with(gltf: &Gltf) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("level.glb"), gltf.glb()).unwrap();
    folder
}

fn plan(
    session: &Session,
    eye: Vec3,
    target: Vec3,
    change: impl for<'a> FnOnce(&mut FrameInput<'a>),
    lod: Option<&Arc<abtview::internals::Hierarchies>>,
) -> FramePlan {
    // Far copies have tests of their own, and would take the placements that these are about.
    let settings =
        Settings { cull: Cull::Frustum, quality: Quality::Low, far_copies: Switch::Off, ..Settings::default() };
    let viewpoint = Viewpoint { pose: Pose::looking_at(eye, target), ..session.viewpoint(UVec2::new(1280, 720)) };
    let detail = Detail { scale: 1.0, lod: if lod.is_some() { 1.0 } else { 0.0 } };
    let mut input = FrameInput { hierarchies: lod, detail, ..session.frame_input(&settings, viewpoint) };
    change(&mut input);
    Planner::new(DeviceProfile::typical(DeviceKind::DiscreteGpu)).plan(&input)
}

#[test]
fn info_says_the_same_of_both_and_counts_meshes_and_placements() {
    let folder = folder_with(&Gltf::village(1, DVec3::ZERO));
    let [on, off] =
        ["on", "off"].map(|switch| json_of(folder.path(), &format!("info level.glb --instancing {switch}")));
    for key in ["triangles", "vertices", "stored_triangles", "placements", "meshes", "materials", "eye_height"] {
        assert_eq!(on[key], off[key], "{key}");
    }
    assert_eq!((&on["placements"], &on["stored_triangles"]), (&json!(73), &json!(2 + 432 + 3072 + 192 + 12)));
    assert_eq!(on["meshes"][1], json!({"name": "house", "triangles": 432, "placements": 27}));
    assert!(on["tree"]["leaves"].as_u64() < off["tree"]["leaves"].as_u64().map(|leaves| leaves / 3));
    assert!((on["area"].as_f64().unwrap() / off["area"].as_f64().unwrap() - 1.0).abs() < 1e-5);
    let objects = on["objects"].as_array().unwrap().iter().zip(off["objects"].as_array().unwrap());
    for (on, off) in objects.chain([(&on, &off)]) {
        let [a, b] = [on, off].map(|info| serde_json::from_value::<[Vec3; 2]>(info["bounds"].clone()).unwrap());
        assert!(on["name"] == off["name"] && on["triangles"] == off["triangles"], "{on}");
        assert!(a[0].abs_diff_eq(b[0], 1e-4) && a[1].abs_diff_eq(b[1], 1e-4), "{on}");
    }
}

#[test]
fn picks_selections_near_planes_and_bodies_are_the_same_even_far_from_the_origin() {
    let (worlds, mut random, mut placed) =
        (both(&Gltf::village(2, DVec3::new(5e6, 300.0, -7e6))), Rng::with_seed(1), 0);
    let middle = worlds[0].extent.bounds.center();
    assert!(worlds[0].extent.core.min.abs_diff_eq(worlds[1].extent.core.min, 1e-3));
    for index in 0..400 {
        let ray = Ray { origin: middle + point(&mut random, 20.0), direction: point(&mut random, 1.0).normalize() };
        let (tree, section) = ([TreeKind::Abt, TreeKind::Octree][index % 2], (index % 3 == 0).then_some(middle.y));
        let [on, off] = worlds.each_ref().map(|world| {
            let options = PickOptions { tree, one_sided: index % 5 == 0, near: 0.0, section };
            world.pick(&ray, &options).map(|pick| (world.select_picked(pick.clone()).unwrap(), pick))
        });
        assert_eq!(on.is_some(), off.is_some());
        let Some(((on, on_pick), (off, off_pick))) = on.zip(off) else { continue };
        assert_eq!(
            (&on_pick.object, &on_pick.material, on_pick.triangle),
            (&off_pick.object, &off_pick.material, off_pick.triangle)
        );
        assert!(on.object_triangles == off.object_triangles && on.bounds.max.abs_diff_eq(off.bounds.max, 1e-3));
        placed += usize::from(on_pick.placement.is_some());

        let close = Pose::looking_along(ray.at(on_pick.distance - 0.003), ray.direction);
        let [on, off] = worlds.each_ref().map(|world| {
            let mut body = Body::new(1.7);
            body.gather(world.shown(TreeKind::Abt), ray.origin);
            (world.camera(&close, 60.0, UVec2::new(640, 360)).near() / world.extent.near(), body.fits(ray.origin))
        });
        assert!(on.0 < 1.0 && (0.5..=2.0).contains(&(on.0 / off.0)) && on.1 == off.1, "{on:?}, {off:?}");
    }
    assert!(placed > 50, "{placed}");
}

#[test]
fn a_filter_hides_the_same_of_both_and_builds_no_tree_for_a_placement() {
    let worlds = both(&Gltf::village(3, DVec3::ZERO)).map(Arc::new);
    let names = |names: &str| names.split_whitespace().map(String::from).collect();
    let all = worlds[0].triangle_count();
    for (hide, only, left) in [
        ("prop-1", "", all - 3072),
        ("ball", "", all - 15 * 3072),
        ("street", "", 2 + 12 * 432),
        ("lattice", "", all - 27 * 72),
        ("", "terrace", 12 * 432),
        ("prop-4", "prop-0 lattice", 432 + 25 * 72),
    ] {
        let filter = Filter { hide: names(hide), only: names(only) };
        assert_eq!(worlds.each_ref().map(|world| world.filtered(&filter).triangle_count()), [left; 2], "{filter:?}");
    }
    let filtered = worlds[0].filtered(&Filter { hide: names("prop-1"), only: Vec::new() });
    for kind in [TreeKind::Abt, TreeKind::Octree] {
        let [before, after] = [&worlds[0], &filtered].map(|world| world.trees(kind));
        assert_eq!(after.placements().iter().filter(|placement| placement.is_hidden()).count(), 1);
        assert!(Arc::ptr_eq(before.forest(), after.forest()));
        assert!(before.meshes().iter().zip(after.meshes()).all(|(a, b)| Arc::ptr_eq(&a.forest, &b.forest)));
    }
}

#[test]
fn drafts_stay_simplified_when_an_object_is_hidden() {
    let hills =
        Files::obj(format!("o hills\n{}o sign\n{}", terrain_obj(150), wall([50.0, 52.0], [0.0, 3.0], 50.0))).load();
    for (level, hidden, gone) in
        [(hills, "sign", 2), (Gltf::village(4, DVec3::ZERO).files().load_with(true), "prop-1", 3072)]
    {
        let (mut session, data) = session_of(level, BuildParams::default());
        let (hierarchies, eye) = (simplified(&session.world, &data).hierarchies, Vec3::new(50.0, 500.0, 500.0));
        let before = plan(&session, eye, Vec3::ZERO, |_| {}, None).report;
        session.hide(hidden.into());
        let [exact, draft] = [None, Some(&hierarchies)].map(|lod| plan(&session, eye, Vec3::ZERO, |_| {}, lod).report);
        assert_eq!((exact.triangles, exact.placements), (before.triangles - gone, before.placements - 1));
        assert!(draft.triangles * 3 < exact.triangles && draft.placements == exact.placements, "{draft:?}");
    }
}

#[test]
fn a_draft_of_many_placements_takes_few_draws_and_can_be_held_to_the_nearest() {
    let (session, data) = session_of(Gltf::field(100).files().load_with(true), BuildParams::default());
    let (hierarchies, eye, target) =
        (simplified(&session.world, &data).hierarchies, Vec3::new(-9.0, 0.0, 9.0), Vec3::new(90.0, -20.0, -90.0));
    let [exact, draft] = [None, Some(&hierarchies)].map(|lod| plan(&session, eye, target, |_| {}, lod));
    assert!(exact.report.placements > 9000 && draft.report.placements == exact.report.placements);
    assert!(draft.report.draws < 40 && draft.report.triangles * 15 < exact.report.triangles, "{:?}", draft.report);
    assert!(draft.surfaces().any(|run| run.mesh.kind == MeshKind::Simplified && run.instances.is_some()));

    let one = plan(&session, eye, target, |input| input.most_placed_triangles = 10, Some(&hierarchies));
    assert_eq!(one.surfaces().filter_map(|run| Some(run.instances.as_ref()?.range.len())).max(), Some(1));
    let held = plan(&session, eye, target, |input| input.most_placed_triangles = 200_000, Some(&hierarchies));
    let furthest = |plan: &FramePlan| {
        let drawn = plan.surfaces().flat_map(|run| &run.instances).flat_map(|all| all.range.clone());
        let bounds = drawn.map(|index| plan.meshes.trees.bounds(plan.indices.instances[index as usize].placement));
        bounds.map(|bounds| bounds.center().distance(eye)).fold(0.0, f32::max)
    };
    assert!(
        (150_000..=200_002).contains(&held.report.triangles) && furthest(&held) < furthest(&draft) / 2.0,
        "{:?}",
        held.report
    );
}

#[test]
fn no_slice_has_more_than_its_share_of_placed_triangles_and_none_is_lost() {
    let (session, _) = session_of(Gltf::field(12).files().load_with(true), BuildParams::default());
    let plan = plan(&session, Vec3::new(30.0, 90.0, 60.0), Vec3::new(30.0, -20.0, -30.0), |_| {}, None);
    for triangles in [1000, 50_000] {
        let (mut slicer, mut shaded) = (Slicer::new(SliceSize { samples: u64::MAX, triangles }), 0);
        while let Some(slice) = slicer.next(&plan) {
            let count = |call: &DrawCall| if let DrawCall::Surface(run) = call { run.triangle_count() } else { 0 };
            let in_slice: usize = slice.calls.iter().map(count).sum();
            assert!(in_slice <= triangles);
            shaded += in_slice;
        }
        assert_eq!((shaded, plan.report.triangles), (144 * 3072 + 2, shaded));
    }
}

#[test]
fn counts_past_32_bits_do_not_wrap_and_the_limits_refuse_at_once() {
    let mut gltf = Gltf::field(1200);
    let folder = folder_with(&gltf);
    let frame = &json_of(
        folder.path(),
        "bench level.glb --cpu-only --cull none --frames 1 --quality low --eye 0,0,9 --target 0,0,0",
    )["views"][0];
    assert_eq!((&frame["triangles"], &frame["placements"]), (&json!(1_440_000_u64 * 3072 + 2), &json!(1_440_001)));
    assert_fails(
        &mut abtview(folder.path(), "info level.glb --instancing off"),
        1,
        "4423680002 triangles, more than the limit",
    );
    assert!(gltf.files().error().contains("more than the limit of 200000000"));

    let row = gltf.json["nodes"][1].clone();
    (0..5).for_each(|_| gltf.add_node(row.clone()));
    assert_fails(
        &mut abtview(folder_with(&gltf).path(), "info level.glb"),
        1,
        "8640000 placements, more than the limit",
    );
}

#[test]
fn the_cache_compare_and_the_audit_take_placements() {
    let folder = folder_with(&Gltf::village(5, DVec3::ZERO));
    let run = |arguments: &str| json_of(folder.path(), arguments);
    let draft =
        || run("bench level.glb --cache on --cpu-only --frames 1 --lod 2 --eye 0,0,90 --target 0,0,0")["mean"].clone();
    let (fresh, cached) = (draft(), draft());
    assert!(["triangles", "draws", "placements"].iter().all(|key| fresh[key] == cached[key]));
    let (cached, copied) = (run("info level.glb --cache on"), run("info level.glb --cache on --instancing off"));
    assert!(
        copied["cached"] == false
            && cached["tree"] != copied["tree"]
            && cached["objects"] == run("info level.glb --cache off")["objects"]
    );

    let compared = run("compare level.glb --eye 0,0,200 --target 0,0,0");
    assert!(["abt", "octree"].iter().all(|kind| compared[kind]["triangles"].as_f64() == cached["triangles"].as_f64()));

    let [on, off] = ["on", "off"].map(|switch| {
        run(&format!("audit level.glb --eye-height 8 --spacing 16 --size 320x180 --cull none --instancing {switch}"))
    });
    for key in ["spots", "metrics"] {
        assert_eq!(on[key], off[key], "{key}");
    }
    // A body is pushed out of triangles in the order of their trees, which can move it by a hair.
    assert!((on["floor"]["reached"].as_f64().unwrap() / off["floor"]["reached"].as_f64().unwrap() - 1.0).abs() < 0.01);
    assert_eq!(on["worst"][0]["objects"], off["worst"][0]["objects"]);
}
