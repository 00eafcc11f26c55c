//! The window's work with no window: the tour of the ideas, finding things, keeping the camera, and keeping edits.

use crate::command_line::{abtview, assert_fails, json_of};
use crate::gltf::Gltf;
use crate::jobs::{act, aim, pixel_of, plan, wait, yard, yard_obj};
use crate::support::{Files, TEMPLE, TRIANGLE, block, floor, session_of, sheet, wall};
use abtview::camera::Pose;
use abtview::glam::{DVec3, UVec2, Vec2, Vec3};
use abtview::internals::{
    FrameInput, Movement, NameKind, OpenRequest, Outliner, Overlay, Planner, Session, SessionAction, SessionOptions,
    Settings, ShownTree, Stop, ViewChange, color_keys,
};
use abtview::level::Light;
use abtview::tree::{BuildParams, TreeKind};
use serde_json::json;
use std::path::Path;
use std::time::{Duration, Instant};

fn temple() -> Session {
    session_of(TEMPLE.clone(), BuildParams::default()).0
}

fn village() -> Session {
    session_of(Gltf::village(1, DVec3::ZERO).files().load_with(true), BuildParams::default()).0
}

#[test]
fn every_stop_of_the_ideas_has_a_caption_on_any_level_and_leaving_restores_everything() {
    for mut session in [temple(), village(), yard(), Files::obj(TRIANGLE).session()] {
        let mut settings = Settings { section: Some(30.0), overlays: vec![Overlay::Map], ..Settings::default() };
        session.pilot.jump_to(&Pose { yaw: 1.0, ..session.home });
        let state = |session: &Session, settings: &Settings| {
            let (pilot, lighting) = (&session.pilot, session.lighting().clone());
            (
                settings.clone(),
                pilot.pose(),
                session.frozen,
                pilot.settings.smoothing,
                session.hidden_triangles(),
                lighting,
            )
        };
        let before = state(&session, &settings);
        for stop in Stop::ALL {
            SessionAction::Ideas(1).apply(&mut session, &mut settings).unwrap();
            let frame = plan(&session, &settings);
            let caption = session.caption(&settings, &frame.report).unwrap();
            assert!(caption.lines[1].contains(|letter: char| letter.is_ascii_digit()), "{stop:?}: {:?}", caption.lines);
            assert_eq!(frame.overlays.lines.is_empty(), matches!(stop, Stop::NoSmoothing | Stop::Smoothing));
            assert!(!session.document.has_unsaved_edits());
            if stop == Stop::PlaneTest {
                assert!(caption.lines[1].contains("n·p + d = -"), "{}", caption.lines[1]);
            }
        }
        assert!(state(&session, &settings) != before);
        SessionAction::Ideas(1).apply(&mut session, &mut settings).unwrap();
        assert!(session.ideas.is_none() && state(&session, &settings) == before);
        SessionAction::Ideas(1).apply(&mut session, &mut settings).unwrap();
        assert!(session.escape(&mut settings) && state(&session, &settings) == before && !session.undo());
    }
}

#[test]
fn the_first_stop_splits_one_tree_depth_by_depth_until_the_user_takes_over() {
    let (mut session, mut settings) = (temple(), Settings::default());
    SessionAction::Ideas(1).apply(&mut session, &mut settings).unwrap();
    let mut now = Instant::now();
    for boxes in [1, 2, 4, 8] {
        assert_eq!(plan(&session, &settings).overlays.lines.len(), 24 * boxes);
        now += Duration::from_secs(1);
        assert!(session.follow_ideas(&mut settings, now).is_some());
    }
    SessionAction::TreeDepth(-1).apply(&mut session, &mut settings).unwrap();
    assert!(
        session.follow_ideas(&mut settings, now + Duration::from_secs(9)).is_none() && settings.tree_depth == Some(4)
    );
}

#[test]
fn t_shows_one_readable_tree_and_steps_through_the_rest_to_all() {
    let (mut session, mut settings) = (temple(), Settings::default());
    let boxes = |session: &Session, settings: &Settings| plan(session, settings).overlays.lines.len() / 24;
    let thicket = boxes(&session, &Settings { overlays: vec![Overlay::Tree], ..Settings::default() });
    SessionAction::Tree.apply(&mut session, &mut settings).unwrap();
    assert!((4..40).contains(&boxes(&session, &settings)) && thicket > 400, "{thicket}");
    let title = format!("ABT of {}, depth {}", settings.shown_tree.name(&session.world), settings.tree_depth.unwrap());
    assert_eq!(color_keys(&settings, &session.world)[0].title, title);

    let mut seen = vec![settings.shown_tree];
    while settings.shown_tree != ShownTree::All {
        SessionAction::NextTree.apply(&mut session, &mut settings).unwrap();
        assert!(!seen.contains(&settings.shown_tree));
        seen.push(settings.shown_tree);
    }
    assert_eq!((seen.len(), boxes(&session, &settings)), (session.world.groups.len() + 1, thicket));

    SessionAction::Tree.apply(&mut session, &mut settings).unwrap();
    session.click(aim(&settings, 50.0, 95.0), false);
    SessionAction::Tree.apply(&mut session, &mut settings).unwrap();
    assert_eq!(
        settings.shown_tree.name(&session.world),
        session.marks.selection.unwrap().pick.as_ref().unwrap().material
    );
}

