//! What a person does in a level, with no window.

use crate::jobs::aim;
use crate::support::{Files, block, floor, wall};
use abtview::glam::{DVec3, UVec2, Vec3};
use abtview::internals::{
    BudgetLine, Change, ChangeKind, Cull, DeviceKind, DeviceProfile, FileChanges, FileRole, FolderWatcher, Load,
    LoadQueue, LoadReason, OpenRequest, Overlay, Planner, Quality, Session, SessionAction, SessionOptions, Settings,
    SettingsAction, WatchMode, grouped, regression,
};
use abtview::level::{Disk, Light, SceneFile, Transparency, Up};
use abtview::tree::TreeKind;
use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const LIBRARY: &str = "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n";
const SCENE: &str = "version = 1\n[[view]]\neye = [0, 2, 6]\ntarget = [0, 2, 0]\n\
    [[light]] # first\nposition = [0.1, 3, 3]\nrange = 20\n\
    [[light]]\nposition = [1, 3, 3]\nrange = 21\n\
    [[light]]\nposition = [2.123456789012, 3, 3]\nrange = 22\n";

fn obj() -> String {
    format!("mtllib level.mtl\nusemtl blue\n{}usemtl red\n{}", floor(9.0), wall([-2.0, 2.0], [0.0, 4.0], 0.0))
}

/// A level on disk.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("level.obj", &obj());
        folder.write("level.mtl", LIBRARY);
        folder.write("level.scene.toml", SCENE);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn open(&self) -> Session {
        self.open_with(OpenRequest { may_guess_up: true, ..OpenRequest::default() })
    }

    fn bare(obj: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("level.obj", obj);
        folder
    }

    fn open_with(&self, request: OpenRequest) -> Session {
        let request = OpenRequest { level: Some(self.path("level.obj")), ..request };
        Session::new(request.clone(), request.open(&|_, _| {}).unwrap(), &SessionOptions::default()).unwrap().0
    }

    fn scene(&self) -> SceneFile {
        SceneFile::read(&Disk, &self.path("level.scene.toml")).unwrap()
    }
}

fn set_range(session: &mut Session, index: usize, range: f32) {
    let mut light = session.document.lighting().lights[index];
    light.range = range;
    session.document.change_light(index, light);
}

fn ranges(lights: &[Light<DVec3>]) -> Vec<f32> {
    lights.iter().map(|light| light.range).collect()
}

#[test]
fn lights_that_are_changed_added_and_deleted_in_the_viewer_are_saved() {
    let folder = Folder::new();
    let mut session = folder.open();
    session.document.add_light(Light::new(DVec3::ONE, 1.0));
    session.document.delete_light(1);
    set_range(&mut session, 1, 7.0);
    set_range(&mut session, 2, 8.0);
    session.add_view(&Settings::default());
    session.save(false).unwrap();
    assert_eq!((folder.scene().bookmarks.len(), ranges(&folder.scene().lights.unwrap())), (2, vec![20.0, 21.0, 22.0]));
    assert!(session.document.has_unsaved_edits());

    session.save(true).unwrap();
    let lights = folder.scene().lights.unwrap();
    assert_eq!((ranges(&lights), lights[1].position.x), (vec![20.0, 7.0, 8.0], 2.123456789012));
    assert!(!session.document.has_unsaved_edits() && session.document.lighting().lights == lights);
    assert_eq!(session.document.views(), folder.scene().bookmarks);
}

#[test]
fn touching_one_automatic_light_saves_them_all() {
    let folder = Folder::new();
    folder.write("level.scene.toml", "version = 1");
    let mut session = folder.open();
    let mut first = session.document.lighting().lights[0];
    first.intensity = 7.0;
    session.document.change_light(0, first);
    let edited = session.document.lighting().clone();
    session.save(true).unwrap();
    assert!(edited.is_automatic && !session.document.lighting().is_automatic);
    assert_eq!(folder.scene().lights, Some(edited.lights));
}

