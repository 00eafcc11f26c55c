use super::{QUALITIES, Rig, is_near, share_differing, srgb};
use crate::support::{Files, encode, png, temple_level, wall};
use abtview::glam::Vec3;
use abtview::internals::{AuditOptions, AuditProgress, audit};
use abtview::internals::{Backfaces, Cull, Overlay, Settings, Shading};
use clap::ValueEnum;
use image::{ImageFormat, RgbImage};

pub(super) const EVEN_LIGHT: &str = "ambient = [1, 1, 1]\nlight = []";
const COLORS: &str = "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n";
pub(super) const RED: [u8; 3] = [255, 0, 0];
pub(super) const GREEN: [u8; 3] = [0, 255, 0];
pub(super) const BLUE: [u8; 3] = [0, 0, 255];
pub(super) const WHITE: [u8; 3] = [255; 3];
/// The middles of a unit wall's quarters, in reading order.
const QUARTERS: [[f32; 3]; 4] = [[-0.5, 0.5, 0.0], [0.5, 0.5, 0.0], [-0.5, -0.5, 0.0], [0.5, -0.5, 0.0]];

fn unit_wall(material: &str, z: f32) -> String {
    format!("usemtl {material}\n{}", wall([-1.0, 1.0], [-1.0, 1.0], z))
}

pub(super) fn four_colors() -> RgbImage {
    RgbImage::from_fn(128, 128, |x, y| [RED, GREEN, BLUE, WHITE][(y / 64 * 2 + x / 64) as usize].into())
}

