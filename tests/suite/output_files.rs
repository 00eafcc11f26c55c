//! What `render -o` writes, and what it refuses to.

use crate::command_line::{abtview, assert_fails, json_of};
use crate::support::{TRIANGLE, png};
use image::ImageFormat;

const IMAGES: [&str; 5] = ["stone.png", "bumps.png", "heights.png", "unused.png", "00001.png"];

fn level() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, contents: &[u8]| std::fs::write(folder.path().join(name), contents).unwrap();
    write("level.obj", format!("mtllib level.mtl\nusemtl a\n{TRIANGLE}").as_bytes());
    let library = "newmtl a\nmap_Kd stone.png\nbump bumps.png\ndisp heights.png\nmap_Ke 00001.png\n";
    write("level.mtl", format!("{library}newmtl b\nmap_Kd unused.png").as_bytes());
    IMAGES.into_iter().for_each(|name| write(name, &png(4, |_, _| [200; 4])));
    folder
}

#[test]
fn a_name_that_cannot_work_is_refused_before_the_level_is_read() {
    let folder = level();
    for (options, cause) in [
        ("-o gone/a.png", "there is no folder gone"),
        ("-o .", "this is a folder"),
        ("-o a.webp", ".png, .jpg"),
        ("-o a.MP4", "no video"),
        ("--tour 1 -o fly.mp4", "no video"),
        ("--tour 1 -o fly.png", "names a folder"),
        ("--tour 1 -o level.mtl/frames", "not a folder"),
    ] {
        assert_fails(&mut abtview(folder.path(), &format!("render gone.obj {options}")), 1, cause);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 2 + IMAGES.len());
}

#[test]
#[ignore = "needs a graphics adapter"]
fn no_file_of_the_level_is_overwritten_by_any_name() {
    let folder = level();
    let path = |name| folder.path().join(name);
    std::fs::hard_link(path("level.mtl"), path("hard.png")).unwrap();
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut outputs = [&IMAGES[..], &["hard.png", ". --tour 1 --fps 2"]].concat();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("level.obj", path("soft.png")).unwrap();
        outputs.push("soft.png");
    }
    for output in outputs {
        let arguments = format!("render level.obj --quality low --size 32x32 -o {output}");
        assert_fails(&mut abtview(folder.path(), &arguments), 1, "the level's own file");
    }
    assert!(IMAGES.into_iter().all(|name| std::fs::read(path(name)).unwrap() == png(4, |_, _| [200; 4])));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_picture_has_the_format_of_its_name() {
    let folder = level();
    for (name, format) in [("a.JPG", ImageFormat::Jpeg), ("a.bmp", ImageFormat::Bmp), ("a", ImageFormat::Png)] {
        json_of(folder.path(), &format!("render level.obj --quality low --size 32x32 -o {name}"));
        assert_eq!(image::guess_format(&std::fs::read(folder.path().join(name)).unwrap()).unwrap(), format);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a graphics adapter"]
fn a_write_that_fails_leaves_the_earlier_picture() {
    let folder = level();
    std::fs::write(folder.path().join("a.bmp"), "earlier").unwrap();
    // A limit on a file's size stands in for a full disk.
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" render level.obj --quality low --size 200x200 -o a.bmp";
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", script, env!("CARGO_BIN_EXE_abtview")]).env("MESA_SHADER_CACHE_DISABLE", "true");
    assert_fails(limited.current_dir(folder.path()), 1, "a.bmp: cannot be written");
    assert_eq!(std::fs::read(folder.path().join("a.bmp")).unwrap(), b"earlier");
    assert_eq!(folder.path().read_dir().unwrap().count(), 3 + IMAGES.len());
}
