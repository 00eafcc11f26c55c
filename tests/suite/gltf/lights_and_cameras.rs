//! A file's own cameras and lights.

use super::Gltf;
use abtview::glam::{DVec3, Vec3};
use abtview::internals::{Lighting, OpenRequest, Session, SessionAction, SessionOptions, Settings};
use abtview::level::{LightFalloff, LightShape};
use serde_json::json;

/// A wall, a camera that has turned to face −X, and two lamps in front of the wall.
fn staged(candela: f64) -> Gltf {
    let mut gltf = Gltf::square().with("cameras", json!([{"type": "perspective", "perspective": {"yfov": 0.5}}]));
    let turned = [0.0, 0.5_f64.sqrt(), 0.0, 0.5_f64.sqrt()];
    gltf.add_node(json!({"name": "side", "camera": 0, "translation": [3, 0, 0.5], "rotation": turned}));
    let lamp = json!({"type": "point", "color": [1, 0.5, 0], "intensity": candela, "range": 2.5});
    gltf.add_light(lamp, json!({"translation": [0, 0, 0.5]}));
    gltf.add_light(json!({"type": "spot", "intensity": candela}), json!({"translation": [0, 0.5, 0.5]}));
    gltf.add_light(json!({"type": "directional", "intensity": 3.0 * candela}), json!({}));
    gltf
}

#[test]
fn cameras_become_views_and_lights_keep_their_ratios_whatever_their_unit() {
    let [dim, bright] = [0.01, 50_000.0].map(|candela| staged(candela).files().session());
    let [view] = dim.document.views() else { panic!() };
    assert!(view.name == "side" && view.eye == DVec3::new(3.0, 0.0, 0.5));
    assert!(dim.home.forward().distance(Vec3::NEG_X) < 1e-5);
    let lighting = dim.document.lighting();
    let [point, spot, sun] = lighting.lights[..] else { panic!() };
    assert!(point.position == DVec3::Z * 0.5 && point.range == 2.5 && point.color == Vec3::new(1.0, 0.5, 0.0));
    assert!(spot.range.is_infinite() && spot.shape == LightShape::Spot { direction: Vec3::NEG_Z, cone: [0.0, 45.0] });
    assert!(sun.shape == LightShape::Sun { direction: Vec3::NEG_Z } && spot.falloff == LightFalloff::Physical);
    assert!((sun.intensity - 0.03 / std::f32::consts::PI).abs() < 1e-8);
    assert_eq!(dim.home_view.fov, Some(0.5_f32.to_degrees()));
    let audited = dim.audit_options(&Settings::default(), [64, 48].into()).lights;
    assert_eq!(audited.map(|lights| lights.len()), Some(3));
    let stops = lighting.balance.exposure - bright.document.lighting().balance.exposure;
    assert!((stops - 5e6_f32.log2()).abs() < 0.01, "one exposure makes up for the unit: {stops}");
}

#[test]
fn the_scene_file_wins_over_both() {
    let session = staged(1.0).files().scene("light = []\nview = [{eye = [0, 0, 9], target = [0, 0, 0]}]").session();
    assert!(session.document.lighting().lights.is_empty() && session.document.views().len() == 1);
    assert_eq!(session.document.views()[0].eye.z, 9.0);
}

#[test]
fn saving_keeps_the_cameras_and_lamps_and_never_touches_the_level() {
    let (folder, glb) = (tempfile::tempdir().unwrap(), staged(900.0).glb());
    let path = folder.path().join("a.glb");
    std::fs::write(&path, &glb).unwrap();
    let open = || {
        let request = OpenRequest { level: Some(path.clone()), ..OpenRequest::default() };
        let opened = request.open(&|_, _| {}).unwrap();
        Session::new(request, opened, &SessionOptions::default()).unwrap().0
    };
    let mut session = open();
    session.document.delete_light(0);
    let before = session.document.lighting().clone();
    for _ in 0..2 {
        session.add_view(&Settings::default());
        assert_eq!(session.save(true).unwrap(), folder.path().join("a.scene.toml"));
    }
    let reopened = open();
    assert!(reopened.document.views().len() == 3 && reopened.document.views()[0].name == "side");
    assert_eq!(*reopened.document.lighting(), Lighting { is_automatic: false, ..before });
    assert_eq!(reopened.home_view.fov, Some(0.5_f32.to_degrees()));
    assert!(std::fs::read(&path).unwrap() == glb);
}

#[test]
fn a_gltf_is_in_metres_unless_its_size_rules_that_out() {
    let eye_height = |scale: f32| {
        // Two shelves, so close together that the gap is no room for a person.
        let lying = |y: f32| json!({"mesh": 0, "rotation": [-0.707, 0, 0, 0.707], "translation": [0, y * scale, 0], "scale": ([4.0 * scale; 3])});
        let mut gltf = Gltf::square().with("nodes", json!([lying(0.0)]));
        gltf.add_node(lying(0.5));
        gltf.files().session().eye_height()
    };
    assert_eq!([1.0, 5000.0].map(eye_height), [1.7, 1700.0]);
    assert!(eye_height(0.01) < 0.01);
}

#[test]
fn the_meter_key_exposes_for_a_darker_view() {
    let mut gltf = Gltf::square();
    gltf.json["nodes"][0]["scale"] = json!([50, 50, 1]);
    gltf.add_light(json!({"type": "point", "intensity": 5000}), json!({"translation": [0, 0, 2]}));
    let views =
        "sky = [0, 0, 0]\nview = [{eye = [0, 0, 1], target = [0, 0, 0]}, {eye = [8, 0, 1], target = [8, 0, 0]}]";
    let (mut session, mut settings) = (gltf.files().scene(views).session(), Settings::default());
    let [first, second] = [0, 1].map(|view| {
        session.pilot.jump_to(&session.world.pose_of(&session.document.views()[view]));
        SessionAction::Meter.apply(&mut session, &mut settings).unwrap();
        session.document.lighting().exposure
    });
    // There the light is √68 away in place of 2, and the cosine falls alike.
    assert!(first.abs() <= 0.1 && (second - 3.0 * (68_f32.sqrt() / 2.0).log2()).abs() < 0.5, "{first}, {second}");
}
