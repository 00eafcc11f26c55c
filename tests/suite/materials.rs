//! Libraries, names, maps and images.

use crate::support::{Files, TRIANGLE, encode, png, wall};
use abtview::glam::{UVec2, Vec2, Vec3};
use abtview::level::{Level, LoadOptions, Look, Texture, Transparency, load};
use image::{ImageBuffer, ImageFormat, Luma};

fn textured(mtl: &str) -> Files {
    Files::with_library(&format!("usemtl a\n{}", wall([0.0, 1.0], [0.0, 1.0], 0.0)), format!("newmtl a\n{mtl}"))
}

fn look(level: &Level) -> &Look {
    &level.materials[0].look
}

fn normal_texture(level: &Level) -> &Texture {
    &level.textures[look(level).normal_map.unwrap().texture]
}

#[test]
fn names_match_despite_quotes_comments_and_encodings() {
    for (used, defined) in [
        (&b"\"old stone\""[..], "old stone"),
        (b"stone # floor", "stone"),
        (b"stone", "stone # rough"),
        (b"b\xe9ton", "béton"),
        (b"Stone", "stone"),
    ] {
        let obj = [b"mtllib \"a b.mtl\" 'c.mtl' # two\nusemtl ", used, b"\n", TRIANGLE.as_bytes()].concat();
        let level = Files::obj(obj)
            .with("a b.mtl", "newmtl Material #1")
            .with("c.mtl", format!("newmtl {defined}\nKd 0.25"))
            .load();
        assert_eq!((look(&level).diffuse, level.warnings.len()), (Vec3::splat(0.25), 0), "{defined}");
    }
}

#[test]
fn an_unknown_name_keeps_its_name_and_no_name_is_the_default() {
    let level = Files::with_library(
        &format!("{TRIANGLE}usemtl (null)\nf 1 2 3\nusemtl Material #2\nf 1 2 3"),
        "newmtl Material #1\nmap_Kd gone.png",
    )
    .load();
    assert!(
        level
            .materials
            .iter()
            .map(|material| (&*material.name, material.triangles))
            .eq([("(default)", 2), ("Material #2", 1)])
    );
    assert_eq!(level.warnings.len(), 1, "an unused material's map is not missed");
}

#[test]
fn map_options_are_honoured_on_either_side_of_the_name() {
    for statement in
        ["-s 2 3 1 -o 0,5 -clamp on -bm 4 my map.png", "my map.png -bm 4 -o 0.5 0 -s 2 3 -clamp on # a comment"]
    {
        let level = textured(&format!("bump {statement}")).with("my map.png", png(4, |_, _| [9; 4])).load();
        let map = look(&level).normal_map.unwrap();
        assert_eq!(
            (map.scale, map.offset, map.clamp, look(&level).bump_strength),
            (Vec2::new(2.0, 3.0), Vec2::new(0.5, 0.0), true, 4.0)
        );
    }
}

#[test]
fn transparency_is_told_by_the_texels_that_a_material_covers() {
    // Four tiles in a row: opaque, holed, half clear, and clear.
    let mask = png(64, |x, y| {
        let grey = [255, if (x + y) % 4 == 0 { 0 } else { 255 }, 136, 0][x as usize / 16];
        [grey, grey, grey, 255]
    });
    for (tile, expected) in [Transparency::Solid, Transparency::CutOut, Transparency::Blended].into_iter().enumerate() {
        let level =
            textured(&format!("map_d -s 0.25 1 -o {} 0 mask.png", tile as f32 / 4.0)).with("mask.png", &mask).load();
        assert_eq!(look(&level).transparency, expected);
    }
    let in_alpha =
        textured("map_Kd leaf.png").with("leaf.png", png(8, |x, _| [0, 200, 0, if x < 4 { 0 } else { 255 }])).load();
    assert_eq!(look(&in_alpha).transparency, Transparency::CutOut);
    let window = png(128, |x, y| [9, 9, 9, if x < 24 && y < 24 { 100 } else { 255 }]);
    assert_eq!(look(&textured("map_Kd wall.png").with("wall.png", window).load()).transparency, Transparency::Blended);
}

