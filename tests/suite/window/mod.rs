//! The real window, with real input.

mod budget;
mod demo;
mod desktop;
mod failures;
mod jobs;
mod panel;
mod reloading;

use crate::command_line::abtview;
use crate::support::{floor, wall};
use abtview::glam::DVec3;
use desktop::Desktop;
use serde_json::Value;

const SCENE: &str = "version = 1 # mine\n[[view]]\nname = 'door'\neye = [0, 2, 6]\ntarget = [0, 2, 0]\n[[light]]\nposition = [0, 3, 3]\nrange = 20\n";

fn level() -> String {
    format!(
        "mtllib level.mtl\no yard\n{}{}o gate\nusemtl red\n{}",
        floor(9.0),
        wall([-1.0, 1.0], [0.0, 1.0], 8.0),
        wall([-2.0, 2.0], [0.0, 4.0], 0.0)
    )
}

fn open(arguments: &str, backend: &str) -> Desktop {
    let mut desktop = Desktop::new();
    desktop.write("level.obj", level());
    desktop.write("level.mtl", "newmtl red\nKd 1 0 0\n");
    desktop.write("level.scene.toml", SCENE);
    desktop.start(&format!("level.obj --leaf-size 2 {arguments}"), backend);
    desktop.settle();
    desktop
}

fn point(frame: &Value, key: &str) -> DVec3 {
    DVec3::from_array(serde_json::from_value(frame[key].clone()).unwrap())
}

