//! What the temple is put together from: first the masonry, then the furniture, fires and plants.
//!
//! Each part is built at the origin, with walls running along x. The caller places it with `ObjWriter::at`.

use super::materials::TempleMaterial::{self, *};
use super::obj_writer::{ObjWriter, cylindrical};
use crate::level::Light;
use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};
use std::f32::consts::{PI, TAU};

const FIRELIGHT: Vec3 = vec3(1.0, 0.6, 0.3);
const LANTERN_LIGHT: Vec3 = vec3(1.0, 0.78, 0.54);

/// A round-headed opening in a wall.
#[derive(Clone, Copy)]
pub(super) struct Arch {
    /// Its position along the wall.
    pub middle: f32,
    pub radius: f32,
    /// The height at which the curve starts.
    pub spring: f32,
}

impl ObjWriter {
    /// A fluted column with a base and a capital.
    pub fn column(&mut self, shaft: TempleMaterial, radius: f32, height: f32) {
        const FLUTES: usize = 16;
        let (r, top) = (radius, height - radius * 1.7);
        self.block(Limestone, [-1.45 * r, 0.0, -1.45 * r], [1.45 * r, 0.4 * r, 1.45 * r]);
        self.lathe(
            WhiteMarble,
            20,
            &[[1.25 * r, 0.4 * r], [1.4 * r, 0.6 * r], [1.15 * r, 0.82 * r], [1.2 * r, r], [0.9 * r, 1.15 * r]],
        );

        let per_flute = self.segments(4, 0);
        let (sides, depth) = if per_flute >= 2 { (FLUTES * per_flute, 0.045) } else { (self.segments(48, 7), 0.0) };
        self.sheet(shaft, [sides, self.segments(11, 1)], vec2(1.0, height / (TAU * r)), |at| {
            let groove = depth * (1.0 - (at.x * FLUTES as f32 * TAU).cos());
            cylindrical(at.x, r * (1.0 - 0.16 * at.y * at.y - groove), r + (top - r) * at.y)
        });
        let bell = [[0.8 * r, -0.1], [0.97 * r, 0.05], [0.85 * r, 0.25], [1.0 * r, 0.8], [1.4 * r, 1.3]];
        self.lathe(Gold, 20, &bell.map(|[radius, rise]| [radius, top + rise * r]));
        self.block(WhiteMarble, [-1.5 * r, top + 1.3 * r, -1.5 * r], [1.5 * r, height, 1.5 * r]);
    }

    fn arc(&self, arch: Arch, radius: f32) -> impl DoubleEndedIterator<Item = Vec2> + use<> {
        let steps = self.segments(16, 5);
        (0..=steps).map(move |step| {
            vec2(arch.middle, arch.spring) + Vec2::from_angle(PI * (1.0 - step as f32 / steps as f32)) * radius
        })
    }

    /// A wall from `min` to `max`, pierced by arches that reach down to its foot, each with a rim.
    pub fn wall(&mut self, material: TempleMaterial, min: Vec2, max: Vec2, thickness: f32, arches: &[Arch]) {
        let mut outline = vec![min];
        for &arch in arches {
            let jamb = |side: f32| (arch.spring > min.y).then_some(vec2(arch.middle + side * arch.radius, min.y));
            outline.extend(jamb(-1.0).into_iter().chain(self.arc(arch, arch.radius)).chain(jamb(1.0)));
            if self.detail >= 0.2 {
                self.rib(WhiteMarble, arch, 0.28, thickness + 0.16);
            }
        }
        outline.extend([min.with_x(max.x), max, min.with_y(max.y)]);
        self.prism(material, &outline, -thickness / 2.0, thickness / 2.0);
    }

    /// A band that follows an arch, and stands a little into its opening.
    pub fn rib(&mut self, material: TempleMaterial, arch: Arch, width: f32, depth: f32) {
        let inner = arch.radius - 0.06;
        let outline: Vec<Vec2> = self.arc(arch, inner).chain(self.arc(arch, inner + width).rev()).collect();
        self.prism(material, &outline, -depth / 2.0, depth / 2.0);
    }

    /// Columns that stand `bay` apart, starting at x = 0, with arches between them and a wall above.
    pub fn arcade(&mut self, shaft: TempleMaterial, bays: usize, bay: f32, height: f32, top: f32) {
        let radius = height / 11.0;
        for index in 0..=bays {
            self.at(Vec3::X * index as f32 * bay, 0.0, |obj| obj.column(shaft, radius, height));
        }
        let arch = |index: usize| Arch {
            middle: (index as f32 + 0.5) * bay,
            radius: bay / 2.0 - radius * 1.1,
            spring: height,
        };
        let (start, end) = (-radius, bays as f32 * bay + radius);
        self.wall(
            Sandstone,
            vec2(start, height),
            vec2(end, top - 0.75),
            radius * 2.0,
            &(0..bays).map(arch).collect::<Vec<_>>(),
        );
        self.cornice(start, end, top, radius * 2.0);
    }

