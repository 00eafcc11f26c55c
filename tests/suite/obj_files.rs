//! The text, numbers, faces and damage of OBJ files.

use crate::support::{Files, TEMPLE, TRIANGLE, block, fixture, load_temple, sheet};
use abtview::geometry::{Aabb, Triangle};
use abtview::glam::{DVec3, Vec2, Vec3};
use abtview::level::{Level, LoadOptions, Up, limits, load};
use serde_json::{Value, json};

fn triangles(level: &Level) -> impl Iterator<Item = Triangle> {
    level.geometry.triangles.iter().map(|&indices| Triangle::indexed(&level.geometry.positions, indices))
}

fn area(level: &Level) -> f64 {
    triangles(level).map(|triangle| triangle.area()).sum()
}

fn normals(level: &Level) -> Vec<Vec3> {
    let normal =
        |&vertex: &u32| Vec3::from_slice(&level.geometry.attributes[vertex as usize].normal.map(f32::from)) / 127.0;
    level.geometry.triangles.iter().flatten().map(normal).collect()
}

fn is_close(got: &Value, want: &Value) -> bool {
    match (got, want) {
        (Value::Array(got), Value::Array(want)) => {
            got.len() == want.len() && got.iter().zip(want).all(|(got, want)| is_close(got, want))
        }
        _ => got.as_f64().zip(want.as_f64()).is_some_and(|(got, want)| (got - want).abs() < 1e-3),
    }
}

