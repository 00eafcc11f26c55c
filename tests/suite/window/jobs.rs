//! An artist's jobs with the real mouse and keys.

use super::{forward, open, point};
use abtview::glam::DVec3;

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn the_mouse_orbits_and_selects_and_escape_steps_back_before_it_quits() {
    let mut desktop = open("--no-hud", "vulkan");
    let plain = desktop.window_pixels();
    desktop.input("mousedown 1 mousemove 360 240 mouseup 1");
    assert!(desktop.settle()["picked"].is_null(), "a drag picks nothing");
    assert_eq!(desktop.after("click 1")["picked"]["object_triangles"], 2);
    desktop.input("key F12");
    desktop.wait_for_message("saved abtview-0001.png");
    assert!(
        desktop.window_pixels() != plain && image::open(desktop.path("abtview-0001.png")).unwrap().into_rgb8() == plain
    );
    assert_eq!(desktop.after("key h")["triangles"], 2);
    assert_eq!(desktop.after("key shift+h")["triangles"], 4);

    let orbited = desktop.after("mousemove 320 240 keydown alt mousedown 1 mousemove 400 240 mouseup 1 keyup alt");
    let (eye, gate) = (point(&orbited, "eye"), DVec3::new(0.0, 2.0, 0.0));
    assert!(eye.x < -2.0 && (eye + 6.0 * forward(&orbited)).distance(gate) < 0.02 && orbited["picked"].is_null());
    assert!(point(&desktop.after("mousemove 320 240 keydown alt click 4 keyup alt"), "eye").distance(gate) < 5.0);

    assert!(desktop.after("click 1 key F1 key Escape")["picked"].is_object());
    assert!(desktop.after("key Escape")["picked"].is_null());
    desktop.quit_with("key Escape");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn at_200_percent_a_drag_turns_by_points() {
    let mut desktop = open("", "vulkan");
    let turns = [1, 2].map(|scale| {
        desktop.quit_with("key Escape");
        desktop.scale = scale;
        desktop.start("level.obj", "vulkan");
        forward(&desktop.after("mousedown 3 mousemove 420 240 mouseup 3")).x.asin()
    });
    assert!((turns[0] / turns[1] - 2.0).abs() < 0.01, "{turns:?}");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn on_colemak_f_moves_up_and_ctrl_f_freezes() {
    let mut desktop = open("", "vulkan");
    desktop.quit_with("key Escape");
    desktop.set_layout("colemak");
    desktop.start("level.obj --leaf-size 2", "vulkan");
    assert!(point(&desktop.after("key f"), "eye").y > 2.0);
    assert_eq!(desktop.after("key ctrl+f keydown Left sleep 1.5 keyup Left")["triangles"], 4);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn y_steps_through_the_ideas_where_one_can_fly_and_escape_restores_the_picture() {
    let desktop = open("--no-hud", "vulkan");
    let plain = desktop.window_pixels();
    let culls = Vec::from_iter((0..5).map(|_| desktop.after("key y")["cull"].clone()));
    assert!(culls[3] == "frustum" && culls[4] == "occlusion" && desktop.window_pixels() != plain);
    let eye = point(&desktop.frame(), "eye");
    assert!(point(&desktop.after("key w"), "eye") != eye);
    assert_eq!(desktop.after("key shift+y")["cull"], "frustum");
    desktop.after("key Escape");
    assert!(desktop.window_pixels() == plain);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn hiding_is_undone_or_saved_and_the_copied_command_opens_the_same_view() {
    let mut desktop = open("--no-hud --section 3", "vulkan");
    assert_eq!(desktop.after("click 1 key h")["triangles"], 2);
    assert_eq!(desktop.after("key ctrl+z")["triangles"], 4);
    let before = desktop.after("key Left mousemove 320 450 click 1 key h mousemove 380 240 click 1");
    let picture = desktop.window_pixels();
    desktop.input("key ctrl+c");
    let command = desktop.wait_for_message("copied: abtview ");
    desktop.input("key ctrl+s");
    desktop.wait_for_message("the section is kept with view-2");
    desktop.wait_for_message("saved level.scene.toml");
    let scene = std::fs::read_to_string(desktop.path("level.scene.toml")).unwrap();
    assert!(scene.contains("hide = [") && scene.contains("section = 3.0"), "{scene}");
    desktop.quit_with("key Tab key Escape key Escape key Escape");

    desktop.write("level.scene.toml", super::SCENE);
    desktop.start(
        &format!("--no-hud {}", command.split_once("abtview ").unwrap().1.replace(" --size 640x480", "")),
        "vulkan",
    );
    let after = desktop.settle();
    assert!(after["picked"]["object"] == "gate" && after["triangles"] == before["triangles"], "{command}");
    // All but the outline of the triangle that was clicked.
    assert!(crate::pictures::share_differing(&desktop.window_pixels(), &picture, 2) < 0.005);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_step_off_the_edge_ends_back_on_the_floor_with_a_word() {
    let desktop = open("--eye-height 2 --eye 8,2,0 --target 20,2,0", "vulkan");
    desktop.input("key g sleep 0.5 keydown w");
    desktop.wait_for_message("so you are back");
    desktop.input("keyup w");
    assert!((point(&desktop.settle(), "eye").y - 2.0).abs() < 0.01);
}
