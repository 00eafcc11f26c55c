//! An artist's jobs, with no window: looking at a thing, hiding, measuring, editing views and lights, jumping, touring.

use crate::command_line::{abtview, assert_fails, json_of};
use crate::support::{Files, TEMPLE, block, floor, png, session_of, sheet, wall};
use abtview::camera::Pose;
use abtview::geometry::Ray;
use abtview::glam::{UVec2, Vec2, Vec3};
use abtview::internals::{
    Aim, Backends, Cull, DeviceKind, DeviceProfile, FramePlan, Movement, OpenRequest, Overlay, Planner, Session,
    SessionAction, SessionOptions, Settings, Shading, Switch, Tour, ViewChange, Walker, color_keys, routed_tour,
};
use abtview::level::{Disk, SceneFile};
use abtview::tree::{BuildParams, TreeKind};
use clap::ValueEnum;
use std::time::{Duration, Instant};

const SIZE: UVec2 = UVec2::splat(100);
const SCENE: &str = "view = [{eye = [0, 2, 6], target = [0, 2, 0]}]\n\
    light = [{position = [-2, 4, 1], range = 9}, {position = [2, 4, 1], range = 9}]";

pub fn aim(settings: &Settings, x: f32, y: f32) -> Aim<'_> {
    Aim { pixel: Vec2::new(x, y), size: SIZE, settings, covered_width: 0.0 }
}

/// A gate before a crate, in one material.
pub fn yard_obj() -> String {
    let (gate, crate_) = (wall([-2.0, 2.0], [0.0, 4.0], 0.0), block([-1.0, 0.0, -4.0], [1.0, 3.0, -3.0]));
    format!("o ground\n{}o gate\n{gate}o crate\n{crate_}", floor(9.0))
}

pub fn yard() -> Session {
    Files::obj(yard_obj()).scene(SCENE).session()
}

pub fn plan(session: &Session, settings: &Settings) -> FramePlan {
    Planner::new(DeviceProfile::typical(DeviceKind::Software))
        .plan(&session.frame_input(settings, session.viewpoint(SIZE)))
}

pub fn act(session: &mut Session, action: SessionAction) {
    action.apply(session, &mut Settings::default()).unwrap();
}

fn selected(session: &mut Session, aim: Aim) -> Option<String> {
    session.click(aim, false);
    session.marks.selection.as_ref().map(|selection| selection.object.clone())
}

pub fn wait(session: &mut Session, seconds: f32) {
    let start = Instant::now();
    session.pilot.rest();
    session.catch_up(start);
    session.catch_up(start + Duration::from_secs_f32(seconds));
}

/// Where the camera shows a point, in pixels.
pub fn pixel_of(session: &Session, point: Vec3) -> Vec2 {
    let view = session.world.camera(&session.pilot.pose(), 60.0, SIZE);
    let clip = view.clip_from_relative().project_point3(point - view.eye());
    (Vec2::new(clip.x, -clip.y) + 1.0) * 50.0
}

#[test]
fn an_orbit_a_pan_and_a_zoom_keep_hold_of_the_point_under_the_pointer() {
    let (mut session, settings) = (yard(), Settings::default());
    let pivot = session.pivot(aim(&settings, 70.0, 40.0));
    let distance = |session: &Session| session.pilot.pose().eye.distance(pivot);
    let before = distance(&session);
    assert!(pivot.z.abs() < 1e-4 && pivot.x > 1.0);

    session.pilot.orbit(pivot, Vec2::new(0.6, -0.2));
    wait(&mut session, 0.1);
    assert!((session.pilot.pose().yaw / 0.6 - 0.632).abs() < 0.01, "it is smoothed as a look is");
    wait(&mut session, 3.0);
    assert!(
        pixel_of(&session, pivot).distance(Vec2::new(70.0, 40.0)) < 0.01 && (distance(&session) - before).abs() < 1e-3
    );

    session.zoom(aim(&settings, 70.0, 40.0), 2.0);
    wait(&mut session, 3.0);
    assert!((distance(&session) / before - 0.64).abs() < 1e-3);
    session.pan(aim(&settings, 70.0, 40.0), pivot, Vec2::new(-20.0, 10.0));
    wait(&mut session, 3.0);
    assert!(pixel_of(&session, pivot).distance(Vec2::new(50.0, 50.0)) < 0.01 && !session.pilot.is_moving());
}

