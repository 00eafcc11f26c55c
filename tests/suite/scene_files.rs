use crate::support::{Files, TRIANGLE, fixture};
use abtview::glam::{DVec3, Vec3};
use abtview::internals::{LightChange, SceneEdits, save};
use abtview::level::{Disk, Light, Orbit, SavedView, SceneFile, Up};

const LIGHT: &str = "[[light]]\nposition = [0, 1, 2]\n";

fn view(name: &str) -> SavedView {
    SavedView { name: name.into(), eye: DVec3::new(4_500_000.125, 2.0, 3.0), target: DVec3::ZERO }
}

/// Saves `edits` over `text`, and returns the file.
fn saved(text: &str, edits: &SceneEdits) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.scene.toml");
    std::fs::write(&path, text).unwrap();
    assert_eq!(save(&path, None, edits).unwrap(), SceneFile::read(&Disk, &path).unwrap());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn a_file_saved_by_format_version_1_opens_whole() {
    let scene = SceneFile::read(&Disk, &fixture("saved-v1.scene.toml")).unwrap();
    assert_eq!((scene.up, scene.ambient), (Some(Up::Z), Some(Vec3::new(0.05, 0.05, 0.1))));
    assert_eq!(scene.views[1], view("view-2"));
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
