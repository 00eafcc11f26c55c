//! The cache gives what a first opening gives, whatever has become of the level or of the cache.

use crate::command_line::{abtview, json_of};
use crate::support::{TRIANGLE, block, png, simplified, terrain_obj, wall};
use abtview::internals::{CacheFolder, CacheOptions, CacheWrites, OpenRequest, Opened, Session, SessionOptions};
use abtview::level::Stage;
use abtview::tree::BuildParams;
use serde_json::Value;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

const LIBRARY: &str = "newmtl red\nKd 1 0 0\nmap_Kd a.png\nnewmtl leaf\nmap_Kd b.png\nmap_Ke missing.png\n";

struct Site(tempfile::TempDir);

impl Site {
    /// A room with a solid and a cut-out image, a damaged line, and an image that is missing.
    fn new() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        let (room, bush) = (block([6.0, 3.0, 9.0], [0.0; 3]), wall([1.0, 5.0], [0.0, 2.0], 1.0));
        site.write("level.obj", format!("mtllib level.mtl\nusemtl red\n{room}o bush\nusemtl leaf\n{bush}f 1 2\n"));
        site.write("level.mtl", LIBRARY);
        site.write("a.png", png(128, |x, y| [x as u8, y as u8, 9, 255]));
        site.write("b.png", png(128, |x, y| [0, 200, 0, if (x + y) % 9 < 3 { 255 } else { 0 }]));
        site
    }

    fn folder(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.folder().join(name), contents).unwrap();
    }

    /// An edit that keeps the file's size and date.
    fn sneak(&self, name: &str, from: &str, to: &str) {
        let path = self.folder().join(name);
        let (text, date) = (std::fs::read_to_string(&path).unwrap(), path.metadata().unwrap().modified().unwrap());
        assert!(text.contains(from) && from.len() == to.len());
        self.write(name, text.replacen(from, to, 1));
        set_date(&path, date);
    }

    fn entries(&self) -> Vec<PathBuf> {
        let listing = std::fs::read_dir(self.folder().join("cache/abtview")).into_iter().flatten();
        listing.map(|entry| entry.unwrap().path()).collect()
    }

    /// Whether `info` came from the cache, once it has been seen to say what it says without one.
    fn is_cached(&self, options: &str) -> bool {
        let [fresh, given] = ["off", "on"].map(|cache| self.info(&format!("{options} --cache {cache}")));
        assert_eq!(fresh.report, given.report);
        assert!(!fresh.is_cached);
        given.is_cached
    }

    fn info(&self, options: &str) -> Info {
        let mut report = json_of(self.folder(), &format!("info {options}"));
        report["ms"].take();
        Info { is_cached: report["cached"].take().as_bool().unwrap(), report }
    }

    fn request(&self, writes: CacheWrites) -> OpenRequest {
        let folder = Some(CacheFolder { path: self.folder().join("cache/abtview"), most_bytes: 1 << 30 });
        let level = Some(self.folder().join("level.obj"));
        OpenRequest { level, cache: CacheOptions { folder, writes }, ..OpenRequest::default() }
    }

    fn open(&self) -> Opened {
        self.request(CacheWrites::Always).open(&|_, _| {}).unwrap()
    }
}

struct Info {
    report: Value,
    is_cached: bool,
}

fn set_date(path: &Path, date: SystemTime) {
    File::options().write(true).open(path).unwrap().set_modified(date).unwrap();
}

#[test]
fn auto_reads_the_cache_and_only_on_writes_it() {
    let site = Site::new();
    assert!(!site.info("level.obj").is_cached && site.entries().is_empty());
    assert!(!site.is_cached("level.obj") && site.is_cached("level.obj"));
    let auto = site.info("level.obj");
    assert!(auto.is_cached && auto.report["warnings"].as_array().unwrap().len() == 2);
    assert_eq!(std::fs::read_dir(site.folder()).unwrap().count(), 5, "nothing is put beside the level");
}

