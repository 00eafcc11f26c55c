//! Light from the sky and between surfaces.

use super::{Rig, is_near, share_differing, srgb};
use crate::support::{Files, block, floor, png, quad};
use abtview::geometry::{Ray, Triangle};
use abtview::glam::{Vec2, Vec3};
use abtview::internals::{Bounce, Quality, Shading, Switch};
use fastrand::Rng;
use image::RgbImage;

/// At `high`, with its light gathered.
fn gathered(files: &Files, eye: [f32; 3], target: [f32; 3]) -> Rig {
    let mut rig = Rig::plain(files, eye, target);
    (rig.settings.quality, rig.settings.bounce) = (Quality::High, Bounce::Auto);
    rig.gather();
    rig
}

fn bounce_alone(rig: &mut Rig) -> RgbImage {
    rig.draw_with(|settings| settings.shading = Shading::Bounce)
}

fn linear(pixel: [u8; 3]) -> Vec3 {
    Vec3::from(pixel.map(|byte| ((f32::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4) * f32::from(byte > 0)))
}

fn painted(obj: &str, mtl: &str, scene: &str) -> Files {
    Files::with_library(&format!("usemtl a\n{obj}"), format!("newmtl a\n{mtl}")).scene(scene)
}

#[test]
#[ignore = "needs a graphics adapter"]
fn an_open_floor_shows_the_sky_in_any_unit() {
    for scale in [0.001, 1.0, 1000.0] {
        let files = painted(&floor(9.0 * scale), "Kd 1 0.5 1", "sky = [0.2, 0.4, 0.6]");
        let picture = gathered(&files, [0.0, 5.0 * scale, scale], [0.0; 3]).draw();
        assert!(picture.pixels().all(|pixel| is_near(pixel.0, srgb(Vec3::new(0.2, 0.2, 0.6)), 1)), "{scale}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_glowing_furnace_sums_its_bounces() {
    // Walls that give 0.2 and pass on half come to 0.4.
    let files = painted(&block([4.0, 3.0, 5.0], [0.0; 3]), "Kd 0.5\nKe 0.2", "sky = [0, 0, 0]");
    let picture = bounce_alone(&mut gathered(&files, [1.0, 1.5, 4.0], [4.0, 1.0, 0.0]));
    let off_by = |most| picture.pixels().filter(|pixel| !is_near(pixel.0, srgb(Vec3::splat(0.4)), most)).count();
    // A few pixels in the very corners take a little from the black probes behind the walls.
    assert!(off_by(2) < picture.pixels().len() / 200 && off_by(25) == 0, "{}", off_by(2));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn skipping_the_probes_behind_a_surface_changes_next_to_nothing() {
    let obj = floor(9.0) + &block([-1.0, 0.0, -1.0], [1.0, 2.0, 1.0]) + &block([-3.0, 2.0, -3.0], [3.0, 2.1, 1.0]);
    let mut rig = gathered(&painted(&obj, "Kd 0.8 0.5 0.3", "sky = [1, 1, 1]"), [3.0, 1.5, 6.0], [0.0, 1.0, 0.0]);
    let skipped = bounce_alone(&mut rig);
    rig.settings.probe_culling = Switch::Off;
    let all = bounce_alone(&mut rig);
    assert!(skipped != all && share_differing(&skipped, &all, 2) == 0.0, "{}", share_differing(&skipped, &all, 2));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_sealed_room_beside_a_sunlit_one_is_black_in_its_corners_and_in_its_mirrors() {
    // One floor runs under both, and the rooms may stand askew to the probes.
    for (length, turn) in [(5.0, 0.0), (40.0, 0.5)] {
        let walls = [
            block([-0.15, -0.15, -0.15], [length, 0.0, 4.15]),
            block([-0.15, 3.0, -0.15], [3.15, 3.15, 4.15]),
            block([-0.15, 0.0, 0.0], [0.0, 3.0, 4.0]),
            block([3.0, 0.0, 0.0], [3.15, 3.0, 4.0]),
            block([-0.15, 0.0, -0.15], [length, 3.0, 0.0]),
            block([-0.15, 0.0, 4.0], [length, 3.0, 4.15]),
        ];
        let turned = |point: [f32; 3]| (abtview::glam::Quat::from_rotation_y(turn) * Vec3::from(point)).to_array();
        let turn_line = |line: &str| match line.strip_prefix("v ") {
            Some(numbers) => {
                let numbers: Vec<f32> = numbers.split(' ').map(|number| number.parse().unwrap()).collect();
                let [x, y, z] = turned(numbers.try_into().unwrap());
                format!("v {x} {y} {z}\n")
            }
            None => format!("{line}\n"),
        };
        let obj: String = walls.concat().lines().map(turn_line).collect();
        let scene = "eye_height = 1.7\nsky = [1, 1, 1]\nsun = [{direction = [-1, -1, 0.2], intensity = 8}]";
        let files = painted(&obj, "Kd 0.8\nPm 0.5\nPr 0.2", scene);
        let mut rig = gathered(&files, turned([1.5, 1.5, 2.0]), [0.0; 3]);
        for target in [[3.0, 0.0, 0.0], [3.0, 3.0, 4.0], [0.0, 0.0, 4.0], [0.0, 3.0, 0.0]] {
            rig.viewpoint.pose = abtview::camera::Pose::looking_at(rig.viewpoint.pose.eye, turned(target).into());
            let brightest = rig.draw().pixels().map(|pixel| pixel[0]).max();
            assert!(brightest <= Some(1), "{length}, {target:?}: {brightest:?}");
        }
        assert!(rig.draw_with(|settings| settings.bounce = Bounce::Off).pixels().all(|pixel| pixel[0] > 100));
    }
}

/// The light on a point from all round, by plain path tracing. Each triangle has a colour; there are a sun and a sky.
fn path_traced(triangles: &[(Triangle, Vec3)], to_sun: Vec3, sky: Vec3, point: Vec3, normal: Vec3) -> Vec3 {
    const PATHS: usize = 20_000;
    let first_hit = |origin, direction| {
        let hits = triangles.iter().filter_map(|face| Some((Ray { origin, direction }.hits(&face.0)?, face)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let (mut random, mut sum) = (Rng::with_seed(1), Vec3::ZERO);
    for _ in 0..PATHS {
        let (mut point, mut normal, mut share) = (point + normal * 1e-3, normal, Vec3::ONE);
        for _ in 0..12 {
            let height = 2.0 * random.f32() - 1.0;
            let around = Vec2::from_angle(std::f32::consts::TAU * random.f32()) * (1.0 - height * height).sqrt();
            let direction = (normal + around.extend(height)).normalize();
            let Some((distance, (triangle, color))) = first_hit(point, direction) else {
                sum += share * sky;
                break;
            };
            normal = triangle.scaled_normal().normalize() * -triangle.scaled_normal().dot(direction).signum();
            (point, share) = (point + direction * distance + normal * 1e-3, share * color);
            sum += share * normal.dot(to_sun).max(0.0) * f32::from(first_hit(point, to_sun).is_none());
        }
    }
    sum / PATHS as f32
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_small_box_agrees_with_a_path_tracer() {
    let ([x, y, z], corner) = (Vec3::AXES.map(|axis| (axis * 2.0).to_array()), [0.0; 3]);
    let white = quad(corner, z, x) + &quad(corner, x, y) + &quad(y, x, z);
    let obj = format!("{white}usemtl red\n{}usemtl green\n{}", quad(corner, y, z), quad(x, z, y));
    let scene = "sky = [0.2, 0.3, 0.4]\nsun = [{direction = [-0.36, -0.48, -0.8]}]";
    let files = painted(&obj, "Kd 0.7\nnewmtl red\nKd 0.8 0.1 0.1\nnewmtl green\nKd 0.1 0.7 0.1", scene);
    let level = files.load();
    let faces = level.geometry.triangles.iter().zip(&level.geometry.materials).map(|(&corners, &material)| {
        (Triangle::indexed(&level.geometry.positions, corners), level.materials[material as usize].look.diffuse)
    });
    let faces: Vec<_> = faces.collect();
    let mut rig = gathered(&files, [1.0, 1.0, 3.7], [1.0, 1.0, 0.0]);
    let picture = bounce_alone(&mut rig);
    for (point, normal) in [
        ([0.4, 0.0, 0.6], Vec3::Y),
        ([1.5, 2.0, 1.0], Vec3::NEG_Y),
        ([1.0, 1.5, 0.0], Vec3::Z),
        ([0.0, 1.2, 1.2], Vec3::X),
        ([2.0, 0.6, 0.5], Vec3::NEG_X),
    ] {
        let truth = path_traced(&faces, Vec3::new(0.36, 0.48, 0.8), Vec3::new(0.2, 0.3, 0.4), point.into(), normal);
        let shown = linear(rig.color_at(&picture, point));
        assert!((shown / truth).abs_diff_eq(Vec3::ONE, 0.1), "at {point:?}: {shown} for {truth}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn lamps_spots_and_small_glowing_things_all_bounce_with_the_floors_colour() {
    let lamp = "[[light]]\nposition = [2, 1, 2]\nrange = 3\n";
    let spot = format!("{lamp}direction = [0, -1, 0]\ncone = [40, 50]");
    let orbiting = format!("{lamp}orbit = {{radius = 30, period = 1}}");
    let ember = format!("usemtl glow\n{}", quad([2.0, 1.0, 2.0], [0.0, 0.0, 0.02], [0.0, 0.02, 0.0]));
    for (scene, extra) in [(lamp, ""), (&spot, ""), (&orbiting, ""), ("", &ember)] {
        let ceiling = quad([0.0, 2.0, 0.0], [4.0, 0.0, 0.0], [0.0, 0.0, 4.0]);
        let obj = format!("{}usemtl black\n{ceiling}{extra}", quad([0.0; 3], [0.0, 0.0, 4.0], [4.0, 0.0, 0.0]));
        let files = painted(
            &obj,
            "Kd 1 0 0\nnewmtl black\nKd 0\nnewmtl glow\nKd 0\nKe 5000 0 0",
            &format!("sky = [0, 0, 0]\n{scene}"),
        );
        let mut rig = gathered(&files, [2.0, 0.2, 2.0], [2.5, 2.0, 2.0]);
        let picture = bounce_alone(&mut rig);
        let [left, right] = [1.4, 2.6].map(|x| rig.color_at(&picture, [x, 2.0, 2.0]));
        assert!(left[0] > 50 && left[1..] == [0, 0] && is_near(left, right, 12), "{scene}{extra}: {left:?}, {right:?}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn light_passes_a_cut_outs_holes_a_section_and_what_is_hidden() {
    let lid = format!("usemtl lid\n{}", quad([-30.0, 1.0, -30.0], [60.0, 0.0, 0.0], [0.0, 0.0, 60.0]));
    let under_lid = |mtl: &str, change: &dyn Fn(&mut Rig)| {
        let files = painted(
            &(floor(30.0) + &lid),
            &format!("Kd 0\nnewmtl lid\nKd 0\n{mtl}"),
            "sky = [1, 1, 1]\neye_height = 1",
        );
        let files = files.with("stripes.png", png(128, |x, _| [if x % 4 == 0 { 0 } else { 255 }; 4]));
        let mut rig = Rig::plain(&files, [0.0, 0.5, 0.1], [0.0; 3]);
        (rig.settings.bounce, rig.settings.shading) = (Bounce::On, Shading::Bounce);
        change(&mut rig);
        rig.gather();
        linear(rig.draw()[(80, 80)].0).x
    };
    let (solid, holed) = (under_lid("", &|_| {}), under_lid("map_d -s 9 9 stripes.png", &|_| {}));
    assert!(solid < 0.01 && (holed - 0.25).abs() < 0.04, "{solid}, {holed}");
    assert!(under_lid("", &|rig| rig.settings.section = Some(0.8)) > 0.98);
    assert!(under_lid("", &|rig| rig.session.hide(rig.session.world.group_name(1).into())) > 0.98);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_metal_indoors_mirrors_the_room_and_not_the_sky() {
    let obj = format!("{}usemtl steel\n{}", block([4.0, 3.0, 4.0], [0.0; 3]), block([1.5, 1.0, 1.5], [2.5, 2.0, 2.5]));
    let files = painted(&obj, "Kd 0\nKe 0.5 0.1 0\nnewmtl steel\nKd 1\nPm 1\nPr 0.1", "sky = [0, 0, 1]");
    let shown = gathered(&files, [2.0, 1.5, 3.8], [2.0, 1.5, 0.0]).draw()[(80, 80)].0;
    assert!(is_near(shown, srgb(Vec3::new(0.5, 0.1, 0.0)), 6), "{shown:?}");
}
