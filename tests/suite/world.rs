use crate::support::{Files, TEMPLE, block, floor, png, quad, session_of, temple_level, wall};
use abtview::camera::Pose;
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
        assert!(world.merged(TreeKind::Abt).positions.iter().all(|&position| frustum.distance_outside(position) < 0.0));
    }
}

#[test]
fn the_temple_without_its_views_still_starts_with_room_ahead() {
    let session = session_of(TEMPLE.clone(), BuildParams::default()).0;
    let world = &session.world;
    for view in session.survey.chosen_views(60.0) {
        let pose = world.pose_of(&view);
        let ahead = world.merged(TreeKind::Abt).forest.cast_ray(
            world.merged(TreeKind::Abt).positions,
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
        files.session().document.lighting().lights[0].intensity
    };
    assert!(intensity(0.1) > 2.0 * intensity(0.8));
}

#[test]
fn automatic_lights_are_seeded_in_the_open_and_scale_with_the_level() {
    let lights = |scale| Files::obj(hall(scale)).session().document.lighting().lights.clone();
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
    assert_eq!((world.materials.len(), world.merged(TreeKind::Abt).forest.roots().count()), (5000, 1));
    for tree in [TreeKind::Abt, TreeKind::Octree] {
        let pick = world
            .pick(
                &Ray { origin: Vec3::new(1234.9, 0.2, 2.0), direction: Vec3::NEG_Z },
                &PickOptions { tree, one_sided: false, near: 0.0, section: None },
            )
            .unwrap();
        assert_eq!((&*pick.object, &*pick.material, pick.triangle, pick.distance), ("box1234", "m1234", 2468, 2.0));
        assert!(pick.path[0] == 0 && world.merged(tree).forest.is_leaf(*pick.path.last().unwrap()));
    }
}

#[test]
fn the_temple_is_large_textured_lit_and_free_of_warnings() {
    assert!(TEMPLE.geometry.triangles.len() > 250_000 && TEMPLE.warnings.is_empty());
    assert!(TEMPLE.materials.len() >= 30 && TEMPLE.materials.iter().all(|material| material.look.color_map.is_some()));
    assert!(TEMPLE.scene.bookmarks.len() >= 6 && TEMPLE.scene.lights.as_ref().is_some_and(|lights| lights.len() > 20));
}

#[test]
fn the_temple_shrinks_and_grows_to_the_triangles_asked_for() {
    for wanted in [30_000, 100_000, 10_000_000] {
        assert!((wanted..wanted * 5 / 4).contains(&Temple::new(Some(wanted), 1).triangles()), "{wanted}");
    }
    let world = World::new(temple_level(Some(400_000)), BuildParams::default()).unwrap().0;
    assert_eq!(world.triangle_count(), Temple::new(Some(400_000), 1).triangles());
}

#[test]
fn the_near_plane_clears_what_is_close_and_is_the_usual_one_in_the_open() {
    let world = Files::obj(wall([-1.0, 1.0], [0.0, 2.0], 0.0) + &floor(50_000.0)).world();
    let near = |eye, fov| world.camera(&Pose::looking_along(eye, Vec3::NEG_Z), fov, UVec2::new(200, 100)).near();
    for (distance, fov) in [(1.0, 60.0), (0.05, 60.0), (1.0, 150.0_f32)] {
        let to_corner =
            near(Vec3::new(0.0, 1.7, distance), fov) * (1.0 + 5.0 * (fov / 2.0).to_radians().tan().powi(2)).sqrt();
        assert!((distance / 4.0..distance).contains(&to_corner), "{to_corner} at {distance}");
    }
    assert_eq!(near(Vec3::Y * 500.0, 60.0), world.extent.near());
    assert_eq!(near(Vec3::new(900.0, 0.0, 100.0), 60.0), world.extent.near(), "an eye in the ground's plane");
}

#[test]
fn the_gaps_in_blinds_are_no_ceilings_and_get_no_lights() {
    let slat =
        |index: u8| block([0.0, 0.9 + 0.04 * f32::from(index), 0.0], [6.0, 0.902 + 0.04 * f32::from(index), 0.6]);
    let session = Files::obj(block([6.0, 2.7, 6.0], [0.0; 3]) + &(0..40).map(slat).collect::<String>()).session();
    assert_eq!(session.eye_height(), 1.7);
    assert!(session.document.lighting().lights.len() < 8);
}

#[test]
fn the_gap_under_an_outlines_shell_is_no_ceiling() {
    let tower = block([0.0; 3], [50.0, 40.0, 50.0]);
    let shell = block([50.1, 40.1, 50.1], [-0.1; 3]);
    let session = Files::obj(tower + &shell).session();
    assert!(session.eye_height() == 1.7 && session.home.eye.z > 51.0, "{:?}", session.home);
}

#[test]
fn maps_on_a_games_grid_get_one_eye_height_however_high_their_halls() {
    let eye_height = |size| Files::obj(block(size, [0.0; 3])).session().eye_height();
    assert_eq!([128.0, 256.0, 576.0].map(|height| eye_height([1024.0, height, 1536.0])), [64.0; 3]);
    assert_eq!(eye_height([1000.0, 320.0, 1600.0]), 170.0);
}

#[test]
fn open_land_is_taken_to_be_in_metres() {
    assert_eq!(Files::obj(floor(333.0)).session().eye_height(), 1.7);
}

/// The share of a grid of rays through the first look that meet the level.
fn fill(obj: &str) -> f32 {
    let session = Files::obj(obj).session();
    let (world, size) = (&session.world, UVec2::new(64, 36));
    let view = world.camera(&session.home, 60.0, size);
    let rays = (0..size.x * size.y).map(|at| view.ray_through(UVec2::new(at % size.x, at / size.x).as_vec2() + 0.5));
    let hits = rays.filter_map(|ray| {
        world.merged(TreeKind::Abt).forest.cast_ray(world.merged(TreeKind::Abt).positions, &ray, f32::INFINITY)
    });
    hits.count() as f32 / size.element_product() as f32
}

#[test]
fn far_objects_and_long_roads_do_not_shrink_the_first_look() {
    let house = |x: f32, z: f32| block([x, 0.0, z], [x + 1.2, 0.6, z + 1.2]);
    let village =
        |x: f32| (0..16_u8).map(|at| house(x + f32::from(at % 4 * 2), f32::from(at / 4 * 2))).collect::<String>();
    let road = |at: u8| quad([0.0, 0.0, -20.0 * f32::from(at)], [0.2, 0.0, 0.0], [0.0, 0.0, -20.0]);
    for extra in [String::new(), house(3e4, 0.0), house(200.0, 0.0), village(5e3), (0..30).map(road).collect()] {
        let fill = fill(&(village(0.0) + &extra));
        assert!(fill > 0.2, "{fill} with {} more lines", extra.lines().count());
    }
}

#[test]
fn a_room_that_lacks_a_wall_is_seen_through_the_gap() {
    let sides = [
        floor(1.0),
        quad([-1.0, 2.0, -1.0], [2.0, 0.0, 0.0], [0.0, 0.0, 2.0]),
        wall([-1.0, 1.0], [0.0, 2.0], -1.0),
        quad([-1.0, 0.0, 1.0], [0.0, 0.0, -2.0], [0.0, 2.0, 0.0]),
        quad([1.0, 0.0, -1.0], [0.0, 0.0, 2.0], [0.0, 2.0, 0.0]),
    ];
    let pose = Files::obj(sides.concat()).session().home;
    assert!(pose.eye.z > 2.0 && pose.forward().z < -0.99, "{pose:?}");
}

#[test]
fn lights_among_long_thin_pipes_draw_a_bounded_number_of_shadows() {
    let mut random = fastrand::Rng::with_seed(1);
    let pipe = |_| {
        let [from, to] = [0.0, 60.0].map(|x| Vec3::new(x, 2.0 + random.f32(), 60.0 * random.f32()));
        quad(from.into(), (to - from).into(), [0.0, 0.0, -0.001])
    };
    let shadows = |obj: String| {
        let lights = Files::obj(obj).session().document.lighting().lights.clone();
        (lights.iter().filter(|light| light.shadow).count(), lights.len())
    };
    let plant = block([60.0, 3.2, 60.0], [0.0; 3]);
    let (bare, piped) = (shadows(plant.clone()), shadows(plant + &(0..30_000).map(pipe).collect::<String>()));
    assert!(bare.0 == bare.1 && piped.0 <= 4 && piped.1 > 4, "{bare:?} {piped:?}");
}

#[test]
fn a_town_of_solid_blocks_is_seen_from_above_in_the_sun_alone() {
    let house = |at: u8| {
        let (x, z) = (f32::from(at % 8) * 30.0 - 120.0, f32::from(at / 8) * 30.0 - 120.0);
        block([x, -1.0, z], [x + 18.0, 12.0, z + 18.0])
    };
    let session = Files::obj(floor(130.0) + &(0..64).map(house).collect::<String>()).session();
    assert!(session.home.eye.y > 50.0, "{:?}", session.home);
    assert_eq!(session.document.lighting().lights.len(), 1);
}

#[test]
fn a_place_that_is_roofed_by_back_faces_is_no_room() {
    // The sea runs on under an island, whose rocks face every way, and whose grass has no underside.
    let rocks = block([20.0, 4.0, 20.0], [-20.0, -1.0, -20.0]);
    let rocks = rocks.replacen(&quad([20.0, 4.0, 20.0], [-40.0, 0.0, 0.0], [0.0, 0.0, -40.0]), "", 1);
    let grass = quad([-20.0, 4.0, 20.0], [40.0, 0.0, 0.0], [0.0, 0.0, -40.0]);
    let ceiling = quad([-20.0, 3.9, -20.0], [40.0, 0.0, 0.0], [0.0, 0.0, 40.0]);
    let eye = |roof: &str| Files::obj(floor(25.0) + &rocks + roof).session().home.eye;
    assert!(eye(&grass).y > 10.0, "{}", eye(&grass));
    assert!(eye(&(grass + &ceiling)).y < 2.0);
}

#[test]
fn a_hall_in_a_lake_is_framed_and_not_the_lake() {
    let column = |at: u8| {
        let (x, z) = (f32::from(at % 8) * 2.0, f32::from(at / 8) * 2.0);
        block([x, 0.0, z], [x + 0.6, 6.0, z + 0.6])
    };
    let water = |at: u8| {
        let corner = [f32::from(at % 10) * 50.0 - 250.0, 0.0, f32::from(at / 10) * 50.0 - 200.0];
        quad(corner, [50.0, 0.0, 0.0], [0.0, 0.0, -50.0])
    };
    let session = Files::obj((0..64).map(column).chain((0..100).map(water)).collect::<String>()).session();
    assert!(session.world.extent.size > 300.0);
    assert!(session.home.eye.distance(Vec3::new(7.0, 3.0, 7.0)) < 40.0, "{:?}", session.home);
}

#[test]
fn the_gaps_in_trees_are_no_ceilings() {
    let tree = |at: u8| {
        let (x, z) = (f32::from(at % 10) * 4.0, f32::from(at / 10) * 4.0);
        [3.0, 3.7].map(|y| block([x, y, z], [x + 2.5, y + 0.3, z + 2.5])).concat()
            + &block([x, 0.0, z], [x + 2.5, 2.5, z + 2.5])
    };
    assert_eq!(Files::obj(floor(45.0) + &(0..100).map(tree).collect::<String>()).session().eye_height(), 1.7);
}

#[test]
fn a_sliver_has_the_mean_colour_along_it() {
    let obj = "v 0 0 0\nv 100 0 0\nv 100 1 0\nvt 0 0.5\nvt 1 0.5\nvt 1 0.502\nusemtl band\nf 1/1 2/2 3/3";
    // The band is under its middle, and a tenth of its length.
    let image = png(256, |x, _| if (158..184).contains(&x) { [0, 0, 0, 255] } else { [255; 4] });
    let world = Files::with_library(obj, "newmtl band\nKd 1 1 1\nmap_Kd band.png").with("band.png", image).world();
    let grey = world.paint(world.trees(TreeKind::Abt).placed(None), 0).base.x;
    assert!((0.7..0.95).contains(&grey), "{grey}");
}

#[test]
fn neighbours_that_share_a_colour_have_that_of_the_largest() {
    let vertices = "v 0 0 0 0 0 0\nv 0.1 0 0 0 0 0\nv 0 0.1 0 0 0 0\nv 0 0 1 1 1 1\nv 9 0 1 1 1 1\nv 0 9 1 1 1 1\n";
    let world = Files::obj(vertices.to_owned() + &"f 1 2 3\nf 4 5 6\n".repeat(270_000)).world();
    let placed = world.trees(TreeKind::Abt).placed(None);
    assert!((0..540_000).step_by(1001).all(|triangle| world.paint(placed, triangle).base.x > 0.5));
}
