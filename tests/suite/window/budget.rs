//! The audit in the window.

use super::{forward, open, point};
use crate::command_line::json_of;

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn j_lays_a_heat_map_on_the_map_where_a_click_goes_to_a_spots_worst_view() {
    let desktop = open("--no-hud --eye-height 2", "vulkan");
    let plain = desktop.picture();
    desktop.input("key j");
    desktop.wait_for_message("audit: no budget is set");
    desktop.settle();
    assert!(desktop.picture() != plain);

    let frame = desktop.after("mousemove 430 270 click 1");
    let audit = json_of(&desktop.path(""), "audit level.obj --leaf-size 2 --eye-height 2 --size 640x480 --quality low");
    let eye = point(&frame, "eye");
    let spot = audit["map"].as_array().unwrap().iter().find(|spot| point(spot, "eye").distance(eye) < 1e-4).unwrap();
    assert!(eye.x < 0.0 && eye.z < 0.0 && frame["picked"].is_null(), "{frame}");
    assert!(forward(&frame).distance(forward(spot)) < 1e-4);
    let next = point(&desktop.after("key shift+j"), "eye");
    assert!(audit["worst"].as_array().unwrap().iter().any(|place| point(place, "eye").distance(next) < 1e-4));
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn the_hud_marks_a_view_that_is_over_budget() {
    let [within, over] = [100, 1].map(|limit| {
        let picture = open(&format!("--budget parts={limit}"), "vulkan").window_pixels();
        let is_alarm = |&[red, green, blue]: &[u8; 3]| red > 220 && (90..140).contains(&green) && blue < green;
        picture.pixels().filter(|pixel| is_alarm(&pixel.0)).count()
    });
    assert!(within == 0 && over > 20, "{within}, {over}");
}
