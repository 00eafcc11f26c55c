use crate::support::{Soup, bytes_allocated_by, point, view_in};
use crate::trees::{KINDS, TEMPLE_GROUNDS, TempleTrees};
use abtview::camera::{Lens, Pose, View};
use abtview::geometry::{Aabb, Plane, Side};
use abtview::glam::{UVec2, Vec2, Vec3, camera::rh};
use abtview::tree::{BuildParams, Forest, TreeKind};
use abtview::visibility::{AutoCull, BlendOrder, CullMode, CullOptions, Culler, Fate, Scene, Simd, Surface};
use fastrand::Rng;

const ALL_PATHS: [Simd; 3] = [Simd::Off, Simd::Portable, Simd::Native];

fn options(mode: CullMode, simd: Simd) -> CullOptions {
    let mut options = CullOptions::new(mode);
    options.simd = simd;
    options
}

#[test]
fn one_corner_answers_as_all_eight_do() {
    let mut random = Rng::with_seed(1);
    for round in 0..100_000 {
        // Whole numbers put corners exactly on the plane, and zeros in the normal.
        let mut vector = || if round % 2 == 0 { point(&mut random, 3.0) } else { point(&mut random, 3.0).round() };
        let (plane, bounds) = (Plane { normal: vector(), offset: vector().x }, Aabb::around([vector(), vector()]));
        let behind = bounds.corners().iter().filter(|&&corner| plane.distance(corner) < 0.0).count();
        assert_eq!(plane.excludes(&bounds), behind == 8);
        assert_eq!(plane.classify(&bounds), [Side::InFront, Side::Across, Side::Behind][behind.div_ceil(7)]);
    }
}

#[test]
fn the_masked_walk_keeps_what_a_loop_over_the_leaves_keeps() {
    let (soup, mut random, mut culler) = (Soup::scattered(30_000), Rng::with_seed(2), Culler::default());
    for kind in KINDS {
        let forest = Forest::build(kind, &soup.mesh(), &BuildParams::with_leaf_size(8)).unwrap();
        let scene = Scene { forest: &forest, positions: &soup.positions, surfaces: &[] };
        for _ in 0..100 {
            let view = view_in(&mut random, &forest.bounds());
            let frustum = view.frustum();
            let leaves: Vec<u32> =
                (0..forest.leaf_count() as u32).filter(|&leaf| !frustum.excludes(forest.leaf_bounds(leaf))).collect();
            let mut triangles: Vec<u32> = leaves
                .iter()
                .flat_map(|&leaf| forest.leaf_batches(leaf))
                .flat_map(|batch| batch.triangles.clone())
                .collect();
            triangles.sort_unstable();
            for simd in ALL_PATHS {
                let draws = culler.cull(&scene, &view, &options(CullMode::Frustum, simd)).draws();
                assert!(draws.iter().flat_map(|draw| draw.triangles.clone()).eq(triangles.iter().copied()));
                assert!(
                    draws
                        .windows(2)
                        .all(|pair| pair[0].material != pair[1].material
                            || pair[0].triangles.end < pair[1].triangles.start),
                    "neighbours merge"
                );
                assert!(culler.kept_leaves().eq(leaves.iter().copied()));
            }
        }
    }
}

#[test]
#[cfg_attr(not(feature = "viewer"), ignore = "needs the full temple, which only the viewer can generate")]
fn every_path_fills_the_occlusion_buffer_with_the_same_bits() {
    let (temple, mut random) = (TempleTrees::new(TreeKind::Abt), Rng::with_seed(3));
    let (scene, mut cullers, mut hidden) = (temple.scene(), <[Culler; 3]>::default(), 0);
    for round in 0..120 {
        let view = view_in(&mut random, &TEMPLE_GROUNDS);
        for (culler, simd) in cullers.iter_mut().zip(ALL_PATHS) {
            let mut options = options(CullMode::Occlusion, simd);
            (options.multisampled, options.one_sided) = (round % 2 == 0, round % 3 == 0);
            culler.cull(&scene, &view, &options);
        }
        for culler in &cullers[1..] {
            assert!(culler.occlusion_buffer() == cullers[0].occlusion_buffer(), "round {round}");
            assert_eq!(culler.list().draws(), cullers[0].list().draws());
        }
        hidden += cullers[0].stats().triangles_in_frustum - cullers[0].list().triangles();
    }
    assert!(hidden > 1_000_000);
}

