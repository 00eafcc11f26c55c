use super::Gltf;
use crate::support::{encode, png};
use abtview::glam::Vec3;
use abtview::level::{Look, Transparency};
use image::{ImageFormat, RgbImage};
use serde_json::{Value, json};

fn half_clear() -> Vec<u8> {
    png(128, |x, y| [x as u8, y as u8, 0, if x < 64 { 0 } else { 255 }])
}

fn look(material: Value) -> Look {
    Gltf::painted(material, &half_clear()).load().materials[0].look.clone()
}

fn textured() -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})
}

#[test]
fn the_alpha_mode_is_as_declared_whatever_the_texels_and_transmission_is_blended() {
    for (mode, expected) in
        [("OPAQUE", Transparency::Solid), ("MASK", Transparency::CutOut), ("BLEND", Transparency::Blended)]
    {
        let mut material = textured();
        material["alphaMode"] = json!(mode);
        assert_eq!(look(material).transparency, expected);
    }
    let glass = look(
        json!({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}, "pbrMetallicRoughness": {"metallicFactor": 0}}),
    );
    assert!(glass.transparency == Transparency::Blended && (0.05..0.5).contains(&glass.opacity));
    let metal = look(json!({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}));
    assert_eq!(metal.transparency, Transparency::Solid);
}

#[test]
fn emission_has_its_strength_and_its_map() {
    let strength = json!({"KHR_materials_emissive_strength": {"emissiveStrength": 4}});
    let look = look(json!({"emissiveFactor": [1, 0.5, 0], "emissiveTexture": {"index": 0}, "extensions": strength}));
    assert!(look.emissive == Vec3::new(4.0, 2.0, 0.0) && look.emissive_map.is_some());
}

#[test]
fn a_smoother_surface_has_a_sharper_and_brighter_highlight_and_a_metal_tints_it() {
    let [rough, smooth, gold] = [(0.0, 0.9), (0.0, 0.3), (1.0, 0.3)].map(|(metallic, roughness)| {
        let model =
            json!({"baseColorFactor": [1, 0.7, 0.2, 1], "metallicFactor": metallic, "roughnessFactor": roughness});
        look(json!({"pbrMetallicRoughness": model}))
    });
    assert!(smooth.shininess > 10.0 * rough.shininess && smooth.specular.x > 10.0 * rough.specular.x);
    assert!(smooth.specular.x == smooth.specular.z && gold.specular.x > 3.0 * gold.specular.z);
    let model = json!({"diffuseFactor": [0.5, 0, 0, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.7});
    let glossy = look(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": model}}));
    assert!(glossy.diffuse == Vec3::X * 0.5 && glossy.specular.abs_diff_eq(smooth.specular, 1e-3));
}

#[test]
fn images_may_be_jpeg_or_webp() {
    let image = RgbImage::from_fn(96, 80, |x, y| [x as u8, y as u8, 0].into());
    let webp = json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}]);
    let jpeg = Gltf::painted(textured(), &encode(image.clone(), ImageFormat::Jpeg));
    for gltf in [jpeg, Gltf::painted(textured(), &encode(image, ImageFormat::WebP)).with("textures", webp)] {
        assert_eq!(gltf.load().textures[0].size.to_array(), [96, 80]);
    }
}

/// A KTX2 file with one UASTC block, in the mode for a single colour.
fn uastc(color: [u8; 4]) -> Vec<u8> {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    // The format, its size, its counts, and no supercompression; where the descriptor is; where the one mipmap is.
    let header = words(&[0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0, 160, 0, 16, 0, 16, 0]);
    let descriptor =
        words(&[44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 3 | 3 << 8, 16, 0, 127 << 16 | 3 << 24, 0, 0, !0]);
    let block = 0x17 | u128::from(u32::from_le_bytes(color)) << 5;
    [&b"\xabKTX 20\xbb\r\n\x1a\n"[..], &header, &descriptor, &[0; 12], &block.to_le_bytes()].concat()
}

