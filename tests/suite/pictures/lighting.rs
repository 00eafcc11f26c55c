use super::{QUALITIES, Rig, is_near, share_differing, srgb};
use crate::support::{Files, TEMPLE, block, fixture, floor, png, quad, wall};
use abtview::glam::{Vec2, Vec3};
use abtview::internals::{Falloff, PALETTE, Quality, Shading, Switch, Tonemap};

pub(super) const DARK: &str = "ambient = [0, 0, 0]\n";

/// Checks every pixel of a floor seen from above against the light that `expected` gives for its point.
pub(super) fn assert_floor(rig: &mut Rig, expected: impl Fn(Vec3) -> Vec3) {
    let (picture, view) = (rig.draw(), rig.view());
    for (x, y, pixel) in picture.enumerate_pixels() {
        let ray = view.ray_through(Vec2::new(x as f32, y as f32) + 0.5);
        let light = expected(ray.at(-ray.origin.y / ray.direction.y));
        assert!(
            is_near(pixel.0, srgb(light), if light == Vec3::ZERO { 0 } else { 2 }),
            "at {x}, {y}: {pixel:?} for {light}"
        );
    }
}

pub(super) fn lit_floor(mtl: &str, scene: &str) -> Rig {
    Rig::plain(
        &Files::with_library(&format!("usemtl a\n{}", floor(20.0)), format!("newmtl a\n{mtl}")).scene(scene),
        [0.0, 10.0, 0.0],
        [0.0; 3],
    )
}

const LIGHT: &str = "[[light]]\nposition = [1, 2, -0.5]\nrange = 4.5\ncolor = [1, 0.9, 0.5]\nintensity = 1.5\n";
const LIGHT_AT: Vec3 = Vec3::new(1.0, 2.0, -0.5);

