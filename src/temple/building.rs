//! The plan of one temple, in metres. It faces +Z: a portico, a court, a vaulted hall and a domed sanctum.

use super::mason::{Mason, round};
use super::masonry::Arch;
use super::stuff::Stuff;
use crate::level::{Light, SavedView};
use glam::{DVec3, Vec2, Vec3, vec2, vec3};
use std::f32::consts::PI;

/// The ground that a temple takes, across and along.
pub(super) const PLOT: Vec2 = vec2(84.0, 130.0);
/// The heights of the ground outside and of the hall's floor. The court's is zero.
const GROUND: f32 = -1.6;
const HALL: f32 = 1.2;
/// The turn that makes a wall run towards −Z.
const LENGTHWISE: f32 = 0.25;

pub(super) fn views() -> Vec<SavedView> {
    let view = |name: &str, eye: [f64; 3], target: [f64; 3]| SavedView {
        name: name.into(),
        eye: DVec3::from(eye),
        target: DVec3::from(target),
    };
    vec![
        view("court", [2.2, 2.1, 26.4], [-0.9, 4.5, 0.0]),
        view("colonnade", [12.3, 1.7, 24.0], [10.2, 2.3, 2.0]),
        view("stairs", [-3.5, 1.7, 6.5], [0.8, 5.0, -4.0]),
        view("hall", [0.9, 2.9, -4.2], [-0.4, 5.6, -34.0]),
        view("aisle", [-8.6, 2.9, -4.5], [-4.0, 3.8, -26.0]),
        view("store", [-12.6, 2.9, -12.0], [-19.0, 2.3, -16.5]),
        view("sanctum", [3.6, 2.9, -35.2], [-0.6, 6.0, -41.5]),
        view("above", [30.0, 25.0, 44.0], [0.0, 2.0, 2.0]),
        view("approach", [11.0, 0.3, 55.0], [0.0, 5.0, 30.0]),
    ]
}

pub(super) fn build(mason: &mut Mason) {
    grounds(mason);
    portico(mason);
    court(mason);
    mason.at(Vec3::Y * HALL, 0.0, |mason| {
        hall(mason);
        mason.at(Vec3::Z * -41.0, 0.0, sanctum);
    });
    mason.light(Light::new(vec3(20.0, 34.0, 40.0), 100.0), vec3(0.5, 0.62, 1.0), 0.7);
}

fn floor(mason: &mut Mason, stuff: Stuff, min: Vec2, max: Vec2, height: f32) {
    mason.face(
        stuff,
        &[
            vec3(min.x, height, max.y),
            vec3(max.x, height, max.y),
            vec3(max.x, height, min.y),
            vec3(min.x, height, min.y),
        ],
    );
}

fn grounds(mason: &mut Mason) {
    mason.object("grounds");
    let half = PLOT / 2.0;
    floor(mason, Stuff::Sand, vec2(-7.0, -half.y), vec2(7.0, half.y), GROUND);
    mason.at(vec3(0.0, GROUND, 38.2), 0.0, |mason| mason.stairs(9.0, 8));
    mason.mirrored(|mason| {
        floor(mason, Stuff::Grass, vec2(7.0, -half.y), half, GROUND);
        mason.block(Stuff::Granite, [0.0, GROUND, -49.0], [21.0, -0.6, 35.0]);
        mason.block(Stuff::Limestone, [9.0, GROUND, 35.0], [11.0, 0.0, 38.6]);
        mason.at(vec3(10.0, 0.0, 37.4), 0.0, |mason| mason.brazier(15.0));
        mason.at(vec3(11.0, 0.0, 34.7), 0.0, |mason| mason.balustrade(9.8));
        let trees = mason.pieces(11, 3);
        for tree in 0..trees {
            let wander = mason.random.f32() * 3.0;
            mason.at(vec3(25.0 + wander, GROUND, 44.0 - 96.0 * tree as f32 / trees as f32), 0.0, Mason::cypress);
        }
    });
}

