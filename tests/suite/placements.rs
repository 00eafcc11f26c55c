//! The library's instancing, against the same triangles copied.

use crate::support::{Soup, diced_box, point, random_matrix, view_in};
use abtview::camera::{Lens, Pose, View};
use abtview::geometry::{Aabb, Ray, Triangle};
use abtview::glam::{Mat4, UVec2, Vec3};
use abtview::tree::{BuildError, BuildParams, Forest, Mesh, Placement, PlacementTree, TreeKind, TreeMesh};
use abtview::visibility::{CullMode, CullOptions, PlacedList, PlacementCuller, Simd, Surface};
use fastrand::Rng;

const REGION: Aabb = Aabb { min: Vec3::splat(-25.0), max: Vec3::splat(25.0) };

fn boxes(kind: TreeKind, cuts: u32) -> TreeMesh {
    let mut triangles = diced_box(cuts).into_iter();
    let soup = Soup::new(12 * cuts * cuts, 1, |_| triangles.next().unwrap());
    let materials: Vec<u32> =
        (0..soup.triangles.len()).map(|index| (index * 3 / soup.triangles.len()) as u32).collect();
    TreeMesh::build(kind, &Mesh { materials: &materials, ..soup.mesh() }, &BuildParams::default()).unwrap()
}

fn scattered(kind: TreeKind, random: &mut Rng) -> PlacementTree {
    let flat = Placement::new(0, Mat4::from_scale(Vec3::new(3.0, 0.0, 3.0)));
    let placements = (0..200).map(|index| Placement::new(index % 2, random_matrix(random, 20.0)));
    PlacementTree::build(kind, vec![boxes(kind, 1), boxes(kind, 12)], placements.chain([flat]).collect()).unwrap()
}

fn view_from(eye: Vec3, direction: Vec3) -> View {
    View::new(&Pose::looking_along(eye, direction), &Lens { fov: 1.0, near: 0.05, size: UVec2::new(640, 360) })
}

fn draws(list: &PlacedList, placement: u32, triangle: u32) -> bool {
    list.draws().iter().any(|draw| draw.triangles.contains(&triangle) && list.placements_of(draw).contains(&placement))
}

#[test]
fn rays_meet_placements_where_they_meet_their_copies() {
    let mut random = Rng::with_seed(1);
    for kind in [TreeKind::Abt, TreeKind::Octree] {
        let tree = scattered(kind, &mut random);
        let copies = Vec::from_iter((0..).zip(tree.placements()).flat_map(|(index, placement)| {
            let TreeMesh { forest, positions, .. } = &tree.meshes()[placement.mesh() as usize];
            let copy = move |&indices| {
                Triangle::indexed(positions, indices).0.map(|at| placement.transform().transform_point3(at))
            };
            forest.triangles().iter().map(move |indices| (index, copy(indices)))
        }));
        let mut corners = copies.iter().map(|copy| copy.1);
        let soup = Soup::new(copies.len() as u32, 1, |_| corners.next().unwrap());
        let copied = Forest::build(kind, &soup.mesh(), &BuildParams::default()).unwrap();
        let mut hits = 0;
        for _ in 0..500 {
            let ray = Ray { origin: point(&mut random, 25.0), direction: point(&mut random, 1.0) };
            let (placed, plain) = (tree.cast_ray(&ray, 40.0), copied.cast_ray(&soup.positions, &ray, 40.0));
            assert_eq!(placed.is_some(), plain.is_some());
            let Some((placed, plain)) = placed.zip(plain) else { continue };
            assert!((placed.distance - plain.distance).abs() < 1e-3);
            assert_eq!(placed.placement, Some(copies[copied.sources()[plain.triangle as usize] as usize].0));
            hits += 1;
        }
        assert!(hits > 150, "{hits}");
    }
}

#[test]
fn culling_keeps_whatever_a_pixel_sees_and_occlusion_drops_much() {
    let (mut random, mut culler, mut kept) = (Rng::with_seed(2), PlacementCuller::default(), [0; 2]);
    for kind in [TreeKind::Abt, TreeKind::Octree] {
        let tree = scattered(kind, &mut random);
        for _ in 0..20 {
            let view = view_in(&mut random, &REGION);
            for (kept, mode) in kept.iter_mut().zip([CullMode::Frustum, CullMode::Occlusion]) {
                let mut options = CullOptions::new(mode);
                options.one_sided = random.bool();
                let list = culler.cull(&tree, &[], &view, &options).clone();
                *kept += list.triangles();
                for _ in 0..200 {
                    let pixel = UVec2::new(random.u32(..view.size().x), random.u32(..view.size().y));
                    let ray = view.ray_through(pixel.as_vec2() + 0.5);
                    let is_drawn = |hit: &abtview::tree::Hit| {
                        let placed = tree.placed(hit.placement);
                        let normal =
                            placed.triangle(placed.mesh.forest.triangles()[hit.triangle as usize]).scaled_normal();
                        hit.distance > 0.1 && (!options.one_sided || normal.dot(ray.direction) < 0.0)
                    };
                    let seen = tree.cast_ray_where(&ray, f32::INFINITY, is_drawn);
                    assert!(seen.is_none_or(|hit| draws(&list, hit.placement.unwrap(), hit.triangle)), "{seen:?}");
                }
                let is_wound_right = |draw| {
                    list.placements_of(draw)
                        .iter()
                        .all(|&index| tree.placements()[index as usize].is_mirrored() == draw.is_mirrored)
                };
                assert!(list.draws().iter().all(is_wound_right));
                (options.simd, options.second_core) = (Simd::Off, false);
                assert_eq!(culler.cull(&tree, &[], &view, &options).draws(), list.draws());
            }
        }
    }
    assert!(kept[1] * 3 < kept[0] * 2, "{kept:?}");
}

