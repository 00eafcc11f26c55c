//! A primitive, read: triangles on the vertices that they use, in the mesh's own space.

use super::json::Flaw;
use super::primitive::Streams;
use super::uv::UvSource;
use crate::geometry::Aabb;
use glam::{Vec2, Vec3};

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: Vec3,
    /// Zero if the file has none.
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: [u8; 4],
}

pub(super) struct Shape {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

/// Which of the accessors' elements a shape's vertices are. Primitives may share accessors that are far longer.
pub(super) struct Used {
    pub elements: Vec<u32>,
    pub last: u32,
}

impl Shape {
    pub fn read(streams: &Streams, uv_source: Option<UvSource>) -> Result<(Self, Used), Flaw> {
        let mut triangles = streams.triangles()?;
        let last = triangles.as_flattened().iter().copied().max().ok_or(Flaw("it has no triangles".into()))?;
        let positions = streams.attribute("POSITION", 3..=3, last)?.ok_or(Flaw("it has no positions".into()))?;
        let normals = streams.attribute("NORMAL", 3..=3, last)?;
        let colors = streams.attribute("COLOR_0", 3..=4, last)?.map(|colors| colors.normalized());
        let UvSource { set, transform } = uv_source.unwrap_or_default();
        let uvs = streams.attribute(&format!("TEXCOORD_{set}"), 2..=2, last)?;

        let elements = renumber(triangles.as_flattened_mut(), last);
        let vertex = |element: usize| {
            let uv = uvs.as_ref().map_or(Vec2::ZERO, |uvs| transform.transform_point2(uvs.floats(element).into()));
            let color = colors.as_ref().map_or([1.0; 4], |colors| colors.floats(element));
            Vertex {
                position: positions.floats(element).into(),
                normal: normals.as_ref().map_or(Vec3::ZERO, |normals| normals.floats(element).into()),
                uv: if uv.is_finite() { uv } else { Vec2::ZERO },
                color: color.map(|channel| (channel * 255.0 + 0.5) as u8),
            }
        };
        let vertices = elements.iter().map(|&element| vertex(element as usize)).collect();
        Ok((Self { vertices, triangles }, Used { elements, last }))
    }

    /// Drops the triangles that have a corner at NaN or infinity, and returns how many there were.
    pub fn drop_unusable(&mut self) -> usize {
        if self.vertices.iter().all(|vertex| vertex.position.is_finite()) {
            return 0;
        }
        let before = self.triangles.len();
        self.triangles.retain(|corners| corners.iter().all(|&at| self.vertices[at as usize].position.is_finite()));
        let kept = renumber(self.triangles.as_flattened_mut(), self.vertices.len() as u32 - 1);
        self.vertices = kept.iter().map(|&vertex| self.vertices[vertex as usize]).collect();
        before - self.triangles.len()
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.vertices.iter().map(|vertex| vertex.position))
    }
}

/// Numbers the vertices in order of first use, and returns their old numbers, of which `last` is the highest.
fn renumber(corners: &mut [u32], last: u32) -> Vec<u32> {
    const UNSEEN: u32 = u32::MAX;
    let first = corners.iter().copied().min().unwrap_or(last);
    let (mut numbers, mut old) = (vec![UNSEEN; (last - first) as usize + 1], Vec::new());
    for corner in corners {
        let number = &mut numbers[(*corner - first) as usize];
        if *number == UNSEEN {
            *number = old.len() as u32;
            old.push(*corner);
        }
        *corner = *number;
    }
    old
}
