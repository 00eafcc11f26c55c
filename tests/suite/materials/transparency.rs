//! Solid, cut-out or blended, and a cut-out's coverage.

use super::{case, look, textured};
use crate::support::{Files, png, wall};
use abtview::glam::UVec2;
use abtview::level::{Level, LoadOptions, Look, Texture, Transparency};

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
    let in_alpha = textured("map_Kd leaf.png").with("leaf.png", holed()).load();
    assert_eq!(look(&in_alpha).transparency, Transparency::CutOut);
    let window = png(128, |x, y| [9, 9, 9, if x < 24 && y < 24 { 100 } else { 255 }]);
    assert_eq!(look(&textured("map_Kd wall.png").with("wall.png", window).load()).transparency, Transparency::Blended);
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
