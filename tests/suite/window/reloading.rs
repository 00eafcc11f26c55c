//! The window follows its files through what exporters and build scripts do to them.

use super::desktop::Desktop;
use super::{SCENE, level, open};
use crate::support::wall;
use std::fs;

/// The level with so many more walls in view.
fn grown(walls: usize) -> String {
    level() + &wall([2.0, 4.0], [0.0, 3.0], 0.0).repeat(walls)
}

fn wait_for_walls(desktop: &Desktop, walls: usize) {
    desktop.wait_for(&format!("{walls} more walls"), || desktop.frame()["triangles"] == 6 + 2 * walls);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn the_export_folder_may_be_deleted_and_remade_or_swapped() {
    let mut desktop = Desktop::new();
    let export = |desktop: &Desktop, folder: &str, walls| {
        fs::create_dir_all(desktop.path(&format!("{folder}/maps"))).unwrap();
        desktop.write(&format!("{folder}/maps/level.mtl"), "newmtl red");
        desktop.write(&format!("{folder}/maps/level.obj"), grown(walls));
    };
    export(&desktop, "out", 0);
    desktop.start("out/maps/level.obj --cull none", "vulkan");
    fs::remove_dir_all(desktop.path("out")).unwrap();
    desktop.wait_for_message("old level stays");
    export(&desktop, "out", 1);
    wait_for_walls(&desktop, 1);

    export(&desktop, "new", 2);
    fs::rename(desktop.path("out"), desktop.path("old")).unwrap();
    fs::rename(desktop.path("new"), desktop.path("out")).unwrap();
    wait_for_walls(&desktop, 2);
    desktop.write("out/maps/level.obj", grown(3));
    wait_for_walls(&desktop, 3);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_level_that_was_held_back_comes_once_the_cause_is_mended() {
    let desktop = open("--cull none", "vulkan");
    desktop.write("level.obj", grown(1).replace("level.mtl", "late.mtl"));
    desktop.wait_for_message("old level stays");
    desktop.write("late.mtl", "newmtl red\nKd 0 1 0");
    wait_for_walls(&desktop, 1);

    desktop.write("level.scene.toml", "typo =");
    desktop.write("level.obj", grown(2));
    desktop.wait_for_message("old level stays");
    desktop.write("level.scene.toml", SCENE);
    wait_for_walls(&desktop, 2);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_change_of_attributes_reloads_nothing() {
    let desktop = open("--no-hud", "vulkan");
    let (frames, file) = (desktop.frame_count(), fs::File::options().write(true).open(desktop.path("level.obj")));
    let file = file.unwrap();
    file.set_permissions(file.metadata().unwrap().permissions()).unwrap();
    drop(file);
    assert!(std::process::Command::new("touch").arg(desktop.path("level.mtl")).status().unwrap().success());
    desktop.input("sleep 1.5");
    assert_eq!(desktop.frame_count(), frames);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_window_may_start_a_new_scene_file() {
    let desktop = open("--scene new.toml", "vulkan");
    desktop.input("key b");
    desktop.wait_for_message("saved new.toml");
    assert!(fs::read_to_string(desktop.path("new.toml")).unwrap().contains("view-1"));
    assert_eq!(fs::read_to_string(desktop.path("level.scene.toml")).unwrap(), SCENE);
}

#[test]
#[cfg(feature = "gltf")]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_gltf_level_follows_its_buffer_and_its_image() {
    use crate::support::png;
    use serde_json::json;
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let gltf = crate::gltf::Gltf::painted(material, &[]).with("images", json!([{"uri": "a.png"}]));
    let mut desktop = Desktop::new();
    desktop.write("a.gltf", gltf.text(Some("a.bin")));
    desktop.write("a.bin", gltf.buffer());
    desktop.write("a.png", png(4, |_, _| [255, 0, 0, 255]));
    desktop.start("a.gltf --no-hud --eye 0,0,4 --target 0,0,0", "vulkan");
    let moved = [&(-2.0_f32).to_le_bytes(), &gltf.buffer()[4..]].concat();
    for (name, contents) in [("a.png", png(4, |_, _| [0, 255, 0, 255])), ("a.bin", moved)] {
        desktop.settle();
        let before = desktop.picture();
        desktop.write(name, contents);
        desktop.wait_for(name, || desktop.picture() != before);
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn the_window_writes_a_slow_level_to_the_cache() {
    let mut desktop = super::Desktop::new();
    let json = |desktop: &super::Desktop, line| crate::command_line::json_of(&desktop.path(""), line);
    json(&desktop, "generate . --triangles 2000000");
    assert_eq!(json(&desktop, "info temple.obj --eye-height 2")["cached"], false);
    desktop.start("temple.obj --target-fps off", "vulkan");
    assert_eq!(json(&desktop, "info temple.obj --eye-height 2")["cached"], true);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn the_warning_of_a_failed_reload_is_one_whole_message_that_goes_when_the_cause_is_mended() {
    let desktop = open("", "vulkan");
    // The rows that hold the warning's colour, below the HUD.
    let warning_rows = || {
        let picture = desktop.window_pixels();
        let is_caution = |x, y| matches!(picture[(x, y)].0, [230..=255, 180..=205, ..=110]);
        (200..480).filter(|&y| (0..640).any(|x| is_caution(x, y))).collect::<Vec<u32>>()
    };
    desktop.write("level.mtl", "newmtl red\nmap_Kd a.png");
    let image = crate::support::png(64, |_, _| [0, 0, 255, 255]);
    let rows = [60, 70].map(|length| {
        desktop.write("a.png", &image[..length]);
        desktop.wait_for_message("old level stays");
        desktop.settle();
        warning_rows()
    });
    assert!(rows.iter().all(|rows| rows.len() > 8 && rows[rows.len() - 1] < 470), "{rows:?}");
    assert!(rows[1].len() < rows[0].len() * 3 / 2, "the second replaces the first");
    desktop.write("a.png", &image);
    desktop.wait_for_message("reloaded level.obj");
    desktop.settle();
    assert_eq!(warning_rows(), [0; 0]);
}
