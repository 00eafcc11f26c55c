//! Libraries, names, maps and images.

use crate::support::{Files, TRIANGLE, encode, fixture, png, wall};
use abtview::glam::{UVec2, Vec2, Vec3};
use abtview::level::finish::finish;
use abtview::level::import::{
    AlphaMode, ImageSource, Images, Import, ImportedMesh, MapDescription, MaterialDescription, Place, Relief, Run,
};
use abtview::level::{
    Attributes, Format, Level, LoadOptions, Look, MemoryFiles, SceneFile, Texture, Transparency, Wrap, load,
    may_stand_for,
};
use image::{ImageBuffer, ImageFormat, Luma};
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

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

/// A triangle from no file at all, whose material `describe` gives a map of an embedded image.
fn imported(image: Vec<u8>, describe: impl Fn(&mut MaterialDescription, Option<MapDescription>)) -> Level {
    let options = LoadOptions::default();
    let mut images = Images::new(Arc::new(MemoryFiles::default()), options.texture_memory);
    let image = images.add(ImageSource::Bytes(image.into()));
    images.prefetch(image);
    let map = MapDescription {
        image: Some(image),
        scale: Vec2::ONE,
        offset: Vec2::ZERO,
        wrap: [Wrap::Repeat; 2],
        filter: None,
        name: "embedded".into(),
        named_at: Place { file: Path::new("level.bin").into(), line: None, entry: None },
    };
    let mut material = MaterialDescription::named("a");
    describe(&mut material, Some(map));
    let corners = [Vec2::ZERO, Vec2::X, Vec2::Y];
    let mesh = ImportedMesh {
        positions: corners.map(|corner| corner.extend(0.0)).into(),
        attributes: corners.map(|uv| Attributes { uv, normal: [0, 0, 127, 0], color: [255; 4] }).into(),
        triangles: vec![[0, 1, 2]],
        runs: vec![Run::default()],
        objects: vec!["thing".into()],
        ..ImportedMesh::default()
    };
    let (materials, warnings, dependencies) = (vec![material], Default::default(), Vec::new());
    let (format, staging) = (Format::Obj, Default::default());
    let import = Import { path: "level.bin".into(), format, mesh, materials, images, staging, warnings, dependencies };
    finish(import, SceneFile::default(), &options, &|_, _| {})
}

#[test]
fn an_import_gets_its_normals_and_its_embedded_images() {
    let level = imported(png(4, |_, _| [10, 20, 30, 255]), |material, map| material.color_map = map);
    assert_eq!((level.geometry.attributes[0].normal, level.geometry.parts.object(0)), ([0, 0, 127, 0], "thing"));
    assert_eq!((level.image_count, &level.textures[0].mips[2][..]), (1, &[10, 20, 30, 255][..]));

    let broken = imported(b"no image".into(), |material, map| material.color_map = map);
    assert!(broken.warnings[0].starts_with("level.bin: the image 'embedded' cannot be used"), "{:?}", broken.warnings);
}

#[test]
fn a_declared_alpha_mode_is_not_second_guessed() {
    let (holed, misty) = (png(8, |x, _| [9, 9, 9, if x < 4 { 0 } else { 255 }]), png(8, |_, _| [9, 9, 9, 140]));
    let cut_out = AlphaMode::CutOut { cutoff: 0.5 };
    for (image, mode, transparency, opacity) in [
        (&holed, AlphaMode::Solid, Transparency::Solid, 1.0),
        (&holed, AlphaMode::Blended, Transparency::Blended, 0.5),
        (&misty, cut_out, Transparency::CutOut, 1.0),
        (&png(8, |_, _| [255; 4]), cut_out, Transparency::Solid, 1.0),
    ] {
        let level = imported(image.clone(), |material, map| {
            (material.color_map, material.opacity, material.alpha_mode) = (map, 0.5, Some(mode));
        });
        let Look { mask, .. } = look(&level);
        assert_eq!((look(&level).transparency, look(&level).opacity), (transparency, opacity), "{mode:?}");
        assert_eq!(mask.is_some(), transparency != Transparency::Solid, "{mode:?}");
    }
}

