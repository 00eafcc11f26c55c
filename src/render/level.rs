//! A level on the device.

use super::bindings::Layouts;
use super::gpu::{Gpu, GpuError, Uploader};
use super::materials::GpuMaterials;
use super::mesh::GpuMesh;
use crate::frame::{FramePlan, MeshId, MeshKind, Resources, Shading};
use crate::level::{Progress, Stage, VertexData};
use crate::lod::LevelCopies;
use crate::tree::TreeMesh;
use std::sync::Arc;

pub struct GpuLevel {
    exact: Vec<GpuMesh>,
    /// In the order of `Hierarchies::all`.
    copies: Vec<GpuMesh>,
    /// How many meshes the level stores.
    stored: usize,
    pub(super) materials: GpuMaterials,
    /// What had to give way to the device's limits.
    pub warning: Option<String>,
    /// How often the upload waited for the device on its way.
    pub upload_waits: usize,
}

/// The hierarchies' triangles on the device.
pub struct GpuCopies(Vec<GpuMesh>);

impl GpuCopies {
    pub fn upload(gpu: &Gpu, LevelCopies { hierarchies, vertices }: LevelCopies) -> Result<Self, GpuError> {
        let meshes = hierarchies.all().map(|hierarchy| &hierarchy.mesh);
        let uploaded = upload_meshes(&mut Uploader::new(gpu), meshes, vertices)?;
        gpu.finish().map(|_| Self(uploaded))
    }
}

fn upload_meshes<'a>(
    uploader: &mut Uploader,
    meshes: impl Iterator<Item = &'a TreeMesh>,
    vertices: Vec<Arc<VertexData>>,
) -> Result<Vec<GpuMesh>, GpuError> {
    let gpu = uploader.gpu;
    let upload = |(mesh, vertices): (&TreeMesh, _)| GpuMesh::upload(uploader, &mesh.forest, &mesh.positions, vertices);
    gpu.attempt(|| meshes.zip(vertices).map(upload).collect())?
}

impl GpuLevel {
    pub fn upload(gpu: &Gpu, resources: Resources, progress: Progress) -> Result<Self, GpuError> {
        let Resources { meshes, vertices, looks, textures } = resources;
        let limit = gpu.limits.max_texture_dimension_2d;
        let count = textures.iter().filter(|texture| texture.size.max_element() > limit).count();
        let warning = (count > 0)
            .then(|| format!("{count} images were scaled down to this device's limit of {limit} pixels a side"));
        let uploader = &mut Uploader::new(gpu);
        let materials = gpu.attempt(|| GpuMaterials::upload(uploader, looks, textures, progress))??;
        progress(Stage::Upload, 0.5);
        let exact = upload_meshes(uploader, meshes.iter(), vertices)?;
        gpu.finish()?;
        Ok(Self { stored: exact.len(), exact, copies: Vec::new(), materials, warning, upload_waits: uploader.waits })
    }

    /// A plan with simplified triangles can be drawn only after this.
    pub fn set_copies(&mut self, meshes: GpuCopies) {
        self.copies = meshes.0;
    }

    /// Puts the triangles in the order of the plan's trees, and makes what its style needs.
    pub(super) fn prepare(&mut self, gpu: &Gpu, layouts: &Layouts, plan: &FramePlan) -> Result<(), GpuError> {
        let (uploader, with_edges) = (&mut Uploader::new(gpu), plan.style.shading == Shading::Wireframe);
        let exact = plan.meshes.trees.meshes();
        // A mesh that is listed again, with other triangles hidden, shares its vertices.
        while self.exact.len() < exact.len() {
            self.exact.push(self.exact[self.exact.len() - self.stored].clone());
        }
        let copies = plan.meshes.hierarchies.iter().flat_map(|all| all.all()).map(|hierarchy| &hierarchy.mesh);
        for (on_gpu, mesh) in self.exact.iter_mut().zip(exact).chain(self.copies.iter_mut().zip(copies)) {
            on_gpu.prepare(uploader, &mesh.forest, &mesh.positions, with_edges)?;
        }
        self.materials.prepare(gpu, layouts, plan.style.effects.filtering);
        Ok(())
    }

    /// A hierarchy must have been uploaded before it is planned with.
    pub(super) fn mesh(&self, MeshId { index, kind }: MeshId) -> &GpuMesh {
        match kind {
            MeshKind::Exact => &self.exact[index as usize],
            MeshKind::Simplified => &self.copies[index as usize],
            MeshKind::Far => &self.copies[self.stored],
        }
    }

    /// How many parts the device's limit on a buffer made of the merged mesh.
    pub fn pages(&self) -> usize {
        self.exact[0].pages.len()
    }
}
