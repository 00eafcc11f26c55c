//! examples/demo.rs, in a window.

use super::desktop::Desktop;
use super::{SCENE, level};
use std::path::Path;
use std::process::Command;

#[test]
fn the_demo_uses_only_the_public_library() {
    assert!(!include_str!("../../../examples/demo.rs").contains("internals"));
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn the_demo_draws_a_lit_level_flies_and_toggles_culling() {
    let mut desktop = Desktop::new();
    desktop
        .write("level.obj", level().replace("o gate", "usemtl behind\nv 0 0 9\nv 1 0 9\nv 0 1 9\nf -3 -2 -1\no gate"));
    desktop.write("level.mtl", "newmtl red\nKd 1 0 0\n");
    desktop.write("level.scene.toml", SCENE.replace("20", "6"));
    // `cargo test` builds the examples beside the binary.
    let mut demo = Command::new(Path::new(env!("CARGO_BIN_EXE_abtview")).with_file_name("examples/demo"));
    demo.arg(desktop.path("level.obj")).env("WGPU_BACKEND", "vulkan");
    desktop.run(demo);
    let window = desktop.input("search --sync --name ^demo").trim().to_string();
    desktop.input(&format!("windowsize {window} 640 480 windowfocus --sync {window}"));
    let has_title = |title: &str| desktop.input(&format!("getwindowname {window}")).trim() == title;

    // The middle of the gate is √10 from a light with a range of 6, and faces it at a cosine of 3/√10.
    let lit = 0.05 + (1.0_f32 - 10.0 / 36.0).powi(2) * 3.0 / 10_f32.sqrt();
    let red = (1.055 * lit.powf(1.0 / 2.4) - 0.055) * 255.0;
    let shows_gate = || {
        let picture = desktop.window_pixels();
        let [middle, sky] = [picture[(320, 240)].0, picture[(320, 5)].0];
        (f32::from(middle[0]) - red).abs() < 2.0 && middle[1..] == [0, 0] && sky == [0; 3]
    };
    desktop.wait_for("the gate", shows_gate);
    desktop.wait_for("culling", || has_title("demo: 6 triangles in 2 draws"));
    desktop.input("key c");
    desktop.wait_for("no culling", || has_title("demo: 7 triangles in 3 draws"));
    assert!(shows_gate());
    desktop.input("keydown d");
    desktop.wait_for("the gate to pass by", || desktop.window_pixels()[(320, 200)].0 == [0; 3]);
}
