//! The Blinn-Phong highlight that stands in for a physically based one.

use glam::Vec3;

/// What a surface that is no metal reflects, seen straight on.
pub(in crate::level) const DIELECTRIC: f32 = 0.04;
/// Lights are points, so on a perfect mirror they would not show at all.
const SHARPEST: f32 = 512.0;

pub(in crate::level) struct Highlight {
    pub color: Vec3,
    pub shininess: f32,
}

impl Highlight {
    /// The exponent is Walter et al.'s (2007) for a microfacet roughness. The peak grows with it so that the energy
    /// stays, up to white, and is nothing on a wholly rough surface, whose sheen the diffuse light stands for.
    pub fn new(reflectance: Vec3, roughness: f32) -> Self {
        let exponent = (2.0 / roughness.powi(4) - 2.0).min(SHARPEST);
        let peak = reflectance * exponent / 8.0;
        Self { color: peak / peak.max_element().max(1.0), shininess: exponent.max(1.0) }
    }
}
