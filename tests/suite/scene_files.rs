use crate::support::{Files, TRIANGLE, fixture};
use abtview::glam::{DVec3, Vec3};
use abtview::internals::{LightChange, SceneEdits, retry_while_busy, save};
use abtview::level::{
    Bookmark, Disk, Light, LightFalloff, LightShape, LoadError, Orbit, SceneFile, Transparency, Up, limits,
};

const LIGHT: &str = "[[light]]\nposition = [0, 1, 2]\n";

fn view(name: &str) -> Bookmark {
    Bookmark { name: name.into(), eye: DVec3::new(4_500_000.125, 2.0, 3.0), target: DVec3::ZERO, ..Bookmark::default() }
}

/// Saves `edits` over `bytes`, and returns the file, or the cause of a refusal that left it alone.
fn saved_bytes(bytes: &[u8], edits: &SceneEdits) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.scene.toml");
    std::fs::write(&path, bytes).unwrap();
    let (result, now) = (save(&path, None, edits), std::fs::read(&path).unwrap());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    match result {
        Ok(scene) => {
            assert_eq!(scene, SceneFile::read(&Disk, &path).unwrap());
            Ok(now)
        }
        Err(error) => {
            assert_eq!(now, bytes);
            Err(error.cause)
        }
    }
}

fn saved(text: &str, edits: &SceneEdits) -> String {
    String::from_utf8(saved_bytes(text.as_bytes(), edits).unwrap()).unwrap()
}

fn new_view(name: &str) -> SceneEdits {
    SceneEdits { new_views: vec![view(name)], ..SceneEdits::default() }
}

#[test]
fn a_file_saved_by_format_version_1_opens_whole() {
    let scene = SceneFile::read(&Disk, &fixture("saved-v1.scene.toml")).unwrap();
    assert_eq!((scene.up, scene.ambient), (Some(Up::Z), Some(Vec3::new(0.05, 0.05, 0.1))));
    assert_eq!(scene.bookmarks[1], view("view-2"));
    assert_eq!(scene.lights.unwrap(), [Light::new(DVec3::new(0.0, 1.0, 2.0), 9.0), orbiting()]);
}

fn orbiting() -> Light<DVec3> {
    let mut light = Light::new(DVec3::new(-1.5, 0.0, 4.0), 6.5);
    (light.color, light.intensity, light.shadow) = (Vec3::new(1.0, 0.9, 0.75), 2.0, false);
    light.orbit = Some(Orbit { radius: 0.5, period: 6.0 });
    light
}

#[test]
fn saving_still_writes_format_version_1() {
    let typed = format!(
        "# The first entries were typed, and the viewer saved the rest.\nversion = 1\nup = \"z\"\nambient = [0.05, 0.05, 0.1]\n\n[[view]]\nname = \"door\"\neye = [2, -6, 2]\ntarget = [2, 0, 1]\n\n{LIGHT}range = 9\n"
    );
    let edits = SceneEdits { new_views: vec![view("view-2")], new_lights: vec![orbiting()], ..SceneEdits::default() };
    assert_eq!(saved(&typed, &edits), std::fs::read_to_string(fixture("saved-v1.scene.toml")).unwrap());
}

#[test]
fn a_mistake_is_an_error_with_its_line() {
    let cases = [
        (format!("{LIGHT}rnage = 1"), "4: unknown key 'rnage'"),
        (format!("{LIGHT}range = 0"), "4: 'range' must be a positive"),
        (format!("{LIGHT}range = nan"), "4: 'range' must be a positive"),
        (LIGHT.into(), "2: 'range' is missing"),
        (format!("{LIGHT}range = 1\norbit = {{ radius = 1, period = 0 }}"), "5: 'period' must be"),
        ("[[view]]\neye = [1, 2, 3]\ntarget = [1.0, 2, 3]".into(), "4: the eye equals the target"),
        ("ambient = [1, 1]".into(), "2: 'ambient' must be three"),
        ("eye_height = 0".into(), "2: 'eye_height' must be a positive"),
        ("[transparency]\nwall = 'clear'".into(), "3: 'wall' must be \"solid\""),
        ("\nup = y".into(), "3: "),
    ];
    for (text, expected) in cases {
        let error = Files::obj(TRIANGLE).scene(&text).error();
        assert!(error.starts_with(&format!("level.scene.toml:{expected}")), "{error}");
    }
    assert!(
        Files::obj(TRIANGLE)
            .with("level.scene.toml", "future = 1\nversion = 2")
            .error()
            .contains(":2: version 2 is newer")
    );
}