#[test]
fn a_changed_scene_file_shows_and_unsaved_edits_stay() {
    let (folder, changed) = (Folder::new(), HashSet::from([FileRole::Scene]));
    let mut session = folder.open();
    folder.write("level.scene.toml", &SCENE.replace("20", "30"));
    assert_eq!((session.follow(&changed), session.document.lighting().lights[0].range), (Ok(false), 30.0));

    set_range(&mut session, 0, 5.0);
    session.add_view(&Settings::default());
    folder.write(
        "level.scene.toml",
        &format!("ambient = [1, 1, 1]\n{SCENE}[[view]]\nname = 'b'\neye = [1, 1, 1]\ntarget = [0, 0, 0]"),
    );
    assert_eq!(session.follow(&changed), Ok(false));
    let lighting = session.document.lighting();
    assert_eq!((lighting.lights[0].range, lighting.ambient), (5.0, Some(Vec3::ONE)));
    assert!(session.document.views().iter().map(|view| &view.name).eq(["view-1", "b", "view-2"]));

    folder.write("level.scene.toml", &format!("up = 'z'\n{SCENE}"));
    assert_eq!(session.follow(&changed), Ok(true), "another up axis needs the whole level");
}

#[test]
fn a_reloaded_level_keeps_the_camera_the_hidden_materials_and_the_edits() {
    let (folder, mut settings) = (Folder::new(), Settings::default());
    let mut session = folder.open();
    assert_eq!(session.world.group_name(1), "red");
    session.hide("red".into());
    set_range(&mut session, 0, 5.0);
    SessionAction::Freeze.apply(&mut session, &mut settings).unwrap();
    let pose = session.pilot.pose();

    folder.write("level.obj", &format!("usemtl red\n{}{}", floor(1.0), obj()));
    folder.write("level.scene.toml", &SCENE.replace("[0, 2, 6]", "[5, 5, 5]"));
    session.adopt(folder.open());
    assert_eq!((session.world.triangle_count(), session.pilot.pose(), session.frozen), (2, pose, Some(pose)));
    assert_eq!(
        (session.world.group_name(0), session.world.groups[0].triangles, session.hidden_triangles()),
        ("red", 0, 4)
    );
    assert_eq!(session.document.lighting().lights[0].range, 5.0);
}

#[test]
fn a_hidden_material_is_neither_drawn_nor_picked() {
    let mut session = Files::obj(obj()).with("level.mtl", LIBRARY).with("level.scene.toml", SCENE).session();
    let (settings, size) = (Settings::default(), UVec2::splat(100));
    let mut planner = Planner::new(DeviceProfile::typical(DeviceKind::Software));
    for (is_hidden, groups, picked) in [(false, &[0, 1][..], "red"), (true, &[0], "blue")] {
        if is_hidden {
            session.hide("red".into());
        }
        let plan = planner.plan(&session.frame_input(&settings, session.viewpoint(size)));
        assert!(plan.surfaces().map(|run| &run.group).eq(groups) && plan.report.draws == groups.len());
        session.click(aim(&settings, 50.0, 70.0), false);
        assert_eq!(session.marks.selection.as_ref().unwrap().pick.as_ref().unwrap().material, picked);
    }
}

#[test]
fn a_half_written_level_is_a_regression_and_a_smaller_one_is_not() {
    for (name, text, cause) in [
        ("level.obj", &obj()[..obj().len() - 7], Some("middle of a line")),
        ("level.obj", &obj()[..obj().len() - 13], Some("three corners")),
        ("level.mtl", "newmtl red\n", Some("'blue'")),
        ("level.obj", &floor(1.0), None),
    ] {
        let folder = Folder::new();
        let old = folder.open();
        folder.write(name, text);
        let found = regression(&old, &folder.open());
        assert!(
            found
                .as_ref()
                .zip(cause)
                .map_or(found.is_some() == cause.is_some(), |(found, cause)| found.contains(cause)),
            "{found:?}"
        );
    }
}

#[test]
fn one_load_runs_at_a_time_and_an_outdated_one_is_dropped() {
    use LoadReason::{Changed, Open, Reload};
    let finished = |reasons: &[LoadReason], are_files_changing| {
        let mut queue = LoadQueue::default();
        for (index, &reason) in reasons.iter().enumerate() {
            assert_eq!(queue.push(Load { request: OpenRequest::default(), reason }), index == 0);
        }
        std::iter::from_fn(|| queue.running().is_some().then(|| queue.finish(are_files_changing))).collect::<Vec<_>>()
    };
    assert_eq!(finished(&[Changed, Changed], false), [None, Some(Changed)]);
    assert_eq!(finished(&[Changed], true), [None]);
    assert_eq!(finished(&[Open, Changed], true), [Some(Open)]);
    assert_eq!(finished(&[Reload, Open, Changed], false), [Some(Reload), Some(Open)]);
}

