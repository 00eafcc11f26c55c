//! The library as a game uses it: its own cameras, boxes and doors, checked against rays.

use crate::support::{Soup, point, view_in};
use crate::trees::TempleTrees;
use abtview::camera::{ClipDepth, View};
use abtview::geometry::{Aabb, Frustum, Ray, Triangle};
use abtview::glam::camera::{lh, rh};
use abtview::glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use abtview::tree::{BuildParams, Forest, Mesh, TreeKind};
use abtview::visibility::{AutoCull, CullMode, CullOptions, Culler, Occluder, Scene, Simd};
use fastrand::Rng;

/// Large enough to be cut into strips.
const SIZE: UVec2 = UVec2::new(256, 144);
const ASPECT: f32 = 256.0 / 144.0;

struct Camera {
    name: &'static str,
    is_left_handed: bool,
    projection: Mat4,
    depth: ClipDepth,
    /// Whether `from_matrices` can tell all that it needs.
    is_plain: bool,
}

fn cameras() -> Vec<Camera> {
    use ClipDepth::{MinusOneToOne, OneToZero, ZeroToOne};
    type Orthographic = fn(f32, f32, f32, f32, f32, f32) -> Mat4;
    let lens = |make: fn(f32, f32, f32, f32) -> Mat4, near, far| make(1.0, ASPECT, near, far);
    let flat = |make: Orthographic, near, far| make(-20.0, 28.0, -10.0, 17.0, near, far);
    let camera = |name, is_left_handed, projection, depth, is_plain| Camera {
        name,
        is_left_handed,
        projection,
        depth,
        is_plain,
    };
    let stereo = lens(rh::proj::directx::perspective, 2.0, 90.0) * Mat4::from_translation(Vec3::X * 3.0);
    vec![
        camera("right-handed", false, lens(rh::proj::directx::perspective, 2.0, 90.0), ZeroToOne, true),
        camera("reversed", false, lens(rh::proj::directx::perspective, 90.0, 2.0), OneToZero, true),
        camera("left-handed", true, lens(lh::proj::directx::perspective, 2.0, 90.0), ZeroToOne, true),
        camera("Y down", false, rh::proj::vulkan::perspective_infinite(1.0, ASPECT, 2.0), ZeroToOne, true),
        camera("left-handed, Y down", true, lens(lh::proj::vulkan::perspective, 2.0, 90.0), ZeroToOne, true),
        camera("off centre", false, rh::proj::directx::frustum(-0.5, 3.0, -1.5, 0.5, 2.0, 90.0), ZeroToOne, true),
        camera("stereo", false, stereo, ZeroToOne, true),
        camera("OpenGL", false, lens(rh::proj::opengl::perspective, 2.0, 90.0), MinusOneToOne, false),
        camera("flat", false, flat(rh::proj::directx::orthographic, 1.0, 90.0), ZeroToOne, true),
        camera("flat, reversed", false, flat(rh::proj::directx::orthographic, 90.0, 1.0), OneToZero, true),
        camera("flat, left-handed", true, flat(lh::proj::directx::orthographic, 0.0, 90.0), ZeroToOne, true),
        camera("flat, Y down", false, flat(rh::proj::vulkan::orthographic, 0.5, 90.0), ZeroToOne, true),
        camera("flat, OpenGL", false, flat(rh::proj::opengl::orthographic, -50.0, 50.0), MinusOneToOne, false),
        camera("cascade", false, flat(rh::proj::directx::orthographic, -70.0, -2.0), ZeroToOne, false),
    ]
}

impl Camera {
    fn placed(&self, random: &mut Rng) -> Mat4 {
        let look = if self.is_left_handed { lh::view::look_at_mat4 } else { rh::view::look_at_mat4 };
        look(point(random, 20.0), point(random, 10.0), Vec3::Y)
    }

    fn view(&self, placed: Mat4) -> View {
        match self.depth {
            _ if self.is_plain => View::from_matrices(placed, self.projection, SIZE),
            ClipDepth::MinusOneToOne => View::from_opengl_matrices(placed, self.projection, SIZE),
            depth => {
                View::from_arrays(placed.to_cols_array_2d(), self.projection.to_cols_array_2d(), SIZE.into(), depth)
            }
        }
    }

