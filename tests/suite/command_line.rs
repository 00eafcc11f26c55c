use crate::support::{TRIANGLE, block, fixture};
use serde_json::{Value, json};
use std::path::Path;
use std::process::{Command, Output};

/// The program, run in `folder`, which is also its home so that it finds nothing of the user's.
pub fn abtview(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_abtview"));
    command
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .env("XDG_DATA_HOME", folder)
        .env("XDG_CACHE_HOME", folder.join("cache"))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY");
    command
}

pub fn json_of(folder: &Path, arguments: &str) -> Value {
    let Output { status, stdout, stderr } = abtview(folder, arguments).arg("--json").output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    serde_json::from_slice(&stdout).unwrap()
}

pub fn assert_fails(command: &mut Command, status: i32, cause: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(status) && message.contains(cause) && output.stdout.is_empty(),
        "{command:?}: {message}"
    );
    assert!(status == 2 || message.lines().count() == 1, "{message}");
}

fn has_keys(object: &Value, keys: &str) -> bool {
    keys.split(' ').all(|key| object.get(key).is_some())
}

const FRAME_NUMBERS: &str = "triangles batches draws plane_tests lights shadow_faces cull_ms cpu_ms frame_ms";

#[test]
fn info_reports_the_level() {
    let info = json_of(&fixture("obj-cases/plain"), "info level.obj --leaf-size 256");
    assert_eq!(
        [&info["triangles"], &info["area"], &info["textures"], &info["warnings"]],
        [&json!(4), &json!(24.75), &json!(1), &json!([])]
    );
    assert_eq!(info["bounds"], json!([[0.0, 0.0, 0.0], [4.5, 2.5, 3.0]]));
    assert_eq!(info["tree"], json!({"kind": "abt", "trees": 2, "nodes": 2, "leaves": 2, "depth": 1, "leaf_size": 256}));
    assert!(
        has_keys(&info["materials"][0], "name triangles diffuse opacity")
            && has_keys(&info["ms"], "parse textures build total")
    );
}

#[test]
fn the_committed_temple_is_small_and_opens_clean() {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    let files = [assets.clone(), assets.join("temple_textures")]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(folder).unwrap());
    assert!(files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>() < 3_000_000);
    assert_eq!(json_of(&assets, "info temple.obj")["warnings"], json!([]));
}

#[test]
fn generate_bench_and_compare_work_together_without_an_adapter() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, generate) = (folder.path(), "generate out --triangles 40000 --seed 7");
    let generated = json_of(folder, generate);
    let first = std::fs::read(folder.join("out/temple.obj")).unwrap();
    assert_fails(&mut abtview(folder, generate), 1, "--force");
    json_of(folder, &format!("{generate} --force"));
    assert!(first == std::fs::read(folder.join("out/temple.obj")).unwrap(), "a seed repeats");

    let bench = json_of(folder, "bench out/temple.obj --cpu-only --frames 2 --cull none");
    assert!(
        has_keys(&bench["mean"], FRAME_NUMBERS)
            && has_keys(&bench["views"][0], "name eye target cull")
            && bench["mean"]["frame_ms"].is_null()
    );
    assert_eq!(bench["views"][0]["triangles"], generated["triangles"]);

    std::fs::remove_file(folder.join("out/temple.scene.toml")).unwrap();
    let compare = json_of(folder, "compare out/temple.obj --leaf-size 256");
    assert!(has_keys(&compare["octree"], "build_ms leaves triangles batches draws plane_tests cull_ms"));
    assert!(compare["octree"]["batches"].as_f64() > compare["abt"]["batches"].as_f64());
}

#[test]
fn bench_takes_one_cull_mode_for_all_views_and_reports_a_hierarchy_only_with_lod() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    json_of(folder, "generate . --triangles 100000");
    let views = "view = [{eye = [0, 60, 90], target = [0, 0, 0]}, {eye = [0, 900, 0], target = [0, 999, 1]}]";
    std::fs::write(folder.join("temple.scene.toml"), format!("version = 1\nlight = []\n{views}")).unwrap();
    let [exact, draft] = ["", "--lod 1 --scale 0.5"]
        .map(|options| json_of(folder, &format!("bench temple.obj --cpu-only --frames 1 {options}")));
    assert_eq!([&exact["views"][0]["cull"], &exact["views"][1]["cull"]], ["occlusion"; 2]);
    assert_eq!(exact["max"]["triangles"].as_f64(), exact["views"][0]["triangles"].as_f64());
    assert!(exact.get("lod").is_none() && exact["views"][0]["passes"].is_null() && exact["mean"]["scale"] == 1.0);
    assert!(
        draft["views"][0]["lod"] == 1.0
            && draft["views"][0]["scale"] == 0.5
            && has_keys(&draft["lod"], "build_ms triangles")
    );
    assert!(draft["max"]["triangles"].as_f64() < exact["max"]["triangles"].as_f64());
}

