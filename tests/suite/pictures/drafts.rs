//! Drafts, and the exact picture in slices.

use super::{GPU, QUALITIES, Rig, share_differing};
use crate::planning::interleaved_panes;
use crate::support::{TEMPLE, ball, point, pose_in, temple_level};
use abtview::camera::Pose;
use abtview::glam::Vec3;
use abtview::internals::{
    Backfaces, Cull, Detail, DrawCall, Offscreen, Overlay, Pass, PassKind, Progressive, Quality, Renderer, Shading,
    SliceSize, Switch, warm_up_passes,
};
use abtview::tree::{BuildParams, TreeKind};
use abtview::visibility::{Simd, Surface};
use fastrand::Rng;
use image::GenericImageView;
use image::imageops::{crop_imm, thumbnail};

const ROUGH: Detail = Detail { scale: 1.0, lod: 4.0 };

#[test]
#[ignore = "needs a graphics adapter"]
fn a_closed_mesh_shows_no_background_through_any_cut() {
    let (mut rig, mut random) = (Rig::new(ball().load(), [200, 150]).simplify(ROUGH), Rng::with_seed(1));
    rig.settings.fov = 120.0;
    let mut simplified = 0;
    for _ in 0..100 {
        rig.viewpoint.pose = Pose::looking_along(point(&mut random, 5.0), point(&mut random, 1.0));
        rig.detail = Detail { scale: [1.0, 0.6][random.usize(..2)], lod: 0.1 + 4.0 * random.f32().powi(2) };
        assert!(rig.draw().pixels().all(|pixel| pixel[0] > 200), "{:?}", rig.viewpoint.pose);
        let in_cut = rig.frame.triangles + rig.frame.triangles_outside + rig.frame.triangles_occluded;
        simplified += usize::from(in_cut < rig.session.world.triangle_count());
    }
    assert!(simplified > 80, "{simplified}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn no_error_changes_nothing_and_one_pixel_little() {
    let mut rig = Rig::new(TEMPLE.clone(), [480, 272]);
    let (exact, triangles) = (rig.draw(), rig.frame.triangles);
    let mut rig = rig.simplify(Detail::EXACT);
    assert!(rig.draw() == exact && rig.frame.triangles == triangles && !rig.frame.is_draft());
    rig.detail.lod = 1.0;
    assert!(share_differing(&thumbnail(&rig.draw(), 120, 68), &thumbnail(&exact, 120, 68), 24) < 0.01);
    assert!(rig.frame.triangles < triangles / 2 && rig.frame.lod == 1.0, "{} of {triangles}", rig.frame.triangles);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn occlusion_changes_no_pixel_of_a_simplified_picture() {
    let (mut rig, mut random, mut hidden) =
        (Rig::new(TEMPLE.clone(), [240, 136]).simplify(ROUGH), Rng::with_seed(2), 0);
    rig.lighting.lights.truncate(2);
    for camera in 0..100 {
        rig.viewpoint.pose = pose_in(&mut random, &rig.session.world.extent.core);
        rig.detail = Detail { scale: [1.0, 0.7][camera % 2], lod: [0.5, 1.0, 4.0][camera % 3] };
        rig.settings.quality = QUALITIES[usize::from(camera % 7 == 0)];
        // With no culling the cut is whole, and otherwise its early out ends it at the frustum.
        for (early_out, plain) in [(Switch::Off, Cull::None), (Switch::On, Cull::Frustum)] {
            rig.settings.early_out = early_out;
            hidden += super::equivalence::assert_occlusion_looks_like(plain, &mut rig);
        }
    }
    assert!(hidden > 200_000, "{hidden}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn per_triangle_culling_drops_many_triangles_and_no_pixel() {
    let (mut rig, mut random) = (Rig::new(TEMPLE.clone(), [480, 272]).simplify(ROUGH), Rng::with_seed(3));
    rig.lighting.lights.truncate(2);
    (rig.settings.cull, rig.settings.quality) = (Cull::Occlusion, Quality::Low);
    let (mut whole, mut culled) = (0, 0);
    for camera in 0..30 {
        rig.viewpoint.pose = pose_in(&mut random, &rig.session.world.extent.core);
        rig.detail = Detail { scale: [1.0, 0.334][camera % 2], lod: [0.5, 1.0, 4.0][camera % 3] };
        let plain = rig.draw_with(|settings| settings.triangle_culling = Switch::Off);
        whole += rig.frame.triangles;
        let counts = [Simd::Off, Simd::Native].map(|simd| {
            let picture = rig.draw_with(|settings| (settings.triangle_culling, settings.simd) = (Switch::On, simd));
            assert!(picture == plain, "{camera}");
            rig.frame.triangles
        });
        assert_eq!(counts[0], counts[1]);
        culled += counts[0];
    }
    assert!(!GPU.profile.culls_triangles || culled * 3 < whole * 2, "{culled} of {whole}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn per_triangle_culling_changes_no_sample_of_an_exact_picture() {
    let (mut rig, mut random) = (Rig::new(TEMPLE.clone(), [320, 180]), Rng::with_seed(4));
    rig.lighting.lights.truncate(2);
    rig.settings.cull = Cull::Occlusion;
    let (core, mut drawn) = (rig.session.world.extent.core, [0; 2]);
    for camera in 0..30 {
        rig.viewpoint.pose = pose_in(&mut random, &core);
        rig.settings.quality = QUALITIES[camera % 2];
        rig.settings.tree = if camera % 3 == 0 { TreeKind::Octree } else { TreeKind::Abt };
        rig.settings.backfaces = if camera % 5 == 0 { Backfaces::Cull } else { Backfaces::Draw };
        rig.settings.section = (camera % 7 == 0).then_some(core.center().y.into());
        let [plain, culled] = [Switch::Off, Switch::On].map(|switch| {
            let picture = rig.draw_with(|settings| settings.triangle_culling = switch);
            drawn[usize::from(switch == Switch::On)] +=
                rig.plan().surfaces().map(|run| run.triangle_count()).sum::<usize>();
            (picture, rig.frame.triangles, rig.frame.draws)
        });
        assert!(culled == plain, "{camera}");
    }
    assert!(!GPU.profile.culls_triangles || drawn[1] * 4 < drawn[0] * 3, "{drawn:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_split_hierarchy_draws_the_same() {
    let (level, mut small) = (temple_level(Some(30_000)), GPU.clone());
    small.limits.max_buffer_size = 100_000;
    let [whole, split] = [&*GPU, &small]
        .map(|gpu| Rig::on(gpu, level.clone(), BuildParams::default(), [200, 112]).simplify(ROUGH).draw());
    assert!(whole == split);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn an_enlarged_picture_lies_where_the_exact_one_does_and_its_overlays_stay_sharp() {
    let mut rig = Rig::new(temple_level(Some(30_000)), [321, 183]);
    rig.settings.cull = Cull::Frustum;
    for (quality, scale) in [(Quality::Low, 0.334), (Quality::Low, 0.8), (Quality::High, 0.5)] {
        rig.settings.quality = quality;
        let [exact, draft] = [1.0, scale].map(|scale| {
            rig.detail.scale = scale;
            [vec![], vec![Overlay::Map]].map(|overlays| rig.draw_with(|settings| settings.overlays = overlays))
        });
        let error_at = |(x, y)| {
            let (exact, draft) = (crop_imm(&exact[0], 1, 1, 319, 181), crop_imm(&draft[0], x, y, 319, 181));
            let pairs = exact.pixels().zip(draft.pixels());
            pairs.map(|((.., a), (.., b))| u64::from(a[1].abs_diff(b[1])).pow(2)).sum::<u64>()
        };
        let (in_place, shifted) = (error_at((1, 1)), [(0, 1), (2, 1), (1, 0), (1, 2)].map(error_at));
        assert!(in_place > 0 && shifted.iter().all(|&error| error > in_place), "{scale}: {in_place}, {shifted:?}");
        let map = |picture| crop_imm(picture, 290, 110, 24, 60).to_image();
        assert!(quality == Quality::High || share_differing(&map(&exact[1]), &map(&draft[1]), 24) < 0.02, "{scale}");
        assert!(rig.frame.passes.as_ref().is_none_or(|passes| passes.contains_key(&PassKind::Enlarge)));
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn slices_add_up_to_the_very_pixels_of_the_whole() {
    let mut rig = Rig::new(temple_level(Some(30_000)), [200, 150]);
    rig.renderer = Renderer::for_window(&GPU, Offscreen::FORMAT);
    rig.lighting.lights.truncate(3);
    for (view, quality, shading, tree) in [
        (0, Quality::Low, Shading::Lit, TreeKind::Abt),
        (2, Quality::High, Shading::Lit, TreeKind::Abt),
        (3, Quality::High, Shading::Lit, TreeKind::Octree),
        (1, Quality::Low, Shading::Wireframe, TreeKind::Abt),
    ] {
        (rig.settings.quality, rig.settings.shading, rig.settings.tree) = (quality, shading, tree);
        // Overlays are drawn last and unbanded, so without them it is a band that resolves the samples.
        rig.settings.overlays = if view == 3 { Vec::new() } else { vec![Overlay::Tree, Overlay::Map] };
        rig.viewpoint.pose = rig.session.world.pose_of(&rig.session.document.views()[view]);
        let plan = rig.plan();
        rig.renderer.prepare(&mut rig.level, &plan).unwrap();
        let mut progressive =
            Progressive::new(&mut rig.renderer, &rig.level, plan, SliceSize { samples: 4000, triangles: 1500 });
        let turns = std::iter::repeat_with(|| progressive.advance(&mut rig.renderer, &rig.level, 0.0).unwrap())
            .take_while(Option::is_none)
            .count();
        let target = Offscreen::new(&rig.renderer, rig.viewpoint.size).unwrap();
        rig.renderer.show_kept_picture(&target.output);
        let pieced = target.read(&GPU).unwrap();
        rig.planner.invalidate_shadows();
        assert!(turns > 8 && pieced == rig.draw(), "{turns} turns at {quality:?}, {shading:?}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn after_the_warm_up_no_view_draft_or_overlay_makes_a_pipeline() {
    let mut rig = Rig::new(temple_level(Some(30_000)), [96, 54]);
    rig.renderer = Renderer::for_window(&GPU, Offscreen::FORMAT);
    rig.lighting.lights.truncate(2);
    rig.viewpoint.pose = Pose::looking_along(Vec3::Y * 1e4, Vec3::Y);
    rig.settings.quality = Quality::High;
    let (plan, target) = (rig.plan(), Offscreen::new(&rig.renderer, rig.viewpoint.size).unwrap());
    rig.renderer.prepare(&mut rig.level, &plan).unwrap();
    rig.renderer.upload(&rig.level, &plan);
    rig.renderer.draw_passes(&rig.level, &plan, &warm_up_passes(&plan, &rig.session.world), &target.output).unwrap();
    let warmed = rig.renderer.pipeline_count();
    rig.settings.overlays = vec![Overlay::Tree, Overlay::Map];
    for (index, view) in TEMPLE.scene.bookmarks.iter().enumerate() {
        (rig.viewpoint.pose, rig.detail.scale) = (rig.session.world.pose_of(view), [1.0, 0.5][index % 2]);
        rig.draw();
    }
    assert!(warmed > 10 && rig.renderer.pipeline_count() == warmed);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn pipelines_that_are_made_ahead_are_those_that_drawing_makes() {
    let [ahead, plain] = [GPU.profile.has_threads, false].map(|has_threads| {
        let mut gpu = GPU.clone();
        gpu.profile.has_threads = has_threads;
        let mut rig = Rig::on(&gpu, temple_level(Some(30_000)), BuildParams::default(), [96, 54]);
        let plan = rig.plan();
        rig.renderer.make_pipelines(&rig.level, &plan.style, &plan.passes);
        let (made, picture) = (rig.renderer.pipeline_count(), rig.draw());
        assert_eq!(made, if has_threads { rig.renderer.pipeline_count() } else { 0 });
        (rig.renderer.pipeline_count(), picture)
    });
    assert!(ahead == plain && plain.0 > 2);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_cut_that_ends_at_the_view_and_at_each_shadow_map_changes_no_pixel() {
    let mut rig = Rig::new(temple_level(Some(30_000)), [160, 90]).simplify(Detail { scale: 1.0, lod: 1.0 });
    rig.lighting.lights.truncate(3);
    (rig.settings.quality, rig.settings.cull, rig.settings.far_copies) = (Quality::High, Cull::Frustum, Switch::Off);
    let (plain, whole) = (rig.draw_with(|settings| settings.early_out = Switch::Off), rig.frame.clone());
    rig.planner.invalidate_shadows();
    assert!(rig.draw_with(|settings| settings.early_out = Switch::On) == plain && rig.frame.shadow_faces > 0);
    assert!(rig.frame.triangles == whole.triangles && rig.frame.plane_tests < whole.plane_tests);
    rig.draw_with(|settings| settings.cull = Cull::None);
    assert_eq!((rig.frame.triangles, rig.frame.triangles_outside), (whole.triangles + whole.triangles_outside, 0));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn cut_outs_in_the_pre_pass_of_a_draft_change_no_pixel() {
    let mut rig = Rig::new(temple_level(Some(30_000)), [320, 180]).simplify(Detail { scale: 1.0, lod: 1.0 });
    let plan = rig.plan();
    let mut depths = plan.passes.iter().filter(|pass| pass.pass == Pass::Prepass).flat_map(|pass| &pass.calls);
    let surface = |call: &DrawCall| rig.session.world.surfaces.get(call.run()?.group as usize).copied();
    assert!(depths.any(|call| surface(call) == Some(Surface::CutOut)));
    assert!(rig.draw() == rig.draw_with(|settings| settings.prepass = Switch::Off));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn batching_blended_triangles_changes_no_pixel() {
    let mut rig = Rig::plain(&interleaved_panes(1500, 3.0), [1.0, 0.5, 5.0], [0.0; 3]);
    let (plain, draws) = (rig.draw_with(|settings| settings.blend_batching = Switch::Off), rig.frame.draws);
    assert!(rig.draw_with(|settings| settings.blend_batching = Switch::On) == plain && rig.frame.draws < draws / 10);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_pass_is_timed_and_the_times_add_up() {
    let mut rig = Rig::new(temple_level(Some(30_000)), [96, 54]);
    rig.lighting.lights.truncate(2);
    rig.draw_with(|settings| (settings.quality, settings.cull) = (Quality::High, Cull::None));
    assert_eq!(rig.frame.passes.is_some(), GPU.device.features().contains(wgpu::Features::TIMESTAMP_QUERY));
    if let Some(passes) = &rig.frame.passes {
        assert!(passes.keys().eq(&[PassKind::Shadows, PassKind::AmbientOcclusion, PassKind::Prepass, PassKind::Color]));
        assert!(passes.values().all(|&time| time > 0.0) && rig.frame.gpu_ms == Some(passes.values().sum()));
        assert!(rig.frame.gpu_ms <= rig.frame.frame_ms);
    }
}
