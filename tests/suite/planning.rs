//! What the planner puts in a plan, with no device.

use crate::support::{Files, TEMPLE, point, quad, session_of, simplified, terrain, wall};
use abtview::camera::{Lens, Pose, View};
use abtview::glam::{UVec2, Vec3};
use abtview::internals::{
    Cull, Detail, DeviceKind, DeviceProfile, DrawCall, FrameInput, FramePlan, MOST_BLENDED_DRAWS, Overlay, Pass,
    PieceSize, Pieces, Planner, Session, Settings, Shading, Source, Switch, Viewpoint,
};
use abtview::tree::BuildParams;
use abtview::visibility::{AutoCull, CullMode};
use fastrand::Rng;

const SIZE: UVec2 = UVec2::new(640, 360);
const DRAFT: Detail = Detail { scale: 0.5, lod: 2.0 };

fn planner() -> Planner {
    Planner::new(DeviceProfile::typical(DeviceKind::Software))
}

fn plan_from(session: &Session, settings: &Settings, eye: Vec3, target: Vec3) -> FramePlan {
    let viewpoint = Viewpoint { pose: Pose::looking_at(eye, target), ..session.viewpoint(SIZE) };
    planner().plan(&session.frame_input(settings, viewpoint))
}

fn shadow_triangles(plan: &FramePlan, source: Source) -> usize {
    let calls = plan.passes.iter().filter(|pass| matches!(pass.pass, Pass::Shadow { .. })).flat_map(|pass| &pass.calls);
    calls
        .map(|call| {
            if let DrawCall::Depth(run) = call
                && run.source == source
            {
                run.triangles.len()
            } else {
                0
            }
        })
        .sum()
}

/// Small panes of three blended materials, mixed at random in a box.
pub fn interleaved_panes(count: usize, spread: f32) -> Files {
    let mut random = Rng::with_seed(1);
    let pane = |index| {
        format!(
            "usemtl m{}\n{}",
            index % 3,
            quad((point(&mut random, spread) * Vec3::new(1.0, 1.0, 0.3)).into(), [0.3, 0.0, 0.1], [0.0, 0.3, 0.0])
        )
    };
    let library = "newmtl m0\nKe 1 0 0\nd 0.5\nnewmtl m1\nKe 0 1 0\nd 0.5\nnewmtl m2\nKe 0 0 1\nd 0.5";
    Files::with_library(&(0..count).map(pane).collect::<String>(), library).scene("light = []")
}

#[test]
fn interleaved_blended_materials_take_a_bounded_number_of_draws() {
    for (spread, most) in [(10.0, 280), (0.1, MOST_BLENDED_DRAWS)] {
        let session = interleaved_panes(21_000, spread).session();
        let [off, on] = [Switch::Off, Switch::On].map(|blend_batching| {
            plan_from(&session, &Settings { blend_batching, ..Settings::default() }, Vec3::Z * 25.0, Vec3::ZERO)
        });
        assert!(off.report.draws > 20_000 && on.report.draws <= most, "{}, {}", off.report.draws, on.report.draws);
        assert_eq!((off.listed.exact.len(), on.listed.exact.len()), (42_000, 42_000));
    }
}

#[test]
fn occlusion_gives_up_where_it_hides_nothing_and_not_where_it_does() {
    let both = |session: &Session, eye, target| {
        [Switch::Off, Switch::On].map(|early_out| {
            let (view, mut options) = (
                session.world.camera(&Pose::looking_at(eye, target), 60.0, SIZE),
                abtview::visibility::CullOptions::new(CullMode::Occlusion),
            );
            options.gives_up = early_out == Switch::On;
            let mut culler = abtview::visibility::Culler::default();
            culler.cull(&session.world.scene(abtview::tree::TreeKind::Abt), &view, &options);
            culler
        })
    };
    let [off, on] = both(&terrain(600).session(), Vec3::new(50.0, 120.0, 120.0), Vec3::new(50.0, 0.0, 50.0));
    assert!(on.stats().occlusion_tests * 4 < off.stats().occlusion_tests, "{:?}", on.stats());
    let kept: Vec<u32> = on.kept_leaves().collect();
    assert!(off.kept_leaves().all(|leaf| kept.binary_search(&leaf).is_ok()));

    let temple = session_of(TEMPLE.clone(), BuildParams::default()).0;
    let [off, on] = both(&temple, temple.home.eye, temple.home.eye + temple.home.forward());
    assert_eq!(on.list().triangles(), off.list().triangles());
}

