//! What the audit blames, and what it says to do about it.

use crate::audit::{START, Site, house, named, object, point, statue};
use crate::command_line::json_of;
use crate::gltf::Gltf;
use crate::support::{Files, block, sheet};
use abtview::glam::{UVec2, Vec2, Vec3};
use abtview::internals::{AuditProgress, Overlay, SessionAction, Settings, audit};
use serde_json::{Value, json};

const GROUND: &str = "version = 1\neye_height = 1.7\nview = [{eye = [0, -19.3, 10], target = [0, -19.3, 0]}]\n";
const BALL: u64 = 3072;

/// A row of `balls`, a house and three crates on open ground.
fn park(balls: usize, name: impl Fn(usize) -> String) -> Gltf {
    let mut gltf = Gltf::props();
    for index in 0..balls {
        let place = [index as f32 - 10.0, -20.7, -5.0];
        gltf.add_node(json!({"name": name(index), "mesh": 2, "translation": place, "scale": [0.1, 0.1, 0.1]}));
    }
    gltf.add_node(json!({"name": "home", "mesh": 1, "translation": [0, -19, -12]}));
    gltf.add_row("crates", 4, vec![[-9.0, -19.0, -12.0], [9.0, -19.0, -12.0], [15.0, -19.0, -12.0]]);
    gltf
}

fn site_of(gltf: &Gltf) -> Site {
    let site = Site::new("", GROUND);
    site.write("level.obj", gltf.glb());
    site
}

fn numbered(index: usize) -> String {
    format!("pebble.{index:03}")
}

fn audit_of(site: &Site, options: &str) -> Value {
    serde_json::from_str(&site.run(&format!("--json {options}")).1).unwrap()
}

#[test]
fn a_mesh_is_blamed_for_all_its_placements_and_counted_as_an_engine_does() {
    let site = site_of(&park(20, numbered));
    for instancing in ["on", "off"] {
        let audit = site.audit(&format!("--spacing 10 --instancing {instancing}"));
        let (worst, ball) = (&audit["worst"][0], &audit["meshes"][0]);
        assert_eq!(
            [&ball["name"], &ball["triangles"], &ball["placements"]],
            [&json!("ball"), &json!(BALL), &json!(20)]
        );
        assert_eq!([&worst["meshes"][0]["name"], &worst["meshes"][0]["placements"]], [&json!("ball"), &json!(20)]);
        assert_eq!(named(&audit["objects"], "pebble.007")["mesh"], "ball");
        // The ground, the house's two materials, the balls and the crates.
        let most = |metric: &str| audit["metrics"][metric]["max"].as_u64().unwrap();
        assert_eq!(
            ["mesh_triangles", "mesh_draws", "parts"].map(most),
            [2 + 432 + 20 * BALL + 3 * 12, 5, 1 + 2 + 20 + 3]
        );
        assert!(
            audit["map"]
                .as_array()
                .unwrap()
                .iter()
                .all(|spot| spot["mesh_triangles"].as_u64() >= spot["triangles"].as_u64())
        );
        assert_eq!(audit["texture_mb_compressed"], f64::from(64 + 16 + 4 + 1) / 1_048_576.0);
    }
    let (_, summary) = site.run("--spacing 10 -o report.html");
    assert!(summary.lines().nth(1).unwrap().starts_with("ball × 20: 99% of the worst view"), "{summary}");
    let page = std::fs::read_to_string(site.folder().join("report.html")).unwrap();
    assert!(page.contains("<b>ball × 20</b>: 99%") && page.contains("<summary>ball × 20</summary><ol><li>pebble."));
    for budget in ["mesh-triangles=61000", "mesh-draws=4", "texture-mb-compressed=0"] {
        assert_eq!(site.run(&format!("--spacing 10 --budget {budget}")).0, 3, "{budget}");
    }
    site.write(
        "level.scene.toml",
        format!("{GROUND}budget = {{mesh_triangles = 62000, mesh_draws = 5, texture_mb_compressed = 1}}"),
    );
    assert!(site.run("--spacing 10").1.starts_with("level.obj: within budget"));
}

