//! Decoding images, and making textures of them.

use super::{look, textured};
use crate::support::{Files, encode, png, wall};
use abtview::glam::UVec2;
use abtview::level::LoadOptions;
use image::{ImageBuffer, ImageFormat, Luma};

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
fn a_missing_or_broken_colour_map_is_a_checker() {
    for files in [textured("map_Kd a.png\nbump b.png"), textured("map_Kd a.png").with("a.png", "no image")] {
        let level = files.load();
        let texels = &level.textures[look(&level).color_map.unwrap().texture].mips[0];
        assert!(texels[0].abs_diff(texels[4]) > 64 && texels[0] == texels[8]);
        assert_eq!((level.image_count, look(&level).normal_map), (0, None));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_image_too_large_for_the_memory_is_scaled_down_or_left_out() {
    const NAME: &str = "materials::images::an_image_too_large_for_the_memory_is_scaled_down_or_left_out";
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

#[test]
#[cfg(not(feature = "images"))]
fn a_format_that_the_build_lacks_names_its_feature() {
    assert!(super::case("image-dds").warnings[0].contains("the feature `images`"));
}