#[test]
fn whatever_a_ray_through_a_pixel_meets_first_is_kept() {
    let (soup, mut random, mut culler) = (Soup::scattered(20_000), Rng::with_seed(4), Culler::default());
    let forest = Forest::build(TreeKind::Abt, &soup.mesh(), &BuildParams::with_leaf_size(4)).unwrap();
    let (mut in_frustum, mut drawn) = (0, 0);
    for _ in 0..30 {
        let view = view_in(&mut random, &forest.bounds());
        culler.cull(
            &Scene { forest: &forest, positions: &soup.positions, surfaces: &[] },
            &view,
            &CullOptions::new(CullMode::Occlusion),
        );
        in_frustum += culler.stats().triangles_in_frustum;
        drawn += culler.list().triangles();
        let kept: Vec<u32> = culler.kept_leaves().collect();
        for _ in 0..500 {
            let ray =
                view.ray_through(UVec2::new(random.u32(..view.size().x), random.u32(..view.size().y)).as_vec2() + 0.5);
            let hit = forest.cast_ray(&soup.positions, &ray, f32::INFINITY).filter(|hit| hit.distance > 0.1);
            assert!(hit.is_none_or(|hit| kept.binary_search(&hit.leaf).is_ok()));
        }
    }
    assert!(drawn < in_frustum * 9 / 10, "occlusion kept {drawn} of {in_frustum}");
}

/// Layers of one triangle each, from z = −1 back, in materials 0, 1, 0, 1 and so on.
fn layers(count: u32) -> Soup {
    let mut z = 0.0;
    let mut soup = Soup::new(count, 1, |_| {
        z -= 1.0;
        [Vec2::new(-9.0, -9.0), Vec2::new(9.0, -9.0), Vec2::new(0.0, 9.0)].map(|corner| corner.extend(z))
    });
    soup.materials = (0..count).map(|index| index % 2).collect();
    soup
}

fn ahead() -> View {
    View::new(&Pose::default(), &Lens { fov: 1.0, near: 0.1, size: UVec2::new(200, 100) })
}

#[test]
fn only_solid_surfaces_occlude() {
    let soup = layers(2);
    let forest = Forest::build(TreeKind::Abt, &soup.mesh(), &BuildParams::default()).unwrap();
    for (front, drawn) in
        [(Surface::Solid, &[0][..]), (Surface::CutOut, &[0, 1]), (Surface::Blended, &[0, 1]), (Surface::Hidden, &[1])]
    {
        let scene = Scene { forest: &forest, positions: &soup.positions, surfaces: &[front] };
        let mut culler = Culler::default();
        assert!(
            culler
                .cull(&scene, &ahead(), &CullOptions::new(CullMode::Occlusion))
                .draws()
                .iter()
                .map(|draw| &draw.material)
                .eq(drawn)
        );
    }
}

#[test]
fn a_node_is_kept_occluded_or_outside_as_its_best_leaf_is() {
    let mut soup = layers(4);
    soup.positions[9..].iter_mut().for_each(|position| position.z = 5.0);
    let forest = Forest::build(TreeKind::Abt, &soup.mesh(), &BuildParams::with_leaf_size(1)).unwrap();
    let scene = Scene { forest: &forest, positions: &soup.positions, surfaces: &[] };
    let leaf_of =
        |triangle| forest.leaf_node(forest.sources().iter().position(|&source| source == triangle).unwrap() as u32);
    let nodes: Vec<u32> = (0..4).map(leaf_of).chain(forest.roots()).collect();
    use Fate::{Kept, Occluded, Outside};
    for (mode, expected) in [
        (CullMode::Occlusion, [Kept, Occluded, Occluded, Outside, Kept, Occluded]),
        (CullMode::Frustum, [Kept, Kept, Kept, Outside, Kept, Kept]),
        (CullMode::None, [Kept; 6]),
    ] {
        let mut culler = Culler::default();
        culler.cull(&scene, &ahead(), &CullOptions::new(mode));
        assert_eq!(nodes.iter().map(|&node| culler.fate(&forest, node)).collect::<Vec<_>>(), expected, "{mode:?}");
    }
}

