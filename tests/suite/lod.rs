//! The simplified hierarchy, and cuts through it.

use crate::support::{Files, TEMPLE, ball, png, point, quad, sheet, simplified, terrain};
use abtview::geometry::{Frustum, Triangle};
use abtview::glam::{Mat4, Vec2, Vec3};
use abtview::internals::{Cut, Hierarchies, Tolerance, World};
use abtview::level::Level;
use abtview::tree::{BuildParams, TreeKind, TreeMesh};
use abtview::visibility::BitSet;
use fastrand::Rng;
use std::collections::HashMap;
use std::sync::Arc;

struct Subject {
    world: World,
    hierarchies: Arc<Hierarchies>,
}

impl Subject {
    fn new(level: Level) -> Self {
        let (world, data) = World::new(level, BuildParams::default()).unwrap();
        Self { hierarchies: simplified(&world, &data).hierarchies, world }
    }

    fn cut(&self, eye: Vec3, per_distance: f32) -> Vec<Triangle> {
        self.cut_within(Tolerance { eye, per_distance, frustum: None })
    }

    fn cut_within(&self, tolerance: Tolerance) -> Vec<Triangle> {
        let mut cut = Cut::default();
        self.hierarchies.meshes[0].cut(&self.world.merged(TreeKind::Abt), None, tolerance, &mut cut);
        let of = |mesh: &TreeMesh, leaves: &BitSet| {
            let batches = leaves.iter().flat_map(|leaf| mesh.forest.leaf_batches(leaf));
            let triangles = batches.flat_map(|batch| mesh.forest.triangles_in(&batch.triangles));
            triangles.map(|&indices| Triangle::indexed(&mesh.positions, indices)).collect::<Vec<_>>()
        };
        let triangles = [
            of(&self.world.trees(TreeKind::Abt).meshes()[0], &cut.exact),
            of(&self.hierarchies.meshes[0].mesh, &cut.simplified),
        ]
        .concat();
        assert_eq!(triangles.len(), self.hierarchies.meshes[0].triangles_in(&self.world.merged(TreeKind::Abt), &cut));
        triangles
    }

    /// From so far away that the error is the same everywhere.
    fn with_error(&self, error: f32) -> Vec<Triangle> {
        self.cut(Vec3::Y * 1e6, error / 1e6)
    }
}

#[test]
fn every_cut_through_a_closed_mesh_is_closed() {
    let (ball, mut random, mut sizes) = (Subject::new(ball().load()), Rng::with_seed(1), Vec::new());
    for _ in 0..60 {
        let triangles = ball.cut(point(&mut random, 25.0), 0.05 * random.f32().powi(3));
        let mut balance = HashMap::new();
        for Triangle(corners) in &triangles {
            let [a, b, c] = corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
            }
        }
        assert!(balance.values().all(|&balance| balance == 0), "each edge is used once in each direction");
        sizes.push(triangles.len());
    }
    sizes.sort_unstable();
    assert!(sizes[0] < ball.world.triangle_count() / 8 && sizes[59] > ball.world.triangle_count() / 2, "{sizes:?}");
}

#[test]
fn errors_never_shrink_and_triangles_never_grow_toward_the_root() {
    let Subject { world, hierarchies } = Subject::new(TEMPLE.clone());
    let hierarchy = &hierarchies.meshes[0];
    let (forest, mut pairs) = (world.merged(TreeKind::Abt).forest, 0);
    let size = |leaves: &std::ops::Range<u32>| -> usize {
        leaves
            .clone()
            .flat_map(|leaf| hierarchy.mesh.forest.leaf_batches(leaf))
            .map(|batch| batch.triangles.len())
            .sum()
    };
    for upper in &hierarchy.proxies {
        for lower in hierarchy
            .proxies
            .iter()
            .filter(|lower| (upper.node + 1..forest.node_after(upper.node)).contains(&lower.node))
        {
            assert!(lower.error <= upper.error && lower.group == upper.group);
            pairs += 1;
        }
    }
    for pair in hierarchy.proxies.windows(2).filter(|pair| pair[0].node == pair[1].node) {
        assert!(pair[0].error <= pair[1].error && size(&pair[0].leaves) > size(&pair[1].leaves));
    }
    assert!(pairs > 500, "{pairs}");
}