#[test]
fn a_declared_cut_off_decides_which_texels_are_drawn() {
    for cutoff in [0.0, 0.1, 0.5, 0.9, 1.0, 1.5] {
        let level = imported(png(16, |x, y| [9, 9, 9, (16 * y + x) as u8]), |material, map| {
            (material.color_map, material.alpha_mode) = (map, Some(AlphaMode::CutOut { cutoff }));
        });
        let drawn = level.textures[look(&level).mask.unwrap().texture].mips[0].iter().map(|&texel| texel >= 128);
        assert!(drawn.eq((0..=255_u8).map(|alpha| f32::from(alpha) / 255.0 >= cutoff)), "{cutoff}");
    }
}

#[test]
fn a_declared_normal_map_is_never_read_as_heights() {
    let first_texel = |relief| {
        let level = imported(png(4, |_, _| [200, 90, 140, 255]), |material, map| {
            (material.normal_map, material.relief) = (map, relief);
        });
        normal_texture(&level).mips[0][..3].to_vec()
    };
    assert_eq!([Relief::Normals, Relief::Unknown].map(first_texel), [[200, 90, 140], [128, 128, 255]]);
}

#[test]
fn looks_have_the_same_key_only_if_they_are_the_same() {
    let statements = [
        "",
        "Kd 0.1",
        "Ks 0.1",
        "Ke 0.1",
        "Ns 5",
        "d 0.5",
        "d 0.6",
        "map_Kd a.png",
        "map_Kd -s 2 a.png",
        "map_Kd -o 2 a.png",
        "map_Kd -clamp on a.png",
        "map_Ke a.png",
        "bump a.png",
        "bump -bm 2 a.png",
    ];
    let key = |statement: &&str| look(&textured(statement).with("a.png", png(2, |_, _| [255; 4])).load()).key();
    assert_eq!(statements.iter().chain(&statements).map(key).collect::<HashSet<_>>().len(), statements.len());
}

fn case(name: &str) -> Level {
    load(fixture(&format!("obj-cases/{name}/level.obj")), &LoadOptions::default()).unwrap()
}

/// Like [`textured`], beside a plain material.
fn one_of_two(mtl: &str) -> Files {
    let quad = wall([0.0, 1.0], [0.0, 1.0], 0.0);
    Files::with_library(&format!("usemtl a\n{quad}usemtl b\n{quad}"), format!("newmtl b\nnewmtl a\n{mtl}"))
}

fn holed() -> Vec<u8> {
    png(8, |x, _| [0, 200, 0, if x < 4 { 0 } else { 255 }])
}

fn gloss() -> Vec<u8> {
    png(64, |x, y| [9, 9, 9, 20 + ((x * x * 31 + y * y * 17) % 200) as u8])
}

#[test]
fn d_0_leaves_the_opacity_to_map_d() {
    let alone = textured("d 0\nmap_d a.png").with("a.png", holed()).load();
    for level in [case("d-zero-with-map-d"), alone] {
        assert_eq!((look(&level).transparency, look(&level).opacity), (Transparency::CutOut, 1.0));
        assert_eq!(level.warnings, [""; 0]);
    }
    let everywhere = textured("d 0").load();
    assert!(look(&everywhere).opacity == 1.0 && everywhere.warnings[0].contains("every material has 'd 0'"));
}

#[test]
fn grainy_alpha_is_gloss_unless_the_material_says_that_it_is_clear() {
    let transparency = |mtl, image| look(&textured(mtl).with("a.png", image).load()).transparency;
    assert_eq!(look(&case("alpha-is-gloss")).transparency, Transparency::Solid);
    assert_eq!(transparency("map_Kd a.png", gloss()), Transparency::Solid);
    assert_eq!(transparency("map_Kd a.png\nmap_d a.png", gloss()), Transparency::Blended);

    let glass = png(64, |_, _| [9, 9, 9, 100]);
    let light_shaft = png(64, |x, _| [9, 9, 9, 3 * x as u8]);
    for smooth in [glass, light_shaft] {
        assert_eq!(transparency("map_Kd a.png", smooth), Transparency::Blended);
    }
}

