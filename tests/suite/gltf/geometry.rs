use super::{F32, Gltf, I8, I16, SQUARE, SQUARE_INDICES, U8, U16};
#[cfg(feature = "viewer")]
use crate::command_line::json_of;
use crate::support::{Files, fixture};
use abtview::glam::{DVec3, Mat4, Vec3};
use abtview::level::{Format, Level};
use base64::Engine;
use serde_json::json;

/// Each triangle's corners, in the file's coordinates.
fn triangles(level: &Level) -> Vec<[DVec3; 3]> {
    let corner = |index: u32| level.coordinates.to_file(level.geometry.positions[index as usize]);
    level.geometry.triangles.iter().map(|triangle| triangle.map(corner)).collect()
}

/// The level must be the square, moved by each of `places` in turn.
#[track_caller]
fn assert_squares(level: &Level, places: &[&dyn Fn(DVec3) -> DVec3]) {
    let corners = SQUARE_INDICES.map(|index| Vec3::from(SQUARE[usize::from(index)]).as_dvec3());
    let expected: Vec<DVec3> = places.iter().flat_map(|place| corners.map(place)).collect();
    let got = triangles(level).into_flattened();
    assert!(got.len() == expected.len() && got.iter().zip(&expected).all(|(a, b)| a.distance(*b) < 1e-4), "{got:?}");
}

#[track_caller]
fn assert_square(level: &Level) {
    assert_squares(level, &[&|corner| corner]);
}

/// The sum of the triangles' areas, each along its normal.
fn facing_area(level: &Level) -> DVec3 {
    triangles(level).iter().map(|&[a, b, c]| (b - a).cross(c - a) / 2.0).sum()
}

#[test]
fn the_content_tells_a_glb_from_json_with_an_outside_or_embedded_buffer() {
    let gltf = Gltf::square();
    let embedded =
        format!("data:application/gltf-buffer;base64,{}", base64::prelude::BASE64_STANDARD.encode(&gltf.buffer));
    let outside = Files::obj(gltf.text(Some("my%20data%2Fa.bin"))).with("my data/a.bin", &gltf.buffer);
    for files in [gltf.files(), Files::obj(format!("\u{feff}\n{}", gltf.text(Some(&embedded)))), outside.clone()] {
        let level = files.load();
        assert!(level.format == Format::Gltf && level.warnings.is_empty());
        assert_square(&level);
    }
    assert!(outside.load().dependencies.iter().any(|path| path.ends_with("my data/a.bin")));
}