    /// A painted frieze under a ledge, three quarters of a metre in all.
    pub fn cornice(&mut self, start: f32, end: f32, top: f32, thickness: f32) {
        let half = thickness / 2.0;
        self.at(Vec3::Y * (top - 0.75), 0.0, |obj| {
            obj.block(Frieze, [start - 0.03, 0.0, -half - 0.03], [end + 0.03, 0.5, half + 0.03]);
            obj.block(WhiteMarble, [start - 0.25, 0.5, -half - 0.25], [end + 0.25, 0.75, half + 0.25]);
        });
    }

    /// The inside of a barrel vault along z.
    pub fn vault(&mut self, material: TempleMaterial, arch: Arch, back: f32, front: f32) {
        let repeats = vec2(PI * arch.radius, front - back) / material.tile_size();
        self.sheet(material, [self.segments(32, 6), self.segments(8, 1)], repeats, |at| {
            (vec2(arch.middle, arch.spring) + Vec2::from_angle(PI * (1.0 - at.x)) * arch.radius)
                .extend(back + (front - back) * at.y)
        });
    }

    /// Steps that rise from z = 0 towards −Z.
    pub fn stairs(&mut self, half_width: f32, steps: usize) {
        const RISE: f32 = 0.2;
        const TREAD: f32 = 0.4;
        for step in (0..steps).map(|step| step as f32) {
            self.block(
                Limestone,
                [-half_width, step * RISE, -(steps as f32) * TREAD],
                [half_width, (step + 1.0) * RISE, -step * TREAD],
            );
        }
    }

    /// A gabled roof along z, with a stone pediment at each end.
    pub fn gable(&mut self, half_width: f32, eaves: f32, ridge: f32, back: f32, front: f32) {
        let pediment = [vec2(-half_width, eaves), vec2(half_width, eaves), vec2(0.0, ridge)];
        self.prism(Limestone, &pediment, back, front);
        let edge = vec2(half_width, eaves).lerp(vec2(0.0, ridge), -0.07);
        self.mirrored(|obj| {
            let slope = |low: f32, high: f32| {
                [edge + Vec2::Y * low, edge + Vec2::Y * high, vec2(0.0, ridge + high), vec2(0.0, ridge + low)]
            };
            obj.prism(WhiteMarble, &slope(0.0, 0.3), back - 0.4, front + 0.4);
            obj.prism(RoofTiles, &slope(0.3, 0.45), back - 0.55, front + 0.55);
        });
    }

    /// A railing from x = 0.
    pub fn balustrade(&mut self, length: f32) {
        let posts = self.segments((length / 0.42) as usize, 2);
        for post in 0..posts {
            self.at(Vec3::X * (post as f32 + 0.5) * length / posts as f32, 0.0, |obj| {
                obj.lathe(WhiteMarble, 10, &[[0.1, 0.0], [0.06, 0.1], [0.13, 0.3], [0.05, 0.62], [0.1, 0.8]]);
            });
        }
        self.block(WhiteMarble, [0.0, 0.8, -0.16], [length, 0.95, 0.16]);
    }

    pub fn brazier(&mut self, range: f32) {
        self.block(Granite, [-0.33, 0.0, -0.33], [0.33, 0.22, 0.33]);
        self.lathe(
            Bronze,
            20,
            &[[0.28, 0.22], [0.1, 0.36], [0.07, 0.7], [0.13, 0.86], [0.1, 0.98], [0.38, 1.14], [0.48, 1.32]],
        );
        self.lathe(Embers, 20, &[[0.47, 1.3], [0.3, 1.35], [0.0, 1.38]]);
        self.at(Vec3::Y * 1.3, 0.0, |obj| obj.flame(0.42, 1.0));
        self.light(Light::new(Vec3::Y * 2.15, range), FIRELIGHT, 1.2);
    }

    fn flame(&mut self, half_width: f32, height: f32) {
        let start = self.random.f32();
        for sheet in 0..3 {
            self.at(Vec3::ZERO, start + sheet as f32 / 3.0, |obj| {
                obj.sheet(Flame, [2, 1], Vec2::ONE, |at| vec3((at.x * 2.0 - 1.0) * half_width, at.y * height, 0.0));
            });
        }
    }

    /// A ring of flames that hangs `drop` below its hook.
    pub fn chandelier(&mut self, drop: f32, range: f32) {
        self.at(Vec3::NEG_Y * drop, 0.0, |obj| {
            obj.hoop(Bronze, 32, 0.9, 0.04);
            obj.block(Bronze, [-0.015, 1.2, -0.015], [0.015, drop, 0.015]);
            for index in 0..obj.segments(8, 3) {
                obj.at(Vec3::ZERO, index as f32 / obj.segments(8, 3) as f32, |obj| {
                    obj.face(Bronze, &[vec3(0.88, 0.0, 0.0), vec3(0.92, 0.0, 0.0), Vec3::Y * 1.25, Vec3::Y * 1.2]);
                    obj.at(Vec3::X * 0.9, 0.0, |obj| obj.flame(0.14, 0.42));
                });
            }
            obj.light(Light::new(Vec3::NEG_Y * 0.15, range), LANTERN_LIGHT, 0.7);
        });
    }