#[test]
fn a_wholly_invisible_material_gets_a_warning_with_its_line() {
    let (black, faint) = (png(4, |_, _| [0, 0, 0, 255]), png(4, |x, _| [9, 9, 9, if x == 0 { 90 } else { 0 }]));
    let cut_away = one_of_two("map_Kd a.png").with("a.png", faint).scene("[transparency]\na = 'cutout'");
    let masked = |mtl| one_of_two(mtl).with("a.png", &black);
    for files in [one_of_two("d 0"), masked("map_d a.png"), masked("d 0.5\nmap_d a.png"), cut_away] {
        let warnings = files.load().warnings;
        assert!(warnings[0].starts_with("level.mtl:2: the material 'a' is invisible"), "{warnings:?}");
    }
    assert_eq!(one_of_two("d 0").scene("[transparency]\na = 'solid'").load().warnings, [""; 0]);
}

#[test]
fn the_scene_file_sets_any_material_solid_cut_out_or_blended() {
    let words = [("solid", Transparency::Solid), ("cut-out", Transparency::CutOut), ("blended", Transparency::Blended)];
    for (mtl, image) in [("map_Kd a.png", holed()), ("map_Kd a.png", gloss()), ("d 0.5\nmap_d a.png", holed())] {
        for (word, transparency) in words {
            let level = one_of_two(mtl).with("a.png", &image).scene(&format!("[transparency]\na = '{word}'")).load();
            let look = look(&level);
            assert_eq!((look.transparency, look.mask.is_some()), (transparency, word != "solid"), "{mtl}");
            assert_eq!(look.opacity < 1.0, word == "blended" && mtl.starts_with("d "), "{mtl}");
            assert_eq!(level.materials[1].look, Look::default());
        }
    }
    assert!(textured("").scene("[transparency]\ngone = 'solid'").load().warnings[0].contains("'gone', but no face"));
}

fn mask(level: &Level, material: usize) -> &Texture {
    &level.textures[level.materials[material].look.mask.unwrap().texture]
}

/// The share of the columns in `across` that pass the cut-off, when a mipmap is filtered as a GPU filters it.
fn drawn_share(mask: &Texture, mip: usize, across: std::ops::Range<f32>) -> f32 {
    let size = mask.mip_size(mip);
    let image = image::GrayImage::from_raw(size.x, size.y, mask.mips[mip].clone()).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut sample = || {
        let u = across.start + (across.end - across.start) * random.f32();
        image::imageops::sample_bilinear(&image, u, random.f32()).unwrap()[0]
    };
    (0..20_000).filter(|_| sample() >= 128).count() as f32 / 20_000.0
}

/// A mask of small square leaves. A fifth of its left half is leaf, and seven tenths of its right half.
fn foliage() -> Vec<u8> {
    png(512, |x, y| {
        let is_leaf = fastrand::Rng::with_seed(u64::from(x / 2 * 1000 + y / 2)).f32() < [0.2, 0.7][x as usize / 256];
        if is_leaf { [0, 200, 0, 255] } else { [255, 0, 255, 0] }
    })
}

#[test]
fn a_cut_out_covers_as_much_from_afar_as_from_near() {
    let textured = |image| textured("map_Kd a.png").with("a.png", image).load();
    let fence = textured(png(256, |x, y| [9, 9, 9, if x % 8 == 0 || y % 8 == 0 { 255 } else { 0 }]));
    let atlas = textured(foliage());
    for (level, across, share) in [
        (&case("foliage-from-afar"), 0.0..1.0, 0.22),
        (&fence, 0.0..1.0, 15.0 / 64.0),
        (&atlas, 0.05..0.45, 0.2),
        (&atlas, 0.55..0.95, 0.7),
    ] {
        for mip in 1..=4 {
            let drawn = drawn_share(mask(level, 0), mip, across.clone());
            assert!((drawn / share - 1.0).abs() < 0.3, "{drawn} of mipmap {mip}, not {share}");
        }
        assert!(mask(level, 0).mips.iter().all(|mip| mip.iter().any(|&texel| texel >= 128)), "it never vanishes");
    }
}