#[test]
fn an_overlay_has_its_legend_in_the_picture_unless_a_hud_has_it() {
    let (session, settings) = (yard(), Settings { overlays: vec![Overlay::Corners], ..Settings::default() });
    let input = session.frame_input(&settings, session.viewpoint(UVec2::splat(400)));
    let [with, without] = [input, FrameInput { has_legends: false, ..input }].map(|input| {
        let profile = abtview::internals::DeviceProfile::typical(abtview::internals::DeviceKind::Software);
        Planner::new(profile).plan(&input).overlays.shapes.len()
    });
    assert!(with > without + 500, "{with}, {without}");
}

#[test]
fn the_outliner_folds_and_finds_what_is_out_of_view() {
    let (session, mut outliner) = (village(), Outliner::default());
    let outline = &session.world.outline;
    let names = |outliner: &mut Outliner| {
        Vec::from_iter(outliner.rows(outline).iter().map(|row| outline.names[row.node].clone()))
    };
    assert_eq!(names(&mut outliner), ["ground", "street", "terrace"]);
    let street = outliner.rows(outline)[1].node;
    outliner.toggle(street);
    assert!(names(&mut outliner).len() == 63 && outliner.rows(outline)[2].depth == 1);
    outliner.search = "PROP-59".into();
    assert_eq!(names(&mut outliner), ["prop-59"]);
    outliner.search = "ball".into();
    assert_eq!(names(&mut outliner).len(), 15, "by their mesh's name");

    let triangles = [
        session.world.select_node(outliner.rows(outline)[0].node),
        session.world.select_kind(NameKind::Mesh, "ball"),
        session.world.select_node(street),
    ];
    assert_eq!(
        triangles.map(|selection| selection.unwrap().object_triangles),
        [3072, 15 * 3072, 15 * (432 + 3072 + 192 + 12)]
    );
}

#[test]
fn framing_chooses_a_side_from_which_the_selection_shows() {
    // From the start, the picture is edge on, and behind a curtain.
    let picture = crate::support::quad([0.0, 1.0, 1.0], [0.0, 0.0, -2.0], [0.0, 1.0, 0.0]);
    let around = wall([-9.0, 9.0], [0.0, 9.0], 1.2) + &block([-3.0, 0.0, -9.0], [-0.2, 9.0, 9.0]);
    let mut session = Files::obj(format!("o room\n{}{around}o picture\n{picture}", floor(9.0)))
        .scene("view = [{eye = [0, 1.5, 8], target = [0, 1.5, 0]}]")
        .session();
    session.marks.selection = session.world.select("picture").map(Into::into);
    act(&mut session, SessionAction::Frame);
    wait(&mut session, 5.0);
    let (eye, settings) = (session.pilot.pose().eye, Settings::default());
    let ends = [0.9, -0.9].map(|z| pixel_of(&session, Vec3::new(0.0, 1.5, z)));
    assert!(eye.x > 1.0 && eye.z < 1.2 && ends[0].distance(ends[1]) > 50.0, "{eye}, {ends:?}");
    session.click(aim(&settings, 50.0, 50.0), false);
    assert_eq!(session.marks.selection.unwrap().object, "picture");
}

#[test]
fn frame_on_the_command_line_takes_an_object_a_mesh_or_a_parent() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.glb"), Gltf::village(1, DVec3::ZERO).glb()).unwrap();
    let bench = "bench a.glb --cpu-only --frames 1 --cull frustum";
    for (name, triangles) in [("prop-1", 3072), ("ball", 15 * 3072), ("street", 15 * (432 + 3072 + 192 + 12))] {
        let views = &json_of(folder.path(), &format!("{bench} --frame {name} --only {name}"))["views"];
        assert!(views.as_array().unwrap().len() == 1 && views[0]["triangles"] == triangles, "{views}");
    }
    assert_fails(&mut abtview(folder.path(), &format!("{bench} --frame idol")), 1, "is named 'idol'");
    assert_fails(&mut abtview(folder.path(), &format!("{bench} --frame ball --hide street")), 1, "is hidden");
}