    /// Through the middle of each pixel, from the near plane at 0 to the far one at 1. It uses nothing of `View`.
    fn rays(&self, placed: Mat4) -> Vec<Ray> {
        let world_from_clip = (self.projection.as_dmat4() * placed.as_dmat4()).inverse();
        let ends = match self.depth {
            ClipDepth::OneToZero => [1.0, 1e-3],
            ClipDepth::MinusOneToOne => [-1.0, 0.999],
            _ => [0.0, 0.999],
        };
        let pixels = (0..SIZE.y).flat_map(|y| (0..SIZE.x).map(move |x| UVec2::new(x, y).as_dvec2() + 0.5));
        let ray = |pixel: abtview::glam::DVec2| {
            let clip = pixel / SIZE.as_dvec2() * 2.0 - 1.0;
            let [near, far] = ends.map(|depth| world_from_clip.project_point3(clip.extend(depth)).as_vec3());
            Ray { origin: near, direction: far - near }
        };
        pixels.map(ray).collect()
    }
}

fn occlusion(one_sided: bool) -> CullOptions {
    let mut options = CullOptions::new(CullMode::Occlusion);
    options.one_sided = one_sided;
    options
}

fn small_box(random: &mut Rng) -> Aabb {
    let middle = point(random, 50.0);
    Aabb::around([middle + point(random, 1.5), middle + point(random, 1.5)])
}

fn walls() -> Soup {
    Soup::new(1500, 3, |random| {
        let (center, size) = (point(random, 50.0), 2.0 + 25.0 * random.f32().powi(3));
        std::array::from_fn(|_| center + point(random, size))
    })
}

#[test]
fn with_any_camera_nothing_visible_is_called_hidden_and_most_hidden_boxes_are() {
    let (soup, mut random, mut culler) = (walls(), Rng::with_seed(1), Culler::default());
    let forest = Forest::build(TreeKind::Abt, &soup.mesh(), &BuildParams::with_leaf_size(2)).unwrap();
    let scene = Scene { forest: &forest, positions: &soup.positions, surfaces: &[] };
    for camera in cameras() {
        let (name, mut hidden, mut found) = (camera.name, 0, 0);
        for one_sided in [false, true, true] {
            let placed = camera.placed(&mut random);
            let view = camera.view(placed);
            culler.cull(&scene, &view, &occlusion(one_sided));
            let kept: Vec<u32> = culler.kept_leaves().collect();
            let reach = |ray: &Ray| {
                let hit = forest.cast_ray_where(&soup.positions, ray, 1.0, |hit| {
                    let triangle = Triangle::indexed(&soup.positions, forest.triangles()[hit.triangle as usize]);
                    !one_sided || triangle.scaled_normal().dot(ray.direction) < 0.0
                });
                assert!(hit.is_none_or(|hit| kept.binary_search(&hit.leaf).is_ok()), "{name}: {hit:?}");
                hit.map_or(1.0, |hit| hit.distance)
            };
            let rays = camera.rays(placed);
            let reaches: Vec<f32> = rays.iter().map(reach).collect();

            let in_frustum = |bounds: &Aabb| !view.frustum().excludes(bounds);
            let boxes: Vec<Aabb> =
                std::iter::repeat_with(|| small_box(&mut random)).filter(in_frustum).take(60).collect();
            for bounds in &boxes {
                let shows =
                    rays.iter().zip(&reaches).any(|(ray, &reach)| ray.enters(bounds).is_some_and(|at| at < reach));
                assert!(culler.is_visible(bounds) || !shows, "{name}: {bounds:?}");
                hidden += usize::from(!shows);
            }
            found += boxes.len() - culler.visible_among(&boxes).count();
        }
        assert!(hidden > 50 && found * 3 > hidden * 2, "{name}: {found} of {hidden} hidden boxes were found");
    }
}