fn portico(mason: &mut Mason) {
    mason.object("portico");
    for x in [-7.5, -4.7, -1.9, 1.9, 4.7, 7.5] {
        mason.at(vec3(x, 0.0, 33.6), 0.0, |mason| mason.column(Stuff::WhiteMarble, 0.55, 7.6));
    }
    mason.block(Stuff::Limestone, [-8.3, 7.6, 27.5], [8.3, 8.3, 34.3]);
    mason.at(Vec3::Z * 30.9, 0.0, |mason| mason.cornice(-8.3, 8.3, 9.05, 6.8));
    mason.gable(8.4, 9.05, 12.0, 27.5, 34.3);
    mason.at(vec3(0.0, 10.2, 34.35), 0.0, |mason| mason.panel(Stuff::StainedGlass, Vec2::splat(1.9), Vec2::ONE));
    mason.at(vec3(0.0, 7.6, 30.8), 0.0, |mason| mason.chandelier(2.6, 11.0));
    mason.at(Vec3::Z * 28.0, 0.0, |mason| {
        mason.wall(
            Stuff::Sandstone,
            vec2(-20.4, 0.0),
            vec2(20.4, 7.6),
            0.8,
            &[Arch { middle: 0.0, radius: 1.8, spring: 3.6 }],
        );
        mason.mirrored(|mason| mason.at(vec3(4.7, 6.6, 0.6), 0.0, |mason| mason.banner(Stuff::RedCloth, 1.7, 5.0)));
    });
}

fn court(mason: &mut Mason) {
    mason.object("court");
    mason.at(vec3(0.0, 0.0, 3.4), 0.0, |mason| mason.stairs(5.0, 6));
    mason.at(vec3(0.0, -0.5, 14.0), 0.0, Mason::fountain);
    floor(mason, Stuff::Mosaic, vec2(-3.0, 9.0), vec2(3.0, 19.0), -0.5);
    floor(mason, Stuff::Water, vec2(-3.0, 9.0), vec2(3.0, 19.0), 0.08);
    mason.light(Light { shadow: false, ..Light::new(vec3(0.0, 0.45, 16.5), 6.5) }, vec3(0.25, 0.8, 1.0), 1.6);
    mason.mirrored(|mason| {
        mason.object("court");
        mason.block(Stuff::Paving, [3.0, -0.6, -2.0], [21.0, 0.0, 35.0]);
        for [back, front] in [[-2.0, 9.0], [19.0, 35.0]] {
            mason.block(Stuff::Paving, [0.0, -0.6, back], [3.0, 0.0, front]);
        }
        mason.block(Stuff::WhiteMarble, [2.95, -0.5, 8.6], [3.4, 0.25, 19.4]);
        for z in [8.6, 18.95] {
            mason.block(Stuff::WhiteMarble, [0.0, -0.5, z], [2.95, 0.25, z + 0.45]);
        }
        for z in [7.6, 20.4] {
            mason.at(vec3(4.4, 0.0, z), 0.0, |mason| mason.brazier(11.0));
        }
        for z in [4.2, 12.0, 16.0, 25.5] {
            mason.at(vec3(8.1, 0.0, z), 0.0, Mason::potted_palm);
        }
        mason.block(Stuff::Limestone, [0.0, 0.0, -2.0], [9.4, HALL, 1.0]);
        mason.at(vec3(5.0, HALL, 0.8), 0.0, |mason| mason.balustrade(4.4));
        mason.at(vec3(3.9, HALL, -0.2), 0.0, |mason| mason.brazier(15.0));
        colonnade(mason);
    });
}

fn colonnade(mason: &mut Mason) {
    mason.object("colonnade");
    mason.at(vec3(10.0, 0.0, 27.0), LENGTHWISE, |mason| mason.arcade(Stuff::RedMarble, 8, 3.5, 4.0, 6.7));
    mason.block(Stuff::Wood, [10.3, 5.9, -1.6], [20.0, 6.1, 27.6]);
    mason.prism(Stuff::RoofTiles, &[vec2(9.5, 6.7), vec2(20.9, 6.7), vec2(15.2, 8.7)], -1.6, 27.6);
    for bay in 0..8 {
        let z = 27.0 - 3.5 * bay as f32;
        mason.block(Stuff::Wood, [10.3, 5.6, z - 0.12], [14.0, 5.9, z + 0.12]);
        if bay % 3 == 1 {
            mason.at(vec3(12.1, 5.9, z - 1.75), 0.0, |mason| mason.lantern(1.5, 8.0));
        }
        if bay % 2 == 1 {
            let cloth = [Stuff::BlueCloth, Stuff::RedCloth][bay / 2 % 2];
            mason.at(vec3(13.6, 5.0, z - 1.75), -LENGTHWISE, |mason| mason.banner(cloth, 1.4, 3.4));
        }
    }
    mason.at(vec3(14.0, 0.0, 27.6), LENGTHWISE, |mason| side_rooms(mason, Stuff::Fresco, 4, 7.3, 6.0, 6.7));
}