#[test]
fn every_kind_of_change_is_noticed() {
    let site = Site::new();
    site.is_cached("level.obj");
    let changes: [&dyn Fn(); 8] = [
        &|| site.sneak("level.obj", "v 6 3 9", "v 7 3 9"),
        &|| site.sneak("level.mtl", "Kd 1 0 0", "Kd 0 1 0"),
        &|| site.write("a.png", png(256, |x, _| [x as u8, 0, 0, 255])),
        &|| site.write("missing.png", png(128, |_, y| [y as u8; 4])),
        &|| site.write("level.scene.toml", "version = 1\nup = 'z'"),
        &|| site.write("level.scene.toml", "version = 1\ntransparency = {leaf = 'solid'}"),
        &|| std::fs::remove_file(site.folder().join("b.png")).unwrap(),
        &|| std::fs::remove_file(site.folder().join("level.mtl")).unwrap(),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let before = site.info("level.obj").report;
        change();
        assert!(!site.is_cached("level.obj") && site.is_cached("level.obj"), "{index}");
        assert!(site.info("level.obj").report != before, "{index}");
    }
}

#[test]
fn an_image_edit_that_keeps_its_size_and_date_is_noticed() {
    let site = Site::new();
    site.write("level.mtl", "newmtl red\nmap_Kd a.bmp");
    let colors = [10, 20].map(|red| {
        let image = image::RgbImage::from_pixel(4, 4, [red, 0, 0].into());
        site.write("a.bmp", crate::support::encode(image, image::ImageFormat::Bmp));
        set_date(&site.folder().join("a.bmp"), SystemTime::UNIX_EPOCH);
        site.open().data.textures[0].mips[0][0]
    });
    assert_eq!(colors, [10, 20]);
}

#[test]
fn options_and_the_spelling_of_a_path_change_what_they_should() {
    let site = Site::new();
    site.write("a.png", png(1024, |x, y| [x as u8, y as u8, 9, 255]));
    for options in ["--up z", "--texture-memory 1", "--leaf-size 2"].map(|option| format!("level.obj {option}")) {
        site.is_cached("level.obj");
        assert!(!site.is_cached(&options) && site.is_cached(&options), "{options}");
    }
    site.is_cached("level.obj");
    assert!(!site.is_cached("./level.obj"), "a warning about the OBJ quotes its path");
    site.sneak("level.obj", "f 1 2\n", "#    \n");
    assert!(!site.is_cached("level.obj") && site.is_cached("./level.obj"));
}

#[cfg(feature = "gltf")]
#[test]
fn a_gltf_follows_its_buffer() {
    let (site, gltf) = (Site::new(), crate::gltf::Gltf::square());
    site.write("level.gltf", gltf.text(Some("level.bin")));
    site.write("level.bin", gltf.buffer());
    assert!(!site.is_cached("level.gltf") && site.is_cached("level.gltf"));
    let before = site.info("level.gltf").report;
    site.write("level.bin", [&(-5_f32).to_le_bytes(), &gltf.buffer()[4..]].concat());
    assert!(!site.is_cached("level.gltf") && site.info("level.gltf").report != before);
}

#[cfg(feature = "gltf")]
#[test]
fn a_gltf_that_lost_a_primitive_is_read_again_every_time() {
    let (site, mut gltf) = (Site::new(), crate::gltf::Gltf::square());
    let broken = serde_json::json!({"attributes": {"POSITION": 99}});
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(broken);
    site.write("level.glb", gltf.glb());
    assert!(!site.is_cached("level.glb") && !site.is_cached("level.glb"));
    assert_eq!(site.entries().len(), 1, "only the floors");
}

#[test]
fn a_file_that_is_read_twice_shrinks_the_same_images_from_the_cache() {
    let site = Site::new();
    let faces = ["a", "b", "c"].map(|name| format!("usemtl {name}\n{TRIANGLE}"));
    // A colour that comes late makes the parser start again, when the library is known already.
    site.write("level.obj", format!("{}mtllib level.mtl\n{}{}v 0 0 0 1 0 0\n", faces[0], faces[1], faces[2]));
    site.write("level.mtl", ["a", "b", "c"].map(|name| format!("newmtl {name}\nmap_Kd {name}.png\n")).concat());
    ["a.png", "b.png", "c.png"].into_iter().for_each(|name| site.write(name, png(370, |x, _| [x as u8, 0, 0, 255])));
    let options = "level.obj --texture-memory 2";
    assert!(!site.is_cached(options) && site.is_cached(options));
}

