//! A level on the device.

use super::bindings::Layouts;
use super::gpu::{Gpu, GpuError, Uploader};
use super::materials::GpuMaterials;
use super::mesh::GpuMesh;
use crate::frame::{FramePlan, Resources, Shading};
use crate::level::{Attributes, Progress, Stage};
use crate::visibility::TreeMesh;
use std::sync::Arc;

pub struct GpuLevel {
    pub(super) mesh: GpuMesh,
    pub(super) simplified: Option<GpuMesh>,
    pub(super) materials: GpuMaterials,
    /// What had to give way to the device's limits.
    pub warning: Option<String>,
    /// How often the upload waited for the device on its way.
    pub upload_waits: usize,
}

/// A hierarchy's triangles on the device.
pub struct SimplifiedMesh(GpuMesh);

impl SimplifiedMesh {
    pub fn upload(gpu: &Gpu, mesh: &TreeMesh, attributes: Arc<Vec<Attributes>>) -> Result<Self, GpuError> {
        let uploaded =
            gpu.attempt(|| GpuMesh::upload(&mut Uploader::new(gpu), &mesh.forest, &mesh.positions, attributes))??;
        gpu.finish().map(|()| Self(uploaded))
    }
}

impl GpuLevel {
    pub fn upload(gpu: &Gpu, resources: Resources, progress: Progress) -> Result<Self, GpuError> {
        let Resources { mesh, attributes, looks, textures } = resources;
        let limit = gpu.limits.max_texture_dimension_2d;
        let count = textures.iter().filter(|texture| texture.size.max_element() > limit).count();
        let warning = (count > 0)
            .then(|| format!("{count} images were scaled down to this device's limit of {limit} pixels a side"));
        let uploader = &mut Uploader::new(gpu);
        let materials = gpu.attempt(|| GpuMaterials::upload(uploader, looks, textures, progress))??;
        progress(Stage::Upload, 0.5);
        let mesh = gpu.attempt(|| GpuMesh::upload(uploader, &mesh.forest, &mesh.positions, attributes))??;
        gpu.finish()?;
        Ok(Self { mesh, simplified: None, materials, warning, upload_waits: uploader.waits })
    }

    /// A plan with simplified triangles can be drawn only after this.
    pub fn set_simplified(&mut self, mesh: SimplifiedMesh) {
        self.simplified = Some(mesh.0);
    }

    /// Puts the triangles in the order of the plan's trees, and makes what its style needs.
    pub(super) fn prepare(&mut self, gpu: &Gpu, layouts: &Layouts, plan: &FramePlan) -> Result<(), GpuError> {
        let (uploader, with_edges) = (&mut Uploader::new(gpu), plan.style.shading == Shading::Wireframe);
        self.mesh.prepare(uploader, &plan.mesh.forest, &plan.mesh.positions, with_edges)?;
        if let Some((on_gpu, mesh)) = self.simplified.as_mut().zip(plan.simplified.as_ref()) {
            on_gpu.prepare(uploader, &mesh.forest, &mesh.positions, with_edges)?;
        }
        self.materials.prepare(gpu, layouts, plan.style.effects.filtering);
        Ok(())
    }

    /// How many parts the device's limit on a buffer made of the level.
    pub fn pages(&self) -> usize {
        self.mesh.pages.len()
    }
}
