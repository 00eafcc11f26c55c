//! `abtview audit` on made-up levels whose answers are known.

use crate::command_line::{abtview, assert_fails, json_of};
use crate::support::{TRIANGLE, block, png, sheet, wall};
use abtview::glam::{DVec3, Vec2, Vec3};
use serde_json::{Value, json};
use std::path::Path;

pub const START: &str = "version = 1\neye_height = 1.7\nview = [{eye = [2, 1.7, 5], target = [9, 1.7, 5]}]\n";
const STATUE_TRIANGLES: u64 = 2 * 60 * 60;

pub fn object(name: &str, faces: &str) -> String {
    format!("o {name}\n{faces}")
}

/// A wall across the house at `x`, with a door from `z` to `z + width`.
fn partition(x: f32, z: f32, width: f32) -> String {
    block([x, 0.0, 0.0], [x + 0.2, 3.0, z]) + &block([x, 0.0, z + width], [x + 0.2, 3.0, 10.0])
}

/// A rippled panel two units a side, in the plane of `x`.
pub fn statue(x: f32, side: u32) -> String {
    let corner = |at: Vec2| (Vec3::new(x + 0.1 * (20.0 * at.x).sin(), 0.5 + 2.0 * at.y, 4.0 + 2.0 * at.x), at);
    sheet(side, corner, |_, _| 0)
}

/// Four rooms in a row under one roof, each 10 long. Narrow doors join the first three, and the last is sealed.
pub fn house() -> String {
    let shell = block([40.0, 3.0, 10.0], [0.0; 3]) + &block([-0.2; 3], [40.2, 3.2, 10.2]);
    let walls = partition(10.0, 0.3, 0.9) + &partition(20.0, 8.7, 0.9) + &block([30.0, 0.0, 0.0], [30.2, 3.0, 10.0]);
    object("shell", &shell) + &object("walls", &walls) + &object("hoard", &statue(35.0, 8))
}

fn house_with_statue() -> String {
    house() + &object("statue", &statue(28.0, 60))
}

pub struct Site(tempfile::TempDir);

impl Site {
    pub fn new(obj: &str, scene: &str) -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        site.write("level.obj", obj);
        site.write("level.scene.toml", scene);
        site
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.folder().join(name), contents).unwrap();
    }

    pub fn audit(&self, options: &str) -> Value {
        json_of(self.folder(), &format!("audit level.obj --size 320x180 {options}"))
    }

    /// The exit status and the standard output, on a machine with no adapter.
    pub fn run(&self, options: &str) -> (i32, String) {
        let mut command = abtview(self.folder(), &format!("audit level.obj --size 320x180 {options}"));
        let output = command.env("WGPU_BACKEND", "noop").output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    }
}