#[test]
fn interleaved_sparse_normalised_and_quantised_accessors_give_the_same_square() {
    let with_positions = |add: &dyn Fn(&mut Gltf) -> usize| {
        let mut gltf = Gltf::square();
        gltf.primitive()["attributes"]["POSITION"] = add(&mut gltf).into();
        assert_square(&gltf.load());
    };
    with_positions(&|gltf| {
        let accessor = gltf.accessor(&SQUARE.map(|[x, y, z]| [9.0, x, y, z, 9.0]), "VEC3", F32);
        gltf.json["bufferViews"][3]["byteStride"] = json!(20);
        gltf.json["accessors"][accessor]["byteOffset"] = json!(4);
        accessor
    });
    with_positions(&|gltf| {
        let accessor = gltf.floats(&[SQUARE[0], [7.0; 3], SQUARE[2], [7.0; 3]]);
        let (indices, values) = (gltf.view(&[1, 3]), gltf.view(bytemuck::cast_slice(&[SQUARE[1], SQUARE[3]])));
        gltf.json["accessors"][accessor]["sparse"] = json!({"count": 2, "indices": {"bufferView": indices, "componentType": U8}, "values": {"bufferView": values}});
        accessor
    });
    with_positions(&|gltf| {
        // Both −128 and −127 stand for −1.
        let accessor = gltf.accessor(&SQUARE.map(|corner| corner.map(|value| (value * 128.0) as i8)), "VEC3", I8);
        gltf.json["accessors"][accessor]["normalized"] = json!(true);
        accessor
    });
    with_positions(&|gltf| {
        gltf.json["nodes"][0]["scale"] = json!([0.001, 0.001, 0.001]);
        gltf.accessor(&SQUARE.map(|corner| corner.map(|value| value as i16 * 1000)), "VEC3", I16)
    });
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, corners) in [(5, [0_u8, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut gltf = Gltf::square();
        gltf.primitive()["indices"] = gltf.accessor(&corners, "SCALAR", U8).into();
        gltf.primitive()["mode"] = json!(mode);
        assert_eq!(facing_area(&gltf.load()), DVec3::Z * 4.0);
    }
}

#[test]
fn the_default_scenes_visible_nodes_are_placed_and_named() {
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    let quarter_turn = [0.0, 0.0, 0.5_f64.sqrt(), 0.5_f64.sqrt()];
    let nodes = json!([
        {"name": "elsewhere", "mesh": 0},
        {"name": "wing", "mesh": 0, "rotation": quarter_turn, "translation": [0, 0, 5], "children": [2, 3]},
        {"name": "door", "mesh": 0, "matrix": Mat4::from_translation(Vec3::X * 3.0).to_cols_array()},
        {"mesh": 0, "extensions": hidden, "children": [4]},
        {"mesh": 0},
    ]);
    let scenes = json!([{"nodes": [0]}, {"nodes": [1]}]);
    let level = Gltf::square().with("nodes", nodes).with("scenes", scenes).with("scene", json!(1)).load();
    let wing = |corner: DVec3| DVec3::new(-corner.y, corner.x, 5.0);
    assert_squares(&level, &[&wing, &|corner| wing(corner + DVec3::X * 3.0)]);
    assert_eq!([0, 2].map(|triangle| level.geometry.parts.object(triangle)), ["wing", "door"]);
}

#[test]
fn a_mirrored_node_keeps_its_front_and_its_normals() {
    for (scale, front) in [([-1, 1, 1], 1.0), ([1, 1, -1], -1.0)] {
        let mut gltf = Gltf::square().with("nodes", json!([{"mesh": 0, "scale": scale}]));
        gltf.primitive()["attributes"]["NORMAL"] = gltf.floats(&[[0.0, 0.0, 1.0]; 4]).into();
        let level = gltf.load();
        assert_eq!(facing_area(&level).z, 4.0 * front);
        assert!(level.geometry.attributes.iter().all(|vertex| f64::from(vertex.normal[2]) == 127.0 * front));
    }
}

#[test]
fn instances_are_expanded_inside_their_node() {
    let mut gltf = Gltf::square();
    let (translations, scales) = (gltf.floats(&[[5.0, 0.0, 0.0], [0.0; 3]]), gltf.floats(&[[1.0; 3], [2.0; 3]]));
    let instancing = json!({"attributes": {"TRANSLATION": translations, "SCALE": scales}});
    gltf.json["nodes"][0] =
        json!({"mesh": 0, "scale": [3, 3, 3], "extensions": {"EXT_mesh_gpu_instancing": instancing}});
    assert_squares(&gltf.load(), &[&|corner| 3.0 * (corner + DVec3::X * 5.0), &|corner| 6.0 * corner]);
}

#[test]
fn morphs_and_skins_are_in_their_rest_pose() {
    let mut gltf = Gltf::square();
    gltf.primitive()["targets"] = json!([{"POSITION": gltf.floats(&[[0.0, 0.0, 2.0]; 4])}]);
    gltf.json["meshes"][0]["weights"] = json!([0.25]);
    assert_squares(&gltf.load(), &[&|corner| corner + DVec3::Z * 0.5]);

    gltf.primitive()["attributes"]["JOINTS_0"] = gltf.accessor(&[[0_u16, 1, 0, 0]; 4], "VEC4", U16).into();
    gltf.primitive()["attributes"]["WEIGHTS_0"] = gltf.floats(&[[0.5, 0.5, 0.0, 0.0]; 4]).into();
    let binds = gltf.floats(&[Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_X)].map(|bind| bind.to_cols_array()));
    // A skinned node's own transform does not count.
    gltf.json["nodes"][0] = json!({"mesh": 0, "skin": 0, "translation": [99, 0, 0]});
    gltf.add_node(json!({"translation": [0, 4, 0]}));
    gltf.add_node(json!({"translation": [7, 0, 0]}));
    gltf.push("skins", json!({"joints": [1, 2], "inverseBindMatrices": binds}));
    assert_squares(&gltf.load(), &[&|corner| corner + DVec3::new(3.0, 2.0, 0.5)]);
}