#[test]
fn a_selection_has_its_objects_figures_and_can_be_framed_hidden_or_shown_alone() {
    let (mut session, settings) = (yard(), Settings { cull: Cull::Occlusion, ..Settings::default() });
    let middle = aim(&settings, 50.0, 50.0);
    assert_eq!(selected(&mut session, middle).unwrap(), "gate");
    act(&mut session, SessionAction::HideSelection);
    assert_eq!(plan(&session, &settings).report.triangles, 14, "the gate no longer hides the crate");
    assert_eq!(selected(&mut session, middle).unwrap(), "crate");
    let selection = session.marks.selection.clone().unwrap();
    assert_eq!((selection.object_triangles, selection.object_size), (12, [2.0, 3.0, 1.0]));
    assert!(selection.pick.as_ref().unwrap().triangle >= 4);

    act(&mut session, SessionAction::Frame);
    wait(&mut session, 5.0);
    let reach = selection.bounds.corners().map(|corner| (pixel_of(&session, corner) - 50.0).abs().max_element());
    assert!((30.0..50.0).contains(&reach.into_iter().fold(0.0, f32::max)), "{reach:?}");

    act(&mut session, SessionAction::IsolateSelection);
    for tree in [TreeKind::Abt, TreeKind::Octree] {
        assert_eq!(plan(&session, &Settings { tree, cull: Cull::None, ..settings.clone() }).report.triangles, 12);
    }
    let framed = session.pilot.pose().eye;
    act(&mut session, SessionAction::Frame);
    wait(&mut session, 5.0);
    assert!(session.pilot.pose().eye.distance(framed) < 1e-3, "what is alone stays selected");
    session.adopt(yard());
    assert_eq!(session.hidden_triangles(), 4, "a reload keeps it alone");
    act(&mut session, SessionAction::ShowAll);
    assert_eq!(session.world.triangle_count(), 16);
}

#[test]
fn hide_and_only_take_objects_materials_and_wildcards() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.obj"), format!("{}usemtl stone\n{}", yard_obj(), floor(1.0))).unwrap();
    let bench = "bench a.obj --cpu-only --frames 1 --cull none --eye 0,2,6 --target 0,2,0";
    for (options, triangles) in
        [("--hide g*", 14), ("--only gate,stone", 4), ("--only crate --hide stone", 12), ("--hide *", 0)]
    {
        assert_eq!(
            json_of(folder.path(), &format!("{bench} {options}"))["views"][0]["triangles"],
            triangles,
            "{options}"
        );
    }
    std::fs::write(folder.path().join("a.obj"), yard_obj()).unwrap();
    assert_fails(
        &mut abtview(folder.path(), &format!("{bench} --hide gat")),
        1,
        "no object or material is named 'gat'",
    );
}

#[test]
fn a_click_goes_through_a_cut_outs_holes() {
    let obj = yard_obj().replace("o gate", "o gate\nusemtl bars").replace("o crate", "o crate\nusemtl");
    let bars = png(128, |x, y| [255, 255, 255, if x < 64 && y < 64 { 0 } else { 255 }]);
    let mut session = Files::with_library(&obj, "newmtl bars\nmap_Kd a.png").with("a.png", bars).scene(SCENE).session();
    let settings = Settings::default();
    let objects =
        [[46.0, 46.0], [54.0, 46.0], [46.0, 54.0]].map(|[x, y]| selected(&mut session, aim(&settings, x, y)).unwrap());
    assert_eq!(objects, ["crate", "gate", "gate"]);
}

