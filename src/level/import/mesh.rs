//! Triangles as a file has them.

use crate::level::Attributes;
use glam::{DVec3, Vec3};

/// Stands for a normal that the file lacks, and that is to be generated.
pub const NO_NORMAL: [i8; 4] = [0; 4];

/// Indexed triangles along the file's own axes. Every position is finite, and every index in range.
#[derive(Clone, Debug, Default)]
pub struct ImportedMesh {
    /// What was subtracted from the file's positions before they were rounded to `f32`.
    pub origin: DVec3,
    pub positions: Vec<Vec3>,
    pub attributes: Vec<Attributes>,
    pub triangles: Vec<[u32; 3]>,
    /// In the order of the triangles, starting at the first.
    pub runs: Vec<Run>,
    /// The names of the objects.
    pub objects: Vec<String>,
}

/// Consecutive triangles that are alike. A run ends where the next starts.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Run {
    pub first_triangle: u32,
    /// An index into the import's materials.
    pub material: u32,
    /// An index into [`ImportedMesh::objects`].
    pub object: u32,
    pub smoothing: Smoothing,
}

/// How normals are generated for a face that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Smoothing {
    /// Edges sharper than the crease angle stay hard.
    #[default]
    ByAngle,
    /// Every edge is hard.
    Off,
    /// Edges between faces of the same group are smooth.
    Group(u32),
}

impl ImportedMesh {
    /// Adds a vertex at the position of `vertex`, and returns its index.
    pub fn copy_vertex(&mut self, vertex: u32, attributes: Attributes) -> u32 {
        self.positions.push(self.positions[vertex as usize]);
        self.attributes.push(attributes);
        self.positions.len() as u32 - 1
    }
}

/// A direction as [`Attributes::normal`] holds it. What is no direction becomes [`NO_NORMAL`].
#[inline]
pub fn pack_normal(normal: Vec3) -> [i8; 4] {
    let scaled = normal.normalize_or_zero() * 127.0;
    (scaled + Vec3::splat(0.5).copysign(scaled)).extend(0.0).to_array().map(|value| value as i8)
}
