//! Triangles as a file has them, and the origin that keeps them precise.

use crate::level::{Attributes, ExtraAttributes};
use crate::slim::SlimSort;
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
    /// Empty, or one for each vertex.
    pub extras: Vec<ExtraAttributes>,
    pub triangles: Vec<[u32; 3]>,
    /// In the order of the triangles, starting at the first.
    pub runs: Vec<FaceRange>,
    /// The names of the objects.
    pub objects: Vec<String>,
}

/// Consecutive triangles that are alike. A run ends where the next starts.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct FaceRange {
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
        self.extras.extend(self.extras.get(vertex as usize).copied());
        self.positions.len() as u32 - 1
    }
}

/// A direction as [`Attributes::normal`] holds it. What is no direction becomes [`NO_NORMAL`].
#[inline]
pub fn pack_normal(normal: Vec3) -> [i8; 4] {
    let scaled = normal.normalize_or_zero() * 127.0;
    (scaled + Vec3::splat(0.5).copysign(scaled)).extend(0.0).to_array().map(|value| value as i8)
}

/// Beyond this, `f32` steps by a thousandth of a unit or more.
const FAR: f64 = 8192.0;
const MAX_SAMPLES: usize = 2048;

/// The origin that one point suggests. A reader subtracts it before it rounds positions to `f32`, so that a level far
/// from its own origin keeps its detail. It is whole, so that subtracting it is exact.
pub(in crate::level) fn origin_near(point: DVec3) -> DVec3 {
    point.map(|value| if value.abs() > FAR { value.round() } else { 0.0 })
}

/// An even sample of the vertices, however many there turn out to be.
#[derive(Default)]
pub(in crate::level) struct OriginSamples {
    samples: Vec<DVec3>,
    stride_log: u32,
}

impl OriginSamples {
    #[inline]
    pub fn wants(&self, vertex: usize) -> bool {
        vertex.trailing_zeros() >= self.stride_log
    }

    pub fn add(&mut self, position: DVec3) {
        self.samples.push(position);
        if self.samples.len() == MAX_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
            self.stride_log += 1;
        }
    }

    /// The origin to read the file again with, if `used` lost several bits of most vertices.
    pub fn better_than(&self, used: DVec3) -> Option<DVec3> {
        let median = |value: &dyn Fn(DVec3) -> f64| {
            let mut values: Vec<f64> = self.samples.iter().map(|&sample| value(sample)).collect();
            values.slim_sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or_default()
        };
        let middle = DVec3::from_array(std::array::from_fn(|axis| median(&|sample| sample[axis])));
        let spread = median(&|sample| (sample - middle).abs().max_element());
        ((middle - used).abs().max_element() > (2.0 * FAR).max(8.0 * spread)).then(|| origin_near(middle))
    }
}