#[test]
fn blended_triangles_come_back_to_front_across_materials() {
    for (count, leaf_size) in [(9, 64), (BlendOrder::MOST_SORTED_TRIANGLES as u32 + 1, 1)] {
        let soup = layers(count);
        let forest = Forest::build(TreeKind::Abt, &soup.mesh(), &BuildParams::with_leaf_size(leaf_size)).unwrap();
        let scene = Scene { forest: &forest, positions: &soup.positions, surfaces: &[Surface::Blended; 2] };
        let (mut culler, mut order) = (Culler::default(), BlendOrder::new(&scene));
        let draws = order.sort(culler.cull(&scene, &ahead(), &CullOptions::default()), Vec3::ZERO);
        assert!(
            draws
                .iter()
                .flat_map(|draw| draw.triangles.clone())
                .map(|index| forest.sources()[index as usize])
                .eq((0..count).rev())
        );
    }
}

#[test]
fn of_blended_faces_back_to_back_only_the_front_is_drawn_however_many_there_are() {
    for count in [9, BlendOrder::MOST_SORTED_TRIANGLES as u32] {
        let mut soup = layers(count);
        soup.triangles.extend(soup.triangles.clone().into_iter().map(|[a, b, c]| [c, b, a]));
        soup.materials.extend_from_within(..);
        let forest = Forest::build(TreeKind::Abt, &soup.mesh(), &BuildParams::default()).unwrap();
        let scene = Scene { forest: &forest, positions: &soup.positions, surfaces: &[Surface::Blended; 2] };
        let (mut culler, mut order) = (Culler::default(), BlendOrder::new(&scene));
        let draws = order.sort(culler.cull(&scene, &ahead(), &CullOptions::default()), Vec3::ZERO);
        let drawn = draws.iter().flat_map(|draw| forest.triangles_in(&draw.triangles));
        let faces_camera = |&corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| soup.positions[corner as usize]);
            (b - a).cross(c - a).dot(a) < 0.0
        };
        assert!(drawn.clone().count() == count as usize && drawn.clone().all(faces_camera));
    }
}

#[test]
fn a_games_own_matrices_give_its_frustum() {
    let view_from_world = rh::view::look_at_mat4(Vec3::new(5.0, 0.0, 0.0), Vec3::new(5.0, 0.0, -1.0), Vec3::Y);
    let view = View::from_matrices(
        view_from_world,
        rh::proj::directx::perspective(1.0, 2.0, 0.5, 100.0),
        UVec2::new(200, 100),
    );
    assert!((view.near() - 0.5).abs() < 1e-4);
    let is_out = |z: f32| view.frustum().excludes(&Aabb::around([Vec3::new(5.0, 0.0, z)]));
    assert_eq!([1.0, -0.4, -50.0, -101.0].map(is_out), [true, true, false, true]);
    assert_eq!((view.frustum().planes().len(), ahead().frustum().planes().len()), (6, 5));
}

#[test]
fn auto_occludes_only_where_it_pays_and_does_not_flip() {
    let switches = |break_even, frame: &dyn Fn(usize) -> [usize; 2]| {
        let (mut auto, mut modes) = (AutoCull::new(break_even), Vec::new());
        for [in_frustum, visible] in (0..10_000).map(frame) {
            let mode = auto.mode(|| in_frustum);
            auto.observe(in_frustum, if mode == CullMode::Occlusion { visible } else { in_frustum });
            modes.push(mode);
        }
        modes.dedup();
        modes
    };
    assert_eq!(switches(AutoCull::DISCRETE_GPU, &|_| [250_000, 50_000]), [CullMode::Frustum]);
    assert_eq!(switches(AutoCull::SOFTWARE, &|_| [250_000, 50_000]), [CullMode::Occlusion]);
    assert_eq!(
        switches(AutoCull::SOFTWARE, &|frame| [[19_000, 2000], [21_000, 2000]][frame / 40 % 2]).len(),
        2,
        "near the threshold"
    );
    assert!(
        switches(AutoCull::SOFTWARE, &|_| [250_000, 250_000]).len() <= 6,
        "open terrain is retried ever more rarely"
    );
}

#[test]
fn culling_allocates_nothing_after_the_first_frame() {
    let mut random = Rng::with_seed(5);
    for temple in KINDS.map(TempleTrees::new) {
        let scene = temple.scene();
        let (mut culler, mut order) = (Culler::default(), BlendOrder::new(&scene));
        for frame in 0..50 {
            let view = View::new(
                &crate::support::pose_in(&mut random, &TEMPLE_GROUNDS),
                &Lens { fov: 1.0, near: 0.02, size: UVec2::new(320, 180) },
            );
            let options = CullOptions::new(CullMode::Occlusion);
            let bytes = bytes_allocated_by(|| _ = order.sort(culler.cull(&scene, &view, &options), view.eye()));
            assert_eq!(bytes == 0, frame > 0);
        }
    }
}
