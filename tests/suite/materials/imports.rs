//! What an importer of any format may declare.

use super::{look, normal_texture};
use crate::support::png;
use abtview::glam::Vec2;
use abtview::level::finish::finish;
use abtview::level::import::{
    AlphaMode, FaceRange, ImageSource, Images, Import, ImportedMesh, MapDescription, MaterialDescription, Place,
    TextureRole,
};
use abtview::level::{
    Attributes, Format, Level, LoadOptions, Look, MapSlot, MemoryFiles, MinFilter, SceneFile, Transparency, Wrap,
};
use std::path::Path;
use std::sync::Arc;

/// A triangle from no file at all, whose material `describe` gives a map of an embedded image.
fn imported(image: Vec<u8>, describe: impl Fn(&mut MaterialDescription, MapDescription)) -> Level {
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
        min_filter: MinFilter::Mipmapped,
        role: TextureRole::Color,
        has_second_uv: false,
        name: "embedded".into(),
        named_at: Place { file: Path::new("level.bin").into(), line: None, entry: None },
    };
    let mut material = MaterialDescription::named("a");
    describe(&mut material, map);
    let corners = [Vec2::ZERO, Vec2::X, Vec2::Y];
    let mesh = ImportedMesh {
        positions: corners.map(|corner| corner.extend(0.0)).into(),
        attributes: corners.map(|uv| Attributes { uv, normal: [0, 0, 127, 0], color: [255; 4] }).into(),
        triangles: vec![[0, 1, 2]],
        runs: vec![FaceRange::default()],
        objects: vec!["thing".into()],
        ..ImportedMesh::default()
    };
    let (materials, warnings, dependencies) = (vec![material], Default::default(), Vec::new());
    let (format, authored) = (Format::Obj, Default::default());
    let import = Import {
        path: "level.bin".into(),
        format,
        mesh,
        instanced: Default::default(),
        materials,
        images,
        named_images: Vec::new(),
        authored,
        warnings,
        dependencies,
    };
    finish(import, SceneFile::default(), &options, &|_, _| {})
}

#[test]
fn an_import_gets_its_normals_and_its_embedded_images() {
    let level =
        imported(png(4, |_, _| [10, 20, 30, 255]), |material, map| material.maps = [(MapSlot::Color, map)].into());
    assert_eq!((level.geometry.attributes[0].normal, level.geometry.parts.object(0)), ([0, 0, 127, 0], "thing"));
    assert_eq!((level.image_count, &level.textures[0].mips[2][..]), (1, &[10, 20, 30, 255][..]));

    let broken = imported(b"no image".into(), |material, map| material.maps = [(MapSlot::Color, map)].into());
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
            (material.maps, material.look.opacity, material.alpha_mode) =
                ([(MapSlot::Color, map)].into(), 0.5, Some(mode));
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
            (material.maps, material.alpha_mode) = ([(MapSlot::Color, map)].into(), Some(AlphaMode::CutOut { cutoff }));
        });
        let drawn = level.textures[look(&level).mask.unwrap().texture].mips[0].iter().map(|&texel| texel >= 128);
        assert!(drawn.eq((0..=255_u8).map(|alpha| f32::from(alpha) / 255.0 >= cutoff)), "{cutoff}");
    }
}

#[test]
fn a_declared_normal_map_is_never_read_as_heights() {
    let first_texel = |role| {
        let level = imported(png(4, |_, _| [200, 90, 140, 255]), |material, map| {
            material.maps.insert(MapSlot::Normal, MapDescription { role, ..map });
        });
        normal_texture(&level).mips[0][..3].to_vec()
    };
    assert_eq!([TextureRole::Normals, TextureRole::Bump].map(first_texel), [[200, 90, 140], [128, 128, 255]]);
}
