use super::lighting::{DARK, assert_floor, lit_floor};
use super::{QUALITIES, Rig, share_differing};
use crate::support::{Files, block, floor, quad};
use abtview::glam::Vec3;
use abtview::internals::{Quality, Switch};

const SUN: &str = "[[sun]]\ndirection = [3, -4, 0]\nintensity = 0.5\n";

fn spot(degrees: [f32; 2]) -> String {
    format!(
        "{DARK}[[light]]\nposition = [0, 4, 0]\nrange = 9\ndirection = [0.2, -1, 0]\ncone = {degrees:?}\nfalloff = 'physical'\nintensity = 12\n"
    )
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_spot_has_gltfs_cone_and_falloff_and_a_sun_is_alike_everywhere() {
    for quality in QUALITIES {
        let mut rig = lit_floor("Kd 1", &(spot([20.0, 35.0]) + SUN));
        rig.settings.quality = quality;
        assert_floor(&mut rig, |point| {
            let (way, distance) = (point - Vec3::Y * 4.0).normalize_and_length();
            let [inner, outer] = [20_f32, 35.0].map(|degrees| degrees.to_radians().cos());
            let cone = ((way.dot(Vec3::new(0.2, -1.0, 0.0).normalize()) - outer) / (inner - outer)).clamp(0.0, 1.0);
            let falloff = (1.0 - (distance / 9.0).powi(4)).max(0.0) / distance.powi(2);
            Vec3::splat(0.5 * 0.8 + 12.0 * falloff * cone * cone * -way.y).min(Vec3::ONE)
        });
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_narrow_spot_casts_its_shadow_from_one_map() {
    let shade = quad([0.0, 2.0, 0.0], [0.0, 0.0, 0.5], [0.5, 0.0, 0.0]);
    for (degrees, maps) in [(40.0, 1), (80.0, 6)] {
        let files = Files::obj(floor(9.0) + &shade).scene(&spot([degrees - 5.0, degrees]));
        let mut rig = Rig::plain(&files, [0.5, 1.9, 0.01], [0.5, 0.0, 0.0]);
        let picture = rig.draw_with(|settings| settings.quality = Quality::High);
        let is_dark = [[0.8, 0.8], [0.8, -0.3], [-0.3, 0.8], [1.2, 0.8]]
            .map(|[x, z]| rig.color_at(&picture, [x, 0.0, z]) == [0; 3]);
        assert_eq!((is_dark, rig.frame.shadow_faces), ([true, false, false, false], maps));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_suns_shadows_are_sharp_nearby_reach_across_the_level_and_do_not_shimmer() {
    for scale in [0.01, 1000.0] {
        let at = |point: [f32; 3]| point.map(|value| value * scale);
        let post = block(at([0.0, 0.0, -0.1]), at([0.2, 2.0, 0.1]));
        let tower = block(at([-5.0, 0.0, -320.0]), at([5.0, 60.0, -300.0]));
        let obj = floor(400.0 * scale) + &post + &tower;
        let mut rig =
            Rig::plain(&Files::obj(obj).scene(&format!("{DARK}{SUN}")), at([1.0, 2.0, 1.0]), at([1.0, 0.0, 0.0]));
        rig.settings.quality = Quality::High;
        let near = rig.draw();
        let is_dark = |rig: &Rig, picture, point| rig.color_at(picture, at(point)) == [0; 3];
        assert!(is_dark(&rig, &near, [1.5, 0.0, 0.0]) && rig.frame.shadow_faces > 3);
        assert!(!is_dark(&rig, &near, [1.5, 0.0, 0.16]) && !is_dark(&rig, &near, [1.8, 0.0, 0.0]));
        assert!(rig.draw() == near && rig.frame.shadow_faces == 0, "a still scene redraws no cascade");
        assert!(rig.draw_with(|settings| settings.shadow_cache = Switch::Off) == near);

        // Moving sideways by whole pixels over a flat floor only shifts its picture, even when the maps move too.
        rig.viewpoint.pose = abtview::camera::Pose::looking_along(rig.to_level(at([1.0, 1.5, 0.0])), Vec3::NEG_Y);
        let (before, pixel) = (rig.draw(), 1.5 * scale / rig.view().focal_length());
        rig.viewpoint.pose.eye += rig.viewpoint.pose.rotation() * Vec3::X * 60.0 * pixel;
        let part = |picture, left| image::imageops::crop_imm(picture, left, 40, 80, 80).to_image();
        let (after, shown) = (rig.draw(), part(&before, 70));
        assert!(shown.pixels().any(|pixel| pixel[0] == 0) && share_differing(&shown, &part(&after, 10), 24) < 0.002);

        rig.viewpoint.pose = abtview::camera::Pose::looking_at(
            rig.to_level(at([25.0, 90.0, 0.0])),
            rig.to_level(at([25.0, 0.0, -310.0])),
        );
        rig.settings.fov = 20.0;
        let far = rig.draw();
        assert!(is_dark(&rig, &far, [30.0, 0.0, -310.0]) && !is_dark(&rig, &far, [60.0, 0.0, -310.0]));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_sun_does_not_leak_into_a_closed_room() {
    let walls = block([10.0, 3.0, 6.0], [0.0; 3]) + &block([-0.15; 3], [10.15, 3.15, 6.15]);
    let files = Files::obj(walls).scene(&format!("{DARK}[[sun]]\ndirection = [5, -3, -2]\nintensity = 9"));
    for target in [[10.0, 1.5, 0.0], [0.0, 1.5, 6.0]] {
        let mut rig = Rig::plain(&files, [5.0, 1.5, 3.0], target);
        assert!(rig.draw_with(|settings| settings.quality = Quality::High).pixels().all(|pixel| pixel.0 == [0; 3]));
    }
}