#[test]
fn an_image_is_found_despite_accents_escapes_and_a_bare_option() {
    for (statement, file) in [("e\u{301}.png", "\u{e9}.png"), ("my%20map.png", "my map.png"), ("-clamp a.png", "a.png")]
    {
        let level = textured(&format!("map_Kd {statement}")).with(file, png(2, |_, _| [255; 4])).load();
        assert_eq!((level.image_count, level.warnings.len()), (1, 0), "{statement}");
    }
}

#[test]
fn a_bump_slot_may_hold_a_normal_map_a_height_map_or_the_colour_map() {
    let bump = |image: Vec<u8>| {
        textured("map_Kd color.png\nmap_bump bump.png")
            .with("color.png", png(4, |_, _| [200; 4]))
            .with("bump.png", image)
            .load()
    };
    assert_eq!(normal_texture(&bump(png(8, |_, _| [190, 128, 238, 255]))).mips[0][..3], [190, 128, 238]);
    let ramp = bump(png(8, |x, _| [x as u8 * 30, x as u8 * 30, x as u8 * 30, 255]));
    assert!(normal_texture(&ramp).mips[0][3 * 4] < 127, "a surface that rises to the right faces left");
    assert_eq!(
        look(&textured("map_Kd color.png\nmap_bump color.png").with("color.png", png(4, |_, _| [255; 4])).load())
            .normal_map,
        None
    );
}

#[test]
fn mipmaps_average_light_and_sixteen_bit_grey_reads() {
    let chequer = ImageBuffer::from_fn(128, 96, |x, y| Luma([if (x + y) % 2 == 0 { u16::MAX } else { 0 }]));
    let level = textured("map_Kd grey.png").with("grey.png", encode(chequer, ImageFormat::Png)).load();
    assert_eq!((level.textures[0].mips.len(), &level.textures[0].mips[7][..]), (8, &[188, 188, 188, 255][..]));
}

#[test]
fn an_atlas_of_small_tiles_is_pixel_art_and_a_photograph_is_not() {
    let atlas = Files::with_library(
        &format!("usemtl a\n{}", wall([0.0, 1.0], [0.0, 1.0], 0.0).repeat(4)),
        "newmtl a\nmap_Kd -s 0.125 0.125 map.png",
    );
    let crisp_mips =
        |files: Files| files.with("map.png", png(128, |x, y| [x as u8, y as u8, 0, 255])).load().textures[0].crisp_mips;
    assert_eq!((crisp_mips(atlas), crisp_mips(textured("map_Kd map.png"))), (Some(5), None));
}

#[test]
fn the_largest_images_are_halved_to_fit_the_texture_memory() {
    let files = textured("map_Kd large.png\nmap_Ke small.png")
        .with("large.png", png(1024, |_, _| [10, 99, 200, 255]))
        .with("small.png", png(64, |_, _| [255; 4]));
    let mut options = LoadOptions::default();
    options.texture_memory = 1 << 20;
    let level = files.try_load(&options).unwrap();
    assert!(level.textures.iter().map(|texture| texture.size).eq([256, 64].map(UVec2::splat)));
    assert!(level.warnings[0].contains("--texture-memory") && level.textures[0].mips[0][..4] == [10, 99, 200, 255]);
}

#[test]
fn a_broken_or_enormous_image_is_left_out_with_its_line() {
    let mut enormous = encode(image::RgbImage::new(1, 1), ImageFormat::Tga);
    enormous[12..16].fill(0xff);
    for (name, bytes, cause) in
        [("a.tga", enormous, "limit"), ("a.png", png(64, |x, y| [(x * y) as u8; 4])[..90].into(), "cannot be used")]
    {
        let level = textured(&format!("map_Kd {name}")).with(name, bytes).load();
        assert!(
            level.warnings[0].starts_with("level.mtl:2: ")
                && level.warnings[0].contains(cause)
                && level.image_count == 0,
            "{:?}",
            level.warnings
        );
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