    /// A small lantern that hangs `drop` below its hook.
    pub fn lantern(&mut self, drop: f32, range: f32) {
        self.block(Bronze, [-0.012, -drop, -0.012], [0.012, 0.0, 0.012]);
        self.at(Vec3::NEG_Y * drop, 0.0, |obj| {
            obj.lathe(Alabaster, 12, &[[0.0, -0.42], [0.16, -0.33], [0.19, -0.18], [0.1, -0.04], [0.0, 0.0]]);
            obj.light(Light::new(Vec3::NEG_Y * 0.35, range), LANTERN_LIGHT, 0.8);
        });
    }

    pub fn urn(&mut self, material: TempleMaterial, height: f32) {
        let belly = 0.3 + 0.1 * self.random.f32();
        let profile =
            [[0.2, 0.0], [0.14, 0.08], [belly * 0.85, 0.35], [belly, 0.6], [0.15, 0.83], [0.2, 1.0], [0.1, 0.9]];
        self.lathe(material, 20, &profile.map(|point| point.map(|length| length * height)));
    }

    pub fn potted_palm(&mut self) {
        self.lathe(Terracotta, 20, &[[0.3, 0.0], [0.46, 0.3], [0.5, 0.62], [0.56, 0.72], [0.0, 0.62]]);
        for _ in 0..self.segments(26, 6) {
            let (turns, lean, length) = (self.random.f32(), 0.25 + self.random.f32(), 1.7 + 0.7 * self.random.f32());
            self.at(Vec3::Y * 0.6, turns, |obj| {
                obj.sheet(Frond, [obj.segments(2, 1), obj.segments(8, 2)], Vec2::ONE, |at| {
                    let (side, droop) = (at.x - 0.5, lean * at.y * at.y * 0.62);
                    vec3(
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
        self.block(Wood, [-0.15, 0.0, -0.15], [0.15, 1.2, 0.15]);
        self.sheet(Cypress, [self.segments(20, 5), self.segments(28, 4)], vec2(3.0, 5.0), |at| {
            let tufts =
                1.0 + 0.13 * (at.x * TAU * 3.0 + at.y * 31.0 + phase).sin() * (at.y * 47.0 - at.x * TAU * 2.0).sin();
            cylindrical(
                at.x,
                (PI * at.y.clamp(0.0, 1.0).powf(0.55)).sin().max(0.0) * height * 0.115 * tufts,
                0.7 + at.y * height,
            )
        });
    }

    /// Cloth that hangs in folds from a pole at the origin.
    pub fn banner(&mut self, material: TempleMaterial, width: f32, length: f32) {
        let phase = self.random.f32() * TAU;
        self.block(Bronze, [-width * 0.58, -0.03, -0.03], [width * 0.58, 0.03, 0.03]);
        self.sheet(material, [self.segments(20, 2), self.segments(16, 1)], Vec2::ONE, |at| {
            let fold = (at.x * 15.0 + phase + at.y * 1.5).sin() * 0.07 * (1.0 - at.y * 0.8);
            vec3((at.x - 0.5) * width, (at.y - 1.0) * (length - 0.5 * (at.x - 0.5).abs() * width), fold)
        });
    }

    /// A pane of glass or fretwork, centred on the origin.
    pub fn panel(&mut self, material: TempleMaterial, size: Vec2, repeats: Vec2) {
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
        self.lathe(WhiteMarble, 40, &tiers);
    }

    /// Golden rings round a glowing globe.
    pub fn armillary(&mut self) {
        self.lathe(GreenMarble, 32, &[[1.5, 0.0], [1.35, 0.3], [0.7, 0.55], [0.45, 1.2], [0.7, 1.7], [0.0, 1.9]]);
        let middle = Vec3::Y * 4.1;
        for (index, tilt) in [0.25, 0.0, 0.09, -0.14, 0.2].into_iter().enumerate() {
            let rotation = Quat::from_rotation_y(index as f32 * 0.9) * Quat::from_rotation_x(tilt * TAU);
            self.placed(Affine3A::from_rotation_translation(rotation, middle), |obj| {
                obj.hoop(Gold, 72, 2.25 - 0.2 * index as f32, 0.075)
            });
        }
        self.at(middle, 0.0, |obj| {
            obj.sheet(Alabaster, [obj.segments(32, 6), obj.segments(16, 4)], vec2(2.0, 1.0), |at| {
                cylindrical(at.x, 0.7 * (at.y * PI).sin(), -0.7 * (at.y * PI).cos())
            });
        });
        self.light(Light::new(middle, 14.0), vec3(0.45, 0.7, 1.0), 1.2);
    }
}