#[test]
fn a_blended_material_keeps_plain_averages_of_a_mask_that_it_shares() {
    let quad = wall([0.0, 1.0], [0.0, 1.0], 0.0);
    let mtl = "newmtl a\nmap_Kd a.png\nnewmtl b\nd 0.5\nmap_Kd a.png";
    let level = Files::with_library(&format!("usemtl a\n{quad}usemtl b\n{quad}"), mtl).with("a.png", foliage()).load();
    assert!(mask(&level, 0).mips[9][0] >= 128 && mask(&level, 1).mips[9][0].abs_diff(115) < 4);
}

#[test]
fn a_cut_out_that_is_scaled_down_keeps_its_coverage_and_its_colour() {
    let mut options = LoadOptions::default();
    options.texture_memory = 300_000;
    let files = textured("map_Kd a.png").with("a.png", foliage()).scene("[transparency]\na = 'cutout'");
    let level = files.try_load(&options).unwrap();
    assert_eq!(mask(&level, 0).size, UVec2::splat(128));
    assert!((drawn_share(mask(&level, 0), 0, 0.05..0.45) - 0.2).abs() < 0.05);
    let texels = level.textures[look(&level).color_map.unwrap().texture].mips[0].as_chunks().0;
    assert!(texels.iter().all(|&[red, green, blue, alpha]| alpha == 0 || [red, green, blue] == [0, 200, 0]));
}