#[test]
fn ktx2_is_decoded_and_a_cut_off_one_gives_a_warning() {
    let only_ktx2 = json!([{"extensions": {"KHR_texture_basisu": {"source": 0}}}]);
    let painted = |file: &[u8]| Gltf::painted(textured(), file).with("textures", only_ktx2.clone());
    let file = uastc([200, 100, 30, 255]);
    assert_eq!(painted(&file).load().textures[0].mips[0], [200, 100, 30, 255].repeat(16));
    for length in [20, 90, 150, file.len() - 1] {
        assert!(painted(&file[..length]).warning().contains("KTX2"), "{length}");
    }
}

#[test]
fn the_default_material_is_a_rough_white_metal() {
    let Look { diffuse, metallic, roughness, .. } = Gltf::square().load().materials[0].look;
    assert_eq!((diffuse, metallic, roughness), (Vec3::ONE, 1.0, 1.0));
}

#[test]
fn ior_and_specular_set_the_reflectance() {
    let specular = json!({"specularFactor": 0.5, "specularColorFactor": [1, 0.5, 100]});
    let look = look(json!({"extensions": {"KHR_materials_ior": {"ior": 3}, "KHR_materials_specular": specular}}));
    assert_eq!((look.reflectance, look.grazing_reflectance), (Vec3::new(0.125, 0.0625, 0.5), 0.5));
}

#[test]
fn all_that_is_not_drawn_is_named_in_one_warning() {
    let layers =
        json!({"extensions": {"KHR_materials_clearcoat": {}, "KHR_materials_sheen": {}, "KHR_materials_ior": {}}});
    let gltf = Gltf::painted(layers, &[]).with("extensionsUsed", json!(["EXT_lights_ies", "OMI_physics_body"]));
    assert!(gltf.warning().ends_with(": EXT_lights_ies, KHR_materials_clearcoat, KHR_materials_sheen"));
}

#[test]
fn only_a_level_that_needs_a_second_uv_or_tangents_has_them() {
    let extras = |material: Value| {
        let mut gltf = Gltf::painted(material, &half_clear());
        for (name, accessor) in [
            ("TEXCOORD_1", gltf.floats(&[[0.25, 0.25]; 4])),
            ("NORMAL", gltf.floats(&[[0.0, 0.0, 1.0]; 4])),
            ("TANGENT", gltf.floats(&[[0.0, 1.0, 0.0, -1.0]; 4])),
        ] {
            gltf.primitive()["attributes"][name] = accessor.into();
        }
        gltf.load().geometry.extras.first().map(|extra| (extra.uv.to_array(), extra.tangent))
    };
    assert_eq!(extras(textured()), None);
    let mut material = textured();
    material["normalTexture"] = json!({"index": 0, "texCoord": 1});
    assert_eq!(extras(material), Some(([0.25, 0.75], [0, 127, 0, -127])));
}

#[test]
fn images_that_are_not_drawn_count_towards_the_levels_textures() {
    let coat = json!({"extensions": {"KHR_materials_clearcoat": {"clearcoatTexture": {"index": 0}}}});
    let with_mipmaps = 4 * (4 * 128 * 128 - 1) / 3;
    let bytes = |gltf: Gltf| gltf.files().load().images.iter().map(|image| image.bytes).collect::<Vec<_>>();
    for material in [json!({"occlusionTexture": {"index": 0}}), coat] {
        let mut gltf = Gltf::painted(material, &half_clear());
        assert_eq!(bytes(gltf.clone()), [with_mipmaps]);
        gltf.primitive().as_object_mut().unwrap().remove("material");
        assert!(bytes(gltf).is_empty(), "no triangle has the material");
    }
}

#[test]
fn a_slip_in_one_value_costs_only_that_value() {
    for (key, slip) in [("emissiveFactor", json!([1, 0, 0, 1])), ("alphaMode", json!(7)), ("doubleSided", json!("yes"))]
    {
        let mut material = textured();
        material[key] = slip;
        let gltf = Gltf::painted(material, &half_clear());
        assert!(gltf.warning().contains(key), "{}", gltf.warning());
        let look = &gltf.files().load().materials[0].look;
        assert!(look.color_map.is_some() && (look.emissive == Vec3::X) == (key == "emissiveFactor"), "{key}");
    }
}
