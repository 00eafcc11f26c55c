//! Finding the files that a level names.

use super::textured;
use crate::support::{Files, TRIANGLE, png};
use abtview::level::{LoadOptions, load, may_stand_for};

#[test]
fn an_image_is_found_despite_accents_escapes_and_a_bare_option() {
    for (statement, file) in [("e\u{301}.png", "\u{e9}.png"), ("my%20map.png", "my map.png"), ("-clamp a.png", "a.png")]
    {
        let level = textured(&format!("map_Kd {statement}")).with(file, png(2, |_, _| [255; 4])).load();
        assert_eq!((level.image_count, level.warnings.len()), (1, 0), "{statement}");
    }
}

#[test]
fn neither_a_network_path_nor_a_folder_is_opened() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, contents: &[u8]| std::fs::write(folder.path().join(name), contents).unwrap();
    let elsewhere = tempfile::tempdir().unwrap();
    std::fs::write(elsewhere.path().join("far.png"), png(2, |_, _| [255; 4])).unwrap();
    std::fs::create_dir(folder.path().join("folder.png")).unwrap();
    write("level.obj", format!("mtllib level.mtl\nusemtl a\n{TRIANGLE}").as_bytes());
    // With a second slash in front, the same path names a host.
    let far = elsewhere.path().join("far.png").display().to_string();
    for (name, images) in
        [(far.clone(), 1), (format!("//{}", far.trim_start_matches('/')), 0), ("folder.png".into(), 0)]
    {
        write("level.mtl", format!("newmtl a\nmap_Kd {name}").as_bytes());
        assert_eq!(
            load(folder.path().join("level.obj"), &LoadOptions::default()).unwrap().image_count,
            images,
            "{name}"
        );
    }
}

#[test]
fn an_image_with_another_extension_stands_in_only_for_one_that_is_nowhere() {
    let image = || png(2, |_, _| [255; 4]);
    for (name, file) in [("wall.tga", "wall.png"), ("C:\\art\\Wall.psd", "Textures/wall.PNG"), ("wall", "wall.png")] {
        let level = textured(&format!("map_Kd {name}")).with(file, image()).load();
        assert!(level.image_count == 1 && level.warnings[0].ends_with(&format!("{file} is used instead")), "{name}");
    }
    let level = textured("map_Kd wall.jpg").with("wall.png", image()).with("maps/wall.jpg", image()).load();
    assert_eq!((level.image_count, level.warnings.len()), (1, 0));
}

#[test]
fn a_file_that_would_change_the_level_by_arriving_is_a_dependency() {
    let unnamed = Files::obj(format!("usemtl a\n{TRIANGLE}"));
    let named = |names: &str| Files::obj(format!("mtllib {names}\nusemtl a\n{TRIANGLE}"));
    let image = png(2, |_, _| [255; 4]);
    let library = b"newmtl a\nKd 0.1".to_vec();
    for (files, arriving, contents) in [
        (unnamed, "level.mtl", &library),
        (named("late.mtl"), "late.mtl", &library),
        (named("C:\\export\\late.mtl # a comment"), "late.mtl", &library),
        (named("/home/author/late.mtl"), "late.mtl", &library),
        (named("a.mtl b.mtl").with("a.mtl", ""), "b.mtl", &library),
        (textured("map_Kd art/a.png"), "a.png", &image),
        (textured("map_Kd a.png").with("Textures/other.png", ""), "Textures/a.png", &image),
        (textured("map_Kd a.png").with("maps/a.png", "no image"), "a.png", &image),
    ] {
        let (before, after) = (files.load(), files.with(arriving, contents).load());
        assert!(before.warnings.len() > after.warnings.len(), "{arriving} changes the level");
        for level in [before, after] {
            assert!(level.dependencies.contains(&arriving.into()), "{arriving}: {:?}", level.dependencies);
        }
    }
    let stands_for = |arrived: &str| may_stand_for("my%20wall.tga".as_ref(), arrived.as_ref());
    assert_eq!(["My Wall.TGA", "my wall.png", "my wall.txt", "wall.tga"].map(stands_for), [true, true, false, false]);
}