#[test]
fn no_light_key_and_an_empty_list_differ() {
    assert_eq!(
        ["", "light = []"].map(|text| Files::obj(TRIANGLE).scene(text).load().scene.lights),
        [None, Some(Vec::new())]
    );
}

#[test]
fn saving_keeps_comments_line_ends_and_edits_made_meanwhile() {
    let before = Light::new(DVec3::new(0.0, 1.0, 2.0), 5.0);
    let mut after = before;
    after.range = 7.5;
    let edits = SceneEdits {
        lights_changed: true,
        changed_lights: vec![LightChange { index: 0, before, after: Some(after) }],
        ..SceneEdits::default()
    };
    // Meanwhile, someone has put a light before it and changed its intensity.
    let file = format!("\u{feff}version = 1 # mine\n[[light]]\nposition = [9, 9, 9]\nrange = 5\n# The hall\n{LIGHT}intensity = 3\nrange = 5  # metres\n").replace('\n', "\r\n");
    assert_eq!(saved(&file, &edits), file.replace("5  #", "7.5  #"));
}

#[test]
fn deleting_the_last_light_leaves_none_and_keeps_the_comment_above_it() {
    let change = LightChange { index: 0, before: Light::new(DVec3::new(0.0, 1.0, 2.0), 5.0), after: None };
    let edits = SceneEdits {
        lights_changed: true,
        changed_lights: vec![change],
        new_views: vec![view("a")],
        ..SceneEdits::default()
    };
    let text = saved(&format!("version = 1\n# Lights\n{LIGHT}range = 5\n"), &edits);
    assert!(text.contains("light = []") && text.contains("# Lights"), "{text}");
    let again =
        saved(&text, &SceneEdits { lights_changed: true, new_lights: vec![orbiting()], ..SceneEdits::default() });
    assert!(again.contains("[[light]]") && !again.contains("light = []"), "{again}");
}

#[test]
fn saving_states_an_up_axis_that_only_the_command_line_gave() {
    let edits = SceneEdits { up: abtview::level::Up::Z, ..SceneEdits::default() };
    assert_eq!(saved("version = 1\n", &edits), "version = 1\nup = \"z\"\n");
}