#[test]
fn culling_and_picking_follow_a_section() {
    let roof =
        |height: f32| sheet(4, |at| (Vec3::new(40.0 * at.x - 20.0, height + at.x, 40.0 * at.y - 20.0), at), |_, _| 0);
    let obj = format!("{}o roof\n{}{}", yard_obj(), roof(4.6), roof(9.0));
    let mut session = Files::obj(obj).scene("view = [{eye = [0, 20, -3.5], target = [0, 0, -3.5]}]").session();
    let [whole, cut] =
        [None, Some(5.0)].map(|section| Settings { section, cull: Cull::Occlusion, ..Settings::default() });
    assert_eq!(
        [&whole, &cut].map(|settings| selected(&mut session, aim(settings, 52.0, 50.0)).unwrap()),
        ["roof", "crate"]
    );
    let draws_crate = |settings: &Settings| {
        let plan = plan(&session, &Settings { triangle_culling: Switch::Off, ..settings.clone() });
        let mut drawn = plan.surfaces().flat_map(|run| run.triangles.clone());
        drawn.any(|triangle| (4..16).contains(&plan.meshes.trees.meshes()[0].forest.sources()[triangle as usize]))
    };
    assert!(!draws_crate(&whole) && draws_crate(&cut));
    assert!(plan(&session, &cut).report.triangles_outside >= 32, "the upper roof");
}

#[test]
fn a_click_goes_to_the_map_a_light_or_the_ruler_before_the_level() {
    let mut session = yard();
    let settings = Settings { overlays: vec![Overlay::Map, Overlay::Lights], ..Settings::default() };
    assert_eq!(selected(&mut session, aim(&settings, 80.0, 90.0)), None);
    assert_eq!(selected(&mut session, aim(&settings, 20.0, 90.0)).unwrap(), "ground");

    session.marks.selection = None;
    let all_ranges = plan(&session, &settings).overlays.lines.len();
    let dot = pixel_of(&session, Vec3::new(2.0, 4.0, 1.0));
    assert_eq!((selected(&mut session, aim(&settings, dot.x, dot.y)), session.marks.light), (None, Some(1)));
    assert_eq!(2 * plan(&session, &settings).overlays.lines.len(), all_ranges);

    act(&mut session, SessionAction::Ruler);
    for end in [Vec3::new(-1.0, 3.0, 0.0), Vec3::new(-1.5, 1.0, 0.0)].map(|end| pixel_of(&session, end)) {
        session.click(aim(&settings, end.x, end.y), false);
    }
    assert!(
        session.measured().unwrap().distance(Vec3::new(-0.5, -2.0, 0.0)) < 1e-3 && session.marks.selection.is_none()
    );
}

#[test]
fn views_lights_and_exposure_are_edited_and_saved_in_either_style_of_list() {
    let view = |x: u8| format!("eye = [{x}, 2, 6]\ntarget = [0, 2, 0]");
    let tables: String = (1..=3).map(|x| format!("# the {x}. view\n[[view]]\n{}\n", view(x))).collect();
    let inline: String = (1..=3).map(|x| format!("  {{{}}}, # the {x}. view\n", view(x).replace('\n', ", "))).collect();
    for views in [tables, format!("view = [\n{inline}]\n")] {
        let folder = tempfile::tempdir().unwrap();
        let (level, scene) = (folder.path().join("a.obj"), folder.path().join("a.scene.toml"));
        std::fs::write(&level, yard_obj()).unwrap();
        std::fs::write(&scene, format!("version = 1\n{views}[[light]]\nposition = [0, 1, 0]\nrange = 2")).unwrap();
        let request = OpenRequest { level: Some(level), ..OpenRequest::default() };
        let open =
            || Session::new(request.clone(), request.open(&|_, _| {}).unwrap(), &SessionOptions::default()).unwrap().0;

        let mut session = open();
        session.add_view(&Settings::default());
        let document = &mut session.document;
        assert!(
            document.view_list.edit(2, ViewChange::Rename("door".into()))
                && document.view_list.edit(2, ViewChange::Raise)
        );
        assert!(document.view_list.edit(3, ViewChange::Raise) && document.view_list.edit(0, ViewChange::Delete));
        assert!(
            !document.view_list.edit(1, ViewChange::Rename("door".into()))
                && !document.view_list.edit(0, ViewChange::Raise)
        );
        document.delete_all_lights();
        document.set_exposure(1.5);
        session.adopt(open());
        let shown = session.document.views().to_vec();
        session.save(true).unwrap();

        let file = SceneFile::read(&Disk, &scene).unwrap();
        let views: Vec<_> = file.bookmarks.iter().map(|view| (&*view.name, view.eye.x)).collect();
        assert_eq!(views, [("door", 3.0), ("view-4", 1.0), ("view-2", 2.0)]);
        assert!(file.bookmarks == shown && session.document.views() == shown && !session.document.has_unsaved_edits());
        assert_eq!((file.lights, file.exposure), (Some(Vec::new()), Some(1.5)));
        assert_eq!(std::fs::read_to_string(scene).unwrap().matches(". view").count(), 3);
    }
}

