//! What a level with no scene file looks like when it opens.

use super::{QUALITIES, Rig};
use crate::support::{Files, block, floor};

#[test]
#[ignore = "needs a graphics adapter"]
fn a_dark_hall_and_a_white_one_are_both_well_exposed() {
    for color in [0.04, 0.2, 0.9] {
        let hall = format!("usemtl a\n{}", block([8.0, 4.0, 40.0], [0.0; 3]));
        let mut rig = Rig::new(Files::with_library(&hall, format!("newmtl a\nKd {color}")).load(), [160, 90]);
        for quality in QUALITIES {
            let picture = rig.draw_with(|settings| settings.quality = quality);
            let mean = picture.iter().map(|&value| f32::from(value) / 255.0).sum::<f32>() / picture.len() as f32;
            assert!((0.3..0.7).contains(&mean), "{mean} for {color} at {quality:?}");
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_roof_and_the_two_walls_of_an_untextured_house_differ_without_shadows() {
    let mut rig = Rig::new(Files::obj(floor(12.0) + &block([-4.0, 0.0, -4.0], [4.0, 5.0, 4.0])).load(), [320, 180]);
    let picture = rig.draw();
    let [roof, front, side] =
        [[0.0, 5.0, 0.0], [0.0, 2.5, 4.0], [4.0, 2.5, 0.0]].map(|point| i32::from(rig.color_at(&picture, point)[1]));
    assert!(roof - front > 12 && front - side > 40 && side > 50, "{roof} {front} {side}");
}