/// A row of rooms on the +Z side of a wall, each with a door, a light and stores.
fn side_rooms(mason: &mut Mason, wall: Stuff, count: usize, width: f32, depth: f32, height: f32) {
    mason.object("side rooms");
    let length = count as f32 * width;
    let doors: Vec<_> =
        (0..count).map(|room| Arch { middle: (room as f32 + 0.3) * width, radius: 0.85, spring: 2.1 }).collect();
    mason.wall(wall, Vec2::ZERO, vec2(length, height - 0.02), 0.5, &doors);
    mason.block(Stuff::Sandstone, [0.0, 0.0, depth - 0.3], [length, height - 0.75, depth + 0.4]);
    mason.at(Vec3::Z * (depth + 0.05), 0.0, |mason| mason.cornice(0.0, length, height, 0.7));
    for room in 0..count {
        mason.at(Vec3::X * room as f32 * width, 0.0, |mason| {
            mason.block(Stuff::Brick, [width - 0.4, 0.0, 0.25], [width - 0.02, height - 0.02, depth - 0.3]);
            mason.block(Stuff::Wood, [0.6, 0.0, depth - 1.3], [width - 1.0, 0.6, depth - 0.4]);
            mason.at(vec3(width / 2.0, height - 0.8, depth * 0.55), 0.0, |mason| {
                mason.lantern(height - 4.3, depth.min(7.0) * 0.95)
            });
            let urns = mason.pieces(5, 0);
            for urn in 0..urns {
                let (stuff, size) = (
                    [Stuff::Terracotta, Stuff::Glaze, Stuff::Copper][mason.random.usize(..3)],
                    0.7 + 0.6 * mason.random.f32(),
                );
                mason.at(
                    vec3(0.7 + (urn as f32 + 0.5) * (width - 1.8) / urns as f32, 0.6, depth - 0.85),
                    0.0,
                    |mason| mason.urn(stuff, size),
                );
            }
        });
    }
}

fn hall(mason: &mut Mason) {
    const NAVE: Arch = Arch { middle: 0.0, radius: 5.5, spring: 8.6 };
    mason.object("hall");
    mason.block(Stuff::Limestone, [-21.0, -HALL - 0.6, -49.0], [21.0, -0.01, -2.0]);
    floor(mason, Stuff::Chequer, vec2(-20.0, -48.0), vec2(20.0, -2.0), 0.0);
    mason.sheet(Stuff::Carpet, [1, 1], vec2(1.0, 11.0), |at| vec3((at.x - 0.5) * 3.0, 0.02, -2.6 - at.y * 33.0));
    mason.vault(Stuff::StarVault, NAVE, -34.0, -2.0);
    mason.gable(7.0, 14.6, 17.6, -34.4, -1.6);
    for z in [-2.0, -34.0] {
        mason.at(Vec3::Z * z, 0.0, |mason| end_wall(mason, if z == -2.0 { 2.3 } else { 4.0 }));
    }
    facade(mason);
    for bay in 1..8 {
        let z = -2.8 - 3.8 * bay as f32;
        mason.at(Vec3::Z * z, 0.0, |mason| mason.rib(Stuff::Limestone, Arch { radius: 5.25, ..NAVE }, 0.4, 0.6));
        if bay % 2 == 0 {
            mason.at(vec3(0.0, 13.9, z), 0.0, |mason| mason.chandelier(6.2, 14.0));
        }
    }
    mason.mirrored(aisle);
}

fn end_wall(mason: &mut Mason, door_radius: f32) {
    let door = Arch { middle: 0.0, radius: door_radius, spring: 1.6 + door_radius * 1.2 };
    mason.wall(Stuff::Sandstone, vec2(-6.8, 0.0), vec2(6.8, 13.85), 0.8, &[door]);
    mason.cornice(-6.8, 6.8, 14.6, 0.8);
    mason.mirrored(|mason| {
        mason.block(Stuff::Sandstone, [6.8, -HALL, -0.4], [20.4, 8.0, 0.4]);
        mason.cornice(7.1, 20.4, 8.75, 0.8);
    });
}

fn facade(mason: &mut Mason) {
    mason.object("facade");
    for z in [-1.55, -2.45] {
        mason.at(vec3(0.0, 10.2, z), 0.0, |mason| {
            mason.panel(Stuff::StainedGlass, Vec2::splat(4.8), Vec2::ONE);
            mason.placed(glam::Affine3A::from_rotation_x(PI / 2.0), |mason| {
                mason.hoop(Stuff::WhiteMarble, 64, 2.5, 0.2)
            });
        });
    }
    mason.mirrored(|mason| {
        mason.at(vec3(3.2, 0.0, -1.0), 0.0, |mason| {
            mason.column(Stuff::GreenMarble, 0.38, 6.2);
            mason.at(Vec3::Y * 6.2, 0.0, |mason| mason.urn(Stuff::Gold, 1.2));
        });
        mason.at(vec3(5.3, 11.5, -1.4), 0.0, |mason| mason.banner(Stuff::RedCloth, 1.7, 7.5));
    });
}

