use super::Gltf;
use super::geometry::{draco_pyramid, meshopt_square};
use crate::mutation::{assert_can_be_planned, mutate};
use crate::support::{Files, png};
use abtview::level::LoadOptions;
use fastrand::Rng;
use serde_json::{Value, json};

#[track_caller]
fn assert_refused(files: &Files, cause: &str) {
    let error = files.error();
    assert!(error.starts_with("level.obj: ") && error.contains(cause), "{error}");
}

#[test]
fn a_broken_primitive_or_image_is_named_and_the_rest_is_drawn() {
    let mut whole = Gltf::square();
    let good = whole.primitive().clone();
    let (past, nan) = (whole.accessor(&[0_u8, 1, 4], "SCALAR", super::U8), whole.floats(&[[f32::NAN; 3]; 4]));
    for (broken, cause) in [
        (json!({"attributes": {"POSITION": 99}}), "accessors[99] does not exist"),
        (json!({"attributes": {"POSITION": 0}, "indices": past}), "it uses vertex 4, but accessors[0] has only 4"),
        (json!({"attributes": {"POSITION": nan}}), "NaN"),
        (json!({"attributes": {"POSITION": 0}, "mode": 1}), "lines are not drawn"),
    ] {
        let gltf = whole.clone().with("meshes", json!([{"primitives": [good, broken]}]));
        let warning = gltf.warning();
        assert!(warning.contains("meshes[0].primitives[1]") && warning.contains(cause), "{warning}");
        assert_eq!(gltf.files().load().geometry.triangles.len(), 2);
    }
    let painted = Gltf::painted(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}), b"\x89PNG");
    assert!(painted.warning().contains("images[0]"), "{}", painted.warning());
}

#[test]
fn a_list_or_an_extension_of_the_wrong_type_gives_a_warning() {
    let mut two = Gltf::square();
    two.push("meshes", two.json["meshes"][0].clone());
    two.add_node(json!({"mesh": 1}));
    for wrong in [json!({}), json!(null), json!(3)] {
        let mut gltf = two.clone();
        gltf.json["meshes"][1]["primitives"] = wrong;
        assert!(gltf.warning().contains("meshes[1]") && gltf.warning().contains("primitives"), "{}", gltf.warning());
    }
    for wrong in [json!([]), json!(3), json!({"attributes": []}), json!({})] {
        let mut gltf = two.clone();
        gltf.json["nodes"][1]["extensions"]["EXT_mesh_gpu_instancing"] = wrong;
        assert!(gltf.warning().contains("nodes[1]"), "{}", gltf.warning());
    }
}

#[test]
fn a_broken_attribute_costs_only_itself() {
    let mut whole =
        Gltf::painted(json!({"emissiveTexture": {"index": 0}, "emissiveFactor": [1, 1, 1]}), &png(4, |_, _| [9; 4]));
    let (short_uvs, short) = (whole.floats(&[[0.0; 2]; 3]), whole.floats(&[[1.0; 3]; 3]));
    for (name, accessor) in [("TEXCOORD_0", short_uvs), ("TEXCOORD_0", 99), ("NORMAL", short), ("COLOR_0", short)] {
        let mut gltf = whole.clone();
        gltf.primitive()["attributes"][name] = accessor.into();
        assert!(gltf.warning().contains(name), "{}", gltf.warning());
        assert_eq!(gltf.files().load().geometry.triangles.len(), 2);
    }
}

#[test]
fn a_draco_streams_own_counts_hold() {
    let right = draco_pyramid().load().geometry;
    for (accessor, count) in [(0, 2), (0, 900), (1, 3), (1, 900)] {
        let mut gltf = draco_pyramid();
        gltf.json["accessors"][accessor]["count"] = count.into();
        let geometry = gltf.files().load().geometry;
        assert_eq!((geometry.triangles, geometry.positions), (right.triangles.clone(), right.positions.clone()));
    }
}

#[test]
fn an_unknown_required_extension_is_an_error_unless_it_concerns_materials() {
    let requiring = |name: &str| Gltf::square().with("extensionsRequired", json!([name]));
    assert_refused(&requiring("ACME_mesh_folding").files(), "ACME_mesh_folding");
    assert!(requiring("KHR_materials_sheen").warning().contains("KHR_materials_sheen"));
    Gltf::square().with("extensionsUsed", json!(["ACME_mesh_folding"])).load();
}

#[test]
fn a_uri_is_never_fetched() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let uri = format!("http://{}/a.bin", server.local_addr().unwrap());
    assert_refused(&Files::obj(Gltf::square().text(Some(&uri))), "never fetched");
    assert!(server.accept().is_err());
}

#[test]
fn other_formats_are_told_what_to_export() {
    for start in [&b"Kaydara FBX Binary  \0\x1a\0"[..], b"BLENDER-v402\0\0", b"#usda 1.0\n", b"ply\nformat ascii 1.0\n"]
    {
        assert_refused(&Files::obj(start), "export the level as glTF (.glb) or OBJ");
    }
    assert_refused(&Gltf::square().with("asset", json!({"version": "1.0"})).files(), "export it as glTF 2.0");
}

