//! What the reader of any format gives: a mesh, descriptions of its materials, and their images.
//!
//! It is public only for the tests, and promises nothing.

#[cfg(feature = "images")]
mod dds;
mod decode;
pub(super) mod highlight;
mod images;
mod material;
mod memo;
mod mesh;
mod normals;
pub(super) mod origin;

pub use super::warnings::Warnings;
pub(super) use decode::Header;
pub use images::{ImageId, Images};
pub use material::{AlphaMode, DEFAULT_MATERIAL, Filter, MapDescription, MaterialDescription, Place, Relief, Shine};
pub use memo::{FileMesh, Forgetful, ImageSource, LibraryUse, MaterialUse, Memo, MeshRecipe, TextureRecipe};
pub use mesh::{ImportedMesh, NO_NORMAL, Run, Smoothing, pack_normal};

use super::format::Format;
use super::staging::LightsAndCameras;
use std::path::PathBuf;

/// A level as its file states it, before any image is made a texture and before anything is guessed.
pub struct Import {
    /// The file, for warnings.
    pub path: PathBuf,
    pub format: Format,
    /// With all its normals.
    pub mesh: ImportedMesh,
    /// The materials that faces use, in order of first use.
    pub materials: Vec<MaterialDescription>,
    pub images: Images,
    pub authored: LightsAndCameras,
    pub warnings: Warnings,
    /// The other files that were read, or looked for.
    pub dependencies: Vec<PathBuf>,
}