#[test]
fn changes_count_once_every_file_has_been_closed_and_is_quiet() {
    let (folder, mut changes, start) = (Folder::new(), FileChanges::default(), Instant::now());
    let at = |milliseconds| start + Duration::from_millis(milliseconds);
    let change = |name, kind| Change { path: folder.path(name), kind };
    changes.follow(folder.open().files());
    changes.note(change("notes.txt", ChangeKind::Replaced), at(0));
    assert_eq!(changes.deadline(), None);
    changes.note(change("level.scene.toml", ChangeKind::Replaced), at(0));
    changes.note(change("level.mtl", ChangeKind::Writing), at(100));
    assert!(changes.take_settled(at(2000)).is_empty() && changes.is_changing(FileRole::Level));
    changes.note(change("level.mtl", ChangeKind::Closed), at(2000));
    assert!(changes.take_settled(at(2100)).is_empty());
    assert_eq!(changes.take_settled(at(2400)), [FileRole::Level, FileRole::Scene].into());
}

#[test]
fn a_file_that_is_only_touched_is_no_change_and_one_that_arrives_late_or_misspelt_is() {
    let (folder, mut changes, now) = (Folder::new(), FileChanges::default(), Instant::now());
    let change = |name, kind| Change { path: folder.path(name), kind };
    let settled = |changes: &mut FileChanges| Vec::from_iter(changes.take_settled(now + Duration::from_secs(9)));
    changes.follow(folder.open().files());
    changes.note(change("level.obj", ChangeKind::Closed), now);
    changes.note(change("level.obj", ChangeKind::Modified), now);
    assert_eq!(settled(&mut changes), []);

    changes.begin_load();
    changes.note(change("early.mtl", ChangeKind::Replaced), now);
    changes.end_load(Some(["early.mtl", "wall.png"].map(|name| (folder.path(name), FileRole::Level)).into()));
    changes.follow(folder.open().files());
    changes.catch_up(now);
    assert_eq!(settled(&mut changes), [FileRole::Level], "it came while the level that names it was loading");
    changes.note(change("WALL.JPG", ChangeKind::Replaced), now);
    assert_eq!(settled(&mut changes), [FileRole::Level]);
}

#[test]
fn a_chosen_transparency_is_loaded_and_saved_and_the_files_own_is_followed() {
    let folder = Folder::new();
    let mut session = folder.open();
    let red = |session: &Session| session.world.materials.iter().find(|m| m.name == "red").unwrap().look.transparency;
    session.document.set_transparency("red", Some(Transparency::Blended));
    let request = session.amended(session.request.clone());
    let opened = request.open(&|_, _| {}).unwrap();
    session.adopt(Session::new(request, opened, &SessionOptions::default()).unwrap().0);
    assert!(red(&session) == Transparency::Blended && session.document.has_unsaved_edits());
    assert_eq!(red(&folder.open()), Transparency::Solid);

    session.save(false).unwrap();
    assert!(red(&folder.open()) == Transparency::Blended && !session.document.has_unsaved_edits());
    assert!(!session.follow(&[FileRole::Scene].into()).unwrap(), "its own save changes nothing");
    std::fs::write(folder.path("level.scene.toml"), SCENE).unwrap();
    assert!(session.follow(&[FileRole::Scene].into()).unwrap());
}

#[test]
fn actions_change_the_settings_and_the_session() {
    let (mut session, mut settings) = (Folder::new().open(), Settings::default());
    let modes =
        [SettingsAction::NextCullMode, SettingsAction::ToggleCulling, SettingsAction::ToggleCulling].map(|action| {
            action.apply(&mut settings);
            settings.cull
        });
    assert_eq!(modes, [Cull::Frustum, Cull::None, Cull::Frustum]);
    for is_on in [true, false] {
        [SessionAction::Freeze, SessionAction::Walk]
            .iter()
            .for_each(|action| action.apply(&mut session, &mut settings).unwrap());
        assert_eq!(
            [session.frozen.is_some(), settings.shows(Overlay::Frustum), session.pilot.walker.is_some()],
            [is_on; 3]
        );
    }
    assert!(SessionAction::GoToView(1).apply(&mut session, &mut settings).unwrap_err().contains("no view 2"));
}