#[test]
fn each_worst_place_links_to_a_viewer_and_only_by_a_plain_address() {
    let site = Site::new(&house(), START);
    let (status, text) = site.run("-o report.html --viewer https://host/a?level=\"<b>&c");
    let page = std::fs::read_to_string(site.folder().join("report.html")).unwrap();
    assert!(status == 0 && text.contains("https://host/a?level=\"<b>&c#eye="), "{text}");
    let links = page.matches(r#"href="https://host/a?level=&quot;&lt;b&gt;&amp;c#eye="#).count();
    assert!(links > 0 && links == page.matches(r#"<article class="place""#).count(), "{links}");
    assert_eq!(site.run("--viewer JavaScript:alert(1)").0, 2);
}

pub fn point(value: &Value) -> DVec3 {
    DVec3::from_array(serde_json::from_value(value.clone()).unwrap())
}

fn eyes(audit: &Value) -> Vec<DVec3> {
    audit["map"].as_array().unwrap().iter().map(|spot| point(&spot["eye"])).collect()
}

pub fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap()
}

#[test]
fn a_dense_statue_behind_two_narrow_doors_is_named_first() {
    let audit = Site::new(&house_with_statue(), START).audit("--spacing 3");
    let worst = &audit["worst"][0];
    assert_eq!([&worst["objects"][0]["name"], &audit["objects"][0]["name"]], ["statue"; 2]);
    assert_eq!([&worst["objects"][0]["triangles"], &audit["objects"][0]["most_drawn"]], [STATUE_TRIANGLES; 2]);
    assert!(point(&worst["eye"]).x > 20.0 && worst["triangles"] == audit["metrics"]["triangles"]["max"]);
    assert_eq!(worst["parts"], worst["objects"].as_array().unwrap().len());
    assert_eq!(audit["views"], 8 * eyes(&audit).len());
    assert!(audit["metrics"]["triangles"]["median"].as_u64() < Some(500) && audit["metrics"]["lights"].is_null());
}

#[test]
fn a_sealed_room_and_a_roof_are_visited_only_with_everywhere() {
    let site = Site::new(&house(), START);
    let [walked, everywhere] = ["--leaf-size 4", "--leaf-size 4 --everywhere"].map(|options| site.audit(options));
    assert!(eyes(&walked).iter().all(|eye| eye.x < 30.0 && (eye.y - 1.7).abs() < 1e-4));
    assert!(eyes(&everywhere).iter().any(|eye| eye.x > 31.0 && eye.y < 2.0));
    assert!(eyes(&everywhere).iter().any(|eye| eye.y > 4.0));
    assert_eq!(named(&walked["objects"], "hoard")["unseen"], "not_reached");
    assert!(named(&everywhere["objects"], "hoard")["views"].as_u64() > Some(0));

    let floor = |key: &str| walked["floor"][key].as_f64().unwrap();
    let (indoors, roof) = (floor("unreached_indoors"), floor("unreached") - floor("unreached_indoors"));
    assert!((floor("reached") - 300.0).abs() < 45.0 && (indoors - 100.0).abs() < 30.0, "{}", walked["floor"]);
    // The roof has 24 × 7 points of the grid, which is an eye height wide.
    assert!((roof - 24.0 * 7.0 * 1.7 * 1.7).abs() < 0.01, "{roof}");
}

#[test]
fn stairs_lead_to_an_upper_storey_and_a_drop_leads_down_from_it() {
    let hall = block([20.0, 8.0, 10.0], [0.0; 3]) + &block([12.0, 3.4, 0.0], [20.0, 3.6, 10.0]);
    let step = |n: u8| block([6.0 + 0.5 * f32::from(n), 0.0, 0.0], [12.0, 0.3 * f32::from(n + 1), 2.0]);
    let stairs: String = (0..12).map(step).collect();
    let heights = |obj: &str, scene: &str| {
        let eyes = eyes(&Site::new(obj, scene).audit(""));
        [1.7, 5.3].map(|height| eyes.iter().any(|eye| eye.x > 13.0 && (eye.y - height).abs() < 1e-4))
    };
    assert_eq!(heights(&(hall.clone() + &stairs), START), [true, true]);
    assert_eq!(heights(&hall, START), [true, false]);
    assert_eq!(heights(&hall, &START.replace("[2, 1.7", "[18, 5.3")), [true, true]);
}

#[test]
fn spots_stay_on_the_files_grid_whatever_is_added_elsewhere() {
    let annex = block([-700.3, 0.0, -90.7], [-600.0, 30.0, -50.0]);
    let [before, after] = [house(), house() + &annex].map(|obj| eyes(&Site::new(&obj, START).audit("--spacing 2")));
    assert!(before.len() > 40 && before == after);
    assert!(before.iter().all(|eye| eye.x % 2.0 == 0.0 && eye.z % 2.0 == 0.0));
}

#[test]
fn a_level_with_no_floor_is_looked_at_from_all_sides() {
    let audit = Site::new(TRIANGLE, "version = 1").audit("");
    assert_eq!([&audit["placement"], &audit["metrics"]["triangles"]["max"]], [&json!("round_about"), &json!(1)]);
    assert!(eyes(&audit).iter().any(|eye| eye.z > 0.1) && eyes(&audit).iter().any(|eye| eye.z < -0.1));
}

#[test]
fn overlapping_lights_are_counted_exactly_and_only_where_they_are_seen() {
    let ring = |count: u8, x: f32, radius: f32, range: f32| -> String {
        let light = |n| {
            let at = Vec2::from_angle(std::f32::consts::TAU * f32::from(n) / f32::from(count)) * radius;
            format!("[[light]]\nposition = [{}, 0.2, {}]\nrange = {range}\n", x + at.x, 5.0 + at.y)
        };
        (0..count).map(light).collect()
    };
    let apart_and_sealed = ring(8, 5.0, 4.0, 1.0) + &ring(20, 35.0, 1.0, 2.0);
    for count in [1, 3, 11] {
        let audit = Site::new(&house(), &format!("{START}{apart_and_sealed}{}", ring(count, 15.0, 1.0, 2.0))).audit("");
        assert_eq!(audit["metrics"]["lights"]["max"], count);
    }
}

#[test]
fn a_spot_counts_only_within_its_cone() {
    let spot =
        |x: f32| format!("[[light]]\nposition = [{x}, 2, 5]\nrange = 9\ndirection = [0, -1, 0]\ncone = [5, 10]\n");
    for (places, count) in [([4.0, 5.0, 6.0], 1), ([4.0, 5.0, 5.2], 2)] {
        let audit = Site::new(&house(), &format!("{START}{}", places.map(spot).concat())).audit("");
        assert_eq!(audit["metrics"]["lights"]["max"], count);
    }
}

#[test]
fn triangles_that_are_always_under_a_pixel_and_the_largest_image_are_named() {
    let speck = sheet(20, |at| (Vec3::new(5.0, 2.5, 5.0) + 0.01 * at.extend(0.0), at), |_, _| 0);
    let poster = format!("usemtl m1\n{}", wall([1.0, 2.0], [1.0, 2.0], 0.1));
    let obj = format!("mtllib level.mtl\n{}{}{}", house(), object("speck", &speck), object("poster", &poster));
    let site = Site::new(&obj, START);
    site.write("level.mtl", "newmtl m0\nmap_Kd small.png\nnewmtl m1\nmap_Kd large.png");
    site.write("small.png", png(128, |x, y| [x as u8, y as u8, 0, 255]));
    site.write("large.png", png(256, |x, y| [x as u8, y as u8, 0, 255]));
    let audit = site.audit("--cull frustum");
    assert!(named(&audit["objects"], "speck")["subpixel"] == 1.0);
    assert!(named(&audit["objects"], "poster")["subpixel"] == 0.0);
    let with_mipmaps = |side: u64| 4 * (4 * side * side - 1) / 3;
    assert_eq!(
        audit["images"][0],
        json!({"file": "large.png", "width": 256, "height": 256, "bytes": with_mipmaps(256)})
    );
    assert_eq!(audit["texture_mb"], (with_mipmaps(256) + with_mipmaps(128)) as f64 / 1_048_576.0);
    assert_eq!(site.run("--budget texture-mb=0.4").0, 3);
    assert_eq!(site.run("--budget texture-mb=0.5").0, 0);

    let info = json_of(site.folder(), "info level.obj");
    assert_eq!(info["images"], audit["images"]);
    assert_eq!(
        named(&info["objects"], "poster"),
        &json!({"name": "poster", "triangles": 2, "bounds": [[1.0, 1.0, 0.1], [2.0, 2.0, 0.1]]})
    );
}

#[test]
fn a_budget_comes_from_the_command_line_or_else_the_scene_file_and_sets_the_exit_status() {
    let site = Site::new(&house_with_statue(), &format!("{START}[budget]\ntriangles = 5000\nparts = 9"));
    let (status, json) = site.run("--json");
    let audit: Value = serde_json::from_str(&json).unwrap();
    let triangles = &audit["metrics"]["triangles"];
    assert!(status == 3 && audit["ok"] == false && triangles["budget"] == 5000 && triangles["over"].as_u64() > Some(0));
    assert_eq!(audit["metrics"]["parts"]["over"], 0);

    let most = triangles["max"].as_u64().unwrap();
    for (budget, status) in [(format!("triangles={most}"), 0), (format!("triangles={}", most - 1), 3)] {
        assert_eq!(site.run(&format!("--budget {budget}")).0, status, "{budget}");
    }
    assert_eq!(site.run("--budget triangles=9000,parts=1").0, 3);
    for usage in ["--budget draws=1", "--budget triangles=-1", "--budget triangles", "--spacing 0"] {
        assert_fails(&mut abtview(site.folder(), &format!("audit level.obj {usage}")), 2, "invalid value");
    }
    site.write("level.obj", block([40.0, 3.0, 10.0], [0.0; 3]));
    assert_fails(&mut abtview(site.folder(), "audit level.obj --spacing 1e-6"), 1, "level.obj: a spacing");
}

/// Runs the summary's last line as `subcommand`, and expects the triangles of the audit's worst view.
fn assert_worst_view_is_reproduced(subcommand: &str, triangles: impl Fn(&Value) -> &Value) {
    let site = Site::new(&house_with_statue(), START);
    let summary = site.run("").1;
    assert!(summary.lines().count() <= 24 && summary.lines().rev().skip(1).all(|line| line.chars().count() <= 80));
    let options = summary.lines().last().unwrap().strip_prefix("abtview ").unwrap();
    let frame = json_of(site.folder(), &format!("{subcommand} {options}"));
    assert_eq!(triangles(&frame), &site.audit("")["worst"][0]["triangles"]);
}

#[test]
fn the_summary_fits_a_screen_and_ends_with_the_command_for_the_worst_view() {
    assert_worst_view_is_reproduced("bench --cpu-only", |bench| &bench["views"][0]["triangles"]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_worst_views_count_is_the_one_that_render_gives_and_the_report_pictures_it() {
    assert_worst_view_is_reproduced("render -o a.png", |frame| &frame["triangles"]);
    let site = Site::new(&house(), START);
    let places = site.audit("-o report.html")["worst"].as_array().unwrap().len();
    let page = std::fs::read_to_string(site.folder().join("report.html")).unwrap();
    assert!(places > 1 && page.matches("<img src=\"data:image/jpeg;base64,").count() == places);
}

#[test]
fn removing_the_culprit_shows_against_the_baseline() {
    let site = Site::new(&house_with_statue(), START);
    let before = site.audit("--spacing 2.5 --fov 70");
    site.write("old.json", before.to_string());
    assert_eq!(site.audit("--baseline old.json")["baseline"]["objects"], json!([]));

    site.write("level.obj", house() + &object("vase", &statue(5.0, 4)));
    let after = site.audit("--baseline old.json");
    assert_eq!([&after["spacing"], &after["camera"]], [&before["spacing"], &before["camera"]]);
    let changes = &after["baseline"];
    assert_eq!(changes["objects"][0]["name"], "statue");
    assert_eq!(changes["objects"][0]["most_drawn"], json!({"before": STATUE_TRIANGLES, "after": 0}));
    assert_eq!(changes["metrics"]["triangles"]["before"], before["metrics"]["triangles"]);
    let summary = site.run("--baseline old.json").1;
    assert!(summary.contains("statue (-7,200, removed)") && summary.contains("vase (+32, added)"), "{summary}");

    site.write("old.json", "{\"ok\": true}");
    assert_fails(&mut abtview(site.folder(), "audit level.obj --baseline old.json"), 1, "old.json: this is not");
    assert_fails(&mut abtview(site.folder(), "audit level.obj -o old.json"), 1, "not an HTML file");
}

#[test]
fn the_report_loads_nothing_and_names_stay_text() {
    let name = "<script>\"'&\u{1b}[2J";
    let site = Site::new(&(house() + &object(name, &statue(5.0, 20).replace("m0", "<img/src=x>"))), START);
    let (status, summary) = site.run("-o report.html");
    assert!(status == 0 && summary.contains("<script>") && !summary.contains('\u{1b}'));
    let page = std::fs::read_to_string(site.folder().join("report.html")).unwrap();
    assert!(page.contains("&lt;script&gt;&quot;&#x27;&amp;") && page.contains("&lt;img/src=x&gt;"));
    assert_eq!(
        ["<script", "<img", "<link", "://", "url(", "\u{1b}"].map(|word| page.matches(word).count()),
        [1, 0, 0, 0, 0, 0]
    );
    assert_eq!(site.audit("")["objects"][0]["name"], name);
}

#[test]
fn one_thread_and_many_agree_and_so_do_plain_loops() {
    let site = Site::new(&house_with_statue(), &format!("{START}light = [{{position = [5, 1, 5], range = 9}}]"));
    let [one, many, plain] = [("1", "native"), ("7", "native"), ("3", "off")].map(|(threads, simd)| {
        let mut command = abtview(site.folder(), &format!("audit level.obj --size 160x90 --json --simd {simd}"));
        command.env("RAYON_NUM_THREADS", threads).output().unwrap().stdout
    });
    assert!(serde_json::from_slice::<Value>(&one).unwrap()["views"].as_u64() > Some(500));
    assert!(one == many && one == plain);
}

#[test]
fn bench_saves_the_views_that_it_chose_and_they_then_outlast_an_edit() {
    let site = Site::new(&house(), "version = 1 # mine");
    let eyes = |options: &str| {
        let bench = json_of(site.folder(), &format!("bench level.obj --cpu-only --frames 1 {options}"));
        bench["views"].as_array().unwrap().iter().map(|view| point(&view["eye"])).collect::<Vec<_>>()
    };
    let saved = eyes("--save-views");
    site.write("level.obj", house() + &block([80.0, 3.0, 10.0], [41.0, 0.0, 0.0]));
    assert!(saved.len() == 12 && saved == eyes(""));
    assert!(std::fs::read_to_string(site.folder().join("level.scene.toml")).unwrap().contains("# mine"));
    site.write("level.scene.toml", "version = 1");
    assert!(saved != eyes(""));
}

#[test]
fn an_audit_that_sees_next_to_nothing_fails_and_says_why() {
    let crate_ = object("crate", &block([4.0, 0.0, 4.0], [6.0, 0.5, 6.0]));
    let site = Site::new(&format!("mtllib level.mtl\n{}{crate_}", house()), "version = 1\neye_height = 1.7");
    site.write("level.mtl", "newmtl m0");
    for (options, cause) in [("--eye-height 170", "eye height of 170"), ("--only crate", "(0 of 12 triangles)")] {
        let arguments = format!("audit level.obj --size 320x180 --budget triangles=1 {options}");
        assert_fails(&mut abtview(site.folder(), &arguments), 1, cause);
    }
    // The sealed room has nearly all the triangles, and the level is still seen.
    site.write("level.obj", house() + &object("statue", &statue(36.0, 150)));
    site.write("level.scene.toml", START);
    assert_eq!(named(&site.audit("--leaf-size 4 --spacing 3")["objects"], "statue")["views"], 0);
}

#[test]
fn the_page_replaces_neither_the_baseline_nor_a_file_that_the_level_would_read() {
    let site = Site::new(&format!("mtllib gone.html\n{}", house()), START);
    let baseline = site.audit("--spacing 5").to_string();
    site.write("b.html", &baseline);
    std::fs::remove_file(site.folder().join("level.scene.toml")).unwrap();
    for (options, cause) in [
        ("--baseline b.html -o ./b.html", "this is the baseline"),
        ("-o level.scene.toml", "name of a scene file"),
        ("-o Other.Scene.TOML", "name of a scene file"),
        ("-o gone.html", "the level's own file"),
    ] {
        let output = abtview(site.folder(), &format!("audit level.obj {options}")).output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
    assert_eq!(std::fs::read_to_string(site.folder().join("b.html")).unwrap(), baseline);
    assert!(["level.scene.toml", "gone.html"].iter().all(|name| !site.folder().join(name).exists()));
}

#[test]
fn the_command_for_the_worst_view_works_for_names_that_start_with_a_hyphen() {
    let site = Site::new("", "");
    site.write("-a.obj", house() + &object("-vase", &statue(5.0, 4)));
    site.write("-b.toml", START);
    let output = abtview(site.folder(), "audit --spacing 5 --scene=-b.toml --hide=-vase -- -a.obj").output().unwrap();
    let summary = String::from_utf8(output.stdout).unwrap();
    let options = summary.lines().last().unwrap().strip_prefix("abtview ").unwrap();
    assert!(json_of(site.folder(), &format!("bench --cpu-only {options}"))["views"][0]["triangles"].as_u64() > Some(0));
}

#[test]
fn json_escapes_what_would_act_on_a_terminal_and_keeps_the_name() {
    let name = "a\u{9b}2J\u{85}b\u{7f}c\u{202e}d";
    let site = Site::new(&(house() + &object(name, &statue(5.0, 20))), START);
    for command in ["audit level.obj --spacing 5", "info level.obj"] {
        let json = String::from_utf8(abtview(site.folder(), command).arg("--json").output().unwrap().stdout).unwrap();
        assert!(json.is_ascii(), "{command}");
        assert_eq!(named(&serde_json::from_str::<Value>(&json).unwrap()["objects"], name)["triangles"], 800);
    }
}

#[test]
fn images_that_a_used_material_names_count_even_if_they_are_not_drawn() {
    let site = Site::new(&format!("mtllib level.mtl\nusemtl used\n{}", house()), START);
    site.write("level.mtl", "newmtl used\ndisp heights.png\nmap_Ka shade.png\nnewmtl unused\nmap_Kd other.png");
    ["heights.png", "shade.png", "other.png"].iter().for_each(|name| site.write(name, png(256, |_, _| [255; 4])));
    assert_eq!(site.audit("--spacing 5")["texture_mb"], f64::from(2 * 4 * ((4 * 256 * 256 - 1) / 3)) / 1_048_576.0);
}
