use crate::support::{Soup, TEMPLE, point, view_in};
use abtview::geometry::{Aabb, Ray, Sphere, Triangle};
use abtview::glam::{Vec3, Vec3Swizzles};
use abtview::level::Transparency;
use abtview::tree::{BuildError, BuildParams, Forest, InvalidForest, Mesh, SplitRule, SplitWeights, TreeKind};
use abtview::visibility::{Scene, Surface};
use fastrand::Rng;

pub const KINDS: [TreeKind; 2] = [TreeKind::Abt, TreeKind::Octree];

/// The temple's buildings, without the land round them.
pub const TEMPLE_GROUNDS: Aabb = Aabb { min: Vec3::new(-21.0, -1.0, -44.0), max: Vec3::new(21.0, 13.0, 44.0) };

/// The temple, ready to be culled.
pub struct TempleTrees {
    forest: Forest,
    surfaces: Vec<Surface>,
}

impl TempleTrees {
    pub fn new(kind: TreeKind) -> Self {
        let surfaces = TEMPLE.materials.iter().map(|material| match material.look.transparency {
            Transparency::Solid => Surface::Solid,
            Transparency::CutOut => Surface::CutOut,
            Transparency::Blended => Surface::Blended,
        });
        let forest = Forest::build(kind, &Mesh::from(&TEMPLE.geometry), &BuildParams::default()).unwrap();
        Self { forest, surfaces: surfaces.collect() }
    }

    pub fn scene(&self) -> Scene<'_> {
        Scene { forest: &self.forest, positions: &TEMPLE.geometry.positions, surfaces: &self.surfaces }
    }
}

fn assert_valid(soup: &Soup) {
    for kind in KINDS {
        for leaf_size in [1, 7, 256] {
            let forest = Forest::build(kind, &soup.mesh(), &BuildParams::with_leaf_size(leaf_size)).unwrap();
            assert_eq!(forest.validate(&soup.mesh()), Ok(()), "{kind:?} at {leaf_size}");
            assert!(forest.batches().is_sorted_by_key(|batch| batch.material));
        }
    }
}

#[test]
fn scattered_triangles_are_each_in_one_leaf_that_contains_them() {
    [1, 2, 100, 60_000].into_iter().for_each(|count| assert_valid(&Soup::scattered(count)));
}

#[test]
fn coincident_triangles_are_halved_by_count() {
    assert_valid(&Soup::new(20_000, 1, |_| Vec3::AXES));
}

#[test]
fn flat_and_zero_area_triangles_are_kept() {
    assert_valid(&Soup::new(3000, 2, |random| std::array::from_fn(|_| point(random, 9.0).with_y(0.0))));
    assert_valid(&Soup::new(3000, 2, |random| [point(random, 9.0); 3]));
}

#[test]
fn huge_triangles_and_wild_scales_stay_within_the_depth_cap() {
    assert_valid(&Soup::new(500, 2, |random| std::array::from_fn(|_| point(random, 1.0) * f32::MAX)));
    assert_valid(&Soup::new(3000, 1, |random| [Vec3::splat(2_f32.powi(random.i32(-120..120))); 3]));
}

#[test]
fn an_empty_mesh_gives_an_empty_forest() {
    assert_valid(&Soup::default());
}

#[test]
fn vector_instructions_do_not_change_the_trees() {
    let mesh = Mesh::from(&TEMPLE.geometry);
    let mut portable = BuildParams::default();
    portable.simd = false;
    for kind in KINDS {
        assert!(Forest::build(kind, &mesh, &portable) == Forest::build(kind, &mesh, &BuildParams::default()));
    }
}

#[test]
fn the_scalar_and_the_vector_score_choose_the_same_planes() {
    let flat = Soup::new(3000, 2, |random| std::array::from_fn(|_| point(random, 9.0).with_y(0.0)));
    let scattered = Soup::scattered(20_000);
    let every_term = SplitWeights { axis: 0.2, volume: 0.3, balance: 0.2, straddle: 0.5, area: 0.6, fill: 0.4 };
    for mesh in [Mesh::from(&TEMPLE.geometry), scattered.mesh(), flat.mesh()] {
        for weights in [SplitWeights::default(), SplitWeights::FLEISZ, every_term] {
            let [scalar, vector] = [SplitRule::ScalarScore, SplitRule::VectorScore].map(|rule| {
                let mut params = BuildParams::with_leaf_size(24);
                (params.weights, params.split_rule) = (weights, rule);
                Forest::build(TreeKind::Abt, &mesh, &params).unwrap()
            });
            assert!(scalar == vector, "{weights:?}");
        }
    }
}

