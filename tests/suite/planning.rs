//! What the planner puts in a plan, with no device.

use crate::gltf::Gltf;
use crate::support::{
    Files, TEMPLE, bytes_allocated_by, load_temple, point, quad, session_of, simplified, terrain, wall,
};
use abtview::camera::{Lens, Pose, View};
use abtview::glam::{Quat, UVec2, Vec3};
use abtview::internals::{
    Capabilities, Cull, Detail, DeviceKind, DeviceProfile, Difference, DrawCall, FrameInput, FramePlan, GpuError,
    HeatMap, InputSnapshot, Lighting, MAX_BLENDED_DRAWS, Marks, MeshKind, Overlay, Pass, Planner, Quality, Session,
    Settings, Shading, SliceSize, Slicer, SurfaceRetries, Switch, Viewpoint,
};
use abtview::tree::BuildParams;
use abtview::visibility::{AutoCull, CullMode, Simd};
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

fn shadow_triangles(plan: &FramePlan, mesh: MeshKind) -> usize {
    let calls = plan.passes.iter().filter(|pass| matches!(pass.pass, Pass::Shadow { .. })).flat_map(|pass| &pass.calls);
    calls
        .map(|call| {
            if let DrawCall::Depth(run) = call
                && run.mesh.kind == mesh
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
    for (spread, most) in [(10.0, 280), (0.1, MAX_BLENDED_DRAWS)] {
        let session = interleaved_panes(21_000, spread).session();
        let [off, on] = [Switch::Off, Switch::On].map(|blend_batching| {
            plan_from(&session, &Settings { blend_batching, ..Settings::default() }, Vec3::Z * 25.0, Vec3::ZERO)
        });
        assert!(off.report.draws > 20_000 && on.report.draws <= most, "{}, {}", off.report.draws, on.report.draws);
        assert_eq!([off, on].map(|plan| plan.indices.triangles.values().flatten().count()), [42_000; 2]);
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
            culler.cull(&session.world.merged(abtview::tree::TreeKind::Abt), &view, &options);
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
    let (hierarchies, settings, mut planner) =
        (simplified(&session.world, &data).hierarchies, Settings::default(), planner());
    let mut lamps = session.lighting().clone();
    // A lamp over the whole temple takes the sun's place.
    lamps.lights.retain(|light| !light.is_sun());
    lamps.lights.push(abtview::level::Light::new([-14.0, 38.0, 44.0].into(), 100.0));
    let input = FrameInput {
        hierarchies: Some(&hierarchies),
        lighting: &lamps,
        ..session.frame_input(&settings, session.viewpoint(SIZE))
    };

    let mut drafts = vec![planner.plan(&FrameInput { detail: DRAFT, most_new_shadows: 2, ..input })];
    while drafts[drafts.len() - 1].lights.lacks_shadows {
        drafts.push(planner.plan(&FrameInput { detail: DRAFT, most_new_shadows: 2, ..input }));
    }
    let faces: Vec<usize> = drafts.iter().map(|plan| plan.report.shadow_faces).collect();
    assert!(
        faces.iter().sum::<usize>() == 144 && faces[0] < 48 && faces[1..].iter().all(|&faces| faces <= 12),
        "{faces:?}"
    );

    let exact = planner.plan(&input);
    let in_drafts = |mesh| drafts.iter().map(|plan| shadow_triangles(plan, mesh)).sum::<usize>();
    assert_eq!((exact.report.shadow_faces, shadow_triangles(&exact, MeshKind::Simplified)), (144, 0));
    let drafted = [MeshKind::Exact, MeshKind::Simplified, MeshKind::Far].map(in_drafts);
    let whole = shadow_triangles(&exact, MeshKind::Exact);
    assert!(drafted.iter().sum::<usize>() < whole / 2, "{drafted:?} of {whole}");
    assert_eq!(planner.plan(&FrameInput { detail: DRAFT, ..input }).report.shadow_faces, 0, "exact maps serve a draft");
}

#[test]
fn the_shadows_of_abandoned_slices_are_planned_again() {
    let (session, settings, mut planner) =
        (session_of(TEMPLE.clone(), BuildParams::default()).0, Settings::default(), planner());
    let input = session.frame_input(&settings, session.viewpoint(SIZE));
    let (plan, mut slices) = (planner.plan(&input), Slicer::new(SliceSize { samples: 1, triangles: usize::MAX }));
    assert_eq!(std::iter::from_fn(|| slices.next(&plan)).take(15).count(), 15);
    planner.abandon(slices.unfinished(&plan));
    assert_eq!(planner.plan(&input).report.shadow_faces, 144 - 6, "the sun's four cascades and one cube are whole");
}

fn shaded_triangles(calls: &[DrawCall]) -> usize {
    calls.iter().map(|call| if let DrawCall::Surface(run) = call { run.triangle_count() } else { 0 }).sum()
}

#[test]
fn a_large_triangle_is_culled_although_its_rectangle_shows_and_the_figures_stay_those_of_leaves() {
    // The nearer triangle covers half of the picture, and the other has the same shape.
    let session =
        Files::obj("v -9 -9 0\nv 9 -9 0\nv -9 9 0\nv -9 -9 -3\nv 7 -9 -3\nv -9 7 -3\nf 1 2 3\nf 4 5 6").session();
    for simd in [Simd::Off, Simd::Native] {
        let [off, on] = [Switch::Off, Switch::On].map(|triangle_culling| {
            let settings = Settings { triangle_culling, simd, cull: Cull::Occlusion, ..Settings::default() };
            let plan = plan_from(&session, &settings, Vec3::Z * 10.0, Vec3::ZERO);
            (plan.surfaces().map(|run| run.triangle_count()).sum::<usize>(), plan.report.triangles)
        });
        assert_eq!((off, on), ((2, 2), (1, 2)));
    }
}

#[test]
fn a_band_takes_only_its_own_part_of_what_per_triangle_culling_leaves() {
    let (session, _) = session_of(TEMPLE.clone(), BuildParams::default());
    let settings = Settings { cull: Cull::Occlusion, ..Settings::default() };
    let plan = planner().plan(&session.frame_input(&settings, session.viewpoint(SIZE)));
    let whole: usize = plan.passes.iter().map(|pass| shaded_triangles(&pass.calls)).sum();
    let mut slicer = Slicer::new(SliceSize { samples: 4 * 640 * 36, triangles: usize::MAX });
    let slices = std::iter::from_fn(|| slicer.next(&plan)).filter(|slice| slice.pass == Pass::Color);
    let bands = Vec::from_iter(slices.map(|band| shaded_triangles(&band.calls)));
    assert!(whole < plan.report.triangles && bands.len() >= 8, "{whole} of {}", plan.report.triangles);
    assert!((whole..4 * whole).contains(&bands.iter().sum()), "{bands:?} of {whole}");
}

#[test]
fn the_tree_overlay_and_the_leaves_shading_show_the_cut() {
    let (session, data) = session_of(terrain(200).load(), BuildParams::default());
    let hierarchies = simplified(&session.world, &data).hierarchies;
    let settings = Settings {
        overlays: vec![Overlay::Tree],
        shading: Shading::Leaves,
        cull: Cull::Frustum,
        ..Settings::default()
    };
    let input =
        FrameInput { hierarchies: Some(&hierarchies), ..session.frame_input(&settings, session.viewpoint(SIZE)) };
    let [exact, draft] = [Detail::EXACT, DRAFT].map(|detail| planner().plan(&FrameInput { detail, ..input }));
    assert!(
        draft.surfaces().all(|run| run.mesh.kind == MeshKind::Simplified) && draft.report.draws == draft.report.batches
    );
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

#[test]
fn a_snapshot_tells_what_kind_of_change_a_picture_has_had() {
    let orbiting = "[[light]]\nposition = [0, 0, 2]\nrange = 3\norbit = { radius = 1, period = 6 }";
    let (session, settings) =
        (Files::obj(wall([-1.0, 1.0], [-1.0, 1.0], 0.0)).scene(orbiting).session(), Settings::default());
    let input = session.frame_input(&settings, session.viewpoint(SIZE));
    let snapshot = InputSnapshot::of(&input);
    let from = |viewpoint| snapshot.difference(&FrameInput { viewpoint, ..input });
    assert_eq!(snapshot.difference(&input), Difference::None);
    assert_eq!(from(Viewpoint { time: 1.0, ..input.viewpoint }), Difference::Lights);
    assert_eq!(from(Viewpoint { pose: Pose::default(), size: SIZE / 2, ..input.viewpoint }), Difference::Camera);

    let (low, dark) = (Settings { quality: Quality::Low, ..Settings::default() }, Lighting::default());
    let (ruler, other) = (Marks { ruler: Some(Vec::new()), ..Marks::default() }, terrain(2).session());
    let mut budget = input.budget;
    budget.lights = Some(1);
    let heat_map =
        HeatMap { spacing: 1.0, title: String::new(), legend: Vec::new(), storeys: Vec::new(), worst: Vec::new() }
            .into();
    let changes = [
        FrameInput { viewpoint: Viewpoint { size: SIZE / 2, ..input.viewpoint }, ..input },
        FrameInput { viewpoint: Viewpoint { cull_from: Some(session.home), ..input.viewpoint }, ..input },
        FrameInput { settings: &low, ..input },
        FrameInput { has_legends: false, ..input },
        FrameInput { lighting: &dark, ..input },
        FrameInput { marks: &ruler, ..input },
        FrameInput { world: &other.world, ..input },
        FrameInput { budget, ..input },
        FrameInput { heat_map: Some(&heat_map), ..input },
        FrameInput { covered_width: 300.0, ..input },
    ];
    assert_eq!(changes.map(|changed| snapshot.difference(&changed)), [Difference::Contents; 10]);

    let still = FrameInput { lighting: &dark, ..input };
    let later = FrameInput { viewpoint: Viewpoint { time: 1.0, ..input.viewpoint }, ..still };
    assert_eq!(InputSnapshot::of(&still).difference(&later), Difference::None, "no light moves");
}

#[test]
fn msaa_needs_no_sample_shading_and_only_a_software_adapter_uses_that() {
    let profile = |kind, sample_shading| {
        let capabilities =
            Capabilities { multisampling: true, sample_shading, anisotropy: true, threads: true, timestamps: true };
        let profile = DeviceProfile::new(kind, capabilities);
        [Settings::default().effects(&profile).multisampling, profile.shades_pixel_art_per_sample]
    };
    assert_eq!(profile(DeviceKind::Software, true), [true, true]);
    assert_eq!([profile(DeviceKind::Software, false), profile(DeviceKind::DiscreteGpu, true)], [[true, false]; 2]);
}

#[test]
fn a_surface_that_refuses_for_a_while_is_tried_again_and_one_that_keeps_refusing_is_an_error() {
    let (mut retries, refused) = (SurfaceRetries::default(), || Err(GpuError::Refused("outdated".into())));
    for _ in 0..2 {
        assert!((0..SurfaceRetries::MAX_FAILURES).all(|_| matches!(retries.has_succeeded(refused()), Ok(false))));
        assert!(retries.has_succeeded(Ok(())).unwrap());
    }
    assert!(retries.has_succeeded(Err(GpuError::OutOfMemory)).is_err());
    assert!((0..SurfaceRetries::MAX_FAILURES).any(|_| retries.has_succeeded(refused()).is_err()));
}

#[test]
fn a_steady_frame_allocates_next_to_nothing() {
    let field = Gltf::field(60).files().load_with(true);
    for (session, data) in [load_temple(&Default::default()), field].map(|level| session_of(level, Default::default()))
    {
        let hierarchies = simplified(&session.world, &data).hierarchies;
        for (quality, detail) in [(Quality::Low, DRAFT), (Quality::Low, Detail::EXACT), (Quality::High, Detail::EXACT)]
        {
            let (mut planner, settings) =
                (planner(), Settings { quality, cull: Cull::Occlusion, ..Settings::default() });
            let mut turn_round = || {
                for step in 0..6 {
                    let (home, turn) = (session.viewpoint(SIZE), Quat::from_rotation_y(step as f32));
                    let pose = Pose::looking_along(home.pose.eye, turn * home.pose.forward());
                    let input = session.frame_input(&settings, Viewpoint { pose, time: step.into(), ..home });
                    let input =
                        FrameInput { detail, hierarchies: Some(&hierarchies), most_placed_triangles: 9000, ..input };
                    let plan = planner.plan(&input);
                    planner.recycle(plan);
                }
            };
            // The lists grow to fit these views. What is left is the queue of the search for the nearest triangle.
            (0..3).for_each(|_| turn_round());
            let bytes = bytes_allocated_by(turn_round) / 6;
            assert!(bytes < if quality == Quality::Low { 500 } else { 3000 }, "{bytes} at {quality:?}, {detail:?}");
        }
    }
}