fn aisle(mason: &mut Mason) {
    mason.object("aisle");
    mason.at(vec3(6.0, 0.0, -2.8), LENGTHWISE, |mason| mason.arcade(Stuff::GreenMarble, 8, 3.8, 5.4, 8.6));
    mason.block(Stuff::Sandstone, [5.55, 8.6, -33.6], [6.7, 14.6, -2.4]);
    mason.block(Stuff::RoofTiles, [6.7, 8.0, -33.6], [20.6, 8.3, -2.4]);
    mason.vault(Stuff::Plaster, Arch { middle: 8.6, radius: 2.2, spring: 5.7 }, -34.0, -2.0);
    for bay in 0..8 {
        let z = -4.7 - 3.8 * bay as f32;
        if bay > 0 {
            let cloth = [Stuff::RedCloth, Stuff::BlueCloth][bay % 2];
            mason.at(vec3(4.55, 8.0, z + 1.9), 0.0, |mason| mason.banner(cloth, 1.25, 3.6));
        }
        match bay % 3 {
            0 => mason.at(vec3(8.6, 7.9, z), 0.0, |mason| mason.lantern(3.0, 7.5)),
            1 => mason.at(vec3(3.6, 0.0, z - 1.9), 0.0, |mason| mason.brazier(8.5)),
            _ => mason
                .at(vec3(6.0, 1.3, z), LENGTHWISE, |mason| mason.panel(Stuff::Lattice, vec2(2.9, 2.6), vec2(6.0, 5.0))),
        }
    }
    mason.at(vec3(11.0, 0.0, -2.4), LENGTHWISE, |mason| side_rooms(mason, Stuff::Fresco, 4, 7.8, 9.0, 8.0));
}

fn sanctum(mason: &mut Mason) {
    const RADIUS: f32 = 6.6;
    const SPRING: f32 = 12.0;
    mason.object("sanctum");
    mason.block(Stuff::Sandstone, [-7.4, 0.0, -7.4], [7.4, SPRING, -RADIUS]);
    mason.mirrored(|mason| {
        mason.block(Stuff::Sandstone, [RADIUS, 0.0, -RADIUS], [7.4, SPRING, RADIUS]);
        for z in [-5.2, 0.0, 5.2] {
            mason.at(vec3(5.5, 0.0, z), 0.0, |mason| mason.column(Stuff::RedMarble, 0.6, SPRING));
        }
        mason.at(vec3(3.4, 0.0, -3.6), 0.0, |mason| mason.brazier(10.0));
        mason.at(vec3(2.7, 10.5, -6.3), 0.0, |mason| mason.banner(Stuff::BlueCloth, 2.0, 8.0));
    });
    // The ceiling between the square walls and the round dome.
    let rim = mason.pieces(8, 2) * 8;
    mason.sheet(Stuff::Mosaic, [rim, 1], vec2(16.0, 1.0), |at| {
        let outward = round(at.x, 1.0, 0.0);
        (outward * 5.4).lerp(outward * 7.4 / outward.abs().max_element(), at.y).with_y(SPRING)
    });
    let dome = |radius: f32, lift: f32, way: f32| {
        move |at: Vec2| {
            round(at.x * way, radius * (at.y * PI / 2.0).cos(), SPRING + lift + radius * (at.y * PI / 2.0).sin())
        }
    };
    mason.sheet(Stuff::StarVault, [rim, mason.pieces(20, 3)], vec2(8.0, 2.0), dome(5.4, 0.0, -1.0));
    mason.turn(
        Stuff::Limestone,
        64,
        &[[6.2, SPRING], [6.2, SPRING + 2.0], [6.2, SPRING + 4.0], [6.6, SPRING + 4.4], [6.0, SPRING + 4.6]],
    );
    mason.sheet(Stuff::Copper, [rim, mason.pieces(20, 3)], vec2(12.0, 4.0), dome(6.1, 4.5, 1.0));
    mason.at(Vec3::Y * (SPRING + 10.5), 0.0, |mason| mason.urn(Stuff::Gold, 2.0));
    mason.armillary();
}
