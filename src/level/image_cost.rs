//! What an image costs.

/// An image that the materials use, with all the textures that were made of it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ImageCost {
    /// As the first material that uses it names it.
    pub file: String,
    /// In texels, after any halving to fit the texture memory.
    pub width: u32,
    /// Likewise.
    pub height: u32,
    /// On the device, with mipmaps.
    pub bytes: usize,
}