#[test]
#[cfg(target_os = "linux")]
fn what_is_absurd_is_refused_in_little_memory() {
    if !crate::support::is_under_memory_cap("gltf::damage::what_is_absurd_is_refused_in_little_memory", 400) {
        return;
    }
    let changed = |list: &str, key: &str, value: u64| {
        let mut gltf = Gltf::square();
        gltf.json[list][0][key] = value.into();
        gltf.files()
    };
    assert_refused(&changed("accessors", "count", 1 << 40), "past the end of bufferViews[0]");
    assert_refused(&changed("bufferViews", "byteOffset", 1 << 40), "past the end of buffers[0]");
    let with_nodes = |nodes: Vec<Value>| Gltf::square().with("nodes", nodes.into()).files();
    assert_refused(&with_nodes(vec![json!({"children": [1]}), json!({"mesh": 0, "children": [0]})]), "cycle");
    let doubling = (1..60).map(|next| json!({"children": [next, next]})).chain([json!({"mesh": 0})]);
    assert_refused(&with_nodes(doubling.collect()), "several parents");
    assert_refused(&Files::obj(format!("{{\"extras\": {}", "[".repeat(100_000))), "recursion limit");
    assert_refused(&Files::obj(&Gltf::square().glb()[..40]), "cut off");

    let chain = (1..30_000).map(|next| json!({"children": [next]})).chain([json!({"mesh": 0})]);
    assert_eq!(with_nodes(chain.collect()).load().geometry.triangles.len(), 2);
    for (copies, cause) in [(30_000, "more than the limit"), (10_000, "not enough memory")] {
        let mut gltf = Gltf::square();
        gltf.primitive()["indices"] = gltf.accessor(&[0_u8, 1, 2].repeat(10_000), "SCALAR", super::U8).into();
        let instancing = json!({"attributes": {"TRANSLATION": gltf.floats(&vec![[1.0; 3]; copies])}});
        gltf.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"] = instancing;
        assert_refused(&gltf.files(), cause);
    }
}

/// Replaces one value somewhere in the document.
fn mutate_json(random: &mut Rng, value: &mut Value) {
    let child = match value {
        Value::Array(entries) => random.choice(entries),
        Value::Object(entries) => random.choice(entries.values_mut()),
        _ => None,
    };
    if let Some(child) = child.filter(|_| random.u8(..12) > 0) {
        return mutate_json(random, child);
    }
    let odd =
        [json!(null), json!(-1), json!(3e38), json!(1e-40), json!(1_u64 << 32), json!("VEC4"), json!([]), json!({})];
    let usual = [json!(random.u8(..6)), json!(random.u8(..)), json!(random.u16(5120..5127))];
    *value = if random.bool() { random.choice(odd) } else { random.choice(usual) }.unwrap();
}

#[test]
fn mutated_files_give_a_level_that_can_be_planned_or_an_error() {
    let transform = json!({"KHR_texture_transform": {"scale": [2, 2], "rotation": 1, "offset": [0, 1]}});
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": transform}, "baseColorFactor": [1, 1, 1, 1]},
        "normalTexture": {"index": 0, "scale": 1}, "alphaMode": "MASK", "alphaCutoff": 0.3, "emissiveFactor": [1, 0, 0],
    });
    let mut rich = Gltf::painted(material, &png(4, |x, _| [9, 9, 9, 80 * x as u8])).with("cameras", json!([{}]));
    let (offsets, weights) = (rich.floats(&[[0.0, 0.0, 1.0]; 4]), rich.floats(&[[1.0, 0.0, 0.0, 0.0]; 4]));
    rich.primitive()["targets"] = json!([{"POSITION": offsets}]);
    rich.primitive()["attributes"]["JOINTS_0"] = rich.accessor(&[[0_u8; 4]; 4], "VEC4", super::U8).into();
    rich.primitive()["attributes"]["WEIGHTS_0"] = weights.into();
    rich.push("skins", json!({"joints": [1]}));
    rich.add_node(json!({"mesh": 0, "skin": 0, "weights": [1], "camera": 0, "translation": [0, 0, 3]}));
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": offsets}}});
    rich.add_node(json!({"mesh": 0, "scale": [1, 2, 3], "rotation": [0, 0, 0, 1], "extensions": instancing}));
    rich.add_light(json!({"type": "point", "intensity": 5, "range": 9}), json!({"translation": [0, 0, 2]}));
    rich.add_light(json!({"type": "directional", "intensity": 2}), json!({"scale": [1, 1, 1]}));

    let seeds = [rich.clone(), rich, meshopt_square(), draco_pyramid()];
    let (mut random, mut outcomes) = (Rng::with_seed(1), [0; 2]);
    for round in 0..4000 {
        let mut gltf = seeds[round % seeds.len()].clone();
        for _ in 0..random.usize(1..4) {
            if random.bool() {
                *random.choice(&mut gltf.buffer).unwrap() = random.u8(..);
            } else {
                let list = random.choice(gltf.json.as_object_mut().unwrap().values_mut()).unwrap();
                mutate_json(&mut random, list);
            }
        }
        let mut glb = gltf.glb();
        if round % 7 == 0 {
            mutate(&mut random, &mut glb);
        }
        let loaded = Files::obj(glb).try_load(&LoadOptions::default());
        outcomes[usize::from(loaded.is_err())] += 1;
        match loaded {
            Ok(level) => assert_can_be_planned(level),
            Err(error) => assert!(error.to_string().starts_with("level.obj"), "round {round}: {error}"),
        }
    }
    assert!(outcomes.iter().all(|&count| count > 300), "{outcomes:?}");
}