#[test]
fn map_ka_is_the_colour_map_only_if_there_is_no_other() {
    for (mtl, file) in [("map_Ka a.png", "a.png"), ("map_Kd b.png\nmap_Ka a.png", "b.png")] {
        let level = textured(mtl).with("a.png", png(2, |_, _| [255; 4])).with("b.png", png(2, |_, _| [255; 4])).load();
        assert_eq!((level.materials[0].color_file.as_deref(), level.image_count), (Some(file), 1));
        assert!(look(&level).color_map.is_some() && look(&level).diffuse == Vec3::ONE);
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
fn a_missing_or_broken_colour_map_is_a_checker() {
    for files in [textured("map_Kd a.png\nbump b.png"), textured("map_Kd a.png").with("a.png", "no image")] {
        let level = files.load();
        let texels = &level.textures[look(&level).color_map.unwrap().texture].mips[0];
        assert!(texels[0].abs_diff(texels[4]) > 64 && texels[0] == texels[8]);
        assert_eq!((level.image_count, look(&level).normal_map), (0, None));
    }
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

/// The middle texel of each quarter of the colour map, in reading order.
#[cfg(feature = "images")]
fn quarters(level: &Level) -> [[u8; 4]; 4] {
    assert_eq!(level.warnings, [""; 0]);
    let texture = &level.textures[look(level).color_map.unwrap().texture];
    [[1, 1], [3, 1], [1, 3], [3, 3]].map(|quarter| {
        let texel = texture.size * UVec2::from(quarter) / 4;
        texture.mips[0].as_chunks().0[(texel.y * texture.size.x + texel.x) as usize]
    })
}

#[test]
#[cfg(feature = "images")]
fn tiff_webp_exr_and_dds_have_the_right_colours_the_right_way_up() {
    let colors = [[200, 40, 40, 255], [40, 180, 60, 255], [40, 70, 200, 255], [220, 200, 50, 255]];
    let picture = image::RgbaImage::from_fn(8, 8, |x, y| colors[(y / 4 * 2 + x / 4) as usize].into());
    let webp = textured("map_Kd a.webp").with("a.webp", encode(picture, ImageFormat::WebP)).load();
    let mut little = LoadOptions::default();
    little.texture_memory = 256;
    let mut shrunk_exr = load(fixture("obj-cases/image-exr/level.obj"), &little).unwrap();
    assert!(shrunk_exr.warnings.remove(0).contains("scaled down"));
    for level in [case("image-tiff"), case("image-exr"), case("image-dds"), webp, shrunk_exr] {
        let got = quarters(&level);
        assert!(got.as_flattened().iter().zip(colors.as_flattened()).all(|(a, &b)| a.abs_diff(b) <= 8), "{got:?}");
    }
}

/// A DDS file of one 4 × 4 block.
#[cfg(feature = "images")]
fn dds(four_cc: &[u8; 4], block: &[u8]) -> Vec<u8> {
    let mut file = std::fs::read(fixture("obj-cases/image-dds/wall.dds")).unwrap();
    file[12..20].copy_from_slice(&[4, 0, 0, 0, 4, 0, 0, 0]);
    file[84..88].copy_from_slice(four_cc);
    [&file[..128], block].concat()
}

#[test]
#[cfg(feature = "images")]
fn dds_keeps_the_alpha_of_bc1_to_bc3_and_completes_the_normals_of_bc5() {
    let red = [0, 0xf8, 0, 0xf8, 0, 0, 0, 0];
    // In each, the upper two rows are opaque and the lower two are clear.
    for file in [
        dds(b"DXT1", &[0, 0xf8, 0, 0xf8, 0, 0, 0xff, 0xff]),
        dds(b"DXT3", &[[0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0], red].concat()),
        dds(b"DXT5", &[[0xff, 0, 0, 0, 0, 0x49, 0x92, 0x24], red].concat()),
    ] {
        let level = textured("map_Kd a.dds").with("a.dds", file).load();
        assert_eq!((quarters(&level)[0], quarters(&level)[3][3]), ([255, 0, 0, 255], 0));
        assert_eq!(look(&level).transparency, Transparency::CutOut);
    }
    let tilted = dds(b"ATI2", &[[190, 190, 0, 0, 0, 0, 0, 0], [128, 128, 0, 0, 0, 0, 0, 0]].concat());
    assert_eq!(normal_texture(&textured("bump a.dds").with("a.dds", tilted).load()).mips[0][..3], [190, 128, 239]);
}

#[test]
#[cfg(feature = "images")]
fn a_mutated_image_of_any_format_is_read_or_warned_of() {
    let read = |name: &str| std::fs::read(fixture(&format!("obj-cases/{name}"))).unwrap();
    let webp = encode(image::RgbaImage::from_fn(8, 8, |x, y| [(x * y) as u8; 4].into()), ImageFormat::WebP);
    let mut random = fastrand::Rng::with_seed(1);
    let mut options = LoadOptions::default();
    options.texture_memory = 1 << 20;
    for image in [read("image-dds/wall.dds"), read("image-exr/wall.exr"), read("image-tiff/wall.tif"), webp] {
        for _ in 0..300 {
            let mut image = image.clone();
            let at = random.usize(..image.len().min(400));
            image[at] = random.u8(..);
            // A header that now claims millions of pixels would only make this slow.
            let size =
                image::ImageReader::new(std::io::Cursor::new(&image)).with_guessed_format().unwrap().into_dimensions();
            if size.is_ok_and(|(width, height)| u64::from(width) * u64::from(height) > 1 << 16) {
                continue;
            }
            let level = textured("map_Kd a.img").with("a.img", image).try_load(&options).unwrap();
            assert_eq!(level.image_count + level.damage, 1, "{:?}", level.warnings);
        }
    }
}

#[test]
#[cfg(not(feature = "images"))]
fn a_format_that_the_build_lacks_names_its_feature() {
    assert!(case("image-dds").warnings[0].contains("the feature `images`"));
}

#[test]
#[cfg(target_os = "linux")]
fn an_image_too_large_for_the_memory_is_scaled_down_or_left_out() {
    const NAME: &str = "materials::an_image_too_large_for_the_memory_is_scaled_down_or_left_out";
    if !crate::support::is_under_memory_cap(NAME, 320) {
        return;
    }
    // 64 MB as it is decoded, and 341 MB as a texture.
    let grey = encode(image::GrayImage::new(8192, 8192), ImageFormat::Png);
    let level = textured("map_Kd a.png").with("a.png", grey).load();
    assert!(level.image_count == 1 && level.warnings[0].ends_with("the memory that is free"), "{:?}", level.warnings);

    let mut largest = encode(image::RgbaImage::new(1, 1), ImageFormat::Tga);
    largest[12..16].copy_from_slice(&[0, 0x40, 0, 0x40]);
    let warnings = textured("map_Kd a.tga").with("a.tga", largest).load().warnings;
    assert!(warnings[0].ends_with("not enough memory to decode its 16384 × 16384 pixels"), "{warnings:?}");
}
