//! The walls on a storey's plan: the level cut at chest height, as an SVG path.

use crate::geometry::Aabb;
use crate::survey::triangles_near;
use crate::visibility::Scene;
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::collections::BTreeSet;
use std::fmt::Write;

/// The units of a plan's longer side. Lines end on whole ones, which merges the many short ones of a fine mesh.
const UNITS: f32 = 2000.0;

/// The rectangle of the level that the plans show.
pub(super) struct Sheet {
    bounds: Aabb,
    /// Units for each of the level's.
    pub scale: f32,
}

impl Sheet {
    pub fn new(bounds: Aabb) -> Self {
        Self { bounds, scale: UNITS / bounds.size().xz().max_element().max(f32::MIN_POSITIVE) }
    }

    pub fn size(&self) -> Vec2 {
        self.place(self.bounds.max)
    }

    pub fn place(&self, point: Vec3) -> Vec2 {
        (point - self.bounds.min).xz() * self.scale
    }
}

pub(super) struct Walls<'a> {
    scene: Scene<'a>,
    sheet: &'a Sheet,
    lines: BTreeSet<[[i32; 2]; 2]>,
}

impl<'a> Walls<'a> {
    pub fn new(scene: Scene<'a>, sheet: &'a Sheet) -> Self {
        Self { scene, sheet, lines: BTreeSet::new() }
    }

    pub fn cut_all(&mut self, height: f32) {
        let Aabb { min, max } = self.sheet.bounds;
        self.cut(&Aabb { min: min.with_y(height), max: max.with_y(height) });
    }

    pub fn cut_round(&mut self, center: Vec3, reach: f32) {
        let reach = Vec3::new(reach, 0.0, reach);
        self.cut(&Aabb { min: center - reach, max: center + reach });
    }

    fn cut(&mut self, flat: &Aabb) {
        triangles_near(&self.scene, flat, |triangle| {
            let Some(ends) = triangle.section(1, flat.min.y) else { return };
            let [from, to] = ends.map(|end| self.sheet.place(end).round().as_ivec2().to_array());
            if from != to {
                self.lines.insert([from.min(to), from.max(to)]);
            }
        });
    }

    pub fn path(&self) -> String {
        self.lines.iter().fold(String::new(), |mut path, [[x, y], [to_x, to_y]]| {
            let _ = write!(path, "M{x} {y} {to_x} {to_y}");
            path
        })
    }
}