/// Each folder has a quirk of some exporter, and in expected.json its model-labelled answer.
#[test]
fn every_exporters_quirk_gives_its_expected_level() {
    let cases: Vec<_> = std::fs::read_dir(fixture("obj-cases")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(cases.len() >= 85);
    let is_readable = |case: &&std::path::PathBuf| {
        cfg!(feature = "images") || !["image-dds", "image-exr", "image-tiff"].iter().any(|name| case.ends_with(name))
    };
    for case in cases.iter().filter(is_readable) {
        let want: Value = serde_json::from_slice(&std::fs::read(case.join("expected.json")).unwrap()).unwrap();
        let loaded = load(case.join("level.obj"), &LoadOptions::default());
        let message = loaded.as_ref().map_or_else(|error| error.cause.clone(), |level| level.warnings.join(" "));
        let outcome = if loaded.is_err() {
            "error"
        } else if message.is_empty() {
            "loads"
        } else {
            "loads_with_warning"
        };
        assert_eq!(want["outcome"], outcome, "{case:?}: {message}");
        assert!(message.to_lowercase().contains(want["mentions"].as_str().unwrap_or_default()), "{case:?}: {message}");

        let Ok(level) = loaded else { continue };
        let bounds = Aabb::around(triangles(&level).flat_map(|triangle| triangle.0));
        let got = json!({
            "triangles": level.geometry.triangles.len(), "materials": level.materials.len(), "textures": level.image_count, "area": area(&level),
            "bounds": ([bounds.min, bounds.max].map(|corner| level.coordinates.to_file(corner).to_array())),
        });
        got.as_object()
            .unwrap()
            .iter()
            .filter(|(key, _)| want.get(key).is_some() || ["triangles", "area"].contains(&key.as_str()))
            .for_each(|(key, got)| assert!(is_close(got, &want[key]), "{case:?}: {key} is {got}"));
        for material in &level.materials {
            for (key, got) in
                [("diffuse", json!(material.look.diffuse.to_array())), ("opacity", json!(material.look.opacity))]
            {
                assert!(
                    want[key].get(&material.name).is_none_or(|want| is_close(&got, want)),
                    "{case:?}: {key} is {got}"
                );
            }
        }
    }
}

#[test]
fn passing_clean_lines_through_changes_nothing() {
    let mut options = LoadOptions::default();
    options.pass_clean_lines = false;
    let repaired = load_temple(&options).geometry;
    assert!(repaired.positions == TEMPLE.geometry.positions && repaired.attributes == TEMPLE.geometry.attributes);
    for case in std::fs::read_dir(fixture("obj-cases")).unwrap().map(|entry| entry.unwrap().path().join("level.obj")) {
        let [plain, fast] = [&options, &LoadOptions::default()]
            .map(|options| load(&case, options).map(|level| (level.geometry.triangles, level.geometry.attributes)));
        assert_eq!(plain, fast, "{case:?}");
    }
}

#[test]
fn parsing_in_pieces_changes_nothing() {
    let corners = |level: Level| {
        let corner =
            |&vertex: &u32| (level.geometry.positions[vertex as usize], level.geometry.attributes[vertex as usize]);
        (level.geometry.triangles.iter().flatten().map(corner).collect::<Vec<_>>(), level.warnings)
    };
    let cut = |piece_bytes| {
        let mut options = LoadOptions::default();
        options.piece_bytes = piece_bytes;
        options
    };
    let whole = cut(None);
    let mixed = block([0.0; 3], [1.0; 3])
        + "v 5 0 0\nv 6 0 0\nv 5 1 0\nf -3 -2 -1\nvn 0 1 0\nf -3//-1 -2//-1 -1//-1\nf -1 -2 -3\nf -1/-1 -2 -3//1\n";
    // The smaller the pieces, the sooner an object is too large for one, and vertices are shared.
    for pieces in [1, 20, 60, 200].map(Some).map(cut) {
        for ending in ["", "f 1 2 -1", "f -1/1 -2/1 -3/1", "f 1 2 55\nv 9 9 9", "v 1 2 3 1 0 0\nf -1 -2 -3"] {
            let files = Files::obj(mixed.repeat(2) + ending);
            assert_eq!(files.try_load(&whole).map(corners), files.try_load(&pieces).map(corners), "{ending}");
        }
        for case in std::fs::read_dir(fixture("obj-cases")).unwrap() {
            let case = case.unwrap().path().join("level.obj");
            assert_eq!(load(&case, &whole).map(corners), load(&case, &pieces).map(corners), "{case:?}");
        }
    }
    assert!(corners(load_temple(&whole)) == corners(TEMPLE.clone()));
}

#[test]
fn a_scan_with_shuffled_faces_keeps_the_files_own_vertices() {
    let scan = sheet(150, |at| (at.extend(0.0), at), |_, _| 0);
    let lines = |start: &'static str| scan.lines().filter(move |line| line.starts_with(start));
    let mut faces: Vec<&str> = lines("f ").collect();
    fastrand::Rng::with_seed(1).shuffle(&mut faces);
    let files = Files::obj(lines("v ").chain(lines("vt ")).chain(faces).collect::<Vec<_>>().join("\n"));
    let [whole, pieces] = [2 << 20, 50_000].map(|bytes| {
        let mut options = LoadOptions::default();
        options.piece_bytes = Some(bytes);
        files.try_load(&options).unwrap().geometry
    });
    assert_eq!([whole.positions.len(), pieces.positions.len()], [151 * 151; 2]);
    assert!(pieces.positions.is_sorted_by_key(|position| position.y), "they are in the file's order");
    let corners = whole.triangles.as_flattened().iter().zip(pieces.triangles.as_flattened());
    assert!(
        corners
            .map(|(&a, &b)| (a as usize, b as usize))
            .all(|(a, b)| { whole.positions[a] == pieces.positions[b] && whole.attributes[a] == pieces.attributes[b] })
    );
}

#[test]
fn utf16_of_either_order_reads_with_or_without_its_mark() {
    for mark in ["", "\u{feff}"] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> =
                format!("{mark}usemtl 石\r\n{}", TRIANGLE.repeat(9000)).encode_utf16().flat_map(order).collect();
            let level = Files::obj(bytes).load();
            assert_eq!((&*level.materials[0].name, level.geometry.triangles.len()), ("石", 9000));
        }
    }
}

#[test]
fn line_numbers_hold_across_blocks_and_line_ends() {
    for (padding, end) in [("", "\r\n"), ("#", "\r\n"), ("##", "\r\n"), ("", "\r"), ("", "\n")] {
        let text = format!("{padding}{}{TRIANGLE}f 1 2 9\n", "#\n".repeat(200_000)).replace('\n', end);
        assert!(Files::obj(text).load().warnings[0].starts_with("level.obj:200005: "));
    }
}

#[test]
fn a_backslash_continues_no_comment_and_no_shift_jis_name() {
    let obj = [b"# C:\\levels\\\nv 0 0 0 # why\\\nv 1 0 0\nv 0 1 \\\n 0\nusemtl \x95\x5c\ns off\n", &b"F 1 2\\\n3"[..]]
        .concat();
    let level = Files::obj(obj).load();
    assert_eq!((&*level.materials[0].name, area(&level)), ("表", 0.5));
}

