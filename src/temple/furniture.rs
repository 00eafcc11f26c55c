//! What stands in the temple: fires, plants, vessels and cloth.

use super::material::Material;
use super::obj_writer::{ObjWriter, round};
use crate::level::Light;
use glam::{Affine3A, Quat, Vec2, Vec3};
use std::f32::consts::{PI, TAU};

const FIRELIGHT: Vec3 = Vec3::new(1.0, 0.6, 0.3);
const LAMPLIGHT: Vec3 = Vec3::new(1.0, 0.78, 0.54);

impl ObjWriter {
    pub fn brazier(&mut self, range: f32) {
        self.block(Material::Granite, [-0.33, 0.0, -0.33], [0.33, 0.22, 0.33]);
        self.turn(
            Material::Bronze,
            20,
            &[[0.28, 0.22], [0.1, 0.36], [0.07, 0.7], [0.13, 0.86], [0.1, 0.98], [0.38, 1.14], [0.48, 1.32]],
        );
        self.turn(Material::Embers, 20, &[[0.47, 1.3], [0.3, 1.35], [0.0, 1.38]]);
        self.at(Vec3::Y * 1.3, 0.0, |obj| obj.flame(0.42, 1.0));
        self.light(Light::new(Vec3::Y * 2.15, range), FIRELIGHT, 1.8);
    }

    fn flame(&mut self, half_width: f32, height: f32) {
        let start = self.random.f32();
        for sheet in 0..3 {
            self.at(Vec3::ZERO, start + sheet as f32 / 3.0, |obj| {
                obj.sheet(Material::Flame, [2, 1], Vec2::ONE, |at| {
                    Vec3::new((at.x * 2.0 - 1.0) * half_width, at.y * height, 0.0)
                });
            });
        }
    }

    /// A ring of flames that hangs `drop` below its hook.
    pub fn chandelier(&mut self, drop: f32, range: f32) {
        self.at(Vec3::NEG_Y * drop, 0.0, |obj| {
            obj.hoop(Material::Bronze, 32, 0.9, 0.04);
            obj.block(Material::Bronze, [-0.015, 1.2, -0.015], [0.015, drop, 0.015]);
            for index in 0..obj.pieces(8, 3) {
                obj.at(Vec3::ZERO, index as f32 / obj.pieces(8, 3) as f32, |obj| {
                    obj.face(
                        Material::Bronze,
                        &[Vec3::new(0.88, 0.0, 0.0), Vec3::new(0.92, 0.0, 0.0), Vec3::Y * 1.25, Vec3::Y * 1.2],
                    );
                    obj.at(Vec3::X * 0.9, 0.0, |obj| obj.flame(0.14, 0.42));
                });
            }
            obj.light(Light::new(Vec3::NEG_Y * 0.15, range), LAMPLIGHT, 0.9);
        });
    }

    /// A small lamp on a cord.
    pub fn lantern(&mut self, drop: f32, range: f32) {
        self.block(Material::Bronze, [-0.012, -drop, -0.012], [0.012, 0.0, 0.012]);
        self.at(Vec3::NEG_Y * drop, 0.0, |obj| {
            obj.turn(Material::Alabaster, 12, &[[0.0, -0.42], [0.16, -0.33], [0.19, -0.18], [0.1, -0.04], [0.0, 0.0]]);
            obj.light(Light::new(Vec3::NEG_Y * 0.35, range), LAMPLIGHT, 1.5);
        });
    }

    pub fn urn(&mut self, material: Material, height: f32) {
        let belly = 0.3 + 0.1 * self.random.f32();
        let profile =
            [[0.2, 0.0], [0.14, 0.08], [belly * 0.85, 0.35], [belly, 0.6], [0.15, 0.83], [0.2, 1.0], [0.1, 0.9]];
        self.turn(material, 20, &profile.map(|point| point.map(|length| length * height)));
    }