#[test]
fn auto_weighs_the_pictures_size_and_samples() {
    let mode = |size: UVec2, is_multisampled| {
        let mut auto = AutoCull::new(AutoCull::INTEGRATED_GPU);
        auto.weigh(&View::new(&Pose::default(), &Lens { fov: 1.0, near: 0.1, size }), is_multisampled, false);
        auto.mode(|| 4_000_000)
    };
    let four_k = UVec2::new(3840, 2160);
    assert_eq!(
        [mode(UVec2::new(1280, 720), true), mode(four_k, false), mode(four_k, true)],
        [CullMode::Occlusion, CullMode::Occlusion, CullMode::Frustum]
    );
}

#[test]
fn shadow_faces_are_spread_over_frames_and_a_drafts_are_simplified_and_then_redrawn() {
    let (session, data) = session_of(TEMPLE.clone(), BuildParams::default());
    let (hierarchy, settings, mut planner) =
        (simplified(&session.world, &data).hierarchy, Settings::default(), planner());
    let input = FrameInput { hierarchy: Some(&hierarchy), ..session.frame_input(&settings, session.viewpoint(SIZE)) };

    let mut drafts = vec![planner.plan(&FrameInput { detail: DRAFT, most_new_shadows: 2, ..input })];
    while drafts[drafts.len() - 1].lacks_shadows {
        drafts.push(planner.plan(&FrameInput { detail: DRAFT, most_new_shadows: 2, ..input }));
    }
    let faces: Vec<usize> = drafts.iter().map(|plan| plan.report.shadow_faces).collect();
    assert!(
        faces.iter().sum::<usize>() == 144 && faces[0] < 48 && faces[1..].iter().all(|&faces| faces <= 12),
        "{faces:?}"
    );

    let exact = planner.plan(&input);
    let in_drafts = |source| drafts.iter().map(|plan| shadow_triangles(plan, source)).sum::<usize>();
    assert_eq!((exact.report.shadow_faces, shadow_triangles(&exact, Source::Simplified)), (144, 0));
    assert!(in_drafts(Source::Exact) + in_drafts(Source::Simplified) < shadow_triangles(&exact, Source::Exact) / 2);
    assert_eq!(planner.plan(&FrameInput { detail: DRAFT, ..input }).report.shadow_faces, 0, "exact maps serve a draft");
}

#[test]
fn the_shadows_of_abandoned_pieces_are_planned_again() {
    let (session, settings, mut planner) =
        (session_of(TEMPLE.clone(), BuildParams::default()).0, Settings::default(), planner());
    let input = session.frame_input(&settings, session.viewpoint(SIZE));
    let (plan, mut pieces) = (planner.plan(&input), Pieces::new(PieceSize { samples: 1, triangles: usize::MAX }));
    assert_eq!(std::iter::from_fn(|| pieces.next(&plan)).take(15).count(), 15);
    planner.abandon(pieces.unfinished(&plan));
    assert_eq!(planner.plan(&input).report.shadow_faces, 144 - 12);
}

#[test]
fn the_tree_overlay_and_the_leaves_shading_show_the_cut() {
    let (session, data) = session_of(terrain(200).load(), BuildParams::default());
    let hierarchy = simplified(&session.world, &data).hierarchy;
    let settings = Settings {
        overlays: vec![Overlay::Tree],
        shading: Shading::Leaves,
        cull: Cull::Frustum,
        ..Settings::default()
    };
    let input = FrameInput { hierarchy: Some(&hierarchy), ..session.frame_input(&settings, session.viewpoint(SIZE)) };
    let [exact, draft] = [Detail::EXACT, DRAFT].map(|detail| planner().plan(&FrameInput { detail, ..input }));
    assert!(draft.surfaces().all(|run| run.source == Source::Simplified) && draft.report.draws == draft.report.batches);
    assert!(
        draft.overlays.lines.len() == 24 * draft.report.batches
            && draft.overlays.lines.len() * 10 < exact.overlays.lines.len()
    );
}

#[test]
fn a_light_behind_a_wall_is_dropped_with_its_shadow_work() {
    let lights = [[0, 0, 2], [0, 0, -9]].map(|at| format!("[[light]]\nposition = {at:?}\nrange = 3\n")).concat();
    let walls = wall([-30.0, 30.0], [-30.0, 30.0], 0.0) + &wall([-3.0, 3.0], [-3.0, 3.0], -10.0);
    let session = Files::obj(walls).scene(&lights).session();
    let [eye, target] = [9.0, 0.0].map(|z| session.world.coordinates.to_level([0.0, 0.0, z].into()));
    let counts = |cull, light_culling| {
        let report = plan_from(&session, &Settings { cull, light_culling, ..Settings::default() }, eye, target).report;
        [report.lights, report.shadow_faces]
    };
    assert_eq!(counts(Cull::Occlusion, Switch::On), [1, 6]);
    assert_eq!([counts(Cull::Frustum, Switch::On), counts(Cull::Occlusion, Switch::Off)], [[2, 12]; 2]);
}