#[test]
fn every_spelling_of_nan_and_infinity_drops_only_its_faces() {
    for word in [
        "nan",
        "-NaN",
        "-nan(ind)",
        "nan(0x7ff8)",
        "NaNQ",
        "1.#QNAN0",
        "-1.#IND00",
        "1,#INF",
        "inf",
        "-Infinity",
        "1e999",
        "1e39",
    ] {
        let level = Files::obj(format!("v 0 {word} 0\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 2 3 4\n")).load();
        assert_eq!((area(&level), level.warnings.len()), (0.5, 1), "{word}");
    }
}

#[test]
fn vertex_colours_may_start_late_and_be_bytes_or_have_alpha() {
    for colors in [["1 0 0", "0 0.2 1 0.5"], ["255 0 0", "0 51 255"]] {
        let level = Files::obj(format!("v 0 0 0\nv 1 0 0 {}\nv 0 1 0 {}\nf 1 2 3", colors[0], colors[1])).load();
        assert_eq!(
            level.geometry.attributes.iter().map(|vertex| vertex.color).collect::<Vec<_>>(),
            [[255; 4], [255, 0, 0, 255], [0, 8, 255, 255]]
        );
    }
}

#[test]
fn one_very_bright_vertex_does_not_make_the_others_bytes() {
    let level = Files::obj("v 0 0 0 0.5 0.5 0.5\nv 1 0 0 0.5 0.5 0.5\nv 0 1 0 2.5 1 1\nf 1 2 3").load();
    assert_eq!(level.geometry.attributes[0].color, [55, 55, 55, 255]);
}

#[test]
fn millimetres_survive_far_from_the_origin_whichever_vertex_comes_first() {
    for (first, offset) in [("", 4_500_000.0), ("v 0 0 0\n", 4_500_000.0), ("v 1e9 0 0\n", 0.0)] {
        let corners = [DVec3::ZERO, DVec3::X * 0.001, DVec3::Z * 0.002].map(|corner| corner + offset + 0.123);
        let level = Files::obj(format!(
            "{first}{}f -3 -2 -1",
            corners.map(|p| format!("v {} {} {}\n", p.x, p.y, p.z)).concat()
        ))
        .load();
        assert!(
            level.geometry.positions.iter().zip(corners).all(|(&got, want)| level
                .coordinates
                .to_file(got)
                .distance(want)
                < 1e-5)
        );
    }
}

#[test]
fn faces_of_every_form_mix_and_keep_their_own_attributes() {
    let faces = "f 1 2 3\nf 1/1 2/2 3/1\nf 1//1 2//1 3//1\nf 1/2/1 2/1/1 3/1/1\nf 1// 2// 3//\nf 1/2/0 2/2/0 3/2/0\n";
    let level = Files::obj(format!("{faces}v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5\nvt 1 1 1\nvn 2 0 0\n")).load();
    let first_uvs = level.geometry.triangles.iter().map(|triangle| level.geometry.attributes[triangle[0] as usize].uv);
    assert!(first_uvs.eq([Vec2::ZERO, Vec2::new(0.5, 0.0), Vec2::ZERO, Vec2::ONE, Vec2::ZERO, Vec2::ONE]));
    assert!(normals(&level).into_iter().step_by(3).eq([Vec3::Z, Vec3::Z, Vec3::X, Vec3::X, Vec3::Z, Vec3::Z]));
    assert_eq!(level.warnings, [""; 0]);
}

#[test]
fn a_tilted_keyhole_keeps_its_hole_and_its_winding_from_any_corner() {
    let mut outline = [[0, 0], [3, 0], [6, 0], [6, 4], [0, 4], [0, 0], [2, 1], [2, 3], [4, 3], [4, 1], [2, 1]]
        .map(|[x, y]| Vec3::new(x as f32, y as f32, 0.0));
    for turn in 0..2 * outline.len() {
        outline.rotate_left(1);
        let rotation = abtview::glam::Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), turn as f32 * 0.7);
        let vertices = outline.map(|corner| rotation * corner).map(|p| format!("v {} {} {}\n", p.x, p.y, p.z));
        let level = Files::obj(vertices.concat() + "f 1 2 3 4 5 6 7 8 9 10 11").load();
        assert!((area(&level) - 20.0).abs() < 1e-3 && level.geometry.triangles.len() == 9, "turn {turn}");
        assert!(triangles(&level).all(|triangle| triangle.scaled_normal().dot(rotation * Vec3::Z) > -1e-4));
    }
}