#[test]
fn an_exposure_that_is_put_back_is_no_edit() {
    let mut document = yard().document;
    let is_edited = [1.0, 0.0].map(|stops| {
        document.set_exposure(stops);
        document.has_unsaved_edits()
    });
    assert_eq!(is_edited, [true, false]);
}

#[test]
fn a_jump_gets_out_of_a_pit_and_stops_at_a_ceiling() {
    let highest = |obj: String, keys: &[Vec3]| {
        let (mut session, start) =
            (Files::obj(obj).scene("view = [{eye = [0, 1.7, 2], target = [0, 1.7, 0]}]").session(), Instant::now());
        session.pilot.walker = Some(Walker::new(1.7));
        keys.iter().for_each(|&key| session.pilot.keys.press(Movement::Travel(key), start));
        let eye_at = |step: u64| {
            session.catch_up(start + Duration::from_millis(10 * step));
            session.pilot.pose().eye
        };
        (0..300)
            .map(eye_at)
            .fold(Vec3::new(0.0, 0.0, 9.0), |most, eye| Vec3::new(0.0, most.y.max(eye.y), most.z.min(eye.z)))
    };
    let pit = floor(30.0) + &block([-30.0, 0.0, -30.0], [30.0, 2.0, 0.0]);
    assert!(highest(pit.clone(), &[Vec3::Z]).z > 0.0 && highest(pit, &[Vec3::Z, Vec3::Y]).z < -1.0);
    assert!((1.9..2.4).contains(&highest(block([9.0, 2.4, 9.0], [-9.0, 0.0, -9.0]), &[Vec3::Y]).y));
}

/// How many of a tour's small steps pass through a triangle, and how many jump.
fn crossings_and_cuts(session: &Session, tour: &Tour) -> [usize; 2] {
    let (world, steps) = (&session.world, 300 * tour.legs());
    let eyes: Vec<Vec3> = (0..=steps).map(|step| tour.pose_at(step as f64 / steps as f64).eye).collect();
    let is_cut = |ends: &&[Vec3]| ends[0].distance(ends[1]) > 2.0;
    let crosses = |ends: &&[Vec3]| {
        let ray = Ray { origin: ends[0], direction: ends[1] - ends[0] };
        !is_cut(ends)
            && world.merged(TreeKind::Abt).forest.cast_ray(world.merged(TreeKind::Abt).positions, &ray, 1.0).is_some()
    };
    [eyes.windows(2).filter(crosses).count(), eyes.windows(2).filter(is_cut).count()]
}

#[test]
fn a_tour_goes_round_what_is_in_the_way_or_else_cuts() {
    let temple = session_of(TEMPLE.clone(), BuildParams::default()).0;
    let stops: Vec<Pose> = temple.document.views().iter().map(|view| temple.world.pose_of(view)).collect();
    assert!(crossings_and_cuts(&temple, &Tour::new(stops.clone()).unwrap())[0] > 2);
    let [crossings, cuts] = crossings_and_cuts(&temple, &routed_tour(&temple.world, &stops).unwrap());
    assert!(crossings == 0 && 2 * cuts < stops.len(), "{crossings}, {cuts}");

    // From before the gate to behind it, and then into the crate.
    let (yard, stops) =
        (yard(), [6.0, -1.5, -3.5].map(|z| Pose::looking_along(Vec3::new(0.0, 2.0, z * 1.01), Vec3::X)));
    let tour = routed_tour(&yard.world, &stops).unwrap();
    assert_eq!((crossings_and_cuts(&yard, &tour), tour.pose_at(1.0)), ([0, 1], stops[2]));
}