#[test]
fn every_camera_has_its_own_near_plane_and_rays_and_the_same_bits_on_every_path() {
    let (soup, mut random) = (walls(), Rng::with_seed(2));
    let forest = Forest::build(TreeKind::Abt, &soup.mesh(), &BuildParams::with_leaf_size(16)).unwrap();
    let scene = Scene { forest: &forest, positions: &soup.positions, surfaces: &[] };
    for camera in cameras() {
        let (name, placed) = (camera.name, camera.placed(&mut random));
        let (view, rays) = (camera.view(placed), camera.rays(placed));
        let is_y_down = camera.projection.y_axis.y < 0.0;
        let top_left = rays[if is_y_down { 0 } else { (SIZE.x * (SIZE.y - 1)) as usize }];
        let (ours, along) = (view.ray_through(Vec2::splat(0.5)), top_left.direction.normalize());
        assert!(ours.direction.abs_diff_eq(along, 1e-3), "{name}");
        assert!((top_left.origin - ours.origin).reject_from(along).length() < 1e-3, "{name}");
        assert!(((top_left.origin - view.eye()).dot(view.forward()) - view.near()).abs() < 1e-3, "{name}");
        let is_outside = |step: f32| view.frustum().distance_outside(top_left.origin + along * step) > 0.0;
        assert!(is_outside(-0.01) && !is_outside(0.01), "{name}");

        let [plain, fast] = [Simd::Off, Simd::Native].map(|simd| {
            let (mut culler, mut options) = (Culler::default(), occlusion(false));
            options.simd = simd;
            culler.cull(&scene, &view, &options);
            culler
        });
        assert!(plain.occlusion_buffer().is_some() && plain.occlusion_buffer() == fast.occlusion_buffer(), "{name}");
        assert_eq!((plain.list().draws(), plain.stats().work), (fast.list().draws(), fast.stats().work), "{name}");
    }
}

#[test]
fn a_matrix_that_makes_no_sense_culls_nothing_and_one_in_doubt_culls_by_its_frustum() {
    let (soup, mut culler) = (walls(), Culler::default());
    let forest = Forest::build(TreeKind::Abt, &soup.mesh(), &BuildParams::with_leaf_size(2)).unwrap();
    let scene = Scene { forest: &forest, positions: &soup.positions, surfaces: &[] };
    let good = rh::proj::directx::perspective(1.0, ASPECT, 1.0, 90.0);
    let singular = Mat4::from_diagonal(Vec4::new(1.0, 0.0, 1.0, 1.0));
    let broken = [Mat4::ZERO, Mat4::NAN, singular, Mat4::from_translation(Vec3::X * f32::INFINITY)];
    let views = broken.into_iter().flat_map(|broken| [(broken, good), (Mat4::IDENTITY, broken)]);
    for (placed, projection) in views.chain([(good, good), (Mat4::IDENTITY, -Mat4::IDENTITY)]) {
        let list = culler.cull(&scene, &View::from_matrices(placed, projection, SIZE), &occlusion(false));
        assert_eq!(list.triangles(), soup.triangles.len(), "{placed} {projection}");
        assert!(culler.is_visible(&Aabb::around([Vec3::Z * 9.0])));
    }
    assert!(broken.iter().all(|&matrix| Frustum::from_matrix(matrix).planes().is_empty()));

    let mut tilted = good;
    tilted.x_axis.z = 0.3;
    let symmetric = rh::proj::directx::orthographic(-9.0, 9.0, -9.0, 9.0, -40.0, 40.0);
    let lopsided = rh::proj::directx::orthographic(-9.0, 9.0, -9.0, 9.0, -40.0, 4.0);
    for (projection, size) in
        [(tilted, SIZE), (symmetric, SIZE), (lopsided, SIZE), (good, UVec2::ZERO), (good, UVec2::MAX)]
    {
        let kept =
            culler.cull(&scene, &View::from_matrices(Mat4::IDENTITY, projection, size), &occlusion(false)).clone();
        assert_eq!(
            kept.draws(),
            culler.cull_frustum(&scene, &Frustum::from_array(projection.to_cols_array_2d())).draws()
        );
        assert!((1..soup.triangles.len()).contains(&kept.triangles()));
    }
}

