//! An MTL's names and statements.

use super::{look, normal_texture, textured};
use crate::support::{Files, TRIANGLE, png};
use abtview::glam::{Vec2, Vec3};
use std::collections::HashSet;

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

#[test]
fn map_ka_is_the_colour_map_only_if_there_is_no_other() {
    for (mtl, file) in [("map_Ka a.png", "a.png"), ("map_Kd b.png\nmap_Ka a.png", "b.png")] {
        let level = textured(mtl).with("a.png", png(2, |_, _| [255; 4])).with("b.png", png(2, |_, _| [255; 4])).load();
        assert_eq!((level.materials[0].color_file.as_deref(), level.image_count), (Some(file), 1));
        assert!(look(&level).color_map.is_some() && look(&level).diffuse == Vec3::ONE);
    }
}

#[test]
fn an_mtl_maps_onto_metal_and_roughness() {
    let load = |mtl: &str| Files::with_library(&format!("usemtl a\n{}", TRIANGLE), format!("newmtl a\n{mtl}")).load();
    for (mtl, expected) in [
        ("Ks 0.5\nNs 250", [0.0, 0.5, 0.04, 1.0]),
        ("Ks 0.25\nNs 1000", [0.0, 0.0, 0.02, 0.5]),
        ("Ks 0\nNs 0", [0.0, 1.0, 0.0, 0.0]),
        ("Ns 0\nPr 0.3\nPm 1\nPc 0", [1.0, 0.3, 0.04, 1.0]),
    ] {
        let level = load(mtl);
        let look = &level.materials[0].look;
        assert_eq!([look.metallic, look.roughness, look.reflectance.x, look.grazing_reflectance], expected, "{mtl}");
        assert!(level.warnings.is_empty());
    }
    assert_eq!(load("Pc 1\nPs 0.5").warnings, ["level.obj: it uses what is not drawn: clear coat (Pc), sheen (Ps)"]);
}