#[test]
fn parts_do_not_depend_on_names() {
    let [many, one] =
        [park(20, numbered), park(20, |_| "pebble".into())].map(|gltf| site_of(&gltf).audit("--spacing 10"));
    assert_eq!(many["metrics"], one["metrics"]);
}

/// Three statues in the first room and one in the third, each with so many squares a side.
fn gallery(sides: [u32; 4]) -> String {
    let statues = [("giant", 7.0), ("bust", 7.5), ("vase", 8.0), ("idol", 28.0)].into_iter().zip(sides);
    house() + &statues.map(|((name, x), side)| object(name, &statue(x, side))).collect::<String>()
}

#[test]
fn the_fixes_are_the_fewest_meshes_and_applying_them_passes_the_audit() {
    let (sides, names) = ([80, 40, 10, 70], ["giant", "bust", "vase", "idol"]);
    for (budget, expected) in [
        ("triangles=20000", vec![]),
        ("triangles=12000", vec!["giant"]),
        ("triangles=6000", vec!["giant", "idol"]),
        ("mesh-triangles=3000", vec!["giant", "bust", "idol"]),
    ] {
        let (site, options) = (Site::new(&gallery(sides), START), format!("--spacing 3 --budget {budget}"));
        let audit = audit_of(&site, &options);
        let fixes = audit["fixes"].as_array().unwrap();
        assert_eq!(Vec::from_iter(fixes.iter().map(|fix| fix["mesh"].as_str().unwrap())), expected, "{budget}");
        let keep = |name| fixes.iter().find(|fix| fix["mesh"] == name).map_or(1.0, |fix| fix["keep"].as_f64().unwrap());
        let reduced = std::array::from_fn(|index| (f64::from(sides[index]) * keep(names[index]).sqrt()) as u32);
        site.write("level.obj", gallery(reduced));
        let after = audit_of(&site, &options);
        assert!(audit["fixes_suffice"] == true && after["ok"] == true && after["fixes"] == json!([]), "{budget}");
        let metric = &after["metrics"][budget.split('=').next().unwrap().replace('-', "_")];
        assert!(
            metric["max"].as_f64().unwrap() > 0.75 * metric["budget"].as_f64().unwrap(),
            "no more than needed: {metric}"
        );
    }
    let site = Site::new(&gallery(sides), START);
    let hopeless = audit_of(&site, "--spacing 3 --budget triangles=500");
    assert!(hopeless["fixes_suffice"] == false && hopeless["fixes"][0]["keep"] == 0.1);
    assert!(site.run("--spacing 3 --budget triangles=500").1.contains("that is not enough"));
}

#[test]
fn one_mesh_that_is_in_two_rooms_is_chosen_over_the_largest_of_each() {
    let twins = object("twins", &(statue(7.0, 50) + &statue(28.0, 50)));
    let obj = house() + &twins + &object("left", &statue(7.5, 56)) + &object("right", &statue(28.5, 56));
    let audit = audit_of(&Site::new(&obj, START), "--spacing 3 --budget triangles=9000");
    assert!(
        audit["fixes"].as_array().unwrap().len() == 1 && audit["fixes"][0]["mesh"] == "twins",
        "{}",
        audit["fixes"]
    );
}

#[test]
fn a_fix_says_when_its_mesh_is_under_a_pixel_and_crowded_lights_are_named() {
    let speck = sheet(60, |at| (Vec3::new(5.0, 2.5, 5.0) + 0.01 * at.extend(0.0), at), |_, _| 0);
    let lights = [15.0, 4.0, 4.5].map(|x| format!("[[light]]\nposition = [{x}, 0.2, 5]\nrange = 2\n")).concat();
    let site = Site::new(&(house() + &object("speck", &speck)), &format!("{START}{lights}"));
    let (_, summary) = site.run("--spacing 3 --budget triangles=4000,lights=1");
    assert!(summary.contains("of speck (saves") && summary.contains(", under a pixel)"), "{summary}");
    assert!(summary.contains("light-2, light-3\n") && summary.lines().count() <= 24, "{summary}");

    let mut gltf = park(2, numbered);
    gltf.add_light(json!({"type": "point", "range": 90}), json!({"name": "Lamp"}));
    assert_eq!(site_of(&gltf).audit("--spacing 10")["worst"][0]["light_names"], json!(["Lamp"]));
}

