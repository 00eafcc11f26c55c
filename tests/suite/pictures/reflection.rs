//! The metal-roughness model, against glTF's appendix B written out plainly.

use super::lighting::{DARK, lit_floor};
use super::{Rig, is_near, srgb};
use crate::support::{Files, floor};
use abtview::glam::{Vec2, Vec3};
use abtview::internals::{Quality, Shading};
use std::f32::consts::PI;

/// D · V of a floor.
fn lobe(roughness: f32, to_eye: Vec3, to_light: Vec3) -> f32 {
    let (alpha_squared, halfway) = (roughness.powi(4), (to_eye + to_light).normalize());
    let distribution = alpha_squared / (PI * (halfway.y.powi(2) * (alpha_squared - 1.0) + 1.0).powi(2));
    let masking = |a: f32, b: f32| a * (alpha_squared + (1.0 - alpha_squared) * b * b).sqrt();
    distribution * 0.5 / (masking(to_eye.y, to_light.y) + masking(to_light.y, to_eye.y))
}

/// Evenly over the upper half of the sphere.
fn directions(count: usize) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |index| {
        let height = (index as f32 + 0.5) / count as f32;
        let around = Vec2::from_angle(index as f32 * 2.399_963) * (1.0 - height * height).sqrt();
        Vec3::new(around.x, height, around.y)
    })
}

#[test]
#[ignore = "needs a graphics adapter"]
fn plastic_and_metal_follow_appendix_b() {
    let (base, to_sun) = (Vec3::new(0.9, 0.5, 0.1), Vec3::new(0.3, 1.0, -0.2).normalize());
    for (metallic, roughness) in [(0.0, 0.3), (0.0, 0.8), (1.0, 0.4), (1.0, 1.0), (0.5, 0.6)] {
        let sun = format!("{DARK}[[sun]]\ndirection = {:?}\nintensity = 0.5", (-to_sun).to_array());
        let mut rig = lit_floor(&format!("Kd 0.9 0.5 0.1\nPm {metallic}\nPr {roughness}"), &sun);
        let (picture, view) = (rig.draw_with(|settings| settings.quality = Quality::High), rig.view());
        for (x, y, pixel) in picture.enumerate_pixels().step_by(97) {
            let to_eye = -view.ray_through(Vec2::new(x as f32, y as f32) + 0.5).direction;
            let f0 = Vec3::splat(0.04).lerp(base, metallic);
            let fresnel = f0.lerp(Vec3::ONE, (1.0 - to_eye.dot((to_eye + to_sun).normalize())).powi(5));
            // What one bounce among the facets loses is given back.
            let kept =
                directions(4000).map(|way| lobe(roughness, to_eye, way) * way.y).sum::<f32>() * 2.0 * PI / 4000.0;
            let specular = fresnel * lobe(roughness, to_eye, to_sun) * (1.0 + f0 * (1.0 / kept - 1.0));
            let light = (base * (1.0 - metallic) * 0.96 + PI * specular) * 0.5 * to_sun.y;
            let expected = srgb(light.min(Vec3::ONE));
            assert!(is_near(pixel.0, expected, 6), "{metallic}, {roughness} at {x}, {y}: {pixel:?} for {expected:?}");
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_white_furnace_gains_no_energy_and_loses_little() {
    let sun = |way: Vec3| format!("[[sun]]\ndirection = {:?}\nintensity = 0.005\nshadow = false\n", (-way).to_array());
    let suns = format!("{DARK}{}", directions(200).map(sun).collect::<String>());
    // The suns are too far apart for a smooth surface.
    for (scene, roughnesses) in [("sky = [0.5, 0.5, 0.5]", [0.0, 0.5, 1.0]), (&suns, [0.7, 0.85, 1.0])] {
        for (metallic, roughness) in [0.0, 1.0].into_iter().flat_map(|metal| roughnesses.map(|rough| (metal, rough))) {
            let mtl = format!("newmtl a\nKd 1\nPm {metallic}\nPr {roughness}");
            let files = Files::with_library(&format!("usemtl a\n{}", floor(50.0)), mtl).scene(scene);
            let mut rig = Rig::plain(&files, [0.0, 1.0, 1.2], [0.0; 3]);
            let picture = rig.draw_with(|settings| settings.quality = Quality::High);
            let allowed = srgb(Vec3::splat(0.45))[0]..=srgb(Vec3::splat(0.5))[0] + 1;
            let odd = picture.pixels().find(|pixel| !allowed.contains(&pixel[0]));
            assert_eq!(odd, None, "{metallic}, {roughness}, {}", &scene[..9]);
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_metal_mirrors_a_stated_sky_which_is_the_background_and_the_only_light() {
    let files = Files::with_library(&format!("usemtl a\n{}", floor(1.0)), "newmtl a\nKd 1 0.5 0\nPm 1\nPr 0.1");
    let mut rig = Rig::plain(&files.scene("sky = [0.2, 0.4, 0.6]"), [0.0, 5.0, 0.0], [0.0; 3]);
    for quality in super::QUALITIES {
        let picture = rig.draw_with(|settings| settings.quality = quality);
        assert!(is_near(picture[(80, 80)].0, srgb(Vec3::new(0.2, 0.2, 0.0)), 2), "{:?}", picture[(80, 80)]);
        assert!(is_near(picture[(0, 0)].0, srgb(Vec3::new(0.2, 0.4, 0.6)), 1) && rig.frame.lights == 0);
    }
    let grey =
        [Shading::Metallic, Shading::Roughness].map(|shading| rig.draw_with(|all| all.shading = shading)[(80, 80)].0);
    assert!(grey[0] == [255; 3] && is_near(grey[1], [26; 3], 1), "{grey:?}");
}