#[test]
fn the_tree_overlays_follow_hidden_materials_and_tell_the_trees_apart() {
    let corner = |at: Vec2| (Vec3::new(4.0 * at.x - 2.0, 4.0 * at.y * at.y, at.x * at.y), at);
    let mut session = Files::obj(sheet(8, corner, |x, _| x % 2)).scene(SCENE).session();
    let lines = |session: &Session, overlay, tree| {
        let settings = Settings { overlays: vec![overlay], tree, tree_depth: Some(2), ..Settings::default() };
        let lines = plan(session, &settings).overlays.lines;
        bytemuck::cast_slice::<_, [f32; 4]>(&lines).iter().map(|vertex| Vec3::from_slice(vertex)).collect::<Vec<_>>()
    };
    let both = [Overlay::Tree, Overlay::Splits].map(|overlay| lines(&session, overlay, TreeKind::Abt).len());
    session.hide("m1".into());
    assert_eq!([Overlay::Tree, Overlay::Splits].map(|overlay| 2 * lines(&session, overlay, TreeKind::Abt).len()), both);

    let planes = lines(&session, Overlay::Splits, TreeKind::Abt);
    let boxes = planes.chunks(planes.len() / 3).map(|plane| abtview::geometry::Aabb::around(plane.iter().copied()));
    assert!(boxes.map(|plane| plane.size().min_element()).all(|thickness| thickness == 0.0));
    session.show_all();
    let cells = lines(&session, Overlay::Splits, TreeKind::Octree);
    assert!(
        cells.len() > 3 * 24 && cells.iter().all(|corner| (corner * Vec3::new(0.5, 0.5, 2.0)).fract() == Vec3::ZERO)
    );
}

#[test]
fn corners_join_a_rejected_box_to_the_plane_that_rejected_it() {
    let mut session = Files::obj(block([0.0; 3], [1.0; 3])).scene(SCENE).session();
    let frozen = Pose::looking_along(Vec3::new(-9.0, 0.5, 3.0), Vec3::NEG_Z);
    session.frozen = Some(frozen);
    let lines = plan(&session, &Settings { overlays: vec![Overlay::Corners], ..Settings::default() }).overlays.lines;
    let ends =
        bytemuck::cast_slice::<_, [[f32; 4]; 2]>(&lines).iter().map(|ends| ends.map(|end| Vec3::from_slice(&end)));
    let right = session.world.camera(&frozen, 60.0, SIZE).frustum().planes()[1];
    let joins: Vec<Vec3> = ends
        .filter(|ends| ends[0].min_element() >= 0.0 && right.distance(ends[1]).abs() < 1e-3)
        .map(|ends| ends[0])
        .collect();
    assert!(joins.len() == 1 && joins[0].x == 0.0 && joins[0].z == 0.0, "{joins:?}");
}

#[test]
fn every_debug_shading_and_overlay_has_a_legend() {
    let overlays = Overlay::value_variants().to_vec();
    for &shading in Shading::value_variants() {
        let keys = color_keys(&Settings { shading, overlays: overlays.clone(), ..Settings::default() }, &yard().world);
        assert_eq!(keys.len(), overlays.len() + usize::from(shading != Shading::Lit));
    }
}

#[test]
fn a_gpu_on_a_later_backend_wins_and_a_failure_is_not_hidden() {
    let order = [wgpu::Backends::VULKAN, wgpu::Backends::DX12, wgpu::Backends::GL];
    let choose = |may_have_gpu, answers: [Result<&'static str, &'static str>; 3]| {
        let open = |backends| answers[order.iter().position(|&other| other == backends).unwrap()];
        Backends { order: order.into(), may_have_gpu }.open(
            open,
            |name| name.contains("soft"),
            |&error| error == "none",
        )
    };
    assert_eq!(choose(true, [Ok("soft"), Err("none"), Ok("gl")]), Ok("gl"));
    assert_eq!(choose(false, [Ok("soft"), Err("none"), Ok("gl")]), Ok("soft"));
    assert_eq!(choose(true, [Ok("soft"), Err("none"), Ok("soft gl")]), Ok("soft"));
    assert_eq!(choose(true, [Err("broken"), Ok("dx12"), Ok("gl")]), Ok("dx12"));
    assert_eq!(choose(true, [Err("none"), Err("broken"), Err("none")]), Err("broken"));
}
