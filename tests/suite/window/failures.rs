//! The window when its device is pressed, or fails.

use super::desktop::Desktop;
use super::{SCENE, open};
use crate::support::{TRIANGLE, png};

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn the_window_may_be_resized_while_a_level_uploads() {
    let mut desktop = Desktop::new();
    let (mut obj, mut library, image) = ("mtllib level.mtl\n".to_string(), String::new(), png(2048, |_, _| [99; 4]));
    for index in 0..12 {
        obj += &format!("usemtl m{index}\n{TRIANGLE}");
        library += &format!("newmtl m{index}\nmap_Kd {index}.png\n");
        desktop.write(&format!("{index}.png"), &image);
    }
    desktop.write("level.obj", obj);
    desktop.write("level.mtl", library);
    desktop.launch("level.obj", "vulkan");
    let window = desktop.input("search --sync --name ^abtview").trim().to_string();
    desktop.wait_for("the first frame", || {
        desktop.input(
            &(400..420).map(|side| format!("windowsize {window} {side} 300 sleep 0.005")).collect::<Vec<_>>().join(" "),
        );
        desktop.frame_count() > 0
    });
    desktop.quit_with(&format!("windowfocus --sync {window} key Escape"));
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_window_that_outgrows_the_memory_draws_less() {
    let mut desktop = open("--quality high", "vulkan");
    desktop.limit_memory(700);
    desktop.input(&format!("windowsize {} 8000 8000", desktop.window));
    desktop.wait_for_message("so the quality is low now");
    desktop.wait_for_message("so the window is");
    assert_eq!(desktop.after(&format!("windowsize {} 640 480", desktop.window))["triangles"], 4);
    desktop.quit_with("key Escape");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_device_error_still_asks_about_unsaved_edits() {
    let mut desktop = open("--shaders .", "vulkan");
    desktop.write("level.scene.toml", "broken =");
    desktop.input("key b");
    desktop.wait_for_message("not saved");
    desktop.write("level.scene.toml", SCENE);
    // The device refuses the pipeline of the next shading, which checking a shader does not make.
    let shader = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/debug.wgsl")).unwrap();
    let fault = "override FAULT = 1u / (1u - SHADING);\nfn tag_color(given: u32) -> vec3f {\nlet tag = given + FAULT;";
    desktop.write("debug.wgsl", shader.replace("fn tag_color(tag: u32) -> vec3f {", fault));
    desktop.wait_for_message("reloaded the shaders");
    desktop.input("key v");
    desktop.wait_for_message("Enter saves your unsaved changes");
    desktop.end_with("key Escape key Return", 1);
    assert!(std::fs::read_to_string(desktop.path("level.scene.toml")).unwrap().contains("view-2"));
}