#[test]
fn saving_automatic_lights_changes_no_light_at_either_quality() {
    let folder = Folder::bare(&block([6.0, 4.0, 40.0], [0.0; 3]));
    let light = |session: &Session| {
        [Quality::Low, Quality::High].map(|quality| {
            let settings = Settings { quality, ..Settings::default() };
            let input = session.frame_input(&settings, session.viewpoint(UVec2::splat(100)));
            let plan = Planner::new(DeviceProfile::typical(DeviceKind::Software)).plan(&input);
            (plan.lights.surroundings, plan.lights.shining)
        })
    };
    let mut session = folder.open();
    let (before, first) = (light(&session), session.document.lighting().lights[0]);
    session.document.change_light(0, first);
    session.save(true).unwrap();
    assert!(folder.scene().lights.is_some_and(|lights| lights.len() > 1));
    assert_eq!([light(&session), light(&folder.open())], [before.clone(), before]);
}

fn house_with_z_up() -> String {
    block([-20.0, -20.0, -0.2], [20.0, 20.0, 0.0]) + &block([-5.0, -3.0, 0.0], [5.0, 3.0, 5.0])
}

#[test]
fn z_up_is_guessed_only_where_nothing_says_otherwise_and_is_saved_with_a_view() {
    let folder = Folder::bare(&house_with_z_up());
    let given = |up| {
        let mut request = OpenRequest { may_guess_up: true, ..OpenRequest::default() };
        request.load.up = Some(up);
        folder.open_with(request)
    };
    let mut session = folder.open();
    assert!(session.world.coordinates.up == Up::Z && session.report.up_note.is_some());
    assert_eq!(session.world.merged(TreeKind::Abt).positions, given(Up::Z).world.merged(TreeKind::Abt).positions);
    assert_eq!(given(Up::Y).world.coordinates.up, Up::Y);
    assert_eq!(folder.open_with(OpenRequest::default()).world.coordinates.up, Up::Y);

    session.add_view(&Settings::default());
    session.save(false).unwrap();
    assert_eq!((folder.scene().up, folder.open().report.up_note), (Some(Up::Z), None));
    folder.write("level.scene.toml", "version = 1");
    assert_eq!(folder.open().world.coordinates.up, Up::Y);
}

#[test]
fn a_room_with_z_up_is_told_by_its_floor_alone() {
    assert_eq!(Folder::bare(&block([6.0, 6.0, 3.0], [0.0; 3])).open().world.coordinates.up, Up::Z);
}

#[test]
fn a_flat_map_with_as_much_wall_as_floor_has_z_up_and_a_doubtful_one_gets_a_hint() {
    let room = |at: u8| {
        block(
            [f32::from(at % 4) * 5.0 + 4.0, f32::from(at / 4) * 5.0 + 4.0, 3.6],
            [f32::from(at % 4) * 5.0, f32::from(at / 4) * 5.0, 0.0],
        )
    };
    assert_eq!(Folder::bare(&(0..16).map(room).collect::<String>()).open().world.coordinates.up, Up::Z);

    let corridor = Folder::bare(&block([20.0, 2.4, 1.2], [0.0; 3])).open();
    assert!(corridor.report.up_note.is_some_and(|note| note.contains("--up z") && !note.contains('\n')));
    assert_eq!(Folder::bare(&block([6.0, 3.0, 6.0], [0.0; 3])).open().report.up_note, None);
}

#[test]
fn a_picture_a_door_and_a_corridor_keep_y_up() {
    let pictures = wall([0.0, 3.0], [0.0, 2.0], 0.0).repeat(6) + &wall([1.0, 2.0], [0.0, 1.0], 1.0);
    for obj in [pictures, block([0.0; 3], [1.0, 2.0, 0.05]), block([20.0, 2.4, 1.2], [0.0; 3]), floor(9.0)] {
        assert_eq!(Folder::bare(&obj).open().world.coordinates.up, Up::Y, "{obj}");
    }
}

