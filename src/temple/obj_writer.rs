//! Writing simple shapes as OBJ text.

use super::materials::TempleMaterial;
use crate::level::Light;
use glam::{Affine3A, DVec3, Quat, Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::TAU;
use std::io::Write;

#[derive(Clone, Copy)]
struct TempleVertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
}

#[derive(Default)]
pub(super) struct ObjWriter {
    pub text: Vec<u8>,
    pub triangles: usize,
    pub lights: Vec<Light<DVec3>>,
    pub random: fastrand::Rng,
    pub detail: f32,
    /// From the shape that is being built to the level.
    place: Affine3A,
    /// The last one named in a `usemtl` line.
    material: Option<TempleMaterial>,
    /// Without this, triangles are only counted.
    writes: bool,
}

impl ObjWriter {
    pub fn new(place: Affine3A, detail: f32, seed: u64, writes: bool) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), detail, place, writes, ..Self::default() }
    }

    /// Builds something at `offset`, turned about the vertical by `turns` whole turns.
    pub fn at(&mut self, offset: Vec3, turns: f32, build: impl FnOnce(&mut Self)) {
        self.placed(Affine3A::from_rotation_translation(Quat::from_rotation_y(turns * TAU), offset), build);
    }

    pub fn placed(&mut self, place: Affine3A, build: impl FnOnce(&mut Self)) {
        let outer = self.place;
        self.place = outer * place;
        build(self);
        self.place = outer;
    }

    /// Builds something, and then its mirror image across x = 0.
    pub fn mirrored(&mut self, build: impl Fn(&mut Self)) {
        build(self);
        self.placed(Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0)), build);
    }

    pub fn object(&mut self, name: &str) {
        self.line(format_args!("o {name}"));
    }

    /// Scales a number of segments, or of repeated things, by the detail. `full` is the number at full detail.
    pub fn segments(&self, full: usize, least: usize) -> usize {
        ((full as f32 * self.detail).round() as usize).max(least)
    }

    pub fn light(&mut self, light: Light, color: Vec3, intensity: f32) {
        let position = (self.place.transform_point3(light.position).as_dvec3() * 100.0).round() / 100.0;
        self.lights.push(Light { color, intensity, ..light }.moved_to(position));
    }

    /// A flat face, anticlockwise from its front. UVs come from positions, so faces in one plane join without a seam.
    pub fn face(&mut self, material: TempleMaterial, corners: &[Vec3]) {
        let normal = corners[1..]
            .windows(2)
            .map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]))
            .sum::<Vec3>()
            .normalize_or(Vec3::Y);
        let across = Vec3::Y.cross(normal).normalize_or(Vec3::X);
        let uv =
            |position: Vec3| Vec2::new(across.dot(position), normal.cross(across).dot(position)) / material.tile_size();
        let vertices: Vec<_> =
            corners.iter().map(|&position| TempleVertex { position, normal, uv: uv(position) }).collect();
        self.mesh(material, &vertices, [(0..corners.len()).collect()].into_iter());
    }

    /// A box.
    pub fn block(&mut self, material: TempleMaterial, min: [f32; 3], max: [f32; 3]) {
        let outline = [[min[0], min[1]], [max[0], min[1]], [max[0], max[1]], [min[0], max[1]]];
        self.prism(material, &outline.map(Vec2::from_array), min[2], max[2]);
    }

    /// An anticlockwise outline in x and y, extruded along z.
    pub fn prism(&mut self, material: TempleMaterial, outline: &[Vec2], back: f32, front: f32) {
        self.face(material, &outline.iter().map(|point| point.extend(front)).collect::<Vec<_>>());
        self.face(material, &outline.iter().rev().map(|point| point.extend(back)).collect::<Vec<_>>());
        for (index, from) in outline.iter().enumerate() {
            let to = outline[(index + 1) % outline.len()];
            self.face(material, &[from.extend(front), from.extend(back), to.extend(back), to.extend(front)]);
        }
    }

    /// A smooth grid of quads. `shape` maps the unit square to positions, and the texture repeats `repeats` times.
    pub fn sheet(
        &mut self,
        material: TempleMaterial,
        [columns, rows]: [usize; 2],
        repeats: Vec2,
        shape: impl Fn(Vec2) -> Vec3,
    ) {
        let cell = Vec2::new(columns as f32, rows as f32).recip();
        let vertex = |index: usize| {
            let at = Vec2::new((index % (columns + 1)) as f32, (index / (columns + 1)) as f32) * cell;
            // Normals are taken just inside the top and bottom edges, which may shrink to a point and have no tangent.
            let inner = at.with_y(at.y.clamp(1e-3, 1.0 - 1e-3));
            let slope = |step: Vec2| shape(inner + step) - shape(inner - step);
            let normal = slope(cell.with_y(0.0) * 0.5).cross(slope(cell.with_x(0.0) * 0.02)).normalize_or(Vec3::Y);
            TempleVertex { position: shape(at), normal, uv: at * repeats }
        };
        let vertices: Vec<_> = (0..(columns + 1) * (rows + 1)).filter(|_| self.writes).map(vertex).collect();
        let firsts = (0..rows).flat_map(|row| (0..columns).map(move |column| row * (columns + 1) + column));
        self.mesh(
            material,
            &vertices,
            firsts.map(|first| vec![first, first + 1, first + columns + 2, first + columns + 1]),
        );
    }

    /// A surface of revolution about the vertical. The profile is `[radius, height]` pairs, and faces out as it rises.
    pub fn lathe(&mut self, material: TempleMaterial, sides: usize, profile: &[[f32; 2]]) {
        let last = profile.len() - 1;
        let point = |index: isize| Vec2::from_array(profile[index.clamp(0, last as isize) as usize]);
        let length: f32 = (0..last as isize).map(|index| point(index).distance(point(index + 1))).sum();
        let girth = TAU * profile.iter().map(|[radius, _]| *radius).fold(0.0, f32::max);
        let repeats = Vec2::new((girth / material.tile_size()).round().max(1.0), length / material.tile_size());
        let rows = if self.detail < 0.3 { last.div_ceil(2) } else { self.segments(2 * last, last) };
        self.sheet(material, [self.segments(sides, 5), rows], repeats, |at| {
            let along = at.y.clamp(0.0, 1.0) * last as f32;
            let [a, b, c, d] = [-1, 0, 1, 2].map(|step| point(along as isize + step));
            let t = along.fract();
            // A Catmull-Rom spline through the profile.
            let curve = b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)));
            cylindrical(at.x, curve.x.max(0.0), curve.y)
        });
    }

    /// A horizontal ring.
    pub fn hoop(&mut self, material: TempleMaterial, sides: usize, radius: f32, thickness: f32) {
        self.sheet(material, [self.segments(sides, 8), self.segments(8, 3)], Vec2::new(4.0, 1.0), |at| {
            let offset = Vec2::from_angle(at.y * TAU) * thickness;
            cylindrical(at.x, radius + offset.x, offset.y)
        });
    }

    fn mesh(&mut self, material: TempleMaterial, vertices: &[TempleVertex], faces: impl Iterator<Item = Vec<usize>>) {
        if self.material.replace(material) != Some(material) {
            self.line(format_args!("usemtl {}", material.name()));
        }
        for vertex in vertices {
            self.numbers("v", &self.place.transform_point3(vertex.position).to_array(), 1000.0);
            self.numbers("vt", &vertex.uv.to_array(), 1000.0);
            self.numbers("vn", &self.place.transform_vector3(vertex.normal).normalize().to_array(), 100.0);
        }
        for mut face in faces {
            self.triangles += face.len() - 2;
            if self.place.matrix3.determinant() < 0.0 {
                face.reverse();
            }
            if self.writes {
                // Negative indices count back from the last vertex, so each building's text stands on its own.
                let corners: String =
                    face.iter().map(|corner| format!(" -{0}/-{0}/-{0}", vertices.len() - corner)).collect();
                self.line(format_args!("f{corners}"));
            }
        }
    }

    fn numbers(&mut self, keyword: &str, values: &[f32], precision: f32) {
        if self.writes {
            self.text.extend(keyword.bytes());
            for value in values {
                // Adding zero turns −0 into 0.
                write!(self.text, " {}", (value * precision).round() / precision + 0.0)
                    .expect("writing to memory cannot fail");
            }
            self.text.push(b'\n');
        }
    }

    fn line(&mut self, text: std::fmt::Arguments) {
        if self.writes {
            writeln!(self.text, "{text}").expect("writing to memory cannot fail");
        }
    }
}

/// A point from cylindrical coordinates. The angle is in whole turns, anticlockwise from +Z as seen from above.
pub(super) fn cylindrical(turns: f32, radius: f32, height: f32) -> Vec3 {
    (Vec2::from_angle(turns * TAU) * radius).extend(height).yzx()
}
