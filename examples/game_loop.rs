//! A game loop with no window: guards pace behind a wall, and a door slides open to show them.
//!
//! `cargo run --example game_loop --no-default-features`

use abtview::camera::View;
use abtview::geometry::Aabb;
use abtview::glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
use abtview::glam::{Mat4, UVec2, Vec3};
use abtview::tree::{BuildError, BuildParams, Forest, Mesh, TreeKind};
use abtview::visibility::{CullMode, CullOptions, Culler, Occluder, Scene};

const FRAMES: u16 = 12;
const GUARDS: u16 = 16;

#[derive(Default)]
struct Model {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    materials: Vec<u32>,
}

impl Model {
    fn add_box(&mut self, min: [f32; 3], max: [f32; 3], material: u32) {
        let first = self.positions.len() as u32;
        self.positions.extend(Aabb::from_arrays(min, max).corners());
        for side in [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]] {
            let [a, b, c, d] = side.map(|corner| first + corner);
            self.triangles.extend([[a, b, c], [a, c, d]]);
            self.materials.extend([material; 2]);
        }
    }
}

/// What a frame would send to the GPU.
struct Frame {
    draws: usize,
    guards: Vec<usize>,
}

fn guard(index: u16, time: f32) -> Aabb {
    let feet = Vec3::new(6.0 * (f32::from(index) + time).sin(), 0.0, -2.0 - 0.5 * f32::from(index));
    Aabb { min: feet - Vec3::new(0.3, 0.0, 0.3), max: feet + Vec3::new(0.3, 1.8, 0.3) }
}

fn play() -> Result<Vec<Frame>, BuildError> {
    // At load time: a wall with a doorway, a chest behind it, and the door.
    let mut level = Model::default();
    level.add_box([-20.0, -1.0, -0.2], [-1.0, 6.0, 0.0], 0);
    level.add_box([1.0, -1.0, -0.2], [20.0, 6.0, 0.0], 0);
    level.add_box([-1.0, 2.5, -0.2], [1.0, 6.0, 0.0], 0);
    level.add_box([-0.5, 0.0, -12.0], [0.5, 0.6, -11.0], 1);
    let mesh = Mesh { positions: &level.positions, triangles: &level.triangles, materials: &level.materials };
    let forest = Forest::build(TreeKind::Abt, &mesh, &BuildParams::default())?;
    let scene = Scene { forest: &forest, positions: &level.positions, surfaces: &[] };

    let mut slab = Model::default();
    slab.add_box([-1.1, -1.0, 0.0], [1.1, 2.6, 0.1], 0);
    let mut doors = [Occluder::new(&slab.positions, &slab.triangles, Mat4::IDENTITY)];
    let (mut culler, options) = (Culler::default(), CullOptions::new(CullMode::Occlusion));

    let frames = (0..FRAMES).map(|frame| {
        // Move everything, cull once, and then ask about the game's own things.
        let time = f32::from(frame) * 0.2;
        doors[0].move_to(Mat4::from_translation(Vec3::X * time));
        let guards: Vec<Aabb> = (0..GUARDS).map(|index| guard(index, time)).collect();
        let camera = look_at_mat4(Vec3::new(0.0, 1.7, 5.0 - time), Vec3::new(0.0, 1.5, 0.0), Vec3::Y);
        let view = View::from_matrices(camera, perspective(1.0, 16.0 / 9.0, 0.1, 100.0), UVec2::new(1280, 720));

        let draws = culler.cull_with_occluders(&scene, &view, &options, &doors).draws().len();
        Frame { draws, guards: culler.visible_among(&guards).collect() }
    });
    Ok(frames.collect())
}

fn main() -> Result<(), BuildError> {
    for (index, Frame { draws, guards }) in play()?.iter().enumerate() {
        println!("frame {index:2}: {draws} of the level's 2 draws, and guards {guards:?}");
    }
    Ok(())
}

#[test]
fn the_door_hides_the_guards_and_the_chest_until_it_opens() {
    let frames = play().unwrap();
    let [shut, .., open] = &frames[..] else { unreachable!() };
    assert_eq!((shut.draws, shut.guards.len(), open.draws), (1, 0, 2));
    assert!((1..usize::from(GUARDS)).contains(&open.guards.len()));
}