#[test]
fn a_corrected_eye_height_is_saved_and_the_option_overrides_the_file() {
    let folder = Folder::bare(&block([6.0, 4.0, 30.0], [0.0; 3]));
    let given = || folder.open_with(OpenRequest { eye_height: Some(2.5), ..OpenRequest::default() });
    let mut session = given();
    session.set_eye_height(1.25);
    assert!(session.document.has_unsaved_edits());
    session.save(true).unwrap();
    assert_eq!((session.eye_height(), session.document.has_unsaved_edits()), (1.25, false));
    for (session, height) in [(folder.open(), 1.25), (given(), 2.5)] {
        assert!(session.eye_height() == height && (session.home.eye.y - height).abs() < 1e-3);
    }
}

#[test]
fn a_given_near_plane_clips_the_picture_and_the_pick() {
    let mut session = Folder::new().open();
    let (settings, size) = (Settings { near: Some(7.0), ..Settings::default() }, UVec2::splat(100));
    let input = session.frame_input(&settings, session.viewpoint(size));
    assert_eq!(Planner::new(DeviceProfile::typical(DeviceKind::Software)).plan(&input).views.drawn.near(), 7.0);
    session.click(aim(&settings, 50.0, 70.0), false);
    assert_eq!(session.marks.selection.unwrap().pick.as_ref().unwrap().material, "blue");
}

#[test]
fn a_file_that_is_rewritten_during_a_load_is_a_change_even_if_no_event_says_so() {
    let (folder, mut changes, now) = (Folder::new(), FileChanges::default(), Instant::now());
    let load = |changes: &mut FileChanges, meanwhile: &dyn Fn()| {
        // A file's date comes from a coarser clock.
        std::thread::sleep(Duration::from_millis(50));
        changes.begin_load();
        let session = folder.open();
        std::thread::sleep(Duration::from_millis(50));
        meanwhile();
        changes.end_load(None);
        changes.follow(session.files());
        changes.catch_up(now);
        Vec::from_iter(changes.take_settled(now + Duration::from_secs(9)))
    };
    assert_eq!(load(&mut changes, &|| {}), []);
    assert_eq!(load(&mut changes, &|| folder.write("level.mtl", "newmtl late")), [FileRole::Level]);
}

#[test]
fn on_windows_and_macos_one_watch_above_the_level_serves_all_its_folders() {
    let root = tempfile::tempdir().unwrap();
    let level = root.path().canonicalize().unwrap().join("project/export/level");
    let images: Vec<PathBuf> = (0..40).map(|index| level.join(format!("maps{index}/wall.png"))).collect();
    images.iter().for_each(|image| std::fs::create_dir_all(image.parent().unwrap()).unwrap());
    let mut folders = FileChanges::default().follow(images.iter().map(|image| (image.clone(), FileRole::Level)));
    folders.retain(|folder| folder.starts_with(root.path()));

    let (sender, changes) = std::sync::mpsc::channel();
    let mut watcher = FolderWatcher::new(WatchMode::Recursive, move |change| drop(sender.send(change.path)));
    watcher.watch(folders).unwrap();
    let [watched] = watcher.watched() else { panic!("{:?}", watcher.watched()) };
    assert!(level.parent().unwrap().starts_with(watched), "a watch inside a folder would block renaming it");
    std::fs::write(&images[39], "new").unwrap();
    assert_eq!(changes.recv_timeout(Duration::from_secs(60)).unwrap(), images[39]);
}

#[test]
fn the_huds_budget_line_counts_the_triangles_of_the_frame_and_the_frame_those_of_an_audit() {
    let mut session = crate::support::session_of(crate::support::TEMPLE.clone(), Default::default()).0;
    let (mut settings, size) = (Settings::default(), [640, 360].into());
    settings.budget.triangles = Some(9000);
    session.measure(&settings, size);
    // On this device `auto` would never occlude so small a level.
    let mut planner = Planner::new(DeviceProfile::typical(DeviceKind::DiscreteGpu));
    let [plain, held] = [settings.clone(), session.settings_for_budget(&settings)]
        .map(|settings| planner.plan(&session.frame_input(&settings, session.viewpoint(size))).report);
    assert!(held.triangles == session.measurement().unwrap().cost.triangles && held.triangles < plain.triangles);
    for frame in [plain, held] {
        let text = format!("{} of 9,000 triangles", grouped(frame.triangles));
        assert_eq!(
            session.budget_lines(&settings, &frame),
            [BudgetLine { text, is_over: Some(frame.triangles > 9000) }]
        );
    }
}