#[test]
fn a_dense_selection_gets_only_its_silhouette_and_outlasts_a_reload() {
    let dense = || {
        Files::obj(sheet(80, |at| ((at * 2.0 - Vec2::splat(0.5)).extend(0.0), at), |_, _| 0))
            .scene("view = [{eye = [0, 0, 4], target = [0, 0, 0]}]")
            .session()
    };
    let (mut session, settings) = (dense(), Settings::default());
    session.click(aim(&settings, 50.0, 50.0), false);
    session.adopt(dense());
    let overlays = plan(&session, &settings).overlays;
    let corners =
        bytemuck::cast_slice::<_, [f32; 4]>(&overlays.shapes).iter().map(|corner| Vec2::from_slice(corner) - 0.2165);
    // The sheet's middle is up and to the right, and its edge is 0.433 from there.
    assert!(corners.len() > 100 && corners.clone().all(|corner| (0.41..0.47).contains(&corner.abs().max_element())));
    assert_eq!(overlays.lines.len(), 6, "the triangle that was clicked");
}

#[test]
fn a_point_of_a_gltf_is_also_given_as_blender_has_it() {
    let (mut session, settings) = (village(), Settings::default());
    session.pilot.jump_to(&Pose::looking_at(Vec3::new(35.0, 0.0, -30.0), Vec3::new(36.0, -21.0, -31.0)));
    session.click(aim(&settings, 50.0, 50.0), false);
    let picked = json!(session.marks.selection.as_deref());
    assert!(
        crate::audit::point(&picked["blender_position"]).distance(DVec3::new(36.0, 31.0, -21.0)) < 1e-3,
        "{picked}"
    );
}

fn hold(session: &mut Session, key: Movement, seconds: f32) {
    session.pilot.keys.press(key, Instant::now());
    wait(session, seconds);
    session.pilot.keys = Default::default();
}

#[test]
fn a_walk_starts_on_a_floor_and_comes_back_after_a_fall() {
    let mut session =
        Files::obj(floor(3.0)).scene("eye_height = 1.7\nview = [{eye = [20, 9, 0], target = [0, 0, 0]}]").session();
    let is_standing =
        |session: &Session| (session.pilot.pose().eye - Vec3::Y * 1.7).abs().cmplt(Vec3::new(3.1, 0.01, 3.1)).all();
    act(&mut session, SessionAction::Walk);
    wait(&mut session, 2.0);
    assert!(is_standing(&session) && !session.pilot.take_fall());
    hold(&mut session, Movement::Travel(Vec3::NEG_Z), 2.5);
    wait(&mut session, 3.0);
    assert!(
        session.pilot.take_fall() && is_standing(&session) && !session.pilot.is_moving(),
        "{:?}",
        session.pilot.pose()
    );

    session.pilot.jump_to(&session.home);
    wait(&mut session, 5.0);
    assert!(
        session.pilot.take_fall() && session.pilot.walker.is_none() && session.pilot.pose().eye == session.home.eye
    );
    let mut no_floor = Files::obj(wall([0.0, 1.0], [0.0, 1.0], 0.0)).session();
    assert!(SessionAction::Walk.apply(&mut no_floor, &mut Settings::default()).unwrap_err().contains("no floor"));
}

#[test]
fn a_walker_gets_through_a_door_that_is_just_above_the_eyes() {
    for (height, is_passed) in [(1.8, true), (1.5, false)] {
        let files = Files::obj(floor(20.0) + &block([-20.0, height, -2.2], [20.0, 3.0, -2.0]));
        let mut session =
            files.scene("eye_height = 1.7\nview = [{eye = [0, 1.7, 0], target = [0, 1.7, -1]}]").session();
        act(&mut session, SessionAction::Walk);
        hold(&mut session, Movement::Travel(Vec3::Z), 3.0);
        assert_eq!(session.pilot.pose().eye.z < -3.0, is_passed);
    }
}

struct Project(tempfile::TempDir);

impl Project {
    fn new(level: impl AsRef<[u8]>, scene: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        std::fs::write(project.0.path().join("a.obj"), level).unwrap();
        std::fs::write(project.0.path().join("a.scene.toml"), format!("version = 1\n{scene}")).unwrap();
        project
    }

    fn open(&self) -> Session {
        let request = OpenRequest { level: Some(self.0.path().join("a.obj")), ..OpenRequest::default() };
        Session::new(request.clone(), request.open(&|_, _| {}).unwrap(), &SessionOptions::default()).unwrap().0
    }

    fn scene(&self) -> String {
        std::fs::read_to_string(self.0.path().join("a.scene.toml")).unwrap()
    }
}

