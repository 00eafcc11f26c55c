use super::surfaces::{BLUE, EVEN_LIGHT, GREEN, RED, WHITE, assert_quarters, four_colors};
use super::{QUALITIES, Rig, share_differing, srgb};
use crate::gltf::Gltf;
use crate::support::{Files, encode, png, wall};
use abtview::glam::Vec3;
use abtview::internals::{Cull, Quality};
use image::ImageFormat;
use serde_json::{Value, json};

fn matte(mut model: Value) -> Value {
    model["metallicFactor"] = json!(0);
    json!({"pbrMetallicRoughness": model})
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
