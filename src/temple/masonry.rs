//! Columns, arches, vaults and stairs. Walls run along x, and are placed by the caller.

use super::material::Material;
use super::obj_writer::{ObjWriter, round};
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// A round-headed opening in a wall.
#[derive(Clone, Copy)]
pub(super) struct Arch {
    pub middle: f32,
    pub radius: f32,
    /// The height at which the curve starts.
    pub spring: f32,
}

impl ObjWriter {
    /// A fluted column with a base and a capital.
    pub fn column(&mut self, shaft: Material, radius: f32, height: f32) {
        const FLUTES: usize = 16;
        let (r, top) = (radius, height - radius * 1.7);
        self.block(Material::Limestone, [-1.45 * r, 0.0, -1.45 * r], [1.45 * r, 0.4 * r, 1.45 * r]);
        self.turn(
            Material::WhiteMarble,
            20,
            &[[1.25 * r, 0.4 * r], [1.4 * r, 0.6 * r], [1.15 * r, 0.82 * r], [1.2 * r, r], [0.9 * r, 1.15 * r]],
        );

        let per_flute = self.pieces(4, 0);
        let (sides, depth) = if per_flute >= 2 { (FLUTES * per_flute, 0.045) } else { (self.pieces(48, 7), 0.0) };
        self.sheet(shaft, [sides, self.pieces(11, 1)], Vec2::new(1.0, height / (TAU * r)), |at| {
            let groove = depth * (1.0 - (at.x * FLUTES as f32 * TAU).cos());
            round(at.x, r * (1.0 - 0.16 * at.y * at.y - groove), r + (top - r) * at.y)
        });
        let bell = [[0.8 * r, -0.1], [0.97 * r, 0.05], [0.85 * r, 0.25], [1.0 * r, 0.8], [1.4 * r, 1.3]];
        self.turn(Material::Gold, 20, &bell.map(|[radius, rise]| [radius, top + rise * r]));
        self.block(Material::WhiteMarble, [-1.5 * r, top + 1.3 * r, -1.5 * r], [1.5 * r, height, 1.5 * r]);
    }

    fn arc(&self, arch: Arch, radius: f32) -> impl DoubleEndedIterator<Item = Vec2> + use<> {
        let steps = self.pieces(16, 5);
        (0..=steps).map(move |step| {
            Vec2::new(arch.middle, arch.spring) + Vec2::from_angle(PI * (1.0 - step as f32 / steps as f32)) * radius
        })
    }

    /// A wall from `min` to `max`, pierced by arches that reach down to its foot, each with a rim.
    pub fn wall(&mut self, material: Material, min: Vec2, max: Vec2, thickness: f32, arches: &[Arch]) {
        let mut outline = vec![min];
        for &arch in arches {
            let jamb = |side: f32| (arch.spring > min.y).then_some(Vec2::new(arch.middle + side * arch.radius, min.y));
            outline.extend(jamb(-1.0).into_iter().chain(self.arc(arch, arch.radius)).chain(jamb(1.0)));
            if self.detail >= 0.2 {
                self.rib(Material::WhiteMarble, arch, 0.28, thickness + 0.16);
            }
        }
        outline.extend([min.with_x(max.x), max, min.with_y(max.y)]);
        self.prism(material, &outline, -thickness / 2.0, thickness / 2.0);
    }

    /// A band that follows an arch, and stands a little into its opening.
    pub fn rib(&mut self, material: Material, arch: Arch, width: f32, depth: f32) {
        let inner = arch.radius - 0.06;
        let outline: Vec<Vec2> = self.arc(arch, inner).chain(self.arc(arch, inner + width).rev()).collect();
        self.prism(material, &outline, -depth / 2.0, depth / 2.0);
    }

    /// Columns at `bay` apart from x = 0, with arches between them and a wall above.
    pub fn arcade(&mut self, shaft: Material, bays: usize, bay: f32, height: f32, top: f32) {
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
            Material::Sandstone,
            Vec2::new(start, height),
            Vec2::new(end, top - 0.75),
            radius * 2.0,
            &(0..bays).map(arch).collect::<Vec<_>>(),
        );
        self.cornice(start, end, top, radius * 2.0);
    }

    /// A painted frieze under a ledge, three quarters of a metre in all.
    pub fn cornice(&mut self, start: f32, end: f32, top: f32, thickness: f32) {
        let half = thickness / 2.0;
        self.at(Vec3::Y * (top - 0.75), 0.0, |obj| {
            obj.block(Material::Frieze, [start - 0.03, 0.0, -half - 0.03], [end + 0.03, 0.5, half + 0.03]);
            obj.block(Material::WhiteMarble, [start - 0.25, 0.5, -half - 0.25], [end + 0.25, 0.75, half + 0.25]);
        });
    }

    /// The inside of a barrel vault along z.
    pub fn vault(&mut self, material: Material, arch: Arch, back: f32, front: f32) {
        let repeats = Vec2::new(PI * arch.radius, front - back) / material.tile_size();
        self.sheet(material, [self.pieces(32, 6), self.pieces(8, 1)], repeats, |at| {
            (Vec2::new(arch.middle, arch.spring) + Vec2::from_angle(PI * (1.0 - at.x)) * arch.radius)
                .extend(back + (front - back) * at.y)
        });
    }

    /// Steps that rise from z = 0 towards −Z.
    pub fn stairs(&mut self, half_width: f32, steps: usize) {
        const RISE: f32 = 0.2;
        const TREAD: f32 = 0.4;
        for step in (0..steps).map(|step| step as f32) {
            self.block(
                Material::Limestone,
                [-half_width, step * RISE, -(steps as f32) * TREAD],
                [half_width, (step + 1.0) * RISE, -step * TREAD],
            );
        }
    }

    /// A gabled roof along z, with a stone pediment at each end.
    pub fn gable(&mut self, half_width: f32, eaves: f32, ridge: f32, back: f32, front: f32) {
        let pediment = [Vec2::new(-half_width, eaves), Vec2::new(half_width, eaves), Vec2::new(0.0, ridge)];
        self.prism(Material::Limestone, &pediment, back, front);
        let edge = Vec2::new(half_width, eaves).lerp(Vec2::new(0.0, ridge), -0.07);
        self.mirrored(|obj| {
            let slope = |low: f32, high: f32| {
                [edge + Vec2::Y * low, edge + Vec2::Y * high, Vec2::new(0.0, ridge + high), Vec2::new(0.0, ridge + low)]
            };
            obj.prism(Material::WhiteMarble, &slope(0.0, 0.3), back - 0.4, front + 0.4);
            obj.prism(Material::RoofTiles, &slope(0.3, 0.45), back - 0.55, front + 0.55);
        });
    }

    /// A railing from x = 0.
    pub fn balustrade(&mut self, length: f32) {
        let posts = self.pieces((length / 0.42) as usize, 2);
        for post in 0..posts {
            self.at(Vec3::X * (post as f32 + 0.5) * length / posts as f32, 0.0, |obj| {
                obj.turn(Material::WhiteMarble, 10, &[[0.1, 0.0], [0.06, 0.1], [0.13, 0.3], [0.05, 0.62], [0.1, 0.8]]);
            });
        }
        self.block(Material::WhiteMarble, [0.0, 0.8, -0.16], [length, 0.95, 0.16]);
    }
}
