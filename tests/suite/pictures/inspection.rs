//! The pictures that show what a level is made of: unlit, exposed, cut, hidden, and by texel and triangle size.

use super::{QUALITIES, Rig, is_near, srgb};
use crate::support::{Files, block, floor, png, sheet, wall};
use abtview::glam::Vec3;
use abtview::internals::{Cull, PALETTE, Quality, SessionAction, Shading, Tonemap};

fn painted(obj: &str) -> Files {
    Files::with_library(&format!("usemtl m0\n{obj}"), "newmtl m0\nKd 1 0.5 1\nmap_Kd a.png")
        .with("a.png", png(256, |_, _| [250, 255, 30, 255]))
        .scene("ambient = [0.1, 0.1, 0.1]\nlight = []\nexposure = 1")
}

fn palette(index: usize) -> [u8; 3] {
    srgb((Vec3::from(PALETTE[index].map(f32::from)) / 255.0).powf(2.0))
}

#[test]
#[ignore = "needs a graphics adapter"]
fn unlit_is_the_base_colour_exactly_and_exposure_counts_in_stops() {
    let mut rig = Rig::plain(&painted(&wall([-2.0, 2.0], [-2.0, 2.0], 0.0)), [0.0, 0.0, 3.0], [0.0; 3]);
    for (exposure, light) in [(None, 0.1), (Some(-1.0), 0.025), (Some(3.0), 0.4)] {
        let green = rig.draw_with(|settings| settings.exposure = exposure)[(80, 80)][1];
        assert!(green.abs_diff(srgb(Vec3::splat(light))[1]) <= 1, "{exposure:?}: {green}");
    }
    for quality in QUALITIES {
        (rig.settings.quality, rig.settings.tonemap) = (quality, Tonemap::Neutral);
        assert!(is_near(rig.draw_with(|settings| settings.shading = Shading::Unlit)[(80, 80)].0, [250, 188, 30], 1));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn texel_density_and_triangle_size_take_their_legends_colours() {
    // 256 texels over 4 units are 64 a unit, and over 16 units 16.
    for (half, index) in [(2.0, 11), (8.0, 9)] {
        let mut rig = Rig::plain(&painted(&wall([-half, half], [-half, half], 0.0)), [0.0, 0.0, 3.0], [0.0; 3]);
        assert!(is_near(
            rig.draw_with(|settings| settings.shading = Shading::TexelDensity)[(80, 80)].0,
            palette(index),
            2
        ));
    }
    // The sheet is 139 pixels wide, so its triangles have 9,600 pixels over `side` squared.
    for (side, index) in [(2, 1), (8, 4), (36, 8), (120, 12)] {
        let files = painted(&sheet(side, |at| ((at - 0.5).extend(0.0), at), |_, _| 0));
        let mut rig = Rig::plain(&files, [0.0, 0.0, 1.0], [0.0; 3]);
        assert!(
            is_near(rig.draw_with(|settings| settings.shading = Shading::TriangleSize)[(80, 80)].0, palette(index), 2),
            "{side}"
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_section_or_a_hidden_roof_shows_the_floor_and_lets_the_light_in() {
    let obj =
        format!("usemtl floor\n{}o house\nusemtl roof\n{}", floor(9.0), block([-4.0, 0.1, -4.0], [4.0, 3.0, 4.0]));
    let files = Files::with_library(&obj, "newmtl floor\nKd 0 1 0\nnewmtl roof\nKd 1 0 0")
        .scene("ambient = [0, 0, 0]\nlight = [{position = [0, 8, 0], range = 40}]");
    let mut rig = Rig::plain(&files, [0.0, 12.0, 0.1], [0.0; 3]);
    (rig.settings.cull, rig.settings.quality) = (Cull::Occlusion, Quality::High);
    let roofed = rig.draw();
    assert!(roofed[(80, 80)][0] > 200 && rig.draw_with(|settings| settings.section = Some(0.05))[(80, 80)][1] > 200);
    assert!(rig.draw_with(|settings| settings.section = None) == roofed);

    rig.session.hide("house".into());
    assert!(rig.draw()[(80, 80)][1] > 200 && rig.frame.triangles == 2);
    rig.session.show_alone(vec!["house".into()]);
    assert!(rig.draw()[(80, 80)][1] < 200 && rig.frame.triangles == 0);
    SessionAction::ShowAll.apply(&mut rig.session, &mut rig.settings).unwrap();
    assert!(rig.draw() == roofed);
}
