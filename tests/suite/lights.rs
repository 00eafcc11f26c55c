use crate::support::{point, view_in};
use abtview::camera::{Lens, Pose, View};
use abtview::geometry::Aabb;
use abtview::glam::{UVec2, Vec2, Vec3};
use abtview::internals::{Clusters, Falloff, FrameLight, LightLists, SHADOW_BUDGET, ShadowCache, ShadowOptions};
use abtview::level::{Light, LightFalloff, LightShape, Orbit};
use fastrand::Rng;

const EXACT: ShadowOptions = ShadowOptions { is_simplified: false, most_new_cubes: usize::MAX };

fn light(position: Vec3, range: f32) -> FrameLight {
    FrameLight::new(&Light::new(position, range), 0.0, Falloff::Own, 1.0)
}

fn spot(position: Vec3, range: f32, direction: Vec3, degrees: f32) -> FrameLight {
    let mut light = Light::new(position, range);
    light.shape = LightShape::Spot { direction, cone: [0.0, degrees] };
    FrameLight::new(&light, 0.0, Falloff::Own, 1.0)
}

#[test]
fn a_spots_volume_holds_all_that_it_lights_and_little_more() {
    let (mut random, mut lit) = (Rng::with_seed(4), 0);
    for _ in 0..20_000 {
        let light = spot(point(&mut random, 2.0), 6.0, point(&mut random, 1.0), 1.0 + 89.0 * random.f32());
        let (volume, at) = (light.volume, point(&mut random, 6.0));
        assert_eq!(volume.contains(at), light.arrival_at(at).color != Vec3::ZERO);
        let near = Aabb::around([at, at + point(&mut random, 1.0)]);
        assert!(!volume.contains(at) || (volume.may_touch(&near) && volume.bounds().distance_squared(at) == 0.0));
        lit += usize::from(volume.contains(at));
    }
    let narrow = spot(Vec3::ZERO, 10.0, Vec3::NEG_Y, 30.0).volume;
    assert!(lit > 500 && narrow.bounds().size().abs_diff_eq(Vec3::splat(10.0), 1e-4));
    assert!(!narrow.may_touch(&Aabb { min: Vec3::new(3.0, -2.0, 0.0), max: Vec3::new(4.0, -1.0, 1.0) }));
}

#[test]
fn a_narrow_spot_is_in_far_fewer_clusters_than_its_sphere() {
    let view = View::new(
        &Pose::looking_along(Vec3::ZERO, Vec3::NEG_Z),
        &Lens { fov: 1.0, near: 0.1, size: [1280, 720].into() },
    );
    let entries = |light: FrameLight| {
        let mut lists = LightLists::default();
        Clusters::default().assign(&[light; 2], &view, &mut lists);
        lists.entries.len()
    };
    let place = Vec3::new(0.0, 4.0, -10.0);
    assert!(entries(spot(place, 8.0, Vec3::NEG_Y, 10.0)) * 10 < entries(light(place, 8.0)));
}

#[test]
fn a_physical_light_with_no_range_ends_where_the_exposure_hides_it() {
    let mut lamp = Light::new(Vec3::ZERO, f32::INFINITY);
    (lamp.falloff, lamp.intensity) = (LightFalloff::Physical, 2.0);
    let radius = |exposure| FrameLight::new(&lamp, 0.0, Falloff::Own, exposure).volume.sphere.radius;
    assert_eq!([1.0, 4.0].map(radius), [32.0, 64.0]);
    for falloff in [Falloff::Range, Falloff::InverseSquare] {
        let shine = FrameLight::new(&lamp, 0.0, falloff, 1.0).arrival_at(Vec3::X * 2.0).color.x;
        assert!((shine - 0.5).abs() < 1e-5, "{falloff:?} matches it there: {shine}");
    }
}