#[test]
fn generated_normals_follow_smoothing_groups_or_else_the_crease_angle() {
    let is_hard = |obj: String| {
        let level = Files::obj(obj).load();
        triangles(&level).zip(normals(&level).chunks(3)).all(|(triangle, normals)| {
            normals.iter().all(|normal| normal.dot(triangle.scaled_normal().normalize()) > 0.995)
        })
    };
    let (cube, gentle) = (block([0.0; 3], [1.0; 3]), "v 0 0 0\nv 0 1 0\nv -1 0 0\nv 1 0 0.4\nf 1 2 3\nf 1 4 2");
    assert!(is_hard(cube.clone()) && !is_hard(format!("s 1\n{cube}")));
    assert!(!is_hard(gentle.into()) && is_hard(format!("s off\n{gentle}")));
    assert!(is_hard(format!("s 1\n{TRIANGLE}f 3 2 1")), "the two sides of a sheet do not cancel");
}

#[test]
fn z_up_turns_the_level_and_leaves_the_users_coordinates_alone() {
    let mut options = LoadOptions::default();
    options.up = Some(Up::Z);
    for level in [Files::obj(TRIANGLE).try_load(&options).unwrap(), Files::obj(TRIANGLE).scene("up = 'z'").load()] {
        assert_eq!(normals(&level), [Vec3::Y; 3]);
        assert_eq!(level.coordinates.to_file(level.geometry.positions[2]), DVec3::Y);
    }
}

#[test]
fn repeated_damage_is_counted_and_the_rest_is_drawn() {
    let level = Files::obj(format!(
        "v one two\nSome prose.\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 2 3 4\n{}",
        "f 2 3 99\n".repeat(100_000)
    ))
    .load();
    assert_eq!((area(&level), level.warnings.len()), (0.5, 2));
    assert!(level.warnings[1].starts_with("level.obj:7: vertex index 99") && level.warnings[1].contains("99999 more"));
}

#[test]
fn limits_are_refused_with_their_line() {
    assert!(
        Files::obj(format!("{TRIANGLE}{}", "x".repeat(limits::LINE_BYTES + 1)))
            .error()
            .starts_with("level.obj:5: the line is longer")
    );
    assert!(
        Files::obj(format!("{TRIANGLE}f{}", " 1".repeat(limits::POLYGON_CORNERS + 1)))
            .error()
            .starts_with("level.obj:5: the polygon has")
    );
    assert!(load(fixture(""), &LoadOptions::default()).unwrap_err().cause.contains("folder"));
}

#[test]
fn control_characters_never_reach_a_message() {
    let warning = Files::obj(format!("usemtl \x1b[2Jx\n{TRIANGLE}")).load().warnings.remove(0);
    assert!(warning.contains("\\u{1b}[2Jx") && !warning.contains('\x1b'));
}

fn polygon(outline: &[Vec2]) -> Level {
    let vertices: String = outline.iter().map(|point| format!("v {} {} 0\n", point.x, point.y)).collect();
    let face: String = (1..=outline.len()).map(|index| format!(" {index}")).collect();
    Files::obj(format!("{vertices}f{face}")).load()
}

/// Corners that go once round the origin, at the given distances from it.
fn star(corners: usize, mut radius: impl FnMut(usize) -> f32) -> Vec<Vec2> {
    let angle = |corner: usize| corner as f32 / corners as f32 * std::f32::consts::TAU;
    (0..corners).map(|corner| Vec2::from_angle(angle(corner)) * radius(corner)).collect()
}