/// What `LIGHT` gives to a point, before the angle counts.
fn light_at(point: Vec3) -> Vec3 {
    Vec3::new(1.0, 0.9, 0.5) * 1.5 * (1.0 - LIGHT_AT.distance_squared(point) / (4.5 * 4.5)).max(0.0).powi(2)
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_lit_floor_matches_the_equation_and_is_black_beyond_the_range() {
    for (quality, ambient) in QUALITIES.into_iter().flat_map(|quality| [(quality, 0.0), (quality, 0.05)]) {
        let mut rig = lit_floor("Kd 0.8 0.5 0.3", &format!("ambient = [{ambient}, {ambient}, {ambient}]\n{LIGHT}"));
        rig.settings.quality = quality;
        assert_floor(&mut rig, |point| {
            Vec3::new(0.8, 0.5, 0.3) * (ambient + light_at(point) * (LIGHT_AT - point).normalize().y)
        });
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn ks_0_is_exactly_matt_and_emissive_is_added() {
    let mut rig = lit_floor("Kd 0\nKs 0\nNs 900\nKe 0 0.1 0", &format!("{DARK}{LIGHT}"));
    assert!(rig.draw_with(|settings| settings.quality = Quality::High).pixels().all(|pixel| pixel.0 == [0, 89, 0]));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn inverse_square_matches_at_half_the_range() {
    let mut rig = lit_floor("Kd 1", &format!("{DARK}[[light]]\nposition = [0, 2, 0]\nrange = 4"));
    rig.settings.falloff = Falloff::InverseSquare;
    assert_floor(&mut rig, |point| {
        Vec3::splat(0.5625 * 4.0 / point.distance_squared(Vec3::Y * 2.0) * (Vec3::Y * 2.0 - point).normalize().y)
    });
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_tone_map_is_khronos_pbr_neutral() {
    for (emitted, mapped) in [("0.5 0.3 0.2", [0.46, 0.26, 0.16]), ("2.04 1.04 0.04", [0.9611, 0.5454, 0.1296])] {
        let mut rig = lit_floor(&format!("Ke {emitted}"), &format!("{DARK}light = []"));
        rig.settings.tonemap = Tonemap::Neutral;
        assert_floor(&mut rig, |_| mapped.into());
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn walls_shadow_the_floor_behind_them_without_acne_or_leaks_at_any_scale() {
    for scale in [0.01, 1.0, 1000.0] {
        let at = |point: [f32; 3]| point.map(|value| value * scale);
        let walls = wall([-scale, scale], [0.0, 3.0 * scale], -2.0 * scale)
            + &quad(at([3.0, 0.0, 0.0]), at([0.0, 0.0, 1.0]), at([0.0, 3.0, 0.0]));
        let scene = format!("{DARK}[[light]]\nposition = {:?}\nrange = {}", at([0.0, 1.0, 0.0]), 12.0 * scale);
        let mut rig =
            Rig::plain(&Files::obj(floor(9.0 * scale) + &walls).scene(&scene), at([0.0, 11.0, 0.0]), [0.0; 3]);
        let [low, high] = QUALITIES.map(|quality| rig.draw_with(|settings| settings.quality = quality));
        for behind in [[0.0, 0.0, -3.0], [2.0, 0.0, -5.0], [5.0, 0.0, 1.0]].map(at) {
            assert!(rig.color_at(&high, behind) == [0; 3] && rig.color_at(&low, behind)[0] > 40, "{behind:?}");
        }
        // The quarter of the floor that no wall is near, where light arrives from steep to grazing.
        let open = |picture| image::imageops::crop_imm(picture, 0, 80, 80, 80).to_image();
        assert_eq!(share_differing(&open(&low), &open(&high), 1), 0.0, "at scale {scale}");
        assert_eq!(rig.frame.shadow_faces, 6);
        assert!(rig.draw() == high && rig.frame.shadow_faces == 0, "a still scene redraws no face");
        assert!(rig.draw_with(|settings| settings.shadow_cache = Switch::Off) == high && rig.frame.shadow_faces == 6);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_far_light_does_not_leak_into_the_corners_of_a_closed_room() {
    let walls = block([10.0, 3.0, 6.0], [0.0; 3]) + &block([-0.2; 3], [10.2, 3.2, 6.2]);
    let files = Files::obj(walls).scene(&format!("{DARK}[[light]]\nposition = [-50, 30, 20]\nrange = 400"));
    for target in [[10.0, 1.5, 0.0], [0.0, 1.5, 6.0]] {
        let mut rig = Rig::plain(&files, [5.0, 1.5, 3.0], target);
        assert!(rig.draw_with(|settings| settings.quality = Quality::High).pixels().all(|pixel| pixel.0 == [0; 3]));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_cut_out_casts_its_shape_on_every_face_of_the_cube() {
    for axis in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
        let (across, up) = axis.any_orthonormal_pair();
        let sheet = |distance: f32| {
            quad(((axis - 0.5 * (across + up)) * distance).into(), (across * distance).into(), (up * distance).into())
        };
        let files = Files::with_library(
            &format!("{}usemtl stencil\n{}", sheet(4.0), sheet(1.0)),
            "newmtl stencil\nmap_d mask.png",
        )
        .with("mask.png", png(2, |x, y| if x == 0 && y == 0 { [255; 4] } else { [0; 4] }))
        .scene(&format!("{DARK}[[light]]\nposition = [0, 0, 0]\nrange = 20"));
        let mut rig = Rig::plain(&files, (axis * 1.2).into(), (axis * 4.0).into());
        let picture = rig.draw_with(|settings| settings.quality = Quality::High);
        let is_dark = |[x, y]: [f32; 2]| rig.color_at(&picture, (axis * 4.0 + across * x + up * y).into()) == [0; 3];
        assert_eq!(
            [[-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].map(is_dark),
            [true, false, false, false],
            "{axis}"
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_normal_map_leans_towards_rising_u_and_v() {
    for (texel, towards) in [([218, 128, 218, 255], Vec3::X), ([128, 218, 218, 255], Vec3::NEG_Z)] {
        let brightness = |side: f32| {
            let scene = format!(
                "{DARK}[[light]]\nposition = {:?}\nrange = 30",
                (towards * side * 3.0 + Vec3::Y * 2.0).to_array()
            );
            let files = Files::with_library(&format!("usemtl a\n{}", floor(5.0)), "newmtl a\nnorm n.png")
                .with("n.png", png(2, |_, _| texel))
                .scene(&scene);
            Rig::plain(&files, [0.0, 5.0, 1.0], [0.0; 3]).draw_with(|settings| settings.quality = Quality::High)
                [(80, 80)][0]
        };
        assert!(brightness(1.0) > 200 && brightness(-1.0) == 0, "{towards}");
    }
}

/// `ABTVIEW_UPDATE_REFERENCES=1` writes the references anew; look at them before committing.
#[test]
#[ignore = "needs a graphics adapter"]
fn the_temple_looks_like_its_reference_pictures() {
    let mut rig = Rig::new(TEMPLE.clone(), [320, 180]);
    // The same references serve every adapter.
    rig.settings.nearest_mipmap = Switch::Off;
    for (name, quality) in
        [("court", Quality::Low), ("hall", Quality::Low), ("court", Quality::High), ("hall", Quality::High)]
    {
        rig.viewpoint.pose =
            rig.session.world.pose_of(TEMPLE.scene.bookmarks.iter().find(|view| view.name == name).unwrap());
        let picture = rig.draw_with(|settings| settings.quality = quality);
        let path = fixture(&format!("references/{name}-{quality:?}.png").to_lowercase());
        if std::env::var_os("ABTVIEW_UPDATE_REFERENCES").is_some() {
            picture.save(&path).unwrap();
        }
        // Drivers differ along edges and in lattices, so the means of blocks are compared.
        let blocks = |image: &image::RgbImage| image::imageops::thumbnail(image, 40, 20);
        let reference = blocks(&image::open(&path).unwrap().into_rgb8());
        assert!(share_differing(&blocks(&picture), &reference, 6) < 0.04, "{path:?}");
        let brighter = rig.draw_with(|settings| settings.exposure = Some(0.15));
        assert!(share_differing(&blocks(&brighter), &reference, 6) > 0.2, "a tenth more light is caught");
        rig.settings.exposure = None;
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn light_count_has_a_colour_for_each_count_and_hatches_what_is_over_budget() {
    for count in [1, 7, 16] {
        let mut rig = lit_floor("", &format!("{}[budget]\nlights = 7", LIGHT.repeat(count)));
        let picture = rig.draw_with(|settings| settings.shading = Shading::LightCount);
        // Straight below the eye, and between the printed figures.
        let patch: Vec<[u8; 3]> = (76..84).map(|x| picture[(x, 80)].0).collect();
        let shown = |color: [u8; 3]| srgb((Vec3::from(color.map(f32::from)) / 255.0).powf(2.0));
        let matching = patch.iter().filter(|&&pixel| is_near(pixel, shown(PALETTE[count]), 2)).count();
        assert_eq!(matching, if count > 7 { 5 } else { 8 }, "{count}: {patch:?}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn ambient_occlusion_darkens_a_corner_and_leaves_the_open_floor() {
    let room = floor(20.0) + &wall([-20.0, 20.0], [0.0, 20.0], 0.0);
    let mut rig = Rig::plain(&Files::obj(room).scene("ambient = [1, 1, 1]\nlight = []"), [0.0, 3.0, 4.0], [0.0; 3]);
    let [low, high] = QUALITIES.map(|quality| {
        let picture = rig.draw_with(|settings| settings.quality = quality);
        [0.04, 2.0].map(|z| rig.color_at(&picture, [0.0, 0.0, z])[0])
    });
    assert!(low[0] == low[1] && high[1].abs_diff(low[1]) <= 1 && high[0] + 15 < low[0], "{low:?}, {high:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_sky_glows_at_the_horizon_and_only_at_high_quality() {
    let mut rig = Rig::plain(&Files::obj(floor(1.0)).scene("light = []"), [0.0, 50.0, 0.0], [6.0, 50.0, -8.0]);
    let [low, high] = QUALITIES.map(|quality| rig.draw_with(|settings| settings.quality = quality));
    assert!(low.pixels().all(|pixel| *pixel == low[(0, 0)]));
    let [above, horizon, below] = [2, 79, 157].map(|row| high[(80, row)].0);
    assert!(is_near(horizon, srgb(Vec3::new(0.85, 0.47, 0.26)), 6), "{horizon:?}");
    assert!(above[2] > above[0] && is_near(below, srgb(Vec3::new(0.075, 0.075, 0.1)), 2), "{above:?}, {below:?}");
}
