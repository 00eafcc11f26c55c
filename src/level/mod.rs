//! OBJ and MTL or glTF, images and a scene file in; one [`Level`] out.

// A format's reader (`obj`, `gltf`) makes an `import`, and `finish` makes that a `Level`.
#[doc(hidden)]
pub mod finish;
#[cfg(feature = "gltf")]
mod gltf;
#[doc(hidden)]
pub mod import;
mod obj;

pub(crate) mod coordinates;
mod error;
mod format;
mod geometry;
mod image_cost;
pub mod limits;
mod load;
mod loaded;
mod material;
mod options;
mod paths;
mod printable;
mod progress;
mod resample;
pub(crate) mod scene;
mod source;
mod srgb;
mod staging;
mod text;
mod texture;
mod warnings;

pub use coordinates::{Coordinates, Up};
pub use error::LoadError;
pub use format::Format;
pub use geometry::{Attributes, Geometry, Parts};
pub use image_cost::ImageCost;
pub use load::{load, load_from};
pub use loaded::{Level, LoadTimes};
pub use material::{Look, Map, Material, Transparency, Wrap};
pub use options::LoadOptions;
#[doc(hidden)]
pub use paths::may_stand_for;
#[doc(hidden)]
pub use printable::printable;
#[cfg(feature = "viewer")]
pub(crate) use printable::printable_json;
pub use progress::{Progress, Stage};
pub use scene::{Budget, Light, LightBalance, Orbit, SavedView, SceneFile};
pub use source::{Disk, FileSource, MemoryFiles, Stream};
#[doc(hidden)]
pub use staging::{LightsAndCameras, PunctualKind, PunctualLight};
pub use texture::{Texture, TextureKind};