#[test]
fn a_large_near_placement_is_culled_by_its_own_trees() {
    let mesh = boxes(TreeKind::Abt, 40);
    let tree = PlacementTree::build(TreeKind::Abt, vec![mesh], vec![Placement::new(0, Mat4::IDENTITY)]).unwrap();
    let kept = |z: f32, mode, surfaces: &[Surface]| {
        PlacementCuller::default()
            .cull(&tree, surfaces, &view_from(Vec3::Z * z, Vec3::NEG_Z), &CullOptions::new(mode))
            .triangles()
    };
    assert_eq!(kept(9.0, CullMode::Frustum, &[]), 19_200);
    assert!(kept(0.0, CullMode::Frustum, &[]) < 9_000 && kept(9.0, CullMode::Occlusion, &[]) < 12_000);
    assert_eq!(kept(0.0, CullMode::None, &[Surface::Hidden]), 12_800);
}

#[test]
fn placements_that_are_moved_or_hidden_cull_as_in_a_new_tree() {
    let (mut random, mut culler) = (Rng::with_seed(3), PlacementCuller::default());
    let mut tree = scattered(TreeKind::Abt, &mut random);
    for _ in 0..20 {
        for _ in 0..30 {
            let moved = Placement::new(random.u32(..2), random_matrix(&mut random, 40.0)).hidden(random.u8(..4) == 0);
            tree.set(random.u32(..200), moved).unwrap();
        }
        let anew = PlacementTree::build(TreeKind::Abt, tree.meshes().into(), tree.placements().into()).unwrap();
        let view = view_in(&mut random, &REGION);
        let [moved, built] = [&tree, &anew].map(|tree| {
            let mut kept = culler.cull(tree, &[], &view, &CullOptions::default()).placements().to_vec();
            kept.extend(tree.placements_in_box(REGION));
            kept.sort_unstable();
            kept
        });
        assert!(moved == built && moved.iter().all(|&index| !tree.placements()[index as usize].is_hidden()));
    }
}

#[test]
fn a_bad_placement_is_an_error_and_changes_nothing() {
    let mut tree = scattered(TreeKind::Abt, &mut Rng::with_seed(4));
    let before = tree.placements()[7];
    for bad in
        [Placement::new(2, Mat4::IDENTITY), Placement::new(0, Mat4::NAN), Placement::new(0, Mat4::IDENTITY * f32::MAX)]
    {
        assert_eq!((tree.set(7, bad), tree.placements()[7]), (Err(BuildError::BadPlacement(7)), before));
        let built = PlacementTree::build(TreeKind::Abt, tree.meshes().into(), vec![before, bad]);
        assert_eq!(built.err(), Some(BuildError::BadPlacement(1)));
    }
    let empty = PlacementTree::build(TreeKind::Abt, Vec::new(), Vec::new()).unwrap();
    let options = CullOptions::new(CullMode::Occlusion);
    assert!(PlacementCuller::default().cull(&empty, &[], &view_from(Vec3::ZERO, Vec3::X), &options).draws().is_empty());
}

#[test]
fn a_pruned_forest_is_a_valid_forest_of_what_is_left() {
    let soup = Soup::scattered(5000);
    let whole = Forest::build(TreeKind::Abt, &soup.mesh(), &BuildParams::with_leaf_size(8)).unwrap();
    let is_kept: Vec<bool> = (0..5000).map(|index| index < 3000).collect();
    let pruned = whole.pruned(&soup.positions, &is_kept);
    let left = Mesh { triangles: &soup.triangles[..3000], materials: &soup.materials[..3000], ..soup.mesh() };
    assert_eq!(pruned.validate(&left), Ok(()));
    let below =
        |forest: &Forest, node| Vec::from_iter(forest.leaves_below(node).flat_map(|leaf| forest.leaf_triangles(leaf)));
    let origins =
        Vec::from_iter((0..pruned.nodes().len() as u32).filter_map(|node| Some((node, pruned.origin(node)?))));
    assert!(!origins.is_empty() && origins.iter().all(|&(node, origin)| below(&pruned, node) == below(&whole, origin)));
}

#[test]
fn a_placement_between_the_samples_is_hidden_unless_its_edges_are_drawn() {
    // The middle of the picture is the corner of four pixels.
    let speck = Placement::new(0, Mat4::from_translation(Vec3::Z * -9000.0));
    let tree = PlacementTree::build(TreeKind::Abt, vec![boxes(TreeKind::Abt, 1)], vec![speck]).unwrap();
    let mut options = CullOptions::new(CullMode::Occlusion);
    for (has_lines, kept) in [(false, 0), (true, 12)] {
        options.has_lines = has_lines;
        assert_eq!(
            PlacementCuller::default().cull(&tree, &[], &view_from(Vec3::ZERO, Vec3::NEG_Z), &options).triangles(),
            kept
        );
    }
}