#[test]
fn hiding_and_sections_are_saved_and_the_files_own_hiding_shows_last() {
    let project =
        Project::new(yard_obj(), "hide = [\n  'cr*', # collision\n]\nview = [{eye = [0, 2, 6], target = [0, 2, 0]}]");
    let (mut session, mut settings) = (project.open(), Settings { section: Some(2.5), ..Settings::default() });
    session.click(aim(&settings, 50.0, 55.0), false);
    act(&mut session, SessionAction::HideSelection);
    assert!(
        session.document.has_unsaved_edits()
            && session.keep_section(&settings).is_some()
            && session.keep_section(&settings).is_none()
    );
    session.save(true).unwrap();
    assert!(project.scene().contains("  'cr*', # collision\n  \"gate\",\n]"), "{}", project.scene());

    let mut session = project.open();
    assert_eq!(session.world.triangle_count(), 2);
    for (view, section) in [(0, None), (1, Some(2.5))] {
        SessionAction::GoToView(view).apply(&mut session, &mut settings).unwrap();
        assert_eq!(settings.section, section);
    }
    session.hide("ground".into());
    for triangles in [2, 16] {
        act(&mut session, SessionAction::ShowAll);
        assert_eq!(session.world.triangle_count(), triangles);
    }
    session.save(true).unwrap();
    assert!(project.open().hidden_triangles() == 0 && project.scene().contains("# collision"));
}

#[test]
fn an_object_that_has_its_meshs_name_is_hidden_alone_and_the_copied_command_says_so() {
    let mut gltf = Gltf::props();
    for (name, x) in [("ball", 0), ("ball.001", 9), ("ball.002", 18)] {
        gltf.add_node(json!({"name": name, "mesh": 2, "translation": [x, 0, 0]}));
    }
    let project = Project::new(gltf.glb(), "view = [{eye = [0, 0, 9], target = [0, 0, 0]}]");
    let (mut session, settings) =
        (project.open(), Settings { section: Some(7.5), tree: TreeKind::Octree, ..Settings::default() });
    session.click(aim(&settings, 50.0, 50.0), false);
    act(&mut session, SessionAction::HideSelection);
    session.marks.selection = session.world.select("ball.001").map(Into::into);
    let command = session.command(
        |path| path.file_name().map(Path::new).unwrap().into(),
        &settings,
        UVec2::new(1280, 720),
        &session.home_view,
    );
    let expected =
        "abtview a.obj --hide object:ball --select ball.001 --eye 0,0,9 --target 0,0,0 --section 7.5 --tree octree";
    assert_eq!(command, expected);
    session.save(true).unwrap();
    assert_eq!(project.open().hidden_triangles(), 3072);
}

#[test]
fn undo_takes_back_edits_to_views_lights_and_hiding_whether_saved_or_not() {
    let views = ["a", "b", "c"]
        .iter()
        .zip(1..)
        .map(|(name, x)| format!("[[view]]\nname = '{name}'\neye = [{x}, 2, 6]\ntarget = [0, 2, 0]\n"));
    let lights = (1..=3).map(|x| format!("[[light]]\nposition = [{x}, 1, 0]\nrange = 2\n"));
    let scene: String = views.chain(lights).collect();
    let state = |session: &Session| {
        let mut lights = session.lighting().lights.clone();
        lights.sort_by_key(|light| (light.is_sun(), light.position.x as i32));
        (session.document.views().to_vec(), lights, session.lighting().sky, session.hidden_triangles())
    };
    let edits: [fn(&mut Session); 9] = [
        |session| _ = session.document.view_list.edit(0, ViewChange::Delete),
        |session| _ = session.document.view_list.edit(1, ViewChange::Raise),
        |session| _ = session.document.view_list.edit(0, ViewChange::Rename("door".into())),
        |session| _ = session.add_view(&Settings::default()),
        |session| session.document.delete_light(0),
        |session| session.document.add_light(Light::sun(Vec3::NEG_Y)),
        |session| session.document.change_light(0, Light::new(DVec3::X * 2.0, 7.0)),
        |session| session.document.set_sky(Some(Vec3::ONE)),
        |session| session.hide("gate".into()),
    ];
    for saves in [false, true] {
        let project = Project::new(yard_obj(), &scene);
        let (mut session, mut states) = (project.open(), Vec::new());
        for edit in edits {
            states.push(state(&session));
            edit(&mut session);
            session.end_edit();
            saves.then(|| session.save(true).unwrap());
        }
        for before in states.iter().rev() {
            act(&mut session, SessionAction::Undo);
            assert_eq!(state(&session), *before);
        }
        assert!(!session.undo() && session.document.has_unsaved_edits() == saves);
        session.save(true).unwrap();
        assert_eq!(state(&project.open()), states[0]);
    }
}