#[test]
fn large_concave_polygons_keep_their_area() {
    let mut random = fastrand::Rng::with_seed(1);
    let points = |pairs: &[[usize; 2]]| pairs.iter().map(|&[x, y]| Vec2::new(x as f32, y as f32)).collect::<Vec<_>>();
    let teeth = (0..limits::POLYGON_CORNERS / 4 - 1)
        .flat_map(|tooth| [[900, 2 * tooth], [900, 2 * tooth + 1], [1, 2 * tooth + 1], [1, 2 * tooth + 2]]);
    let mut comb: Vec<_> = teeth.collect();
    comb.extend([[0, comb[comb.len() - 1][1]], [0, 0]]);
    // A wall with a row of windows, each joined to the floor by a doubled edge.
    let windows = (0..2000).map(|window| 3 * window + 1);
    let mut wall: Vec<_> =
        windows.flat_map(|x| [[x, 0], [x, 1], [x, 2], [x + 1, 2], [x + 1, 1], [x, 1], [x, 0]]).collect();
    wall.extend([[6001, 0], [6001, 3], [0, 3], [0, 0]]);
    let arm = |step: usize, offset: f32| Vec2::from_angle(step as f32 * 0.1) * (step as f32 * 0.1 + offset);
    let spiral = (0..3000).map(|step| arm(step, 5.0)).chain((0..3000).rev().map(|step| arm(step, 3.0))).collect();

    for outline in [points(&comb), points(&wall), spiral, star(5000, |_| 10.0 + 90.0 * random.f32())] {
        let edges = outline.iter().zip(outline.iter().cycle().skip(1));
        let expected: f64 = edges.map(|(from, to)| from.as_dvec2().perp_dot(to.as_dvec2()) / 2.0).sum();
        let level = polygon(&outline);
        assert_eq!((level.geometry.triangles.len(), level.warnings.len()), (outline.len() - 2, 0));
        assert!((area(&level) / expected - 1.0).abs() < 1e-5, "{} against {expected}", area(&level));
    }
}

#[test]
fn one_small_knot_does_not_spoil_a_large_polygon() {
    let mut outline = star(20_000, |corner| 100.0 + 50.0 * (corner as f32 * 0.01).sin());
    let whole = area(&polygon(&outline));
    outline.swap(700, 703);
    let level = polygon(&outline);
    assert!(level.warnings.is_empty() && (area(&level) / whole - 1.0).abs() < 0.01, "{:?}", level.warnings);
}

/// Cut in cubic time, each of these would take hours.
#[test]
fn a_polygon_that_goes_over_itself_again_and_again_gets_a_warning() {
    let mut random = fastrand::Rng::with_seed(1);
    let repeated = [Vec2::ZERO, Vec2::X, Vec2::Y].into_iter().cycle().take(limits::POLYGON_CORNERS).collect();
    let scribble = (0..limits::POLYGON_CORNERS).map(|_| Vec2::new(random.f32(), random.f32())).collect::<Vec<_>>();
    for outline in [repeated, scribble] {
        let level = polygon(&outline);
        assert_eq!(level.geometry.triangles.len(), outline.len() - 2);
        assert!(level.warnings[0].starts_with("level.obj:65537: a polygon of 65536 corners crosses itself"));
    }
}

fn corner_colors(level: &Level) -> Vec<[u8; 4]> {
    level.geometry.triangles.iter().flatten().map(|&vertex| level.geometry.attributes[vertex as usize].color).collect()
}

#[test]
fn vertex_colours_are_srgb_and_only_a_stated_colour_tints_them() {
    let obj = format!(
        "{TRIANGLE}{}usemtl unknown\nf 4 5 6\nusemtl bare\nf 1 2 4\nusemtl tinted\nf 4 5 6\nusemtl white\n{}f 7 8 9",
        "v 0 0 1 0.9 0.5 0.2\n".repeat(3),
        "v 0 0 2 1 1 1\n".repeat(3),
    );
    let level = Files::with_library(&obj, "newmtl bare\nnewmtl tinted\nKd 0.5\nnewmtl white").load();
    assert_eq!(corner_colors(&level)[3], [202, 55, 8, 255]);
    let diffuse: Vec<f32> = level.materials.iter().map(|material| material.look.diffuse.x).collect();
    assert_eq!(diffuse, [0.8, 1.0, 1.0, 0.5, 1.0]);
}

#[test]
fn zbrush_colours_paint_the_vertices_before_them() {
    let object = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    let level = Files::obj(format!(
        "{object}f 1 2 3\n{object}#MRGB ffff00000000ff00\n#MRGB ff0000FF\nf 4 5 6\n\
         {object}#MRGB ff808080-damage-ff000000\nf 7 8 9\n{object}f 10 11 12"
    ))
    .load();
    let (white, painted) = ([255; 4], [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]);
    let expected = [[white; 3], painted, [[55, 55, 55, 255], white, [0, 0, 0, 255]], [white; 3]];
    assert_eq!((corner_colors(&level), level.warnings.len()), (expected.concat(), 0));
}

#[test]
fn a_packed_level_is_told_to_be_unpacked_even_if_its_text_shows() {
    for signature in [&b"\x1f\x8b\x08\0"[..], b"PK\x03\x04", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf\x27\x1c"]
    {
        assert!(Files::obj([signature, b"\n", TRIANGLE.as_bytes()].concat()).error().ends_with("unpack it first"));
    }
}