    pub fn potted_palm(&mut self) {
        self.turn(Material::Terracotta, 20, &[[0.3, 0.0], [0.46, 0.3], [0.5, 0.62], [0.56, 0.72], [0.0, 0.62]]);
        for _ in 0..self.pieces(26, 6) {
            let (turns, lean, length) = (self.random.f32(), 0.25 + self.random.f32(), 1.7 + 0.7 * self.random.f32());
            self.at(Vec3::Y * 0.6, turns, |obj| {
                obj.sheet(Material::Frond, [obj.pieces(2, 1), obj.pieces(8, 2)], Vec2::ONE, |at| {
                    let (side, droop) = (at.x - 0.5, lean * at.y * at.y * 0.62);
                    Vec3::new(
                        side * 0.75,
                        (at.y - droop) * length + side.abs() * 0.2,
                        lean * at.y * length * (0.3 + 0.3 * at.y),
                    )
                });
            });
        }
    }

    pub fn cypress(&mut self) {
        let (height, phase) = (8.0 + 4.0 * self.random.f32(), self.random.f32() * TAU);
        self.block(Material::Wood, [-0.15, 0.0, -0.15], [0.15, 1.2, 0.15]);
        self.sheet(Material::Cypress, [self.pieces(20, 5), self.pieces(28, 4)], Vec2::new(3.0, 5.0), |at| {
            let tufts =
                1.0 + 0.13 * (at.x * TAU * 3.0 + at.y * 31.0 + phase).sin() * (at.y * 47.0 - at.x * TAU * 2.0).sin();
            round(
                at.x,
                (PI * at.y.clamp(0.0, 1.0).powf(0.55)).sin().max(0.0) * height * 0.115 * tufts,
                0.7 + at.y * height,
            )
        });
    }

    /// Cloth that hangs in folds from a pole at the origin.
    pub fn banner(&mut self, material: Material, width: f32, length: f32) {
        let phase = self.random.f32() * TAU;
        self.block(Material::Bronze, [-width * 0.58, -0.03, -0.03], [width * 0.58, 0.03, 0.03]);
        self.sheet(material, [self.pieces(20, 2), self.pieces(16, 1)], Vec2::ONE, |at| {
            let fold = (at.x * 15.0 + phase + at.y * 1.5).sin() * 0.07 * (1.0 - at.y * 0.8);
            Vec3::new((at.x - 0.5) * width, (at.y - 1.0) * (length - 0.5 * (at.x - 0.5).abs() * width), fold)
        });
    }

    /// A pane of glass or fretwork, centred on the origin, with its picture once.
    pub fn panel(&mut self, material: Material, size: Vec2, repeats: Vec2) {
        self.sheet(material, [1, 1], repeats, |at| ((at - 0.5) * size).extend(0.0));
    }

    pub fn fountain(&mut self) {
        let tiers = [
            [0.6, 0.0],
            [0.3, 0.4],
            [0.26, 0.9],
            [1.1, 1.2],
            [1.4, 1.45],
            [1.2, 1.42],
            [0.22, 1.35],
            [0.15, 2.0],
            [0.62, 2.25],
            [0.7, 2.4],
            [0.1, 2.35],
            [0.16, 2.7],
            [0.0, 3.0],
        ];
        self.turn(Material::WhiteMarble, 40, &tiers);
    }

    /// Golden rings round a glowing globe.
    pub fn armillary(&mut self) {
        self.turn(
            Material::GreenMarble,
            32,
            &[[1.5, 0.0], [1.35, 0.3], [0.7, 0.55], [0.45, 1.2], [0.7, 1.7], [0.0, 1.9]],
        );
        let middle = Vec3::Y * 4.1;
        for (index, tilt) in [0.25, 0.0, 0.09, -0.14, 0.2].into_iter().enumerate() {
            let rotation = Quat::from_rotation_y(index as f32 * 0.9) * Quat::from_rotation_x(tilt * TAU);
            self.placed(Affine3A::from_rotation_translation(rotation, middle), |obj| {
                obj.hoop(Material::Gold, 72, 2.25 - 0.2 * index as f32, 0.075)
            });
        }
        self.at(middle, 0.0, |obj| {
            obj.sheet(Material::Alabaster, [obj.pieces(32, 6), obj.pieces(16, 4)], Vec2::new(2.0, 1.0), |at| {
                round(at.x, 0.7 * (at.y * PI).sin(), -0.7 * (at.y * PI).cos())
            });
        });
        self.light(Light::new(middle, 14.0), Vec3::new(0.45, 0.7, 1.0), 1.7);
    }
}