#[test]
fn names_that_engines_do_not_draw_get_a_line_that_hides_them_from_every_command() {
    let names = ["rock_LOD0", "rock_LOD1", "rock_LOD2.001", "UCX_rock", "step-colonly", "lone_LOD3"];
    let things: String = names.iter().map(|name| object(name, &statue(5.0, 4))).collect();
    let site = Site::new(&(house() + &things), START);
    let triangles = || {
        let bench = json_of(site.folder(), "bench level.obj --cpu-only --frames 1 --cull none");
        let audit = site.audit("--spacing 5 --cull none");
        [
            &json_of(site.folder(), "info level.obj")["triangles"],
            &bench["views"][0]["triangles"],
            &audit["metrics"]["triangles"]["max"],
        ]
        .map(|count| count.as_u64().unwrap())
    };
    let (before, summary) = (triangles(), site.run("--spacing 5").1);
    let line = &summary[summary.find("hide = ").unwrap()..].lines().next().unwrap();
    assert_eq!(*line, r#"hide = ["*-colonly", "*_LOD1", "*_LOD2.*", "UCX_*"]"#);
    site.write("level.scene.toml", format!("{START}{line}"));
    assert_eq!(triangles(), before.map(|count| count - 4 * 32));
    assert!(!site.run("--spacing 5").1.contains("hide = "));

    site.write("level.scene.toml", format!("{START}hide = ['gone']"));
    assert!(json_of(site.folder(), "info level.obj")["warnings"].to_string().contains("hides 'gone'"));
}

#[test]
fn a_baseline_lists_only_the_meshes_that_were_edited_even_one_that_knows_no_meshes() {
    let site = site_of(&park(10, numbered));
    let new = site.audit("--spacing 10 --instancing off");
    let mut released = new.clone();
    for key in ["meshes", "fixes", "texture_mb_compressed"] {
        released.as_object_mut().unwrap().remove(key).unwrap();
    }
    ["mesh_triangles", "mesh_draws"]
        .iter()
        .for_each(|key| drop(released["metrics"].as_object_mut().unwrap().remove(*key)));
    site.write("level.obj", park(20, numbered).glb());
    for baseline in [&new, &released] {
        site.write("old.json", baseline.to_string());
        let changes = &site.audit("--baseline old.json --instancing off")["baseline"];
        let [ball] = &changes["meshes"].as_array().unwrap()[..] else { panic!("{}", changes["meshes"]) };
        assert_eq!([&ball["name"], &ball["placements"]], [&json!("ball"), &json!({"before": 10, "after": 20})]);
        assert_eq!(changes["objects"].as_array().unwrap().len(), 10);
        let summary = site.run("--baseline old.json --instancing off").1;
        assert!(summary.contains("ball × 10 → 20 (+30,720)") && !summary.contains("\nbetter"), "{summary}");
    }
    let mut moved = park(10, numbered);
    moved.json["nodes"][3]["translation"][2] = json!(-3);
    site.write("level.obj", moved.glb());
    site.write("old.json", new.to_string());
    assert!(site.run("--baseline old.json").1.contains("ball × 10 (moved)"));
}

/// A hall with a gallery over most of it, an idol up there, and a coin in a closed chest below.
fn two_storeys() -> String {
    let hall = block([20.0, 8.0, 10.0], [0.0; 3]) + &block([4.0, 3.4, 0.0], [20.0, 3.6, 10.0]);
    object("hall", &(hall + &block([7.0, 0.0, 3.5], [10.0, 1.4, 6.5])))
        + &object("coin", &block([8.4, 0.3, 4.9], [8.6, 0.4, 5.1]))
        + &object("idol", &block([17.0, 5.0, 4.0], [17.5, 5.5, 4.5]))
}

#[test]
fn hidden_is_told_from_not_reached_and_the_advised_view_brings_the_floor_in() {
    let site = Site::new(&two_storeys(), START);
    let audit = site.audit("--leaf-size 1");
    assert_eq!(["coin", "idol"].map(|name| &named(&audit["meshes"], name)["unseen"]), ["hidden", "not_reached"]);
    let summary = site.run("--budget triangles=999").1;
    assert!(
        summary.starts_with("level.obj: within budget; 4")
            && summary.contains("% of the floor was not reached\nto bring"),
        "{summary}"
    );

    let eye = point(&audit["floor"]["add_view"]);
    site.write(
        "level.scene.toml",
        START.replace("view = [", &format!("view = [{{eye = {eye}, target = [0, 0, 0]}}, ")),
    );
    let audit = site.audit("--leaf-size 1");
    assert!(audit["floor"]["add_view"].is_null() && named(&audit["meshes"], "idol")["unseen"].is_null());
}

#[test]
fn a_plans_caption_counts_each_metric_apart() {
    let site = Site::new(&gallery([80, 1, 1, 1]), &format!("{START}light = [{{position = [25, 1, 5], range = 2}}]"));
    let audit = audit_of(&site, "--spacing 3 --budget triangles=5000,lights=0 -o report.html");
    let page = std::fs::read_to_string(site.folder().join("report.html")).unwrap();
    for (metric, limit) in [("triangles", 5000), ("lights", 0)] {
        let over = audit["map"].as_array().unwrap().iter().filter(|spot| spot[metric].as_u64() > Some(limit)).count();
        assert!(over > 0 && page.contains(&format!(r#"<em class="{metric}">· {over} over budget in {metric}</em>"#)));
    }
}

#[test]
fn the_window_names_the_storey_and_goes_from_one_worst_place_to_the_next() {
    let views = "view = [{eye = [2, 1.7, 5], target = [9, 1.7, 5]}, {eye = [9, 5.3, 5], target = [2, 5.3, 5]}]";
    let upstairs = sheet(30, |at: Vec2| (Vec3::new(19.0, 4.0 + at.y, 4.0 + at.x), at), |_, _| 0);
    let files = Files::obj(two_storeys() + &object("banner", &upstairs));
    let mut session = files.scene(&format!("eye_height = 1.7\nbudget = {{triangles = 1000}}\n{views}")).session();
    let (mut settings, size) = (Settings::default(), UVec2::new(320, 180));
    assert!(
        SessionAction::NextWorstPlace.apply(&mut session, &mut settings).is_err() && settings.shows(Overlay::Budget)
    );
    let progress = AuditProgress { show: &|_, _| {}, is_cancelled: &false.into() };
    let audit = audit(&session.world, &[], &session.audit_options(&settings, size), progress).unwrap();
    session.heat_map = Some(audit.heat_map(&session.world).into());
    let [below, above] = [false, true].map(|is_above| {
        audit.map.iter().filter(|spot| spot.cost.triangles > 1000 && (spot.eye[1] > 4.0) == is_above).count()
    });
    assert!(above > 10);
    assert_eq!(session.audit_lines(&settings)[0], format!("Storey 1 of 2: {below} spots over, {above} on the others"));
    for number in 1..=2 {
        SessionAction::NextWorstPlace.apply(&mut session, &mut settings).unwrap();
        session.measure(&settings, size);
        let lines = session.audit_lines(&settings);
        assert!(
            lines[0].starts_with("Storey 2") && lines[1].starts_with(&format!("Worst place {number} of")),
            "{lines:?}"
        );
        assert!(lines[2].starts_with("banner: 9"), "{lines:?}");
    }
}

#[test]
fn a_door_just_above_the_eyes_lets_the_audit_through() {
    for (height, is_passed) in [(1.8, true), (1.5, false)] {
        let wall = block([5.0, height, 0.0], [5.2, 3.0, 10.0]);
        let site = Site::new(&(block([10.0, 3.0, 10.0], [0.0; 3]) + &wall), START);
        let audit = site.audit("");
        assert_eq!(audit["map"].as_array().unwrap().iter().any(|spot| point(&spot["eye"]).x > 6.0), is_passed);
    }
}