#[test]
fn a_far_off_node_keeps_its_millimetres() {
    let place = DVec3::new(500_000.001, 0.0, -4_500_000.002);
    let node = json!({"mesh": 0, "translation": place.to_array(), "scale": [0.003, 0.003, 0.003]});
    assert_squares(&Gltf::square().with("nodes", json!([node])).load(), &[&|corner| place + 0.003 * corner]);
}

pub(super) fn meshopt_square() -> Gltf {
    let mut gltf = Gltf::square().with("extensionsRequired", json!(["EXT_meshopt_compression"]));
    let streams = [
        (meshopt::encode_vertex_buffer(&SQUARE).unwrap(), json!({"mode": "ATTRIBUTES", "byteStride": 12, "count": 4})),
        (
            meshopt::encode_index_sequence(&SQUARE_INDICES.map(u32::from), 4).unwrap(),
            json!({"mode": "INDICES", "byteStride": 2, "count": 6}),
        ),
    ];
    for (view, (encoded, mut compression)) in streams.into_iter().enumerate() {
        let place = gltf.view(&encoded);
        for key in ["buffer", "byteOffset", "byteLength"] {
            compression[key] = gltf.json["bufferViews"][place][key].clone();
        }
        gltf.json["bufferViews"][view] = json!({"buffer": 1, "extensions": {"EXT_meshopt_compression": compression}});
    }
    gltf
}

/// Four sides on a base from 0 to 2 in x and z, red there and blue at the tip, which is 2 high.
pub(super) fn draco_pyramid() -> Gltf {
    let accessors = json!([
        {"count": 5, "type": "VEC3", "componentType": F32},
        {"count": 12, "type": "SCALAR", "componentType": U16},
        {"count": 5, "type": "VEC3", "componentType": U8, "normalized": true},
    ]);
    let mut gltf = Gltf::square().with("accessors", accessors);
    let view = gltf.view(&std::fs::read(fixture("pyramid.drc")).unwrap());
    let draco =
        json!({"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0, "COLOR_0": 1}}});
    *gltf.primitive() = json!({"attributes": {"POSITION": 0, "COLOR_0": 2}, "indices": 1, "extensions": draco});
    gltf
}

#[test]
fn meshopt_and_draco_are_decoded() {
    assert_square(&meshopt_square().load());
    let level = draco_pyramid().load();
    assert!(level.geometry.triangles.len() == 4 && facing_area(&level).abs().distance(DVec3::Y * 4.0) < 1e-3);
    for (position, vertex) in level.geometry.positions.iter().zip(&level.geometry.attributes) {
        assert_eq!(vertex.color, if position.y > 1.99 { [0, 51, 255, 255] } else { [255, 0, 0, 255] });
    }
}

#[cfg(feature = "viewer")]
#[test]
fn every_command_that_needs_no_adapter_takes_a_glb() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("a.glb"), Gltf::square().with("nodes", json!([{"mesh": 0, "name": "door"}])).glb())
        .unwrap();
    let info = json_of(folder, "info a.glb");
    assert!(info["format"] == "gltf" && info["area"] == 4.0 && info["objects"][0]["name"] == "door");
    assert_eq!(json_of(folder, "bench a.glb --cpu-only")["max"]["triangles"], 2.0);
    assert_eq!(json_of(folder, "compare a.glb")["abt"]["leaves"], 1);
    assert_eq!(json_of(folder, "audit a.glb")["objects"][0]["name"], "door");
}
