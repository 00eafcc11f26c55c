//! The image formats of the feature `images`.

use super::{case, look, normal_texture, textured};
use crate::support::{encode, fixture};
use abtview::glam::UVec2;
use abtview::level::{Level, LoadOptions, Transparency, load};
use image::ImageFormat;

/// The middle texel of each quarter of the colour map, in reading order.
fn quarters(level: &Level) -> [[u8; 4]; 4] {
    assert_eq!(level.warnings, [""; 0]);
    let texture = &level.textures[look(level).color_map.unwrap().texture];
    [[1, 1], [3, 1], [1, 3], [3, 3]].map(|quarter| {
        let texel = texture.size * UVec2::from(quarter) / 4;
        texture.mips[0].as_chunks().0[(texel.y * texture.size.x + texel.x) as usize]
    })
}

#[test]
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
fn dds(four_cc: &[u8; 4], block: &[u8]) -> Vec<u8> {
    let mut file = std::fs::read(fixture("obj-cases/image-dds/wall.dds")).unwrap();
    file[12..20].copy_from_slice(&[4, 0, 0, 0, 4, 0, 0, 0]);
    file[84..88].copy_from_slice(four_cc);
    [&file[..128], block].concat()
}

#[test]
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