#[test]
fn a_failed_save_leaves_the_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.scene.toml");
    for (text, is_read_only) in [("version = 1\n[[view]\n", false), ("version = 1\n", true)] {
        std::fs::write(&path, text).unwrap();
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(is_read_only);
        std::fs::set_permissions(&path, permissions).unwrap();
        assert!(save(&path, None, &SceneEdits { new_views: vec![view("a")], ..SceneEdits::default() }).is_err());
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn saving_keeps_the_bytes_of_any_encoding_or_refuses() {
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    for old in [
        b"version = 1 # K\xfcche\n".to_vec(),
        b"version = 1 # K\xc3\xbcche, and one stray byte: \x81\n".to_vec(),
        b"version = 1 # \x95\x5c\x90\xce in Shift-JIS\r".to_vec(),
        utf16("\u{feff}version = 1 # Küche\r\n", u16::to_le_bytes),
        utf16("version = 1 # 不\n", u16::to_be_bytes),
    ] {
        let new = saved_bytes(&old, &new_view("a")).unwrap();
        assert!(new.starts_with(&old) && new.len() > old.len(), "{}", new.escape_ascii());
    }
    for (old, name) in [(&b"\xef\xbb\xbfversion = 1 # K\xfcche\n"[..], "a"), (b"version = 1 # K\xfcche\n", "石")] {
        assert!(saved_bytes(old, &new_view(name)).unwrap_err().contains("save it as UTF-8"));
    }
}

#[test]
fn comments_in_an_empty_list_stay_above_its_first_entry() {
    let text = saved("version = 1\n# Views\nview = [ # none\n  # { name = 'old' },\n] # yet\n", &new_view("a"));
    assert!(text.starts_with("version = 1\n\n# Views\n# none\n# { name = 'old' },\n# yet\n[[view]]\n"), "{text}");
}

#[test]
fn an_inline_list_keeps_each_comment_beside_its_entry() {
    for comma in ["", ","] {
        let old = format!("version = 1\nview = [\n  {{ eye = [1, 0, 0], target = [0, 0, 0] }}{comma} # first\n]\n");
        let text = saved(&old, &new_view("a"));
        assert!(text.contains("}, # first\n  { name = \"a\"") && text.ends_with(&format!("}}{comma}\n]\n")), "{text}");
    }
}

#[test]
fn no_comment_is_lost_whichever_lights_are_deleted() {
    let inline = |x: u32| format!("  # above {x}\n  {{ position = [{x}, 0, 0], range = 5 }}, # beside {x}\n");
    let table = |x: u32| format!("# above {x}\n[[light]] # beside {x}\nposition = [{x}, 0, 0]\nrange = 5 # inside\n");
    let inline = format!("light = [ # all\n{}]\n", [0, 1, 2].map(inline).concat());
    let comments = |text: &str| {
        let mut comments: Vec<_> = text.lines().filter_map(|line| Some(line.split_once('#')?.1.to_owned())).collect();
        comments.sort();
        comments
    };
    for lights in [inline.replace("}, # beside 2", "} # beside 2"), inline, [0, 1, 2].map(table).concat()] {
        for deleted in [&[0][..], &[1], &[2], &[0, 2], &[0, 1, 2]] {
            let delete =
                |&index: &usize| LightChange { index, before: Light::new(DVec3::X * index as f64, 5.0), after: None };
            let changed_lights = deleted.iter().map(delete).collect();
            let edits = SceneEdits { lights_changed: true, changed_lights, ..SceneEdits::default() };
            let text = saved(&format!("version = 1\n{lights}"), &edits);
            assert_eq!((comments(&text), text.matches("position").count()), (comments(&lights), 3 - deleted.len()));
            assert!(!lights.starts_with("light = [") || text.ends_with("]\n"), "they stay in the list: {text}");
        }
    }
}

#[test]
fn viewers_that_save_at_once_lose_no_view_and_repeat_no_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/level.scene.toml");
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..10).for_each(|_| drop(save(&path, None, &new_view("view-1")).unwrap())));
        }
    });
    let names: Vec<_> = SceneFile::read(&Disk, &path).unwrap().views.into_iter().map(|view| view.name).collect();
    assert_eq!(names, (1..=40).map(|number| format!("view-{number}")).collect::<Vec<_>>());
    assert_eq!(std::fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    assert!(saved(&saved("version = 1\n", &new_view("door")), &new_view("door")).contains("\"door-2\""));
}

/// The same entries as `[[key]]` tables and as one inline list, a line each.
fn both_styles(key: &str, count: usize, fields: impl Fn(usize) -> [String; 2]) -> [String; 2] {
    let tables: String = (0..count).map(|index| format!("[[{key}]]\n{}\n", fields(index).join("\n"))).collect();
    let inline: String = (0..count).map(|index| format!("{{ {} }},\n", fields(index).join(", "))).collect();
    [format!("version = 1\nup = 'z'\n{tables}"), format!("{key} = [\n{inline}]\nversion = 1\nup = 'z'\n")]
}

fn many_views(count: usize) -> [String; 2] {
    both_styles("view", count, |index| [format!("eye = [{index}, 1, 0]"), "target = [0, 0, 0]".into()])
}

fn read(text: &str) -> Result<SceneFile, LoadError> {
    SceneFile::read(&Files::default().with("a.toml", text).0, "a.toml".as_ref())
}

