//! What a level may cost.

/// The most that a level may cost. `None` sets no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Budget {
    /// Triangles drawn in one view.
    pub triangles: Option<usize>,
    /// Pairs of an object and a material drawn in one view.
    pub parts: Option<usize>,
    /// Lights whose range reaches one visible point.
    pub lights: Option<usize>,
    /// All the images on the device, in megabytes of 2²⁰ bytes.
    pub texture_mb: Option<f64>,
}

impl Budget {
    /// These limits, and those of `other` where there are none.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            triangles: self.triangles.or(other.triangles),
            parts: self.parts.or(other.parts),
            lights: self.lights.or(other.lights),
            texture_mb: self.texture_mb.or(other.texture_mb),
        }
    }
}