pub(super) fn assert_quarters(files: Files, expected: [[u8; 3]; 4]) {
    let mut rig = Rig::plain(&files.scene(EVEN_LIGHT), [0.0, 0.0, 3.0], [0.0; 3]);
    for quality in QUALITIES {
        let picture = rig.draw_with(|settings| settings.quality = quality);
        let got = QUARTERS.map(|point| rig.color_at(&picture, point));
        assert!(got.iter().zip(expected).all(|(&got, expected)| is_near(got, expected, 3)), "{got:?} at {quality:?}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_texture_is_the_right_way_up_in_every_format() {
    for (name, format) in [
        ("a.png", ImageFormat::Png),
        ("a.tga", ImageFormat::Tga),
        ("a.bmp", ImageFormat::Bmp),
        ("a.jpg", ImageFormat::Jpeg),
    ] {
        let files = Files::with_library(&unit_wall("a", 0.0), format!("newmtl a\nmap_Kd {name}"));
        assert_quarters(files.with(name, encode(four_colors(), format)), [RED, GREEN, BLUE, WHITE]);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn scale_offset_and_clamp_move_a_texture() {
    for (options, expected) in [
        ("-o 0.5 0", [GREEN, RED, WHITE, BLUE]),
        ("-o 0.5 0 -clamp on", [GREEN, GREEN, WHITE, WHITE]),
        ("-s 1 0.5", [BLUE, WHITE, BLUE, WHITE]),
    ] {
        let files = Files::with_library(&unit_wall("a", 0.0), format!("newmtl a\nmap_Kd {options} a.png"));
        assert_quarters(files.with("a.png", encode(four_colors(), ImageFormat::Png)), expected);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn faces_of_mixed_form_keep_their_uvs_and_vertex_colours_show() {
    let plain = "v 5 0 0\nv 6 0 0\nv 5 1 0\nvn 0 0 1\nf -3 -2 -1\nf -3//1 -2//1 -1//1\n";
    let files =
        Files::with_library(&format!("usemtl a\n{plain}{}{plain}", unit_wall("a", 0.0)), "newmtl a\nmap_Kd a.png");
    assert_quarters(files.with("a.png", encode(four_colors(), ImageFormat::Png)), [RED, GREEN, BLUE, WHITE]);
    assert_quarters(Files::obj("v -3 -1 0 0 1 0\nv 3 -1 0 0 1 0\nv 0 3 0 0 1 0\nf 1 2 3"), [GREEN; 4]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_mask_cuts_whether_it_is_in_alpha_or_in_colour() {
    for (opaque, clear) in [([0, 0, 0, 255], [255, 255, 255, 0]), ([255; 4], [0, 0, 0, 255])] {
        let files = Files::with_library(
            &(unit_wall("blue", 0.0) + &unit_wall("red", -0.01)),
            format!("{COLORS}map_d mask.png"),
        );
        assert_quarters(
            files.with("mask.png", png(128, |x, y| if x < 64 && y < 64 { clear } else { opaque })),
            [RED, BLUE, BLUE, BLUE],
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn glass_is_blended_back_to_front_and_a_doubled_pane_counts_once() {
    let obj = [
        unit_wall("clear", 0.0),
        "f -1 -2 -3 -4\n".into(),
        unit_wall("tinted", -0.01),
        unit_wall("clear", -0.02),
        unit_wall("red", -0.03),
    ]
    .concat();
    let files =
        Files::with_library(&obj, format!("{COLORS}newmtl clear\nKd 0 1 0\nd 0.5\nnewmtl tinted\nKd 0 0 1\nTr 0.5"));
    assert_quarters(files, [srgb(Vec3::new(0.125, 0.625, 0.25)); 4]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn of_two_faces_back_to_back_the_one_facing_the_camera_shows() {
    let obj = format!("usemtl red\n{}usemtl blue\nf 4 3 2 1", wall([-99.0, 99.0], [-99.0, 99.0], 0.0));
    for (side, color) in [(1.0, RED), (-1.0, BLUE)] {
        let mut rig =
            Rig::plain(&Files::with_library(&obj, COLORS).scene(EVEN_LIGHT), [1.0, 2.0, 4.0 * side], [3.0, 1.0, 0.0]);
        assert!(rig.draw().pixels().all(|pixel| pixel.0 == color));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_back_face_is_lit_culled_or_highlighted() {
    let files = Files::with_library(&unit_wall("blue", 0.0), COLORS)
        .scene("ambient = [0, 0, 0]\n[[light]]\nposition = [0, 0, -2]\nrange = 900");
    let mut rig = Rig::plain(&files, [0.0, 0.0, -3.0], [0.0; 3]);
    let [drawn, culled, highlighted] = [Backfaces::Draw, Backfaces::Cull, Backfaces::Highlight]
        .map(|mode| rig.draw_with(|settings| settings.backfaces = mode));
    assert!(drawn[(80, 80)].0 == BLUE && culled[(80, 80)] == culled[(0, 0)] && highlighted[(80, 80)][0] == 255);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_tile_of_pixel_art_is_crisp_and_its_neighbours_never_bleed_in() {
    let atlas = png(128, |x, y| if x < 16 && y >= 112 { [0, 255 * (x / 8) as u8, 255, 255] } else { [255, 0, 0, 255] });
    let tiles: String = (0..1600)
        .map(|tile| [(tile % 40) as f32, (tile / 40) as f32])
        .map(|[x, y]| wall([x - 20.0, x - 19.0], [y - 20.0, y - 19.0], 0.0))
        .collect();
    let files = Files::with_library(&format!("usemtl a\n{tiles}"), "newmtl a\nmap_Kd -s 0.125 0.125 atlas.png")
        .with("atlas.png", atlas)
        .scene(EVEN_LIGHT);
    let mut near = Rig::plain(&files, [0.5, 0.5, 0.3], [0.5, 0.5, 0.0]);
    assert!(near.draw().pixels().all(|pixel| matches!(pixel[1], 0 | 255)));
    let mut far = Rig::plain(&files, [0.3, 0.2, 17.0], [2.0, 1.0, 0.0]);
    for quality in QUALITIES {
        assert!(far.draw_with(|settings| settings.quality = quality).pixels().all(|pixel| pixel[0] < 3), "{quality:?}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_shading_and_overlay_gives_a_picture_of_its_own() {
    let mut rig = Rig::new(temple_level(Some(30_000)), [240, 136]);
    let base = Settings { cull: Cull::Occlusion, ..rig.settings.clone() };
    rig.viewpoint.cull_from = Some(rig.session.world.pose_of(&rig.session.document.views()[2]));
    let options = rig.session.audit_options(&base, [64, 36].into());
    let progress = AuditProgress { show: &|_, _| {}, is_cancelled: &false.into() };
    let audit = audit(&rig.session.world, &[], &AuditOptions { spacing: Some(8.0), ..options }, progress).unwrap();
    rig.session.heat_map = Some(audit.heat_map(&rig.session.world).into());
    let shadings = Shading::value_variants().iter().map(|&shading| Settings { shading, ..base.clone() });
    let overlays =
        Overlay::value_variants().iter().map(|&overlay| Settings { overlays: vec![overlay], ..base.clone() });
    let all = shadings.chain(overlays);
    let pictures: Vec<_> = all.map(|chosen| rig.draw_with(|settings| *settings = chosen)).collect();
    for (index, picture) in pictures.iter().enumerate() {
        assert!(pictures[..index].iter().all(|other| share_differing(picture, other, 8) > 0.005), "picture {index}");
    }
}
