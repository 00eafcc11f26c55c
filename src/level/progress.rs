//! How far loading has come.

/// A step on the way from a file to a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Reading the level's file.
    #[default]
    Parse,
    /// Decoding images.
    Textures,
    /// Building trees.
    Build,
    /// Copying to the graphics device.
    Upload,
}

impl std::fmt::Display for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Parse => "Reading the level",
            Self::Textures => "Decoding images",
            Self::Build => "Building trees",
            Self::Upload => "Uploading",
        })
    }
}

/// Told, from any thread, which stage is running and what share of it is done.
pub type Progress<'a> = &'a (dyn Fn(Stage, f32) + Sync);
