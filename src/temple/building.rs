//! The plan of one temple, in metres. It faces +Z: a portico, a court, a vaulted hall and a domed sanctum.

use super::materials::TempleMaterial::{self, *};
use super::obj_writer::{ObjWriter, cylindrical};
use super::parts::Arch;
use crate::level::{Bookmark, Light, LightBalance};
use glam::{DVec3, Vec2, Vec3, vec2, vec3};
use std::f32::consts::PI;

/// The size of the ground that one temple takes, in x and z.
pub(super) const FOOTPRINT: Vec2 = vec2(84.0, 130.0);
/// The heights of the ground outside and of the hall's floor. The court's is zero.
const GROUND: f32 = -1.6;
const HALL: f32 = 1.2;
/// A quarter turn, which makes a wall run towards −Z and not +X.
const LENGTHWISE: f32 = 0.25;

pub(super) fn views() -> Vec<Bookmark> {
    let view = |name: &str, eye, target| Bookmark {
        name: name.into(),
        eye: DVec3::from_array(eye),
        target: DVec3::from_array(target),
        ..Bookmark::default()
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

/// Low enough to shine through the colonnade, and just high enough to clear the roof across the court.
pub(super) fn sun() -> Light<DVec3> {
    Light { color: vec3(1.0, 0.74, 0.46), intensity: 2.4, ..Light::sun(vec3(0.8, -0.46, -0.38)) }
}

/// How bright the sky is, and how much the lights give way where they shine through walls.
pub(super) const BALANCE: LightBalance =
    LightBalance { ambient: 1.3, headlamp: 0.0, unshadowed: 0.6, exposure: 0.0, unbounced: Some(1.0) };

pub(super) fn build(obj: &mut ObjWriter) {
    grounds(obj);
    portico(obj);
    court(obj);
    obj.at(Vec3::Y * HALL, 0.0, |obj| {
        hall(obj);
        obj.at(Vec3::Z * -41.0, 0.0, sanctum);
    });
}

fn floor(obj: &mut ObjWriter, material: TempleMaterial, min: Vec2, max: Vec2, height: f32) {
    let corners = [min.with_y(max.y), max, min.with_x(max.x), min];
    obj.face(material, &corners.map(|corner| vec3(corner.x, height, corner.y)));
}

fn grounds(obj: &mut ObjWriter) {
    obj.object("grounds");
    let half = FOOTPRINT / 2.0;
    floor(obj, Sand, vec2(-7.0, -half.y), vec2(7.0, half.y), GROUND);
    obj.at(vec3(0.0, GROUND, 38.2), 0.0, |obj| obj.stairs(9.0, 8));
    obj.mirrored(|obj| {
        floor(obj, Grass, vec2(7.0, -half.y), half, GROUND);
        obj.block(Granite, [0.0, GROUND, -49.0], [21.0, -0.6, 35.0]);
        obj.block(Limestone, [9.0, GROUND, 35.0], [11.0, 0.0, 38.6]);
        obj.at(vec3(10.0, 0.0, 37.4), 0.0, |obj| obj.brazier(15.0));
        obj.at(vec3(11.0, 0.0, 34.7), 0.0, |obj| obj.balustrade(9.8));
        let trees = obj.segments(11, 3);
        for tree in 0..trees {
            let wander = obj.random.f32() * 3.0;
            obj.at(vec3(25.0 + wander, GROUND, 44.0 - 96.0 * tree as f32 / trees as f32), 0.0, ObjWriter::cypress);
        }
    });
}

fn portico(obj: &mut ObjWriter) {
    obj.object("portico");
    for x in [-7.5, -4.7, -1.9, 1.9, 4.7, 7.5] {
        obj.at(vec3(x, 0.0, 33.6), 0.0, |obj| obj.column(WhiteMarble, 0.55, 7.6));
    }
    obj.block(Limestone, [-8.3, 7.6, 27.5], [8.3, 8.3, 34.3]);
    obj.at(Vec3::Z * 30.9, 0.0, |obj| obj.cornice(-8.3, 8.3, 9.05, 6.8));
    obj.gable(8.4, 9.05, 12.0, 27.5, 34.3);
    obj.at(vec3(0.0, 10.2, 34.35), 0.0, |obj| obj.panel(StainedGlass, Vec2::splat(1.9), Vec2::ONE));
    obj.at(vec3(0.0, 7.6, 30.8), 0.0, |obj| obj.chandelier(2.6, 11.0));
    obj.at(Vec3::Z * 28.0, 0.0, |obj| {
        obj.wall(Sandstone, vec2(-20.4, 0.0), vec2(20.4, 7.6), 0.8, &[Arch { middle: 0.0, radius: 1.8, spring: 3.6 }]);
        obj.mirrored(|obj| obj.at(vec3(4.7, 6.6, 0.6), 0.0, |obj| obj.banner(RedCloth, 1.7, 5.0)));
    });
}

fn court(obj: &mut ObjWriter) {
    obj.object("court");
    obj.at(vec3(0.0, 0.0, 3.4), 0.0, |obj| obj.stairs(5.0, 6));
    obj.at(vec3(0.0, -0.5, 14.0), 0.0, ObjWriter::fountain);
    floor(obj, Mosaic, vec2(-3.0, 9.0), vec2(3.0, 19.0), -0.5);
    floor(obj, Water, vec2(-3.0, 9.0), vec2(3.0, 19.0), 0.08);
    obj.light(Light { shadow: false, ..Light::new(vec3(0.0, 0.45, 16.5), 6.5) }, vec3(0.25, 0.8, 1.0), 1.6);
    obj.mirrored(|obj| {
        obj.object("court");
        obj.block(Paving, [3.0, -0.6, -2.0], [21.0, 0.0, 35.0]);
        for [back, front] in [[-2.0, 9.0], [19.0, 35.0]] {
            obj.block(Paving, [0.0, -0.6, back], [3.0, 0.0, front]);
        }
        obj.block(WhiteMarble, [2.95, -0.5, 8.6], [3.4, 0.25, 19.4]);
        for z in [8.6, 18.95] {
            obj.block(WhiteMarble, [0.0, -0.5, z], [2.95, 0.25, z + 0.45]);
        }
        for z in [7.6, 20.4] {
            obj.at(vec3(4.4, 0.0, z), 0.0, |obj| obj.brazier(7.5));
        }
        for z in [4.2, 12.0, 16.0, 25.5] {
            obj.at(vec3(8.1, 0.0, z), 0.0, ObjWriter::potted_palm);
        }
        obj.block(Limestone, [0.0, 0.0, -2.0], [9.4, HALL, 1.0]);
        obj.at(vec3(5.0, HALL, 0.8), 0.0, |obj| obj.balustrade(4.4));
        obj.at(vec3(3.9, HALL, -0.2), 0.0, |obj| obj.brazier(15.0));
        colonnade(obj);
    });
}

fn colonnade(obj: &mut ObjWriter) {
    obj.object("colonnade");
    obj.at(vec3(10.0, 0.0, 27.0), LENGTHWISE, |obj| obj.arcade(RedMarble, 8, 3.5, 4.0, 6.7));
    obj.block(Wood, [10.3, 5.9, -1.6], [20.0, 6.1, 27.6]);
    obj.prism(RoofTiles, &[vec2(9.5, 6.7), vec2(20.9, 6.7), vec2(15.2, 8.7)], -1.6, 27.6);
    for bay in 0..8 {
        let z = 27.0 - 3.5 * bay as f32;
        obj.block(Wood, [10.3, 5.6, z - 0.12], [14.0, 5.9, z + 0.12]);
        if bay % 3 == 1 {
            obj.at(vec3(12.1, 5.9, z - 1.75), 0.0, |obj| obj.lantern(1.5, 8.0));
        }
        if bay % 2 == 1 {
            let cloth = [BlueCloth, RedCloth][bay / 2 % 2];
            obj.at(vec3(13.6, 5.0, z - 1.75), -LENGTHWISE, |obj| obj.banner(cloth, 1.4, 3.4));
        }
    }
    obj.at(vec3(14.0, 0.0, 27.6), LENGTHWISE, |obj| side_rooms(obj, Fresco, 4, 7.3, 6.0, 6.7));
}

/// A row of rooms on the +Z side of a wall, each with a door, a light and a shelf of urns.
fn side_rooms(obj: &mut ObjWriter, wall: TempleMaterial, count: usize, width: f32, depth: f32, height: f32) {
    obj.object("side rooms");
    let length = count as f32 * width;
    let doors: Vec<_> =
        (0..count).map(|room| Arch { middle: (room as f32 + 0.3) * width, radius: 0.85, spring: 2.1 }).collect();
    obj.wall(wall, Vec2::ZERO, vec2(length, height - 0.02), 0.5, &doors);
    obj.block(Sandstone, [0.0, 0.0, depth - 0.3], [length, height - 0.75, depth + 0.4]);
    obj.at(Vec3::Z * (depth + 0.05), 0.0, |obj| obj.cornice(0.0, length, height, 0.7));
    for room in 0..count {
        obj.at(Vec3::X * room as f32 * width, 0.0, |obj| {
            obj.block(Brick, [width - 0.4, 0.0, 0.25], [width - 0.02, height - 0.02, depth - 0.3]);
            obj.block(Wood, [0.6, 0.0, depth - 1.3], [width - 1.0, 0.6, depth - 0.4]);
            obj.at(vec3(width / 2.0, height - 0.8, depth * 0.55), 0.0, |obj| {
                obj.lantern(height - 4.3, depth.min(7.0) * 0.95)
            });
            let urns = obj.segments(5, 0);
            for urn in 0..urns {
                let (material, size) =
                    ([Terracotta, Glaze, Copper][obj.random.usize(..3)], 0.7 + 0.6 * obj.random.f32());
                obj.at(vec3(0.7 + (urn as f32 + 0.5) * (width - 1.8) / urns as f32, 0.6, depth - 0.85), 0.0, |obj| {
                    obj.urn(material, size)
                });
            }
        });
    }
}

fn hall(obj: &mut ObjWriter) {
    const NAVE: Arch = Arch { middle: 0.0, radius: 5.5, spring: 8.6 };
    obj.object("hall");
    obj.block(Limestone, [-21.0, -HALL - 0.6, -49.0], [21.0, -0.01, -2.0]);
    floor(obj, Chequer, vec2(-20.0, -48.0), vec2(20.0, -2.0), 0.0);
    obj.sheet(Carpet, [1, 1], vec2(1.0, 11.0), |at| vec3((at.x - 0.5) * 3.0, 0.02, -2.6 - at.y * 33.0));
    obj.vault(StarVault, NAVE, -34.0, -2.0);
    obj.gable(7.0, 14.6, 17.6, -34.4, -1.6);
    for z in [-2.0, -34.0] {
        obj.at(Vec3::Z * z, 0.0, |obj| end_wall(obj, if z == -2.0 { 2.3 } else { 4.0 }));
    }
    facade(obj);
    for bay in 1..8 {
        let z = -2.8 - 3.8 * bay as f32;
        obj.at(Vec3::Z * z, 0.0, |obj| obj.rib(Limestone, Arch { radius: 5.25, ..NAVE }, 0.4, 0.6));
        if bay % 2 == 0 {
            obj.at(vec3(0.0, 13.9, z), 0.0, |obj| obj.chandelier(6.2, 14.0));
        }
    }
    obj.mirrored(aisle);
}

fn end_wall(obj: &mut ObjWriter, door_radius: f32) {
    let door = Arch { middle: 0.0, radius: door_radius, spring: 1.6 + door_radius * 1.2 };
    obj.wall(Sandstone, vec2(-6.8, 0.0), vec2(6.8, 13.85), 0.8, &[door]);
    obj.cornice(-6.8, 6.8, 14.6, 0.8);
    obj.mirrored(|obj| {
        obj.block(Sandstone, [6.8, -HALL, -0.4], [20.4, 8.0, 0.4]);
        obj.cornice(7.1, 20.4, 8.75, 0.8);
    });
}

fn facade(obj: &mut ObjWriter) {
    obj.object("facade");
    for z in [-1.55, -2.45] {
        obj.at(vec3(0.0, 10.2, z), 0.0, |obj| {
            obj.panel(StainedGlass, Vec2::splat(4.8), Vec2::ONE);
            obj.placed(glam::Affine3A::from_rotation_x(PI / 2.0), |obj| obj.hoop(WhiteMarble, 64, 2.5, 0.2));
        });
    }
    obj.mirrored(|obj| {
        obj.at(vec3(3.2, 0.0, -1.0), 0.0, |obj| {
            obj.column(GreenMarble, 0.38, 6.2);
            obj.at(Vec3::Y * 6.2, 0.0, |obj| obj.urn(Gold, 1.2));
        });
        obj.at(vec3(5.3, 11.5, -1.4), 0.0, |obj| obj.banner(RedCloth, 1.7, 7.5));
    });
}

fn aisle(obj: &mut ObjWriter) {
    obj.object("aisle");
    obj.at(vec3(6.0, 0.0, -2.8), LENGTHWISE, |obj| obj.arcade(GreenMarble, 8, 3.8, 5.4, 8.6));
    obj.block(Sandstone, [5.55, 8.6, -33.6], [6.7, 14.6, -2.4]);
    obj.block(RoofTiles, [6.7, 8.0, -33.6], [20.6, 8.3, -2.4]);
    obj.vault(Plaster, Arch { middle: 8.6, radius: 2.2, spring: 5.7 }, -34.0, -2.0);
    for bay in 0..8 {
        let z = -4.7 - 3.8 * bay as f32;
        if bay > 0 {
            let cloth = [RedCloth, BlueCloth][bay % 2];
            obj.at(vec3(4.55, 8.0, z + 1.9), 0.0, |obj| obj.banner(cloth, 1.25, 3.6));
        }
        match bay % 3 {
            0 => obj.at(vec3(8.6, 7.9, z), 0.0, |obj| obj.lantern(3.0, 7.5)),
            1 => obj.at(vec3(3.6, 0.0, z - 1.9), 0.0, |obj| obj.brazier(8.5)),
            _ => obj.at(vec3(6.0, 1.3, z), LENGTHWISE, |obj| obj.panel(Lattice, vec2(2.9, 2.6), vec2(6.0, 5.0))),
        }
    }
    obj.at(vec3(11.0, 0.0, -2.4), LENGTHWISE, |obj| side_rooms(obj, Fresco, 4, 7.8, 9.0, 8.0));
}

fn sanctum(obj: &mut ObjWriter) {
    const RADIUS: f32 = 6.6;
    const SPRING: f32 = 12.0;
    obj.object("sanctum");
    obj.block(Sandstone, [-7.4, 0.0, -7.4], [7.4, SPRING, -RADIUS]);
    obj.mirrored(|obj| {
        obj.block(Sandstone, [RADIUS, 0.0, -RADIUS], [7.4, SPRING, RADIUS]);
        for z in [-5.2, 0.0, 5.2] {
            obj.at(vec3(5.5, 0.0, z), 0.0, |obj| obj.column(RedMarble, 0.6, SPRING));
        }
        obj.at(vec3(3.4, 0.0, -3.6), 0.0, |obj| obj.brazier(10.0));
        obj.at(vec3(2.7, 10.5, -6.3), 0.0, |obj| obj.banner(BlueCloth, 2.0, 8.0));
    });
    // The ceiling between the square walls and the round dome.
    let rim = obj.segments(8, 2) * 8;
    obj.sheet(Mosaic, [rim, 1], vec2(16.0, 1.0), |at| {
        let outward = cylindrical(at.x, 1.0, 0.0);
        (outward * 5.4).lerp(outward * 7.4 / outward.abs().max_element(), at.y).with_y(SPRING)
    });
    let dome = |radius: f32, lift: f32, way: f32| {
        move |at: Vec2| {
            cylindrical(at.x * way, radius * (at.y * PI / 2.0).cos(), SPRING + lift + radius * (at.y * PI / 2.0).sin())
        }
    };
    obj.sheet(StarVault, [rim, obj.segments(20, 3)], vec2(8.0, 2.0), dome(5.4, 0.0, -1.0));
    obj.lathe(
        Limestone,
        64,
        &[[6.2, SPRING], [6.2, SPRING + 2.0], [6.2, SPRING + 4.0], [6.6, SPRING + 4.4], [6.0, SPRING + 4.6]],
    );
    obj.sheet(Copper, [rim, obj.segments(20, 3)], vec2(12.0, 4.0), dome(6.1, 4.5, 1.0));
    obj.at(Vec3::Y * (SPRING + 10.5), 0.0, |obj| obj.urn(Gold, 2.0));
    obj.armillary();
}