#[test]
fn a_cut_stays_near_the_surface_and_is_finer_near_the_eye() {
    let hills = Subject::new(terrain(200).load());
    let eye = Vec3::new(0.0, 2.0, 0.0);
    let triangles = hills.cut(eye, 0.002);
    for center in triangles.iter().map(Triangle::center) {
        let off = (center.y - (center.x * 0.19).sin() * (center.z * 0.23).cos()).abs();
        // Quadrics measure a mean, so single points may be somewhat further off. The grid itself is off by 0.002.
        assert!(off <= 2.0 * 0.002 * center.distance(eye) + 0.003, "{off} at {center}");
    }
    let in_corner =
        |corner: Vec3| triangles.iter().filter(|triangle| triangle.center().distance(corner) < 25.0).count();
    assert!(
        in_corner(Vec3::ZERO) > 4 * in_corner(Vec3::new(100.0, 0.0, 100.0))
            && triangles.len() < hills.world.triangle_count() / 2,
        "{}",
        triangles.len()
    );
}

#[test]
fn a_cut_leaves_out_what_is_outside_the_frustum_and_is_unchanged_inside() {
    let (hills, eye) = (Subject::new(terrain(200).load()), Vec3::new(0.0, 2.0, 0.0));
    let frustum = Frustum::from_matrix(Mat4::from_scale(Vec3::splat(1.0 / 20.0)));
    let [whole, framed] =
        [None, Some(frustum)].map(|frustum| hills.cut_within(Tolerance { eye, per_distance: 0.0002, frustum }));
    let seen = |triangles: &[Triangle]| -> Vec<Triangle> {
        triangles.iter().copied().filter(|triangle| frustum.distance_outside(triangle.center()) <= 0.0).collect()
    };
    assert!(seen(&whole).len() > 1000 && seen(&framed) == seen(&whole));
    assert!(framed.len() < whole.len() / 2, "{} of {}", framed.len(), whole.len());
    let elsewhere = Some(frustum.translated(Vec3::Y * 1e4));
    let (mut cut, tolerance) = (Cut::default(), Tolerance { eye, per_distance: 0.0002, frustum: elsewhere });
    hills.hierarchies.merged().cut(&hills.world.merged(TreeKind::Abt), None, tolerance, &mut cut);
    assert_eq!(
        (cut.exact.iter().count(), cut.stand_ins.len(), cut.triangles_outside),
        (0, 0, hills.world.triangle_count())
    );
}

#[test]
fn a_flat_sheet_keeps_the_triangles_that_its_texture_needs() {
    let triangles = |warp: f32| {
        let corner = |at: Vec2| (Vec3::new(at.x, 0.0, at.y) * 100.0, at + warp * (at * 30.0).map(f32::sin));
        let files = Files::with_library(&sheet(128, corner, |_, _| 0), "newmtl m0\nmap_Kd a.png");
        Subject::new(files.with("a.png", png(128, |x, y| [x as u8, y as u8, 0, 255])).load()).with_error(1.0).len()
    };
    let (even, warped) = (triangles(0.0), triangles(0.03));
    assert!(even < 50 && warped > 3 * even.max(20), "{even}, {warped}");
}

#[test]
fn foliage_gets_fewer_leaves_and_covers_as_much() {
    let mut random = Rng::with_seed(2);
    let leaf = |_| {
        let (across, up) = point(&mut random, 1.0).normalize().any_orthonormal_pair();
        quad(point(&mut random, 20.0).into(), (across * 0.2).into(), (up * 0.1).into())
    };
    let obj = format!("usemtl leaf\n{}", (0..20_000).map(leaf).collect::<String>());
    for library in ["newmtl leaf\nmap_d mask.png", "newmtl leaf"] {
        let files =
            Files::with_library(&obj, library).with("mask.png", png(8, |x, _| [if x < 4 { 0 } else { 255 }; 4]));
        let forest = Subject::new(files.load());
        for error in [0.1, 0.3, 1.0] {
            let triangles = forest.with_error(error);
            let area: f64 = triangles.iter().map(Triangle::area).sum();
            assert!((area / 400.0 - 1.0).abs() < 0.1, "{area} at {error}");
            assert!(error < 1.0 || triangles.len() < 4000, "{}", triangles.len());
        }
    }
}

#[test]
fn a_cancelled_build_makes_nothing() {
    let (world, data) = World::new(terrain(100).load(), BuildParams::default()).unwrap();
    assert!(world.lod_job(&data).build(&true.into()).hierarchies.meshes[0].proxies.is_empty());
}