#[test]
fn a_damaged_cut_off_or_foreign_entry_is_rebuilt() {
    let site = Site::new();
    site.is_cached("level.obj");
    let entries = site.entries();
    assert_eq!(entries.len(), 4, "the mesh, two images and the floors");
    for (path, other) in entries.iter().zip(entries.iter().cycle().skip(1)) {
        let good = std::fs::read(path).unwrap();
        let flipped = |at: usize| [&good[..at], &[!good[at]], &good[at + 1..]].concat();
        let flips = [0, 16, 23, 25, good.len() / 2, good.len() - 1].map(flipped);
        let others = [Vec::new(), good[..good.len() - 1].into(), std::fs::read(other).unwrap()];
        for bad in flips.into_iter().chain(others) {
            std::fs::write(path, bad).unwrap();
            assert!(!site.is_cached("level.obj") && std::fs::read(path).unwrap() == good);
        }
    }
}

#[test]
fn another_build_takes_nothing_from_this_ones_entries() {
    let site = Site::new();
    site.is_cached("level.obj");
    // The tests are another program than the viewer.
    assert!(!site.open().world.cache.has_served_all() && site.open().world.cache.has_served_all());
    assert!(!site.is_cached("level.obj"));
}

#[test]
fn a_folder_that_cannot_be_written_or_has_no_room_costs_only_time() {
    let site = Site::new();
    site.write("cache", "a file is in the way");
    assert!(!site.is_cached("level.obj") && !site.is_cached("level.obj"));
    std::fs::remove_file(site.folder().join("cache")).unwrap();
    assert!(!site.is_cached("level.obj --cache-size 0") && site.entries().is_empty());

    if cfg!(unix) {
        // A limit on the size of files stands for a full disk.
        let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" info level.obj --cache on --json";
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_abtview")]).current_dir(site.folder());
        assert!(shell.env("XDG_CACHE_HOME", site.folder().join("cache")).output().unwrap().status.success());
        assert!(site.entries().iter().all(|path| path.extension().unwrap() == "entry"));
        assert!(!site.is_cached("level.obj"));
    }
}

#[test]
fn what_was_used_least_lately_is_dropped_and_nothing_else() {
    let site = Site::new();
    let info = |name: &str| site.info(&format!("{name}.obj --cache on --cache-size 2")).is_cached;
    // Each takes between a third and a half of the room.
    ["a", "b", "c"].into_iter().for_each(|name| site.write(&format!("{name}.obj"), terrain_obj(120)));
    info("a");
    site.write("cache/abtview/notes.txt", vec![0; 3 << 20]);
    info("b");
    assert!(info("a") && !info("c") && info("c") && info("a"));
    assert!(!site.info("b.obj").is_cached);
    let bytes: u64 = site.entries().iter().map(|path| path.metadata().unwrap().len()).sum();
    assert!((3 << 20..=5 << 20).contains(&bytes), "{bytes}");
    site.info("a.obj --cache on --cache-size 0");
    assert_eq!(site.entries().len(), 1);
}

#[test]
fn writers_may_race_and_be_killed() {
    let site = Site::new();
    site.write("level.obj", terrain_obj(300));
    let start =
        || abtview(site.folder(), "info level.obj --cache on").stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let is_partial = |path: &PathBuf| path.extension().unwrap() == "partial";
    let left = (0..20).find_map(|_| {
        let _ = std::fs::remove_dir_all(site.folder().join("cache"));
        let mut writer = start().unwrap();
        while site.entries().is_empty() && writer.try_wait().unwrap().is_none() {}
        writer.kill().and_then(|()| writer.wait()).unwrap();
        site.entries().into_iter().find(is_partial)
    });
    assert!(!site.info("level.obj").is_cached);

    set_date(&left.unwrap(), SystemTime::now() - Duration::from_secs(7200));
    for mut writer in [start().unwrap(), start().unwrap(), start().unwrap()] {
        assert!(writer.wait().unwrap().success());
    }
    assert!(site.is_cached("level.obj") && !site.entries().iter().any(is_partial));
}

