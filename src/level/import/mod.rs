//! What the reader of any format gives: a mesh, descriptions of its materials, and their images.
//!
//! It is public only for the tests, and promises nothing.

#[cfg(feature = "images")]
mod dds;
mod images;
#[cfg(feature = "gltf")]
mod ktx2;
mod material;
mod memo;
mod mesh;
mod normals;

pub use super::error::{Place, Warnings};
pub(super) use images::Header;
pub use images::{ImageId, Images, NamedImage};
pub(super) use material::DIELECTRIC;
pub use material::{AlphaMode, Cutoff, DEFAULT_MATERIAL, MagFilter, MapDescription, MaterialDescription, TextureRole};
pub use memo::{FileMesh, ImageSource, Memo, MeshRecipe, NoMemo, TextureRecipe};
pub use mesh::{FaceRange, ImportedMesh, NO_NORMAL, Smoothing, pack_normal};
pub(super) use mesh::{OriginSamples, origin_near};

use super::format::Format;
use super::instanced::Instanced;
use super::model::LightsAndCameras;
use std::path::PathBuf;

/// A level as its file states it, before any image is made a texture and before anything is guessed.
pub struct Import {
    /// The file, for warnings.
    pub path: PathBuf,
    pub format: Format,
    /// With all its normals.
    pub mesh: ImportedMesh,
    pub instanced: Instanced<ImportedMesh>,
    /// The materials that faces use, in order of first use.
    pub materials: Vec<MaterialDescription>,
    pub images: Images,
    /// Every image that those materials name, even in a map that is not drawn.
    pub named_images: Vec<NamedImage>,
    pub authored: LightsAndCameras,
    pub warnings: Warnings,
    /// The other files that were read, or looked for.
    pub dependencies: Vec<PathBuf>,
}
