//! OBJ and MTL or glTF, images and a scene file in; one [`Level`] out.

// A format's reader (`obj`, `gltf`) makes an `import`, and `finish` makes that a `Level`.
#[doc(hidden)]
pub mod finish;
#[cfg(feature = "gltf")]
mod gltf;
#[doc(hidden)]
pub mod import;
mod obj;

mod error;
mod format;
mod geometry;
#[doc(hidden)]
pub mod instanced;
pub mod limits;
mod load;
mod material;
mod model;
mod options;
mod paths;
pub(crate) mod scene;
mod source;
mod text;
mod texture;

pub use error::LoadError;
pub use format::Format;
pub use geometry::{Attributes, Coordinates, ExtraAttributes, Geometry, Parts, Up};
pub use load::{load, load_from};
pub use material::{Look, Map, Material, MinFilter, Transparency, Wrap};
pub use model::{ImageCost, Level, LoadTimes};
pub use options::{LoadOptions, Progress, Stage};
pub use scene::{Budget, Light, LightBalance, LightFalloff, LightShape, Orbit, SavedView, SceneFile};
pub use source::{Disk, FileSource, MemoryFiles, Stream};
pub use texture::{Texture, TextureKind};

// For the viewer. These promise nothing.
#[doc(hidden)]
pub use {
    geometry::VertexData, material::MapSlot, model::LightsAndCameras, paths::may_stand_for, scene::Bookmark,
    text::printable,
};
#[cfg(feature = "viewer")]
pub(crate) use {geometry::widen, text::printable_json, texture::srgb_to_linear};