#[test]
fn a_door_hides_the_level_and_boxes_only_where_it_is() {
    let far_off = [[-1.0, -1.0, -20.0], [1.0, -1.0, -20.0], [0.0, 1.0, -20.0]];
    let forest = Forest::build(TreeKind::Abt, &Mesh::from_arrays(&far_off, &[[0, 1, 2]], &[]), &BuildParams::default());
    let (forest, mut culler) = (forest.unwrap(), Culler::default());
    let scene = Scene::from_arrays(&forest, &far_off, &[]);
    let view = View::from_matrices(Mat4::IDENTITY, rh::proj::directx::perspective(1.0, ASPECT, 0.1, 90.0), SIZE);
    let [before, behind, beside] = [[0.0, 0.0, -3.0], [0.0, 0.0, -9.0], [7.0, 0.0, -9.0]]
        .map(|at| Aabb::around([at.into(), Vec3::from(at) + 0.2]));
    assert!(culler.is_visible(&behind), "before the first frame");

    let panel = [[-2.0, -2.0, 0.0], [2.0, -2.0, 0.0], [2.0, 2.0, 0.0], [-2.0, 2.0, 0.0]];
    let mut door = [Occluder::from_arrays(&panel, &[[0, 1, 2], [0, 2, 3], [0, 1, 99]], Mat4::ZERO.to_cols_array_2d())];
    let shut = Mat4::from_translation(Vec3::Z * -5.0);
    for (matrix, one_sided, hides) in [
        (shut, true, true),
        (shut * Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0)), true, true),
        (shut * Mat4::from_rotation_y(3.0), false, true),
        (shut * Mat4::from_rotation_y(3.0), true, false),
        (shut * Mat4::from_translation(Vec3::X * -3.0), false, false),
        (Mat4::NAN, false, false),
    ] {
        door[0].move_to_array(matrix.to_cols_array_2d());
        let drawn = culler.cull_with_occluders(&scene, &view, &occlusion(one_sided), &door).triangles();
        assert_eq!((drawn == 0, !culler.is_visible(&behind)), (hides, hides), "{matrix}");
        assert!([&before, &beside, door[0].bounds()].into_iter().all(|bounds| culler.is_visible(bounds)));
    }

    door[0].move_to(shut);
    culler.cull_with_occluders(&scene, &view, &occlusion(false), &door);
    let odd = [Aabb::EMPTY, Aabb { min: Vec3::NAN, ..behind }, Aabb { min: behind.max, max: behind.min }];
    assert!(odd.iter().all(|bounds| culler.is_visible(bounds)));
    let answers = std::thread::scope(|scope| {
        [&before, &behind].map(|bounds| scope.spawn(|| culler.is_visible(bounds))).map(|thread| thread.join().unwrap())
    });
    assert_eq!(answers, [true, false]);
    let at_the_back = Aabb::from_arrays([0.0, 0.0, 5.0], [1.0, 1.0, 6.0]);
    for (mode, visible) in [(CullMode::Frustum, &[0][..]), (CullMode::None, &[0, 1])] {
        culler.cull_with_occluders(&scene, &view, &CullOptions::new(mode), &door);
        assert_eq!(culler.visible_among(&[behind, at_the_back]).collect::<Vec<_>>(), visible);
    }
}

/// Culls the temple from seeded cameras, with the usual options and with changed ones.
fn compare(change: impl Fn(&mut CullOptions), mut check: impl FnMut(&Culler, &Culler)) {
    let (temple, mut random, mut cullers) =
        (TempleTrees::new(TreeKind::Abt), Rng::with_seed(3), <[Culler; 2]>::default());
    let mut options = [occlusion(false); 2];
    change(&mut options[1]);
    for _ in 0..60 {
        let view = view_in(&mut random, &temple.scene().forest.bounds());
        cullers.iter_mut().zip(&options).for_each(|(culler, options)| _ = culler.cull(&temple.scene(), &view, options));
        check(&cullers[0], &cullers[1]);
    }
}

#[test]
fn a_second_core_changes_nothing_even_when_cullers_compete_for_it() {
    let same = |two: &Culler, one: &Culler| {
        assert!(two.occlusion_buffer() == one.occlusion_buffer());
        assert_eq!((two.list().draws(), two.stats()), (one.list().draws(), one.stats()));
    };
    std::thread::scope(|scope| {
        (0..3).for_each(|_| _ = scope.spawn(|| compare(|options| options.second_core = false, same)))
    });
}

#[test]
fn a_panic_while_culling_reaches_the_caller_and_leaves_the_second_core_working() {
    let temple = TempleTrees::new(TreeKind::Abt);
    let (scene, projection) = (temple.scene(), rh::proj::directx::perspective(1.0, ASPECT, 0.1, 900.0));
    let view = View::from_matrices(rh::view::look_at_mat4(Vec3::splat(40.0), Vec3::ZERO, Vec3::Y), projection, SIZE);
    let cull = |scene: Scene| Culler::default().cull(&scene, &view, &occlusion(false)).triangles();
    let usual = cull(scene);
    assert!(std::panic::catch_unwind(|| cull(Scene { positions: &[], ..scene })).is_err());
    assert_eq!(cull(scene), usual);
}