#[test]
fn a_cluster_lists_every_light_that_reaches_into_it_however_they_crowd() {
    let (mut random, mut clusters, mut reached) = (Rng::with_seed(1), Clusters::default(), 0);
    let mut lists = LightLists::default();
    for (count, spread, range) in [(2, 5.0, 9.0), (300, 30.0, 8.0), (5000, 30.0, 2.0), (5000, 0.1, 30.0)].repeat(5) {
        let lights: Vec<FrameLight> = (0..count)
            .map(|index| {
                let (place, range) = (point(&mut random, spread), range * (0.1 + random.f32()));
                if index % 3 == 1 {
                    spot(place, range, point(&mut random, 1.0), 90.0 * random.f32())
                } else {
                    light(place, range)
                }
            })
            .collect();
        let view = view_in(&mut random, &Aabb { min: Vec3::splat(-6.0), max: Vec3::splat(6.0) });
        clusters.assign(&lights, &view, &mut lists);
        let grid = lists.grid;
        for _ in 0..200 {
            let pixel = Vec2::new(random.f32(), random.f32()) * view.size().as_vec2();
            let position = view.ray_through(pixel).at(0.2 + 40.0 * random.f32().powi(2));
            let slice = view.forward().dot(position - view.eye()).log2() * grid.slice_scale + grid.slice_bias;
            let cell = (pixel / grid.tile_pixels).extend(slice).as_uvec3().min(grid.counts - 1);
            let cluster = ((cell.z * grid.counts.y + cell.y) * grid.counts.x + cell.x) as usize;
            let list = &lists.entries[lists.starts[cluster] as usize..lists.starts[cluster + 1] as usize];
            for (index, _) in (0..).zip(&lights).filter(|(_, light)| light.volume.contains(position)) {
                assert!(list.binary_search(&index).is_ok());
                reached += 1;
            }
        }
    }
    assert!(reached > 100_000);
}

#[test]
fn clustering_makes_the_lists_far_shorter_than_the_lights_in_view() {
    let (mut random, mut lists) = (Rng::with_seed(3), LightLists::default());
    let lights: Vec<FrameLight> =
        (0..1000).map(|_| light(point(&mut random, 20.0) + Vec3::NEG_Z * 50.0, 2.0)).collect();
    let view = View::new(&Pose::default(), &Lens { fov: 1.0, near: 0.1, size: UVec2::new(640, 360) });
    Clusters::default().assign(&lights, &view, &mut lists);
    let longest = lists.starts.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap();
    assert!((1..30).contains(&longest), "{longest}");
}

#[test]
fn an_orbit_starts_at_plus_x_and_runs_anticlockwise_from_above() {
    let mut light = Light::new(Vec3::Y, 1.0);
    light.orbit = Some(Orbit { radius: 2.0, period: 8.0 });
    assert_eq!(light.position_at(0.0), Vec3::new(2.0, 1.0, 0.0));
    assert!(light.position_at(8e6 + 2.0).distance(Vec3::new(0.0, 1.0, -2.0)) < 1e-5);
}

#[test]
fn only_a_light_that_moved_has_its_shadow_redrawn() {
    let mut plan = ShadowCache::default();
    let view = View::new(&Pose::default(), &Lens { fov: 1.0, near: 0.1, size: UVec2::splat(100) });
    let mut faces_for = |heights: [f32; 3]| {
        plan.update(&mut heights.map(|height| light(Vec3::new(0.0, height, -4.0), 9.0)), &view, EXACT);
        plan.cubes.len() * 6
    };
    assert_eq!([faces_for([1.0, 2.0, 3.0]), faces_for([1.0, 2.0, 3.0]), faces_for([3.0, 2.5, 1.0])], [18, 0, 6]);
}

#[test]
fn shadows_fade_at_the_cut_off_and_never_pop() {
    let (mut plan, mut random) = (ShadowCache::default(), Rng::with_seed(2));
    let lights: Vec<FrameLight> = (0..150).map(|_| light(point(&mut random, 20.0), 8.0)).collect();
    let strengths = (0..4000).map(|step| {
        let pose = Pose { eye: Vec3::X * step as f32 * 0.002, yaw: step as f32 * 0.0004, pitch: 0.0 };
        let mut lights = lights.clone();
        plan.update(&mut lights, &View::new(&pose, &Lens { fov: 1.5, near: 0.1, size: UVec2::splat(100) }), EXACT);
        assert_eq!(lights.iter().filter(|light| light.shadow.is_some()).count(), SHADOW_BUDGET);
        lights.iter().map(|light| light.shadow.map_or(0.0, |shadow| shadow.strength)).collect::<Vec<_>>()
    });
    let strengths: Vec<_> = strengths.collect();
    assert!(
        strengths.windows(2).all(|pair| pair[0].iter().zip(&pair[1]).all(|(before, now)| (before - now).abs() < 0.06))
    );
    assert!(strengths[0].iter().zip(&strengths[3999]).any(|(&first, &last)| first == 1.0 && last == 0.0));
}

#[test]
fn lights_of_like_score_keep_sixteen_shadows_at_full_strength() {
    let view = View::new(&Pose::default(), &Lens { fov: 1.0, near: 0.1, size: UVec2::splat(100) });
    for step in [0.0, 0.001] {
        let mut lights: Vec<FrameLight> =
            (0..40).map(|index| light(Vec3::NEG_Z * (9.0 + step * index as f32), 5.0)).collect();
        ShadowCache::default().update(&mut lights, &view, EXACT);
        assert!(lights.iter().filter(|light| light.shadow.is_some_and(|shadow| shadow.strength == 1.0)).count() >= 16);
    }
}
