//! Every fast path draws what the plain way draws.

use super::{GPU, QUALITIES, Rig, share_differing};
use crate::support::{Files, TEMPLE, block, floor, png, point, point_in, pose_in, temple_level, wall};
use abtview::camera::Pose;
use abtview::geometry::Aabb;
use abtview::glam::Vec3;
use abtview::internals::{Backfaces, Cull, DeviceKind, DeviceProfile, Falloff, Offscreen, Quality, Shading, Switch};
use abtview::level::{Light, LoadOptions, Orbit, load};
use abtview::tree::{BuildParams, TreeKind};
use fastrand::Rng;

/// Asserts that occlusion changes at most 0.01% of the pixels, and returns the triangles that it hid.
pub(super) fn assert_occlusion_looks_like(plain: Cull, rig: &mut Rig) -> usize {
    let [plain, occlusion] = [plain, Cull::Occlusion].map(|cull| rig.draw_with(|settings| settings.cull = cull));
    let share = share_differing(&plain, &occlusion, 2);
    assert!(share <= 1e-4, "{share} differ from {:?} at {:?}", rig.viewpoint.pose, rig.settings.quality);
    rig.frame.triangles_occluded
}

/// `ABTVIEW_LEVEL` runs the same check on another level.
fn assert_over_seeded_cameras(quality: Quality, cameras: usize) {
    let other = std::env::var_os("ABTVIEW_LEVEL").map(|path| load(path, &LoadOptions::default()).unwrap());
    let mut rig = Rig::new(other.unwrap_or_else(|| TEMPLE.clone()), [200, 112]);
    rig.settings.quality = quality;
    // Few enough to keep their shadow maps from one camera to the next.
    rig.lighting.lights.truncate(3);
    rig.lighting.balance.headlamp = 0.2;
    let (mut random, core) = (Rng::with_seed(cameras as u64), rig.session.world.extent.core);
    let hidden = (0..cameras).map(|camera| {
        rig.viewpoint.pose = pose_in(&mut random, &Aabb { max: core.max.with_y(core.center().y), ..core });
        rig.settings.backfaces = if camera % 10 == 0 { Backfaces::Cull } else { Backfaces::Draw };
        assert_occlusion_looks_like(Cull::None, &mut rig)
    });
    assert!(hidden.sum::<usize>() > cameras * 10_000);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn occlusion_is_unseen_from_seeded_cameras_at_low() {
    assert_over_seeded_cameras(Quality::Low, 300);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn occlusion_is_unseen_from_seeded_cameras_at_high() {
    assert_over_seeded_cameras(Quality::High, 200);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn occlusion_is_unseen_through_slits_fences_and_glass_and_against_walls() {
    let whole = |material: &str, z: f32| format!("usemtl {material}\n{}", wall([-30.0, 30.0], [-30.0, 30.0], z));
    let planks =
        |gap: f32| (-30..30).map(|x| wall([x as f32, x as f32 + 1.0 - gap], [-30.0, 30.0], 0.0)).collect::<String>();
    let boards =
        |gap: f32| (-30..30).map(|y| wall([-30.0, 30.0], [y as f32, y as f32 + 1.0 - gap], 0.0)).collect::<String>();
    let decals: String = (-4..4)
        .map(|x| {
            format!(
                "usemtl {}\n{}",
                ["red", "grey"][x as usize % 2],
                wall([x as f32, x as f32 + 2.0], [-1.0, 1.0], 0.0)
            )
        })
        .collect();
    let fronts = [
        planks(0.0),
        planks(0.004),
        boards(0.004),
        planks(0.3),
        whole("fence", 0.0),
        whole("glass", 0.0),
        whole("grey", 0.0) + &decals,
        block([-2.0; 3], [2.0; 3]),
    ];
    let behind: String = (0..64)
        .map(|tile| [(tile % 8) as f32 - 4.0, (tile / 8) as f32 - 4.0])
        .map(|[x, y]| wall([x, x + 1.0], [y, y + 1.0], -3.0))
        .collect();
    let library =
        "newmtl red\nKe 9 0 0\nnewmtl grey\nKd 0.2\nnewmtl glass\nd 0.4\nnewmtl fence\nmap_d -s 60 60 mask.png";

    let (mut random, mut hidden) = (Rng::with_seed(1), 0);
    for front in fronts {
        let files = Files::with_library(&format!("{front}usemtl red\n{behind}"), library)
            .with("mask.png", png(8, |x, _| [if x == 0 { 0 } else { 255 }; 4]));
        let mut rig = Rig::plain(&files.scene("light = []"), [0.0, 0.0, 5.0], [0.0; 3]);
        let near = rig.session.world.extent.near();
        rig.settings.near = Some(near);
        for distance in [0.0, near * 0.5, near, near * 1.001, near * 1.01, 0.1, 1.0, 3.0, 5.0, 8.0] {
            let eye = point(&mut random, 1.0).with_z(distance);
            for (quality, aside) in QUALITIES.into_iter().flat_map(|quality| [(quality, 0.0), (quality, 0.6)]) {
                (rig.settings.quality, rig.viewpoint.pose) =
                    (quality, Pose::looking_along(eye, point(&mut random, aside).with_z(-1.0)));
                hidden += assert_occlusion_looks_like(Cull::None, &mut rig);
            }
        }
    }
    assert!(hidden > 1000);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn of_a_stack_of_coincident_triangles_only_the_last_leaf_is_drawn() {
    let copy = |index: u16| {
        let red = f32::from(index) / 500.0;
        format!("v 0 0 0 {red} 1 0\nv 1 0 0 {red} 0 1\nv 0 1 0 {red} 0 0\nf -3 -2 -1\n")
    };
    let mut rig = Rig::plain(&Files::obj((0..500).map(copy).collect::<String>()), [0.3, 0.3, 2.0], [0.0; 3]);
    for tree in [TreeKind::Abt, TreeKind::Octree] {
        rig.settings.tree = tree;
        assert!(assert_occlusion_looks_like(Cull::None, &mut rig) >= 498);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_pre_pass_changes_no_edge_of_pixel_art() {
    let mut random = Rng::with_seed(1);
    let blocks: String =
        (0..60).map(|_| point(&mut random, 4.0)).map(|corner| block(corner.into(), (corner + 1.0).into())).collect();
    let files = Files::with_library(&format!("usemtl a\n{blocks}"), "newmtl a\nmap_Kd a.png")
        .with("a.png", png(16, |x, y| [(x * 97 + y * 59) as u8, (y * 131) as u8, (x * 83) as u8, 255]));
    let mut rig = Rig::plain(&files, [6.0, 5.0, 9.0], [0.0; 3]);
    rig.settings.quality = Quality::High;
    let [off, on] = [Switch::Off, Switch::On].map(|prepass| rig.draw_with(|settings| settings.prepass = prepass));
    assert!(off == on && rig.frame.prepass_triangles > 0, "{}", share_differing(&off, &on, 0));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn frustum_culling_the_pre_pass_and_the_kind_of_tree_change_nothing() {
    let mut rig = Rig::new(TEMPLE.clone(), [320, 180]);
    for view in &TEMPLE.scene.bookmarks {
        rig.viewpoint.pose = rig.session.world.pose_of(view);
        let plain = rig.draw_with(|settings| {
            (settings.cull, settings.prepass, settings.tree) = (Cull::None, Switch::Off, TreeKind::Abt)
        });
        assert!(rig.draw_with(|settings| settings.cull = Cull::Frustum) == plain, "{}", view.name);
        assert!(rig.frame.triangles_outside > 0 || matches!(&*view.name, "above" | "approach"));
        assert!(
            rig.draw_with(|settings| settings.prepass = Switch::On) == plain && rig.frame.prepass_triangles > 0,
            "{}",
            view.name
        );
        // The trees order one material's coplanar faces differently.
        assert!(
            share_differing(&rig.draw_with(|settings| settings.tree = TreeKind::Octree), &plain, 2) < 0.002,
            "{}",
            view.name
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn light_culling_changes_nothing_as_cameras_and_lights_move() {
    let (mut rig, mut random) = (Rig::new(temple_level(Some(30_000)), [128, 72]), Rng::with_seed(2));
    let inside = Aabb { min: Vec3::new(-18.0, 0.5, -40.0), max: Vec3::new(18.0, 7.0, 30.0) };
    rig.lighting.lights.extend((0..250).map(|_| {
        let mut light = Light::new(point_in(&mut random, &inside).as_dvec3(), 1.0 + 6.0 * random.f32());
        (light.orbit, light.shadow) = (Some(Orbit { radius: 4.0 * random.f32(), period: 5.0 }), false);
        light
    }));
    for round in 0..60 {
        // With the headlamp, these fill a cluster's mask to its last bit.
        if round == 40 {
            let lighting = &mut rig.lighting;
            lighting.lights = lighting.lights.split_off(lighting.lights.len() - 31);
            lighting.lights.iter_mut().for_each(|light| light.range *= 8.0);
            lighting.balance.headlamp = 0.2;
        }
        (rig.viewpoint.pose, rig.viewpoint.time) = (pose_in(&mut random, &inside), random.f64() * 9.0);
        rig.settings.falloff = if round % 8 == 0 { Falloff::InverseSquare } else { Falloff::Range };
        rig.settings.quality = QUALITIES[usize::from(round % 20 > 17)];
        let [off, on] =
            [Switch::Off, Switch::On].map(|switch| rig.draw_with(|settings| settings.light_culling = switch));
        assert_eq!(share_differing(&off, &on, 1), 0.0, "round {round}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_nearest_mipmap_changes_only_the_finest_detail() {
    let mut rig = Rig::new(TEMPLE.clone(), [640, 360]);
    let [off, on] = [Switch::Off, Switch::On].map(|switch| rig.draw_with(|settings| settings.nearest_mipmap = switch));
    assert_eq!(off != on, GPU.profile.prefers_nearest_mipmap);
    let [off, on] = [off, on].map(|picture| image::imageops::thumbnail(&picture, 80, 45));
    assert!(share_differing(&off, &on, 6) < 0.01);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn five_thousand_lights_in_one_spot_all_count() {
    let picture = |count: usize| {
        let lights =
            format!("[[light]]\nposition = [0, 2, 0]\nrange = 9\nintensity = {}\n", 1.0 / count as f64).repeat(count);
        Rig::plain(&Files::obj(floor(9.0)).scene(&lights), [0.0, 4.0, 3.0], [0.0; 3]).draw()
    };
    assert_eq!(share_differing(&picture(1), &picture(5000), 1), 0.0);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_device_with_small_limits_gets_split_buffers_and_smaller_images() {
    let level = temple_level(Some(30_000));
    let mut small = GPU.clone();
    small.limits.max_buffer_size = 100_000;
    let [mut whole, mut split] =
        [&*GPU, &small].map(|gpu| Rig::on(gpu, level.clone(), BuildParams::default(), [200, 112]));
    assert!(whole.level.pages() == 1 && split.level.pages() > 10);
    for (tree, shading) in
        [(TreeKind::Abt, Shading::Lit), (TreeKind::Octree, Shading::Lit), (TreeKind::Abt, Shading::Wireframe)]
    {
        let [a, b] = [&mut whole, &mut split]
            .map(|rig| rig.draw_with(|settings| (settings.tree, settings.shading) = (tree, shading)));
        assert!(a == b, "{tree:?}, {shading:?}");
    }

    small.limits.max_texture_dimension_2d = 64;
    let mut scaled = Rig::on(&small, level, BuildParams::default(), [64, 36]);
    assert!(
        scaled.level.warning.as_ref().unwrap().contains("scaled down")
            && scaled.draw().pixels().any(|pixel| pixel[0] > 100)
    );
    assert!(Offscreen::new(&scaled.renderer, [65, 36].into()).err().unwrap().to_string().contains("--size"));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_lost_device_is_an_error_that_says_what_to_do() {
    let mut rig = Rig::on(
        &abtview::internals::Gpu::headless().unwrap(),
        Files::obj(floor(1.0)).load(),
        BuildParams::default(),
        [16, 16],
    );
    let target = Offscreen::new(&rig.renderer, rig.viewpoint.size).unwrap();
    let plan = rig.plan();
    rig.renderer.gpu.device.destroy();
    let error = target.draw(&mut rig.renderer, &mut rig.level, &plan).unwrap_err();
    assert!(error.to_string().contains("start abtview again"), "{error}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_device_that_cannot_compile_a_shader_counts_as_not_opened() {
    let error = GPU.clone().tried_with("no shader").err().unwrap().to_string();
    assert!(error.contains("could not be opened"), "{error}");
    GPU.check().unwrap();
}

#[test]
#[ignore = "needs a graphics adapter"]
fn dropping_hidden_lights_changes_no_other_lights_shadow() {
    // Those behind the wall are bright enough to take every shadow map.
    let light = |index: i32| {
        let (position, intensity) = ([index % 6 - 3, 1, 4 - index / 6 * 2], if index < 24 { 1 } else { 99 });
        format!("[[light]]\nposition = {position:?}\nrange = 2.5\nintensity = {intensity}\n")
    };
    let posts: String = (-3..3).map(|x| block([x as f32 + 0.4, 0.0, 2.9], [x as f32 + 0.6, 1.5, 3.1])).collect();
    let files = Files::obj(floor(20.0) + &wall([-20.0, 20.0], [-9.0, 20.0], 0.5) + &posts);
    let mut rig = Rig::plain(&files.scene(&(0..48).map(light).collect::<String>()), [0.0, 3.0, 9.0], [0.0; 3]);
    rig.settings.quality = Quality::High;
    let plain = rig.draw_with(|settings| settings.cull = Cull::Frustum);
    let lights = rig.frame.lights;
    assert!(rig.draw_with(|settings| settings.cull = Cull::Occlusion) == plain && rig.frame.lights < lights - 20);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn an_upload_waits_for_a_gpu_far_less_often_and_gives_the_same_picture() {
    let [software, discrete] = [DeviceKind::Software, DeviceKind::DiscreteGpu].map(|kind| {
        let mut gpu = GPU.clone();
        gpu.profile.upload_bytes = DeviceProfile::typical(kind).upload_bytes;
        let mut rig = Rig::on(&gpu, temple_level(Some(30_000)), BuildParams::default(), [96, 54]);
        (rig.level.upload_waits, rig.draw())
    });
    assert!(software.0 > 4 && discrete.0 == 0 && software.1 == discrete.1, "{}, {}", software.0, discrete.0);
}

/// scripts/test has a run in which Mesa passes for a GPU. This keeps that run from quietly testing nothing new.
#[test]
#[ignore = "needs a graphics adapter"]
fn a_renderer_that_passes_for_a_gpu_takes_a_gpus_branches() {
    let DeviceProfile { is_software, has_anisotropy, shades_pixel_art_per_sample, waits_for_frames, .. } = GPU.profile;
    if std::env::var_os("force_gl_renderer").is_some() {
        assert_eq!([is_software, !has_anisotropy, shades_pixel_art_per_sample, waits_for_frames], [false; 4]);
    }
}