#[test]
fn a_work_budget_is_kept_and_still_hides_something() {
    const BUDGET: usize = 20_000;
    let (mut most, mut hidden) = (0, 0);
    compare(
        |options| options.work_budget = BUDGET,
        |free, bounded| {
            assert!(bounded.stats().work < BUDGET * 11 / 10, "{:?}", bounded.stats());
            most = free.stats().work.max(most);
            hidden += bounded.stats().triangles_in_frustum - bounded.list().triangles();
        },
    );
    assert!(most > 3 * BUDGET && hidden > 100_000, "{most}, {hidden}");
    compare(
        |options| options.work_budget = 0,
        |_, none| assert_eq!(none.list().triangles(), none.stats().triangles_in_frustum),
    );
}

#[test]
fn deferring_back_faces_draws_far_fewer_occluders_and_hides_as_much() {
    let (mut occluders, mut kept) = ([0; 2], [0; 2]);
    compare(
        |options| options.defers_back_faces = false,
        |deferred, plain| {
            for (index, culler) in [deferred, plain].into_iter().enumerate() {
                occluders[index] += culler.stats().occluders;
                kept[index] += culler.list().triangles();
            }
        },
    );
    assert!(occluders[0] * 4 < occluders[1] * 3 && kept[0] * 100 < kept[1] * 103, "{occluders:?}, {kept:?}");
}

#[test]
#[cfg_attr(not(feature = "viewer"), ignore = "needs the full temple, which only the viewer can generate")]
fn auto_cull_occludes_a_level_for_a_slow_renderer_and_not_for_a_fast_one() {
    let (temple, mut culler) = (TempleTrees::new(TreeKind::Abt), Culler::default());
    let placed = rh::view::look_at_mat4(Vec3::new(0.0, 1.7, 20.0), Vec3::Y, Vec3::Y);
    let view = View::from_matrices(placed, rh::proj::directx::perspective(1.0, ASPECT, 0.1, 900.0), SIZE);
    let occludes = [AutoCull::SOFTWARE, AutoCull::DISCRETE_GPU, usize::MAX].map(|break_even| {
        let drawn = AutoCull::new(break_even).cull(&mut culler, &temple.scene(), &view, &CullOptions::default(), &[]);
        drawn.triangles() < culler.stats().triangles_in_frustum
    });
    assert_eq!(occludes, [true, false, false]);
}

#[test]
fn occluders_and_boxes_of_any_size_are_accepted_and_a_large_occluder_is_held_to_the_budget() {
    let (soup, mut random, mut culler) = (walls(), Rng::with_seed(4), Culler::default());
    let forest =
        Forest::build(TreeKind::Abt, &Mesh { triangles: &[], materials: &[], ..soup.mesh() }, &BuildParams::default());
    let scene = Scene { forest: &forest.unwrap(), positions: &[], surfaces: &[] };
    let mut wild = || {
        point(&mut random, 5.0)
            * Vec3::from_array([(); 3].map(|()| random.choice([1.0, 1.0, 1e9, 1e20, 1e37]).unwrap()))
    };
    for (camera, simd) in cameras().iter().zip([Simd::Off, Simd::Native, Simd::Off].into_iter().cycle()) {
        let (view, mut options) = (camera.view(Mat4::IDENTITY), occlusion(false));
        options.simd = simd;
        for _ in 0..40 {
            let occluder = Occluder::new(&[wild(), wild(), wild()], &[[0, 1, 2]], Mat4::IDENTITY);
            culler.cull_with_occluders(&scene, &view, &options, &[occluder]);
            let on_near_plane = view.eye() + view.forward() * view.near();
            assert!(culler.is_visible(&Aabb::around([wild(), wild(), on_near_plane - 9.0, on_near_plane + 9.0])));
        }
    }

    let (view, mut options) = (cameras()[0].view(Mat4::IDENTITY), occlusion(false));
    options.occluder_budget = 200;
    culler.cull_with_occluders(
        &scene,
        &view,
        &options,
        &[Occluder::new(&soup.positions, &soup.triangles, Mat4::IDENTITY)],
    );
    assert!((50..=200).contains(&culler.stats().occluders), "{:?}", culler.stats());
}
