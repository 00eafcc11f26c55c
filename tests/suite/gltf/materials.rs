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
    let glass = look(json!({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}));
    assert!(glass.transparency == Transparency::Blended && (0.05..0.5).contains(&glass.opacity));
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

#[test]
fn ktx2_with_no_fallback_gives_one_warning_and_no_map() {
    let mut material = textured();
    material["normalTexture"] = json!({"index": 1});
    let ktx2 = json!({"extensions": {"KHR_texture_basisu": {"source": 0}}});
    let mut gltf = Gltf::painted(material, &half_clear()).with("textures", json!([ktx2, ktx2]));
    assert!(gltf.warning().contains("textures[0] has only a KTX2 image") && gltf.files().load().textures.is_empty());
    gltf.json["textures"][0]["source"] = json!(0);
    gltf.json["materials"][0] = textured();
    assert!(gltf.load().materials[0].look.color_map.is_some());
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
    let sizes = [0_u32, 1, 128, 128, 0, 0, 1, 1, 0].map(u32::to_le_bytes).concat();
    let ktx2 = Gltf::painted(textured(), &[b"\xabKTX 20\xbb\r\n\x1a\n", &sizes[..]].concat());
    let only_ktx2 = json!([{"extensions": {"KHR_texture_basisu": {"source": 0}}}]);
    assert_eq!(bytes(ktx2.with("textures", only_ktx2)), [with_mipmaps]);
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
