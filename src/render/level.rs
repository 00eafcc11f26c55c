//! A level on the device.

use super::materials::Materials;
use super::mesh::Mesh;
use super::{Gpu, GpuError};
use crate::frame::Resources;
use crate::level::{Attributes, Progress, Stage};
use crate::visibility::TreeMesh;
use std::sync::Arc;

pub struct GpuLevel {
    pub(super) mesh: Mesh,
    pub(super) simplified: Option<Mesh>,
    pub(super) materials: Materials,
    /// What had to give way to the device's limits.
    pub warning: Option<String>,
}

/// A hierarchy's triangles on the device.
pub struct SimplifiedMesh(Mesh);

impl SimplifiedMesh {
    pub fn upload(gpu: &Gpu, mesh: &TreeMesh, attributes: Arc<Vec<Attributes>>) -> Result<Self, GpuError> {
        gpu.attempt(|| Mesh::upload(gpu, &mesh.forest, &mesh.positions, attributes))?.map(Self)
    }
}

impl GpuLevel {
    pub fn upload(gpu: &Gpu, resources: Resources, progress: Progress) -> Result<Self, GpuError> {
        let Resources { mesh, attributes, looks, textures } = resources;
        let limit = gpu.limits.max_texture_dimension_2d;
        let count = textures.iter().filter(|texture| texture.size.max_element() > limit).count();
        let warning = (count > 0)
            .then(|| format!("{count} images were scaled down to this device's limit of {limit} pixels a side"));
        let materials = gpu.attempt(|| Materials::upload(gpu, looks, textures, progress))??;
        progress(Stage::Upload, 0.5);
        let mesh = gpu.attempt(|| Mesh::upload(gpu, &mesh.forest, &mesh.positions, attributes))??;
        Ok(Self { mesh, simplified: None, materials, warning })
    }

    /// A plan with simplified triangles can be drawn only after this.
    pub fn set_simplified(&mut self, mesh: SimplifiedMesh) {
        self.simplified = Some(mesh.0);
    }

    /// How many parts the device's limit on a buffer made of the level.
    pub fn pages(&self) -> usize {
        self.mesh.pages.len()
    }
}
