//! Instancing with no window: one mesh is placed ten thousand times, and one of the placements drives off.
//!
//! `cargo run --example instancing --no-default-features`

use abtview::camera::{Lens, Pose, View};
use abtview::geometry::Aabb;
use abtview::glam::{Affine3, Mat4, UVec2, Vec3};
use abtview::tree::{BuildError, BuildParams, Mesh, Placement, PlacementTree, TreeKind, TreeMesh};
use abtview::visibility::{CullMode, CullOptions, PlacementCuller};

const SIDE: u16 = 100;

fn block() -> Result<TreeMesh, BuildError> {
    let positions = Aabb::from_arrays([-4.0, 0.0, -4.0], [4.0, 9.0, 4.0]).corners();
    let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let triangles = sides.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    let mesh = Mesh { positions: &positions, triangles: triangles.as_flattened(), materials: &[] };
    TreeMesh::build(TreeKind::Abt, &mesh, &BuildParams::default())
}

/// How many placements each frame draws.
fn play() -> Result<Vec<usize>, BuildError> {
    // At load time: each mesh's trees, once, and a tree over the placements. The first is a lorry across the street.
    let lorry = |x: f32| Placement::new(0, Mat4::from_translation(Vec3::new(x, 0.0, 14.0)));
    let houses = (0..SIDE * SIDE).map(|index| {
        let place = Vec3::new(f32::from(index % SIDE) - 49.5, 0.0, -f32::from(index / SIDE)) * 10.0;
        Placement::new(0, Mat4::from_translation(place))
    });
    let mut town =
        PlacementTree::build(TreeKind::Abt, vec![block()?], [lorry(0.0)].into_iter().chain(houses).collect())?;
    let pose = Pose::looking_along(Vec3::new(0.0, 1.7, 20.0), Vec3::NEG_Z);
    let view = View::new(&pose, &Lens { fov: 1.0, near: 0.1, size: UVec2::new(1280, 720) });
    let mut culler = PlacementCuller::default();

    let frames = (0..6_u8).map(|frame| {
        town.set(0, lorry(4.0 * f32::from(frame)))?;
        let list = culler.cull(&town, &[], &view, &CullOptions::new(CullMode::Occlusion));

        // A renderer would write these to its instance buffer, and make one call for each draw.
        let matrix = |&index: &u32| *town.placements()[index as usize].transform();
        let instances: Vec<Affine3> = list.placements().iter().map(matrix).collect();
        for draw in list.draws() {
            println!("frame {frame}: mesh {}, draw_indexed({:?}, 0, {:?})", draw.mesh, draw.indices(), draw.instances);
        }
        Ok(instances.len())
    });
    frames.collect()
}

fn main() -> Result<(), BuildError> {
    play().map(drop)
}

#[test]
fn the_lorry_hides_the_town_until_it_has_driven_off() {
    let frames = play().unwrap();
    assert!(frames[0] == 1 && (20..1000).contains(&frames[5]), "{frames:?}");
}