#[test]
fn a_file_that_changes_while_it_is_read_is_not_kept() {
    let (site, is_changed) = (Site::new(), AtomicBool::new(false));
    let change = |stage, _| {
        if stage == Stage::Parse && !is_changed.swap(true, Ordering::Relaxed) {
            site.sneak("level.obj", "v 6 3 9", "v 7 3 9");
        }
    };
    site.request(CacheWrites::Always).open(&change).unwrap();
    assert_eq!(site.entries().len(), 2, "only the images");
    assert_eq!(site.open().world.extent.bounds.max.x, 7.0);
}

#[test]
fn a_changed_library_or_image_does_not_parse_the_obj_again() {
    let site = Site::new();
    let is_parsed = || {
        let is_parsed = AtomicBool::new(false);
        let watch = |stage, _| _ = is_parsed.fetch_or(stage == Stage::Parse, Ordering::Relaxed);
        let opened = site.request(CacheWrites::Always).open(&watch).unwrap();
        (is_parsed.into_inner(), opened.world.materials[0].look.diffuse.y, opened.data.textures[0].size.x)
    };
    assert_eq!(is_parsed(), (true, 0.0, 128));
    site.sneak("level.mtl", "Kd 1 0 0", "Kd 0 1 0");
    site.write("a.png", png(256, |x, _| [x as u8, 0, 0, 255]));
    assert_eq!(is_parsed(), (false, 1.0, 256));
}

#[test]
fn the_window_keeps_only_a_level_that_was_slow() {
    let site = Site::new();
    let kept_after = |milliseconds| {
        let options = site.request(CacheWrites::IfSlow).cache;
        let cache = abtview::internals::Cache::new(&options, &site.folder().join("level.obj"));
        cache.keep(cache.name("part"), || Some(cache.name("inputs")), &abtview::internals::Lighting::default());
        cache.end_opening(Duration::from_millis(milliseconds));
        site.entries().len()
    };
    assert_eq!([kept_after(100), kept_after(1000)], [0, 1]);
}

#[test]
fn the_survey_and_the_hierarchy_come_back_the_same() {
    let site = Site::new();
    site.write("level.obj", terrain_obj(100));
    let open = |leaf_size| {
        let request =
            OpenRequest { params: BuildParams::with_leaf_size(leaf_size), ..site.request(CacheWrites::Always) };
        let opened = request.open(&|_, _| {}).unwrap();
        let (session, data) = Session::new(request, opened, &SessionOptions::default()).unwrap();
        let hierarchies = simplified(&session.world, &data).hierarchies;
        let [mesh, far] = [&hierarchies.meshes[0], &hierarchies.far.hierarchy].map(|copies| copies.mesh.clone());
        let lights = session.document.lighting().lights.clone();
        let made = (session.home, lights, mesh.forest, mesh.positions, far.forest, far.positions);
        (session.world.cache.has_served_all(), made)
    };
    let [first, second, other] = [64, 64, 16].map(open);
    assert_eq!([first.0, second.0, other.0], [false, true, false]);
    assert!(first.1 == second.1 && !first.1.3.is_empty() && first.1 != other.1);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn cached_and_fresh_give_the_same_pixels() {
    let site = Site::new();
    json_of(site.folder(), "generate temple --triangles 30000");
    for level in ["level.obj --quality high", "temple/temple.obj --quality low --lod 2"] {
        let [fresh, written, cached] = ["off", "on", "auto"].map(|cache| {
            json_of(site.folder(), &format!("render {level} --size 240x136 -o out.png --cache {cache}"));
            std::fs::read(site.folder().join("out.png")).unwrap()
        });
        assert!(fresh == written && fresh == cached && site.entries().len() > 4, "{level}");
    }
}
