//! The panel, with the real mouse and keys.

use super::desktop::Desktop;
use super::{SCENE, open};
use abtview::level::{Disk, SceneFile};

/// Where the panel's controls are, in a window 640 pixels wide.
const SAVE: [u32; 2] = [594, 18];
const VIEWS: [u32; 2] = [355, 265];
const FIRST_NAME: [u32; 2] = [450, 315];
const FIRST_LOWER: [u32; 2] = [545, 315];
const LEVEL: [u32; 2] = [350, 373];
const SECOND_MATERIAL: [u32; 2] = [327, 546];
const SECOND_MENU: [u32; 2] = [600, 546];
const SHOW_ALONE: [u32; 2] = [540, 388];

fn click(desktop: &Desktop, [x, y]: [u32; 2]) {
    desktop.after(&format!("mousemove {x} {y}"));
    desktop.after("click 1");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_name_that_is_being_typed_is_saved_and_moves_with_its_view() {
    let desktop = open("", "vulkan");
    let saved_names = || {
        desktop.wait_for_message("saved level.scene.toml");
        let views = SceneFile::read(&Disk, &desktop.path("level.scene.toml")).unwrap().views;
        views.into_iter().map(|view| view.name).collect::<Vec<_>>()
    };
    desktop.write("level.scene.toml", format!("{SCENE}[[view]]\nname = 'up'\neye = [0, 9, 6]\ntarget = [0, 2, 0]\n"));
    desktop.after("sleep 1 key Tab");
    click(&desktop, VIEWS);
    click(&desktop, FIRST_NAME);
    desktop.after("key s ctrl+s");
    assert_eq!(saved_names(), ["doors", "up"]);
    desktop.after("key ctrl+a u sleep 0.5 key p ctrl+s");
    assert_eq!(saved_names(), ["door", "up"], "a name that is taken leaves the one from before the typing");

    desktop.after("key s");
    click(&desktop, FIRST_LOWER);
    click(&desktop, SAVE);
    assert_eq!(saved_names(), ["up", "ups"]);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a graphics adapter"]
fn a_materials_menu_stays_with_its_material() {
    let desktop = open("--cull none", "vulkan");
    desktop.after(&format!("windowsize {} 640 600 key Tab", desktop.window));
    click(&desktop, LEVEL);
    click(&desktop, SECOND_MATERIAL);
    assert_eq!(desktop.frame()["triangles"], 4);
    click(&desktop, SECOND_MENU);
    click(&desktop, SHOW_ALONE);
    assert_eq!(desktop.frame()["triangles"], 2);
}