/// What frustum culling keeps of the temple, summed over seeded views.
#[derive(Debug, Default)]
struct Kept {
    triangles: usize,
    batches: usize,
}

fn kept(kind: TreeKind, params: &BuildParams) -> Kept {
    let forest = Forest::build(kind, &Mesh::from(&TEMPLE.geometry), params).unwrap();
    let (mut random, mut kept) = (Rng::with_seed(3), Kept::default());
    for _ in 0..200 {
        let view = view_in(&mut random, &forest.bounds());
        let leaves = (0..forest.leaf_count() as u32).filter(|&leaf| !view.frustum().excludes(forest.leaf_bounds(leaf)));
        for batch in leaves.flat_map(|leaf| forest.leaf_batches(leaf)) {
            kept.triangles += batch.triangles.len();
            kept.batches += 1;
        }
    }
    kept
}

/// The surface area heuristic: the triangles that a ray through the temple can expect to meet the boxes of.
fn expected_triangles(params: &BuildParams) -> f32 {
    let forest = Forest::build(TreeKind::Abt, &Mesh::from(&TEMPLE.geometry), params).unwrap();
    let area = |bounds: &Aabb| bounds.size().dot(bounds.size().yzx());
    let cost = |leaf: u32| {
        area(forest.leaf_bounds(leaf))
            * forest.leaf_batches(leaf).map(|batch| batch.triangles.len() as f32).sum::<f32>()
    };
    (0..forest.leaf_count() as u32).map(cost).sum::<f32>() / area(&forest.bounds())
}

#[test]
fn the_score_gives_much_tighter_leaves_than_median_cuts() {
    let mut median = BuildParams::default();
    median.split_rule = SplitRule::Median;
    let [scored, median] = [&BuildParams::default(), &median].map(expected_triangles);
    assert!(scored < 0.5 * median, "{scored} against {median}");
}

#[test]
#[cfg_attr(not(feature = "viewer"), ignore = "needs the full temple, which only the viewer can generate")]
fn the_abt_keeps_far_fewer_batches_than_the_octree_for_about_as_many_triangles() {
    let [abt, octree] = KINDS.map(|kind| kept(kind, &BuildParams::with_leaf_size(256)));
    assert!(5 * abt.batches < 2 * octree.batches, "{abt:?} against {octree:?}");
    assert!(10 * abt.triangles < 11 * octree.triangles, "{abt:?} against {octree:?}");
}

#[test]
fn sampling_gives_trees_as_tight_as_binning_everything() {
    let mesh = Mesh::from(&TEMPLE.geometry);
    let leaf_area = |params: &BuildParams| {
        let forest = Forest::build(TreeKind::Abt, &mesh, params).unwrap();
        forest.validate(&mesh).unwrap();
        (0..forest.leaf_count() as u32).map(|leaf| forest.leaf_bounds(leaf).size().length_squared()).sum::<f32>()
    };
    let (mut everything, mut classic) = (BuildParams::default(), BuildParams::default());
    (everything.samples, classic.weights) = (usize::MAX, SplitWeights::FLEISZ);
    let sampled = leaf_area(&BuildParams::default());
    assert!(sampled < 1.15 * leaf_area(&everything) && sampled < 1.15 * leaf_area(&classic));
}

#[test]
fn a_bad_mesh_is_an_error() {
    let build = |positions, triangles, materials| {
        Forest::build(TreeKind::Abt, &Mesh { positions, triangles, materials }, &BuildParams::default()).err()
    };
    assert_eq!(build(&Vec3::AXES, &[[0, 1, 2], [0, 1, 3]], &[]), Some(BuildError::IndexOutOfRange(1)));
    assert_eq!(build(&[Vec3::X, Vec3::NAN, Vec3::Y], &[[0, 1, 2]], &[]), Some(BuildError::NotFinite(1)));
    assert_eq!(build(&Vec3::AXES, &[[0, 1, 2]], &[0, 0]), Some(BuildError::MaterialCount));
}