#[test]
fn what_is_wrong_is_said_in_one_line_with_its_status() {
    let folder = fixture("obj-cases/plain");
    for usage in [
        "render level.obj",
        "level.obj --size 0x4",
        "level.obj --eye 1,2,3",
        "bench --eye -1,2,3 --target -1,2,3",
        "info --leaf-size 0",
        "--cull some",
        "--target-fps 0",
        "bench --lod -1",
        "bench --scale 1.5",
    ] {
        assert_fails(&mut abtview(&folder, usage), 2, "error");
    }
    assert_fails(&mut abtview(&folder, "gone.obj"), 1, "gone.obj: no such file");
    assert_fails(&mut abtview(&folder, "info level.obj --scene gone.toml"), 1, "gone.toml: no such file");
    assert_fails(&mut abtview(&folder, "compare level.obj --view nave"), 1, "no saved view named 'nave'");
    assert_fails(&mut abtview(&folder, "render level.obj -o level.mtl"), 1, "not a PNG");
    assert_fails(
        abtview(&folder, "render level.obj -o none.png").env("WGPU_BACKEND", "noop"),
        1,
        "no graphics adapter",
    );
    if cfg!(target_os = "linux") {
        assert_fails(&mut abtview(&folder, "level.obj"), 1, "no display");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn render_speaks_the_files_coordinates_and_opengl_draws_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("level.obj"), "v 500000 4000000 0\nv 500004 4000000 0\nv 500000 4000004 0\nf 1 2 3")
        .unwrap();
    let frame = json_of(
        folder,
        "render level.obj -o a.png --up z --size 64x48 --eye 500001,3999998.5,3 --target 500001,4000001,0",
    );
    assert!(
        has_keys(&frame, FRAME_NUMBERS) && frame["eye"] == json!([500001.0, 3999998.5, 3.0]) && frame["triangles"] == 1
    );
    assert_eq!(frame["target"], json!([500001.0, 4000001.0, 0.0]));

    for quality in ["low", "high"] {
        let [vulkan, gl] = ["vulkan", "gl"].map(|backend| {
            let temple = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/temple.obj");
            let arguments = format!("render -o a.png --size 240x136 --overlay map --quality {quality}");
            assert!(
                abtview(folder, &arguments).arg(temple).env("WGPU_BACKEND", backend).output().unwrap().status.success(),
                "{backend}"
            );
            image::open(folder.join("a.png")).unwrap().into_rgb8()
        });
        assert!(crate::pictures::share_differing(&vulkan, &gl, 12) < 0.02, "{quality}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_moment_of_a_tour_looks_the_same_at_any_frame_rate() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("level.obj"), TRIANGLE).unwrap();
    let scene = "version = 1\nview = [{eye = [0, 0, 3], target = [0, 0, 0]}, {eye = [2, 1, 1], target = [0, 0, 0]}]\n\
        light = [{position = [0, 0, 1], range = 3, orbit = {radius = 0.5, period = 2}}]";
    std::fs::write(folder.join("level.scene.toml"), scene).unwrap();
    for rate in [2, 6] {
        json_of(folder, &format!("render level.obj --size 64x48 --tour 1.2 --fps {rate} -o {rate}"));
    }
    let frame = |name: &str| std::fs::read(folder.join(name)).unwrap();
    assert_eq!(["2", "6"].map(|name| std::fs::read_dir(folder.join(name)).unwrap().count()), [3, 8]);
    assert!(frame("2/00001.png") == frame("6/00003.png") && frame("2/00001.png") != frame("2/00000.png"));
}

#[test]
fn info_gives_the_up_axis_and_the_eye_height_and_an_eye_stops_the_guess() {
    let folder = tempfile::tempdir().unwrap();
    let house = block([-20.0, -20.0, -0.2], [20.0, 20.0, 0.0]) + &block([-5.0, -3.0, 0.0], [5.0, 3.0, 5.0]);
    std::fs::write(folder.path().join("house.obj"), house).unwrap();
    let info = json_of(folder.path(), "info house.obj --eye-height 1.6");
    assert_eq!([&info["up"], &info["eye_height"], &info["warnings"]], [&json!("z"), &json!(1.6), &json!([])]);
    for (options, lines) in [("", 1), ("--up z", 0), ("--eye 0,0,30 --target 0,0,0", 0)] {
        let output = abtview(folder.path(), &format!("bench house.obj --cpu-only {options}")).output().unwrap();
        assert!(output.status.success());
        assert_eq!(String::from_utf8_lossy(&output.stderr).matches("Z is taken as up").count(), lines);
    }
    for arguments in ["info --eye-height 0", "bench --near -1", "compare --near nan"] {
        assert_fails(&mut abtview(folder.path(), arguments), 2, "expected a length");
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a graphics adapter"]
fn under_any_memory_cap_a_command_works_or_says_that_memory_is_short() {
    let folder = tempfile::tempdir().unwrap();
    assert!(abtview(folder.path(), "generate . --triangles 300000").output().unwrap().status.success());
    let run = |arguments: &str, megabytes: u32| {
        let script = format!("ulimit -v {} && exec \"$0\" {arguments} temple.obj --cache off", megabytes * 1024);
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_abtview")]).current_dir(&folder).env("RAYON_NUM_THREADS", "2");
        let Output { status, stderr, .. } = shell.output().unwrap();
        let message = String::from_utf8_lossy(&stderr);
        // A driver that finds no room to load looks like no driver at all.
        let is_explained = message.contains("memory") || message.contains("graphics");
        assert!(status.success() || (status.code() == Some(1) && is_explained), "{megabytes}: {status}: {message}");
        status.success()
    };
    // Near its need, the outcome depends on which thread gets memory first.
    let [too_little, _, plenty] = [80, 120, 2000].map(|cap| run("info", cap));
    assert!(!too_little && plenty);
    for cap in (300..1500).step_by(150) {
        run("render -o a.png --size 64x36 --quality low", cap);
    }
}