#[test]
fn a_large_file_reads_whole_and_its_mistakes_keep_their_lines() {
    for text in many_views(20_000) {
        let scene = read(&text).unwrap();
        assert_eq!((scene.up, scene.bookmarks.len()), (Some(Up::Z), 20_000));
        let mut views = scene.bookmarks.iter().zip(0_u32..);
        assert!(
            views.all(|(view, index)| view.eye.x == f64::from(index) && view.name == format!("view-{}", index + 1))
        );

        let line = text.lines().position(|line| line.contains("[19000,")).unwrap() as u64 + 1;
        assert_eq!(read(&text.replace("[19000,", "[true,")).unwrap_err().line, Some(line));
        assert!(read(&text.replace("version = 1", "")).unwrap_err().cause.contains("'version' is missing"));
    }
}

#[test]
fn the_most_lights_read_and_one_more_is_refused() {
    let lights = |count| both_styles("light", count, |_| ["position = [0, 1, 2]".into(), "range = 1".into()]);
    for (most, more) in lights(limits::LIGHTS).iter().zip(lights(limits::LIGHTS + 1)) {
        assert_eq!(read(most).unwrap().lights.unwrap().len(), limits::LIGHTS);
        assert!(read(&more).unwrap_err().cause.contains("more lights than the limit"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_huge_file_gets_an_answer_in_little_memory() {
    if !crate::support::is_under_memory_cap("scene_files::a_huge_file_gets_an_answer_in_little_memory", 200) {
        return;
    }
    for text in many_views(40_000) {
        assert_eq!(read(&text).unwrap().views.len(), 40_000);
        assert!(
            abtview::internals::apply("a.toml".as_ref(), &text, &new_view("a"))
                .unwrap_err()
                .cause
                .contains("not enough memory")
        );
    }
    let numbers = format!("version = 1\nambient = [{}]", "1,".repeat(4_000_000));
    assert!(read(&numbers).unwrap_err().to_string().starts_with("a.toml:2: this entry has far more values"));
    assert!(read(&"#\n".repeat(4_000_000)).unwrap_err().cause.contains("not enough memory"));
}

#[test]
fn the_eye_height_and_transparencies_are_saved_changed_and_removed() {
    let edits = |eye_height, wall, glass| SceneEdits {
        eye_height,
        transparency: [("wall.001".into(), wall), ("glass".into(), glass)].into(),
        ..SceneEdits::default()
    };
    let old = format!("version = 1\n{LIGHT}range = 1\n");
    assert_eq!(saved(&old, &edits(None, None, None)), old);

    let first = saved(&old, &edits(Some(1.7), Some(Transparency::Solid), Some(Transparency::Blended)));
    let scene = read(&first).unwrap();
    assert_eq!((scene.eye_height, scene.transparency.len()), (Some(1.7), 2));
    assert_eq!(scene.transparency["wall.001"], Transparency::Solid);

    let second = saved(&first.replace("1.7", "1.7 # metres"), &edits(Some(1.5), Some(Transparency::CutOut), None));
    let table = "\n[transparency]\n\"wall.001\" = \"cutout\"\n";
    assert_eq!(second, format!("version = 1\neye_height = 1.5 # metres\n{LIGHT}range = 1\n{table}"));
}

#[test]
#[cfg(unix)]
fn saving_through_links_to_a_file_that_does_not_exist_yet_makes_that_file() {
    let folder = tempfile::tempdir().unwrap();
    let [link, second, target] = ["a.scene.toml", "b", "shared/scene.toml"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink("b", &link).unwrap();
    std::os::unix::fs::symlink("shared/scene.toml", &second).unwrap();
    save(&link, None, &SceneEdits { eye_height: Some(2.0), ..SceneEdits::default() }).unwrap();
    assert!(
        link.is_symlink() && second.is_symlink() && std::fs::read_to_string(target).unwrap().contains("eye_height")
    );

    std::fs::remove_file(&second).unwrap();
    std::os::unix::fs::symlink("a.scene.toml", &second).unwrap();
    assert!(save(&link, None, &SceneEdits::default()).unwrap_err().cause.contains("circle") && link.is_symlink());
}

#[test]
fn a_file_that_another_program_has_open_for_a_moment_is_tried_again() {
    use std::io::{Error, ErrorKind};
    let attempts = |error: fn() -> Error, failures: usize| {
        let mut count = 0;
        let outcome = retry_while_busy(|| {
            count += 1;
            if count > failures { Ok(()) } else { Err(error()) }
        });
        (outcome.is_ok(), count)
    };
    // What Windows says of a file that is being replaced, and of one that is being opened.
    assert_eq!(attempts(|| ErrorKind::PermissionDenied.into(), 3), (true, 4));
    assert_eq!(attempts(|| Error::from_raw_os_error(32), 3), (true, 4));
    assert_eq!(attempts(|| ErrorKind::NotFound.into(), 3), (false, 1));
    assert!(!attempts(|| ErrorKind::PermissionDenied.into(), usize::MAX).0);
}

#[test]
#[cfg(unix)]
fn a_file_system_that_cannot_flush_does_not_fail_a_save() {
    // A pipe refuses `sync_all`, as most network shares do on macOS.
    let pipe = std::fs::File::from(std::os::fd::OwnedFd::from(std::io::pipe().unwrap().1));
    assert!(pipe.sync_all().is_err() && abtview::internals::flush_to_disk(&pipe).is_ok());
}

#[test]
fn suns_spots_and_the_sky_are_saved_and_edited_with_nothing_lost() {
    let mut spot = Light::new(DVec3::Y, f32::INFINITY);
    (spot.shape, spot.falloff) =
        (LightShape::Spot { direction: Vec3::NEG_Y, cone: [20.0, 25.5] }, LightFalloff::Physical);
    let (lamp, suns) = (Light::new(DVec3::X, 2.0), [Vec3::X, Vec3::new(-0.5, -0.7, -0.4)].map(Light::sun));
    let (sky, read) = (Some(Vec3::new(0.16, 0.22, 0.33)), |text: &str| {
        let path = std::path::Path::new("level.scene.toml");
        SceneFile::read(&Files::default().with("level.scene.toml", text).0, path).unwrap()
    });
    let edits = SceneEdits { new_lights: vec![suns[0], spot, suns[1], lamp], sky: Some(sky), ..SceneEdits::default() };
    let text = saved("version = 1\n", &edits);
    assert_eq!((read(&text).lights.unwrap(), read(&text).sky), (vec![spot, lamp, suns[0], suns[1]], sky));

    let mut dim = suns[1];
    dim.intensity = 0.25;
    let changes = [(0, spot, Some(lamp)), (2, suns[0], None), (3, suns[1], Some(dim))];
    let changed_lights = changes.map(|(index, before, after)| LightChange { index, before, after }).into();
    let scene = read(&saved(&text, &SceneEdits { changed_lights, sky: Some(None), ..SceneEdits::default() }));
    assert_eq!((scene.lights.unwrap(), scene.sky), (vec![lamp, lamp, dim], None));
}

#[test]
fn a_light_that_makes_no_sense_is_an_error_that_names_the_key() {
    let lamp = "[[light]]\nposition = [0, 0, 0]\nrange = 1\n";
    for (text, key) in [
        ("[[sun]]\ndirection = [0, 0, 0]".into(), "direction"),
        (format!("{lamp}cone = [10, 20]"), "direction"),
        (format!("{lamp}direction = [0, 1, 0]\ncone = [30, 20]"), "cone"),
        (format!("{lamp}falloff = 'linear'"), "falloff"),
        ("[[light]]\nposition = [0, 0, 0]".into(), "range"),
        ("[[view]]\neye = [0, 0, 0]\ntarget = [0, 0, 1]\nfov = 180".into(), "fov"),
    ] {
        let error = Files::obj(TRIANGLE).scene(&text).error();
        assert!(error.contains(&format!("'{key}'")), "{error}");
    }
}
