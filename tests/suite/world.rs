use crate::support::{Files, TEMPLE, block, floor, session_of, temple_level, wall};
use abtview::geometry::Ray;
use abtview::glam::{UVec2, Vec3};
use abtview::internals::{PickOptions, Temple, World};
use abtview::tree::{BuildParams, TreeKind};

/// A hall of 6 × 4 × 30, seen from inside.
fn hall(scale: f32) -> String {
    block([3.0, 4.0, 15.0].map(|value| value * scale), [-3.0, 0.0, -15.0].map(|value| value * scale))
}

#[test]
fn the_first_look_is_inside_at_eye_height_down_the_long_line_in_any_unit() {
    for scale in [1.0, 100.0, 1000.0] {
        let pose = Files::obj(hall(scale)).session().home;
        assert!((pose.eye.y / scale - 1.7).abs() < 0.01 && pose.eye.x.abs() < 2.5 * scale, "{pose:?}");
        assert!(pose.forward().z.abs() > 0.95 && pose.eye.z * pose.forward().z < 0.0, "{pose:?}");
    }
}

#[test]
fn a_lone_object_and_open_ground_are_framed_from_outside() {
    let lamp = block([0.0, 9.0, 0.0], [1.0, 10.0, 1.0]).repeat(99) + &block([0.4, 0.0, 0.4], [0.6, 9.0, 0.6]);
    for obj in [lamp, block([0.0; 3], [1.0, 3.0, 1.0]), floor(500.0), wall([0.0, 2.0], [0.0, 1.0], 0.0)] {
        let session = Files::obj(obj).session();
        let world = &session.world;
        let frustum = world.camera(&session.home, 60.0, UVec2::new(160, 90)).frustum();
        assert!(world.positions.iter().all(|&position| frustum.distance_outside(position) < 0.0));
    }
}

#[test]
fn the_temple_without_its_views_still_starts_with_room_ahead() {
    let session = session_of(TEMPLE.clone(), BuildParams::default()).0;
    let world = &session.world;
    for view in session.survey.chosen_views(60.0) {
        let pose = world.pose_of(&view);
        let ahead = world.forest(TreeKind::Abt).cast_ray(
            &world.positions,
            &Ray { origin: pose.eye, direction: pose.forward() },
            f32::INFINITY,
        );
        assert!(ahead.is_some_and(|hit| hit.distance > 2.5), "{view:?}");
    }
}

#[test]
fn a_skybox_and_a_stray_vertex_do_not_set_the_levels_size() {
    let level = hall(1.0).repeat(40);
    let sizes = [level.clone(), level + &block([-1e5; 3], [1e5; 3]) + "v 1e9 0 0\nf 1 2 -1"]
        .map(|obj| Files::obj(obj).world().extent.size);
    assert_eq!(sizes[0], sizes[1]);
}

#[test]
fn neither_a_detailed_statue_nor_a_detailed_sky_sets_a_plain_rooms_size() {
    let statue = block([0.0, 0.5, 0.0], [0.4, 1.0, 0.4]).repeat(300);
    let sky = block([900.0; 3], [-900.0; 3]);
    let plain = Files::obj(hall(1.0)).world().extent.core;
    for extra in [statue.clone(), sky.clone(), sky.repeat(100), statue + &sky] {
        assert_eq!(Files::obj(hall(1.0) + &extra).world().extent.core, plain);
    }
}

#[test]
fn a_tall_hangar_and_a_narrow_corridor_are_entered_at_eye_height() {
    for size in [[40.0, 15.0, 60.0], [1.2, 2.4, 20.0]] {
        let eye = Files::obj(block(size, [0.0; 3])).session().home.eye;
        assert!((eye.y - 1.7).abs() < 0.01 && (0.0..size[0]).contains(&eye.x), "{eye}");
    }
}

#[test]
fn automatic_lights_are_brighter_on_dark_surfaces() {
    let intensity = |color: f32| {
        let files = Files::with_library(&format!("usemtl a\n{}", hall(1.0)), format!("newmtl a\nKd {color}"));
        files.session().survey.automatic_lights().lights[0].intensity
    };
    assert!(intensity(0.1) > 2.0 * intensity(0.8));
}

#[test]
fn automatic_lights_are_seeded_in_the_open_and_scale_with_the_level() {
    let lights = |scale| Files::obj(hall(scale)).session().survey.automatic_lights().lights;
    let (metres, millimetres) = (lights(1.0), lights(1000.0));
    assert!(metres == lights(1.0) && metres.len() > 1 && metres.len() == millimetres.len());
    for (small, large) in metres.iter().zip(&millimetres) {
        assert!((small.position.as_vec3() - Vec3::Y * 2.0).abs().cmplt(Vec3::new(2.5, 1.5, 14.5)).all());
        assert!((large.range / small.range - 1000.0).abs() < 1.0);
    }
}

#[test]
fn thousands_of_alike_materials_share_a_tree_and_keep_their_names() {
    let obj: String = (0..5000)
        .map(|index| {
            format!("o box{index}\nusemtl m{index}\n{}", wall([index as f32, index as f32 + 1.0], [0.0, 1.0], 0.0))
        })
        .collect();
    let world =
        Files::with_library(&obj, (0..5000).map(|index| format!("newmtl m{index}\nKd 0.5\n")).collect::<String>())
            .world();
    assert_eq!((world.materials.len(), world.forest(TreeKind::Abt).roots().count()), (5000, 1));
    for tree in [TreeKind::Abt, TreeKind::Octree] {
        let pick = world
            .pick(
                &Ray { origin: Vec3::new(1234.9, 0.2, 2.0), direction: Vec3::NEG_Z },
                &PickOptions { tree, surfaces: &world.surfaces, one_sided: false, near: 0.0 },
            )
            .unwrap();
        assert_eq!((&*pick.object, &*pick.material, pick.triangle, pick.distance), ("box1234", "m1234", 2468, 2.0));
        assert!(pick.path[0] == 0 && world.forest(tree).is_leaf(*pick.path.last().unwrap()));
    }
}

#[test]
fn the_temple_is_large_textured_lit_and_free_of_warnings() {
    assert!(TEMPLE.geometry.triangles.len() > 250_000 && TEMPLE.warnings.is_empty());
    assert!(TEMPLE.materials.len() >= 30 && TEMPLE.materials.iter().all(|material| material.look.color_map.is_some()));
    assert!(TEMPLE.scene.views.len() >= 6 && TEMPLE.scene.lights.as_ref().is_some_and(|lights| lights.len() > 20));
}

#[test]
fn the_temple_shrinks_and_grows_to_the_triangles_asked_for() {
    for wanted in [30_000, 100_000, 10_000_000] {
        assert!((wanted..wanted * 5 / 4).contains(&Temple::new(Some(wanted), 1).triangles()), "{wanted}");
    }
    let world = World::new(temple_level(Some(400_000)), BuildParams::default()).unwrap().0;
    assert_eq!(world.triangle_count(), Temple::new(Some(400_000), 1).triangles());
}
