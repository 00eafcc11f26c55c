//! Gathering bounce light, with no device.

use crate::support::{Files, block, floor};
use abtview::geometry::Aabb;
use abtview::glam::{UVec2, Vec3};
use abtview::internals::{Bounce, GatherProgress, ProbeGrid, Probes, Quality, Session, Settings};

fn gather(session: &Session) -> Probes {
    let request = session.bounce_request(&Settings::default(), session.viewpoint(UVec2::ONE)).unwrap();
    request.gather(&session.world, GatherProgress { show: &|_| {}, is_cancelled: &false.into() }).unwrap()
}

fn shed() -> Files {
    Files::obj(floor(3.0) + &block([0.0, 1.0, 0.0], [2.0, 1.2, 2.0]))
}

#[test]
fn the_light_is_the_same_on_any_number_of_threads() {
    let session = shed().session();
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| gather(&session))
    });
    assert!(one == three && one.depths.len() > 500);
}

#[test]
fn auto_is_on_at_high_unless_the_scene_file_has_set_the_look_without_it() {
    let is_on = |scene: &str, quality, bounce| {
        let session = shed().scene(scene).session();
        session
            .bounce_request(&Settings { quality, bounce, ..Settings::default() }, session.viewpoint(UVec2::ONE))
            .is_some()
    };
    let scenes = ["", "light = []", "balance = {unbounced = 1}", "ambient = [1, 1, 1]", "balance = {headlamp = 0.2}"];
    assert_eq!(scenes.map(|scene| is_on(scene, Quality::High, Bounce::Auto)), [true, true, true, false, false]);
    assert!(!is_on("", Quality::Low, Bounce::Auto) && !is_on("", Quality::High, Bounce::Off));
    assert!(is_on("ambient = [1, 1, 1]", Quality::Low, Bounce::On));
}

#[test]
fn grids_are_bounded_fine_at_the_eye_and_stay_while_it_moves_a_little() {
    for side in [5.0, 40.0, 300.0, 8000.0, 1e7] {
        let (level, eye) =
            (Aabb { min: Vec3::ZERO, max: Vec3::new(side, side.min(10.0), side) }, Vec3::new(side / 3.0, 1.7, 2.0));
        let grids = ProbeGrid::all(&level, eye, 1.7);
        let bounds =
            |grid: &ProbeGrid| Aabb { min: grid.origin, max: grid.origin + (grid.counts - 1).as_vec3() * grid.spacing };
        assert!(grids.iter().map(ProbeGrid::probe_count).sum::<usize>() <= 200 << 10, "{side}");
        assert!(
            grids.iter().all(|grid| bounds(grid).distance_squared(eye) == 0.0)
                && bounds(&grids[grids.len() - 1]).contains(&level)
        );
        assert!(grids[0].spacing < 0.8 || side > 1e6, "{side}: {}", grids[0].spacing);
        let walk: Vec<_> =
            (0..100).map(|step| ProbeGrid::all(&level, eye + Vec3::X * 0.1 * step as f32, 1.7)).collect();
        assert!(walk.chunk_by(|a, b| a == b).count() <= if side < 50.0 { 1 } else { 5 }, "{side}");
    }
}

#[cfg(feature = "gltf")]
#[test]
fn placements_bounce_light_as_their_copies_do() {
    let [placed, copied] = [true, false].map(|instancing| {
        let files = crate::gltf::Gltf::village(1, abtview::glam::DVec3::ZERO).files();
        let files = files.scene("eye_height = 10\nsky = [1, 1, 1]\nsun = [{direction = [1, -2, 1]}]");
        gather(&crate::support::session_of(files.load_with(instancing), Default::default()).0)
    });
    let upwards = |probes: &Probes, index: usize| {
        let face = probes.texels[index][1];
        probes.brightest * (face & 511) as f32 / 511.0 / ((face >> 27) as f32).exp2()
    };
    let shared =
        (0..copied.texels.len()).step_by(2).filter(|&index| copied.texels[index][3] > 0 && placed.texels[index][3] > 0);
    let pairs: Vec<[f32; 2]> = shared.map(|index| [upwards(&placed, index), upwards(&copied, index)]).collect();
    let mean = |value: fn(&[f32; 2]) -> f32| pairs.iter().map(value).sum::<f32>() / pairs.len() as f32;
    assert!(pairs.len() * 10 > copied.depths.len() * 9 && mean(|pair| (pair[0] - pair[1]).abs()) < 0.03);
    assert!(mean(|pair| pair[0]) < 0.9, "the placements shade the ground");
}