#[test]
fn validate_notices_a_vertex_that_left_its_box() {
    let mut soup = Soup::scattered(100);
    let forest = Forest::build(TreeKind::Abt, &soup.mesh(), &BuildParams::default()).unwrap();
    soup.positions[5].x = 1e4;
    assert!(matches!(forest.validate(&soup.mesh()), Err(InvalidForest::Bounds(_))));
}

#[test]
fn ray_and_sphere_queries_agree_with_brute_force() {
    let (soup, mut random) = (Soup::scattered(4000), Rng::with_seed(1));
    let triangle = |index: u32| Triangle::indexed(&soup.positions, soup.triangles[index as usize]);
    for kind in KINDS {
        let forest = Forest::build(kind, &soup.mesh(), &BuildParams::with_leaf_size(16)).unwrap();
        let (mut hits, mut touches) = (0, 0);
        for round in 0..500 {
            let direction = if round % 5 == 0 { Vec3::AXES[round % 3] } else { point(&mut random, 1.0) };
            let ray = Ray { origin: point(&mut random, 60.0), direction };
            let nearest = (0..4000)
                .filter_map(|index| ray.hits(&triangle(index)))
                .filter(|&distance| distance <= 90.0)
                .min_by(f32::total_cmp);
            assert_eq!(forest.cast_ray(&soup.positions, &ray, 90.0).map(|hit| hit.distance), nearest);
            hits += usize::from(nearest.is_some());

            let sphere = Sphere { center: ray.origin, radius: 12.0 * random.f32() };
            let mut found: Vec<u32> = forest
                .triangles_in_sphere(&soup.positions, sphere)
                .map(|index| forest.sources()[index as usize])
                .collect();
            found.sort_unstable();
            assert_eq!(found, (0..4000).filter(|&index| sphere.touches_triangle(&triangle(index))).collect::<Vec<_>>());
            touches += found.len();
        }
        assert!(hits > 100 && touches > 500);
    }
}

#[test]
fn the_closest_point_is_no_further_than_any_point_of_the_triangle() {
    let mut random = Rng::with_seed(2);
    for _ in 0..300 {
        let (corners, from): ([Vec3; 3], _) =
            (std::array::from_fn(|_| point(&mut random, 1.0)), point(&mut random, 2.0));
        let grid = (0..=40).flat_map(|u| {
            (0..=40).map(move |v| corners[0].lerp(corners[1].lerp(corners[2], v as f32 / 40.0), u as f32 / 40.0))
        });
        let sampled = grid.map(|point| point.distance(from)).fold(f32::INFINITY, f32::min);
        let exact = Triangle(corners).closest_point(from).distance(from);
        assert!(exact <= sampled + 1e-5 && exact > sampled - 0.06);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_build_that_does_not_fit_the_memory_is_an_error() {
    if crate::support::is_under_memory_cap("trees::a_build_that_does_not_fit_the_memory_is_an_error", 400) {
        let triangles = vec![[0, 1, 2]; 10_000_000];
        let mesh = Mesh { positions: &Vec3::AXES, triangles: &triangles, materials: &[] };
        for kind in KINDS {
            assert_eq!(Forest::build(kind, &mesh, &BuildParams::default()).err(), Some(BuildError::OutOfMemory));
        }
    }
}

#[test]
fn the_sort_and_the_map_that_are_compiled_once_agree_with_the_standard_ones() {
    use abtview::internals::{SlimSort, par_map};
    let mut random = fastrand::Rng::with_seed(1);
    for count in [0, 1, 2, 7, 5000] {
        let mut standard = Vec::from_iter((0..count).map(|index| [random.u32(..50), index]));
        let mut slim = par_map(&standard, |&pair| pair);
        assert_eq!(slim, standard);
        standard.sort_by_key(|pair| pair[0]);
        slim.slim_sort_by_key(|pair| pair[0]);
        assert_eq!(slim, standard);
    }
}