fn forward(frame: &Value) -> DVec3 {
    (point(frame, "target") - point(frame, "eye")).normalize()
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn keys_and_mouse_move_the_camera_and_the_window_survives_a_resize() {
    for backend in ["vulkan", "gl"] {
        let mut desktop = open("", backend);
        assert!(point(&desktop.after("key w"), "eye").z < 5.95, "a tap counts");
        assert!(point(&desktop.after("keydown d sleep 0.4 keyup d"), "eye").x > 0.1);
        assert!(forward(&desktop.after("key Up")).y > 0.02);
        assert!(
            forward(&desktop.after("mousedown 3 mousemove 420 240 mouseup 3")).x > 0.2,
            "dragging right turns right"
        );
        assert!(
            forward(&desktop.after("key m sleep 0.3 mousemove_relative -- -200 0")).x < -0.2,
            "the captured mouse turns"
        );
        assert_eq!(point(&desktop.after("key Escape key 1"), "eye"), DVec3::new(0.0, 2.0, 6.0));
        for size in ["300 200", "1 1", "700 500"] {
            desktop.after(&format!("windowsize {} {size}", desktop.window));
        }
        assert!((point(&desktop.after("key g"), "eye").y - 2.0).abs() > 0.05, "walking finds the floor");
        desktop.quit_with("key Escape");
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn toggles_change_the_picture_and_change_it_back() {
    let desktop = open("--no-hud", "vulkan");
    let plain = desktop.picture();
    for key in ["t", "l", "n"] {
        desktop.after(&format!("key {key}"));
        assert!(desktop.picture() != plain, "{key}");
        desktop.after(&format!("key {key}"));
        assert!(desktop.picture() == plain, "{key} again");
    }
    let unculled = desktop.after("key c");
    assert!(unculled["cull"] == "none" && unculled["triangles"] == 6 && desktop.picture() == plain);
    assert_eq!(
        desktop.after("key c key f keydown Left sleep 1.5 keyup Left")["triangles"],
        4,
        "frozen culling keeps what it kept"
    );
    assert_eq!(desktop.after("key f key Home key o key v")["triangles"], 4);
    assert!(desktop.picture() != plain);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_click_picks_a_known_triangle_and_a_double_click_glides_to_it() {
    let desktop = open("", "vulkan");
    let frame = desktop.after("mousemove 389 240 click 1");
    let picked = &frame["picked"];
    assert!(picked["object"] == "gate" && picked["material"] == "red" && picked["triangle"] == 4, "{picked}");
    assert!(point(picked, "position").distance(DVec3::new(1.0, 2.0, 0.0)) < 0.02);
    assert!(point(&desktop.after("click --repeat 2 --delay 30 1"), "eye").z < 2.0);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_saved_view_is_there_after_a_restart_and_screenshots_overwrite_nothing() {
    let mut desktop = open("", "vulkan");
    desktop.write("abtview-0001.png", "mine");
    let moved = desktop.after("key e key Left");
    desktop.input("key b key F12");
    desktop.wait_for_message("saved abtview-0002.png");
    desktop.quit_with("key Escape");
    assert_eq!(image::image_dimensions(desktop.path("abtview-0002.png")).unwrap(), (640, 480));
    assert!(std::fs::read_to_string(desktop.path("level.scene.toml")).unwrap().contains("# mine"));

    desktop.start("level.obj --view view-2", "vulkan");
    assert!(
        point(&desktop.frame(), "eye") == point(&moved, "eye")
            && forward(&desktop.frame()).distance(forward(&moved)) < 1e-4
    );
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_failed_save_keeps_the_view_and_quitting_asks_first() {
    let mut desktop = open("", "vulkan");
    desktop.write("level.scene.toml", "broken =");
    desktop.wait_for_message("the old views and lights stay");
    desktop.input("key b");
    desktop.wait_for_message("not saved");
    desktop.after("key Escape");
    desktop.write("level.scene.toml", SCENE);
    desktop.quit_with("key Return");
    assert!(std::fs::read_to_string(desktop.path("level.scene.toml")).unwrap().contains("view-2"));
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn an_edit_shows_with_the_camera_kept_and_a_broken_file_leaves_the_old_picture() {
    let desktop = open("--no-hud --shaders .", "vulkan");
    let eye = point(&desktop.after("key a"), "eye");
    let shader = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/frame.wgsl")).unwrap();
    let edits = [
        ("level.obj", level() + &wall([2.0, 4.0], [0.0, 3.0], 0.0)),
        ("level.mtl", "newmtl red\nKd 0 1 0\n".into()),
        ("level.scene.toml", SCENE.replace("20", "5")),
        ("frame.wgsl", shader.replace("let color = light", "let color = light.bgr * 0.5")),
    ];
    for (name, contents) in edits {
        let before = desktop.picture();
        desktop.write(name, contents);
        desktop.wait_for(name, || desktop.picture() != before);
        assert_eq!(point(&desktop.settle(), "eye"), eye);
    }
    let good = desktop.picture();
    let cut_off = level()[..level().len() - 18].to_string();
    for (name, contents, message) in [
        ("level.obj", "", "old level stays"),
        ("level.obj", &cut_off, "old level stays"),
        ("frame.wgsl", "fn", "old shaders stay"),
    ] {
        desktop.write(name, contents);
        desktop.wait_for_message(message);
        desktop.settle();
        assert!(desktop.picture() == good, "{name}");
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn at_rest_nothing_is_drawn_and_typing_in_the_panel_does_not_fly() {
    let desktop = open("", "vulkan");
    let (frames, ticks) = (desktop.frame_count(), desktop.cpu_ticks());
    desktop.input("mousemove 100 300 sleep 2");
    assert!(desktop.frame_count() == frames && desktop.cpu_ticks() <= ticks + 2);

    let eye = point(&desktop.after("key Tab"), "eye");
    desktop.after("mousemove 480 398 sleep 0.3 click 1");
    let before = desktop.picture();
    assert_eq!(point(&desktop.after("type wwdd"), "eye"), eye);
    assert!(desktop.picture() != before, "the filter took the letters");
    desktop.input("key ctrl+s");
    desktop.wait_for_message("saved level.scene.toml");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_flight_is_a_draft_and_the_still_picture_after_it_is_the_one_that_render_draws() {
    for (backend, quality) in
        [("vulkan", "low"), ("vulkan", "high"), ("gl", "low"), ("gl", "high"), ("gl as a GPU", "low")]
    {
        let mut desktop = Desktop::new();
        assert!(abtview(&desktop.path(""), "generate . --triangles 30000").output().unwrap().status.success());
        let views = "[[view]]\neye = [0, 2, 25]\ntarget = [0, 2, 0]\n[[view]]\neye = [4, 3, 9]\ntarget = [-3, 2, -9]\n";
        desktop.write("temple.scene.toml", format!("version = 1\n{views}[[light]]\nposition = [0, 6, 5]\nrange = 60"));
        desktop.start(&format!("temple.obj --no-hud --target-fps 5000 --quality {quality}"), backend);
        assert!(desktop.frames().iter().all(|frame| frame["scale"] == 1.0 && frame["lod"] == 0.0));
        desktop.wait_for("a simplified draft", || {
            desktop.input("keydown Left sleep 0.3 keyup Left");
            desktop.frames().iter().any(|frame| frame["scale"].as_f64() < Some(0.5) && frame["lod"] == 4.0)
        });
        desktop.input("key 2");
        desktop.wait_for("the exact picture", || {
            let frame = desktop.frame();
            point(&frame, "eye") == DVec3::new(4.0, 3.0, 9.0) && frame["scale"] == 1.0 && frame["lod"] == 0.0
        });
        desktop.settle();
        let mut render = abtview(
            &desktop.path(""),
            &format!("render temple.obj -o a.png --view view-2 --size 640x480 --quality {quality}"),
        );
        assert!(desktop::on_backend(&mut render, backend).output().unwrap().status.success());
        // At high, bounce light comes in later.
        let rendered = image::open(desktop.path("a.png")).unwrap().into_rgb8();
        desktop.wait_for(&format!("render's pixels on {backend} at {quality}"), || desktop.window_pixels() == rendered);
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_machine_that_meets_its_target_never_sees_a_draft() {
    for target in ["0.1", "off --vsync off"] {
        let desktop = open(&format!("--target-fps {target}"), "vulkan");
        desktop.after("keydown Left sleep 0.5 keyup Left");
        let frames = desktop.frames();
        assert!(frames.len() > 4 && frames.iter().all(|frame| frame["scale"] == 1.0 && frame["lod"] == 0.0));
    }
}

#[test]
#[cfg(feature = "gltf")]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_view_that_would_take_minutes_gets_a_draft_and_the_window_answers_meanwhile() {
    let mut desktop = Desktop::new();
    desktop.write("level.glb", crate::gltf::Gltf::field(400).glb());
    desktop.start("level.glb --eye 1200,900,900 --target 1200,0,-1200 --cull frustum --no-hud", "vulkan");
    let is_draft = |frame: &Value| frame["lod"].as_f64() > Some(0.0) && frame["triangles"].as_u64() < Some(1_300_000);
    desktop.wait_for("a simplified draft", || desktop.frame()["placements"].as_u64() > Some(5000));
    desktop.input("keydown w sleep 1 keyup w");
    desktop.wait_for("the camera to move", || point(&desktop.frame(), "eye").z < 899.0);
    assert!(desktop.frames().iter().all(is_draft));
    desktop.quit_with("key Escape");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn frames_under_a_sun_and_bounce_light_keep_no_memory() {
    let mut desktop = Desktop::new();
    desktop.write("level.obj", floor(9.0) + &wall([-2.0, 2.0], [0.0, 4.0], 0.0));
    desktop.write("level.scene.toml", format!("{SCENE}[[sun]]\ndirection = [1, -2, -1]\n"));
    desktop.start("level.obj --quality high --bounce on --target-fps off", "vulkan");
    desktop.input(&format!("windowsize {} 160 120", desktop.window));
    let [before, after] = [20, 100].map(|frames| {
        let first = desktop.frame_count();
        while desktop.frame_count() < first + frames {
            desktop.input("keydown a sleep 0.1 keyup a keydown d sleep 0.1 keyup d");
        }
        desktop.settle();
        desktop.megabytes()
    });
    assert!(after < before + 40, "{before} MB, and then {after}");
}
