//! The slow steps of loading, and the hook by which a cache stands in for them.
//!
//! Each step depends only on its recipe and on the bytes of the files that the recipe names. All else, such as finding
//! files and reading materials, is done afresh every time.

use super::mesh::ImportedMesh;
use super::normals;
use crate::level::Texture;
use crate::level::error::Warnings;
use crate::level::instanced::Instanced;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// All that is taken from a level's own file, before any material is looked up.
pub struct FileMesh {
    /// Each run's material has whatever number the reader gave it.
    pub mesh: ImportedMesh,
    pub instanced: Instanced<ImportedMesh>,
    pub warnings: Warnings,
    /// Whatever else the reader needs when it does not read the file again, in a form of its own.
    pub notes: Vec<u8>,
}

pub struct MeshRecipe<'a> {
    pub level: &'a Path,
    pub buffers: &'a [PathBuf],
    /// Whatever else the mesh depends on.
    pub settings: &'a [u64],
}

pub struct TextureRecipe<'a> {
    pub image: &'a ImageSource,
    /// The textures that are wanted of it, and their size.
    pub settings: &'a [u8],
}

/// Where an encoded image is.
#[derive(Clone, Debug)]
pub enum ImageSource {
    File(PathBuf),
    /// Embedded in the level's own file.
    Bytes(Arc<[u8]>),
}

pub trait Memo: Send + Sync {
    fn recall_mesh(&self, _: &MeshRecipe) -> Option<FileMesh> {
        None
    }

    fn keep_mesh(&self, _: &MeshRecipe, _: &FileMesh) {}

    /// Whether decoding an image ahead of time would likely be wasted.
    fn may_recall(&self, _: &ImageSource) -> bool {
        false
    }

    /// `None` in the list is a texture that the image turned out not to have.
    fn recall_textures(&self, _: &TextureRecipe) -> Option<Vec<Option<Texture>>> {
        None
    }

    fn keep_textures(&self, _: &TextureRecipe, _: &[Option<Texture>]) {}
}

/// No cache.
pub struct NoMemo;

impl Memo for NoMemo {}

impl FileMesh {
    /// Generates the normals that it lacks, and hands it to the memo.
    pub(in crate::level) fn remembered(mut self, memo: &dyn Memo, recipe: &MeshRecipe) -> Self {
        normals::generate(&mut self.mesh);
        self.instanced.meshes.iter_mut().for_each(normals::generate);
        memo.keep_mesh(recipe, &self);
        self
    }
}
