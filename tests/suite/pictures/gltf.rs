use super::surfaces::{BLUE, EVEN_LIGHT, GREEN, RED, WHITE, assert_quarters, four_colors};
use super::{QUALITIES, Rig, is_near, share_differing, srgb};
use crate::gltf::Gltf;
use crate::support::{Files, encode, png, wall};
use abtview::glam::Vec3;
use abtview::internals::{Cull, Detail, Quality, Shading};
use image::ImageFormat;
use serde_json::{Value, json};

fn matte(mut model: Value) -> Value {
    model["metallicFactor"] = json!(0);
    json!({"pbrMetallicRoughness": model, "extensions": {"KHR_materials_specular": {"specularFactor": 0}}})
}

fn four_colored(reference: Value) -> Gltf {
    Gltf::painted(matte(json!({"baseColorTexture": reference})), &encode(four_colors(), ImageFormat::Png))
}

/// Puts a large green square behind the first.
fn before_green(mut gltf: Gltf) -> Gltf {
    let mut primitive = gltf.primitive().clone();
    primitive["material"] = json!(1);
    gltf.json["meshes"].as_array_mut().unwrap().push(json!({"primitives": [primitive]}));
    gltf.json["materials"].as_array_mut().unwrap().push(matte(json!({"baseColorFactor": [0, 1, 0, 1]})));
    gltf.add_node(json!({"mesh": 1, "translation": [0, 0, -5], "scale": [2.5, 2.5, 1]}));
    gltf
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_texture_is_the_right_way_up_and_follows_its_transform_wrap_and_uv_set() {
    assert_quarters(four_colored(json!({"index": 0})).files(), [RED, GREEN, BLUE, WHITE]);
    for (transform, wrap, expected) in [
        (json!({"offset": [0, 0.5]}), 10497, [BLUE, WHITE, RED, GREEN]),
        (json!({"offset": [1, 0]}), 33071, [GREEN, GREEN, WHITE, WHITE]),
        (json!({"offset": [1, 0]}), 33648, [GREEN, RED, WHITE, BLUE]),
        (json!({"scale": [1, 0.5]}), 10497, [RED, GREEN, RED, GREEN]),
        (json!({"rotation": std::f64::consts::FRAC_PI_2, "offset": [0, 1]}), 10497, [BLUE, RED, WHITE, GREEN]),
    ] {
        let gltf = four_colored(json!({"index": 0, "extensions": {"KHR_texture_transform": transform}}));
        let gltf =
            gltf.with("textures", json!([{"source": 0, "sampler": 0}])).with("samplers", json!([{"wrapS": wrap}]));
        assert_quarters(gltf.files(), expected);
    }
    let mut second_set = four_colored(json!({"index": 0, "texCoord": 1}));
    second_set.primitive()["attributes"]["TEXCOORD_1"] = second_set.floats(&[[0.25, 0.75]; 4]).into();
    assert_quarters(second_set.files(), [BLUE; 4]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_sampler_decides_whether_texels_are_blended() {
    let [nearest, linear] = [9728, 9729].map(|filter| {
        let material = matte(json!({"baseColorTexture": {"index": 0}}));
        let gltf = Gltf::painted(material, &png(2, |x, _| [255 * x as u8, 0, 0, 255]));
        let gltf = gltf.with("textures", json!([{"source": 0, "sampler": 0}]));
        let files = gltf.with("samplers", json!([{"magFilter": filter}])).files().scene(EVEN_LIGHT);
        let mut rig = Rig::plain(&files, [0.0, 0.0, 3.0], [0.0; 3]);
        let picture = rig.draw();
        rig.color_at(&picture, [-0.1, 0.0, 0.0])[0]
    });
    assert!(nearest == 0 && linear > 100, "{nearest}, {linear}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn factors_and_vertex_colours_are_linear_and_unlit_takes_no_light() {
    let mut gltf = Gltf::painted(matte(json!({"baseColorFactor": [0.5, 1, 0.2, 1]})), &[]);
    gltf.primitive()["attributes"]["COLOR_0"] = gltf.floats(&[[0.5, 0.2, 1.0]; 4]).into();
    let expected = srgb(Vec3::new(0.25, 0.2, 0.2));
    assert_quarters(gltf.files(), [expected; 4]);

    gltf.json["materials"][0]["extensions"]["KHR_materials_unlit"] = json!({});
    let mut rig = Rig::plain(&gltf.files().scene("ambient = [0, 0, 0]\nlight = []"), [0.0, 0.0, 3.0], [0.0; 3]);
    let picture = rig.draw();
    assert!(super::is_near(rig.color_at(&picture, [0.0; 3]), expected, 1));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_mask_is_cut_where_the_file_says() {
    let alphas = png(128, |x, y| [255, 0, 0, [30, 90, 160, 230][(y / 64 * 2 + x / 64) as usize]]);
    for (cutoff, expected) in [(0.25, [GREEN, RED, RED, RED]), (0.75, [GREEN, GREEN, GREEN, RED])] {
        let mut material = matte(json!({"baseColorTexture": {"index": 0}}));
        (material["alphaMode"], material["alphaCutoff"]) = (json!("MASK"), json!(cutoff));
        assert_quarters(before_green(Gltf::painted(material, &alphas)).files(), expected);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_mirrored_node_shows_its_front_and_a_back_shows_only_if_it_is_double_sided() {
    let placed = |scale: [i32; 3], is_double_sided: bool| {
        let mut gltf = before_green(four_colored(json!({"index": 0})));
        gltf.json["nodes"][0]["scale"] = json!(scale);
        gltf.json["materials"][0]["doubleSided"] = json!(is_double_sided);
        gltf.files()
    };
    assert_quarters(placed([-1, 1, 1], false), [GREEN, RED, WHITE, BLUE]);
    assert_quarters(placed([1, 1, -1], true), [RED, GREEN, BLUE, WHITE]);
    assert_quarters(placed([1, 1, -1], false), [GREEN; 4]);

    let mut rig = Rig::plain(&placed([2, 2, -1], false).scene(EVEN_LIGHT), [0.0, 0.0, 3.0], [0.0; 3]);
    let [plain, occluded] = [Cull::None, Cull::Occlusion].map(|cull| rig.draw_with(|settings| settings.cull = cull));
    assert!(plain == occluded, "a back that is not drawn hides nothing");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_lamp_lights_what_is_in_its_range_and_a_normal_maps_green_points_up() {
    let lit = |normal: [u8; 4], height: f64| {
        let mut material = matte(json!({}));
        material["normalTexture"] = json!({"index": 0});
        let mut gltf = Gltf::painted(material, &png(128, |_, _| normal));
        let lamp = json!({"type": "point", "color": [1, 0, 0], "intensity": 900, "range": 1.2});
        gltf.add_light(lamp, json!({"translation": [0, height, 0.4]}));
        let mut rig = Rig::plain(&gltf.files().scene("ambient = [0, 0, 0]"), [0.0, 0.0, 3.0], [0.0; 3]);
        let picture = rig.draw_with(|settings| settings.quality = Quality::High);
        [[0.0; 3], [0.9, -0.9, 0.0]].map(|point| rig.color_at(&picture, point))
    };
    let [near, far] = lit([128, 128, 255, 255], 0.3);
    assert!(near[0] > 100 && near[1..] == [0, 0] && far == [0; 3], "{near:?}, {far:?}");
    let [from_above, from_below] = [0.5, -0.5].map(|height| lit([128, 218, 218, 255], height)[0][0]);
    assert!(from_above > 100 && from_below < 20, "{from_above}, {from_below}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_same_level_as_obj_and_as_glb_gives_the_same_picture() {
    let scene = "light = [{position = [0.5, 0.7, 2], range = 12}]";
    let walls =
        format!("usemtl a\n{}usemtl b\n{}", wall([-1.0, 1.0], [-1.0, 1.0], 0.0), wall([-2.5, 2.5], [-2.5, 2.5], -5.0));
    let obj = Files::with_library(&walls, "newmtl a\nKd 1 1 1\nKs 0\nmap_Kd a.png\nnewmtl b\nKd 0 1 0\nKs 0")
        .with("a.png", encode(four_colors(), ImageFormat::Png));
    for quality in QUALITIES {
        let [obj, glb] = [obj.clone(), before_green(four_colored(json!({"index": 0}))).files()].map(|files| {
            Rig::plain(&files.scene(scene), [2.0, 1.0, 3.0], [0.0; 3]).draw_with(|settings| settings.quality = quality)
        });
        assert!(share_differing(&obj, &glb, 0) == 0.0 && obj.pixels().any(|pixel| pixel[0] > 150), "{quality:?}");
    }
}

fn with_attribute<const N: usize>(mut gltf: Gltf, name: &str, values: [[f32; N]; 4]) -> Gltf
where
    [f32; N]: bytemuck::Pod,
{
    gltf.primitive()["attributes"][name] = gltf.floats(&values).into();
    gltf
}

#[test]
#[ignore = "needs a graphics adapter"]
fn emission_occlusion_and_light_maps_may_lie_on_the_second_uv_set() {
    let (second, black) = (json!({"index": 0, "texCoord": 1}), [0; 3]);
    let painted = |change: &dyn Fn(&mut Value)| {
        // The colour map shows only its white quarter.
        let mut gltf = with_attribute(four_colored(json!({"index": 0})), "TEXCOORD_0", [[0.75; 2]; 4]);
        change(&mut gltf.json["materials"][0]);
        with_attribute(gltf, "TEXCOORD_1", [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]).files()
    };
    let glowing = painted(&|material| {
        (material["emissiveTexture"], material["emissiveFactor"]) = (second.clone(), json!([1, 1, 1]));
        material["pbrMetallicRoughness"]["baseColorFactor"] = json!([0, 0, 0, 1]);
    });
    assert_quarters(glowing, [RED, GREEN, BLUE, WHITE]);
    assert_quarters(painted(&|material| material["occlusionTexture"] = second.clone()), [WHITE, black, black, WHITE]);
    // The ambient light of 1 is not added to it.
    assert_quarters(
        painted(&|material| material["extensions"]["MOZ_lightmap"] = second.clone()),
        [RED, GREEN, BLUE, WHITE],
    );
}

#[test]
#[ignore = "needs a graphics adapter"]
fn roughness_and_metal_come_from_green_and_blue_and_gloss_from_alpha() {
    let shown = |material: Value| {
        let files = Gltf::painted(material, &png(128, |_, _| [10, 200, 100, 51])).files();
        let mut rig = Rig::plain(&files.scene(EVEN_LIGHT), [0.0, 0.0, 3.0], [0.0; 3]);
        [Shading::Roughness, Shading::Metallic].map(|shading| rig.draw_with(|all| all.shading = shading)[(80, 80)].0)
    };
    let [rough, metal] =
        shown(json!({"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}, "roughnessFactor": 0.5}}));
    assert!(is_near(rough, [100; 3], 1) && is_near(metal, [100; 3], 1), "{rough:?}, {metal:?}");
    let glossy = json!({"KHR_materials_pbrSpecularGlossiness": {"specularGlossinessTexture": {"index": 0}}});
    let [rough, metal] = shown(json!({"extensions": glossy}));
    assert!(is_near(rough, [204; 3], 1) && metal == [0; 3], "{rough:?}, {metal:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_normal_map_follows_the_files_tangent_and_turns_round_on_a_back_face() {
    let is_lit = |tangent: Option<[f32; 4]>, side: f32, from: [f32; 2]| {
        let mut material = matte(json!({}));
        (material["normalTexture"], material["doubleSided"]) = (json!({"index": 0}), json!(true));
        let gltf = Gltf::painted(material, &png(128, |_, _| [218, 128, 218, 255]));
        let mut gltf = with_attribute(gltf, "NORMAL", [[0.0, 0.0, 1.0]; 4]);
        if let Some(tangent) = tangent {
            gltf = with_attribute(gltf, "TANGENT", [tangent; 4]);
        }
        let sun = format!("ambient = [0, 0, 0]\n[[sun]]\ndirection = [{}, {}, {}]", -from[0], -from[1], -0.5 * side);
        let mut rig = Rig::plain(&gltf.files().scene(&sun), [0.0, 0.0, 3.0 * side], [0.0; 3]);
        rig.draw_with(|settings| settings.quality = Quality::High)[(80, 80)][0] > 220
    };
    let sides = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0]];
    assert_eq!(sides.map(|from| is_lit(None, 1.0, from)), [true, false, false]);
    assert_eq!(sides.map(|from| is_lit(None, -1.0, from)), [false, true, false]);
    assert_eq!(sides.map(|from| is_lit(Some([0.0, 1.0, 0.0, 1.0]), 1.0, from)), [false, false, true]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn glass_follows_its_map_and_its_cut_off_and_keeps_its_highlight() {
    let glass = |texels: [[u8; 4]; 4], change: &dyn Fn(&mut Value)| {
        let mut material = json!({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.2}});
        material["extensions"]["KHR_materials_transmission"] = json!({"transmissionFactor": 1});
        change(&mut material);
        before_green(Gltf::painted(material, &png(128, |x, y| texels[(y / 64 * 2 + x / 64) as usize]))).files()
    };
    let reds = |files: Files, scene: &str, points: [[f32; 3]; 2]| {
        let mut rig = Rig::plain(&files.scene(scene), [0.0, 0.0, 3.0], [0.0; 3]);
        let picture = rig.draw_with(|settings| settings.quality = Quality::High);
        points.map(|point| rig.color_at(&picture, point)[0])
    };
    let (halves, texels) = ([[-0.5, 0.5, 0.0], [0.5, 0.5, 0.0]], [[0, 0, 0, 0], [255; 4], [0; 4], [0; 4]]);
    let mapped = glass(texels, &|material| {
        material["extensions"]["KHR_materials_transmission"]["transmissionTexture"] = json!({"index": 0});
    });
    let [wall, window] = reds(mapped, EVEN_LIGHT, halves);
    assert!(wall >= 254 && (50..110).contains(&window), "{wall}, {window}");
    let cut = glass(texels, &|material| {
        (material["alphaMode"], material["pbrMetallicRoughness"]["baseColorTexture"]) =
            (json!("MASK"), json!({"index": 0}));
    });
    assert_eq!(reds(cut, EVEN_LIGHT, halves), [0, window]);
    let sun = "ambient = [0, 0, 0]\n[[sun]]\ndirection = [0, 0, -1]\nintensity = 0.1";
    let [highlight, beside] = reds(glass(texels, &|_| {}), sun, [[0.0; 3], halves[0]]);
    assert!(highlight > 180 && beside < 40, "{highlight}, {beside}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_mask_takes_the_vertices_alpha_and_dark_vertex_colours_stay_apart() {
    let mut material = matte(json!({}));
    (material["alphaMode"], material["alphaCutoff"]) = (json!("MASK"), json!(0.6));
    let dark = |alpha| [0.006, 0.0037, 0.0018, alpha];
    let gltf = with_attribute(Gltf::painted(material, &[]), "COLOR_0", [0.0, 1.0, 1.0, 0.0].map(dark));
    let mut gltf = before_green(gltf);
    gltf.json["meshes"][1]["primitives"][0]["attributes"].as_object_mut().unwrap().remove("COLOR_0");
    assert_quarters(gltf.files(), [GREEN, [18, 12, 6], GREEN, [18, 12, 6]]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn opaque_texels_of_a_blended_material_hide_and_shadow_what_is_behind_them() {
    // The large floor's middle is nearer than the small wall that stands on it, so sorting alone draws it last.
    let obj = crate::support::floor(4.0).replace("f ", "usemtl floor\nf ")
        + "usemtl wall\n"
        + &wall([-0.5, 0.5], [0.0, 1.0], -2.5);
    let files = Files::with_library(&obj, "newmtl floor\nKd 0 1 0\nnewmtl wall\nKd 1 0 0");
    let blended = "[transparency]\nfloor = 'blended'\nwall = 'blended'";
    let light = "ambient = [0.2, 0.2, 0.2]\nsun = [{direction = [1, -1, 1]}]";
    for quality in QUALITIES {
        let [solid, blended] = [light.into(), format!("{light}\n{blended}")].map(|scene: String| {
            Rig::plain(&files.clone().scene(&scene), [0.0, 4.0, 3.0], [0.0, 0.0, -2.0])
                .draw_with(|all| all.quality = quality)
        });
        assert_eq!(share_differing(&solid, &blended, 1), 0.0, "{quality:?}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_min_filter_without_mipmaps_keeps_a_palette_apart() {
    let is_pure = |filter: u32| {
        let gltf = Gltf::painted(
            matte(json!({"baseColorTexture": {"index": 0}})),
            &png(512, |x, _| [255 * (x % 2) as u8, 0, 0, 255]),
        );
        let gltf = gltf
            .with("textures", json!([{"source": 0, "sampler": 0}]))
            .with("samplers", json!([{"minFilter": filter}]));
        let mut rig = Rig::plain(&gltf.files().scene(EVEN_LIGHT), [0.0, 0.0, 3.0], [0.0; 3]);
        QUALITIES.map(|quality| [0, 255].contains(&rig.draw_with(|all| all.quality = quality)[(70, 60)][0]))
    };
    assert_eq!([9728, 9987].map(is_pure), [[true; 2], [false; 2]]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn simplifying_keeps_an_opaque_disc_in_a_clear_sheet() {
    // There must be too many triangles to be sorted one by one.
    const SIDE: u32 = 170;
    let places: Vec<[f32; 3]> =
        (0..SIDE * SIDE).map(|at| [at % SIDE, at / SIDE, SIDE / 2].map(|step| step as f32 / 85.0 - 1.0)).collect();
    let colors: Vec<[f32; 4]> =
        places.iter().map(|at| [1.0, 0.0, 0.0, f32::from((at[0] - 0.4).hypot(at[1] - 0.4) < 0.2)]).collect();
    let squares = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
    let indices: Vec<u16> =
        squares.flat_map(|at| [0, 1, SIDE + 1, 0, SIDE + 1, SIDE].map(|step| (at + step) as u16)).collect();
    let mut material = matte(json!({}));
    material["alphaMode"] = json!("BLEND");
    let mut gltf = Gltf::painted(material, &[]);
    gltf.primitive()["attributes"] = json!({"POSITION": gltf.floats(&places), "COLOR_0": gltf.floats(&colors)});
    gltf.primitive()["indices"] = gltf.accessor(&indices, "SCALAR", 5123).into();
    let mut rig =
        Rig::new(gltf.files().scene(EVEN_LIGHT).load_to_draw(), [160, 160]).simplify(Detail { scale: 1.0, lod: 1.0 });
    rig.viewpoint.pose = abtview::camera::Pose::looking_at(Vec3::Z * 5.0, Vec3::ZERO);
    let picture = rig.draw();
    assert!(
        rig.frame.triangles < 10_000 && rig.color_at(&picture, [0.4, 0.4, 0.0])[0] > 200,
        "{}",
        rig.frame.triangles
    );
}
